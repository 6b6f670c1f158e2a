//! `askless replay`.

use std::path::PathBuf;

use super::{
    input::{self, InputArgs},
    labeler::{LabelerArgs, share},
    outputs,
    run_args::RunArgs,
    terminal,
};
use crate::{
    Result,
    log::{Labels, Source},
    output::AtomicFile,
    profile::Profile,
    replay::{Lesson, Plan},
};

const EXAMPLES: &str = "\
Examples:
  askless replay walk.csv
  askless replay walk.csv --promise average --epsilon 0.02 --report run.html
  askless replay raw.csv --window 100 --hop 10 --bands auto --out labelled.csv
  askless replay walk.csv --delay 25 --follow --horizon all
  askless replay falls.csv --protect fall:20% --budget 20/2000
  askless replay walk.csv --sweep";

/// Stream a labelled log through a labeler, with its labels as the oracle
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Labelled logs, a folder of them, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    options: ReplayArgs,
}

#[derive(clap::Args)]
pub(crate) struct ReplayArgs {
    /// Write the rows with the columns "assigned" and "source" added
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    delay: DelayArgs,
    /// Try several ε and sizes of memory, beside the baselines
    #[arg(long, conflicts_with_all = ["out", "test"])]
    sweep: bool,
    #[command(flatten)]
    labeler: LabelerArgs,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(clap::Args)]
pub(crate) struct DelayArgs {
    /// Let each answer come N samples late, with tickets to match
    #[arg(long, value_name = "N", default_value_t = 0)]
    delay: u32,
    /// Let each answer go missing with this chance
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, allow_negative_numbers = true, value_parser = |text: &str| share(text, Ok))]
    drop: f64,
}

impl DelayArgs {
    /// How to replay a log with `profile`, for an oracle with these failings.
    pub(crate) fn plan(&self, profile: Profile, labeler: &LabelerArgs, per_task: bool) -> Plan {
        let mut plan = Plan::new(profile, labeler.fixed_seed());
        (plan.procedure, plan.per_task) = (labeler.procedure(), per_task);
        (plan.delay, plan.drop) = (self.delay, self.drop);
        plan.await_answers();
        plan.profile.settings.tickets = labeler.tickets.unwrap_or(plan.profile.settings.tickets);
        plan
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    replay(Source::open(&args.files)?, &args.options)
}

pub(crate) fn replay(source: Source, options: &ReplayArgs) -> Result<()> {
    let ReplayArgs { out, run, labeler, input, .. } = options;
    let (written, read) = (out.iter().chain(&run.report), labeler.profile.iter().chain(&run.test));
    let printer = outputs::check(written, Some(&source), read, run.json)?;
    let report = run.report.as_deref().map(AtomicFile::create).transpose()?;
    let (mut log, profile) = labeler.open(input, source, Labels::Required)?;
    let test = run.test(input, &profile)?;

    let plan = options.delay.plan(profile, labeler, run.per_task);

    if options.sweep {
        let table = input::table(&mut log)?;
        let sweep = terminal::with_progress("replaying", |progress| plan.sweep(&table, progress))?;
        report.map(|file| sweep.page(log.source().name()).save_to(file)).transpose()?;
        return printer.print(&sweep, &sweep);
    }
    let lesson = test.as_ref().map(|test| Lesson::new(run.learn, test));
    let mut summary = terminal::with_progress("replaying", |progress| {
        plan.run(&mut log, out.as_deref(), lesson, progress)
    })?;
    input::tell(summary.notes.iter().cloned());
    report.map(|file| summary.page()?.save_to(file)).transpose()?;
    summary.commit()?;
    printer.print(&summary, &summary)
}
