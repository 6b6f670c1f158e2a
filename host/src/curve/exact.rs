//! Exact pair counts over all pairs of one task, on every core.
//!
//! Points are sorted by class and cut into stripes, so that all pairs of a point with a stripe
//! agree in label or all differ. Distances are first taken in single precision, whose error is
//! bounded. Only a pair that falls within that error of a scale is taken again in double precision,
//! so the counts are those of the plain reference on any processor.

use std::{
    ops::Range,
    sync::atomic::{AtomicI32, Ordering::Relaxed},
};

use askless_core::kernel::Kernel;
use rayon::prelude::*;

use super::{
    metric::{Distances, MetricTerm},
    vector::{self, Floats, Limit, STRIPE},
};
use crate::cancel;

/// One labelled point of a task.
#[derive(Clone, Copy, Debug)]
pub(super) struct Labelled<'a> {
    /// Its finite coordinates, as many as the kernel has features.
    pub(super) point: &'a [f32],
    /// Its class's number.
    pub(super) class: u8,
    /// Its sample's number, which matters only for the gap.
    pub(super) time: u64,
}

/// One task's counts, with an entry for each scale.
pub(super) struct PairCounts {
    /// The pairs that were compared.
    pub(super) pairs: u64,
    /// The pairs closer than each scale.
    pub(super) close: Vec<u64>,
    /// Those of them whose labels differ.
    pub(super) different: Vec<u64>,
    /// The points that are in such a pair.
    pub(super) exposed: Vec<u64>,
}

/// Counts the pairs of `task` closer than each of `scales`, leaving out those fewer than `gap`
/// samples apart. `progress` hears of each batch of pairs that is done.
pub(super) fn count_pairs(
    task: &[Labelled<'_>],
    kernel: &Kernel<'_>,
    scales: &[f64],
    gap: u64,
    progress: &(dyn Fn(u64) + Sync),
) -> PairCounts {
    let mut task = task.to_vec();
    task.sort_by_key(|labelled| (labelled.class, labelled.time));
    let metric = Distances::new(kernel, task.iter().map(|labelled| labelled.point));
    let counter = StripeCounter {
        task: &task,
        scales,
        gap,
        limits: scales.iter().map(|&scale| limit(&metric, scale)).collect(),
        singles: metric.parts.iter().map(single_precision).collect(),
        nearest_other: task.iter().map(|_| AtomicI32::new(i32::MAX)).collect(),
        metric,
    };

    let (mut stripes, mut start) = (Vec::new(), 0);
    for stripe in task.chunk_by(|a, b| a.class == b.class).flat_map(|class| class.chunks(STRIPE)) {
        stripes.push(start..start + stripe.len());
        start += stripe.len();
    }
    // The late stripes have the most work, so they start first.
    let counted = stripes.into_iter().rev().par_bridge().map(|stripe| {
        let counts = counter.stripe(stripe.clone());
        progress(stripe.map(|index| index as u64).sum());
        counts
    });
    let [same, different] = counted.reduce(
        || [vec![0; scales.len()], vec![0; scales.len()]],
        |[a, b], [c, d]| [add(&a, &c), add(&b, &d)],
    );
    let exposed = (0..scales.len()).map(|scale| counter.exposed(scale)).collect();
    PairCounts { pairs: pairs(&task, gap), close: add(&same, &different), different, exposed }
}

fn add(a: &[u64], b: &[u64]) -> Vec<u64> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

fn pairs(task: &[Labelled<'_>], gap: u64) -> u64 {
    let mut times: Vec<u64> = task.iter().map(|labelled| labelled.time).collect();
    times.sort_unstable();
    let earlier = |(index, time): (usize, &u64)| {
        times[..index].partition_point(|then| time - then >= gap) as u64
    };
    times.iter().enumerate().map(earlier).sum()
}

/// The keys between which single precision cannot tell whether a pair is within `scale`. A key is
/// a lone term's weighted sum, or a mixture's squared distance.
fn limit(metric: &Distances, scale: f64) -> Limit {
    // Each axis rounds twice at most, and a few more roundings follow; this allows twice that.
    let axes = metric.parts.iter().map(|part| part.weights.len()).max().unwrap_or(0);
    let error = (2 * axes + 32) as f64 * f64::from(f32::EPSILON);
    let key = |squared: f64| match &metric.parts[..] {
        [part] => part.sum_at(squared),
        _ => squared,
    };
    // The bounds on either side take in what underflows and what overflows.
    let squared = scale.max(0.0).powi(2);
    let lo = (key(squared * (1.0 - error)) - 1e-30).clamp(0.0, 1e30);
    let hi = key(squared * (1.0 + error)) + 1e-30;
    let hi = if hi < 1e30 { hi as f32 } else { f32::INFINITY };
    Limit { lo: vector::rank(lo as f32), hi: vector::rank(hi) }
}

/// A term's coordinates, each with its weight, unless single precision would round one.
fn single_precision(part: &MetricTerm) -> Option<Vec<(f32, f32)>> {
    let weights = part.weights.iter().cycle();
    let exact = |(&at, &weight)| (f64::from(at as f32) == at).then_some((at as f32, weight as f32));
    part.coordinates.iter().zip(weights).map(exact).collect()
}

struct StripeCounter<'a> {
    task: &'a [Labelled<'a>],
    scales: &'a [f64],
    gap: u64,
    metric: Distances,
    limits: Vec<Limit>,
    singles: Vec<Option<Vec<(f32, f32)>>>,
    /// For each point, the rank of its least key with a point of another class.
    nearest_other: Vec<AtomicI32>,
}

