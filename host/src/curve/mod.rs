//! Probabilistic Lipschitzness (PL) curves of a labelled log: how often close points differ in label.
//!
//! ```
//! use askless::{curve, profile::{Candidate, Candidates}, samples::Table};
//!
//! let table = Table::from_samples([([0.0], 0), ([1.0], 1), ([2.0], 0), ([4.0], 1)])?;
//! let mut options = curve::Options::default();
//! options.scales = vec![1.0, 2.5];
//! let kernels = Candidates::new([Candidate::euclidean()], 1)?;
//! let curves = curve::measure(&table, &kernels, &options, &|_| ())?;
//! assert_eq!(curves.kernels[0].pairwise, [0.0, 0.5]);
//! # Ok::<(), askless::Error>(())
//! ```

mod exact;
mod metric;
mod show;
mod vector;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use askless_core::{
    Delta,
    bounds::{self, Confidence, Evidence},
    kernel::Kernel,
    pipeline::Range,
};
use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::Serialize;

use exact::{Labelled, PairCounts, count_pairs};
pub(crate) use metric::Distances;

use crate::{
    Error, Result,
    profile::Candidates,
    reference::lipschitz,
    samples::{Points, Table},
};

/// A kernel's own scales: this many, two to each halving of λ.
const SCALES: i32 = 18;
/// The points of a task on which a cover is measured, and for which Theorem 6 is then stated.
const COVERED: usize = 200;
/// The tasks on which a cover is measured.
const COVERED_TASKS: usize = 16;

/// What to measure.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The scales λ. If there are none, each kernel gets scales from its diameter down.
    pub scales: Vec<f64>,
    /// The ranges by which features are scaled to the unit cube, in 256 steps as on a device.
    /// Without them the features are taken as they are.
    pub ranges: Option<Vec<Range>>,
    /// Pairs fewer than this many samples apart are left out.
    pub gap: u64,
    /// The chance that any of the intervals misses.
    pub delta: Delta,
    /// A larger task is represented by this many of its samples, drawn at random.
    pub most_points: usize,
    /// The seed of that draw, and of the sample on which covers are measured.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        let (scales, delta) = (Vec::new(), Delta::DEFAULT);
        Self { scales, ranges: None, gap: 0, delta, most_points: usize::MAX, seed: 1 }
    }
}

/// One kernel's curve. Each list has an entry for each scale, averaged over tasks.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Curve {
    /// The kernel's name.
    pub name: String,
    /// The scales.
    pub lambda: Vec<f64>,
    /// The share of pairs that are closer than λ and differ in label.
    pub pairwise: Vec<f64>,
    /// The lower end of its interval.
    pub low: Vec<f64>,
    /// The upper end of its interval.
    pub high: Vec<f64>,
    /// The share of pairs that are closer than λ.
    pub close: Vec<f64>,
    /// `pairwise` over `close`, where a pair is close.
    pub conditional: Vec<Option<f64>>,
    /// The share of points that have a point of another class closer than λ.
    pub unary: Vec<f64>,
    /// How many sets of diameter below λ cover a sample of [`Curves::covered`] points of a task.
    pub cover: Vec<f64>,
    /// Theorem 6's bound on the error of a nearest neighbour among that many points, if those
    /// covers held for the whole distribution.
    pub nearest_bound: f64,
    /// Whether that bound says nothing.
    pub nearest_bound_vacuous: bool,
}

/// The curves of a log.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Curves {
    /// The labelled samples.
    pub samples: usize,
    /// Those that were counted: fewer if a task was sampled, or has no pair.
    pub counted: usize,
    /// The tasks that have a pair.
    pub tasks: usize,
    /// The pairs that were compared for each kernel.
    pub pairs: u64,
    /// The points of a task on which covers were measured.
    pub covered: usize,
    /// The chance that any of the intervals misses, if each task's samples are independent.
    pub delta: f64,
    /// The seed of every random draw.
    pub seed: u64,
    /// Whether labels come in runs, as they do when samples are not independent.
    pub time_ordered: bool,
    /// Whether the features were taken as they are, not scaled to the unit cube.
    pub raw: bool,
    /// A curve for each kernel.
    pub kernels: Vec<Curve>,
}

