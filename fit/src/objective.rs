//! The loss of one set of values: the mean log of the expected share asked, plus a price on search work.

use anyhow::{Context, Result};
use askless::replay::Plan;
use askless_core::{
    Epsilon,
    adjustable::{self, Usage, Values},
};
use rayon::prelude::*;

use crate::{
    modes::{Mode, PROMISES},
    streams::Stream,
};

/// A sample's work apart from the search for neighbours, in the unit of [`Usage::work`].
const OTHER_WORK: f64 = 600.0;

/// What is minimised.
#[derive(Clone, Copy)]
pub struct Objective<'a> {
    /// The streams to replay.
    pub streams: &'a [Stream],
    /// The ways to replay each.
    pub modes: &'a [&'a Mode],
    /// The weight of the log of a sample's work, beside that of the share asked.
    pub work_price: f64,
}

/// One replay.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// The number of its case: its stream, mode and promise together.
    pub case: usize,
    /// An index into [`Objective::streams`].
    pub stream: usize,
    /// An index into [`Objective::modes`].
    pub mode: usize,
    /// An index into [`PROMISES`].
    pub promise: usize,
    /// The mode's cost, such as the share asked.
    pub cost: f64,
    /// The search work for each sample.
    pub work: f64,
    /// Which constants were read.
    pub read: [bool; adjustable::CONSTANTS.len()],
}

impl Objective<'_> {
    /// The number of cases: one for every stream in every mode under every promise.
    pub fn cases(&self) -> usize {
        self.streams.len() * self.modes.len() * PROMISES.len()
    }

    /// A case's weight in the loss.
    pub fn weight(&self, case: usize) -> f64 {
        let [stream, mode, _] = self.parts(case);
        self.streams[stream].weight * self.modes[mode].weight
    }

    fn parts(&self, case: usize) -> [usize; 3] {
        let (modes, promises) = (self.modes.len(), PROMISES.len());
        [case / promises / modes, case / promises % modes, case % promises]
    }

    /// Replays these cases. The result, and its order, do not depend on the number of threads.
    pub fn runs(&self, values: &Values, seed: u64, cases: &[usize]) -> Result<Vec<Run>> {
        cases.par_iter().map(|&case| self.run(values, seed, case)).collect()
    }

    fn run(&self, values: &Values, seed: u64, case: usize) -> Result<Run> {
        let [stream, mode, promise] = self.parts(case);
        let Stream { name, table, profile, .. } = &self.streams[stream];
        let Mode { name: mode_name, configure, cost, .. } = self.modes[mode];
        let mut plan = Plan::new(profile.clone(), seed);
        let (_, kind, epsilon) = PROMISES[promise];
        plan.profile.settings.promise = kind;
        plan.profile.settings.epsilon = Epsilon::new(epsilon)?;
        configure(&mut plan, table)?;
        // The values hold on this thread only, which is where a streaming replay runs.
        let (score, Usage { work, read }) = adjustable::with_values(values, || plan.score(table));
        let score = score.with_context(|| format!("{name}, in the mode {mode_name}"))?;
        let work = work as f64 / table.len() as f64;
        Ok(Run { case, stream, mode, promise, cost: cost(&score), work, read })
    }

    /// One run's loss, given the `typical` cost of each case.
    ///
    /// It takes the tangent to the logarithm at the typical cost. The logarithm itself would favour
    /// a policy that usually saves a little, and now and then has to ask everything.
    pub fn run_loss(&self, run: &Run, typical: &[f64]) -> f64 {
        let typical = typical[run.case];
        typical.ln() + run.cost / typical - 1.0 + self.work_price * (run.work / OTHER_WORK).ln_1p()
    }

    /// The weighted mean loss of these runs.
    pub fn loss(&self, runs: &[Run], typical: &[f64]) -> f64 {
        weighted_mean(runs.iter().map(|run| (self.run_loss(run, typical), self.weight(run.case))))
    }
}

/// The mean of pairs of a value and its weight.
pub fn weighted_mean(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (sum, total) = pairs.fold((0.0, 0.0), |(sum, total), (x, w)| (sum + x * w, total + w));
    sum / total
}
