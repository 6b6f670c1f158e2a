//! The range of each feature.

use askless_core::pipeline::Range;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::log::Note;

/// The most values that are kept: 16 MiB.
const KEPT_VALUES: usize = 4 << 20;
const KEPT_SAMPLES: usize = 100_000;
/// The share that is left out at each end.
const TAIL: f64 = 0.005;
/// The same for the bulk of the values, which even frequent spikes do not reach.
const BULK_TAIL: f64 = 0.05;
/// A value this many times further out than is usual is a spike.
const SPIKE: f32 = 100.0;
/// Where spikes are frequent, the range ends this many widths beyond the bulk. The bulk keeps 15
/// coordinates, and what lies far out still looks far out.
const MARGIN: f32 = 8.0;
/// Among fewer values than this, nothing can be called a spike.
const TRIMMED_FROM: usize = 20;

/// Finds each feature's 0.5th and 99.5th percentile, in constant memory.
///
/// A long log is represented by a uniform sample, drawn the same way every time. Where both
/// percentiles are one value, the range is stretched over the feature's other values. Where spikes
/// are so frequent that a percentile is one of them, that end is drawn in.
///
/// ```
/// use askless::samples::RangeFinder;
///
/// let mut finder = RangeFinder::new(1);
/// (0..1000).for_each(|n| finder.add(&[if n == 7 { 1e9 } else { (n % 10) as f32 }]));
/// assert_eq!((finder.ranges()[0].lo, finder.ranges()[0].hi), (0.0, 9.0));
/// ```
pub struct RangeFinder {
    /// Whole samples, one after the other.
    kept: Vec<f32>,
    capacity: usize,
    /// Each feature's least and greatest value, which the sample may miss.
    extremes: Vec<Range>,
    seen: u64,
    random: Xoshiro256PlusPlus,
}

impl RangeFinder {
    /// A finder for samples of this many features.
    pub fn new(features: usize) -> Self {
        Self {
            kept: Vec::new(),
            capacity: KEPT_SAMPLES.min(KEPT_VALUES / features.max(1)),
            extremes: vec![Range::new(f32::INFINITY, f32::NEG_INFINITY); features],
            seen: 0,
            random: Xoshiro256PlusPlus::seed_from_u64(0),
        }
    }

    /// Takes in one sample.
    ///
    /// # Panics
    /// If it has another number of features.
    pub fn add(&mut self, sample: &[f32]) {
        assert_eq!(sample.len(), self.extremes.len(), "every sample has the same features");
        for (range, &value) in self.extremes.iter_mut().zip(sample) {
            *range = Range::new(range.lo.min(value), range.hi.max(value));
        }
        self.seen += 1;
        if self.seen <= self.capacity as u64 {
            self.kept.extend_from_slice(sample);
        } else if let Ok(slot) = usize::try_from(self.random.random_range(0..self.seen))
            && slot < self.capacity
        {
            self.kept[slot * sample.len()..][..sample.len()].copy_from_slice(sample);
        }
    }

    /// How many samples it has taken in.
    pub fn samples(&self) -> u64 {
        self.seen
    }

    /// The ranges so far.
    pub fn ranges(&self) -> Vec<Range> {
        let range = |(feature, extremes): (usize, &Range)| {
            let column = self.kept.iter().skip(feature).step_by(self.extremes.len());
            let values: Vec<f32> = column.copied().collect();
            match trimmed(&values, [BULK_TAIL, TAIL]) {
                None => Range::new(0.0, 0.0),
                Some([_, common]) if common.lo == common.hi => around(common.lo, values, *extremes),
                Some([bulk, common]) => without_spikes(common, bulk),
            }
        };
        self.extremes.par_iter().enumerate().map(range).collect()
    }
}

fn without_spikes(common: Range, bulk: Range) -> Range {
    let width = bulk.hi - bulk.lo;
    let end = |end: f32, near: f32, outwards: f32| {
        let is_spike = width > 0.0 && (end - near).abs() > SPIKE * width;
        if is_spike { near + outwards * MARGIN * width } else { end }
    };
    Range::new(end(common.lo, bulk.lo, -1.0), end(common.hi, bulk.hi, 1.0))
}

/// The range of a feature that almost always has the value `usual`.
fn around(usual: f32, mut values: Vec<f32>, extremes: Range) -> Range {
    values.retain(|&value| value != usual);
    let mut distances: Vec<f32> = values.iter().map(|value| (value - usual).abs()).collect();
    if let Some(last) = distances.len().checked_sub(1) {
        let median = nth_least(&mut distances, last / 2);
        values.retain(|value| (value - usual).abs() <= SPIKE * median);
    }
    let rare = trimmed(&values, [TAIL]).map_or(extremes, |[rare]| rare);
    Range::new(rare.lo.min(usual), rare.hi.max(usual))
}

/// The range without each of the `tails`, which are ever smaller, so that each is sought only among
/// what the one before left out. Rounding inwards keeps a lone spike out of a short log's range too.
fn trimmed<const N: usize>(values: &[f32], tails: [f64; N]) -> Option<[Range; N]> {
    let last = values.len().checked_sub(1)?;
    let mut keys: Vec<i32> = values.iter().map(|it| ordered(it.to_bits() as i32)).collect();
    // The least keys lie before `low`, and the greatest from `high` on.
    let (mut low, mut high) = (keys.len(), None);
    Some(tails.map(|tail| {
        let cut = if last + 1 < TRIMMED_FROM { 0 } else { (last as f64 * tail).ceil() as usize };
        let lo = *keys[..low].select_nth_unstable(cut).1;
        let from = high.unwrap_or((cut + 1).min(last));
        let hi = *keys[from..].select_nth_unstable(last - cut - from).1;
        (low, high) = (cut + 1, Some(last - cut));
        let [lo, hi] = [lo, hi].map(|key| f32::from_bits(ordered(key) as u32));
        Range::new(lo, hi)
    }))
}

/// From a float's bits to an integer that compares as `total_cmp` does, and back.
fn ordered(bits: i32) -> i32 {
    bits ^ ((bits >> 31) & i32::MAX)
}

fn nth_least(values: &mut [f32], n: usize) -> f32 {
    *values.select_nth_unstable_by(n, f32::total_cmp).1
}

/// A warning if so many of a run's values were out of range that the ranges do not suit the log.
pub fn clipping(clipped: u64, samples: u64, features: usize) -> Option<Note> {
    // Ranges found in the log itself clip one value in a hundred, and a few more in a short log.
    let features = features as f64;
    let values = samples as f64 * features;
    let ordinary = 0.02 * values + 2.0 * features;
    let share = clipped as f64 / values;
    (clipped as f64 > ordinary.min(0.2 * values)).then(|| {
        Note::warning(format!(
            "{:.1}% of the values lie outside their ranges and were clipped; check the units, \
             then give a wider --range, or tune a profile on data like this",
            100.0 * share
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trimming_agrees_with_sorting() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for length in (1..60).chain([201, 202, 5000]) {
            let mut values: Vec<f32> =
                (0..length).map(|_| random.random_range(-9.0..9.0)).collect();
            let found = trimmed(&values, [BULK_TAIL, TAIL]).unwrap();
            values.sort_by(f32::total_cmp);
            let expected = [BULK_TAIL, TAIL].map(|tail| {
                let cut = ((length - 1) as f64 * tail).ceil() as usize * usize::from(length >= 20);
                Range::new(values[cut], values[length - 1 - cut])
            });
            assert_eq!(found, expected, "{length}");
        }
    }
}