/// Counts all pairs within each task of `table`. `progress` hears the share of the work done.
pub fn measure(
    table: &Table,
    kernels: &Candidates,
    options: &Options,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<Curves> {
    if kernels.core().features() != table.width() {
        return Err(Error::input(format!("give a kernel over {} features", table.width())));
    }
    if let Some(bad) = options.scales.iter().find(|scale| !(scale.is_finite() && **scale >= 0.0)) {
        return Err(Error::input(format!("a scale is a distance, and cannot be {bad}")));
    }
    let scaled = options.ranges.as_ref().map(|ranges| table.points(ranges)).transpose()?;
    let scaled = scaled.as_ref().map(unit_cube);
    let point = |index| match &scaled {
        Some(scaled) => &scaled[index * table.width()..][..table.width()],
        None => table.features(index),
    };
    let (samples, tasks) = labelled_tasks(table, point, options);
    if samples == 0 {
        return Err(Error::input("no row has a label; name the column of labels with --label"));
    } else if tasks.is_empty() {
        let apart = if options.gap > 1 { " that are as far apart as the gap" } else { "" };
        return Err(Error::input(format!("no task has two labelled samples{apart}")));
    }

    let all_pairs: f64 = tasks.iter().map(|task| (task.len() as f64).powi(2) / 2.0).sum();
    let (work, done) = (all_pairs * kernels.as_slice().len() as f64, AtomicU64::new(0));
    let advance = |pairs| progress((done.fetch_add(pairs, Relaxed) + pairs) as f64 / work);
    let scales = if options.scales.is_empty() { SCALES as usize } else { options.scales.len() };
    let confidence = Confidence::new(options.delta, scales * kernels.as_slice().len());
    let covered = tasks.iter().map(Vec::len).fold(COVERED, usize::min);
    let (mut curves, mut pairs) = (Vec::new(), 0);
    for (candidate, kernel) in kernels.as_slice().iter().zip(kernels.core().iter()) {
        let lambda = scales_for(&kernel, &tasks, options);
        let count = |task: &Vec<_>| count_pairs(task, &kernel, &lambda, options.gap, &advance);
        let counts: Vec<PairCounts> = tasks.par_iter().map(count).collect();
        pairs = counts.iter().map(|counts| counts.pairs).sum();
        let cover = covers(&kernel, &tasks, covered, &lambda);
        let counted = KernelCounts { tasks: &tasks, counts, cover, covered };
        curves.push(counted.curve(candidate.name(), lambda, confidence));
    }
    Ok(Curves {
        samples,
        counted: tasks.iter().map(Vec::len).sum(),
        tasks: tasks.len(),
        pairs,
        covered,
        delta: options.delta.get(),
        seed: options.seed,
        time_ordered: has_runs(table),
        raw: scaled.is_none(),
        kernels: curves,
    })
}

/// Coordinates as the core reads them.
pub(crate) fn unit_cube(points: &Points) -> Vec<f32> {
    points.as_bytes().iter().map(|&coordinate| f32::from(coordinate) / 256.0).collect()
}

/// Whether a sample has its predecessor's label far more often than it would in a random order.
pub(crate) fn has_runs(table: &Table) -> bool {
    let (mut steps, mut repeats, mut by_chance) = (0.0, 0.0, 0.0);
    for task in table.task_indices() {
        let mut classes: Vec<usize> =
            task.iter().filter_map(|&i| Some(table.class(i)?.index())).collect();
        steps += classes.len().saturating_sub(1) as f64;
        repeats += classes.windows(2).filter(|pair| pair[0] == pair[1]).count() as f64;
        classes.sort_unstable();
        let alike = classes.chunk_by(usize::eq).map(|class| class.len() * (class.len() - 1));
        by_chance += alike.sum::<usize>() as f64 / classes.len().max(1) as f64;
    }
    let changes = steps - by_chance;
    repeats - by_chance > (0.2 * changes).max(3.0 * changes.sqrt())
}

/// The number of labelled samples, and each task that has a pair, in a random order.
fn labelled_tasks<'a>(
    table: &Table,
    point: impl Fn(usize) -> &'a [f32],
    options: &Options,
) -> (usize, Vec<Vec<Labelled<'a>>>) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(options.seed);
    let (mut samples, mut tasks) = (0, Vec::new());
    for indices in table.task_indices() {
        let labelled = |(time, &index)| {
            Some(Labelled { point: point(index), class: table.class(index)?.index() as u8, time })
        };
        let mut task: Vec<Labelled<'_>> = (0..).zip(&indices).filter_map(labelled).collect();
        samples += task.len();
        task.shuffle(&mut random);
        task.truncate(options.most_points);
        let times = || task.iter().map(|labelled| labelled.time);
        if times()
            .max()
            .zip(times().min())
            .is_some_and(|(last, first)| last - first >= options.gap.max(1))
        {
            tasks.push(task);
        }
    }
    (samples, tasks)
}

