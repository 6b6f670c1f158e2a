//! Replays held-out data, and counts the questions.

use rayon::prelude::*;
use serde::Serialize;

use crate::{Result, profile::Profile, replay, samples::Table};

/// How one way of making the profile did on held-out data.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// What was tried, in words.
    pub name: String,
    /// The share of samples that were asked.
    pub asked: f64,
    /// Its standard error over seeds.
    pub asked_error: f64,
    /// The share of samples that got a wrong label.
    pub wrong: f64,
    /// The share asked in each fold.
    pub folds: Vec<f64>,
}

/// One fold's profile, and the held-out streams that each get a fresh labeler.
pub(super) struct FoldInput {
    pub(super) profile: Profile,
    pub(super) streams: Vec<Table>,
}

#[derive(Clone, Copy, Default)]
struct ReplayCounts {
    samples: f64,
    asked: f64,
    wrong: f64,
}

fn total(counts: impl IntoIterator<Item = ReplayCounts>) -> ReplayCounts {
    counts.into_iter().fold(ReplayCounts::default(), |sum, more| ReplayCounts {
        samples: sum.samples + more.samples,
        asked: sum.asked + more.asked,
        wrong: sum.wrong + more.wrong,
    })
}

fn share_asked(counts: impl IntoIterator<Item = ReplayCounts>) -> f64 {
    let total = total(counts);
    total.asked / total.samples
}

impl FoldInput {
    fn replay(&self, seed: u64) -> Result<ReplayCounts> {
        let replay = |(stream, number): (&Table, u64)| {
            let score = replay::simulate(&self.profile, stream, seed ^ (number << 20))?;
            let [samples, asked, wrong] =
                [score.samples, score.asked, score.wrong].map(|n| n as f64);
            Ok(ReplayCounts { samples, asked, wrong })
        };
        Ok(total(self.streams.iter().zip(0..).map(replay).collect::<Result<Vec<_>>>()?))
    }
}

impl Trial {
    /// Replays each of the `inputs` so many times, with seeds that follow from `seed`.
    pub(super) fn run(name: String, inputs: &[FoldInput], seed: u64, times: usize) -> Result<Self> {
        let folds = inputs.len();
        let replay = |job: usize| inputs[job % folds].replay(seed ^ job as u64);
        let jobs: Vec<ReplayCounts> =
            (0..times * folds).into_par_iter().map(replay).collect::<Result<_>>()?;
        let all = total(jobs.iter().copied());
        let asked = all.asked / all.samples;
        let by_seed = jobs.chunks(folds).map(|jobs| share_asked(jobs.iter().copied()));
        let squares: f64 = by_seed.map(|share| (share - asked).powi(2)).sum();
        let in_fold = |fold| share_asked(jobs.iter().copied().skip(fold).step_by(folds));
        Ok(Self {
            name,
            asked,
            asked_error: (squares / (times * (times - 1)).max(1) as f64).sqrt(),
            wrong: all.wrong / all.samples,
            folds: (0..folds).map(in_fold).collect(),
        })
    }
}
