//! What each ε and each size of memory costs, beside the baselines.

use std::{
    fmt::{self, Display},
    sync::atomic::{AtomicUsize, Ordering},
};

use askless_core::{ConfigError, Epsilon};
use rayon::prelude::*;
use serde::Serialize;

use super::{
    Plan,
    baseline::{EveryKth, RandomNearest},
};
use crate::{
    Error, Result,
    outcome::{COUNTS_WINDOWS, method_name},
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
    has_window: bool,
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
            has_window: self.profile.window.is_some(),
            by_epsilon: along(&|point| point.memory == settings.memory),
            by_memory: along(&|point| {
                point.epsilon == settings.epsilon.get() && self.procedure.is_none()
            }),
        })
    }

    fn measure(mut self, table: &Table, points: &Points) -> Result<GridPoint> {
        let mut labeler = Shares { asked: 0.0, wrong: 0.0 };
        for _ in 0..SEEDS {
            let score = self.score(table)?;
            labeler.asked += score.share_asked() / SEEDS as f64;
            labeler.wrong += score.share_wrong() / SEEDS as f64;
            self.seed = self.seed.wrapping_add(1);
        }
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
        Ok(GridPoint { epsilon, memory, labeler, every_kth, random_nearest })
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

impl Sweep {
    /// How to read the figures.
    pub(crate) fn caveats(&self) -> String {
        if self.has_window { format!("{HINDSIGHT} {COUNTS_WINDOWS}") } else { HINDSIGHT.into() }
    }
}

impl Display for Sweep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for points in [&self.by_epsilon, &self.by_memory].into_iter().filter(|it| !it.is_empty()) {
            let rows = points.iter().map(
                |GridPoint { epsilon, memory, labeler, every_kth, random_nearest }| {
                    let shares =
                        [labeler.asked, labeler.wrong, every_kth.asked, random_nearest.asked];
                    [percent(*epsilon), bytes((*memory).into())]
                        .into_iter()
                        .chain(shares.map(percent))
                },
            );
            let own = ["ε", "memory", "asked", "wrong"].map(String::from);
            let header = own.into_iter().chain(BASELINES.map(|name| format!("{name} asks")));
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
