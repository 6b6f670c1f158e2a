//! Two simple ways to spend a number of questions, which promise nothing.

use askless_core::pipeline::Scaler;
use multiversion::multiversion;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Serialize;

use super::Plan;
use crate::{Result, log::ClassId};

/// More points than this would make the baseline slower than all the rest.
const MOST_POINTS: usize = 2048;

/// What the baselines get wrong with as many questions, each answered at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Baselines {
    /// Wrong labels from asking at even steps and repeating the last answer.
    pub every_kth_wrong: u64,
    /// Wrong labels from asking at random and taking the nearest of the latest answers that fit in
    /// the labeler's memory.
    pub random_nearest_wrong: u64,
}

/// Asks at even steps, and repeats the last answer in between.
pub(super) struct EveryKth {
    questions: u64,
    samples: u64,
    /// Bresenham's remainder: a question is due whenever it has wrapped.
    phase: u64,
    last: Option<ClassId>,
    pub(super) wrong: u64,
}

impl EveryKth {
    pub(super) fn new(questions: u64, samples: u64) -> Self {
        Self { questions, samples: samples.max(1), phase: 0, last: None, wrong: 0 }
    }

    pub(super) fn add(&mut self, truth: ClassId) {
        if self.phase < self.questions {
            self.last = Some(truth);
        }
        self.wrong += u64::from(self.last != Some(truth));
        self.phase = (self.phase + self.questions) % self.samples;
    }
}

/// Asks the first sample and a random set of the others, and infers by the nearest neighbour.
pub(super) struct RandomNearest {
    questions: u64,
    samples: u64,
    random: Xoshiro256PlusPlus,
    capacity: usize,
    /// Feature by feature, `capacity` coordinates each.
    columns: Vec<u8>,
    classes: Vec<ClassId>,
    distances: Vec<u32>,
    answers: usize,
    pub(super) wrong: u64,
}

impl RandomNearest {
    pub(super) fn new(plan: &Plan, questions: u64, samples: u64) -> Self {
        let features = plan.profile.ranges.len();
        let capacity =
            (plan.profile.settings.memory as usize / (features + 1)).clamp(1, MOST_POINTS);
        Self {
            questions,
            samples,
            random: Xoshiro256PlusPlus::seed_from_u64(plan.seed ^ u64::from_le_bytes(*b"baseline")),
            capacity,
            columns: vec![0; capacity * features],
            classes: vec![ClassId::new(0); capacity],
            distances: vec![0; capacity],
            answers: 0,
            wrong: 0,
        }
    }

    pub(super) fn add(&mut self, point: &[u8], truth: ClassId) {
        let draw = self.random.random_range(0..self.samples.max(1));
        self.samples = self.samples.saturating_sub(1);
        if self.answers == 0 || draw < self.questions {
            let slot = self.answers % self.capacity;
            let columns = self.columns.chunks_exact_mut(self.capacity);
            columns.zip(point).for_each(|(column, &value)| column[slot] = value);
            self.classes[slot] = truth;
            self.answers += 1;
            self.questions = self.questions.saturating_sub(1);
        } else {
            let distances = &mut self.distances[..self.answers.min(self.capacity)];
            let slot = nearest(point, &self.columns, self.capacity, distances);
            self.wrong += u64::from(self.classes[slot] != truth);
        }
    }
}

#[multiversion(targets = "simd")]
fn nearest(point: &[u8], columns: &[u8], capacity: usize, distances: &mut [u32]) -> usize {
    distances.fill(0);
    for (column, &value) in columns.chunks_exact(capacity).zip(point) {
        for (distance, &stored) in distances.iter_mut().zip(column) {
            let gap = u16::from(stored.abs_diff(value));
            *distance = distance.wrapping_add(gap.wrapping_mul(gap).into());
        }
    }
    let least = distances.iter().fold(u32::MAX, |least, &distance| least.min(distance));
    distances.iter().position(|&distance| distance == least).unwrap_or(0)
}

/// Both baselines, side by side on one pass.
pub(super) struct Rivals<'p> {
    scaler: Scaler<'p>,
    point: Vec<u8>,
    seen: u64,
    every_kth: EveryKth,
    random_nearest: RandomNearest,
}

impl<'p> Rivals<'p> {
    pub(super) fn new(plan: &'p Plan, questions: u64, samples: u64) -> Result<Self> {
        Ok(Self {
            scaler: Scaler::new(&plan.profile.ranges)?,
            point: vec![0; plan.profile.ranges.len()],
            seen: 0,
            every_kth: EveryKth::new(questions, samples),
            random_nearest: RandomNearest::new(plan, questions, samples),
        })
    }

    /// Takes the next sample, and gives the number of samples so far.
    pub(super) fn add(&mut self, features: &[f32], truth: ClassId) -> Result<u64> {
        self.scaler.scale(features, &mut self.point)?;
        self.every_kth.add(truth);
        self.random_nearest.add(&self.point, truth);
        self.seen += 1;
        Ok(self.seen)
    }

    pub(super) fn result(&self) -> Baselines {
        Baselines {
            every_kth_wrong: self.every_kth.wrong,
            random_nearest_wrong: self.random_nearest.wrong,
        }
    }
}

#[cfg(test)]
mod tests {
    use askless_core::pipeline::Range;

    use super::*;
    use crate::profile::Profile;

    #[test]
    fn each_baseline_asks_exactly_its_questions() {
        // No two samples share a class, so every label that is not asked is wrong.
        let plan = Plan::new(Profile::new(vec!["x".into()], vec![Range::new(0.0, 255.0)]), 3);
        for questions in [1, 7, 100, 200] {
            let mut rivals = Rivals::new(&plan, questions, 200).unwrap();
            for n in 0..200 {
                rivals.add(&[n.into()], ClassId::new(n)).unwrap();
            }
            let wrong = 200 - questions;
            assert_eq!(
                rivals.result(),
                Baselines { every_kth_wrong: wrong, random_nearest_wrong: wrong }
            );
        }
    }

    #[test]
    fn the_nearest_of_the_stored_points_is_found() {
        let columns = [[0, 90, 100, 7], [0, 90, 10, 7]].concat();
        assert_eq!(nearest(&[80, 20], &columns, 4, &mut [0; 3]), 2);
        assert_eq!(nearest(&[7, 7], &columns, 4, &mut [0; 3]), 0);
    }
}
