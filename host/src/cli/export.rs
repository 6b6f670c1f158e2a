//! `askless export`.

use std::path::PathBuf;

use super::{
    input::{self, InputArgs},
    outputs, terminal,
};
use crate::{Error, Result, export::Format, log::Source};

const EXAMPLES: &str = "\
Examples:
  askless export labelled.csv --to segments --out segments.csv
  askless export labelled.csv --to label-studio --out tasks.json
  askless export labelled.csv --to edge-impulse --rate 100 --out upload
  askless export labelled.csv --to features --window 128 --hop 32 --bands auto --out table.csv
  askless export labelled.csv --to features --profile raw.toml --out -";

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

pub(crate) fn run(Args { files, to, out, profile, input }: Args) -> Result<()> {
    if to != Format::Features && (input.shapes_samples() || profile.is_some()) {
        return Err(Error::input(
            "only --to features makes samples; leave out --window, --hop, --bands, --label-at, \
             --range and --profile",
        ));
    }
    let source = Source::open(&files)?;
    let printer = outputs::check(&to.files(&out), Some(&source), &profile, false)?;
    let (mut log, rate) = input.labelled(source, profile.as_deref(), to == Format::Features)?;
    let summary =
        terminal::with_progress("exporting", |progress| to.export(&mut log, rate, &out, progress))?;
    input::tell(summary.notes.iter().cloned());
    printer.print(&summary, &())
}
