//! What the caller asks of a search, and what follows from that and the log.

use askless_core::{Method, pairs::Rule};

use super::descent::Pairing;
use crate::{
    Error, Result, curve,
    profile::{Candidates, Profile},
    samples::Table,
};

/// Fewer labelled samples than this cannot be shared between learning and checking.
const LEAST_SAMPLES: usize = 12;

/// How to tune.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How to choose among the profile's kernels.
    pub rule: Rule,
    /// Whether the device adapts its weights. `None` leaves that to the held-out data.
    pub adapt_weights: Option<bool>,
    /// The most warm points to store. `None` leaves that to the held-out data.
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
    /// Whether features that get no weight stay in the profile.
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

impl Options {
    pub(super) fn wants_projection(&self) -> bool {
        self.rank.is_some_and(|rows| rows > 0)
    }

    pub(super) fn wants_warm(&self) -> bool {
        self.warm.is_some_and(|points| points > 0)
    }
}

/// What every part of a search needs to know.
pub(super) struct Tuning<'a> {
    /// The caller's profile, with the log's classes after its own and no warm points.
    pub(super) base: Profile,
    pub(super) options: &'a Options,
    /// The number in `base` of each of the log's classes.
    pub(super) classes: Vec<u8>,
    pub(super) tasks: usize,
    /// Pairs fewer than this many rows apart tell nothing of a kernel.
    pub(super) gap: u64,
}

impl<'a> Tuning<'a> {
    /// Every sample of `table` must have a label.
    pub(super) fn new(table: &Table, base: &Profile, options: &'a Options) -> Result<Self> {
        check(table, base, options)?;
        let mut names = base.class_names()?;
        let number = |name: &String| Ok(names.class(name).map_err(Error::input)?.get());
        let classes = table.class_names().iter().map(number).collect::<Result<_>>()?;
        let window = base.window.map_or(0, |shape| shape.length.into());
        Ok(Self {
            base: Profile { classes: names.as_slice().to_vec(), warm: Vec::new(), ..base.clone() },
            options,
            classes,
            tasks: table.task_indices().len(),
            gap: options.gap.unwrap_or_else(|| correlation_length(table).max(window)),
        })
    }

    /// Whether a kernel is to be chosen rather than learnt.
    pub(super) fn has_kernels(&self) -> bool {
        !self.base.kernels.as_slice().is_empty()
    }

    pub(super) fn is_nearest(&self) -> bool {
        self.base.settings.method == Method::Nearest
    }

    /// Whether features may be left out. A floating-point window, and given kernels, need them all.
    pub(super) fn may_narrow(&self) -> bool {
        let Options { keep_features, online, .. } = *self.options;
        let is_float_window = self.base.window.is_some() && self.base.window_features.is_none();
        !(keep_features || online || is_float_window || self.has_kernels())
    }

    /// The pairing that is most like the labeler's own memory.
    pub(super) fn pairing(&self) -> Pairing {
        let mixes_tasks = self.tasks > 1 && !self.options.per_task;
        if mixes_tasks { Pairing::AcrossTasks } else { Pairing::WithinTasks }
    }

    /// What `replay` would run on `table` without a profile.
    pub(super) fn untuned(&self, table: &Table) -> Profile {
        let mut profile = self.base.clone();
        (profile.kernels, profile.counters) = (Candidates::default(), None);
        if !self.options.keep_ranges {
            profile.ranges = table.ranges();
        }
        profile
    }
}

fn check(table: &Table, base: &Profile, options: &Options) -> Result<()> {
    base.check()?;
    let (features, samples) = (base.ranges.len(), table.len());
    let has_kernels = !base.kernels.as_slice().is_empty();
    let problem = if features != table.width() {
        format!("the profile has {features} features and the log {}", table.width())
    } else if samples < LEAST_SAMPLES {
        format!("tuning needs at least {LEAST_SAMPLES} labelled samples, and there are {samples}")
    } else if (1..samples).all(|index| table.class(index) == table.class(0)) {
        "every sample has the same label; tuning needs a log with two classes".into()
    } else if options.wants_projection() && has_kernels {
        "either give kernels to choose among, or ask for a projection to be learnt".into()
    } else if options.rule != Rule::EqualShare && !has_kernels {
        "the paper's rules choose among given kernels; give some with --kernel".into()
    } else if options.wants_warm() && base.settings.method == Method::Plal {
        "plal learns only from its own questions, so it takes no warm points".into()
    } else {
        return Ok(());
    };
    Err(Error::Input(problem))
}

/// The rows for which a sample stays much like itself: none in a shuffled log, and otherwise a
/// part of how long a label usually lasts.
fn correlation_length(table: &Table) -> u64 {
    const PARTS: u64 = 8;
    if !curve::has_runs(table) {
        return 0;
    }
    let indices: Vec<usize> = (0..table.len()).collect();
    let runs = indices
        .chunk_by(|&a, &b| (table.class(a), table.task(a)) == (table.class(b), table.task(b)));
    let mut rows: Vec<u64> =
        runs.map(|run| table.row(run[run.len() - 1]).abs_diff(table.row(run[0]))).collect();
    rows.sort_unstable();
    rows[rows.len() / 2] / PARTS
}
