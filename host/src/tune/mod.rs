//! Learns a kernel across tasks, and makes the profile that asks least on held-out data.
//!
//! Several recipes are each learnt on part of the log and replayed on the rest. The best one is
//! then measured again beside the defaults, with fresh seeds. If it clearly asks less, it is learnt
//! once more from the whole log; if not, the defaults stay.

mod descent;
mod devices;
mod folds;
mod race;
mod rank;
mod recipe;
mod search;
mod show;
mod training;
mod warm;

use askless_core::pairs::Rule;
use rayon::prelude::*;
use serde::Serialize;

pub use devices::{Choice, from_counters, is_counters_file};
pub use race::Trial;
pub use rank::Standing;

use crate::{
    Error, Result, curve,
    profile::{Candidates, Profile},
    samples::Table,
};
use descent::Pairing;
use race::Race;
use recipe::{Learner, Recipe, Source};

/// Fewer labelled samples than this cannot be shared between learning and checking.
const LEAST_SAMPLES: usize = 12;
/// A smaller saving than this is not worth leaving the defaults for.
const LEAST_SAVING: f64 = 0.03;
/// Nor is one that costs any fold this much more: the next task may be like that fold.
const MOST_LOSS: f64 = 0.15;
/// The most rows of a projection, unless more are asked for.
const RANK: usize = 6;

/// How to tune.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How to choose among the profile's kernels.
    pub rule: Rule,
    /// Whether the device adapts its weights. `None` leaves that to the held-out data.
    pub adapt_weights: Option<bool>,
    /// How many warm points to store. `None` leaves that to the held-out data.
    pub warm: Option<usize>,
    /// The rows of a projection that is to be learnt, or 0 for weights only. `None` leaves that to
    /// the held-out data.
    pub rank: Option<usize>,
    /// Pairs fewer than this many rows apart are left out. `None` takes it from the window, and
    /// from how long labels last.
    pub gap: Option<u64>,
    /// Whether the profile keeps every candidate, with counters by which a device chooses.
    pub online: bool,
    /// Whether each held-out task gets a fresh labeler.
    pub per_task: bool,
    /// Whether the profile's ranges stay as they are.
    pub keep_ranges: bool,
    /// Whether columns that get no weight stay in the profile.
    pub keep_features: bool,
    /// The seed of every random draw.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            rule: Rule::EqualShare,
            adapt_weights: None,
            warm: None,
            rank: None,
            gap: None,
            online: false,
            per_task: false,
            keep_ranges: false,
            keep_features: false,
            seed: 1,
        }
    }
}

/// A tuned profile, and the evidence for it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tuned {
    /// The profile.
    #[serde(skip)]
    pub profile: Profile,
    /// The labelled samples.
    pub samples: usize,
    /// The tasks that have some.
    pub tasks: usize,
    /// Whether whole tasks were held out, rather than stretches of one.
    pub held_out_tasks: bool,
    /// The held-out samples that were replayed, over all folds.
    pub held_out_samples: usize,
    /// Pairs fewer than this many rows apart were left out.
    pub gap: u64,
    /// The seed of every random draw.
    pub seed: u64,
    /// Whether the profile has the defaults, because nothing was gained.
    pub kept_defaults: bool,
    /// The share of the defaults' questions that the best recipe saved. It may be negative.
    pub saved: f64,
    /// Its standard error over seeds.
    pub saved_error: f64,
    /// The defaults on held-out data.
    pub defaults: Trial,
    /// The best recipe on held-out data, with seeds that had no part in choosing it.
    pub best: Trial,
    /// Every recipe that was tried.
    pub trials: Vec<Trial>,
    /// The given kernels, or the learnt one beside the plain distance, on the whole log.
    pub kernels: Vec<Standing>,
    /// The one of the given kernels that the rule prefers there.
    pub chosen: Option<String>,
    /// The columns that the profile does without.
    pub dropped: Vec<String>,
}

/// What every part of a search needs to know.
struct Plan<'a> {
    base: Profile,
    options: &'a Options,
    tasks: usize,
    gap: u64,
    /// How many samples in a row share a reading.
    overlap: u64,
    progress: &'a (dyn Fn(f64) + Sync),
}

impl Plan<'_> {
    /// Whether the task is to choose a kernel rather than to learn one.
    fn has_kernels(&self) -> bool {
        !self.base.kernels.as_slice().is_empty()
    }

    fn widest_pairing(&self) -> Pairing {
        if self.tasks > 1 && !self.options.per_task {
            Pairing::AcrossTasks
        } else {
            Pairing::WithinTasks
        }
    }

    fn rank(&self) -> usize {
        self.options.rank.unwrap_or(RANK)
    }

    /// What `replay` would run on `table` without a profile.
    fn untuned(&self, table: &Table) -> Profile {
        let mut profile = self.base.clone();
        (profile.kernels, profile.counters) = (Candidates::default(), None);
        if !self.options.keep_ranges {
            profile.ranges = table.ranges();
        }
        profile
    }
}

