//! Times the exact pair counts of a labelled log's raw features, taken as one task, and prints JSON.
//!
//!     cargo run --release --example bench_pairs -- FILE [LAMBDA,LAMBDA,...]

use std::time::Instant;

use askless::{
    Error, Result,
    curve::{Labelled, count_pairs},
    log::{Labels, ReadOptions, Source},
    profile::{Candidate, Candidates},
    samples::Log,
};
use clap::Parser;
use serde_json::json;

#[derive(Parser)]
struct Args {
    /// A labelled log
    file: std::path::PathBuf,
    /// The distances at which to count
    #[arg(value_delimiter = ',', default_value = "0.125,0.25,0.5,1,2,4,8,16,32,64,128,256")]
    lambda: Vec<f64>,
    /// How often to count; the quickest run is reported
    #[arg(long, default_value_t = 5)]
    runs: u32,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let options = ReadOptions::new(Labels::Required);
    let table = Log::new(Source::open(&[args.file])?, options, None).samples()?.table()?;
    let kernels = Candidates::new([Candidate::euclidean()], table.width())?;
    let kernel = kernels.core().get(0).expect("the list has one kernel");
    let labelled = |(point, class): (_, Option<askless::log::ClassId>)| {
        Some(Labelled { point, class: class?.index() as u8, time: 0 })
    };
    let task: Vec<Labelled<'_>> = table.iter().filter_map(labelled).collect();

    let runs = (0..args.runs).map(|_| {
        let start = Instant::now();
        let counts = count_pairs(&task, &kernel, &args.lambda, 0, &|_| ());
        (start.elapsed(), counts)
    });
    let (time, counts) = runs.min_by_key(|run| run.0).ok_or(Error::input("--runs cannot be 0"))?;
    let result = json!({
        "samples": task.len(),
        "features": table.width(),
        "threads": rayon::current_num_threads(),
        "seconds": time.as_secs_f64(),
        "pairs": counts.pairs,
        "lambda": args.lambda,
        "close": counts.close,
        "different": counts.different,
    });
    println!("{result}");
    Ok(())
}
