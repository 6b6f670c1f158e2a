//! Readings to 16-bit counts, and counts back to the readings' unit.
//!
//! A count is a power of two, so either way takes a shift and an addition.

use core::hint::cold_path;

use bytemuck::{Pod, Zeroable};

use super::Axis;
use crate::{fixed, pipeline::Range};

/// A mean or a deviation has this many bits below one count.
pub(super) const FRACTION_BITS: i32 = 7;

/// The log of the finest count. Every feature is then a normal `f32`.
const LEAST_EXPONENT: i32 = -100;
/// With any count added, and its fraction, an offset below this fits an `i32`.
const LARGEST_OFFSET: i32 = (i32::MAX >> FRACTION_BITS) - i16::MAX as i32;

/// A type of which a reading is made.
pub(super) trait Value: Copy {
    /// It over 2 to the power `exponent`, with halves rounded away from zero. A result beyond ±2²⁵
    /// may be any other such number of the same sign, up to 2³⁰.
    fn round_to(self, exponent: i32) -> i32;
}

impl Value for i16 {
    #[inline(always)]
    fn round_to(self, exponent: i32) -> i32 {
        let size = u32::from(self.unsigned_abs());
        let size = match exponent {
            1.. => halve(size.unbounded_shr(exponent as u32 - 1)),
            _ => {
                let left = exponent.unsigned_abs().min(30);
                size.min(1 << 30 >> left) << left
            }
        };
        size as i32 * i32::from(self.signum())
    }
}

impl Value for f32 {
    /// Zero and subnormal values get a leading bit too, but stay far below the finest count.
    #[inline(always)]
    fn round_to(self, exponent: i32) -> i32 {
        let mantissa = self.to_bits() << 8 | 1 << 31;
        let size = match exponent + 7 - last_place(self) {
            right @ 1..32 => halve(mantissa >> right) as i32,
            right => {
                cold_path();
                i32::from(right < 1) << 30
            }
        };
        if self.is_sign_negative() { -size } else { size }
    }
}

/// The log of what the last bit of a float's mantissa is worth.
fn last_place(value: f32) -> i32 {
    (value.to_bits() << 1 >> 24) as i32 - 150
}

fn halve(twice: u32) -> u32 {
    (twice + 1) >> 1
}

/// A reading is `(offset + count) · 2^exponent`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Quantiser {
    offset: i32,
    pub(super) exponent: i32,
}

impl Quantiser {
    pub(super) fn suits(range: Range) -> bool {
        let is_moderate = |end: f32| end.abs().to_bits() <= Axis::LARGEST.to_bits();
        range.is_valid() && is_moderate(range.lo) && is_moderate(range.hi)
    }

    /// The finest one whose counts cover the range. No count is finer than a float is there.
    pub(super) fn new(Range { lo, hi }: Range) -> Self {
        let mut exponent = last_place(lo).max(last_place(hi)).max(LEAST_EXPONENT);
        loop {
            let (lo, hi) = (lo.round_to(exponent), hi.round_to(exponent));
            let offset = (lo + hi + 1) >> 1;
            if hi.abs_diff(lo) <= u16::MAX.into() && offset.abs() < LARGEST_OFFSET {
                return Self { offset, exponent };
            }
            exponent += 1;
        }
    }

    /// The nearest count.
    #[inline(always)]
    pub(super) fn count(self, value: impl Value) -> i16 {
        let count = value.round_to(self.exponent).wrapping_sub(self.offset);
        i16::try_from(count).unwrap_or_else(|_| {
            cold_path();
            if count < 0 { i16::MIN } else { i16::MAX }
        })
    }

    /// The reading of a count that has [`FRACTION_BITS`].
    pub(super) fn reading(self, count: i32) -> f32 {
        self.distance((self.offset << FRACTION_BITS).wrapping_add(count))
    }

    /// The same for a difference of counts.
    pub(super) fn distance(self, counts: i32) -> f32 {
        to_float(counts, self.exponent - FRACTION_BITS)
    }
}

/// `value · 2^exponent`, cut to 24 bits. It must be zero or a normal `f32`.
#[inline(never)]
pub(super) fn to_float(value: i32, exponent: i32) -> f32 {
    let (leading, place) = fixed::normalise(value.unsigned_abs());
    // The leading bit of the mantissa carries into the exponent.
    let size = (((126 + place + exponent) as u32) << 23).wrapping_add(leading >> 8);
    f32::from_bits(if value == 0 { 0 } else { size | value as u32 & 1 << 31 })
}
