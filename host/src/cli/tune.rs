//! `askless tune`.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use super::{
    input::InputArgs,
    labeler::LabelerArgs,
    outputs::{self, Printer},
    search::{RuleArgs, SearchArgs},
};
use crate::{Error, Result, log::Source, output::AtomicFile, profile::Profile, report::Page, tune};

const EXAMPLES: &str = "\
Examples:
  askless tune ann.csv bob.csv cy.csv --out walk.toml
  askless tune motor.csv --window 512 --hop 64 --rate 12000 --out motor.toml
  askless tune walk.csv --kernel linear --kernel linear:1,1,0 --online --out walk.toml
  askless tune left.counters right.counters --profile walk.toml --out better.toml
  askless tune --profile walk.toml --rust src/profile.rs
  askless tune --profile walk.toml --c src/walk.h";

/// Learn a kernel across tasks, and write the profile that asks least on held-out data
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Labelled logs, a folder of them, - for standard input, or counters read off devices
    #[arg(value_name = "FILE", required_unless_present = "profile")]
    files: Vec<PathBuf>,
    /// Write the profile
    #[arg(long, value_name = "PROFILE", required_unless_present_any = ["rust", "c"])]
    out: Option<PathBuf>,
    /// Write the profile as a Rust const, for firmware
    #[arg(long, value_name = "FILE")]
    rust: Option<PathBuf>,
    /// Write the profile as a header for C and C++, whose names start with the file's
    #[arg(long, value_name = "FILE")]
    c: Option<PathBuf>,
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
        let Self { search, rule, labeler, input, .. } = self;
        let source = Source::open(&self.files)?;
        let (drafts, summary) = self.drafts(Some(&source))?;
        let (name, saved) = (source.name().to_owned(), labeler.saved(input)?);
        let tuned =
            search.tune(rule, labeler, input, source, saved, |it| self.check_firmware(it))?;
        drafts.save(&tuned.profile, &tuned.headline(), || tuned.page(&name))?;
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
        self.check_firmware(&base)?;
        if self.files.is_empty() {
            return drafts.save_profile(&base, "");
        }
        let choice = tune::from_counters(&base, &self.files, rule)?;
        drafts.save(&choice.profile, &choice.headline(), || choice.page())?;
        summary.print(&choice, &choice)
    }

    /// Firmware needs the profile as the core takes it, with a number for the horizon.
    fn check_firmware(&self, profile: &Profile) -> Result<()> {
        self.rust.iter().try_for_each(|_| profile.core().map(drop))?;
        self.c.iter().try_for_each(|path| c_header(profile, path).map(drop))
    }

    /// Starts the outputs, so that a bad path is refused before the work.
    fn drafts(&self, log: Option<&Source>) -> Result<(Drafts, Printer)> {
        let paths = [&self.out, &self.rust, &self.c, &self.report];
        let counters = self.files.iter().filter(|_| log.is_none());
        let inputs = counters.chain(&self.labeler.profile).chain(&self.search.kernels.kernels);
        let summary = outputs::check(paths.into_iter().flatten(), log, inputs, self.json)?;
        let [toml, rust, c, report] = paths.map(|path| path.as_deref().map(AtomicFile::create));
        let (toml, rust, report) = (toml.transpose()?, rust.transpose()?, report.transpose()?);
        let c = c.transpose()?.zip(self.c.clone());
        Ok((Drafts { toml, rust, c, report }, summary))
    }
}

fn c_header(profile: &Profile, path: &Path) -> Result<String> {
    profile.to_c(&path.file_stem().unwrap_or_default().to_string_lossy())
}

struct Drafts {
    toml: Option<AtomicFile>,
    rust: Option<AtomicFile>,
    c: Option<(AtomicFile, PathBuf)>,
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
        self.rust.map_or(Ok(()), |file| write(file, "//", profile.to_rust()))?;
        self.c.map_or(Ok(()), |(file, path)| write(file, "//", c_header(profile, &path)?))
    }
}
