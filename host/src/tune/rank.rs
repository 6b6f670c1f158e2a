//! Ranks given kernels: by the device's own counters, and by a cross-check.

use askless_core::{
    Label,
    kernel::{Kernel, Kernels},
    pairs::{CounterSettings, Counters, Rule},
};
use rayon::prelude::*;

use super::training::Training;
use crate::{Result, cancel, curve::Distances};

/// The most pairs that are looked at for each kernel.
const PAIRS: usize = 200_000;
/// The most tasks that are looked at.
const TASKS: usize = 400;
/// The cross-check looks at this many neighbours of each point.
const NEIGHBOURS: usize = 3;

/// How one kernel does. For both figures, lower is better.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// The kernel's name.
    pub name: String,
    /// The share of different labels among its closest pairs.
    pub equal_share: Option<f64>,
    /// The share of different labels among each point's three nearest neighbours. Unlike the
    /// first, it is not misled by a kernel that collapses one class and scatters the rest.
    pub neighbours: Option<f64>,
}

/// The same random points of each task for every kernel.
fn sample(training: &Training) -> Vec<Vec<usize>> {
    let (tasks, mut random) = (training.groups.len().min(TASKS), training.random(3));
    let points = (2 * PAIRS / tasks).isqrt();
    (0..tasks).map(|task| training.draw(task, points, &mut random)).collect()
}

pub(super) struct CounterRanking {
    /// The kernel that the rule chooses, if any passes.
    pub(super) chosen: Option<usize>,
    pub(super) equal_share: Vec<Option<f64>>,
}

/// What a device's counters make of the kernels.
pub(super) fn by_counters(
    training: &Training,
    kernels: Kernels<'_>,
    rule: Rule,
) -> Result<CounterRanking> {
    let tasks = sample(training);
    let mut settings = CounterSettings::new();
    settings.points = tasks.iter().map(Vec::len).max().unwrap_or(1) as u16;
    settings.gap = training.gap.min(i32::MAX as u64) as u32;
    (settings.scales, settings.across_tasks, settings.rule) =
        (CounterSettings::MAX_SCALES, true, rule);
    let mut memory = vec![0; settings.words(kernels.len(), kernels.features())];
    let mut counters = Counters::new(&settings, kernels, 0, &mut memory, 0)?;
    for task in tasks {
        for index in task {
            cancel::checkpoint();
            let label = Label::new(training.class(index));
            counters.record(training.point(index), label, training.row(index))?;
        }
        counters.end_task().map_err(crate::Error::input)?;
    }
    let equal_share = (0..kernels.len()).map(|kernel| counters.disagreement(kernel)).collect();
    Ok(CounterRanking { chosen: counters.choose(rule, None), equal_share })
}

/// For each kernel, the share of each point's nearest neighbours that have another label, averaged
/// over tasks.
pub(super) fn by_neighbours(training: &Training, kernels: Kernels<'_>) -> Vec<Option<f64>> {
    let (tasks, kernels) = (sample(training), kernels.iter().collect::<Vec<_>>());
    let mean = |kernel| {
        let shares: Vec<f64> =
            tasks.iter().filter_map(|task| disagreement(training, kernel, task)).collect();
        (!shares.is_empty()).then(|| shares.iter().sum::<f64>() / shares.len() as f64)
    };
    kernels.par_iter().map(mean).collect()
}

fn disagreement(training: &Training, kernel: &Kernel<'_>, task: &[usize]) -> Option<f64> {
    let metric = Distances::new(kernel, task.iter().map(|&index| training.in_unit_cube(index)));
    let (mut different, mut all) = (0, 0);
    for (at, &index) in task.iter().enumerate() {
        cancel::checkpoint();
        let others = task.iter().enumerate().filter(|&(_, &other)| training.apart(index, other));
        let mut others: Vec<(f64, u8)> =
            others.map(|(to, &other)| (metric.distance(at, to), training.class(other))).collect();
        if others.len() > NEIGHBOURS {
            others.select_nth_unstable_by(NEIGHBOURS, |a, b| a.0.total_cmp(&b.0));
            others.truncate(NEIGHBOURS);
        }
        all += others.len();
        different += others.iter().filter(|other| other.1 != training.class(index)).count();
    }
    (all > 0).then(|| different as f64 / all as f64)
}
