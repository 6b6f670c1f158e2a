//! Questions, wrong labels and time of each whole-file procedure, on labelled logs.
//!
//!     cargo run --release --example bench_batch -- EPSILON FILE...

use std::{env, path::PathBuf, time::Instant};

use askless::{
    Error, Result,
    batch::{Batch, Procedure},
    log::{Labels, ReadOptions, Source},
    output::Table,
    samples::Log,
};
use askless_core::{Delta, Epsilon, Label};

const SEEDS: u64 = 5;

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let epsilon = arguments.next().and_then(|text| text.parse().ok());
    let epsilon = Epsilon::new(epsilon.ok_or_else(|| Error::input("usage: EPSILON FILE..."))?)?;
    let mut results = Table::new(["file", "method", "asked", "wrong", "ms", "growth rate"]);
    for path in arguments.map(PathBuf::from) {
        let source = Source::open(std::slice::from_ref(&path))?;
        let table =
            Log::new(source, ReadOptions::new(Labels::Required), None).samples()?.table()?;
        let points = &table.points(&table.ranges())?;
        let truth = |row| table.class(row).map(|class| Label::new(class.get()));
        for &procedure in Procedure::ALL {
            let (start, mut asked, mut wrong, mut growth) = (Instant::now(), 0, 0, None);
            for seed in 0..SEEDS {
                let batch = Batch::new(procedure, epsilon, Delta::DEFAULT, seed);
                let labeling = batch.label(points, &[], |question| Ok(truth(question.row)))?;
                let outcomes = labeling.outcomes().iter().enumerate();
                wrong += outcomes.filter(|(row, outcome)| outcome.label() != truth(*row)).count();
                asked += labeling.asked();
                growth = labeling.growth_rate();
            }
            let share = |count| {
                format!("{:.1}%", 100.0 * count as f64 / (SEEDS as f64 * table.len() as f64))
            };
            results = results.row([
                path.file_name().unwrap_or_default().display().to_string(),
                procedure.to_string(),
                share(asked),
                share(wrong),
                (start.elapsed() / SEEDS as u32).as_millis().to_string(),
                growth.map_or(String::new(), |rate| format!("{rate:.1}")),
            ]);
        }
    }
    println!("{results}");
    Ok(())
}
