//! `askless replay`.

use std::{path::PathBuf, process::ExitCode};

use askless::{
    Result,
    learn::Learner,
    log::{Labels, Source},
    output::AtomicFile,
    replay::{Lesson, Plan},
};

use crate::{
    curve::STEPS,
    input::{self, InputArgs},
    labeler::{LabelerArgs, share},
    outputs, terminal,
};

const EXAMPLES: &str = "\
Examples:
  askless replay walk.csv
  askless replay walk.csv --promise average --epsilon 0.02 --report run.html
  askless replay raw.csv --window 100 --hop 10 --out labelled.csv
  askless replay walk.csv --sweep";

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
    let (written, read) = (options.out.iter().chain(&options.report), labeler.profile.iter());
    let said = outputs::check(written, Some(&source), read.chain(&options.test), options.json)?;
    let report = options.report.as_deref().map(AtomicFile::create).transpose()?;
    let (mut log, profile) = labeler.open(input, source, Labels::Required)?;
    let layout = Some((profile.features.as_slice(), profile.window));
    let test =
        test.map(|test| input::table(&mut input.log(test, Labels::Sparse, layout)?)).transpose()?;

    let mut plan = Plan::new(profile, labeler.fixed_seed());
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
        return said.print(&sweep, &sweep).map(|()| ExitCode::SUCCESS);
    }
    let lesson =
        test.as_ref().map(|test| Lesson::new(options.learn.unwrap_or(Learner::Nearest(1)), test));
    let mut summary = plan.run(&mut log, options.out.as_deref(), lesson, &progress)?;
    drop(bar);
    input::tell(summary.notes.iter().cloned());
    report.map(|file| summary.page()?.save_to(file)).transpose()?;
    summary.commit()?;
    said.print(&summary, &summary).map(|()| ExitCode::SUCCESS)
}
