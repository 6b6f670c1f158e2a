//! A weighted Euclidean distance that learns its weights.

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, must_cast_slice, must_cast_slice_mut};

use crate::{
    arena::{Arena, pool_bytes},
    fitted::{count_work, fitted},
    fixed::{self, Log2Q8, OCTAVE, ONE, q8, scale},
};

/// Apart from its coordinates, a distance costs about as much as this many of them.
pub(super) const DISTANCE_OVERHEAD: usize = 8;
/// Log weights are held with this many more bits than a [`Log2Q8`], for the small steps.
const EXTRA_BITS: u32 = 3;

/// One axis's weight, and the query's coordinate on it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Axis {
    /// The root of the weight. The weights add up to at most 2¹⁶, so distances fit 32 bits.
    root: i32,
    /// Minus the query's coordinate times `root`.
    origin: i32,
}

impl Axis {
    /// How far a coordinate is above the query's, weighted.
    #[inline(always)]
    pub(super) fn gap(self, coordinate: u8) -> i32 {
        self.root.wrapping_mul(coordinate.into()).wrapping_add(self.origin)
    }

    #[inline(always)]
    fn distance(self, coordinate: u8) -> u32 {
        let gap = self.gap(coordinate);
        gap.wrapping_mul(gap) as u32
    }
}

pub(super) struct Metric<'m> {
    /// The log of each weight, the largest being 0, in units of 2⁻¹¹.
    weights: &'m mut [i16],
    updates: u16,
    /// Derived from the weights, and padded with axes of weight zero.
    axes: &'m mut [[Axis; 4]],
}

impl<'m> Metric<'m> {
    pub(super) const fn bytes(features: usize) -> usize {
        pool_bytes::<i16>(features) + pool_bytes::<[Axis; 4]>(features.div_ceil(4))
    }

    pub(super) fn new(features: usize, arena: &mut Arena<'m>) -> Self {
        let (weights, axes) = (arena.take(features), arena.take(features.div_ceil(4)));
        let mut metric = Self { weights, updates: 0, axes };
        metric.rescale();
        metric
    }

    pub(super) fn axes(&self) -> &[Axis] {
        self.axes.as_flattened()
    }

    /// An axis's weight, the largest being 65535.
    pub(super) fn weight(&self, axis: usize) -> u16 {
        let weight = |&weight| fixed::exp2(Log2Q8::from(weight) >> EXTRA_BITS).min(ONE - 1) as u16;
        self.weights.get(axis).map_or(0, weight)
    }

    /// Takes each axis's weight, the largest being 65535.
    pub(super) fn set_weights(&mut self, of: impl Fn(usize) -> u16) {
        for (axis, weight) in self.weights.iter_mut().enumerate() {
            *weight = (fixed::log2_q16(of(axis).into()) << EXTRA_BITS) as i16;
        }
        self.rescale();
    }

    /// Makes `point` the query.
    pub(super) fn set_query(&mut self, point: &[u8]) {
        for (axis, &x) in self.axes.as_flattened_mut().iter_mut().zip(point) {
            axis.origin = axis.root.wrapping_mul(-i32::from(x));
        }
    }

    /// The squared distance from the query to the point at the start of `row`.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn distance(&self, row: &[u8]) -> u32 {
        count_work!(self.axes().len() + DISTANCE_OVERHEAD);
        self.axes.iter().zip(row.as_chunks().0).fold(0, |sum, ([a, b, c, d], &[w, x, y, z])| {
            let sum = sum.wrapping_add(a.distance(w)).wrapping_add(b.distance(x));
            sum.wrapping_add(c.distance(y)).wrapping_add(d.distance(z))
        })
    }

    /// What [`distance`](Self::distance), which reads four coordinates at a time, misses of a
    /// `point` that has no slack after it.
    pub(super) fn distance_beyond_fours(&self, point: &[u8]) -> u32 {
        let (fours, rest) = point.as_chunks::<4>();
        let axes = self.axes.get(fours.len()).into_iter().flatten();
        axes.zip(rest).fold(0, |sum, (axis, &x)| sum.wrapping_add(axis.distance(x)))
    }

    /// The squared distance between `point` and the start of `row`, whatever the query is.
    pub(super) fn distance_between(&self, point: &[u8], row: &[u8]) -> u32 {
        self.axes().iter().zip(point.iter().zip(row)).fold(0, |sum, (axis, (a, b))| {
            sum.wrapping_add(Axis { origin: 0, ..*axis }.distance(a.abs_diff(*b)))
        })
    }

    /// Raises the weights of the axes along which the query's `near_miss` is far and its
    /// `near_hit` near: a gradient step on their relative distance, as in relevance learning vector
    /// quantisation. Each comes as its row and its squared distance.
    pub(super) fn adapt(&mut self, near_hit: (&[u8], u32), near_miss: (&[u8], u32)) {
        // Distances become shares of their sum, in units of 2⁻¹².
        let sum = fixed::log2((near_hit.1 >> 1) + (near_miss.1 >> 1)) + OCTAVE;
        let shift = (sum / OCTAVE - 14).max(0);
        let inverse = fixed::exp2((11 + shift) * OCTAVE - sum);
        let share = |distance: u32| ((distance >> shift).wrapping_mul(inverse) >> 15).min(4096);
        let (near, far) = (share(near_hit.1) as i32, share(near_miss.1) as i32);

        // The steps shrink, or one stretch of a recording would undo the rest.
        let decay = fitted!(METRIC_DECAY_UPDATES);
        self.updates = self.updates.saturating_add(1).min(16 * decay as u16);
        let age = fixed::log2(u32::from(self.updates) + decay as u32);
        let shrinkage = fixed::chance((fixed::log2(decay as u32) - age) / 2);
        let rate = scale(fitted!(METRIC_LEARNING_RATE), shrinkage);
        let floor = (fitted!(METRIC_MIN_WEIGHT) << EXTRA_BITS) as i16;
        let weighted = self.weights.iter_mut().zip(self.axes.as_flattened());
        for ((weight, axis), (&near_hit, &near_miss)) in
            weighted.zip(near_hit.0.iter().zip(near_miss.0))
        {
            let (near_hit, near_miss) =
                (share(axis.distance(near_hit)), share(axis.distance(near_miss)));
            let gradient = near * near_miss as i32 - far * near_hit as i32;
            let step = ((gradient >> 8) * rate + (1 << 12)) >> 13;
            *weight = weight.saturating_add(step as i16).max(floor);
        }
        self.rescale();
    }

    /// Brings the largest weight to 1 and derives the axes. The query must be set again.
    fn rescale(&mut self) {
        let largest = self.weights.iter().fold(i16::MIN, |most, &weight| most.max(weight));
        self.weights.iter_mut().for_each(|weight| *weight = weight.saturating_sub(largest));
        self.derive_axes();
    }

    fn derive_axes(&mut self) {
        let logs = || self.weights.iter().map(|&weight| Log2Q8::from(weight.min(0)) >> EXTRA_BITS);
        // The margin covers the rounding of every logarithm and root.
        let unit = q8(15.75) - fixed::log2_q16(logs().map(fixed::exp2).sum());
        for (axis, log) in self.axes.as_flattened_mut().iter_mut().zip(logs()) {
            axis.root = ((fixed::exp2((unit + log) / 2) + ONE / 2) >> 16) as i32;
        }
    }

    pub(super) fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.updates));
        visit(must_cast_slice(self.weights));
    }

    pub(super) fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.updates));
        visit(must_cast_slice_mut(self.weights));
        self.derive_axes();
    }
}
