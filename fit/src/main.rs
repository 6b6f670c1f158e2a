//! The fitter's command: score, search, score again, and write the constants unless they are worse.

use std::{fs, path::PathBuf, process::ExitCode, time::Instant};

use anyhow::{Context, Result, bail, ensure};
use askless_core::adjustable::{COMPILED, CONSTANTS, Values};
use askless_fit::{
    constants, modes::MODES, objective::Objective, report::Report, search::Search,
    streams::Selection,
};
use clap::Parser;

/// Fits the constants of askless's predictors and audit policy to labelled logs.
#[derive(Parser)]
#[command(bin_name = "fit/run")]
struct Args {
    /// Where to write the constants; the core's are in core/src/fitted/values.rs
    #[arg(long, value_name = "FILE.rs")]
    out: Option<PathBuf>,
    /// Writes them even if they score worse than the start on the streams fitted to
    #[arg(long, requires = "out")]
    force: bool,
    /// The constants to fit, by name or as in 'SURE_*' [default: all that the replays read]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    only: Vec<String>,
    /// Starts a constant from another value than the core's; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_delimiter = ',')]
    set: Vec<String>,
    /// The modes to replay each stream in [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = MODES.iter().map(|it| it.name).collect::<Vec<_>>())]
    modes: Vec<String>,
    /// The loss rises by this much for each factor of e in a sample's work
    #[arg(long, value_name = "PRICE", default_value_t = 0.2)]
    work_price: f64,
    /// The scores before and after are means over the seeds from 1 to N, which no search uses
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u16).range(2..=1000))]
    score_seeds: u16,
    /// The threads to use, which change no result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[command(flatten)]
    streams: Selection,
    #[command(flatten)]
    search: Search,
}

fn main() -> ExitCode {
    let Err(error) = Args::parse().run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

impl Args {
    fn run(&self) -> Result<()> {
        self.check()?;
        let (start, chosen) = (self.start()?, self.chosen()?);
        let threads = self.threads.map_or(0, usize::from);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
        let is_wanted = |name| self.modes.is_empty() || self.modes.iter().any(|it| it == name);
        let modes: Vec<_> = MODES.iter().filter(|mode| is_wanted(mode.name)).collect();
        let (fitted, held_out) = self.streams.load()?;
        ensure!(!fitted.is_empty(), "--hold-out leaves no stream to fit to");

        let objective = Objective { streams: &fitted, modes: &modes, work_price: self.work_price };
        let mut reports = vec![Report::new("Fitted", objective, self.score_seeds)];
        if !held_out.is_empty() {
            let objective = Objective { streams: &held_out, ..objective };
            reports.push(Report::new("Held-out", objective, self.score_seeds));
        }
        eprintln!("scoring the starting values");
        reports.iter_mut().try_for_each(|report| report.add(&start))?;
        let mut values = start;
        if self.search.generations > 0 {
            values = self.fit(&objective, &start, chosen, &reports[0])?;
            eprintln!("scoring the fitted values");
            reports.iter_mut().try_for_each(|report| report.add(&values))?;
        }

        println!(
            "Questions for each 100 labels, or in the mode budget the per cent unlabeled plus one,\n\
             and search work for each sample, over {} seeds.",
            self.score_seeds
        );
        reports.iter().for_each(|report| print!("\n{report}"));
        print_changes(&start, &values);
        self.write(&values, &reports)
    }

    /// Finds the mistakes that would otherwise show only after the search.
    fn check(&self) -> Result<()> {
        ensure!((0.0..=10.0).contains(&self.work_price), "--work-price must be from 0 to 10");
        let Some(out) = &self.out else {
            ensure!(self.search.generations == 0, "give --out, or --generations 0 only to score");
            return Ok(());
        };
        let is_source = out.extension().is_some_and(|it| it == "rs") && !out.is_dir();
        ensure!(is_source, "--out must name a file that ends in .rs, not {}", out.display());
        ensure!(out.with_file_name(".").is_dir(), "the folder of {} does not exist", out.display());
        Ok(())
    }

    fn start(&self) -> Result<Values> {
        let mut values = COMPILED;
        for setting in &self.set {
            let pair = setting.split_once('=');
            let (name, value) = pair.with_context(|| format!("--set {setting} needs =VALUE"))?;
            constants::set(&mut values, name, value)?;
        }
        Ok(values)
    }

    /// The indices of the constants that `--only` names, in order.
    fn chosen(&self) -> Result<Vec<usize>> {
        let named = self.only.iter().map(|pattern| constants::matching(pattern));
        let named = named.collect::<Result<Vec<_>>>()?.concat();
        Ok((0..CONSTANTS.len()).filter(|index| named.is_empty() || named.contains(index)).collect())
    }

    fn fit(
        &self,
        objective: &Objective<'_>,
        start: &Values,
        chosen: Vec<usize>,
        scores: &Report<'_>,
    ) -> Result<Values> {
        // A constant that has no effect on the loss would only drift at random.
        let (free, unread): (Vec<_>, Vec<_>) = chosen.iter().partition(|&&it| scores.reads(it));
        if !unread.is_empty() {
            let names: Vec<_> = unread.iter().map(|&it: &usize| CONSTANTS[it].name).collect();
            eprintln!("not fitted, because no replay reads them: {}", names.join(", "));
        }
        ensure!(!free.is_empty(), "no constant is left to fit; change --only or --modes");
        eprintln!("fitting {} of {} constants", free.len(), CONSTANTS.len());
        let (began, generations) = (Instant::now(), self.search.generations);
        self.search.run(objective, &scores.starting_costs(), start, &free, |generation, rise| {
            let left = (began.elapsed() / generation * (generations - generation)).as_secs();
            eprintln!("generation {generation} of {generations}: best loss {rise:+.4} against the start, {left} s left");
        })
    }

    fn write(&self, values: &Values, reports: &[Report<'_>]) -> Result<()> {
        let Some(out) = &self.out else { return Ok(()) };
        let is_worse = |report: &Report<'_>| report.change().is_some_and(|(rise, _)| rise > 0.0);
        if is_worse(&reports[0]) {
            const WORSE: &str = "the fitted values score worse than the start";
            if !self.force {
                bail!("{WORSE}, so nothing is written; search for longer, or give --force");
            }
            eprintln!("warning: {WORSE}");
        }
        if reports.get(1).is_some_and(is_worse) {
            eprintln!(
                "warning: on the held-out streams, the fitted values score worse than the start"
            );
        }
        fs::write(out, constants::source(values)).with_context(|| out.display().to_string())?;
        eprintln!("wrote {}", out.display());
        Ok(())
    }
}

fn print_changes(start: &Values, fitted: &Values) {
    if start != fitted {
        println!("\n## Changed constants\n");
    }
    for ((constant, &before), &after) in CONSTANTS.iter().zip(start).zip(fitted) {
        if before != after {
            let [before, after] = [before, after].map(|it| constants::decimal(constant, it));
            println!("- {}: {before} -> {after}", constant.name);
        }
    }
}
