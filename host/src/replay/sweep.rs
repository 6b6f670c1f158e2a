//! What each ε and each size of memory costs, beside the baselines.

use std::{
    fmt::{self, Display},
    sync::atomic::{AtomicUsize, Ordering},
};

use askless_core::{ConfigError, Epsilon};
use rayon::prelude::*;
use serde::Serialize;

use super::{
    Plan, Score,
    baseline::{EveryKth, RandomNearest},
};
use crate::{
    Error, Result,
    outcome::{COUNTS_WINDOWS, method_name},
    profile::Horizon,
    samples::{Points, Table},
    text::{self, bytes, percent},
};

const EPSILONS: [f64; 5] = [0.01, 0.02, 0.05, 0.1, 0.2];
const MEMORIES: [u32; 5] = [2 << 10, 4 << 10, 8 << 10, 16 << 10, 32 << 10];
/// The runs that each figure of the labeler is the mean of.
const SEEDS: u64 = 3;
/// A baseline's need for questions is narrowed down to within this factor.
const PRECISION: f64 = 1.1;

/// Shares of the samples asked, and of the labels wrong.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Shares {
    pub(crate) asked: f64,
    pub(crate) wrong: f64,
}

/// The labeler under one setting, and the baselines with the fewest questions that, in hindsight,
/// keep them within ε.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct GridPoint {
    pub(crate) epsilon: f64,
    pub(crate) memory: u32,
    #[serde(flatten)]
    pub(crate) labeler: Shares,
    /// The share of the samples that got a label from the labeler, and of those that may be wrong.
    pub(crate) labelled: f64,
    pub(crate) allowed: f64,
    /// The share of the samples that passed it unlabeled, without a question of their own.
    #[serde(skip)]
    pub(crate) unlabeled: f64,
    pub(crate) every_kth: Shares,
    pub(crate) random_nearest: Shares,
}

/// Replays under several settings, as text, as JSON or as a page.
#[derive(Clone, Debug, Serialize)]
pub struct Sweep {
    pub(crate) method: &'static str,
    seed: u64,
    samples: usize,
    #[serde(skip)]
    caveats: Vec<&'static str>,
    pub(crate) by_epsilon: Vec<GridPoint>,
    pub(crate) by_memory: Vec<GridPoint>,
}

impl Plan {
    /// Varies ε at the plan's memory, and memory at its ε. Sizes too small for the profile are left
    /// out. `progress` is told the share of the work that is done.
    pub fn sweep(&self, table: &Table, progress: &(dyn Fn(f64) + Sync)) -> Result<Sweep> {
        let settings = self.profile.settings;
        let mut epsilons = EPSILONS.map(Epsilon::new).into_iter().collect::<Result<Vec<_>, _>>()?;
        epsilons.push(settings.epsilon);
        let mut memories = if self.procedure.is_some() { vec![] } else { MEMORIES.to_vec() };
        memories.push(settings.memory);
        let mut grid: Vec<_> =
            epsilons.into_iter().map(|epsilon| (epsilon, settings.memory)).collect();
        grid.extend(memories.into_iter().map(|memory| (settings.epsilon, memory)));
        grid.sort_unstable();
        grid.dedup();

        let (scaled, done) = (table.points(&self.profile.ranges)?, AtomicUsize::new(0));
        let attempt = |&(epsilon, memory): &(Epsilon, u32)| {
            let mut plan = self.clone();
            (plan.profile.settings.epsilon, plan.profile.settings.memory) = (epsilon, memory);
            let point = plan.measure(table, &scaled);
            progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / grid.len() as f64);
            let is_small = matches!(point, Err(Error::Config(ConfigError::Memory { .. })));
            (!is_small || memory == settings.memory).then_some(point)
        };
        let points: Vec<GridPoint> = grid.par_iter().filter_map(attempt).collect::<Result<_>>()?;
        let along =
            |is_on: &dyn Fn(&GridPoint) -> bool| points.iter().copied().filter(is_on).collect();
        Ok(Sweep {
            method: method_name(&settings, self.procedure),
            seed: self.seed,
            samples: table.len(),
            caveats: self.caveats(),
            by_epsilon: along(&|point| point.memory == settings.memory),
            by_memory: along(&|point| {
                point.epsilon == settings.epsilon.get() && self.procedure.is_none()
            }),
        })
    }

    fn caveats(&self) -> Vec<&'static str> {
        let settings = self.profile.settings;
        let all = [
            (HINDSIGHT, true),
            (JOINED, settings.join && self.delay > 0),
            (HORIZON, self.profile.horizon() != Horizon::None),
            (BUDGET, settings.budget.is_some()),
            (PROTECTED, !settings.protect.is_empty()),
            (COUNTS_WINDOWS, self.profile.window.is_some()),
        ];
        all.into_iter().filter_map(|(caveat, applies)| applies.then_some(caveat)).collect()
    }

    fn measure(mut self, table: &Table, points: &Points) -> Result<GridPoint> {
        let mut runs = Vec::new();
        for _ in 0..SEEDS {
            let recorder = self.count(table)?;
            runs.push((Score::of_run(&recorder), recorder.share_allowed()));
            self.seed = self.seed.wrapping_add(1);
        }
        let mean = |of: fn(&(Score, f64)) -> f64| runs.iter().map(of).sum::<f64>() / SEEDS as f64;
        let labeler =
            Shares { asked: mean(|it| it.0.share_asked()), wrong: mean(|it| it.0.share_wrong()) };
        let (labelled, allowed) = (mean(|it| it.0.share_labelled()), mean(|it| it.1));
        let unlabeled = mean(|it| it.0.share_unlabeled());
        let (settings, samples) = (self.profile.settings, table.len() as u64);
        let classes = || table.iter().filter_map(|(_, class)| class);
        let every_kth = fewest(samples, settings.epsilon, |questions| {
            let mut baseline = EveryKth::new(questions, samples);
            classes().for_each(|class| baseline.add(class));
            baseline.wrong
        });
        let random_nearest = fewest(samples, settings.epsilon, |questions| {
            let mut baseline = RandomNearest::new(&self, questions, samples);
            points.iter().zip(classes()).for_each(|(point, class)| baseline.add(point, class));
            baseline.wrong
        });
        let (epsilon, memory) = (settings.epsilon.get(), settings.memory);
        Ok(GridPoint {
            epsilon,
            memory,
            labeler,
            labelled,
            allowed,
            unlabeled,
            every_kth,
            random_nearest,
        })
    }
}

