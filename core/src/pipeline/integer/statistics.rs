//! The mean, deviation and extremes of a sliding window, in constant time and without rounding.
//!
//! Sums run on for ever, and wrap. Each pane notes them as they were at its start, so a window's
//! sum is one subtraction.
//!
//! Extremes cannot be subtracted. They follow van Herk, and Gil and Werman: panes are grouped in
//! *blocks*, and each pane of a finished block is given the extremes from there to the block's
//! end. Here a block is half a window, so that this can be done for one pane at a time while the
//! next block fills. A window is then the end of one block, the whole of the next, the start of
//! the third, and the newest pane.

use bytemuck::{Pod, Zeroable};

use super::quantiser::FRACTION_BITS;
use crate::fixed::branch;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Extremes {
    pub(super) min: i16,
    pub(super) max: i16,
}

impl Extremes {
    const NONE: Self = Self { min: i16::MAX, max: i16::MIN };

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

/// The sums of one axis up to the start of a pane, and extremes from that start on.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pane {
    squares: u64,
    sum: i32,
    extremes: Extremes,
}

/// What is kept of one axis beside its panes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Running {
    /// The sums so far, and the extremes of the newest pane.
    now: Pane,
    /// The extremes of the block that is filling, and of the one before.
    block: Extremes,
    last_block: Extremes,
    /// Those of the end of the last block, as far back as its panes have been given them.
    suffix: Extremes,
    /// The latest count, and the one before.
    pub(super) latest: [i16; 2],
}

impl Running {
    pub(super) const START: Self = Self {
        now: Pane { squares: 0, sum: 0, extremes: Extremes::NONE },
        block: Extremes::NONE,
        last_block: Extremes::NONE,
        suffix: Extremes::NONE,
        latest: [0; 2],
    };

    #[inline(always)]
    pub(super) fn add(&mut self, count: i16) {
        let (now, wide) = (&mut self.now, i32::from(count));
        self.latest = [count, self.latest[0]];
        if count < now.extremes.min {
            now.extremes.min = count;
        }
        if count > now.extremes.max {
            now.extremes.max = count;
        }
        now.sum = now.sum.wrapping_add(wide);
        now.squares = now.squares.wrapping_add(((wide * wide) as u32).into());
    }

    /// Starts a pane.
    pub(super) fn open(&mut self, pane: &mut Pane) {
        self.now.extremes = Extremes::NONE;
        *pane = self.now;
    }

    /// Ends the newest pane, and perhaps with it a block.
    pub(super) fn close(&mut self, pane: &mut Pane, ends_block: bool) {
        pane.extremes = self.now.extremes;
        self.block = self.block.merge(pane.extremes);
        if ends_block {
            (self.last_block, self.suffix) = (self.block, pane.extremes);
            self.block = Extremes::NONE;
        }
    }

    /// Gives the next earlier pane of the last block the extremes from there to the block's end.
    pub(super) fn extend_suffix(&mut self, pane: &mut Pane) {
        self.suffix = self.suffix.merge(pane.extremes);
        pane.extremes = self.suffix;
    }

    /// The extremes of the window that starts with `oldest`.
    pub(super) fn extremes(&self, oldest: &Pane) -> Extremes {
        oldest.extremes.merge(self.last_block).merge(self.block).merge(self.now.extremes)
    }

    /// Its mean, with [`FRACTION_BITS`].
    pub(super) fn mean(&self, oldest: &Pane, length: Length) -> i32 {
        length.divide(self.now.sum.wrapping_sub(oldest.sum).into())
    }

    /// Its deviation, with [`FRACTION_BITS`].
    pub(super) fn deviation(&self, oldest: &Pane, length: Length) -> i32 {
        let sum = u64::from(self.now.sum.wrapping_sub(oldest.sum).unsigned_abs());
        let squares = self.now.squares.wrapping_sub(oldest.squares);
        // The variance times the square of the length, which is below 2⁶².
        let scaled = squares.wrapping_mul(length.readings.into()).wrapping_sub(sum * sum);
        length.divide(root(scaled).into())
    }
}

/// A window's length, and a way to divide by it on a core that has no divider.
#[derive(Clone, Copy, Debug)]
pub(super) struct Length {
    readings: u16,
    reciprocal: i64,
}

impl Length {
    /// A mean has 16 bits with its sign, so its product with 2 to this power fits an `i64`.
    const RECIPROCAL_BITS: i32 = 47;

    pub(super) fn new(readings: u16) -> Self {
        Self { readings, reciprocal: (1 << Self::RECIPROCAL_BITS) / i64::from(readings.max(1)) }
    }

    /// The mean of the counts that have this sum, rounded to [`FRACTION_BITS`].
    fn divide(self, sum: i64) -> i32 {
        let twice =
            sum.wrapping_mul(self.reciprocal) >> (Self::RECIPROCAL_BITS - FRACTION_BITS - 1);
        ((twice + 1) >> 1) as i32
    }
}

/// The square root, rounded down to at least its first 14 bits.
#[inline(never)]
fn root(mut square: u64) -> u32 {
    let mut shift = 0;
    while square > u32::MAX.into() {
        (square, shift) = (square >> 4, shift + 2);
    }
    // Digit by digit: `u32::isqrt` divides, which takes longer without a divider.
    let (mut rest, mut root) = (square as u32, 0);
    for place in (0..16).rev() {
        let bit = 1 << (2 * place);
        let trial = root + bit;
        root >>= 1;
        if rest >= trial {
            branch();
            (rest, root) = (rest - trial, root + bit);
        }
    }
    root << shift
}
