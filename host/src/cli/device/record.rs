//! `askless device run`.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use askless_core::{
    Settings,
    wire::{Oracle, Setup, Source},
};

use super::{connect::keep_unopened_save, lines::Lines, setup::SetupArgs, status::joined_part};
use crate::{
    Error, Result,
    board::{BoardRun, Device, LogJob, Recorded, SensorJob},
    cli::{
        input::{self, InputArgs},
        label::{
            ProgramWithBar, Prompt, Timing,
            answers::{self, JournalArgs, OracleArgs},
        },
        outputs,
        terminal::{self, interrupt},
    },
    label::{self, Halt, Plan},
    log::Labels,
    output::{is_stdout, path_name},
    profile::{Horizon, Profile},
    samples::Log,
};

#[derive(clap::Args)]
#[command(
    after_help = "Answer as in `askless label`, or pipe in one class a line. Ctrl-C ends the run and keeps all.
A board that has no labeler is configured first; one that runs the profile goes on with it.

Examples:
  askless device run walk.csv --port /dev/ttyACM0 --profile watch.toml --out labelled.csv --oracle ./ask
  askless device run --board mps2 --sensor 500 --profile room.toml --out room.csv"
)]
pub(super) struct Args {
    /// A log to send as the board's samples [default: the board reads its sensor]
    files: Vec<PathBuf>,
    /// The profile that the board runs. New classes are added to it
    #[arg(long, value_name = "FILE")]
    profile: PathBuf,
    /// Where to write the stream, with the columns `assigned` and `source`
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// End after so many samples
    #[arg(long, value_name = "N")]
    samples: Option<u64>,
    /// Print the counts as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    oracle: OracleArgs,
    #[command(flatten)]
    journal: JournalArgs,
    #[command(flatten)]
    setup: SetupArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub(super) fn run(args: Args, connect: impl FnOnce() -> Result<Device>) -> Result<()> {
    let mut plan = Plan::new(Profile::load(&args.profile)?);
    args.oracle.apply(&mut plan);
    plan.keep_answers = args.journal.keep_answers;
    if args.files.iter().any(|file| file == "-") {
        return Err(Error::input("standard input carries the answers; give the log as a file"));
    }
    let log = (!args.files.is_empty())
        .then(|| args.input.open(&args.files, Labels::Optional, Some(&plan.profile)));
    let log = log.transpose()?;
    let (source, journal) = (log.as_ref().map(Log::source), args.journal.path(&args.out)?);
    let written = [&args.out, &journal, &LogJob::trail_path(&journal)];
    let summary = outputs::check(written, source, [&args.profile], args.json)?;
    if log.is_none() && is_stdout(&args.out) {
        return Err(Error::input("a sensor's recording needs a file; name one in place of -"));
    }
    if log.is_none() && args.input.label_at.is_some() {
        return Err(Error::input(
            "--label-at is for a log; for a sensor, set `label_at` in the profile's [window]",
        ));
    }
    let counts = match log {
        Some(log) => args.send(log, plan, &journal, connect)?,
        None => args.record(plan, &journal, connect)?,
    };
    if counts.missing > 0 {
        terminal::warn(format!(
            "{} readings are missing; the column `reading` shows where",
            counts.missing
        ));
    }
    let Recorded { samples, asked, inferred, joined, unlabeled, promise, .. } = &counts;
    let joined = joined_part(*joined);
    let text = format!(
        "{samples} samples: {asked} asked, {inferred} inferred{joined}, {unlabeled} unlabeled\n{promise}"
    );
    summary.print(text, &counts)
}

impl Args {
    fn send(
        &self,
        log: Log,
        mut plan: Plan,
        journal: &Path,
        connect: impl FnOnce() -> Result<Device>,
    ) -> Result<Recorded> {
        let mut notes = Vec::new();
        let open = || LogJob::open(log, &plan, &self.out, journal, &mut notes);
        let mut job = terminal::while_showing("checking", open)?;
        input::tell(notes);
        let mut device = connect()?;
        let setup = prepare(&mut device, &mut plan.profile, self, job.is_resumed())?;
        answers::tell_start(journal, job.answers());
        let halt = interrupt::halt()?;
        let mut oracle = self.oracle(Some(job.log()), &plan.profile, &halt)?;
        let result = job.run(self.start(&mut device, plan, halt)?, &mut *oracle, &mut |note| {
            input::tell([note])
        });
        let result = result.map_err(|error| answers::reassure(error, journal, job.answers()));
        let counts = result.map_err(|error| advise(error, None))?;
        save(&mut device, setup)?;
        // Such a journal would stand in the way of the next log that is run in this folder.
        if self.journal.is_nameless(&self.out) {
            job.forget();
        } else if counts.is_partial {
            terminal::note(format!("stopped; {}", answers::saved(journal)));
        }
        Ok(counts)
    }

