//! Makes a recipe's profile from one body of training data.

use std::sync::OnceLock;

use askless_core::{
    kernel::Family,
    pairs::{CounterSettings, Rule},
    pipeline::{Pipeline, Range},
};

use super::{
    Tuning,
    descent::{self, Pairing},
    folds, rank,
    recipe::{KernelSource, Recipe},
    search,
    training::Training,
    warm,
};
use crate::{
    Error, Result,
    profile::{Candidate, Candidates, Profile},
    samples::Table,
};

/// A feature whose part of the squared distance is below this share of the largest gets no weight.
const NEGLIGIBLE: f32 = 0.01;
/// The most warm points unless more are asked for, which keeps a profile readable.
const MOST_WARM: usize = 256;

/// Training data, and what has been learnt from it so far.
pub(super) struct KernelLearner<'a> {
    tuning: &'a Tuning<'a>,
    pub(super) ranges: Vec<Range>,
    pub(super) training: Training,
    equal_share: OnceLock<Vec<f32>>,
    within_tasks: OnceLock<Vec<f32>>,
    across_tasks: OnceLock<Vec<f32>>,
    projection: OnceLock<Vec<f32>>,
    /// The given kernels' places in the list, if there are any.
    by_rule: Option<usize>,
    by_neighbours: Option<usize>,
}

