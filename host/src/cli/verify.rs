//! `askless verify`.

use std::path::PathBuf;

use super::{
    device::BoardArgs,
    input::{self, InputArgs},
    labeler::LabelerArgs,
    terminal,
};
use crate::{
    Error, Result,
    board::Device,
    log::{Labels, Source},
    replay::Plan,
    verify::Trial,
};

const EXAMPLES: &str = "\
The exit status is 1 if anything differs.

Examples:
  askless verify walk.csv
  askless verify walk.csv --board microbit --method dyadic
  askless verify walk.csv --board mps2 --delay 25 --follow
  askless verify walk.csv --port /dev/ttyACM0 --profile walk.toml";

/// Check the core against the batch reference, and a board against the core
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Labelled logs, a folder of them, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Let each answer come N samples late, with tickets to match
    #[arg(long, value_name = "N", default_value_t = 0)]
    delay: u32,
    #[command(flatten)]
    board: BoardArgs,
    #[command(flatten)]
    labeler: LabelerArgs,
    #[command(flatten)]
    input: InputArgs,
}

/// Returns the exit status.
pub(crate) fn run(Args { files, json, delay, board, labeler, input }: Args) -> Result<u8> {
    if let Some(procedure) = labeler.procedure() {
        return Err(Error::input(format!(
            "{} takes a whole file; only nearest, dyadic and plal run in the core",
            procedure.name()
        )));
    }
    let (mut log, profile) = labeler.open(&input, Source::open(&files)?, Labels::Required)?;
    input::check(&mut log)?;
    let mut plan = Plan::new(profile.for_log(&mut log)?, labeler.fixed_seed());
    plan.delay = delay;
    plan.await_answers();
    plan.profile.settings.tickets = labeler.tickets.unwrap_or(plan.profile.settings.tickets);
    let mut device = board.connect(true)?;
    let notice = device.as_mut().map(notice_for_its_owner).transpose()?.flatten();

    let bar = terminal::progress("", log.source().size());
    let progress = |purpose, bytes| {
        bar.set_message(purpose);
        bar.set_position(bytes);
    };
    let trial = Trial::new(&plan.profile, &log, plan.seed).with_delay(delay).reporting(&progress);
    let verdict = trial.run(device.as_mut())?;
    drop(bar);

    notice.into_iter().for_each(terminal::note);
    let printed = if json { terminal::print_json(&verdict) } else { terminal::print(&verdict) };
    // A closed pipe must not turn a failure into a success.
    match verdict.findings.mismatches {
        0 => printed.map(|()| 0),
        _ => Ok(1),
    }
}

/// What to tell the owner of a board that was running a labeler.
fn notice_for_its_owner(device: &mut Device) -> Result<Option<&'static str>> {
    Ok(device.status()?.map(|status| match status.setup.save_seconds {
        Some(_) => "the board's own labeler is saved; reset the board to bring it back",
        None => "the labeler that the board was running kept no saves, and has been replaced",
    }))
}