    fn record(
        &self,
        mut plan: Plan,
        journal: &Path,
        connect: impl FnOnce() -> Result<Device>,
    ) -> Result<Recorded> {
        let mut job = SensorJob::open(&plan, &self.out, journal)?;
        let mut device = connect()?;
        let setup = prepare(&mut device, &mut plan.profile, self, false)?;
        let halt = interrupt::halt()?;
        let mut oracle = match setup.oracle {
            Oracle::Link => Some(self.oracle(None, &plan.profile, &halt)?),
            _ if self.oracle.command.is_none() => None,
            _ => return Err(Error::input("the board asks with its buttons; leave out --oracle")),
        };
        let oracle = oracle.as_mut().map(|oracle| &mut **oracle as &mut dyn label::Oracle);
        let result =
            job.run(self.start(&mut device, plan, halt)?, oracle, &mut |note| input::tell([note]));
        let counts = result.map_err(|error| advise(error, Some(&self.out))).inspect_err(|_| {
            if job.answers() > 0 {
                terminal::note(format!("the recording so far is in {}", path_name(&self.out)));
            }
        })?;
        job.forget();
        save(&mut device, setup).map(|()| counts)
    }

    fn start<'a>(&'a self, device: &'a mut Device, plan: Plan, halt: Halt) -> Result<BoardRun<'a>> {
        BoardRun::new(device, plan, &self.profile, self.samples.unwrap_or(u64::MAX), halt)
    }

    fn oracle(
        &self,
        log: Option<&Log>,
        profile: &Profile,
        halt: &Halt,
    ) -> Result<Box<dyn label::Oracle>> {
        let (term, halt) = (Prompt::terminal().filter(|_| io::stdin().is_terminal()), halt.clone());
        let timing = || Timing::new(log, self.input.rate(profile));
        let oracle: Box<dyn label::Oracle> = match (&self.oracle.command, term) {
            (Some(command), _) => {
                Box::new(ProgramWithBar::new(command, log.is_some() && !is_stdout(&self.out), halt))
            }
            (None, Some(term)) => {
                terminal::note("the board learns each answer at once, so none can be taken back");
                Box::new(Prompt::new(term, log, profile, timing()?, halt)?)
            }
            (None, None) => Box::new(Lines::new(profile, halt)),
        };
        self.oracle.showing(oracle, timing)
    }
}

/// Adds what is left to do where suspect answers have reached the board, and a `recording` of it.
fn advise(mut error: Error, recording: Option<&Path>) -> Error {
    if let Error::OutOfStep { what, first_suspect: Some(row) } = &mut error {
        if let Some(out) = recording {
            *what += &format!(". In {}, trust no label from reading {row} on", path_name(out));
        }
        *what += ". The board may have learnt wrong answers: check the profile's classes, and \
                  start it afresh with `askless device configure`";
    }
    error
}

fn save(device: &mut Device, setup: Setup) -> Result<()> {
    setup.save_seconds.map_or(Ok(()), |_| device.save())
}

/// Sees to it that the board runs the profile in a way that suits the run, and never replaces a
/// labeler to that end. A command that `is_resumed` may repeat the flags that configured the board.
fn prepare(
    device: &mut Device,
    profile: &mut Profile,
    args: &Args,
    is_resumed: bool,
) -> Result<Setup> {
    let check = |has_sensor: bool, has_buttons: bool| match (args.files.is_empty(), has_sensor) {
        (true, false) => {
            Err(Error::input("give a log to send, or configure the board with --sensor MS"))
        }
        (false, true) => Err(Error::input("the board is to read its sensor; leave out the log")),
        (false, false) if has_buttons => {
            Err(Error::input("a log's questions cannot go to the buttons"))
        }
        _ => Ok(()),
    };
    if device.status()?.is_none() {
        keep_unopened_save(device)?;
        check(args.setup.sensor.is_some(), args.setup.buttons.is_some())?;
        return args.setup.configure(device, profile, &args.profile);
    }
    let running = with_modes(profile, device.settings()?);
    match device.runs(&running.core()?)? {
        Some(setup) if is_resumed || args.setup == SetupArgs::default() => {
            if args.setup != SetupArgs::default() {
                terminal::note("the board runs on as it was configured, whatever the flags say");
            }
            if overrides(&running.settings, &profile.settings) {
                terminal::warn(
                    "the board was configured with other settings than the profile's, and keeps its own; `askless device status` shows them",
                );
            }
            check(setup.source != Source::Link, setup.oracle != Oracle::Link).map(|()| setup)
        }
        Some(_) => Err(Error::input(
            "the board already runs this profile; leave out the flags that say what it does, or \
             start it afresh with `askless device configure`",
        )),
        None => Err(Error::input(format!(
            "the board runs another profile than {}; replace that with `askless device configure`",
            args.profile.display()
        ))),
    }
}

/// The profile with the settings that the flags of `configure` may have given the `board`.
fn with_modes(profile: &Profile, board: Option<Settings>) -> Profile {
    let mut profile = profile.clone();
    if let Some(Settings { horizon, follow, join, budget, protect, .. }) = board {
        profile.set_horizon(if horizon == 0 { Horizon::None } else { Horizon::Labels(horizon) });
        let own = &mut profile.settings;
        (own.follow, own.join, own.budget, own.protect) = (follow, join, budget, protect);
    }
    profile
}

/// Whether the `board` lacks one of those settings that the `profile` asks for.
fn overrides(board: &Settings, profile: &Settings) -> bool {
    (profile.horizon != 0 && profile.horizon != board.horizon)
        || (profile.follow && !board.follow)
        || (profile.join && !board.join)
        || (profile.budget.is_some() && profile.budget != board.budget)
        || profile.protect.as_slice().iter().any(|it| !board.protect.as_slice().contains(it))
}
