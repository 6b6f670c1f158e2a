//! The ways to make a profile from training data, among which held-out data decides.

use std::sync::OnceLock;

use askless_core::{
    Method,
    kernel::Family,
    pairs::{CounterSettings, Rule},
    pipeline::{Pipeline, Range},
};

use super::{
    Options, Plan,
    descent::{self, Pairing},
    folds, rank, search,
    training::Training,
    warm,
};
use crate::{
    Result,
    profile::{Candidate, Candidates, Profile},
    samples::Table,
};

/// A feature whose part of the squared distance is below this share of the largest gets no weight.
const NEGLIGIBLE: f32 = 0.01;
/// The most warm points unless more are asked for, which keeps a profile readable.
const MOST_WARM: usize = 256;

/// Where the kernel comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Plain,
    EqualShare,
    Neighbours(Pairing),
    Projection,
    /// The given kernel that the rule chooses, or that the cross-check does.
    ByRule,
    ByNeighbours,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Recipe {
    pub(super) source: Source,
    pub(super) adapt: bool,
    pub(super) warm: bool,
    /// Whether columns without weight are left out, which makes room for more points.
    pub(super) narrow: bool,
}

impl Recipe {
    pub(super) fn describe(&self, method: Method) -> String {
        let kernel = match self.source {
            Source::Plain => "plain distance",
            Source::EqualShare => "weights by equal share",
            Source::Neighbours(Pairing::WithinTasks) => "weights by neighbours",
            Source::Neighbours(Pairing::AcrossTasks) => "weights by neighbours across tasks",
            Source::Projection => "projection",
            Source::ByRule => "given kernel by the rule",
            Source::ByNeighbours => "given kernel by neighbours",
        };
        let extras = [
            (method == Method::Nearest && self.adapt, ", adapting"),
            (self.narrow, ", fewer columns"),
            (self.warm, ", warm"),
        ];
        extras
            .iter()
            .filter(|extra| extra.0)
            .fold(kernel.into(), |text: String, extra| text + extra.1)
    }
}

/// One body of training data, and what has been learnt from it so far.
pub(super) struct Learner<'a> {
    plan: &'a Plan<'a>,
    ranges: Vec<Range>,
    pub(super) training: Training,
    /// By source: equal share, neighbours within and across tasks, and the projection.
    learnt: [OnceLock<Vec<f32>>; 4],
    given: [OnceLock<usize>; 2],
}

