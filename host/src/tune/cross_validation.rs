//! Tries recipes on held-out data, and keeps the one that asks least.

use askless_core::{Method, pairs::Rule};
use rayon::prelude::*;

use super::{
    Tuning,
    descent::Pairing,
    folds::Fold,
    learner::KernelLearner,
    rank,
    recipe::{KernelSource, Recipe},
    training::Training,
    trial::{FoldInput, Trial},
};
use crate::{Result, profile::Candidates};

/// The samples that one recipe replays in a round, over all folds and seeds.
const ROUND: usize = 36_000;
/// The recipes of the first round that go on to the second.
const FINALISTS: usize = 2;
/// Short replays tell similar kernels apart only by luck. So learnt weights are replayed only if
/// their held-out neighbours disagree at most this many times as often as those of the best.
const DISAGREEMENT_MARGIN: f64 = 1.2;
/// A projection costs a device many times the work of weights, so it must do this much better.
const PROJECTION_GAIN: f64 = 0.75;

/// The stages of the search, each with seeds of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Round {
    Kernels,
    Extras,
    /// The figures that are reported, whose seeds had no part in the choice.
    Defaults,
    Winner,
    /// The choice of bands, which comes before all the others.
    Bands,
}

pub(super) struct CrossValidation<'a> {
    tuning: &'a Tuning<'a>,
    folds: &'a [Fold],
    learners: Vec<KernelLearner<'a>>,
}

impl<'a> CrossValidation<'a> {
    pub(super) fn new(tuning: &'a Tuning<'a>, folds: &'a [Fold]) -> Result<Self> {
        let learners = folds.par_iter().map(|fold| KernelLearner::new(tuning, &fold.training));
        Ok(Self { tuning, folds, learners: learners.collect::<Result<_>>()? })
    }

    /// The best recipe, and every trial on the way to it.
    pub(super) fn run(&self, progress: &dyn Fn(f64)) -> Result<(Recipe, Vec<Trial>)> {
        let Tuning { options, base, .. } = self.tuning;
        let mut recipes = Vec::new();
        for source in self.sources()? {
            let recipe = Recipe::new(self.tuning, source);
            match source {
                KernelSource::Projection => recipes.push(Recipe { adapt: false, ..recipe }),
                _ if options.adapt_weights.is_some() || !self.tuning.is_nearest() => {
                    recipes.push(recipe)
                }
                _ => recipes.extend([true, false].map(|adapt| Recipe { adapt, ..recipe })),
            }
        }
        progress(0.3);
        let first = self.round(&recipes, Round::Kernels)?;
        progress(0.55);

        let mut recipes: Vec<Recipe> = first.iter().take(FINALISTS).map(|tried| tried.0).collect();
        for recipe in recipes.clone() {
            let narrow = Recipe { narrow: true, ..recipe };
            if self.tuning.may_narrow() && self.drops_columns(narrow)? {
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
        Ok((best, trials.map(|tried| tried.1).collect()))
    }

    /// The defaults and the `winner`, measured afresh.
    pub(super) fn evaluate(&self, winner: Recipe) -> Result<(Trial, Trial)> {
        let defaults = || untuned("defaults".into(), self.tuning, self.folds, Round::Defaults);
        let (defaults, winner) = rayon::join(defaults, || self.trial(winner, Round::Winner));
        Ok((defaults?, winner?))
    }

    /// The kernels that are worth replaying.
    fn sources(&self) -> Result<Vec<KernelSource>> {
        let options = self.tuning.options;
        if options.wants_projection() {
            Ok(vec![KernelSource::Projection])
        } else if !self.tuning.has_kernels() {
            self.learnt_sources()
        } else if options.rule != Rule::EqualShare || self.cross_check_agrees()? {
            Ok(vec![KernelSource::ByRule])
        } else {
            Ok(vec![KernelSource::ByRule, KernelSource::ByNeighbours])
        }
    }

    fn cross_check_agrees(&self) -> Result<bool> {
        use KernelSource::{ByNeighbours, ByRule};
        self.learners.iter().try_fold(true, |agrees, learner| {
            Ok(agrees && learner.kernel(ByRule)? == learner.kernel(ByNeighbours)?)
        })
    }

    fn learnt_sources(&self) -> Result<Vec<KernelSource>> {
        let mut weights =
            vec![KernelSource::EqualShare, KernelSource::Neighbours(Pairing::WithinTasks)];
        weights.push(KernelSource::Neighbours(self.tuning.pairing()));
        weights.dedup();
        let shares = weights.par_iter().map(|&source| self.disagreement(source));
        let shares: Vec<f64> = shares.collect::<Result<_>>()?;
        let least = shares.iter().copied().fold(f64::INFINITY, f64::min);
        // Neighbours say little of what suits a tree.
        let is_close =
            |share: f64| share <= DISAGREEMENT_MARGIN * least || !self.tuning.is_nearest();
        let mut sources = vec![KernelSource::Plain];
        sources.extend(weights.iter().zip(shares).filter(|it| is_close(it.1)).map(|it| *it.0));
        let may_project = self.tuning.is_nearest() && self.tuning.options.rank.is_none();
        if may_project && self.disagreement(KernelSource::Projection)? < PROJECTION_GAIN * least {
            sources.push(KernelSource::Projection);
        }
        Ok(sources)
    }

    /// How often held-out neighbours disagree under a source's kernels, summed over the folds.
    fn disagreement(&self, source: KernelSource) -> Result<f64> {
        let of_fold = |(fold, learner): (&Fold, &KernelLearner<'_>)| {
            let kernel = Candidates::new([learner.kernel(source)?], fold.held_out.width())?;
            let Tuning { gap, options, .. } = self.tuning;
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
        let cost = |(recipe, trial): &(Recipe, Trial)| trial.cost.mean * recipe.penalty();
        tried.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        Ok(tried)
    }

    fn trial(&self, recipe: Recipe, round: Round) -> Result<Trial> {
        let input = |(fold, learner): (&Fold, &KernelLearner<'_>)| {
            let streams =
                fold.streams(self.tuning.options.per_task, Some(&learner.columns(recipe)?));
            Ok(FoldInput { profile: learner.profile(recipe)?, streams })
        };
        let inputs = self.folds.par_iter().zip(&self.learners).map(input);
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        replay(recipe.name(self.tuning), self.tuning, self.folds, &inputs, round)
    }
}

/// How the labeler does with no kernel, under ranges that are found as `replay` finds them.
pub(super) fn untuned(
    name: String,
    tuning: &Tuning<'_>,
    folds: &[Fold],
    round: Round,
) -> Result<Trial> {
    let input = |fold: &Fold| FoldInput {
        profile: tuning.untuned(&fold.held_out),
        streams: fold.streams(tuning.options.per_task, None),
    };
    replay(name, tuning, folds, &folds.iter().map(input).collect::<Vec<_>>(), round)
}

fn replay(
    name: String,
    tuning: &Tuning<'_>,
    folds: &[Fold],
    inputs: &[FoldInput],
    round: Round,
) -> Result<Trial> {
    let samples: usize = folds.iter().map(|fold| fold.held_out.len()).sum();
    // A labeler is several times slower under any other kernel.
    let is_quick = inputs[0].profile.kernels.core().iter().all(|it| it.is_weighted_euclidean());
    let times = if is_quick { (ROUND / samples).clamp(2, 24) } else { 1 };
    let effort = if matches!(round, Round::Kernels | Round::Extras) { 1 } else { 3 };
    Trial::run(name, inputs, tuning.options.seed ^ ((round as u64) << 60), effort * times)
}
