//! `askless curve`.

use std::path::PathBuf;

use askless_core::Delta;

use super::{
    input::{self, InputArgs},
    labeler::share,
    outputs, terminal,
};
use crate::{
    Error, Result,
    curve::{self, Curves, Options},
    log::Labels,
    output::{AtomicFile, is_stdout},
    profile::{self, Candidate, Candidates, Profile},
    samples::Log,
};

const EXAMPLES: &str = "\
Examples:
  askless curve walk.csv
  askless curve walk.csv --kernel linear --kernel laplacian:0.5 --report curve.html
  askless curve walk.csv --raw --lambda 1,1.5 --json";

/// Beyond this many samples in a task, counting all pairs takes long enough to mention.
const LONG_TASK: usize = 200_000;

/// Measure how often close samples carry different labels (Probabilistic Lipschitzness)
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Labelled logs, a folder of them, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Take the columns, window, ranges and kernels from a profile
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    #[command(flatten)]
    measure: MeasureArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Write a self-contained HTML report
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(clap::Args)]
pub(crate) struct MeasureArgs {
    /// The distances at which to count [default: 18, from each kernel's diameter down]
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true)]
    lambda: Vec<f64>,
    /// Take the features as they are, not scaled to the unit cube
    #[arg(long, conflicts_with = "range")]
    raw: bool,
    #[command(flatten)]
    kernels: KernelArgs,
    /// Leave out pairs fewer than N samples apart
    #[arg(long, value_name = "N", default_value_t = 0)]
    gap: u64,
    /// Count a random N samples of each larger task [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    sample: Option<u32>,
    /// The chance that any interval misses
    #[arg(long, value_name = "SHARE", default_value = "0.05", allow_negative_numbers = true, value_parser = |text: &str| share(text, Delta::new))]
    delta: Delta,
    /// The seed of every random draw
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

impl MeasureArgs {
    pub(crate) fn curves(
        &self,
        input: &InputArgs,
        log: &mut Log,
        profile: Option<Profile>,
    ) -> Result<Curves> {
        let table = input::table(log)?;
        let mut kernels = self.kernels.list(profile.as_ref(), table.width())?;
        if kernels.is_empty() {
            kernels.push(Candidate::euclidean());
        }
        let kernels = Candidates::new(kernels, table.width())?;

        let mut options = Options::default();
        let given = input.given_ranges(log)?;
        options.ranges = (!self.raw).then(|| {
            given.or(profile.map(|profile| profile.ranges)).unwrap_or_else(|| table.ranges())
        });
        (options.scales, options.gap, options.seed) = (self.lambda.clone(), self.gap, self.seed);
        options.delta = self.delta;
        options.most_points = self.sample.map_or(usize::MAX, |points| points as usize);
        if self.sample.is_none() && table.task_indices().iter().any(|task| task.len() > LONG_TASK) {
            terminal::note(
                "counting all pairs of so long a log is slow; `--sample 50000` is quicker",
            );
        }
        let curves = terminal::with_progress("counting", |progress| {
            curve::measure(&table, &kernels, &options, progress)
        })?;

        curves.warning().filter(|_| self.gap == 0).into_iter().for_each(terminal::warn);
        Ok(curves)
    }
}

#[derive(clap::Args, Default, PartialEq)]
pub(crate) struct KernelArgs {
    /// A kernel, such as linear:1,0,2 or gaussian:4 or 0.3*linear+0.7*laplacian; may be repeated
    #[arg(long, value_name = "KERNEL")]
    kernel: Vec<String>,
    /// A TOML file with a table for each kernel, written as in a profile
    #[arg(long, value_name = "FILE")]
    pub(crate) kernels: Option<PathBuf>,
}

impl KernelArgs {
    /// The kernels that were given, after those of a profile.
    pub(crate) fn list(
        &self,
        profile: Option<&Profile>,
        features: usize,
    ) -> Result<Vec<Candidate>> {
        let mut list = profile.map_or(Vec::new(), |profile| profile.kernels.as_slice().to_vec());
        if let Some(path) = &self.kernels {
            list.extend_from_slice(profile::load_kernels(path, features)?.as_slice());
        }
        for text in &self.kernel {
            list.push(text.parse()?);
        }
        Ok(list)
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    let profile = args.profile.as_ref().map(|path| args.input.load_profile(path)).transpose()?;
    let mut log = args.input.open(&args.files, Labels::Sparse, profile.as_ref())?;
    let inputs = args.profile.iter().chain(&args.measure.kernels.kernels);
    let summary = outputs::check(&args.report, Some(log.source()), inputs, args.json)?;
    if args.csv && args.report.as_deref().is_some_and(is_stdout) {
        return Err(Error::input(
            "--csv needs standard output to itself; name a file in place of -",
        ));
    }
    let report = args.report.as_deref().map(AtomicFile::create).transpose()?;
    let curves = args.measure.curves(&args.input, &mut log, profile)?;
    report.map(|file| curves.page(log.source().name()).save_to(file)).transpose()?;
    summary.print(if args.csv { curves.csv() } else { curves.to_string() }, &curves.json())?;
    Ok(())
}
