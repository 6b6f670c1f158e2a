//! Readings to 16-bit counts, and counts back to the readings' unit.
//!
//! A count is a power of two, so either way takes a shift and an addition.

use bytemuck::{Pod, Zeroable};

use super::Axis;
use crate::pipeline::Range;

/// A mean or a deviation has this many bits below one count.
pub(super) const FRACTION_BITS: i32 = 7;

/// The log of the finest count. Every feature is then a normal `f32`.
const LEAST_EXPONENT: i32 = -100;
/// Far more counts than any offset, and few enough to subtract one.
const FAR: u32 = 1 << 30;

/// A type of which a reading is made.
pub(super) trait Value: Copy {
    /// Whether it is negative, and its size as `mantissa · 2^exponent`.
    fn split(self) -> (bool, u32, i32);
}

impl Value for i16 {
    fn split(self) -> (bool, u32, i32) {
        (self < 0, self.unsigned_abs().into(), 0)
    }
}

impl Value for f32 {
    /// A subnormal value comes out too large, but still far below the finest count.
    fn split(self) -> (bool, u32, i32) {
        let bits = self.to_bits();
        (self.is_sign_negative(), bits & 0x7f_ffff | 1 << 23, (bits >> 23 & 0xff) as i32 - 150)
    }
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

    /// The finest one whose counts cover the range. The offset has at most 23 bits, as a float has.
    pub(super) fn new(Range { lo, hi }: Range) -> Self {
        let mut exponent = (lo.split().2.max(hi.split().2) + 1).max(LEAST_EXPONENT);
        loop {
            let (lo, hi) = (round(lo, exponent), round(hi, exponent));
            if hi.abs_diff(lo) <= u16::MAX.into() {
                return Self { offset: (lo + hi + 1) >> 1, exponent };
            }
            exponent += 1;
        }
    }

    /// The nearest count.
    #[inline(always)]
    pub(super) fn count(self, value: impl Value) -> i16 {
        let count = round(value, self.exponent).wrapping_sub(self.offset);
        if count as i16 as i32 == count { count as i16 } else { (count >> 31) as i16 ^ i16::MAX }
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

/// `value / 2^exponent`, with halves rounded away from zero, or [`FAR`] if that is less.
#[inline(always)]
fn round(value: impl Value, exponent: i32) -> i32 {
    let (is_negative, mantissa, own) = value.split();
    let size = match exponent - own {
        right @ 1.. => (mantissa.unbounded_shr(right as u32 - 1) + 1) >> 1,
        left => {
            let left = left.unsigned_abs().min(FAR.ilog2());
            mantissa.min(FAR >> left) << left
        }
    } as i32;
    if is_negative { -size } else { size }
}

/// `value · 2^exponent`, which must be zero or a normal `f32`.
pub(super) fn to_float(value: i32, exponent: i32) -> f32 {
    match value {
        0 => 0.0,
        _ => f32::from_bits((value as f32).to_bits().wrapping_add_signed(exponent << 23)),
    }
}