/// Tunes `base`, which gives the columns, the window and the labeler's settings, on the labelled
/// samples of `table`. If `base` has kernels, one of them is chosen; otherwise one is learnt.
/// `progress` hears the share of the work done.
pub fn tune(
    table: &Table,
    base: &Profile,
    options: &Options,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<Tuned> {
    let table = table.labelled();
    check(&table, base, options)?;
    let mut base = base.clone();
    (base.classes, base.warm) = (table.class_names().to_vec(), Vec::new());
    let window = base.window.map_or([0, 1], |shape| [shape.length, shape.hop].map(u64::from));
    let gap = options.gap.unwrap_or_else(|| window[0].max(lasting(&table)));
    let (tasks, overlap) = (table.task_indices().len(), window[0].div_ceil(window[1]));
    let plan = Plan { base, options, tasks, gap, overlap, progress };

    let (held_out_tasks, folds) = folds::split(&table);
    let race = Race::new(&plan, &folds)?;
    let (recipe, trials) = race.run()?;
    let (defaults, best) =
        rayon::join(|| race.trial(None, 2, 3), || race.trial(Some(recipe), 3, 3));
    let (defaults, best) = (defaults?, best?);
    progress(0.95);

    let saved = 1.0 - best.asked / defaults.asked;
    let saved_error = best.asked_error.hypot(defaults.asked_error * (1.0 - saved)) / defaults.asked;
    let harms_a_fold =
        best.folds.iter().zip(&defaults.folds).any(|(b, d)| *b > d * (1.0 + MOST_LOSS));
    let gained = saved > LEAST_SAVING.max(2.0 * saved_error) && !harms_a_fold;
    // What the caller asked for by name is done whatever it gains.
    let ordered = options.rule != Rule::EqualShare || options.rank.is_some_and(|rank| rank > 0);
    let kept_defaults = !gained && !ordered;
    let recipe = if kept_defaults {
        let adapt = options.adapt_weights.unwrap_or(plan.base.settings.adapt_weights);
        Recipe {
            source: Source::Plain,
            adapt,
            warm: options.warm.is_some_and(|n| n > 0),
            narrow: false,
        }
    } else {
        recipe
    };

    let learner = Learner::new(&plan, &folds::thinned(&table, (0..table.len()).collect()))?;
    let (profile, _) = learner.profile(recipe)?;
    let dropped = plan.base.features.iter().filter(|name| !profile.features.contains(name));
    let chosen = plan.has_kernels().then(|| learner.kernel(Source::ByRule));
    Ok(Tuned {
        samples: table.len(),
        tasks,
        held_out_tasks,
        held_out_samples: folds.iter().map(|fold| fold.held_out.len()).sum(),
        gap,
        seed: options.seed,
        kept_defaults,
        saved,
        saved_error,
        defaults,
        best,
        trials,
        kernels: standings(&plan, &learner, recipe)?,
        chosen: chosen.transpose()?.flatten().map(|kernel| kernel.name),
        dropped: dropped.cloned().collect(),
        profile,
    })
}

fn check(table: &Table, base: &Profile, options: &Options) -> Result<()> {
    base.check()?;
    let (features, samples) = (base.ranges.len(), table.len());
    let problem = if features != table.width() {
        format!("the profile has {features} features and the log {}", table.width())
    } else if samples < LEAST_SAMPLES {
        format!("tuning needs at least {LEAST_SAMPLES} labelled samples, and there are {samples}")
    } else if (1..samples).all(|index| table.class(index) == table.class(0)) {
        "every sample has the same label; tuning needs a log with two classes".into()
    } else if options.rank.is_some_and(|rank| rank > 0) && !base.kernels.as_slice().is_empty() {
        "either give kernels to choose among, or ask for a projection to be learnt".into()
    } else if options.rule != Rule::EqualShare && base.kernels.as_slice().is_empty() {
        "the paper's rules choose among given kernels; give some with --kernel".into()
    } else {
        return Ok(());
    };
    Err(Error::Input(problem))
}

/// The rows for which a sample stays much like itself: none in a shuffled log, and otherwise a
/// part of how long a label usually lasts.
fn lasting(table: &Table) -> u64 {
    if !curve::has_runs(table) {
        return 0;
    }
    let indices: Vec<usize> = (0..table.len()).collect();
    let runs = indices
        .chunk_by(|&a, &b| (table.class(a), table.task(a)) == (table.class(b), table.task(b)));
    let mut rows: Vec<u64> =
        runs.map(|run| table.row(run[run.len() - 1]).abs_diff(table.row(run[0]))).collect();
    rows.sort_unstable();
    rows[rows.len() / 2] / 8
}

fn standings(plan: &Plan<'_>, learner: &Learner<'_>, recipe: Recipe) -> Result<Vec<Standing>> {
    let mut list = plan.base.kernels.as_slice().to_vec();
    if list.is_empty() {
        list.push(crate::profile::Candidate::euclidean());
        list.extend(learner.kernel(recipe.source)?);
    }
    let kernels = Candidates::new(list, plan.base.ranges.len())?;
    let (_, scores) = rank::by_counters(&learner.training, kernels.core(), Rule::EqualShare)?;
    let standing = |(index, equal_share): (usize, Option<f64>)| Standing {
        name: kernels.as_slice()[index].name().to_owned(),
        equal_share,
        neighbours: kernels
            .core()
            .get(index)
            .and_then(|k| rank::by_neighbours(&learner.training, &k)),
    };
    Ok(scores.into_par_iter().enumerate().map(standing).collect())
}
