//! Learns a weight for each feature by coordinate search on the paper's statistic: the share of
//! different labels among the closest of a sample of pairs.

use super::training::Training;
use crate::cancel;

/// The most pairs, and the most squared steps held for them.
const PAIRS: usize = 40_000;
const STEPS: usize = 1 << 20;
/// The score is the mean over these shares of close pairs.
const SHARES: [f32; 3] = [0.16, 0.04, 0.01];
/// What each sweep tries multiplying a weight by.
const SWEEPS: [[f32; 2]; 4] = [[0.03, 6.0], [0.1, 4.0], [0.1, 3.0], [0.4, 2.0]];
/// A move must lower the score by this share of it, or it would only fit the sample.
const LEAST_GAIN: f32 = 0.005;

struct SampledPairs {
    /// For each feature, each pair's squared step along it.
    steps: Vec<Vec<f32>>,
    differs: Vec<bool>,
}

impl SampledPairs {
    /// `keys` is scratch space.
    fn score(&self, distances: impl Iterator<Item = f32>, keys: &mut Vec<u32>) -> f32 {
        cancel::checkpoint();
        // The lowest bit says whether the labels differ, and is set so that ties count against.
        keys.clear();
        let key = |(distance, &differs): (f32, &bool)| {
            distance.max(0.0).to_bits() & !1 | u32::from(differs)
        };
        keys.extend(distances.zip(&self.differs).map(key));
        let (all, mut close, mut score) = (keys.len(), &mut keys[..], 0.0);
        for share in SHARES {
            let count = ((all as f32 * share) as usize).min(close.len() - 1);
            close = close.select_nth_unstable(count).0;
            let different = close.iter().filter(|&key| key & 1 == 1).count();
            score += (different as f32 + 1.0) / (count as f32 + 1.0);
            if close.is_empty() {
                break;
            }
        }
        score
    }
}

pub(super) fn weights(training: &Training) -> Vec<f32> {
    let (width, mut random) = (training.width(), training.random(1));
    let drawn = (0..PAIRS.min(STEPS / width)).filter_map(|_| training.pair(&mut random));
    let drawn: Vec<(usize, usize)> = drawn.collect();
    let mut weights = vec![1.0; width];
    if drawn.is_empty() {
        return weights;
    }
    // Half a squared step stands for what rounding to a coordinate hides, or a feature with few
    // values would win by its ties.
    let step = |axis: usize, (a, b): (usize, usize)| {
        f32::from(training.point(a)[axis].abs_diff(training.point(b)[axis])).powi(2) + 0.5
    };
    let pairs = SampledPairs {
        steps: (0..width)
            .map(|axis| drawn.iter().map(|&pair| step(axis, pair)).collect())
            .collect(),
        differs: drawn.iter().map(|&(a, b)| training.class(a) != training.class(b)).collect(),
    };

    let mut keys = Vec::new();
    for factors in SWEEPS {
        let sum = |pair: usize| pairs.steps.iter().zip(&weights).map(|(s, w)| s[pair] * w).sum();
        let mut distances: Vec<f32> = (0..drawn.len()).map(sum).collect();
        let mut best = pairs.score(distances.iter().copied(), &mut keys);
        for (weight, steps) in weights.iter_mut().zip(&pairs.steps) {
            for factor in factors {
                let change = *weight * (factor - 1.0);
                let moved =
                    distances.iter().zip(steps).map(|(distance, step)| distance + change * step);
                let score = pairs.score(moved, &mut keys);
                if score < best * (1.0 - LEAST_GAIN) {
                    distances
                        .iter_mut()
                        .zip(steps)
                        .for_each(|(distance, step)| *distance += change * step);
                    (*weight, best) = (*weight * factor, score);
                    break;
                }
            }
        }
    }
    weights
}
