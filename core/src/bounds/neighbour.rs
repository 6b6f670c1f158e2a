//! What PL guarantees for a nearest-neighbour classifier trained on independent samples.
//!
//! Theorem 15, on conditional PL, is absent because it is false as printed.

use core::f64::consts::E;

use libm::{pow, sqrt};

use super::Bound;
use crate::{Delta, Epsilon};

/// Theorem 6: the expected error, averaged over tasks of `samples` points each.
///
/// Each of `scales` is (r, Φ) at some λ: the size of a cover of the domain by sets of diameter
/// strictly below λ, and the pairwise PL.
pub fn nearest_error(samples: u64, scales: impl IntoIterator<Item = (f64, f64)>) -> Bound {
    let n = samples as f64;
    Bound::least(scales.into_iter().map(|(cover, pl)| cover / (E * n) + n * pl), 1.0)
}

/// Theorem 14: the chance that the error exceeds ε, in the unit cube.
///
/// `lambda` is a scale at which the unary PL is at most ε/2.
pub fn nearest_failure_unary(
    samples: u64,
    dimensions: u32,
    epsilon: Epsilon,
    lambda: f64,
) -> Bound {
    let empty = cubes(dimensions, lambda) / (E * samples as f64);
    Bound::least([2.0 * empty / epsilon.get()], 1.0)
}

/// Theorem 16: the chance that the error exceeds ε, in the unit cube.
///
/// Each of `scales` is (λ, Φ(λ)), with Φ the pairwise PL.
pub fn nearest_failure_pairwise(
    samples: u64,
    dimensions: u32,
    epsilon: Epsilon,
    scales: impl IntoIterator<Item = (f64, f64)>,
) -> Bound {
    let scales = scales.into_iter().map(|(lambda, pl)| (cubes(dimensions, lambda), pl));
    Bound::least([nearest_error(samples, scales).value / epsilon.get()], 1.0)
}

/// PLAL's Lemma 15: with this many unlabelled samples of the unit cube, NN∘PLAL errs at most 3ε.
///
/// `lambda` is a scale at which the unary PL is at most ε. The claim fails with chance 2δ, of which
/// half is PLAL's own.
pub fn nearest_in_cell_samples(
    dimensions: u32,
    epsilon: Epsilon,
    delta: Delta,
    lambda: f64,
) -> f64 {
    cubes(dimensions, lambda / 2.0) / (E * epsilon.get() * delta.get())
}

/// PLAL's Theorem 12: with fewer labelled samples than this, every passive learner has an expected
/// error above ε on some distribution with the given unary PL, in two or more dimensions.
///
/// `lambda` is the scale at which that PL reaches 8ε.
pub fn passive_samples(dimensions: u32, epsilon: Epsilon, lambda: f64) -> f64 {
    let d = f64::from(dimensions);
    d / (32.0 * epsilon.get()) * pow(lambda, 1.0 - d)
}

/// The theorems' count of cubes of diameter `lambda` in the unit cube, and never less than one.
fn cubes(dimensions: u32, lambda: f64) -> f64 {
    let d = f64::from(dimensions);
    if lambda > 0.0 { pow(sqrt(d) / lambda, d).max(1.0) } else { f64::INFINITY }
}
