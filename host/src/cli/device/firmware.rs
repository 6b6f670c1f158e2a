//! `askless device firmware`.

use std::path::PathBuf;

use super::BoardArgs;
use crate::{Result, cli::outputs, output::AtomicFile};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  askless device firmware --board pico --out askless.uf2")]
pub(super) struct Args {
    /// Where to write it: a UF2 file for the pico, an ELF file for the other boards
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub(super) fn run(Args { out }: Args, board: &BoardArgs) -> Result<()> {
    outputs::check([&out], None, [], false)?;
    AtomicFile::save(&out, board.image()?)
}
