//! The smartwatch recording with junk columns, for the benchmarks of kernel learning.

use askless::{
    Result,
    log::{Labels, ReadOptions, Source},
    profile::Candidate,
    samples::{Log, Table},
};
use askless_core::kernel::Family;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The recording's features, and the junk columns that are added.
const COLUMNS: usize = 12;

/// The recording as it is, and with a column of uniform noise for each feature.
pub(crate) fn watch() -> Result<(Table, Table)> {
    let source = Source::bytes("watch.csv", &include_bytes!("../../data/watch.csv")[..]);
    let clean = Log::new(source, ReadOptions::new(Labels::Required), None).samples()?.table()?;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut widen = |index| {
        let class = clean.class(index).map_or(0, |class| class.index() as u8);
        ([clean.features(index), &random.random::<[f32; COLUMNS]>()].concat(), class)
    };
    let task = |indices: Vec<usize>| indices.into_iter().map(&mut widen).collect::<Vec<_>>();
    let junk = Table::from_tasks(clean.task_indices().into_iter().map(task))?;
    Ok((clean, junk))
}

/// Eight kernels over those columns. Only the sixth has all real features and no junk.
pub(crate) fn candidates() -> [Candidate; 8] {
    // `real` columns are spread over the recording's; `junk` ones are the first of theirs.
    let kernel = |name: &str, real: usize, junk: usize, junk_weight: f64| {
        let real = (0..COLUMNS).map(|column| f64::from(column * real % COLUMNS < real));
        let junk = (0..COLUMNS).map(|column| if column < junk { junk_weight } else { 0.0 });
        Candidate::new(name, Family::Linear, real.chain(junk).collect())
    };
    [
        kernel("all columns", 12, 12, 1.0),
        kernel("junk", 0, 12, 1.0),
        kernel("junk scaled by 10", 0, 12, 100.0),
        kernel("real and half of the junk", 12, 6, 1.0),
        kernel("half of each", 6, 6, 1.0),
        kernel("real", 12, 0, 0.0),
        kernel("real and junk scaled by 2", 12, 12, 4.0),
        kernel("a quarter of each", 3, 3, 1.0),
    ]
}

/// The mean and its standard error.
pub(crate) fn mean(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (mean, (squares / (count * (count - 1.0)).max(1.0)).sqrt())
}
