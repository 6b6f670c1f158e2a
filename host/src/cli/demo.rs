//! `askless demo`.

use super::{replay, terminal};
use crate::{Result, log::Source};

const RECORDING: &[u8] = include_bytes!("../../data/watch.csv");

const CREDIT: &str = "ten people do seven shoulder exercises while wearing a smartwatch (Burns et \
    al., arXiv:1802.01489, from the seglearn package, BSD licence)";

const EXAMPLES: &str = "\
Examples:
  askless demo
  askless demo --promise average --report demo.html
  askless demo --out watch.csv";

/// Replay the bundled smartwatch recording
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    options: replay::ReplayArgs,
}

pub(crate) fn run(args: Args) -> Result<()> {
    terminal::note(CREDIT);
    replay::replay(Source::bytes("watch.csv", RECORDING), &args.options)
}
