//! A kernel's distance between the points of one task, in double precision.

use askless_core::kernel::{Family, Kernel, Term};

use super::vector::Norm;

/// One term of a kernel, over coordinates in which it is a weighted sum.
pub(super) struct MetricTerm {
    family: Family,
    pub(super) norm: Norm,
    pub(super) share: f64,
    /// None is zero: a feature without weight is left out.
    pub(super) weights: Vec<f64>,
    /// Each point's coordinates, one for each weight.
    pub(super) coordinates: Vec<f64>,
}

impl MetricTerm {
    pub(super) fn point(&self, index: usize) -> &[f64] {
        &self.coordinates[index * self.weights.len()..][..self.weights.len()]
    }

    pub(super) fn sum(&self, a: &[f64], b: &[f64]) -> f64 {
        let steps = self.weights.iter().zip(a.iter().zip(b).map(|(a, b)| a - b));
        match self.family {
            Family::Laplacian => steps.map(|(weight, step)| weight * step.abs()).sum(),
            _ => steps.map(|(weight, step)| weight * (step * step)).sum(),
        }
    }

    fn saturates(&self) -> bool {
        matches!(self.family, Family::Gaussian | Family::Laplacian)
    }

    /// The term's squared distance, from its weighted sum.
    pub(super) fn squared(&self, sum: f64) -> f64 {
        if self.saturates() { -2.0 * (-sum).exp_m1() } else { sum }
    }

    /// The inverse of [`squared`](Self::squared).
    pub(super) fn sum_at(&self, squared: f64) -> f64 {
        if self.saturates() { -(-(squared / 2.0).min(1.0)).ln_1p() } else { squared }
    }
}

/// A kernel applied to a list of points.
pub(crate) struct Distances {
    pub(super) parts: Vec<MetricTerm>,
}

impl Distances {
    pub(crate) fn new<'a>(
        kernel: &Kernel<'_>,
        points: impl Iterator<Item = &'a [f32]> + Clone,
    ) -> Self {
        let part = |term: Term<'_>| {
            let coefficients: Vec<f64> = term.coefficients().collect();
            let (mut weights, mut coordinates) = (coefficients.clone(), Vec::new());
            if term.family() == Family::Projection {
                let rows = coefficients.chunks(kernel.features());
                weights = vec![1.0; rows.len()];
                for point in points.clone() {
                    let dot =
                        |row: &[f64]| row.iter().zip(point).map(|(a, &x)| a * f64::from(x)).sum();
                    coordinates.extend(rows.clone().map::<f64, _>(dot));
                }
            } else {
                weights.retain(|&weight| weight > 0.0);
                let weighted = points.clone().flat_map(|point| point.iter().zip(&coefficients));
                coordinates.extend(weighted.filter(|x| *x.1 > 0.0).map(|x| f64::from(*x.0)));
            }
            let norm = match term.family() {
                Family::Laplacian => Norm::WeightedLengths,
                _ if weights.iter().all(|&weight| weight == 1.0) => Norm::Squares,
                _ => Norm::WeightedSquares,
            };
            MetricTerm { family: term.family(), norm, share: term.share(), weights, coordinates }
        };
        Self { parts: kernel.terms().map(part).collect() }
    }

    /// The distance between two of the points. This defines which pairs are close.
    pub(crate) fn distance(&self, a: usize, b: usize) -> f64 {
        let squared =
            |part: &MetricTerm| part.share * part.squared(part.sum(part.point(a), part.point(b)));
        self.parts.iter().map(squared).sum::<f64>().sqrt()
    }

    /// The distance across the box that holds the points.
    pub(super) fn diameter(&self) -> f64 {
        let across = |part: &MetricTerm| {
            let end = |pick: fn(f64, f64) -> f64| -> Vec<f64> {
                let axis = |axis| part.coordinates.iter().skip(axis).step_by(part.weights.len());
                (0..part.weights.len()).filter_map(|a| axis(a).copied().reduce(pick)).collect()
            };
            part.share * part.squared(part.sum(&end(f64::min), &end(f64::max)))
        };
        self.parts.iter().map(across).sum::<f64>().sqrt()
    }
}
