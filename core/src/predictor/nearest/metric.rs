//! A weighted Euclidean distance that learns its weights.
//!
//! Points are stored with their axes in *columns*, the most telling first, so that the search can
//! give up on a far point after its first four coordinates.

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, must_cast_slice, must_cast_slice_mut};

use super::store::{self, Quad, Store};
use crate::{
    ConfigError,
    arena::{Arena, pool_bytes},
    fixed::{self, Log, OCTAVE, ONE, q8, scale},
};

/// The size of the first steps in the weights' logarithms. Later ones shrink with the square root
/// of the lessons had, in units of `PATIENCE`, or one stretch of a recording would undo the rest.
const PACE: i32 = q8(2.3);
const PATIENCE: i32 = 800;
/// No weight is learnt below 2⁻¹⁰ of the largest, so that a feature can come back.
const FLOOR: Log = -10 * OCTAVE;
/// Log weights are held with this many more bits than a [`Log`], for the small steps.
const FINE: u32 = 3;
/// A near point's first four columns hold at most LEAST + GAIN · (their share of the spread) of the
/// distance that would make it a neighbour, nearly always.
const HEAD_LEAST: i32 = q8(0.2);
const HEAD_GAIN: i32 = q8(1.0);

/// One column, with the query in it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Lane {
    /// The root of the weight. The weights add up to at most 2¹⁶, so distances fit 32 bits.
    root: u16,
    /// The query's coordinate times `root`.
    query: u16,
}

impl Lane {
    #[inline(always)]
    fn distance(self, coordinate: u8) -> u32 {
        let gap = (u32::from(self.root) * u32::from(coordinate)).wrapping_sub(self.query.into());
        gap.wrapping_mul(gap)
    }
}

/// The squared distance from the query over four columns.
#[inline(always)]
pub(super) fn quad_distance(lanes: &[Lane; 4], quad: &Quad) -> u32 {
    lanes.iter().zip(quad).fold(0, |sum: u32, (lane, &x)| sum.wrapping_add(lane.distance(x)))
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Column {
    /// The log of the weight, the largest being 0, in units of 2⁻¹¹.
    weight: i16,
    /// The running mean of the squared gap between two points.
    spread: u16,
    /// The axis that this column holds.
    axis: u16,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    lessons: u16,
    /// See [`Metric::head_share`].
    head_share: u16,
}

pub(super) struct Metric<'m> {
    state: State,
    lanes: &'m mut [[Lane; 4]],
    columns: &'m mut [Column],
    /// The sample before the present one, in columns.
    previous: &'m mut [Quad],
}

impl<'m> Metric<'m> {
    pub(super) const fn bytes(features: usize) -> usize {
        let quads = features.div_ceil(4);
        pool_bytes::<[Lane; 4]>(quads) + pool_bytes::<Column>(features) + pool_bytes::<Quad>(quads)
    }

    pub(super) fn new(features: usize, arena: &mut Arena<'m>) -> Result<Self, ConfigError> {
        let mut metric = Self {
            state: State { lessons: 0, head_share: 256 },
            lanes: arena.take(features.div_ceil(4))?,
            columns: arena.take(features)?,
            previous: arena.take(features.div_ceil(4))?,
        };
        metric.columns.iter_mut().zip(0..).for_each(|(column, axis)| column.axis = axis);
        metric.rescale();
        Ok(metric)
    }

    pub(super) fn lanes(&self) -> &[[Lane; 4]] {
        self.lanes
    }

    pub(super) fn previous(&self) -> &[Quad] {
        self.previous
    }

    /// The most of a neighbour's distance that its first four columns should hold, in 256ths.
    pub(super) fn head_share(&self) -> u32 {
        self.state.head_share.min(256).into()
    }

    /// An axis's weight, the largest being 65535.
    pub(super) fn weight(&self, axis: usize) -> u16 {
        let column = self.columns.iter().find(|column| usize::from(column.axis) == axis);
        column.map_or(0, |column| fixed::exp2(log_weight(column)).min(ONE - 1) as u16)
    }

    /// Takes each axis's weight, the largest being 65535.
    pub(super) fn set_weights(&mut self, weight: impl Fn(usize) -> u16) {
        for column in self.columns.iter_mut() {
            column.weight = (fixed::log2_q16(weight(column.axis.into()).into()) << FINE) as i16;
        }
        self.rescale();
    }

    /// Makes `point` the query.
    pub(super) fn aim(&mut self, point: &[u8]) {
        for (lane, x) in self.lanes.as_flattened_mut().iter_mut().zip(arrange(self.columns, point))
        {
            lane.query = lane.root.wrapping_mul(x.into());
        }
    }

    /// The squared distance from the query.
    pub(super) fn distance(&self, row: &[Quad]) -> u32 {
        let quads = self.lanes.iter().zip(row);
        quads.fold(0, |sum: u32, (lanes, quad)| sum.wrapping_add(quad_distance(lanes, quad)))
    }

    /// The coordinates of `point` in columns.
    pub(super) fn arranged<'a>(&'a self, point: &'a [u8]) -> impl Iterator<Item = u8> + 'a {
        arrange(self.columns, point)
    }

    pub(super) fn set_previous(&mut self, point: &[u8]) {
        let row = self.previous.as_flattened_mut().iter_mut();
        row.zip(arrange(self.columns, point)).for_each(|(slot, x)| *slot = x);
    }