impl<'a> Learner<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, table: &Table) -> Result<Self> {
        let ranges = match plan.options.keep_ranges {
            true => plan.base.ranges.clone(),
            false => folds::ranges(table),
        };
        let training = Training::new(table, &ranges, plan.gap, plan.options.seed)?;
        Ok(Self { plan, ranges, training, learnt: Default::default(), given: Default::default() })
    }

    pub(super) fn ranges(&self) -> &[Range] {
        &self.ranges
    }

    fn coefficients(&self, source: Source) -> &[f32] {
        let training = &self.training;
        let tidy = |weights: Vec<f32>| prune(weights, &training.variances());
        match source {
            Source::EqualShare => self.learnt[0].get_or_init(|| tidy(search::weights(training))),
            Source::Neighbours(pairing) => self.learnt[1 + pairing as usize]
                .get_or_init(|| tidy(descent::weights(training, pairing))),
            _ => self.learnt[3].get_or_init(|| {
                let weights = self.coefficients(Source::Neighbours(self.plan.widest_pairing()));
                let used = weights.iter().filter(|&&weight| weight > 0.0).count();
                descent::projection(training, weights, self.plan.rank().min(used))
            }),
        }
    }

    /// The kernel from `source`, or `None` for the plain distance.
    pub(super) fn kernel(&self, source: Source) -> Result<Option<Candidate>> {
        let (given, training) = (&self.plan.base.kernels, &self.training);
        let (name, family) = match source {
            Source::Plain => return Ok(None),
            Source::ByRule | Source::ByNeighbours => {
                let slot = &self.given[usize::from(source == Source::ByRule)];
                let index = match slot.get() {
                    Some(&index) => index,
                    None if source == Source::ByRule => {
                        rank::by_counters(training, given.core(), self.plan.options.rule)?
                            .0
                            .unwrap_or(0)
                    }
                    None => {
                        let shares = given
                            .core()
                            .iter()
                            .map(|k| rank::by_neighbours(training, &k).unwrap_or(1.0));
                        shares
                            .enumerate()
                            .min_by(|a, b| a.1.total_cmp(&b.1))
                            .map_or(0, |best| best.0)
                    }
                };
                return Ok(Some(given.as_slice()[*slot.get_or_init(|| index)].clone()));
            }
            Source::Projection => ("learnt projection", Family::Projection),
            _ => ("learnt weights", Family::Linear),
        };
        Ok(Some(Candidate::new(name, family, normalised(self.coefficients(source)))))
    }

    /// The recipe's profile, and the features of the log that it reads.
    pub(super) fn profile(&self, recipe: Recipe) -> Result<(Profile, Vec<usize>)> {
        let (options, width) = (self.plan.options, self.training.width());
        let mut profile = self.plan.base.clone();
        (profile.ranges, profile.settings.adapt_weights) = (self.ranges.clone(), recipe.adapt);
        let mut kernel = self.kernel(recipe.source)?;
        let whole = Candidates::new([kernel.clone().unwrap_or_else(Candidate::euclidean)], width)?;

        let mut kept: Vec<usize> = (0..width).collect();
        if let Some(kernel) = kernel.as_mut().filter(|_| recipe.narrow) {
            let coefficients = &mut kernel.terms[0].coefficients;
            kept.retain(|&axis| coefficients.iter().skip(axis).step_by(width).any(|&c| c != 0.0));
            *coefficients = coefficients.chunks(width).flat_map(|row| pick(row, &kept)).collect();
            profile.features = pick(&profile.features, &kept);
            profile.ranges = pick(&profile.ranges, &kept);
            profile.settings.features = kept.len() as u16;
        }
        let list =
            if options.online { self.candidates(kernel) } else { kernel.into_iter().collect() };
        profile.kernels = Candidates::new(list, kept.len())?;
        profile.counters = options.online.then(|| self.counters(options));

        if let Some(kernel) = whole.core().get(0).filter(|_| recipe.warm) {
            let wanted = options.warm.map_or_else(|| room(&profile), Ok)?;
            for record in warm::points(&self.training, &kernel, wanted).chunks(width + 1) {
                profile.warm.push(record[0]);
                profile.warm.extend(pick(&record[1..], &kept));
            }
        }
        Ok((profile, kept))
    }

    /// The chosen kernel, and after it those that a device may switch to.
    fn candidates(&self, chosen: Option<Candidate>) -> Vec<Candidate> {
        let mut others = self.plan.base.kernels.as_slice().to_vec();
        if others.is_empty() {
            others.push(Candidate::euclidean());
            for (source, name) in [
                (Source::EqualShare, "by equal share"),
                (Source::Neighbours(Pairing::WithinTasks), "by neighbours"),
            ] {
                others.push(Candidate::new(
                    name,
                    Family::Linear,
                    normalised(self.coefficients(source)),
                ));
            }
        }
        let chosen = chosen.unwrap_or_else(Candidate::euclidean);
        others.retain(|other| other.terms != chosen.terms);
        others.insert(0, chosen);
        others
    }

    fn counters(&self, options: &Options) -> CounterSettings {
        let mut settings = self.plan.base.counters.unwrap_or_else(|| {
            let mut settings = CounterSettings::new();
            settings.gap = self.plan.overlap.min(i32::MAX as u64) as u32;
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

fn prune(mut weights: Vec<f32>, variances: &[f32]) -> Vec<f32> {
    let largest = weights.iter().zip(variances).map(|(w, v)| w * v).fold(0.0, f32::max);
    for (weight, variance) in weights.iter_mut().zip(variances) {
        if *weight * variance < NEGLIGIBLE * largest {
            *weight = 0.0;
        }
    }
    weights
}

/// Coefficients of which the largest is 1, with as few digits as a person wants to read.
fn normalised(coefficients: &[f32]) -> Vec<f64> {
    let largest = coefficients.iter().map(|c| c.abs()).fold(0.0, f32::max);
    coefficients.iter().map(|c| (f64::from(c / largest) * 1e4).round() / 1e4 + 0.0).collect()
}

/// How many warm points leave a labeler half of its memory for the task at hand.
fn room(profile: &Profile) -> Result<usize> {
    let core = profile.core()?;
    let (_, capacity) = Pipeline::new(&core, &mut vec![0; core.words()], 0)?.labeler().occupancy();
    Ok((capacity / 2).min(MOST_WARM))
}
