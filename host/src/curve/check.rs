//! Compares the core's online counters with the plain reference.

use askless_core::{
    Label,
    kernel::{Family, Kernel, Kernels},
    pairs::{CounterSettings, Counters},
};

use crate::{
    Result,
    profile::{Candidate, Candidates},
    reference::lipschitz,
};

/// A labelled point with its sample's number.
type Record = ((Vec<u8>, u64), Label);

/// What [`check_counters`] found.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct CounterCheck {
    /// The points that were counted.
    pub points: usize,
    /// The counts that were compared: one for each kernel and scale.
    pub counts: usize,
    /// Those that differ.
    pub mismatches: usize,
    /// The earliest difference, in words.
    pub first_difference: Option<String>,
    /// The sample at which the store was full, after which counts are estimates.
    pub filled_at: Option<u64>,
}

/// Feeds labelled points, each with its sample's number, to online counters until their store is
/// full, and compares every count with the reference's on the same points.
///
/// Without `kernels` it takes one kernel of each family and a mixture.
pub fn check_counters<P: AsRef<[u8]>>(
    kernels: Kernels<'_>,
    settings: &CounterSettings,
    answers: impl IntoIterator<Item = (u64, P, Label)>,
) -> Result<CounterCheck> {
    let capacity = usize::from(settings.points);
    let records: Vec<Record> = (answers.into_iter().take(capacity))
        .map(|(sample, point, label)| ((point.as_ref().to_vec(), sample), label))
        .collect();
    let stock = one_of_each(records.first().map_or(1, |((point, _), _)| point.len()))?;
    let kernels = if kernels.is_empty() { stock.core() } else { kernels };

    let mismatches = differences(kernels, settings, &records)?.len();
    let mut first_difference = None;
    for end in (1..=records.len()).filter(|_| mismatches > 0) {
        if let Some(what) = differences(kernels, settings, &records[..end])?.first() {
            first_difference = Some(format!("at sample {}, {what}", records[end - 1].0.1));
            break;
        }
    }
    Ok(CounterCheck {
        points: records.len(),
        counts: kernels.len() * usize::from(settings.scales),
        mismatches,
        first_difference,
        filled_at: records.last().filter(|_| records.len() == capacity).map(|record| record.0.1),
    })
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
    records: &[Record],
) -> Result<Vec<String>> {
    let mut memory = vec![0; settings.words(kernels.len(), kernels.features())];
    let mut counters = Counters::new(settings, kernels, 0, &mut memory, 0)?;
    for ((point, sample), label) in records {
        counters.record(point, *label, *sample)?;
    }
    let task: Vec<(usize, Label)> = records.iter().map(|record| record.1).enumerate().collect();
    let mut found = Vec::new();
    for (index, kernel) in kernels.iter().enumerate() {
        let between = |((a, now), _): &Record, ((b, then), _): &Record| {
            let counted = now.abs_diff(*then) >= settings.gap.into();
            if counted { plain_distance(&kernel, a, b) } else { f64::INFINITY }
        };
        let earlier =
            |row| records[..row].iter().map(|other| between(&records[row], other)).collect();
        let distances: Vec<Vec<f64>> = (0..records.len()).map(earlier).collect();
        for count in counters.counts(index) {
            let lambda = count.scale.lambda();
            let plain = lipschitz::pairs(&task, lambda, |&a, &b| distances[a.max(b)][a.min(b)]);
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

/// The induced distance straight from a kernel's coefficients, with none of the core's arithmetic.
fn plain_distance(kernel: &Kernel<'_>, a: &[u8], b: &[u8]) -> f64 {
    let steps: Vec<f64> =
        a.iter().zip(b).map(|(&a, &b)| (f64::from(a) - f64::from(b)) / 256.0).collect();
    let mut squared = 0.0;
    for term in kernel.terms() {
        let coefficients: Vec<f64> = term.coefficients().collect();
        let sum = |row: &[f64], of: fn(f64) -> f64| -> f64 {
            row.iter().zip(&steps).map(|(coefficient, &step)| coefficient * of(step)).sum()
        };
        let own = match term.family() {
            Family::Linear => sum(&coefficients, |step| step * step),
            Family::Gaussian => -2.0 * (-sum(&coefficients, |step| step * step)).exp_m1(),
            Family::Laplacian => -2.0 * (-sum(&coefficients, f64::abs)).exp_m1(),
            _ => coefficients.chunks(steps.len()).map(|row| sum(row, |step| step).powi(2)).sum(),
        };
        squared += term.share() * own;
    }
    squared.sqrt()
}
