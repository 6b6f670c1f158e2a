//! `askless replay`.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use askless::{
    Error, Result,
    learn::Learner,
    log::{Labels, Source},
    output::AtomicFile,
    replay::{Lesson, Plan},
};

use crate::{
    curve::STEPS,
    input::{self, InputArgs},
    labeler::{LabelerArgs, share},
    terminal,
};

const EXAMPLES: &str = "\
Examples:
  askless replay walk.csv
  askless replay walk.csv --promise average --epsilon 0.02 --report run.html
  askless replay raw.csv --window 100 --hop 10 --out labelled.csv
  askless replay walk.csv --sweep";

/// Replays can be compared with each other unless a seed is given.
const SEED: u64 = 1;

/// Stream a labelled log through a labeler, with its labels as the oracle
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Labelled logs, a folder of them, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Write the rows with the columns "assigned" and "source" added
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write a self-contained HTML report
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Give each task a fresh labeler
    #[arg(long)]
    per_task: bool,
    /// Let each answer come N samples late, with tickets to match
    #[arg(long, value_name = "N", default_value_t = 0)]
    delay: u32,
    /// Let each answer go missing with this chance
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, allow_negative_numbers = true, value_parser = |text: &str| share(text, Ok))]
    drop: f64,
    /// Try several ε and sizes of memory, beside the baselines
    #[arg(long, conflicts_with_all = ["out", "test"])]
    sweep: bool,
    /// Learn a model from the assigned labels, and score it on this log
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// The model: `knn[:K]`, `nn-plal`, `erm[:DEPTH]` or `rlm[:PENALTY]` [default: knn]
    #[arg(long, value_name = "LEARNER", requires = "test")]
    learn: Option<Learner>,
    #[command(flatten)]
    labeler: LabelerArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    replay(Source::open(&args.files)?, &args.options)
}

pub(crate) fn replay(source: Source, options: &Options) -> Result<ExitCode> {
    let Options { labeler, input, .. } = options;
    let test = options.test.as_ref().map(|path| Source::open(&[path])).transpose()?;
    let is_piped = options.check_outputs(&source, test.as_ref())?;
    let report = options.report.as_deref().map(AtomicFile::create).transpose()?;
    let (mut log, profile) = labeler.open(input, source, Labels::Required)?;
    let layout = Some((profile.features.as_slice(), profile.window));
    let test =
        test.map(|test| input::table(&mut input.log(test, Labels::Sparse, layout)?)).transpose()?;

    let mut plan = Plan::new(profile, labeler.seed.unwrap_or(SEED));
    (plan.procedure, plan.per_task) = (labeler.procedure(), options.per_task);
    (plan.delay, plan.drop) = (options.delay, options.drop);
    plan.await_answers();
    plan.profile.settings.tickets = labeler.tickets.unwrap_or(plan.profile.settings.tickets);

    let bar = terminal::progress("replaying", STEPS);
    let progress = |share: f64| bar.set_position((share * STEPS as f64) as u64);
    if options.sweep {
        let sweep = plan.sweep(&input::table(&mut log)?, &progress)?;
        drop(bar);
        report.map(|file| sweep.page(log.source().name()).save_to(file)).transpose()?;
        return options.print(&sweep, is_piped);
    }
    let lesson =
        test.as_ref().map(|test| Lesson::new(options.learn.unwrap_or(Learner::Nearest(1)), test));
    let mut summary = plan.run(&mut log, options.out.as_deref(), lesson, &progress)?;
    drop(bar);
    input::tell(summary.notes.iter().cloned());
    report.map(|file| summary.page()?.save_to(file)).transpose()?;
    summary.commit()?;
    options.print(&summary, is_piped)
}

impl Options {
    /// Refuses outputs that would destroy an input or each other. Tells if one is standard output.
    fn check_outputs(&self, source: &Source, test: Option<&Source>) -> Result<bool> {
        let outputs = || self.out.iter().chain(&self.report);
        let is_profile = |path: &Path| {
            let profile = self.labeler.profile.as_ref().and_then(|it| it.canonicalize().ok());
            profile.is_some() && profile == path.canonicalize().ok()
        };
        let is_input = |path: &&PathBuf| {
            source.holds(path) || test.is_some_and(|test| test.holds(path)) || is_profile(path)
        };
        let is_piped = outputs().any(|path| path == Path::new("-"));
        if let Some(path) = outputs().find(is_input) {
            Err(Error::input(format!("{} is an input; name another output", path.display())))
        } else if self.out.is_some() && self.out == self.report {
            Err(Error::input("--out and --report name the same file"))
        } else if is_piped && self.json {
            Err(Error::input("--json needs standard output to itself; name a file in place of -"))
        } else {
            Ok(is_piped)
        }
    }

    fn print(
        &self,
        result: &(impl std::fmt::Display + serde::Serialize),
        is_piped: bool,
    ) -> Result<ExitCode> {
        match (self.json, is_piped) {
            (true, _) => terminal::print_json(result)?,
            (_, true) => terminal::note(result),
            _ => terminal::print(result)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
