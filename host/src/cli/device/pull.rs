//! `askless device pull`.

use std::path::PathBuf;

use crate::{
    Result,
    board::{Device, Pull},
    cli::{input, outputs, terminal},
    profile::Profile,
};

#[derive(clap::Args)]
#[command(
    after_help = "The log's pages are kept in FILE.pages, and FILE is made anew from them. So a pull can be
interrupted and run again, and a later pull to the same FILE adds the new rows.

Example:
  askless device pull --port /dev/ttyACM0 --profile wrist.toml --out labels.csv --erase"
)]
pub(super) struct Args {
    /// Where to write the samples, with the columns `assigned` and `source`
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The profile that the board ran, for the names of the features and the classes
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Erase from the board what was fetched, once the file is on the disk
    #[arg(long)]
    erase: bool,
    /// Print the counts and the promises as one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, connect: impl FnOnce() -> Result<Device>) -> Result<()> {
    let profile = args.profile.as_ref().map(Profile::load).transpose()?;
    let summary = outputs::check([&args.out], None, &args.profile, args.json)?;
    let mut device = connect()?;
    let pulled = terminal::with_progress("fetching the log", |progress| {
        let mut pull = Pull::new(&args.out).reporting(progress);
        if let Some(profile) = &profile {
            pull = pull.named_by(profile);
        }
        if args.erase { pull.erasing() } else { pull }.run(&mut device)
    })?;
    input::tell(pulled.notes.clone());
    summary.print(&pulled, &pulled)
}