fn scales_for(kernel: &Kernel<'_>, tasks: &[Vec<Labelled<'_>>], options: &Options) -> Vec<f64> {
    if !options.scales.is_empty() {
        return options.scales.clone();
    }
    let diameter = match options.ranges {
        Some(_) => kernel.squared_diameter().sqrt(),
        None => Distances::new(kernel, tasks.iter().flatten().map(|at| at.point)).diameter(),
    };
    let top = if diameter > 0.0 { (2.0 * diameter.log2()).floor() as i32 + 1 } else { 0 };
    (top - SCALES + 1..=top).map(|power| 2f64.powi(power).sqrt()).collect()
}

/// The mean over some tasks of the cover number of their first `points` points, at each scale.
fn covers(
    kernel: &Kernel<'_>,
    tasks: &[Vec<Labelled<'_>>],
    points: usize,
    scales: &[f64],
) -> Vec<f64> {
    let tasks =
        tasks.iter().take(COVERED_TASKS).map(|task| task[..points].iter().map(|at| at.point));
    let tasks: Vec<Distances> = tasks.map(|task| Distances::new(kernel, task)).collect();
    let indices: Vec<usize> = (0..points).collect();
    let mean = |&scale: &f64| {
        let cover = |task: &Distances| {
            lipschitz::cover_number(&indices, scale, |&a, &b| task.distance(a, b))
        };
        tasks.iter().map(cover).sum::<usize>() as f64 / tasks.len() as f64
    };
    scales.par_iter().map(mean).collect()
}

/// One kernel's counts for each task.
struct KernelCounts<'a> {
    tasks: &'a [Vec<Labelled<'a>>],
    counts: Vec<PairCounts>,
    cover: Vec<f64>,
    covered: usize,
}

impl KernelCounts<'_> {
    fn mean(&self, share: impl Fn(&PairCounts, usize, usize) -> f64) -> Vec<f64> {
        let tasks = || self.counts.iter().zip(self.tasks);
        let sum =
            |scale| tasks().map(|(counts, task)| share(counts, scale, task.len())).sum::<f64>();
        (0..self.cover.len()).map(|scale| sum(scale) / self.tasks.len() as f64).collect()
    }

    fn curve(self, name: &str, lambda: Vec<f64>, confidence: Confidence) -> Curve {
        let pairwise = self.mean(|counts, at, _| counts.different[at] as f64 / counts.pairs as f64);
        let close = self.mean(|counts, at, _| counts.close[at] as f64 / counts.pairs as f64);
        let unary = self.mean(|counts, at, points| counts.exposed[at] as f64 / points as f64);
        let evidence = Evidence::mean(self.counts.iter().zip(self.tasks).map(|(counts, task)| {
            // With a gap no point is in as many pairs as there are points, which bounds the overlap.
            let points = task.len() as u64;
            match counts.pairs == points * (points - 1) / 2 {
                true => Evidence::all_pairs(points),
                false => Evidence::reservoir(counts.pairs, points - 1),
            }
        }));
        let intervals = pairwise.iter().map(|&share| confidence.both(share, evidence));
        let (low, high) = intervals.map(|interval| (interval.lo, interval.hi)).unzip();
        // A sample that needs a set for nearly every point says nothing of the distribution's cover.
        let scales = self.cover.iter().copied().zip(pairwise.iter().copied());
        let settled = scales.filter(|&(cover, _)| 2.0 * cover <= self.covered as f64);
        let bound = bounds::nearest_error(self.covered as u64, settled);
        Curve {
            name: name.to_owned(),
            conditional: pairwise
                .iter()
                .zip(&close)
                .map(|(p, &c)| (c > 0.0).then(|| p / c))
                .collect(),
            nearest_bound: bound.value(),
            nearest_bound_vacuous: bound.is_vacuous(),
            cover: self.cover,
            lambda,
            pairwise,
            low,
            high,
            close,
            unary,
        }
    }
}
