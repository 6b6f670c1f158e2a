//! Replays held-out data under each recipe, and keeps the one that asks least.

use askless_core::Method;
use rayon::prelude::*;
use serde::Serialize;

use super::{
    Plan,
    descent::Pairing,
    folds::Fold,
    rank,
    recipe::{Learner, Recipe, Source},
    training::Training,
};
use crate::{
    Result,
    profile::{Candidates, Profile},
    replay,
    samples::Table,
};

/// The samples that one recipe replays in a round, over all folds and seeds, at 8 KiB.
const ROUND: usize = 36_000;
/// The recipes of the first round that go on to the second.
const FINALISTS: usize = 2;
/// A projection costs a device many times the work of weights, so it is tried only if its
/// neighbours disagree this much less on held-out data.
const PROJECTION_GAIN: f64 = 0.75;

/// How one way of making the profile fared on held-out data.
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

pub(super) struct Race<'a> {
    plan: &'a Plan<'a>,
    folds: &'a [Fold],
    learners: Vec<Learner<'a>>,
}

impl<'a> Race<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, folds: &'a [Fold]) -> Result<Self> {
        let learners = folds.iter().map(|fold| Learner::new(plan, &fold.training));
        Ok(Self { plan, folds, learners: learners.collect::<Result<_>>()? })
    }

    /// The best recipe, and every trial on the way to it.
    pub(super) fn run(&self) -> Result<(Recipe, Vec<Trial>)> {
        let (options, settings) = (self.plan.options, &self.plan.base.settings);
        let adapting: &[bool] = match options.adapt_weights {
            None if settings.method == Method::Nearest => &[true, false],
            fixed => &[fixed.unwrap_or(settings.adapt_weights)],
        };
        let warm = options.warm.is_some_and(|points| points > 0);
        let mut recipes = Vec::new();
        for source in self.sources()? {
            // Only weights adapt.
            let adapting = if source == Source::Projection {
                &adapting[adapting.len() - 1..]
            } else {
                adapting
            };
            recipes.extend(adapting.iter().map(|&adapt| Recipe {
                source,
                adapt,
                warm,
                narrow: false,
            }));
        }
        (self.plan.progress)(0.3);
        let first = self.round(&recipes, 0)?;
        (self.plan.progress)(0.55);

        let mut recipes: Vec<Recipe> = first.iter().take(FINALISTS).map(|entry| entry.0).collect();
        for index in 0..recipes.len() {
            if self.can_narrow(recipes[index])? {
                recipes.push(Recipe { narrow: true, ..recipes[index] });
            }
        }
        if options.warm.is_none() && settings.method != Method::Plal {
            recipes
                .extend(recipes.clone().into_iter().map(|recipe| Recipe { warm: true, ..recipe }));
        }
        let second = self.round(&recipes, 1)?;
        (self.plan.progress)(0.8);
        let best = second[0].0;
        let trials = second.into_iter().chain(first.into_iter().skip(FINALISTS));
        Ok((best, trials.map(|entry| entry.1).collect()))
    }

    fn sources(&self) -> Result<Vec<Source>> {
        let (options, nearest) =
            (self.plan.options, self.plan.base.settings.method == Method::Nearest);
        let mut sources = match self.plan.base.kernels.as_slice() {
            [] if options.rank.is_some_and(|rank| rank > 0) => return Ok(vec![Source::Projection]),
            [] => vec![Source::Plain, Source::EqualShare, Source::Neighbours(Pairing::WithinTasks)],
            _ if options.rule != askless_core::pairs::Rule::EqualShare => {
                return Ok(vec![Source::ByRule]);
            }
            _ => vec![Source::ByRule, Source::ByNeighbours],
        };
        let learning = self.plan.base.kernels.as_slice().is_empty();
        if learning && self.plan.widest_pairing() == Pairing::AcrossTasks {
            sources.push(Source::Neighbours(Pairing::AcrossTasks));
        }
        let kernels = |&source: &Source| {
            self.learners.par_iter().map(|learner| learner.kernel(source)).collect()
        };
        let kernels: Vec<Vec<_>> = sources.par_iter().map(kernels).collect::<Result<_>>()?;
        if !learning && kernels[0] == kernels[1] {
            sources.pop();
        }
        if learning && nearest && options.rank.is_none() && self.plan.base.ranges.len() > 1 {
            let weights = self.disagreement(Source::Neighbours(self.plan.widest_pairing()))?;
            if self.disagreement(Source::Projection)? < PROJECTION_GAIN * weights {
                sources.push(Source::Projection);
            }
        }
        Ok(sources)
    }

    /// How often held-out neighbours disagree under a source's kernels, summed over the folds.
    fn disagreement(&self, source: Source) -> Result<f64> {
        let of_fold = |(fold, learner): (&Fold, &Learner<'_>)| {
            let kernels = Candidates::new(learner.kernel(source)?, fold.held_out.width())?;
            let held_out = Training::new(&fold.held_out, learner.ranges(), self.plan.gap, 0)?;
            Ok(kernels
                .core()
                .get(0)
                .and_then(|kernel| rank::by_neighbours(&held_out, &kernel))
                .unwrap_or(0.0))
        };
        let shares: Vec<f64> =
            self.folds.par_iter().zip(&self.learners).map(of_fold).collect::<Result<_>>()?;
        Ok(shares.iter().sum())
    }

    /// Whether the recipe leaves columns without weight, and the profile may do without them.
    fn can_narrow(&self, recipe: Recipe) -> Result<bool> {
        let Plan { options, base, .. } = self.plan;
        if options.keep_features
            || options.online
            || base.window.is_some()
            || !base.kernels.as_slice().is_empty()
        {
            return Ok(false);
        }
        let narrow = Recipe { narrow: true, warm: false, ..recipe };
        let kept = self.learners.iter().map(|learner| Ok(learner.profile(narrow)?.1.len()));
        Ok(kept.sum::<Result<usize>>()? < self.learners.len() * base.ranges.len())
    }

    /// The recipes with their trials, the best first.
    fn round(&self, recipes: &[Recipe], round: u64) -> Result<Vec<(Recipe, Trial)>> {
        let tried =
            recipes.par_iter().map(|&recipe| Ok((recipe, self.trial(Some(recipe), round, 1)?)));
        let mut tried: Vec<(Recipe, Trial)> = tried.collect::<Result<_>>()?;
        tried.sort_by(|a, b| a.1.asked.total_cmp(&b.1.asked));
        Ok(tried)
    }

    /// Replays every fold under a recipe, or else under the defaults, with seeds that belong to
    /// `round`. The defaults get the held-out data's own ranges, as `replay` would find them.
    pub(super) fn trial(&self, recipe: Option<Recipe>, round: u64, effort: usize) -> Result<Trial> {
        let prepare = |(fold, learner): (&Fold, &Learner<'_>)| {
            let (profile, table) = match recipe {
                Some(recipe) => {
                    let (profile, kept) = learner.profile(recipe)?;
                    (profile, fold.held_out.select(&kept))
                }
                None => (self.plan.untuned(&fold.held_out), fold.held_out.clone()),
            };
            Ok((profile, if self.plan.options.per_task { table.tasks() } else { vec![table] }))
        };
        let runs: Vec<(Profile, Vec<Table>)> =
            self.folds.par_iter().zip(&self.learners).map(prepare).collect::<Result<_>>()?;

        let samples: usize = self.folds.iter().map(|fold| fold.held_out.len()).sum();
        let slow = runs[0].0.kernels.core().iter().any(|kernel| !kernel.is_weighted_euclidean());
        let seeds = if slow { effort } else { effort * (ROUND / samples).clamp(2, 8) };
        let replay = |job: usize| {
            let ((profile, streams), mut totals) = (&runs[job % runs.len()], [0.0; 2]);
            for (stream, number) in streams.iter().zip(0..) {
                let seed = self.plan.options.seed ^ (round << 60 | number << 20 | job as u64);
                let score = replay::simulate(profile, stream, seed)?;
                totals = [totals[0] + score.asked as f64, totals[1] + score.wrong as f64];
            }
            Ok(totals)
        };
        let totals: Vec<[f64; 2]> =
            (0..seeds * runs.len()).into_par_iter().map(replay).collect::<Result<_>>()?;

        let share = |jobs: &[[f64; 2]], which: usize| {
            jobs.iter().map(|job| job[which]).sum::<f64>() / samples as f64
        };
        let by_seed: Vec<f64> = totals.chunks(runs.len()).map(|jobs| share(jobs, 0)).collect();
        let asked = share(&totals, 0) / seeds as f64;
        let squares: f64 = by_seed.iter().map(|share| (share - asked).powi(2)).sum();
        let in_fold = |(index, fold): (usize, &Fold)| {
            let asked: f64 = totals.iter().skip(index).step_by(runs.len()).map(|job| job[0]).sum();
            asked / (seeds * fold.held_out.len()) as f64
        };
        Ok(Trial {
            name: recipe.map_or("defaults".into(), |recipe| {
                recipe.describe(self.plan.base.settings.method)
            }),
            asked,
            asked_error: (squares / (seeds * (seeds - 1)).max(1) as f64).sqrt(),
            wrong: share(&totals, 1) / seeds as f64,
            folds: self.folds.iter().enumerate().map(in_fold).collect(),
        })
    }
}
