//! Turns real coefficients into the bytes of a list of kernels.

use super::{
    Family, Kernel, Kernels, Term,
    term::{EXPONENTS, HEADER, WHOLE, power_of_two},
};
use crate::ConfigError;

/// A term to be written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part<'a> {
    family: Family,
    coefficients: &'a [f64],
    share: f64,
}

impl<'a> Part<'a> {
    /// A term with a weight for each feature, or with a projection's rows one after another.
    ///
    /// Weights are rounded to 16 bits of the largest, and a projection's entries to 7 bits and a
    /// sign.
    pub const fn new(family: Family, coefficients: &'a [f64]) -> Self {
        Self { family, coefficients, share: 1.0 }
    }

    /// Sets the term's share of its mixture. Shares are divided by their sum.
    pub const fn share(self, share: f64) -> Self {
        Self { share, ..self }
    }

    /// The bytes that the term takes.
    pub const fn size(&self) -> usize {
        HEADER + self.coefficients.len() * if self.projects() { 1 } else { 2 }
    }

    const fn projects(&self) -> bool {
        matches!(self.family, Family::Projection)
    }

    fn rows(&self, features: usize) -> Result<u8, ConfigError> {
        let most = if self.projects() { Term::MAX_RANK } else { 1 };
        let rows = (1..=most).find(|rows| rows * features == self.coefficients.len());
        rows.map(|rows| rows as u8).ok_or(ConfigError::Invalid(if self.projects() {
            "a projection needs from 1 to 32 rows, each with an entry for each feature"
        } else {
            "a kernel needs one weight for each feature"
        }))
    }

    /// The least exponent at which the largest coefficient fits its integer.
    fn exponent(&self) -> Result<i8, ConfigError> {
        if !self.coefficients.iter().all(|&c| c.is_finite() && (self.projects() || c >= 0.0)) {
            return Err(ConfigError::Invalid("weights must be finite and not negative"));
        }
        let largest = self.coefficients.iter().fold(0.0, |largest, c| c.abs().max(largest));
        let (limit, allowed, range) = if self.projects() {
            (127.5, 1e-4..=1e4, "a projection's largest entry must be from 0.0001 to 10000")
        } else {
            (65535.5, 1e-8..=1e7, "a kernel's largest weight must be from 1e-8 to 1e7")
        };
        { EXPONENTS }
            .find(|&exponent| largest < limit * power_of_two(exponent.into()))
            .filter(|_| allowed.contains(&largest))
            .ok_or(ConfigError::Invalid(range))
    }

    fn write(&self, features: usize, share: u16, out: &mut [u8]) -> Result<(), ConfigError> {
        let (rows, exponent) = (self.rows(features)?, self.exponent()?);
        let [low, high] = share.to_le_bytes();
        let body = self.coefficients.iter().flat_map(|c| {
            let integer = libm::round(c / power_of_two(exponent.into())) as i32;
            integer.to_le_bytes().into_iter().take(if self.projects() { 1 } else { 2 })
        });
        let bytes = [self.family as u8, rows, exponent as u8, low, high].into_iter().chain(body);
        out.iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = byte);
        Ok(())
    }
}

/// Writes kernels into a buffer, which needs the sum of their parts' [`size`](Part::size)s.
#[derive(Debug)]
pub struct KernelWriter<'a> {
    buffer: &'a mut [u8],
    features: u16,
    used: usize,
}

impl<'a> KernelWriter<'a> {
    /// A writer of kernels over points of `features` coordinates.
    pub const fn new(buffer: &'a mut [u8], features: u16) -> Self {
        Self { buffer, features, used: 0 }
    }

    /// Adds the mixture of `parts`, usually one. After an error the list is as it was.
    pub fn push(&mut self, parts: &[Part<'_>]) -> Result<(), ConfigError> {
        if !(1..=Kernel::MAX_TERMS).contains(&parts.len()) {
            return Err(ConfigError::Invalid("a mixture needs from 1 to 8 terms"));
        }
        let total: f64 = parts.iter().map(|part| part.share).sum();
        let needed = self.used + parts.iter().map(Part::size).sum::<usize>();
        let no_room = ConfigError::Memory { needed, available: self.buffer.len() };
        let mut free = self.buffer.get_mut(self.used..needed).ok_or(no_room)?;
        // Rounding the running sum makes the shares total exactly one.
        let (mut running, mut given) = (0.0, 0);
        for part in parts {
            if !(part.share > 0.0 && part.share / total >= 1e-4) {
                return Err(ConfigError::Invalid("each share must be at least 0.0001 of the sum"));
            }
            running += part.share;
            let due = libm::round(running / total * f64::from(WHOLE)) as u16;
            let out = free.split_off_mut(..part.size()).ok_or(no_room)?;
            part.write(self.features.into(), due.saturating_sub(given), out)?;
            given = due;
        }
        self.used = needed;
        Ok(())
    }

    /// The list of all that was pushed.
    pub fn finish(self) -> Result<Kernels<'a>, ConfigError> {
        Kernels::from_bytes(self.buffer.get(..self.used).unwrap_or_default(), self.features)
    }
}
