//! Rules out most stored points, 32 in an instruction, before any distance is worked out.
//!
//! A few dozen *cuts* each cross one axis, and a bit for every point says which side it is on. A
//! point beyond a cut that is far from the query is far too. Cuts are moved to where one was lacking:
//! between an answered point and a far one that passed.

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, must_cast_slice, must_cast_slice_mut};

use super::{metric::Axis, store::Store};
use crate::{ConfigError, arena::Arena, fitted::count_work};

pub(super) const CUTS: usize = 32;
const BITS: usize = u32::BITS as usize;

/// A bit for each of as many points as are filtered at once.
pub(super) type Batch = [u32; 8];
pub(super) const BATCH: usize = 8 * size_of::<Batch>();

/// A point is above the cut if its coordinate on `axis` is at least `at`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Cut {
    axis: u8,
    at: u8,
}

impl Cut {
    /// Sets the bit of the point at `index` in this cut's `plane`.
    fn set_bit(self, plane: &mut [u32], index: usize, row: &[u8]) {
        if let (Some(word), Some(&x)) =
            (plane.get_mut(index / BITS), row.get(usize::from(self.axis)))
        {
            let bit = 1 << (index % BITS);
            *word = if x >= self.at { *word | bit } else { *word & !bit };
        }
    }
}

pub(super) struct Prefilter<'m> {
    /// For each cut, `stride` words whose bits are the points above it. One batch of slack follows.
    planes: &'m mut [u32],
    stride: usize,
    cuts: &'m mut [Cut; CUTS],
}

impl<'m> Prefilter<'m> {
    /// The bytes that each point takes, and the most that all take beyond that.
    pub(super) const POINT_BYTES: usize = CUTS / 8;
    pub(super) const SLACK: usize =
        CUTS * (size_of::<Cut>() + size_of::<u32>()) + size_of::<Batch>();

    pub(super) fn new(capacity: usize, arena: &mut Arena<'m>) -> Result<Self, ConfigError> {
        let stride = capacity.div_ceil(BITS);
        let planes = arena.take(CUTS * stride + BATCH / BITS);
        Ok(Self { planes, stride, cuts: arena.take_one()? })
    }

    /// Of the batch of points from `first` on, those that no cut puts more than `radius` from the
    /// query. The bits of points that do not exist are arbitrary.
    #[inline(never)]
    pub(super) fn candidates(&self, axes: &[Axis], radius: i32, first: usize) -> Batch {
        // A cut costs about as much as four coordinates.
        count_work!(4 * CUTS);
        let mut left = [u32::MAX; _];
        let mut planes = self.planes.get(first / BITS..).unwrap_or_default();
        for cut in &*self.cuts {
            let (Some(axis), Some(above)) = (axes.get(usize::from(cut.axis)), planes.first_chunk())
            else {
                break;
            };
            let gap = axis.gap(cut.at);
            if gap < -radius {
                keep(&mut left, above, |above| above);
            } else if gap > radius {
                keep(&mut left, above, |above| !above);
            }
            let Some(rest) = planes.get(self.stride..) else { break };
            planes = rest;
        }
        left
    }

    /// Records where the point at `index` now lies.
    pub(super) fn place(&mut self, index: usize, row: &[u8]) {
        for (number, cut) in self.cuts.iter().enumerate() {
            cut.set_bit(
                self.planes.get_mut(number * self.stride..).unwrap_or_default(),
                index,
                row,
            );
        }
    }

    /// Moves cut `number` to half-way between `point`, which is the query, and the stored point at
    /// `false_positive`, on the axis along which they are furthest apart.
    pub(super) fn move_cut(
        &mut self,
        number: usize,
        axes: &[Axis],
        (point, false_positive): (&[u8], usize),
        store: &Store<'_>,
    ) {
        let Some(cut) = self.cuts.get_mut(number) else { return };
        let mut widest = 0;
        for (index, (axis, (&a, &b))) in
            axes.iter().zip(point.iter().zip(store.row(false_positive))).enumerate()
        {
            if axis.gap(b).unsigned_abs() >= widest {
                widest = axis.gap(b).unsigned_abs();
                *cut = Cut { axis: index as u8, at: a.midpoint(b) };
            }
        }
        let plane = self.planes.get_mut(number * self.stride..).unwrap_or_default();
        (0..store.len()).for_each(|index| cut.set_bit(plane, index, store.row(index)));
    }

    pub(super) fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(self.cuts));
        visit(must_cast_slice(self.planes));
    }

    pub(super) fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(self.cuts));
        visit(must_cast_slice_mut(self.planes));
    }
}

/// Written out, because a build for size unrolls no loop.
#[cfg_attr(target_os = "none", inline(never))]
fn keep(
    [a, b, c, d, e, f, g, h]: &mut Batch,
    [s, t, u, v, w, x, y, z]: &Batch,
    side: impl Fn(u32) -> u32,
) {
    (*a, *b, *c, *d) = (*a & side(*s), *b & side(*t), *c & side(*u), *d & side(*v));
    (*e, *f, *g, *h) = (*e & side(*w), *f & side(*x), *g & side(*y), *h & side(*z));
}