impl StripeCounter<'_> {
    /// The close pairs of a stripe's points with all earlier points: those that agree in label,
    /// and those that differ.
    fn stripe(&self, stripe: Range<usize>) -> [Vec<u64>; 2] {
        let columns: Vec<Vec<Floats>> = (self.metric.parts.iter())
            .map(|part| (0..part.weights.len()).map(|axis| column(part, axis, &stripe)).collect())
            .collect();
        let members = &self.task[stripe.clone()];
        let mut counts = [vec![0; self.scales.len()], vec![0; self.scales.len()]];
        let (mut keys, mut doubts, mut nearest) = (Floats::EMPTY, Vec::new(), [i32::MAX; STRIPE]);
        for (row, labelled) in self.task[..stripe.end].iter().enumerate() {
            cancel::checkpoint();
            self.keys(row, &stripe, &columns, &mut keys);
            keys.0[..(row + 1).saturating_sub(stripe.start)].fill(f32::NAN);
            keys.0[members.len()..].fill(f32::NAN);
            if self.gap > 0 {
                let near = |other: &Labelled<'_>| other.time.abs_diff(labelled.time) < self.gap;
                let first =
                    members.partition_point(|other| other.time < labelled.time && !near(other));
                keys.0[first..][..members[first..].partition_point(near)].fill(f32::NAN);
            }

            let differs = labelled.class != members[0].class;
            let counts = &mut counts[usize::from(differs)];
            let least = vector::tally(&keys, &self.limits, counts, &mut doubts);
            for scale in doubts.drain(..) {
                let Limit { lo, hi } = self.limits[scale];
                let doubtful = stripe
                    .clone()
                    .zip(&keys.0)
                    .filter(|(_, key)| (lo..=hi).contains(&vector::rank(**key)));
                counts[scale] +=
                    doubtful.filter(|&(other, _)| self.is_close(row, other, scale)).count() as u64;
            }
            if differs {
                vector::lower(&mut nearest, &keys);
                self.lower(row, least);
            }
        }
        stripe.zip(nearest).for_each(|(index, least)| self.lower(index, least));
        counts
    }

    fn lower(&self, index: usize, rank: i32) {
        // Reading first keeps the cores from taking the cache line from each other.
        if rank < self.nearest_other[index].load(Relaxed) {
            self.nearest_other[index].fetch_min(rank, Relaxed);
        }
    }

    fn is_close(&self, a: usize, b: usize, scale: usize) -> bool {
        self.metric.distance(a, b) < self.scales[scale]
    }

    fn keys(&self, row: usize, stripe: &Range<usize>, columns: &[Vec<Floats>], keys: &mut Floats) {
        let sums = |term: usize, out: &mut Floats| {
            let part = &self.metric.parts[term];
            let Some(singles) = &self.singles[term] else {
                for (out, other) in out.0.iter_mut().zip(stripe.clone()) {
                    *out = part.sum(part.point(row), part.point(other)) as f32;
                }
                return;
            };
            let axes = part.weights.len();
            vector::sums(part.norm, &columns[term], &singles[row * axes..][..axes], out);
        };
        if self.metric.parts.len() == 1 {
            return sums(0, keys);
        }
        let mut term_sums = Floats::EMPTY;
        keys.0.fill(0.0);
        for (term, part) in self.metric.parts.iter().enumerate() {
            sums(term, &mut term_sums);
            for (key, &sum) in keys.0.iter_mut().zip(&term_sums.0[..stripe.len()]) {
                *key += (part.share * part.squared(sum.into())) as f32;
            }
        }
    }

    /// The points that have a point of another class within a scale.
    fn exposed(&self, scale: usize) -> u64 {
        let Limit { lo, hi } = self.limits[scale];
        let is_exposed = |&(index, labelled): &(usize, &Labelled<'_>)| {
            let least = self.nearest_other[index].load(Relaxed);
            let exposes = |(other, its): (usize, &Labelled<'_>)| {
                its.class != labelled.class
                    && its.time.abs_diff(labelled.time) >= self.gap
                    && self.is_close(index, other, scale)
            };
            least < lo || (least <= hi && self.task.iter().enumerate().any(exposes))
        };
        self.task.par_iter().enumerate().filter(is_exposed).count() as u64
    }
}

fn column(part: &MetricTerm, axis: usize, stripe: &Range<usize>) -> Floats {
    let mut lane = Floats::EMPTY;
    for (slot, index) in lane.0.iter_mut().zip(stripe.clone()) {
        *slot = part.point(index)[axis] as f32;
    }
    lane
}
