//! `askless export`.

use std::{
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use super::{
    input::{self, InputArgs},
    outputs, terminal,
};
use crate::{Error, Result, cancel, export::Format, log::Source};

const EXAMPLES: &str = "\
Examples:
  askless export labelled.csv --to segments --out segments.csv
  askless export labelled.csv --to label-studio --out tasks.json
  askless export labelled.csv --to edge-impulse --rate 100 --out upload
  askless export labelled.csv --to features --window 128 --hop 32 --bands auto --out table.csv
  askless export labelled.csv --to features --profile raw.toml --out -";

/// The exit status after Ctrl-C, as a shell has it.
const INTERRUPTED: u8 = 130;

/// Hand a labelled log to other tools: as segments, for Label Studio or Edge Impulse, or as features
#[derive(clap::Args)]
#[command(
    after_help = EXAMPLES,
    mut_arg("rate", |it| it.help("The rows in a second, in place of the log's clock; it also names bands in Hz")),
    mut_arg("label", |it| it.help("The column of labels, by name or by number [default: \"assigned\" in what askless wrote, or else \"label\"]")),
)]
pub(crate) struct Args {
    /// What askless has labelled, or any logs with labels; a folder of them, or - for standard input
    #[arg(required = true, value_name = "LABELLED")]
    files: Vec<PathBuf>,
    /// What to make of it
    #[arg(long, value_enum, value_name = "FORMAT")]
    to: Format,
    /// The file, or - for standard output; for Edge Impulse, a new folder
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// For features: take the columns, the window and the bands from this profile
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(Args { files, to, out, profile, input }: Args) -> Result<u8> {
    if to != Format::Features && (input.shapes_samples() || profile.is_some()) {
        return Err(Error::input(
            "only --to features makes samples; leave out --window, --hop, --bands, --label-at, \
             --range and --profile",
        ));
    }
    let source = Source::open(&files)?;
    let printer = outputs::check(&to.files(&out), Some(&source), &profile, false)?;
    let (mut log, rate) = input.labelled(source, profile.as_deref(), to == Format::Features)?;
    let mut export = || {
        terminal::with_progress("exporting", |progress| to.export(&mut log, rate, &out, progress))
    };
    let summary = match to {
        Format::EdgeImpulse => until_interrupted(export)?,
        _ => Some(export()?),
    };
    let Some(summary) = summary else { return Ok(INTERRUPTED) };
    input::tell(summary.notes.iter().cloned());
    printer.print(&summary, &()).map(|()| 0)
}

/// Lets a signal unwind the work, since a folder's draft has a name, and a kill would leave it.
fn until_interrupted<T>(work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
    let flag = Arc::new(AtomicBool::new(false));
    let signalled = flag.clone();
    ctrlc::set_handler(move || signalled.store(true, Ordering::Relaxed)).map_err(Error::input)?;
    cancel::when_set(flag.clone());
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(done) => done.map(Some),
        Err(_) if flag.load(Ordering::Relaxed) => Ok(None),
        Err(reason) => panic::resume_unwind(reason),
    }
}
