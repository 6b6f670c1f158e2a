//! Choosing a kernel from the counts.

use bytemuck::Zeroable;

use super::{Counters, Scale, Sums, average::WHOLE};
use crate::{ConfigError, Delta, Epsilon};

/// Equal share compares kernels on about this many close partners of each stored point.
const NEIGHBOURS: u64 = 5;
/// Fewer points than this tell too little to leave the kernel in use.
const LEAST_POINTS: u64 = 12;
/// The fraction bits of a score.
const SCORE_BITS: u32 = 24;

/// A way to choose a kernel.
///
/// The paper's rules take the kernel with the largest λ among ½, ¼, … that passes a test. They
/// assume kernels of one scale: any kernel wins them by stretching its distances, noise included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Rule {
    /// Gives each kernel the λ that takes in the same share of all pairs, and prefers the one with
    /// the fewest different labels among them. Stretching gains nothing.
    EqualShare,
    /// The paper's (18), for the nearest neighbour: `Φ̂(2λ) λ⁻ᵈ < (εδ)² / 2`.
    Nearest {
        /// The error aimed at.
        epsilon: Epsilon,
        /// The chance of missing it.
        delta: Delta,
        /// d: it takes λ⁻ᵈ sets of diameter λ to cover the points.
        dimension: u16,
    },
    /// The paper's (24), for active labelling: `Φ̂(2λ) λ^−κ ≤ ε^(3(m − κ)/(m + κ))`.
    KnownExponent {
        /// The error aimed at.
        epsilon: Epsilon,
        /// κ: level l of the partition has at most 2^(κl) cells.
        growth: u16,
        /// m, above κ: the best kernel has Φ(λ) = λᵐ.
        exponent: u16,
    },
    /// The paper's (27), for active labelling: `Φ̂(2λ) λ^−κ ≤ ε³`.
    UnknownExponent {
        /// The error aimed at.
        epsilon: Epsilon,
        /// κ: level l of the partition has at most 2^(κl) cells.
        growth: u16,
    },
}

impl Rule {
    pub(super) const fn check(&self) -> Result<(), ConfigError> {
        match *self {
            Self::Nearest { dimension: 0, .. }
            | Self::KnownExponent { growth: 0, .. }
            | Self::UnknownExponent { growth: 0, .. } => {
                Err(ConfigError::Invalid("a rule's dimension must be at least 1"))
            }
            Self::KnownExponent { growth, exponent, .. } if exponent <= growth => {
                Err(ConfigError::Invalid("rule 24 needs an exponent above its dimension"))
            }
            _ => Ok(()),
        }
    }

    /// Whether λ = 2⁻ᵏ passes the rule's test, given Φ̂(2λ). Equal share has none.
    fn passes(&self, k: i16, phi: f64) -> bool {
        // In logarithms, as λ⁻ᵈ can pass the largest number.
        let left = |power: u16| libm::log2(phi) + f64::from(k) * f64::from(power);
        match *self {
            Self::EqualShare => false,
            Self::Nearest { epsilon, delta, dimension } => {
                left(dimension) < 2.0 * libm::log2(epsilon.get() * delta.get()) - 1.0
            }
            Self::KnownExponent { epsilon, growth, exponent } => {
                let (m, kappa) = (f64::from(exponent), f64::from(growth));
                left(growth) <= 3.0 * (m - kappa) / (m + kappa) * libm::log2(epsilon.get())
            }
            Self::UnknownExponent { epsilon, growth } => {
                left(growth) <= 3.0 * libm::log2(epsilon.get())
            }
        }
    }
}

impl Counters<'_> {
    /// The kernel that `rule` prefers on the average over tasks, or `None` if there is no pair yet
    /// or no kernel passes. Ties go to the earlier kernel.
    ///
    /// Given the kernel `in_use`, that one stays unless another is clearly better, so that a
    /// labeler is not handed back and forth between equals.
    pub fn choose(&self, rule: Rule, in_use: Option<usize>) -> Option<usize> {
        let cost = |kernel| match rule {
            Rule::EqualShare => self.score(kernel),
            _ => self.halvings_to_pass(rule, kernel),
        };
        let costs = (0..self.kernels.len()).filter_map(|kernel| Some((cost(kernel)?, kernel)));
        let (least, best) = costs.min()?;
        let Some(in_use) = in_use else { return Some(best) };
        let margin = if rule == Rule::EqualShare { least / 8 } else { 0 };
        let holds = cost(in_use).is_some_and(|cost| cost <= least + margin);
        Some(if holds || self.all_points() < LEAST_POINTS { in_use } else { best })
    }

    /// What [`Rule::EqualShare`] minimises: the share of different labels among a kernel's closest
    /// pairs. `None` if there is no pair yet.
    pub fn disagreement(&self, kernel: usize) -> Option<f64> {
        self.score(kernel).map(|score| f64::from(score) / f64::from(1 << SCORE_BITS))
    }

    fn score(&self, kernel: usize) -> Option<u32> {
        let tasks = self.all_tasks();
        let stored = tasks.points.checked_div(tasks.count.into())?.min(self.settings.points.into());
        let target = WHOLE * NEIGHBOURS / stored.max(4 * NEIGHBOURS);
        // Dropping the bits that many tasks add keeps the products below within 64 bits.
        let shift = tasks.count.checked_ilog2()? + 2;
        let target = (target * u64::from(tasks.count)) >> shift;
        let mut below = Sums::zeroed();
        for (_, sums) in self.all_sums(kernel) {
            let narrow = |sum: u64| (sum >> shift).min(WHOLE / 2);
            let sums = Sums { close: narrow(sums.close), different: narrow(sums.different) };
            if sums.close >= target {
                // The bin that crosses the target counts in proportion.
                let more = sums.different.saturating_sub(below.different) * (target - below.close);
                let different = below.different + more.checked_div(sums.close - below.close)?;
                return Some((different.min(target) << SCORE_BITS).checked_div(target)? as u32);
            }
            below = sums;
        }
        None
    }

    /// The least `k ≥ 1` for which λ = 2⁻ᵏ passes, among the scales that the counters hold.
    fn halvings_to_pass(&self, rule: Rule, kernel: usize) -> Option<u32> {
        // A kernel of small diameter has no scale as large as 1, but all its pairs lie within it.
        let top = self.shares(kernel).last().filter(|_| self.tasks() > 0)?;
        let beyond = (0..).take_while(|&k| Scale::ONE.smaller(4 * k).steps_above(top.scale) > 0);
        let beyond = beyond.map(|k| (k as i16, top.different));
        let held = self.shares(kernel).filter_map(|at| Some((at.scale.dyadic()?, at.different)));
        let passing = beyond.chain(held).filter(|&(k, phi)| k >= 0 && rule.passes(k + 1, phi));
        passing.map(|(k, _)| k as u32 + 1).min()
    }
}