    /// Raises the weights of the axes along which the query's `foe` is far and its `friend` near:
    /// a gradient step on their relative distance, as in relevance learning vector quantisation.
    pub(super) fn adapt(&mut self, friend: (&[Quad], u32), foe: (&[Quad], u32)) {
        // Distances become shares of their sum, in units of 2⁻¹².
        let sum = (friend.1 >> 1) + (foe.1 >> 1);
        let shift = 17u32.saturating_sub(sum.leading_zeros()) + 1;
        let inverse = (1 << 27) / ((sum >> (shift - 1)) | 1);
        let share =
            |distance: u32| ((distance >> shift).wrapping_mul(inverse) >> 15).min(4096) as i32;
        let (near, far) = (share(friend.1), share(foe.1));

        self.state.lessons = self.state.lessons.saturating_add(1).min(16 * PATIENCE as u16);
        let age = fixed::log2(u32::from(self.state.lessons) + PATIENCE as u32);
        let damping = fixed::exp2((fixed::log2(PATIENCE as u32) - age) / 2) >> 8;
        let pace = scale(PACE, damping as i32);
        let rows = friend.0.as_flattened().iter().zip(foe.0.as_flattened());
        let columns = self.columns.iter_mut().zip(self.lanes.as_flattened());
        for ((column, lane), (&friend, &foe)) in columns.zip(rows) {
            let gradient = near * share(lane.distance(foe)) - far * share(lane.distance(friend));
            let step = ((gradient >> 8) * pace + (1 << 12)) >> 13;
            column.weight = column.weight.saturating_add(step as i16).max((FLOOR << FINE) as i16);
        }
        self.rescale();
    }

    /// Brings the largest weight to 1 and derives the lanes. The query must be aimed again.
    fn rescale(&mut self) {
        let largest = self.columns.iter().fold(i16::MIN, |most, column| most.max(column.weight));
        let mut total = 0;
        for column in self.columns.iter_mut() {
            column.weight = column.weight.saturating_sub(largest);
            total += fixed::exp2(log_weight(column));
        }
        // The margin covers the rounding of every logarithm and root.
        let unit = q8(15.75) - fixed::log2_q16(total);
        for (lane, column) in self.lanes.as_flattened_mut().iter_mut().zip(self.columns.iter()) {
            lane.root = ((fixed::exp2((unit + log_weight(column)) / 2) + ONE / 2) >> 16) as u16;
        }
    }

    /// Notes how `point` differs from some stored point, and makes at most one swap towards having
    /// the columns in order of weight times spread.
    pub(super) fn survey(&mut self, point: &[u8], store: &mut Store<'_>) {
        let quads = self.lanes.len();
        if quads < 2 {
            return;
        }
        let turn = usize::from(store.clock());
        let other = store.row((((turn * 157) & 0xff) * store.len()) >> 8).as_flattened();
        for (column, &other) in self.columns.iter_mut().zip(other) {
            let x = point.get(usize::from(column.axis)).map_or(0, |x| x.abs_diff(other));
            let spread = i32::from(column.spread);
            column.spread = (spread + ((i32::from(x).pow(2) - spread) >> 5)) as u16;
        }
        // Every other turn goes to the first four columns, which matter most.
        let border =
            4 + if turn % 2 == 0 { 0 } else { 4 * ((((turn * 79) & 0xff) * (quads - 1)) >> 8) };
        let (mut weakest, mut strongest, mut head, mut total) = ((u32::MAX, 0), (0, 0), 0, 0);
        for (index, (column, lane)) in
            self.columns.iter().zip(self.lanes.as_flattened()).enumerate()
        {
            let power = u32::from(lane.root).pow(2).wrapping_mul(column.spread.into()) >> 8;
            total += power;
            head += if index < 4 { power } else { 0 };
            if index < border {
                weakest = weakest.min((power, index));
            } else {
                strongest = strongest.max((power, index));
            }
        }
        let share = (fixed::exp2(fixed::log2(head) - fixed::log2(total)) >> 8) as i32;
        self.state.head_share = (HEAD_LEAST + scale(share, HEAD_GAIN)) as u16;
        if strongest.0 - strongest.0 / 4 > weakest.0 {
            self.swap(weakest.1, strongest.1, store);
        }
    }

    /// Puts each axis in its own column, as a general kernel expects.
    pub(super) fn straighten(&mut self, store: &mut Store<'_>) {
        for axis in 0..self.columns.len() {
            let held = self.columns.iter().position(|column| usize::from(column.axis) == axis);
            self.swap(axis, held.unwrap_or(axis), store);
        }
    }

    fn swap(&mut self, a: usize, b: usize, store: &mut Store<'_>) {
        store::swap(self.columns, a, b);
        store::swap(self.lanes.as_flattened_mut(), a, b);
        store::swap(self.previous.as_flattened_mut(), a, b);
        store.swap_columns(a, b);
    }

    pub(super) fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.state));
        visit(must_cast_slice(self.lanes));
        visit(must_cast_slice(self.columns));
        visit(self.previous.as_flattened());
    }

    pub(super) fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.state));
        visit(must_cast_slice_mut(self.lanes));
        visit(must_cast_slice_mut(self.columns));
        visit(self.previous.as_flattened_mut());
    }
}

fn log_weight(column: &Column) -> Log {
    Log::from(column.weight) >> FINE
}

fn arrange<'a>(columns: &'a [Column], point: &'a [u8]) -> impl Iterator<Item = u8> + 'a {
    columns.iter().map(|column| point.get(usize::from(column.axis)).copied().unwrap_or(0))
}
