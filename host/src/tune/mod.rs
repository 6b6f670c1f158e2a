//! Learns a kernel across tasks, and makes the profile that asks least on held-out data.
//!
//! Several recipes are each learnt on part of the log and replayed on the rest. The best one is
//! then measured again beside the defaults, with fresh seeds. If it clearly asks less, it is learnt
//! once more from the whole log; if not, the defaults stay.
//!
//! ```
//! use askless::{profile::Profile, samples::Table, tune};
//!
//! let sample = |n: u32| ([(n * 37 % 101) as f32, (n * 53 % 89) as f32], u8::from(n * 37 % 101 > 50));
//! let table = Table::from_samples((0..600).map(sample))?;
//! let base = Profile::new(table.feature_names().to_vec(), table.ranges());
//! let tuned = tune::tune(&table, &base, &tune::Options::default(), &|_| ())?;
//! println!("{tuned}\n{}", tuned.profile.to_toml());
//! # Ok::<(), askless::Error>(())
//! ```

mod bands;
mod cross_validation;
mod descent;
mod devices;
mod folds;
mod learner;
mod rank;
mod recipe;
mod search;
pub(crate) mod show;
mod training;
mod trial;
mod tuning;
mod warm;

use askless_core::pairs::Rule;
use serde::Serialize;

pub use bands::tune_with_bands;
#[doc(hidden)]
pub use devices::is_counters_file;
pub use devices::{Choice, from_counters};
pub use rank::Standing;
pub use trial::Trial;
pub use tuning::Options;

use crate::{
    Result,
    profile::{Candidate, Candidates, Profile},
    samples::Table,
};
use cross_validation::CrossValidation;
use learner::KernelLearner;
use recipe::{KernelSource, Recipe};
use tuning::Tuning;

/// A smaller saving than this is not worth leaving the defaults for.
const LEAST_SAVING: f64 = 0.03;
/// Nor is one that costs any fold this much more: the next task may be like that fold.
const MOST_LOSS: f64 = 0.15;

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
    /// The share of the defaults' questions that the best recipe saved. It may be negative. Under
    /// a budget, unlabeled samples count as questions.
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
    /// The columns, or the features of an integer window, that the profile does without.
    pub dropped: Vec<String>,
    /// The untuned labeler with each number of bands that was tried, if they were chosen.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub band_trials: Vec<Trial>,
    /// Whether the memory kept those numbers below the usual one.
    #[serde(skip)]
    bands_are_limited: bool,
}

/// Tunes `base`, which gives the columns, the window and the labeler's settings, on the labelled
/// samples of `table`. If `base` has kernels, one of them is chosen; otherwise one is learnt.
/// `progress` hears the share of the work done.
pub fn tune(
    table: &Table,
    base: &Profile,
    options: &Options,
    progress: &dyn Fn(f64),
) -> Result<Tuned> {
    let table = table.labelled();
    let tuning = Tuning::new(&table, base, options)?;
    let folds = folds::split(&table);
    let validation = CrossValidation::new(&tuning, &folds)?;
    let (winner, trials) = validation.run(progress)?;
    let (defaults, best) = validation.evaluate(winner)?;
    progress(0.95);

    let (before, after) = (&defaults.cost, &best.cost);
    let (saved, saved_error) = saving(&defaults, &best);
    let mut by_fold = after.folds.iter().zip(&before.folds);
    // A short run is mostly opening questions, which nothing can save. There it is enough to infer more.
    let least = LEAST_SAVING * ((1.0 - before.mean) / before.mean).min(1.0);
    let gained = saved > least.max(2.0 * saved_error)
        && by_fold.all(|(best, defaults)| *best <= defaults * (1.0 + MOST_LOSS));
    // What the caller asked for by name is done whatever it gains.
    let kept_defaults = !gained && options.rule == Rule::EqualShare && !options.wants_projection();
    let recipe = if kept_defaults { Recipe::new(&tuning, KernelSource::Plain) } else { winner };

    let learner = KernelLearner::new(&tuning, &folds::thinned(&table, (0..table.len()).collect()))?;
    let profile = learner.profile(recipe)?;
    let chosen = tuning.has_kernels().then(|| learner.kernel(KernelSource::ByRule)).transpose()?;
    let kept = profile.feature_names();
    let dropped = base.feature_names().into_iter().filter(|name| !kept.contains(name));
    Ok(Tuned {
        samples: table.len(),
        tasks: tuning.tasks,
        held_out_tasks: tuning.tasks > 1,
        held_out_samples: folds.iter().map(|fold| fold.held_out.len()).sum(),
        gap: tuning.gap,
        seed: options.seed,
        kept_defaults,
        saved,
        saved_error,
        defaults,
        best,
        trials,
        kernels: standings(&tuning, &learner, winner)?,
        chosen: chosen.map(|kernel| kernel.name),
        dropped: dropped.collect(),
        band_trials: Vec::new(),
        bands_are_limited: false,
        profile,
    })
}

/// The share of the defaults' cost that `best` saves, and its standard error.
fn saving(defaults: &Trial, best: &Trial) -> (f64, f64) {
    let (before, after) = (&defaults.cost, &best.cost);
    let saved = 1.0 - after.mean / before.mean;
    (saved, after.error.hypot(before.error * (1.0 - saved)) / before.mean)
}

fn standings(
    tuning: &Tuning<'_>,
    learner: &KernelLearner<'_>,
    winner: Recipe,
) -> Result<Vec<Standing>> {
    let mut list = tuning.base.kernels.as_slice().to_vec();
    if list.is_empty() {
        list = vec![Candidate::euclidean(), learner.kernel(winner.source)?];
        list.dedup();
    }
    let kernels = Candidates::new(list, tuning.base.ranges.len())?;
    let counted = rank::by_counters(&learner.training, kernels.core(), Rule::EqualShare)?;
    let neighbours = rank::by_neighbours(&learner.training, kernels.core());
    let standing = |(index, kernel): (usize, &Candidate)| Standing {
        name: kernel.name().to_owned(),
        equal_share: counted.equal_share[index],
        neighbours: neighbours[index],
    };
    Ok(kernels.as_slice().iter().enumerate().map(standing).collect())
}
