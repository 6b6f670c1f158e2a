//! `askless reproduce`.

use std::path::PathBuf;

use super::{outputs, terminal};
use crate::{
    Result,
    output::AtomicFile,
    reproduce::{Experiment, Reproduction},
};

/// Run the experiments of the two papers that askless is built on
#[derive(clap::Args)]
#[command(after_help = "Examples:
  askless reproduce --report papers.html
  askless reproduce --only scaling,selection --repeats 30 --json")]
pub(crate) struct Args {
    /// Run only these experiments [default: all]
    #[arg(long, value_enum, value_delimiter = ',', value_name = "NAMES")]
    only: Vec<Experiment>,
    /// How many runs each figure is a mean of; cheap experiments take a multiple
    #[arg(long, default_value_t = 10, value_name = "N")]
    repeats: usize,
    /// Governs every random choice
    #[arg(long, default_value_t = 1, value_name = "N")]
    seed: u64,
    /// Write the plots and tables as one self-contained page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Print one JSON object and nothing else
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let mut reproduction = Reproduction::new(args.seed, args.repeats)?;
    let summary = outputs::check(&args.report, None, [], args.json)?;
    let report = args.report.as_deref().map(AtomicFile::create).transpose()?;
    let experiments = if args.only.is_empty() { Experiment::ALL } else { &args.only };

    let bar = terminal::progress("experimenting", experiments.len() as u64);
    bar.tick();
    bar.wrap_iter(experiments.iter()).try_for_each(|&experiment| reproduction.run(experiment))?;
    drop(bar);

    if let Some(file) = report {
        reproduction.page().save_to(file)?;
    }
    summary.print(&reproduction, &reproduction)?;
    Ok(())
}
