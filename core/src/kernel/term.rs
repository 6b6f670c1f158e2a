//! One kernel of one family, and its integer arithmetic.
//!
//! Coefficients are integers times one power of two, so a term's sum is an exact integer below 2⁵³
//! and a pair at exactly the distance λ is known to be so.

/// A share of one.
pub(super) const WHOLE: u32 = 1 << 15;
/// The bytes before a term's coefficients: family, rows, exponent and a 16-bit share.
pub(super) const HEADER: usize = 5;
/// The exponents that a term may have.
pub(super) const EXPONENTS: core::ops::RangeInclusive<i8> = -48..=8;

/// The kinds of kernel. Below, `Δ` is the difference of two points of the unit cube.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Family {
    /// `K = Σ wₖ xₖ yₖ`, with squared distance `Σ wₖ Δₖ²`.
    Linear = 0,
    /// `K = Ax · Ay` for a matrix `A` of a few rows, with squared distance `|AΔ|²`.
    Projection = 1,
    /// `K = exp(−Σ wₖ Δₖ²)`, with squared distance `2 − 2K`.
    Gaussian = 2,
    /// `K = exp(−Σ wₖ |Δₖ|)`, with squared distance `2 − 2K`.
    Laplacian = 3,
}

/// One term of a [`Kernel`](super::Kernel).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term<'a> {
    pub(super) family: Family,
    pub(super) features: u16,
    pub(super) share: u16,
    exponent: i8,
    /// Little-endian `u16` weights, or a projection's `i8` rows.
    body: &'a [u8],
}

impl<'a> Term<'a> {
    /// The most rows in a projection.
    pub const MAX_RANK: usize = 32;

    /// The term at the start of `bytes`, if it is sound, and what follows.
    pub(super) const fn split(bytes: &'a [u8], features: u16) -> Option<(Self, &'a [u8])> {
        let [family, rows, exponent, low, high, ref rest @ ..] = *bytes else { return None };
        let (family, bytes_per_feature) = match (family, rows as usize) {
            (0, 1) => (Family::Linear, 2),
            (1, rows @ 1..=Self::MAX_RANK) => (Family::Projection, rows),
            (2, 1) => (Family::Gaussian, 2),
            (3, 1) => (Family::Laplacian, 2),
            _ => return None,
        };
        let (exponent, share) = (exponent as i8, u16::from_le_bytes([low, high]));
        if share == 0 || exponent < *EXPONENTS.start() || exponent > *EXPONENTS.end() {
            return None;
        }
        match rest.split_at_checked(bytes_per_feature * features as usize) {
            Some((body, rest)) => Some((Self { family, features, share, exponent, body }, rest)),
            None => None,
        }
    }

    /// The term's family.
    pub const fn family(&self) -> Family {
        self.family
    }

    /// The term's share of its mixture, above 0 and at most 1.
    pub fn share(&self) -> f64 {
        f64::from(self.share) / f64::from(WHOLE)
    }

