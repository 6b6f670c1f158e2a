//! Replays held-out data, and counts the questions.

use rayon::prelude::*;
use serde::Serialize;

use crate::{
    Result,
    profile::Profile,
    replay::{Score, simulate},
    samples::Table,
};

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
    /// The share of samples that a budget left unlabeled.
    pub unlabeled: f64,
    #[serde(skip)]
    pub(crate) cost: Cost,
}

/// What tuning lowers: the share of samples that were not inferred. Without a budget that is the
/// share asked. With one, a recipe must not win by leaving samples unlabeled.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cost {
    pub(crate) mean: f64,
    /// The standard error over seeds.
    pub(super) error: f64,
    pub(super) folds: Vec<f64>,
}

impl Cost {
    /// `jobs` has each seed's scores in turn, one for each of the `folds`.
    fn of(jobs: &[Score], folds: usize, share: fn(Score) -> f64) -> Self {
        let (mean, times) = (share(total(jobs)), jobs.len() / folds);
        let by_seed = jobs.chunks(folds).map(|jobs| share(total(jobs)));
        let squares: f64 = by_seed.map(|share| (share - mean).powi(2)).sum();
        let in_fold = |fold| share(total(jobs.iter().skip(fold).step_by(folds)));
        let error = (squares / (times * (times - 1)).max(1) as f64).sqrt();
        Self { mean, error, folds: (0..folds).map(in_fold).collect() }
    }
}

/// One fold's profile, and the held-out streams that each get a fresh labeler.
pub(super) struct FoldInput {
    pub(super) profile: Profile,
    pub(super) streams: Vec<Table>,
}

/// The sum of the counts that a trial reports.
fn total<'a>(scores: impl IntoIterator<Item = &'a Score>) -> Score {
    scores.into_iter().fold(Score::default(), |sum, more| Score {
        samples: sum.samples + more.samples,
        asked: sum.asked + more.asked,
        inferred: sum.inferred + more.inferred,
        wrong: sum.wrong + more.wrong,
        unanswered: sum.unanswered + more.unanswered,
        unlabeled: sum.unlabeled + more.unlabeled,
        joined: sum.joined + more.joined,
        ..sum
    })
}

impl FoldInput {
    fn replay(&self, seed: u64) -> Result<Score> {
        let replay = |(stream, n): (&Table, u64)| simulate(&self.profile, stream, seed ^ (n << 20));
        Ok(total(&self.streams.iter().zip(0..).map(replay).collect::<Result<Vec<_>>>()?))
    }
}

impl Trial {
    /// Replays each of the `inputs` so many times, with seeds that follow from `seed`.
    pub(super) fn run(name: String, inputs: &[FoldInput], seed: u64, times: usize) -> Result<Self> {
        let folds = inputs.len();
        let replay = |job: usize| inputs[job % folds].replay(seed ^ job as u64);
        let jobs: Vec<Score> =
            (0..times * folds).into_par_iter().map(replay).collect::<Result<_>>()?;
        let all = total(&jobs);
        let asked = Cost::of(&jobs, folds, |it| it.share_asked());
        Ok(Self {
            name,
            asked: asked.mean,
            asked_error: asked.error,
            wrong: all.share_wrong(),
            folds: asked.folds,
            unlabeled: all.share_unlabeled(),
            cost: Cost::of(&jobs, folds, |it| it.share_asked() + it.share_unlabeled()),
        })
    }
}
