//! Turns real features into 8-bit coordinates, without a floating-point operation.

use bytemuck::{Pod, Zeroable};

use crate::{ConfigError, InputError, MAX_FEATURES, fixed::branch};

/// The values of one feature that are spread over the 256 coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Range {
    /// The value that becomes 0.
    pub lo: f32,
    /// The value that becomes 255. It may equal `lo`: a constant feature becomes 128.
    pub hi: f32,
}

impl Range {
    /// The range from `lo` to `hi`.
    pub const fn new(lo: f32, hi: f32) -> Self {
        Self { lo, hi }
    }

    /// Whether both ends are finite and in order.
    pub fn is_valid(&self) -> bool {
        self.lo.is_finite() && self.hi.is_finite() && rank(self.lo) <= rank(self.hi)
    }

    /// `⌊256 (value − lo) / (hi − lo)⌋`, at most 255, and whether the value was out of range.
    #[inline(always)]
    fn coordinate(&self, value: f32) -> (u8, bool) {
        let scale = exponent(self.lo).max(exponent(self.hi));
        if exponent(value) <= scale {
            let origin = fixed(self.lo, scale);
            let (part, span) = (fixed(value, scale) - origin, fixed(self.hi, scale) - origin);
            if 0 < part && part < span {
                let divide = if cfg!(target_pointer_width = "64") { by_division } else { by_steps };
                return (divide(part as u32, span as u32), false);
            }
        }
        self.at_an_end(value, scale)
    }

    /// The same for a value that is out of range, or on this scale the same as an end.
    #[cold]
    fn at_an_end(&self, value: f32, scale: u32) -> (u8, bool) {
        let (lo, hi, at) = (rank(self.lo), rank(self.hi), rank(value));
        if at < lo || at > hi {
            (if at < lo { 0 } else { u8::MAX }, true)
        } else if lo == hi {
            (128, false)
        } else {
            (if fixed(value, scale) == fixed(self.hi, scale) { u8::MAX } else { 0 }, false)
        }
    }
}

/// `⌊256 part / whole⌋`, at most 255, for `part ≤ whole < 2³¹`.
fn by_division(part: u32, whole: u32) -> u8 {
    let quotient = (u64::from(part) << 8).checked_div(whole.into());
    quotient.and_then(|quotient| quotient.try_into().ok()).unwrap_or(u8::MAX)
}

/// The same by eight steps of long division, which cost less than a 64-bit division in software.
#[inline(never)]
fn by_steps(mut part: u32, whole: u32) -> u8 {
    let mut quotient = 0;
    for place in (0..8).rev() {
        part <<= 1;
        if part >= whole {
            branch();
            (part, quotient) = (part - whole, quotient + (1 << place));
        }
    }
    quotient
}

/// The value's bits as an integer that orders as the value does. Both zeros give 0.
fn rank(value: f32) -> i32 {
    let magnitude = value.abs().to_bits() as i32;
    if value.is_sign_negative() { -magnitude } else { magnitude }
}

/// The exponent as it is stored, but 1 for a subnormal value, which has the same scale.
fn exponent(value: f32) -> u32 {
    match value.to_bits() << 1 >> 24 {
        0 => 1,
        exponent => exponent,
    }
}

/// A value as a 30-bit integer on the scale of an exponent that is at least its own.
fn fixed(value: f32, scale: u32) -> i32 {
    let own = exponent(value);
    let mantissa = value.to_bits().wrapping_sub((own - 1) << 23) << 8 >> 2;
    let magnitude = mantissa.unbounded_shr(scale - own) as i32;
    if value.is_sign_negative() { -magnitude } else { magnitude }
}

/// Scales samples to points, with the same bits on every target.
///
/// ```
/// use askless_core::pipeline::{Range, Scaler};
///
/// let ranges = [Range::new(-2.0, 2.0), Range::new(0.0, 100.0)];
/// let mut scaler = Scaler::new(&ranges)?;
/// let mut point = [0; 2];
/// scaler.scale(&[1.0, 140.0], &mut point)?;
/// assert_eq!((point, scaler.clipped()), ([192, 255], 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scaler<'a> {
    ranges: &'a [Range],
    pub(super) clipped: u64,
}

impl<'a> Scaler<'a> {
    /// A scaler with one range for each feature.
    pub fn new(ranges: &'a [Range]) -> Result<Self, ConfigError> {
        if ranges.is_empty() || ranges.len() > MAX_FEATURES {
            Err(ConfigError::Invalid("there must be from 1 to 256 features"))
        } else if !ranges.iter().all(Range::is_valid) {
            Err(ConfigError::Invalid("a range needs finite ends, the lower one first"))
        } else {
            Ok(Self { ranges, clipped: 0 })
        }
    }

    /// Writes the coordinates of `values` to `point`. A value out of range is clipped and counted.
    /// An error changes nothing.
    pub fn scale(&mut self, values: &[f32], point: &mut [u8]) -> Result<(), InputError> {
        self.check_widths(values.len(), point.len())?;
        InputError::check_finite(values)?;
        self.scale_finite(values, point);
        Ok(())
    }

    pub(super) fn scale_i16(&mut self, values: &[i16], point: &mut [u8]) -> Result<(), InputError> {
        self.check_widths(values.len(), point.len()).map(|()| self.scale_finite(values, point))
    }

    fn check_widths(&self, values: usize, point: usize) -> Result<(), InputError> {
        InputError::check_width(self.ranges.len(), values)?;
        InputError::check_width(self.ranges.len(), point)
    }

    #[inline(never)]
    fn scale_finite(&mut self, values: &[impl Copy + Into<f32>], point: &mut [u8]) {
        let mut clipped = 0;
        for ((range, &value), slot) in self.ranges.iter().zip(values).zip(point) {
            let (coordinate, outside) = range.coordinate(value.into());
            *slot = coordinate;
            clipped += u32::from(outside);
        }
        self.clipped = self.clipped.saturating_add(clipped.into());
    }

    /// How many values have been out of range.
    pub const fn clipped(&self) -> u64 {
        self.clipped
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_of_dividing_agree_around_every_cut() {
        let wholes = (0..600).chain((10..=31).flat_map(|bits| (1 << bits) - 40..1 << bits));
        for whole in wholes {
            for cut in (0..=256).map(|step| (u64::from(whole) * step / 256) as u32) {
                for part in cut.saturating_sub(1)..=whole.min(cut + 1) {
                    assert_eq!(by_division(part, whole), by_steps(part, whole), "{part}/{whole}");
                }
            }
        }
    }
}
