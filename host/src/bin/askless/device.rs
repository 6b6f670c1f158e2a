//! `askless device`.

mod connect;
mod person;
mod record;
mod setup;

use std::{path::PathBuf, process::ExitCode};

use askless::{
    Error, Result,
    board::Device,
    output::{AtomicFile, printable},
    profile::Profile,
};
use askless_core::wire::{Abilities, Oracle, Origin, Source, Status};
pub(crate) use connect::BoardArgs;
use serde_json::json;
use setup::SetupArgs;

use crate::terminal;

/// Configure a board, answer its questions, and read its status and counters
#[derive(clap::Args)]
#[command(after_help = "Examples:
  askless device configure --port /dev/ttyACM0 --profile watch.toml
  askless device run walk.csv --port /dev/ttyACM0 --profile watch.toml --out labelled.csv
  askless device counters --port /dev/ttyACM0 --out wrist.counters
  askless device save --port /dev/ttyACM0
  askless device status --port /dev/ttyACM0")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    board: BoardArgs,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Start a new labeler on the board, in place of what it has learnt
    Configure {
        /// The profile, from `askless tune`
        #[arg(long, value_name = "FILE")]
        profile: PathBuf,
        #[command(flatten)]
        setup: SetupArgs,
    },
    /// Show what the board has and how its labeler is doing
    Status {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Answer the board's questions at the terminal, and record the labelled stream
    Run(Box<record::Args>),
    /// Save the board's pair counters, for `askless tune`
    Counters {
        /// Where to write them
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Save the labeler to the board's flash now, as before turning it off
    Save,
}

pub(crate) fn run(Args { action, board }: Args) -> Result<ExitCode> {
    let connect = || board.connect(false)?.ok_or_else(BoardArgs::missing);
    let open = || board.open(false)?.ok_or_else(BoardArgs::missing);
    match action {
        Action::Configure { profile, setup } => {
            let profile = Profile::load(profile)?;
            let mut device = connect()?;
            setup.configure(&mut device, &profile)?;
            if board.is_emulated() {
                terminal::note("the profile runs; the emulated board ends with this command");
            }
            terminal::print(describe(&mut device)?)?;
        }
        Action::Status { json: false } => terminal::print(describe(&mut open()?)?)?,
        Action::Status { json: true } => {
            let mut device = open()?;
            let (labeler, footprint) = (device.status()?, device.footprint()?);
            let load_error = device.load_error()?;
            let (board, abilities) = (device.name(), device.abilities());
            terminal::print_json(&json!({
                "board": board, "abilities": abilities, "footprint": footprint, "labeler": labeler,
                "load_error": load_error,
            }))?;
        }
        Action::Run(args) => record::run(*args, connect)?,
        Action::Counters { out } => AtomicFile::save(&out, &connect()?.counters()?)?,
        Action::Save => {
            let mut device = connect()?;
            if !device.abilities().flash {
                return Err(Error::input(format!(
                    "{} has no flash to save to",
                    printable(device.name())
                )));
            }
            connect::keep_unopened_save(&mut device)?;
            device.save()?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(device: &mut Device) -> Result<String> {
    let Abilities { memory, sensor_axes, buttons, flash, random, .. } = device.abilities();
    let mut has = vec![format!("{memory} bytes for a profile")];
    has.extend((sensor_axes > 0).then(|| format!("a {sensor_axes}-axis sensor")));
    has.extend((buttons > 0).then(|| format!("{buttons} buttons")));
    has.extend(flash.then(|| "flash".to_owned()));
    has.extend(random.then(|| "a random generator".to_owned()));
    let mut lines =
        vec![("board", format!("{}, with {}", printable(device.name()), has.join(", ")))];
    match device.status()? {
        Some(status) => lines.extend(describe_labeler(&status)),
        None => lines.push(("labeler", "none; start one with `askless device configure`".into())),
    }
    lines.extend(device.load_error()?.map(|error| ("flash", error)));
    let lines: Vec<_> = lines.iter().map(|(name, text)| format!("{name:<10}{text}")).collect();
    Ok(lines.join("\n"))
}

fn describe_labeler(status: &Status) -> Vec<(&'static str, String)> {
    let Status { setup, tally, .. } = status;
    let origin = match status.origin {
        Origin::Resumed => "resumed from a save",
        Origin::Reopened => "restarted from an earlier save, with a new ledger",
        _ => "started from its profile",
    };
    let source = match setup.source {
        Source::Sensor { period_millis } => {
            format!("its sensor, every {period_millis} ms; {} readings missed", status.missed)
        }
        _ => "the host".into(),
    };
    let oracle = match setup.oracle {
        Oracle::Buttons { timeout_millis } => {
            format!("its buttons, within {} s", timeout_millis / 1000)
        }
        _ => "the host".into(),
    };
    let saves = match setup.save_seconds {
        Some(seconds) => format!("at most every {seconds} s; {} so far", status.saves),
        None => "none; the labeler is lost at a reset".into(),
    };
    let counts = format!(
        "{}: {} asked ({} answered), {} inferred, {} unlabeled; {} values clipped",
        tally.samples, tally.asked, tally.answered, tally.inferred, tally.unlabeled, status.clipped
    );
    let mut lines = vec![
        ("labeler", format!("{origin}; kernel {}", u16::from(status.kernel) + 1)),
        ("source", source),
        ("oracle", oracle),
        ("saves", saves),
        ("samples", counts),
    ];
    let full = |index: u64| ("memory", format!("full since sample {}", index.saturating_add(1)));
    lines.extend(status.starved_at.map(full));
    lines
}