    /// The weights, or a projection's rows one after another, exactly as they are used.
    pub fn coefficients(&self) -> impl Iterator<Item = f64> + use<'a> {
        let unit = power_of_two(self.exponent.into());
        let size = if self.family == Family::Projection { 1 } else { 2 };
        self.body.chunks_exact(size).map(move |bytes| match *bytes {
            [low, high] => f64::from(u16::from_le_bytes([low, high])) * unit,
            [entry] => f64::from(entry as i8) * unit,
            _ => 0.0,
        })
    }

    fn weights(&self) -> impl Iterator<Item = u32> + use<'a> {
        self.body.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes).into())
    }

    /// The sum over a projection's rows of the square of `dot`.
    fn over_rows(&self, dot: impl Fn(&[u8]) -> i32) -> u64 {
        let (mut rest, mut total) = (self.body, 0);
        while let Some((row, after)) = rest.split_at_checked(usize::from(self.features).max(1)) {
            let length = u64::from(dot(row).unsigned_abs());
            (rest, total) = (after, total + length * length);
        }
        total
    }

    /// The integer in which the term's distance is monotone.
    pub(crate) fn sum(&self, a: &[u8], b: &[u8]) -> u64 {
        let steps = || a.iter().zip(b).map(|(&a, &b)| i32::from(a) - i32::from(b));
        match self.family {
            Family::Linear | Family::Gaussian => {
                self.weights().zip(steps()).map(|(w, d)| u64::from(w * (d * d) as u32)).sum()
            }
            Family::Laplacian => {
                self.weights().zip(steps()).map(|(w, d)| w * d.unsigned_abs()).sum::<u32>().into()
            }
            Family::Projection => self.over_rows(|row| {
                row.iter().zip(steps()).map(|(&a, d)| i32::from(a as i8) * d).sum()
            }),
        }
    }

    /// A bound on [`sum`](Self::sum) over all points.
    pub(super) fn widest(&self) -> u64 {
        match self.family {
            Family::Projection => {
                self.over_rows(|row| row.iter().map(|&a| i32::from(a as i8).abs() * 255).sum())
            }
            _ => self.weights().map(|weight| self.weigh(weight, 255)).sum(),
        }
    }

    /// The [`sum`](Self::sum) for two points that differ on one axis only, by at most 255.
    pub(super) fn along(&self, axis: usize, step: u32) -> u64 {
        match self.family {
            Family::Projection => {
                self.over_rows(|row| row.get(axis).map_or(0, |&a| i32::from(a as i8) * step as i32))
            }
            _ => self.weigh(self.weights().nth(axis).unwrap_or(0), step),
        }
    }

    fn weigh(&self, weight: u32, step: u32) -> u64 {
        (weight * if self.family == Family::Laplacian { step } else { step * step }).into()
    }

    /// The binary logarithm of what one unit of [`sum`](Self::sum) stands for.
    pub(crate) fn unit(&self) -> i32 {
        let exponent = i32::from(self.exponent);
        match self.family {
            Family::Linear | Family::Gaussian => exponent - 16,
            Family::Projection => 2 * exponent - 16,
            Family::Laplacian => exponent - 8,
        }
    }

    /// Whether the squared distance is `2 − 2 exp(−sum)` rather than the sum itself.
    pub(crate) fn saturates(&self) -> bool {
        matches!(self.family, Family::Gaussian | Family::Laplacian)
    }

    /// The term's own squared distance.
    pub(super) fn squared(&self, sum: u64) -> f64 {
        let sum = sum as f64 * power_of_two(self.unit());
        if self.saturates() { -2.0 * libm::expm1(-sum) } else { sum }
    }

    /// The term's part of its mixture's squared distance, in units of 2⁻³².
    pub(super) fn mixed(&self, sum: u64) -> u64 {
        let sum = match self.unit() + 32 {
            left @ 0.. if left as u32 >= sum.leading_zeros() => u64::MAX,
            left @ 0.. => sum << left,
            right => sum.unbounded_shr(right.unsigned_abs()),
        };
        let squared = if self.saturates() { 2 * one_minus_exp(sum) } else { sum };
        let share = u32::from(self.share);
        (squared >> 15) * u64::from(share) + u64::from((squared as u32 % WHOLE * share) >> 15)
    }
}

/// `2^exponent`, for an exponent within ±1022.
pub(crate) const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// `1 − exp(−t)` to five digits, both in units of 2⁻³².
fn one_minus_exp(t: u64) -> u64 {
    if t >= 16 << 32 {
        return 1 << 32;
    }
    // Three terms of the series serve below 1/32, and g(2x) = 2g(x) − g(x)² undoes each halving.
    let halvings = 37u32.saturating_sub(t.leading_zeros());
    let x = t >> halvings;
    let square = (x * x) >> 32;
    let series = x - square / 2 + u64::from(((square * x) >> 32) as u32 / 6);
    (0..halvings).fold(series, |g, _| 2 * g - ((g * g) >> 32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_integer_exponential_has_five_digits() {
        let one = power_of_two(32);
        for step in 1..40_000 {
            let t = f64::from(step) / 2000.0;
            let found = one_minus_exp((t * one) as u64) as f64 / one;
            assert!((found / -libm::expm1(-t) - 1.0).abs() < 1e-5, "{t}: {found}");
        }
    }
}
