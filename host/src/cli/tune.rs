//! `askless tune`.

use std::{io::Write, path::PathBuf};

use askless_core::{kernel::Term, pairs::Rule};
use clap::{builder::BoolishValueParser, value_parser};

use super::{
    curve::KernelArgs,
    input::{self, InputArgs},
    labeler::LabelerArgs,
    outputs::{self, Printer},
    terminal,
};
use crate::{
    Error, Result,
    log::{Labels, Source},
    output::AtomicFile,
    profile::{self, Candidates, Profile},
    report::Page,
    tune::{self, Options},
};

const EXAMPLES: &str = "\
Examples:
  askless tune ann.csv bob.csv cy.csv --out walk.toml
  askless tune motor.csv --window 512 --hop 64 --rate 12000 --out motor.toml
  askless tune walk.csv --kernel linear --kernel linear:1,1,0 --online --out walk.toml
  askless tune left.counters right.counters --profile walk.toml --out better.toml
  askless tune --profile walk.toml --rust src/profile.rs";

/// Learn a kernel across tasks, and write the profile that asks least on held-out data
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Labelled logs, a folder of them, - for standard input, or counters read off devices
    #[arg(value_name = "FILE", required_unless_present = "profile")]
    files: Vec<PathBuf>,
    /// Write the profile
    #[arg(long, value_name = "PROFILE", required_unless_present = "rust")]
    out: Option<PathBuf>,
    /// Write the profile as a Rust const, for firmware
    #[arg(long, value_name = "FILE")]
    rust: Option<PathBuf>,
    /// Write a self-contained HTML report
    #[arg(long, value_name = "FILE", requires = "files")]
    report: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long, requires = "files")]
    json: bool,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    rule: RuleArgs,
    #[command(flatten)]
    labeler: LabelerArgs,
    #[command(flatten)]
    input: InputArgs,
}

/// The flags that need a log.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "The search")]
struct SearchArgs {
    #[command(flatten)]
    kernels: KernelArgs,
    /// Learn a projection of N rows, or with 0 only weights [default: whichever asks less]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(..=Term::MAX_RANK as i64))]
    rank: Option<u8>,
    /// Whether the device goes on adapting the weights [default: whichever asks less]
    #[arg(long, value_name = "yes|no", hide_possible_values = true, value_parser = BoolishValueParser::new())]
    adapt: Option<bool>,
    /// Store up to N points for a new device to start from [default: some, if that asks less]
    #[arg(long, value_name = "N")]
    warm: Option<u16>,
    /// Keep all candidate kernels, and pair counters by which the device chooses among them
    #[arg(long)]
    online: bool,
    /// Keep the columns, or a window's features, that get no weight
    #[arg(long)]
    keep_features: bool,
    /// Tune for a fresh labeler on each task, rather than one that goes from task to task
    #[arg(long)]
    per_task: bool,
    /// Leave out pairs fewer than N rows apart [default: from the window and how long labels last]
    #[arg(long, value_name = "N")]
    gap: Option<u32>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Choosing among given kernels")]
struct RuleArgs {
    /// An equal share of close pairs, or a rule of Pentina and Ben-David's [default: equal-share]
    #[arg(long, value_parser = profile::RULES)]
    rule: Option<String>,
    /// The rule's d or κ [default: the number of features]
    #[arg(long, value_name = "N", requires = "rule")]
    dimension: Option<u16>,
    /// Rule 24's m [default: three times the dimension]
    #[arg(long, value_name = "N", requires = "rule")]
    exponent: Option<u16>,
}

impl RuleArgs {
    /// The rule that was named, or else the profile's.
    fn rule(&self, of: &Profile) -> Result<Rule> {
        let Some(name) = &self.rule else {
            return Ok(of.counters.map_or(Rule::EqualShare, |counters| counters.rule));
        };
        let dimension = self.dimension.unwrap_or(of.settings.features);
        profile::rule(name, of.settings.epsilon, of.settings.delta, dimension, self.exponent)
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    if args.labeler.procedure().is_some() {
        return Err(Error::input("a profile's --method is nearest, dyadic or plal"));
    }
    // A mistyped name must not pass for a log among counters.
    for path in args.files.iter().filter(|path| path.as_os_str() != "-") {
        path.metadata().map_err(Error::file(path))?;
    }
    let counters = args.files.iter().filter(|path| tune::is_counters_file(path)).count();
    if counters == args.files.len() {
        args.without_log()?;
    } else if counters == 0 {
        args.on_log()?;
    } else {
        return Err(Error::input("give either logs or counters, not both"));
    }
    Ok(())
}

impl Args {
    fn on_log(&self) -> Result<()> {
        let Self { search, labeler, .. } = self;
        let source = Source::open(&self.files)?;
        let (drafts, summary) = self.drafts(Some(&source))?;
        let (input, leaves_bands_open) = match labeler.profile {
            Some(_) => (self.input.clone(), false),
            None => self.input.for_new_profile(),
        };
        let (mut log, mut base) = labeler.open(&input, source, Labels::Sparse)?;
        self.check_rust(&base)?;
        let width = base.ranges.len();
        // A profile's lone kernel is no choice, so tuning it again learns a new one.
        let mut kernels = search.kernels.list(Some(&base), width)?;
        if kernels.len() == 1 && search.kernels == KernelArgs::default() {
            kernels.clear();
        }
        base.kernels = Candidates::new(kernels, width)?;

        let mut options = Options::default();
        options.rule = self.rule.rule(&base)?;
        options.rank = search.rank.map(usize::from);
        options.adapt_weights = search.adapt;
        options.warm = search.warm.map(usize::from);
        options.online = search.online || base.counters.is_some();
        options.keep_features = search.keep_features || labeler.profile.is_some();
        options.keep_ranges = labeler.profile.is_some() || input.given_ranges(&mut log)?.is_some();
        options.per_task = search.per_task;
        options.gap = search.gap.map(u64::from);
        options.seed = labeler.seed.unwrap_or(options.seed);
        // Given kernels have a weight for each feature, so under them no bands are chosen.
        let tuned = if leaves_bands_open && base.kernels.as_slice().is_empty() {
            terminal::with_progress("tuning", |it| tune::tune_with_bands(&log, &base, &options, it))
        } else {
            let table = input::table(&mut log)?;
            terminal::with_progress("tuning", |it| tune::tune(&table, &base, &options, it))
        }?;

        drafts.save(&tuned.profile, &tuned.headline(), || tuned.page(log.source().name()))?;
        summary.print(&tuned, &tuned.json())
    }