/// Bisects for the fewest questions with which a baseline gets at most a share ε `wrong`.
fn fewest(samples: u64, epsilon: Epsilon, wrong: impl Fn(u64) -> u64) -> Shares {
    let all = samples.max(1) as f64;
    let (mut too_few, mut best) = (1.0 / all, Shares { asked: 1.0, wrong: 0.0 });
    while best.asked > PRECISION * too_few {
        let asked = (too_few * best.asked).sqrt();
        let wrong = wrong((asked * all).ceil() as u64) as f64 / all;
        if wrong <= epsilon.get() { best = Shares { asked, wrong } } else { too_few = asked }
    }
    best
}

pub(crate) const BASELINES: [&str; 2] = ["every k-th", "random, 1-NN"];
const HINDSIGHT: &str = "The baselines promise nothing. Each is given the fewest questions with \
    which, in hindsight, it ends within ε.";
pub(super) const JOINED: &str =
    "An answer labels all the samples that joined its question, but only one for a baseline.";
const HORIZON: &str = "The labeler may get more than ε wrong while it is short of its horizon.";
const BUDGET: &str = "The baselines label every sample, and keep to no budget.";
const PROTECTED: &str =
    "Protected classes keep their own ε throughout; the baselines protect none.";

impl Sweep {
    /// How to read the figures.
    pub(crate) fn caveats(&self) -> String {
        self.caveats.join(" ")
    }

    /// Whether some samples got no label, so that few questions are not all that counts.
    pub(crate) fn leaves_gaps(&self) -> bool {
        self.by_epsilon.iter().chain(&self.by_memory).any(|point| point.labelled < 1.0)
    }
}

impl Display for Sweep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for points in [&self.by_epsilon, &self.by_memory].into_iter().filter(|it| !it.is_empty()) {
            let has_gaps = self.leaves_gaps();
            let rows = points.iter().map(|it| {
                let own = [it.labeler.asked, it.labeler.wrong].into_iter();
                let own = own.chain(has_gaps.then_some(it.labelled));
                let shares = own.chain([it.every_kth.asked, it.random_nearest.asked]);
                [percent(it.epsilon), bytes(it.memory.into())]
                    .into_iter()
                    .chain(shares.map(percent))
            });
            let own =
                ["ε", "memory", "asked", "wrong"].into_iter().chain(has_gaps.then_some("labelled"));
            let header = own.map(String::from).chain(BASELINES.map(|name| format!("{name} asks")));
            writeln!(f, "{}\n", text::Table::new(header).rows(rows))?;
        }
        write!(
            f,
            "Method {}, mean of {SEEDS} seeds from {}. {}",
            self.method,
            self.seed,
            self.caveats()
        )
    }
}
