//! What tuning and choosing online save on real data.
//!
//!     cargo run --release --example bench_tune -- FOLDER
//!
//! For each labelled CSV file: how long `tune` takes on all of it, and the questions on the last
//! three quarters with and without a profile tuned on the first. Then the same across the subjects
//! of the bundled smartwatch recording, with twelve columns of junk.

mod junk;

use std::{path::PathBuf, time::Instant};

use askless::{
    Error, Result,
    log::{Labels, ReadOptions, Source},
    profile::{Candidates, Profile},
    replay,
    samples::{Log, Table},
    tune::{self, Options},
};
use askless_core::{Epsilon, Promise, pairs::CounterSettings};
use clap::Parser;
use rayon::prelude::*;

#[derive(Parser)]
struct Args {
    /// Labelled CSV files, or a folder of them
    files: Vec<PathBuf>,
    /// The runs behind each figure
    #[arg(long, default_value_t = 50)]
    seeds: u64,
    /// Use the `average` promise
    #[arg(long)]
    average: bool,
    /// The share of labels that may be wrong
    #[arg(long, default_value_t = 0.05)]
    epsilon: f64,
    /// Leave out the smartwatch recording with junk columns
    #[arg(long)]
    no_junk: bool,
    /// Do not time `tune` on whole files
    #[arg(long)]
    no_time: bool,
}

impl Args {
    /// What `replay` runs without a profile.
    fn defaults(&self, table: &Table) -> Result<Profile> {
        let mut profile = Profile::new(table.feature_names().to_vec(), table.ranges());
        profile.settings.epsilon = Epsilon::new(self.epsilon)?;
        profile.settings.promise = if self.average { Promise::Average } else { Promise::Sure };
        Ok(profile)
    }

    fn tune(&self, table: &Table) -> Result<tune::Tuned> {
        tune::tune(table, &self.defaults(table)?, &Options::default(), &|_| ())
    }

    /// The per cent of `table` that is asked, and its standard error.
    fn asked(&self, profile: &Profile, table: &Table) -> Result<(f64, f64)> {
        let column = |name| table.feature_names().iter().position(|other| other == name);
        let table = table.select(&profile.features.iter().filter_map(column).collect::<Vec<_>>());
        let run = |seed| {
            Ok(100.0 * replay::simulate(profile, &table, seed)?.asked as f64 / table.len() as f64)
        };
        Ok(junk::mean(&(0..self.seeds).into_par_iter().map(run).collect::<Result<Vec<f64>>>()?))
    }

    fn first_quarter(&self, path: &PathBuf) -> Result<()> {
        let (start, options) = (Instant::now(), ReadOptions::new(Labels::Required));
        let table = Log::new(Source::open(&[path])?, options, None).samples()?.table()?;
        let mut seconds = "-".to_owned();
        if !self.no_time {
            self.tune(&table)?;
            seconds = format!("{:.1}", start.elapsed().as_secs_f64());
        }
        let tuned = self.tune(&table.subset(0..table.len() / 4))?;
        let rest = table.subset(table.len() / 4..table.len());
        let (before, after) =
            (self.asked(&self.defaults(&rest)?, &rest)?, self.asked(&tuned.profile, &rest)?);
        let allowed = 1.05 * before.0 + 2.0 * before.1.hypot(after.1);
        println!(
            "| {} | {seconds} | {:.2} ± {:.2} | {:.2} ± {:.2} | {:.2} | {} | {} |",
            path.file_stem().unwrap_or_default().display(),
            before.0,
            before.1,
            after.0,
            after.1,
            after.0 / before.0,
            if after.0 <= allowed { "yes" } else { "NO" },
            if tuned.kept_defaults { "defaults kept" } else { &tuned.best.name },
        );
        Ok(())
    }

    fn junk_columns(&self) -> Result<()> {
        let (clean, junk) = junk::watch()?;
        let half = |table: &Table, which: usize| {
            table.subset(table.task_indices()[5 * which..][..5].concat())
        };
        let (seen, clean, junk) = (half(&junk, 0), half(&clean, 1), half(&junk, 1));
        let mut online = self.defaults(&junk)?;
        online.kernels = Candidates::new(junk::candidates(), junk.width())?;
        online.settings.adapt_weights = false;
        let first_only = online.clone();
        online.counters = Some(CounterSettings::new());

        println!("\n| watch, subjects 6 to 10 | asked, % | over clean |\n|---|---|---|");
        let mut on_clean = None;
        for (name, profile, table) in [
            ("clean", self.defaults(&clean)?, &clean),
            ("with junk", self.defaults(&junk)?, &junk),
            ("with junk, tuned on subjects 1 to 5", self.tune(&seen)?.profile, &junk),
            ("with junk, kept on the first of 8 kernels", first_only, &junk),
            ("with junk, choosing online among the 8", online, &junk),
        ] {
            let (asked, error) = self.asked(&profile, table)?;
            println!(
                "| {name} | {asked:.2} ± {error:.2} | {:.2} |",
                asked / *on_clean.get_or_insert(asked)
            );
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut files = Vec::new();
    for path in &args.files {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let entries =
            path.read_dir().map_err(Error::file(path))?.flatten().map(|entry| entry.path());
        files.extend(entries.filter(|path| path.extension().is_some_and(|end| end == "csv")));
    }
    files.sort();
    println!("| file | tune, s | asked, % | tuned, % | ratio | within 5% + 2 s.e. | profile |");
    println!("|---|---|---|---|---|---|---|");
    files.iter().try_for_each(|path| args.first_quarter(path))?;
    if args.no_junk { Ok(()) } else { args.junk_columns() }
}
