//! `askless device`.

mod connect;
mod firmware;
mod lines;
mod pull;
mod record;
mod setup;
mod status;

use std::path::PathBuf;

pub(crate) use connect::BoardArgs;
use setup::SetupArgs;

use super::{outputs, terminal};
use crate::{
    Error, Result,
    output::{AtomicFile, printable},
    profile::Profile,
};

/// Configure a board, answer its questions, and fetch what it has labelled and learnt
#[derive(clap::Args)]
#[command(after_help = "Examples:
  askless device configure --port /dev/ttyACM0 --profile watch.toml
  askless device configure --port /dev/ttyACM0 --profile watch.toml --buttons 30 --budget 20/2000
  askless device run walk.csv --port /dev/ttyACM0 --profile watch.toml --out labelled.csv
  askless device pull --port /dev/ttyACM0 --profile watch.toml --out labels.csv
  askless device learnt --port /dev/ttyACM0 --profile watch.toml --out warm.toml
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
        setup: Box<SetupArgs>,
    },
    /// Show what the board has and how its labeler is doing
    Status {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Answer the board's questions at the terminal, and record the labelled stream
    Run(Box<record::Args>),
    /// Fetch the samples and labels that the board has logged on its own, as CSV
    Pull(pull::Args),
    /// Fetch the board's stored points and weights, as a profile that starts another labeler warm
    Learnt {
        /// The profile that the board runs
        #[arg(long, value_name = "FILE")]
        profile: PathBuf,
        /// Where to write the new profile
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Save the board's pair counters, for `askless tune`
    Counters {
        /// Where to write them
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Save the labeler to the board's flash now, as before turning it off
    Save,
    /// Build the firmware for --board, as the file to write to a physical one
    Firmware(firmware::Args),
}

pub(crate) fn run(Args { action, board }: Args) -> Result<()> {
    let connect = || board.connect(false)?.ok_or_else(BoardArgs::missing);
    let open = || board.open(false)?.ok_or_else(BoardArgs::missing);
    match action {
        Action::Configure { profile: path, setup } => {
            let mut profile = Profile::load(&path)?;
            let mut device = connect()?;
            setup.configure(&mut device, &mut profile, &path)?;
            if board.is_emulated() {
                terminal::note("the profile runs; the emulated board ends with this command");
            }
            terminal::print(status::text(&mut device, &profile.classes)?)?;
        }
        Action::Status { json: false } => terminal::print(status::text(&mut open()?, &[])?)?,
        Action::Status { json: true } => terminal::print_json(&status::json(&mut open()?)?)?,
        Action::Run(args) => record::run(*args, connect)?,
        Action::Pull(args) => pull::run(args, connect)?,
        Action::Learnt { profile: path, out } => {
            let profile = Profile::load(&path)?;
            outputs::check([&out], None, [&path], false)?;
            let learnt = connect()?.learnt(&profile)?;
            AtomicFile::save(&out, learnt.to_toml())?;
            let points = learnt.warm.len() / (learnt.ranges.len() + 1);
            terminal::note(format!("the profile has the board's weights and its {points} points"));
        }
        Action::Counters { out } => AtomicFile::save(&out, &connect()?.counters()?)?,
        Action::Firmware(args) => firmware::run(args, &board)?,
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
    Ok(())
}
