//! The data of PLAL's appendix: four dense and four sparse Gaussians, each a class.

use askless_core::Label;
use rand::{RngExt, seq::SliceRandom};
use rand_distr::StandardNormal;

use super::Rng;

/// The points of a sample that come from each dense Gaussian, and from each sparse one.
const DENSE_POINTS: usize = 400;
const SPARSE_POINTS: usize = 100;

pub(super) struct Mixture {
    gaussians: Vec<Gaussian>,
}

struct Gaussian {
    centre: Vec<f64>,
    deviation: f64,
    points: usize,
}

pub(super) struct MixtureSample {
    pub(super) points: Vec<Vec<f64>>,
    pub(super) classes: Vec<Label>,
}

impl Mixture {
    /// The dense Gaussians lie within 0.1 of distinct corners of the unit cube, the sparse anywhere.
    pub(super) fn new(
        dimensions: usize,
        dense_variance: f64,
        sparse_variance: f64,
        rng: &mut Rng,
    ) -> Self {
        let mut gaussians = Vec::new();
        for corner in rand::seq::index::sample(rng, 1 << dimensions, 4) {
            let inward = |axis| (((corner >> axis) & 1) as f64 - rng.random_range(0.0..0.1)).abs();
            let centre = (0..dimensions).map(inward).collect();
            gaussians.push(Gaussian {
                centre,
                deviation: dense_variance.sqrt(),
                points: DENSE_POINTS,
            });
        }
        for _ in 0..4 {
            let centre = (0..dimensions).map(|_| rng.random()).collect();
            gaussians.push(Gaussian {
                centre,
                deviation: sparse_variance.sqrt(),
                points: SPARSE_POINTS,
            });
        }
        Self { gaussians }
    }

    /// 2,000 points in random order.
    pub(super) fn sample(&self, rng: &mut Rng) -> MixtureSample {
        let mut rows = Vec::new();
        for (class, Gaussian { centre, deviation, points }) in (0..).zip(&self.gaussians) {
            for _ in 0..*points {
                let noisy = |x: &f64| x + deviation * rng.sample::<f64, _>(StandardNormal);
                rows.push((centre.iter().map(noisy).collect(), Label::new(class)));
            }
        }
        rows.shuffle(rng);
        let (points, classes) = rows.into_iter().unzip();
        MixtureSample { points, classes }
    }
}

impl MixtureSample {
    /// The points with each coordinate stretched to span 0 to 1.
    pub(super) fn scaled(&self) -> Self {
        let mut points = self.points.clone();
        for axis in 0..points[0].len() {
            let values = self.points.iter().map(|point| point[axis]);
            let (lo, hi) =
                (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
            points.iter_mut().for_each(|point| point[axis] = (point[axis] - lo) / (hi - lo));
        }
        Self { points, classes: self.classes.clone() }
    }

    /// Each point's distance to the nearest point of another class.
    pub(super) fn margins(&self) -> Vec<f64> {
        let mut least = vec![f64::INFINITY; self.points.len()];
        for (a, point) in self.points.iter().enumerate() {
            for b in (0..a).filter(|&b| self.classes[a] != self.classes[b]) {
                let squared = squared_distance(point, &self.points[b]);
                (least[a], least[b]) = (least[a].min(squared), least[b].min(squared));
            }
        }
        least.into_iter().map(f64::sqrt).collect()
    }

    /// All rows, from the nearest to `point` to the farthest.
    pub(super) fn by_distance(&self, point: &[f64]) -> Vec<usize> {
        // The bits of floats that are not negative sort as the floats do, and faster.
        let squared = self.points.iter().map(|other| squared_distance(point, other).to_bits());
        let mut rows: Vec<(u64, usize)> = squared.zip(0..).collect();
        rows.sort_unstable_by_key(|row| row.0);
        rows.into_iter().map(|row| row.1).collect()
    }
}

fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::reference::lipschitz;

    #[test]
    fn margins_give_the_references_unary_pl() {
        let mut rng = Rng::seed_from_u64(1);
        let sample = Mixture::new(5, 0.01, 0.1, &mut rng).sample(&mut rng);
        let task: Vec<_> = sample.points.iter().zip(&sample.classes).collect();
        let exposed = sample.margins().iter().filter(|&&margin| margin < 0.4).count();
        let unary = lipschitz::unary(&task, 0.4, |a, b| squared_distance(a, b).sqrt());
        assert_eq!(Some(exposed as f64 / 2000.0), unary);
        assert!((100..1900).contains(&exposed));
    }
}