    /// Chooses by devices' counters, or with none only writes the profile again.
    fn without_log(&self) -> Result<()> {
        let Some(path) = &self.labeler.profile else {
            return Err(Error::input("counters need the --profile that the devices ran"));
        };
        if self.search != SearchArgs::default() {
            return Err(Error::input("the flags of the search need a labelled log; see --help"));
        }
        if self.input.needs_log() {
            return Err(Error::input("the flags for reading a log need one; see --help"));
        }
        let (drafts, summary) = self.drafts(None)?;
        let mut base = self.input.load_profile(path)?;
        self.labeler.apply(&mut base)?;
        let rule = self.rule.rule(&base)?;
        base.counters.iter_mut().for_each(|counters| counters.rule = rule);
        base.check()?;
        self.check_rust(&base)?;
        if self.files.is_empty() {
            return drafts.save_profile(&base, "");
        }
        let choice = tune::from_counters(&base, &self.files, rule)?;
        drafts.save(&choice.profile, &choice.headline(), || choice.page())?;
        summary.print(&choice, &choice)
    }

    /// Firmware needs the profile as the core takes it, with a number for the horizon.
    fn check_rust(&self, profile: &Profile) -> Result<()> {
        self.rust.iter().try_for_each(|_| profile.core().map(drop))
    }

    /// Starts the outputs, so that a bad path is refused before the work.
    fn drafts(&self, log: Option<&Source>) -> Result<(Drafts, Printer)> {
        let paths = [&self.out, &self.rust, &self.report];
        let counters = self.files.iter().filter(|_| log.is_none());
        let inputs = counters.chain(&self.labeler.profile).chain(&self.search.kernels.kernels);
        let summary = outputs::check(paths.into_iter().flatten(), log, inputs, self.json)?;
        let [toml, rust, report] = paths.map(|path| path.as_deref().map(AtomicFile::create));
        let (toml, rust, report) = (toml.transpose()?, rust.transpose()?, report.transpose()?);
        Ok((Drafts { toml, rust, report }, summary))
    }
}

struct Drafts {
    toml: Option<AtomicFile>,
    rust: Option<AtomicFile>,
    report: Option<AtomicFile>,
}

impl Drafts {
    fn save(mut self, profile: &Profile, outcome: &str, page: impl Fn() -> Page) -> Result<()> {
        let report = self.report.take();
        self.save_profile(profile, outcome)?;
        report.map_or(Ok(()), |file| page().save_to(file))
    }

    /// Each sentence of the `outcome` becomes a comment at the top.
    fn save_profile(self, profile: &Profile, outcome: &str) -> Result<()> {
        let write = |mut file: AtomicFile, mark: &str, text: String| {
            let comment = |line: &str| format!("{mark} {}\n", line.trim_end());
            let comments: String = outcome.split_inclusive(". ").map(comment).collect();
            write!(file, "{comments}{text}").map_err(Error::io(file.name()))?;
            file.commit()
        };
        self.toml.map_or(Ok(()), |file| write(file, "#", profile.to_toml()))?;
        self.rust.map_or(Ok(()), |file| write(file, "//", profile.to_rust()))
    }
}
