//! Two simple ways to spend a number of questions, which promise nothing.

use askless_core::pipeline::{Range, Scaler};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::Serialize;

use super::{Plan, index::NeighbourIndex};
use crate::{Result, cancel, log::ClassId};

/// The values that the threads are handed at a time.
const BATCH_VALUES: usize = 1 << 16;
/// Each thread holds the answers, so their number needs a limit.
const MOST_THREADS: usize = 4;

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
    points: NeighbourIndex,
    classes: Vec<ClassId>,
    answers: usize,
    pub(super) wrong: u64,
}

impl RandomNearest {
    pub(super) fn new(plan: &Plan, questions: u64, samples: u64) -> Self {
        let features = plan.profile.ranges.len();
        let capacity = (plan.profile.settings.memory as usize / (features + 1))
            .clamp(1, NeighbourIndex::SLOTS);
        Self {
            questions,
            samples,
            random: Xoshiro256PlusPlus::seed_from_u64(plan.seed ^ u64::from_le_bytes(*b"baseline")),
            capacity,
            points: NeighbourIndex::new(),
            classes: vec![ClassId::new(0); capacity],
            answers: 0,
            wrong: 0,
        }
    }

    pub(super) fn add(&mut self, point: &[u8], truth: ClassId) {
        let is_asked = self.draw();
        self.take(is_asked, point, truth);
    }

    /// Whether the next sample is asked, which does not depend on any sample.
    fn draw(&mut self) -> bool {
        let draw = self.random.random_range(0..self.samples.max(1));
        self.samples = self.samples.saturating_sub(1);
        self.answers == 0 || draw < self.questions
    }

    fn take(&mut self, is_asked: bool, point: &[u8], truth: ClassId) {
        if is_asked {
            let slot = self.answers % self.capacity;
            self.points.put(slot, point);
            self.classes[slot] = truth;
            self.answers += 1;
            self.questions = self.questions.saturating_sub(1);
        } else {
            self.wrong += u64::from(self.classes[self.points.nearest(point)] != truth);
        }
    }
}

/// Both baselines, side by side on one pass.
pub(super) struct BaselinePass<'p> {
    ranges: &'p [Range],
    every_kth: EveryKth,
    /// One for each thread. All ask the same samples, and take turns to infer the others.
    workers: Vec<RandomNearest>,
    /// The samples that the workers have yet to see.
    values: Vec<f32>,
    truths: Vec<ClassId>,
}

impl<'p> BaselinePass<'p> {
    pub(super) fn new(plan: &'p Plan, questions: u64, samples: u64) -> Self {
        let threads = rayon::current_num_threads().min(MOST_THREADS);
        Self {
            ranges: &plan.profile.ranges,
            every_kth: EveryKth::new(questions, samples),
            workers: (0..threads).map(|_| RandomNearest::new(plan, questions, samples)).collect(),
            values: Vec::new(),
            truths: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, features: &[f32], truth: ClassId) -> Result<()> {
        self.every_kth.add(truth);
        self.values.extend_from_slice(features);
        self.truths.push(truth);
        if self.values.len() < BATCH_VALUES { Ok(()) } else { self.catch_up() }
    }

    pub(super) fn finish(mut self) -> Result<Baselines> {
        self.catch_up()?;
        Ok(Baselines {
            every_kth_wrong: self.every_kth.wrong,
            random_nearest_wrong: self.workers.iter().map(|worker| worker.wrong).sum(),
        })
    }

    fn catch_up(&mut self) -> Result<()> {
        cancel::checkpoint();
        let Self { ranges, workers, values, truths, .. } = self;
        let turns = (0..workers.len()).cycle();
        workers.par_iter_mut().enumerate().try_for_each(|(own, worker)| -> Result<()> {
            let (mut scaler, mut point) = (Scaler::new(ranges)?, vec![0; ranges.len()]);
            let samples = values.chunks(ranges.len()).zip(&*truths);
            for ((features, &truth), turn) in samples.zip(turns.clone()) {
                let is_asked = worker.draw();
                if is_asked || turn == own {
                    scaler.scale(features, &mut point)?;
                    worker.take(is_asked, &point, truth);
                }
            }
            Ok(())
        })?;
        values.clear();
        truths.clear();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::profile::Profile;

    #[test]
    fn each_baseline_asks_exactly_its_questions() {
        // No two samples share a class, so every label that is not asked is wrong.
        let plan = Plan::new(Profile::new(vec!["x".into()], vec![Range::new(0.0, 255.0)]), 3);
        for questions in [1, 7, 100, 200] {
            let mut pass = BaselinePass::new(&plan, questions, 200);
            for n in 0..200 {
                pass.add(&[n.into()], ClassId::new(n)).unwrap();
            }
            let wrong = 200 - questions;
            assert_eq!(
                pass.finish().unwrap(),
                Baselines { every_kth_wrong: wrong, random_nearest_wrong: wrong }
            );
        }
    }

    #[test]
    fn workers_get_as_many_wrong_as_one_alone() {
        let plan = Plan::new(Profile::new(vec!["x".into()], vec![Range::new(0.0, 256.0)]), 3);
        let samples = BATCH_VALUES as u64 + 1001;
        let worker = || RandomNearest::new(&plan, 60, samples);
        let (mut alone, mut pass) = (worker(), BaselinePass::new(&plan, 60, samples));
        pass.workers = vec![worker(), worker(), worker()];
        for value in (0..samples).map(|n| (n * 37 % 251) as u8) {
            alone.add(&[value], ClassId::new(value / 16));
            pass.add(&[value.into()], ClassId::new(value / 16)).unwrap();
        }
        assert!(alone.wrong > 0);
        assert_eq!(pass.finish().unwrap().random_nearest_wrong, alone.wrong);
    }
}
