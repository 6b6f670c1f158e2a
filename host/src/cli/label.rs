//! `askless label`.

pub(crate) mod answers;
mod horizon;
mod keyboard;
mod keys;
mod plot;
mod program;
mod prompt;
mod show;
mod time;
mod view;

use std::path::{Path, PathBuf};

use self::answers::{JournalArgs, OracleArgs};
pub(crate) use self::{program::ProgramWithBar, prompt::Prompt, time::Timing};
use super::{
    input::{self, InputArgs},
    labeler::LabelerArgs,
    outputs,
    run_args::RunArgs,
    terminal,
};
use crate::{
    Error, Result,
    label::{Halt, Oracle, Plan, Question, Reply, Session},
    log::{Labels, Source},
    output::{AtomicFile, STDOUT, is_stdout, path_name},
    samples::Log,
};

const EXAMPLES: &str = "\
Examples:
  askless label walk.csv --out labelled.csv
  askless label walk.csv --out labelled.csv --oracle 'python3 ask.py' --report run.html
  askless label raw.csv --window 100 --hop 10 --classes rest,walk --out labelled.csv
  askless label walk.csv --rate 50 --show ./seek --out labelled.csv
  askless label wrist.csv --protect fall:20% --horizon none --out labelled.csv
  zcat big.csv.gz | askless label - --range -2:2 --oracle ./ask --out labelled.csv";

/// Label a log, asking a person or a program about few of its rows
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Logs, a folder of them, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where to write the rows, with the columns "assigned" and "source" added
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    oracle: OracleArgs,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    resume: ResumeArgs,
    #[command(flatten)]
    labeler: LabelerArgs,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Stopping and resuming")]
struct ResumeArgs {
    #[command(flatten)]
    journal: JournalArgs,
    /// Take back the journal's last answer first
    #[arg(long)]
    undo: bool,
    /// Ask nothing, and write the labels that the answers so far give
    #[arg(long)]
    partial: bool,
}

/// Returns the exit status.
pub(crate) fn run(args: Args) -> Result<u8> {
    let journal = args.resume.journal.path(&args.out)?;
    let source = args.source()?;
    let written = [&args.out, &journal].into_iter().chain(&args.run.report);
    let read = args.labeler.profile.iter().chain(&args.run.test);
    let printer = outputs::check(written, Some(&source), read, args.run.json)?;
    let report = args.run.report.as_deref().map(AtomicFile::create).transpose()?;

    let (log, plan) = args.plan(source, &journal)?;
    let mut oracle = args.oracle(&log, &plan)?;
    let mut session = terminal::while_showing("checking", || Session::open(log, plan, &journal))?;
    input::tell(session.notes().iter().cloned());
    args.resume.begin(&mut session, &journal)?;

    let result = session.run((!args.resume.partial).then_some(&mut *oracle), &args.out);
    drop(oracle);
    let result = result.map_err(|error| answers::reassure(error, &journal, session.answers()));
    let Some(summary) = result? else {
        terminal::note(format!("stopped; {}", answers::saved(&journal)));
        // So `label && tune` stops at a quit.
        return Ok(terminal::INTERRUPTED);
    };
    input::tell(summary.notes.iter().cloned());
    report.map(|file| summary.page()?.save_to(file)).transpose()?;
    let out = if is_stdout(&args.out) { STDOUT.into() } else { path_name(&args.out) };
    printer.print(format!("{summary}\n\nwrote {out}"), &summary)?;
    Ok(0)
}

impl Args {
    /// A pipe is labelled as it comes, unless the ranges, the method or a model need all of it first.
    fn source(&self) -> Result<Source> {
        let has_ranges = self.labeler.profile.is_some() || self.input.has_range();
        if has_ranges && self.labeler.procedure().is_none() && self.run.test.is_none() {
            Source::streaming(&self.files)
        } else {
            Source::open(&self.files)
        }
    }

    fn plan(&self, source: Source, journal: &Path) -> Result<(Log, Plan)> {
        // The command that made a journal resumes it, whatever the default was then. A profile
        // leaves nothing to the default.
        let has_default = self.labeler.profile.is_none();
        let input = self
            .input
            .timing_rows()
            .or_label_at(|| has_default.then(|| Session::label_at_of(journal))?)
            .or_features(has_default.then(|| Session::features_of(journal)).flatten(), &source);
        let (mut log, profile) = self.labeler.open(&input, source, Labels::Given)?;
        input::tell(log.samples()?.notes());
        let test = self.run.test(&self.input, &profile)?;
        let keep_answers = self.resume.journal.keep_answers;
        let mut plan = self.labeler.label_plan(profile, self.run.per_task, keep_answers);
        (plan.test, plan.learner) = (test, self.run.learn);
        self.oracle.apply(&mut plan);
        if self.labeler.modes.horizon.is_none() {
            let is_for_person = self.oracle.command.is_none() && Prompt::terminal().is_some();
            horizon::choose(&mut plan, &log, journal, is_for_person);
        }
        Ok((log, plan))
    }

    fn oracle(&self, log: &Log, plan: &Plan) -> Result<Box<dyn Oracle>> {
        let timing = || Timing::new(Some(log), self.input.rate(&plan.profile));
        match (&self.oracle.command, Prompt::terminal()) {
            (Some(command), _) => {
                let program = ProgramWithBar::new(command, !is_stdout(&self.out), Halt::default());
                let oracle = self.oracle.showing(Box::new(program), timing);
                // Only a person looks at earlier rows, or takes an answer back.
                log.source().stop_recording();
                oracle
            }
            (None, Some(term)) => {
                let prompt =
                    Prompt::new(term, Some(log), &plan.profile, timing()?, Halt::default());
                self.oracle.showing(Box::new(prompt?), timing)
            }
            (None, None) => Ok(Box::new(Nobody)),
        }
    }
}

impl ResumeArgs {
    /// Takes back an answer if told to, and says where the run stands.
    fn begin(&self, session: &mut Session, journal: &Path) -> Result<()> {
        if self.undo {
            let nothing =
                || Error::input(format!("{}: there is no answer to take back", path_name(journal)));
            let row = session.undo()?.ok_or_else(nothing)?;
            terminal::note(format!("took back the answer about row {row}"));
        }
        answers::tell_start(journal, session.answers());
        Ok(())
    }
}

/// Stands in where there is neither a program nor a terminal: a finished journal needs no more.
struct Nobody;

impl Oracle for Nobody {
    fn ask(&mut self, _: &Question) -> Result<Reply> {
        Err(Error::input(
            "there is no terminal at which to ask; run this in one, or let a program answer with \
             --oracle CMD",
        ))
    }
}
