//! The core's pair counters, beside a plain count of all pairs.

use askless_core::{
    Label,
    kernel::{Family, Kernel, Kernels},
    pairs::{CounterSettings, Counters},
    pipeline::Profile,
};
use serde::Serialize;

use super::{Findings, rows::LabelledPoint};
use crate::{
    Result,
    profile::{Candidate, Candidates},
    reference::lipschitz,
};

/// The reference takes every pair at every scale, so the counters store no more points than this.
const MOST_POINTS: u16 = 1024;
/// The points of the counters that are checked where the profile has none.
const STOCK_POINTS: u16 = 256;

/// How the pair counters compared with a count of all pairs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CountersCheck {
    /// The points counted: once the log's first, and once as many from all over it.
    pub points: u64,
    /// The counts compared each time: one for each kernel and scale.
    pub counts: u64,
    /// The sample, from 1, that filled the store. After it the counts are estimates.
    pub filled_at: Option<u64>,
    /// How they differed.
    #[serde(flatten)]
    pub findings: Findings,
}

/// A sample with its number, from 1.
type NumberedPoint<'a> = (u64, &'a LabelledPoint);

/// Fills the counters' store twice, and compares every count with the reference's. A profile
/// without kernels gets one of each family and a mixture.
pub(super) fn check(profile: &Profile<'_>, samples: &[LabelledPoint]) -> Result<CountersCheck> {
    let mut settings = profile.counters.unwrap_or_default();
    let capacity = profile.counters.map_or(STOCK_POINTS, |own| own.points);
    settings.points = capacity.min(MOST_POINTS);
    let stock = one_of_each(profile.ranges.len())?;
    let kernels = if profile.kernels.is_empty() { stock.core() } else { profile.kernels };

    let room = usize::from(settings.points);
    let every =
        |step| (1..).zip(samples).step_by(step).take(room).collect::<Vec<NumberedPoint<'_>>>();
    // A log in time order starts with one class, which leaves half of the counts at zero.
    let (first, spread) = (every(1), every((samples.len() / room).max(1)));
    let mut findings = Findings::default();
    for records in [&first, &spread] {
        let mismatches = differences(kernels, &settings, records)?.len() as u64;
        if mismatches > 0 {
            findings.merge(mismatches, first_difference(kernels, &settings, records)?);
        }
    }
    Ok(CountersCheck {
        points: first.len() as u64,
        counts: kernels.len() as u64 * u64::from(settings.scales),
        filled_at: (first.len() == usize::from(capacity)).then_some(capacity.into()),
        findings,
    })
}

