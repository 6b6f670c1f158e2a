//! Times the default labeler on a log that is already in memory, on one thread, and prints JSON.
//!
//!     cargo run --release --example bench_speed -- FILE

use std::{path::PathBuf, time::Instant};

use askless::{
    Result,
    log::{Labels, ReadOptions, Source},
    profile::Profile,
    replay,
    samples::Log,
};
use clap::Parser;

/// The quickest of this many runs is reported.
const RUNS: usize = 20;

#[derive(Parser)]
struct Args {
    /// A labelled log
    file: PathBuf,
}

fn main() -> Result<()> {
    let (source, options) =
        (Source::open(&[Args::parse().file])?, ReadOptions::new(Labels::Required));
    let table = Log::new(source, options, None).samples()?.table()?;
    let profile = Profile::new(table.feature_names().to_vec(), table.ranges());
    let mut result = serde_json::json!(replay::simulate(&profile, &table, 1)?);
    let mut seconds = f64::INFINITY;
    for _ in 0..RUNS {
        let start = Instant::now();
        replay::simulate(&profile, &table, 1)?;
        seconds = seconds.min(start.elapsed().as_secs_f64());
    }
    result["seconds"] = seconds.into();
    println!("{result}");
    Ok(())
}
