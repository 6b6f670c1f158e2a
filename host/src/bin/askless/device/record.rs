//! `askless device run`.

use std::path::PathBuf;

use askless::{
    Error, Result,
    board::{BoardPromise, BoardRun, Device, Recorded},
    log::Labels,
    output::{self, is_stdout},
    profile::{Horizon, Profile},
    samples::Log,
};
use askless_core::{
    Settings,
    wire::{Oracle, Setup, Source},
};
use serde::Serialize;

use super::{
    connect::keep_unopened_save, person::AtTerminal, setup::SetupArgs, status::joined_part,
};
use crate::{
    input::{self, InputArgs},
    outputs, terminal,
};

#[derive(clap::Args)]
#[command(
    after_help = "Type a class to answer, or nothing to skip. Ctrl-C ends the run and keeps all.
A board that has no labeler is configured first; one that runs the profile goes on with it.

Example:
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
    setup: SetupArgs,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    counts: Recorded,
    promise: String,
}

pub(super) fn run(args: Args, connect: impl FnOnce() -> Result<Device>) -> Result<()> {
    let mut profile = Profile::load(&args.profile)?;
    if args.files.iter().any(|file| file == "-") {
        return Err(Error::input("standard input carries the answers; give the log as a file"));
    }
    let log = (!args.files.is_empty())
        .then(|| args.input.open(&args.files, Labels::Optional, Some(&profile)));
    let log = log.transpose()?;
    let source = log.as_ref().map(Log::source);
    let summary = outputs::check([&args.out], source, [&args.profile], args.json)?;
    if log.is_none() && is_stdout(&args.out) {
        return Err(Error::input("a sensor's recording needs a file; name one in place of -"));
    }
    if log.is_none() && args.input.label_at.is_some() {
        return Err(Error::input(
            "--label-at is for a log; for a sensor, set `label_at` in the profile's [window]",
        ));
    }
    let mut device = connect()?;
    let setup = prepare(&mut device, &mut profile, &args)?;
    // Firmware that cannot say has none of the settings that flags or a restart could change.
    let promise = BoardPromise::read(&mut device)?.map_or_else(
        || output::promise(&profile.settings, &profile.classes),
        |promise| promise.sentence(&profile.classes),
    );
    let (mut person, limit) = (AtTerminal::new()?, args.samples.unwrap_or(u64::MAX));
    let run = BoardRun::new(&mut device, &mut person, profile, &args.profile, limit)?;
    let counts = match log {
        Some(mut log) => {
            input::check(&mut log)?;
            run.send(&mut log, &args.out)?
        }
        None => run.record(setup.oracle, &args.out)?,
    };
    if setup.save_seconds.is_some() {
        device.save()?;
    }
    if counts.missing > 0 {
        terminal::warn(format!(
            "{} readings are missing; the column `reading` shows where",
            counts.missing
        ));
    }
    let Recorded { samples, asked, inferred, joined, unlabeled, .. } = counts;
    let joined = joined_part(joined);
    let text = format!(
        "{samples} samples: {asked} asked, {inferred} inferred{joined}, {unlabeled} unlabeled\n{promise}"
    );
    summary.print(text, &Summary { counts, promise })
}

/// Sees to it that the board runs the profile in a way that suits the run, and never replaces a
/// labeler to that end.
fn prepare(device: &mut Device, profile: &mut Profile, args: &Args) -> Result<Setup> {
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
        Some(setup) if args.setup == SetupArgs::default() => {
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
