//! What PL guarantees for the expected number of questions.

use core::f64::consts::LN_2;

use libm::{ceil, exp2, log, sqrt};

use super::Bound;
use crate::{Delta, Epsilon};

/// The diameter of a dyadic cell of the unit cube at `level`, where level k halves axis k mod d.
pub fn dyadic_diameter(dimensions: u32, level: u32) -> f64 {
    let Some(rounds) = level.checked_div(dimensions) else { return 0.0 };
    let halved_again = f64::from(level % dimensions);
    exp2(-f64::from(rounds)) * sqrt(f64::from(dimensions) - 0.75 * halved_again)
}

/// PLAL's Theorem 4: its expected questions among `samples` independent samples.
///
/// `unary_pl(k)` is the unary PL at the diameter of the cells of level k, which for a dyadic tree
/// is [`dyadic_diameter`]. The quota of a cell is the one that askless uses: the paper's at δ/2.
pub fn plal_queries(
    samples: u64,
    epsilon: Epsilon,
    delta: Delta,
    unary_pl: impl Fn(u32) -> f64,
) -> Bound {
    let m = samples as f64;
    // From level 64 on there are more cells than samples.
    let at_levels = (0..u64::BITS).map(|level| {
        let k = f64::from(level);
        let quota = ceil(((2.0 * k + 1.0) * LN_2 - log(delta.get())) / epsilon.get());
        quota * exp2(k) + m * unary_pl(level)
    });
    Bound::least(at_levels, m)
}

/// Theorem 9: the expected questions of the Kpotufe-Urner-Ben-David labeler, for a mean task.
///
/// Level l of the partition has at most 2^(`growth` l) cells (κ, taken to be at least 1). Each of
/// `levels` is (l, Φ(2^-l)), with Φ the pairwise PL. Level 0 is passed over, as the formula fails
/// there. The theorem needs at least [`kub_samples`] samples in each task.
pub fn kub_queries(
    samples: u64,
    epsilon: Epsilon,
    delta: Delta,
    growth: f64,
    levels: impl IntoIterator<Item = (u32, f64)>,
) -> Bound {
    let (n, epsilon) = (samples as f64, epsilon.get());
    let growth = if growth < 1.0 { 1.0 } else { growth };
    // 1 - 4τ² with τ = 1/2 - ε/162, in a form that does not cancel.
    let margin = epsilon / 81.0 * (2.0 - epsilon / 81.0);
    let at_levels = levels.into_iter().filter(|&(level, _)| level > 0).map(|(level, pl)| {
        let bits = growth * f64::from(level);
        let cells = exp2(bits);
        n * (cells * 2.0 * bits * epsilon + 7.0 * delta.get() + sqrt(2.0 * cells * pl / margin))
    });
    Bound::least(at_levels, n)
}

/// The fewest samples in each of `tasks` tasks for which [`kub_queries`] is proved.
///
/// `vc_dimension` is that of the partition's cells. The labeler's error bound holds at any size.
pub fn kub_samples(epsilon: Epsilon, delta: Delta, tasks: u32, vc_dimension: u32) -> u64 {
    let union = log(8.0 * f64::from(tasks.max(1)) / delta.get());
    let needed = |n: f64| {
        81.0 * (16.0 * f64::from(vc_dimension) * log(2.0 * n) + union)
            / (epsilon.get() * epsilon.get())
    };
    // The need grows like ln n, so each step closes all but a small part of the gap.
    (0..64).fold(1.0, |n, _| ceil(needed(n))) as u64
}