fn first_difference(
    kernels: Kernels<'_>,
    settings: &CounterSettings,
    records: &[NumberedPoint<'_>],
) -> Result<Option<String>> {
    for (index, (number, _)) in records.iter().enumerate() {
        if let Some(what) = differences(kernels, settings, &records[..=index])?.first() {
            return Ok(Some(format!("the pair counters: at sample {number}, {what}")));
        }
    }
    Ok(None)
}

fn one_of_each(features: usize) -> Result<Candidates> {
    let row = |sign: f64| (0..features).map(move |axis| sign.powi(axis as i32));
    let projection = row(1.0).chain(row(-1.0)).collect();
    let mut list = vec![Candidate::new("projection", Family::Projection, projection)];
    for text in ["linear", "gaussian", "laplacian:0.5", "linear:0.5+gaussian:2"] {
        list.push(text.parse()?);
    }
    Candidates::new(list, features)
}

fn differences(
    kernels: Kernels<'_>,
    settings: &CounterSettings,
    records: &[NumberedPoint<'_>],
) -> Result<Vec<String>> {
    let mut memory = vec![0; settings.words(kernels.len(), kernels.features())];
    let mut counters = Counters::new(settings, kernels, 0, &mut memory, 0)?;
    for (number, sample) in records {
        counters.record(&sample.point, sample.label, *number)?;
    }
    let task: Vec<(usize, Label)> =
        records.iter().map(|record| record.1.label).enumerate().collect();
    let mut found = Vec::new();
    for (index, kernel) in kernels.iter().enumerate() {
        let between = |(now, a): &NumberedPoint<'_>, (then, b): &NumberedPoint<'_>| {
            let counted = now.abs_diff(*then) >= settings.gap.into();
            if counted { squared_distance(&kernel, &a.point, &b.point) } else { f64::INFINITY }
        };
        let earlier =
            |row| records[..row].iter().map(|other| between(&records[row], other)).collect();
        let distances: Vec<Vec<f64>> = (0..records.len()).map(earlier).collect();
        for count in counters.counts(index) {
            // Squares are compared, because a root can round a pair up to the scale.
            let (lambda, squared) = (count.scale.lambda(), count.scale.squared());
            let plain = lipschitz::pairs(&task, squared, |&a, &b| distances[a.max(b)][a.min(b)]);
            if (plain.close, plain.mixed) != (count.close.into(), count.different.into()) {
                found.push(format!(
                    "kernel {index} has {} pairs within {lambda}, {} of them with different labels; \
                     the reference has {} and {}",
                    count.close, count.different, plain.close, plain.mixed
                ));
            }
        }
    }
    Ok(found)
}

/// Straight from a kernel's coefficients, with none of the core's arithmetic.
fn squared_distance(kernel: &Kernel<'_>, a: &[u8], b: &[u8]) -> f64 {
    let steps: Vec<f64> =
        a.iter().zip(b).map(|(&a, &b)| (f64::from(a) - f64::from(b)) / 256.0).collect();
    // 2 − 2 exp(−t) rounds to 2 but never reaches it. The counters know that of a lone term.
    let most = if kernel.terms().count() == 1 { 2f64.next_down() } else { 2.0 };
    let saturated = |t: f64| (-2.0 * (-t).exp_m1()).min(most);
    let mut squared = 0.0;
    for term in kernel.terms() {
        let coefficients: Vec<f64> = term.coefficients().collect();
        let sum = |row: &[f64], of: fn(f64) -> f64| -> f64 {
            row.iter().zip(&steps).map(|(coefficient, &step)| coefficient * of(step)).sum()
        };
        let own = match term.family() {
            Family::Linear => sum(&coefficients, |step| step * step),
            Family::Gaussian => saturated(sum(&coefficients, |step| step * step)),
            Family::Laplacian => saturated(sum(&coefficients, f64::abs)),
            _ => coefficients.chunks(steps.len()).map(|row| sum(row, |step| step).powi(2)).sum(),
        };
        squared += term.share() * own;
    }
    squared
}

#[cfg(test)]
mod tests {
    use askless_core::{Settings, pipeline::Range};
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    const RANGES: [Range; 5] = [Range::new(0.0, 1.0); 5];

    fn samples() -> [LabelledPoint; 100] {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
        [(); 100].map(|()| LabelledPoint {
            point: random.random::<[u8; 5]>().into(),
            label: Label::new(random.random_range(0..4)),
        })
    }

    #[test]
    fn the_check_stops_where_the_store_fills() {
        let mut profile = Profile::new(Settings::new(5), &RANGES);
        let settings = profile.counters.insert(CounterSettings::new());
        (settings.points, settings.gap) = (40, 3);

        let full = check(&profile, &samples()).unwrap();
        assert_eq!((full.points, full.counts, full.filled_at), (40, 100, Some(40)));
        assert_eq!(full.findings, Findings::default());
        let short = check(&profile, &samples()[..9]).unwrap();
        assert_eq!((short.points, short.filled_at), (9, None));
    }

    #[test]
    fn pairs_at_which_a_kernel_saturates_are_no_mismatch() {
        let steep = ["gaussian:50", "laplacian:25", "gaussian:50+laplacian:25"];
        let kernels = Candidates::new(steep.map(|text| text.parse().unwrap()), 5).unwrap();
        let mut profile = Profile::new(Settings::new(5), &RANGES);
        profile.kernels = kernels.core();
        assert_eq!(check(&profile, &samples()).unwrap().findings, Findings::default());
    }
}
