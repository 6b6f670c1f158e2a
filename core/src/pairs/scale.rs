//! The grid of distances at which pairs are counted.

use bytemuck::{Pod, Zeroable};

use crate::kernel::{Kernel, power_of_two};

/// A distance λ whose square is a power of two, or three quarters of one.
///
/// Every fourth scale is one of the paper's 1, ½, ¼, …. A square is exact in binary, so there is no
/// doubt about a pair at exactly λ: it is not close.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
pub struct Scale(i16); // The steps below λ = 1.

/// The steps from λ = 1 down to the scale of a kernel that saturates: λ² = 2.
const SATURATED: i16 = -2;

/// For each scale below saturation, the bits of the `t` at which `2 − 2 exp(−t)` reaches λ².
static EXPONENTS: [u64; 128] = {
    let mut table = [0; 128];
    let (mut rest, mut scale) = (table.as_mut_slice(), Scale(SATURATED + 1));
    while let [entry, tail @ ..] = rest {
        // −ln(1 − x) = x (1 + x (1/2 + x (1/3 + …))), and x is at most ¾.
        let (x, mut sum, mut n) = (scale.squared() / 2.0, 0.0, 160);
        while n > 0 {
            (sum, n) = (x * (1.0 / n as f64 + sum), n - 1);
        }
        // The true value is above x even where rounding says otherwise, and x itself can be a `t`.
        *entry = if sum > x { sum.to_bits() } else { x.to_bits() + 1 };
        (rest, scale) = (tail, scale.smaller(1));
    }
    table
};

impl Scale {
    pub(super) const ONE: Self = Self(0);
    /// Smaller than any scale in use.
    const LEAST: Self = Self(1000);

    /// λ².
    pub const fn squared(self) -> f64 {
        power_of_two(-(self.0 as i32 >> 1)) * if self.0 & 1 == 0 { 1.0 } else { 0.75 }
    }

    /// λ.
    pub fn lambda(self) -> f64 {
        libm::sqrt(self.squared())
    }

    pub(super) const fn smaller(self, steps: usize) -> Self {
        Self(self.0.saturating_add(steps as i16))
    }

    /// How many steps this scale is above `other`, or 0.
    pub(super) fn steps_above(self, other: Self) -> usize {
        other.0.saturating_sub(self.0).max(0) as usize
    }

    /// The `k` for which λ = 2⁻ᵏ, if there is one.
    pub(super) fn dyadic(self) -> Option<i16> {
        (self.0 % 4 == 0).then_some(self.0 / 4)
    }

    /// The least scale whose square is above `squared`.
    pub(super) fn above(squared: f64) -> Self {
        if squared == 0.0 { Self::ONE } else { Self::above_bits(squared.to_bits()) }
    }

    /// A positive number's exponent and first fraction bit are its place on the grid.
    fn above_bits(bits: u64) -> Self {
        Self(2 * 1023 - 1 - (bits >> 51) as i16)
    }

    /// The least scale within which two points lie.
    pub(super) fn around(kernel: &Kernel<'_>, a: &[u8], b: &[u8]) -> Self {
        let Some(term) = kernel.single() else {
            let squared = kernel.squared_distance(a, b);
            return if squared == 0.0 { Self::LEAST } else { Self::above(squared) };
        };
        let sum = term.sum(a, b);
        if sum == 0 {
            return Self::LEAST;
        }
        // Positive numbers order as their bits do, so no floating-point arithmetic follows.
        let bits = (sum as f64).to_bits().wrapping_add_signed(i64::from(term.unit()) << 52);
        if term.saturates() {
            Self(SATURATED).smaller(EXPONENTS.partition_point(|&limit| bits < limit))
        } else {
            Self::above_bits(bits)
        }
    }
}
