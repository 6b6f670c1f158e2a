//! Tries recipes on held-out data, and keeps the one that asks least.

use askless_core::{Method, pairs::Rule};
use rayon::prelude::*;

use super::{
    Plan,
    descent::Pairing,
    folds::Fold,
    learner::Learner,
    rank,
    recipe::{Recipe, Source},
    training::Training,
    trial::{Entry, Trial},
};
use crate::{Result, profile::Candidates};

/// The samples that one recipe replays in a round, over all folds and seeds.
const ROUND: usize = 36_000;
/// The recipes of the first round that go on to the second.
const FINALISTS: usize = 2;
/// Short replays tell similar kernels apart only by luck. So learnt weights enter the race only if
/// their held-out neighbours disagree at most this many times as often as those of the best.
const CONTENDER: f64 = 1.2;
/// A projection costs a device many times the work of weights, so it must do this much better.
const PROJECTION_GAIN: f64 = 0.75;

/// The stages of a race, each with seeds of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Round {
    Kernels,
    Extras,
    /// The figures that are reported, whose seeds had no part in the choice.
    Defaults,
    Winner,
}

pub(super) struct Race<'a> {
    plan: &'a Plan<'a>,
    folds: &'a [Fold],
    learners: Vec<Learner<'a>>,
}

impl<'a> Race<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, folds: &'a [Fold]) -> Result<Self> {
        let learners = folds.par_iter().map(|fold| Learner::new(plan, &fold.training));
        Ok(Self { plan, folds, learners: learners.collect::<Result<_>>()? })
    }

    /// The best recipe, and every trial on the way to it.
    pub(super) fn run(&self, progress: &dyn Fn(f64)) -> Result<(Recipe, Vec<Trial>)> {
        let Plan { options, base, .. } = self.plan;
        let mut recipes = Vec::new();
        for source in self.sources()? {
            let recipe = Recipe::new(self.plan, source);
            match source {
                Source::Projection => recipes.push(Recipe { adapt: false, ..recipe }),
                _ if options.adapt_weights.is_some() || !self.plan.is_nearest() => {
                    recipes.push(recipe)
                }
                _ => recipes.extend([true, false].map(|adapt| Recipe { adapt, ..recipe })),
            }
        }
        progress(0.3);
        let first = self.round(&recipes, Round::Kernels)?;
        progress(0.55);

        let mut recipes: Vec<Recipe> = first.iter().take(FINALISTS).map(|entry| entry.0).collect();
        for recipe in recipes.clone() {
            let narrow = Recipe { narrow: true, ..recipe };
            if self.plan.may_narrow() && self.drops_columns(narrow)? {
                recipes.push(narrow);
            }
        }
        if options.warm.is_none() && base.settings.method != Method::Plal {
            recipes.extend(recipes.clone().iter().map(|&recipe| Recipe { warm: true, ..recipe }));
        }
        let second = self.round(&recipes, Round::Extras)?;
        progress(0.8);
        let best = second[0].0;
        let trials = second.into_iter().chain(first.into_iter().skip(FINALISTS));
        Ok((best, trials.map(|entry| entry.1).collect()))
    }

    /// The defaults and the `winner`, measured afresh.
    pub(super) fn verdict(&self, winner: Recipe) -> Result<(Trial, Trial)> {
        let defaults = || {
            let untuned = |fold: &Fold| Entry {
                profile: self.plan.untuned(&fold.held_out),
                streams: fold.streams(self.plan.options.per_task, None),
            };
            let entries: Vec<Entry> = self.folds.iter().map(untuned).collect();
            self.replay("defaults".into(), &entries, Round::Defaults)
        };
        let (defaults, winner) = rayon::join(defaults, || self.trial(winner, Round::Winner));
        Ok((defaults?, winner?))
    }

    /// The kernels that are worth replaying.
    fn sources(&self) -> Result<Vec<Source>> {
        let options = self.plan.options;
        if options.wants_projection() {
            Ok(vec![Source::Projection])
        } else if !self.plan.has_kernels() {
            self.learnt_sources()
        } else if options.rule != Rule::EqualShare || self.cross_check_agrees()? {
            Ok(vec![Source::ByRule])
        } else {
            Ok(vec![Source::ByRule, Source::ByNeighbours])
        }
    }

    fn cross_check_agrees(&self) -> Result<bool> {
        self.learners.iter().try_fold(true, |agrees, learner| {
            Ok(agrees && learner.kernel(Source::ByRule)? == learner.kernel(Source::ByNeighbours)?)
        })
    }

    fn learnt_sources(&self) -> Result<Vec<Source>> {
        let mut weights = vec![Source::EqualShare, Source::Neighbours(Pairing::WithinTasks)];
        weights.push(Source::Neighbours(self.plan.pairing()));
        weights.dedup();
        let shares = weights.par_iter().map(|&source| self.disagreement(source));
        let shares: Vec<f64> = shares.collect::<Result<_>>()?;
        let least = shares.iter().copied().fold(f64::INFINITY, f64::min);
        // Neighbours say little of what suits a tree.
        let contends = |share: f64| share <= CONTENDER * least || !self.plan.is_nearest();
        let mut sources = vec![Source::Plain];
        sources.extend(weights.iter().zip(shares).filter(|it| contends(it.1)).map(|it| *it.0));
        let may_project = self.plan.is_nearest() && self.plan.options.rank.is_none();
        if may_project && self.disagreement(Source::Projection)? < PROJECTION_GAIN * least {
            sources.push(Source::Projection);
        }
        Ok(sources)
    }

    /// How often held-out neighbours disagree under a source's kernels, summed over the folds.
    fn disagreement(&self, source: Source) -> Result<f64> {
        let of_fold = |(fold, learner): (&Fold, &Learner<'_>)| {
            let kernel = Candidates::new([learner.kernel(source)?], fold.held_out.width())?;
            let Plan { gap, options, .. } = self.plan;
            let held_out = Training::new(&fold.held_out, &learner.ranges, *gap, options.seed)?;
            Ok(rank::by_neighbours(&held_out, kernel.core())[0].unwrap_or(0.0))
        };
        let shares = self.folds.par_iter().zip(&self.learners).map(of_fold);
        Ok(shares.collect::<Result<Vec<f64>>>()?.iter().sum())
    }

    fn drops_columns(&self, recipe: Recipe) -> Result<bool> {
        self.learners.iter().try_fold(false, |drops, learner| {
            Ok(drops || learner.columns(recipe)?.len() < learner.training.width())
        })
    }

    /// The recipes with their trials, the best first.
    fn round(&self, recipes: &[Recipe], round: Round) -> Result<Vec<(Recipe, Trial)>> {
        let tried = recipes.par_iter().map(|&recipe| Ok((recipe, self.trial(recipe, round)?)));
        let mut tried: Vec<(Recipe, Trial)> = tried.collect::<Result<_>>()?;
        let cost = |(recipe, trial): &(Recipe, Trial)| trial.asked * recipe.handicap();
        tried.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        Ok(tried)
    }

    fn trial(&self, recipe: Recipe, round: Round) -> Result<Trial> {
        let entry = |(fold, learner): (&Fold, &Learner<'_>)| {
            let streams = fold.streams(self.plan.options.per_task, Some(&learner.columns(recipe)?));
            Ok(Entry { profile: learner.profile(recipe)?, streams })
        };
        let entries = self.folds.par_iter().zip(&self.learners).map(entry);
        self.replay(recipe.name(self.plan), &entries.collect::<Result<Vec<_>>>()?, round)
    }

    fn replay(&self, name: String, entries: &[Entry], round: Round) -> Result<Trial> {
        let samples: usize = self.folds.iter().map(|fold| fold.held_out.len()).sum();
        // A labeler is several times slower under any other kernel.
        let is_quick =
            entries[0].profile.kernels.core().iter().all(|it| it.is_weighted_euclidean());
        let times = if is_quick { (ROUND / samples).clamp(2, 24) } else { 1 };
        let effort = if matches!(round, Round::Kernels | Round::Extras) { 1 } else { 3 };
        Trial::run(name, entries, self.plan.options.seed ^ ((round as u64) << 60), effort * times)
    }
}