impl<'a> KernelLearner<'a> {
    pub(super) fn new(tuning: &'a Tuning<'a>, table: &Table) -> Result<Self> {
        let keep = tuning.options.keep_ranges;
        let ranges = if keep { tuning.base.ranges.clone() } else { folds::ranges(table) };
        let training = Training::new(table, &ranges, tuning.gap, tuning.options.seed)?;
        let (mut by_rule, mut by_neighbours) = (None, None);
        if tuning.has_kernels() {
            let given = tuning.base.kernels.core();
            by_rule = rank::by_counters(&training, given, tuning.options.rule)?.chosen;
            let shares = rank::by_neighbours(&training, given).into_iter().enumerate();
            let shares = shares.filter_map(|(index, share)| Some((index, share?)));
            by_neighbours = shares.min_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0);
        }
        Ok(Self {
            tuning,
            ranges,
            training,
            equal_share: OnceLock::new(),
            within_tasks: OnceLock::new(),
            across_tasks: OnceLock::new(),
            projection: OnceLock::new(),
            by_rule,
            by_neighbours,
        })
    }

    /// The kernel from `source`.
    pub(super) fn kernel(&self, source: KernelSource) -> Result<Candidate> {
        let given = |index: Option<usize>| {
            let kernel = index.map(|index| self.tuning.base.kernels.as_slice()[index].clone());
            kernel.ok_or(Error::input(
                "no kernel passes the rule at any scale; try the default rule, or a smaller --gap",
            ))
        };
        let learnt = |family, values| Ok(Candidate::new(source.name(), family, normalised(values)));
        match source {
            KernelSource::Plain => Ok(Candidate::euclidean()),
            KernelSource::EqualShare => learnt(Family::Linear, self.weights_by_equal_share()),
            KernelSource::Neighbours(pairing) => learnt(Family::Linear, self.weights(pairing)),
            KernelSource::Projection => learnt(Family::Projection, self.projection()),
            KernelSource::ByRule => given(self.by_rule),
            KernelSource::ByNeighbours => given(self.by_neighbours),
        }
    }

    fn weights_by_equal_share(&self) -> &[f32] {
        self.equal_share.get_or_init(|| self.pruned(search::weights(&self.training)))
    }

    fn weights(&self, pairing: Pairing) -> &[f32] {
        let learnt = match pairing {
            Pairing::WithinTasks => &self.within_tasks,
            Pairing::AcrossTasks => &self.across_tasks,
        };
        learnt.get_or_init(|| self.pruned(descent::weights(&self.training, pairing)))
    }

    fn projection(&self) -> &[f32] {
        self.projection.get_or_init(|| {
            let rows = self.tuning.options.rank.unwrap_or(descent::ROWS);
            descent::projection(&self.training, self.weights(self.tuning.pairing()), rows)
        })
    }

    fn pruned(&self, weights: Vec<f32>) -> Vec<f32> {
        let variances = self.training.variances();
        let parts = || weights.iter().zip(&variances).map(|(weight, variance)| weight * variance);
        let least = NEGLIGIBLE * parts().fold(0.0, f32::max);
        parts()
            .zip(&weights)
            .map(|(part, &weight)| if part < least { 0.0 } else { weight })
            .collect()
    }

    /// The features of the log that the recipe's profile reads.
    pub(super) fn columns(&self, recipe: Recipe) -> Result<Vec<usize>> {
        let (kernel, width) = (self.kernel(recipe.source)?, self.training.width());
        let is_kept = |&axis: &usize| !recipe.narrow || kernel.reads(axis, width);
        Ok((0..width).filter(is_kept).collect())
    }

    pub(super) fn profile(&self, recipe: Recipe) -> Result<Profile> {
        let (options, width) = (self.tuning.options, self.training.width());
        let (kernel, columns) = (self.kernel(recipe.source)?, self.columns(recipe)?);
        let mut profile = self.tuning.base.clone();
        profile.ranges = pick(&self.ranges, &columns);
        match &mut profile.window_features {
            _ if !recipe.narrow => (),
            Some(features) => *features = features.select(&columns),
            None => profile.features = pick(&profile.features, &columns),
        }
        profile.settings.features = columns.len() as u16;
        profile.settings.adapt_weights = recipe.adapt;
        let kernels = match recipe.source {
            _ if options.online => self.candidates(&kernel)?,
            KernelSource::Plain => Vec::new(),
            _ => vec![kernel.over(&columns, width)],
        };
        profile.kernels = Candidates::new(kernels, columns.len())?;
        profile.counters = options.online.then(|| self.counters());

        if recipe.warm {
            let wanted = options.warm.map_or_else(|| room(&profile), Ok)?;
            let whole = Candidates::new([kernel], width)?;
            for (class, point) in warm::points(&self.training, whole.core(), wanted) {
                profile.warm.push(self.tuning.classes[usize::from(class)]);
                profile.warm.extend(pick(&point, &columns));
            }
        }
        Ok(profile)
    }

    /// The chosen kernel, and after it those that a device may switch to.
    fn candidates(&self, chosen: &Candidate) -> Result<Vec<Candidate>> {
        let mut list = self.tuning.base.kernels.as_slice().to_vec();
        if list.is_empty() {
            for source in [
                KernelSource::Plain,
                KernelSource::EqualShare,
                KernelSource::Neighbours(self.tuning.pairing()),
            ] {
                list.push(self.kernel(source)?);
            }
        }
        list.retain(|other| other.terms != chosen.terms);
        list.insert(0, chosen.clone());
        Ok(list)
    }

    fn counters(&self) -> CounterSettings {
        let Tuning { base, options, gap, .. } = self.tuning;
        let mut settings = base.counters.unwrap_or_else(|| {
            let mut settings = CounterSettings::new();
            // A device counts samples, and `gap` rows. Beyond a part of the store, a gap would
            // leave the first answers with no pair.
            let samples = gap.div_ceil(base.window.map_or(1, |shape| shape.hop.into()));
            settings.gap = samples.min(u64::from(settings.points) / 2) as u32;
            settings
        });
        settings.rule = options.rule;
        // The paper's rules test scales far below a stretched kernel's diameter.
        if options.rule != Rule::EqualShare {
            settings.scales = settings.scales.max(CounterSettings::MAX_SCALES / 2);
        }
        settings
    }
}

fn pick<T: Clone>(items: &[T], kept: &[usize]) -> Vec<T> {
    kept.iter().map(|&index| items[index].clone()).collect()
}

/// Coefficients of which the largest is 1, with as few digits as a person wants to read.
fn normalised(coefficients: &[f32]) -> Vec<f64> {
    let largest = coefficients.iter().map(|c| c.abs()).fold(0.0, f32::max);
    // Adding zero takes the sign off a zero.
    coefficients.iter().map(|c| (f64::from(c / largest) * 1e4).round() / 1e4 + 0.0).collect()
}

/// How many warm points leave a labeler half of its memory for the task at hand.
fn room(profile: &Profile) -> Result<usize> {
    let core = profile.core_for_any_log()?;
    let (_, capacity) = Pipeline::new(&core, &mut vec![0; core.words()], 0)?.labeler().occupancy();
    Ok((capacity / 2).min(MOST_WARM))
}
