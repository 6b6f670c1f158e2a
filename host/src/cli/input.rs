//! The flags that say how to read a log.

mod bands;
mod labeling;
mod labelled;

use std::{
    collections::HashSet,
    path::PathBuf,
    sync::{LazyLock, Mutex, PoisonError},
};

use askless_core::pipeline::{Range, WindowShape};

use super::terminal;
use crate::{
    Error, Result,
    log::{Decimal, Labels, Missing, Note, ReadOptions, Separator, Source},
    profile::Profile,
    samples::{Bands, FeatureSet, LabelAt, Log, Table},
};

#[derive(clap::Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Reading the log")]
pub(crate) struct InputArgs {
    /// The column of labels, by name or by number [default: the one named "label"]
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// Take each file's class from its name, up to the first dot
    #[arg(long, conflicts_with = "label")]
    label_from_name: bool,
    /// The column of tasks, such as subjects [default: the one named "task", or a task per file]
    #[arg(long, value_name = "COL")]
    task: Option<String>,
    /// Columns that are not features, with commas between them
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    ignore: Vec<String>,
    /// The feature columns [default: all but times, indices, subjects, classes and text]
    #[arg(long, value_name = "COLS", value_delimiter = ',', conflicts_with = "ignore")]
    features: Vec<String>,
    /// Make each sample from N rows: the mean, deviation, minimum and maximum of each column
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    window: Option<u16>,
    /// The rows from one window to the next [default: the window's length]
    #[arg(long, value_name = "N", requires = "window", value_parser = clap::value_parser!(u16).range(1..))]
    hop: Option<u16>,
    /// Use the integer window, and add the energy in N bands of frequencies for each column; 0 is its cheapest [default: none, the floating-point window; tune chooses]
    #[arg(long, value_name = "N|auto|none", allow_negative_numbers = true)]
    bands: Option<Bands>,
    /// The rows in a second, so that bands are named in Hz, and questions have a time without a clock
    #[arg(long, value_name = "HZ", allow_negative_numbers = true, value_parser = parse_rate)]
    rate: Option<f64>,
    #[arg(skip)]
    rate_tells_time: bool,
    /// Which row of a window has its label [default: centre, or as the profile or the journal has it]
    #[arg(long, value_enum, hide_possible_values = true, value_name = "centre|end")]
    pub(crate) label_at: Option<LabelAt>,
    /// One range for all features, or with --bands for all readings [default: each feature's 0.5th to 99.5th percentile]
    #[arg(long, value_name = "LO:HI", allow_hyphen_values = true, value_parser = parse_range)]
    range: Option<Range>,
    /// What to do where a feature is empty or not a number
    #[arg(long, value_enum, default_value_t, value_name = "ACTION")]
    missing: Missing,
    /// What stands between cells [default: found in the file]
    #[arg(
        long,
        value_enum,
        hide_possible_values = true,
        value_name = "comma|semicolon|tab|space|bar"
    )]
    separator: Option<Separator>,
    /// The decimal mark [default: found in the file]
    #[arg(long, value_enum, hide_possible_values = true, value_name = "point|comma")]
    decimal: Option<Decimal>,
    /// The line that names the columns, or 0 if none does [default: found in the file]
    #[arg(long, value_name = "N")]
    header_line: Option<u64>,
}

impl InputArgs {
    /// Whether any flag was given that means nothing without a log.
    pub(crate) fn needs_log(&self) -> bool {
        *self != Self { range: self.range, rate: self.rate, ..Self::default() }
    }

    /// These flags, with `label_at` filled in if they ask for a window and leave that open.
    pub(crate) fn or_label_at(&self, label_at: impl FnOnce() -> Option<LabelAt>) -> Self {
        Self {
            label_at: self.label_at.or_else(|| self.window.and_then(|_| label_at())),
            ..self.clone()
        }
    }

    /// Opens files, folders or `-`, and prints what the reader makes of them.
    pub(crate) fn open(
        &self,
        paths: &[PathBuf],
        labels: Labels,
        profile: Option<&Profile>,
    ) -> Result<Log> {
        self.log(Source::open(paths)?, labels, profile)
    }

    /// The same for any source. A stream is not touched, and its notes are the caller's to [`tell`].
    pub(crate) fn log(
        &self,
        source: Source,
        labels: Labels,
        profile: Option<&Profile>,
    ) -> Result<Log> {
        let mut options = self.options(labels);
        let mut window = self.shape();
        if let Some(&Profile { ref features, window: own, .. }) = profile {
            if window.is_some_and(|window| Some(window) != own) || !self.features.is_empty() {
                return Err(Error::input(
                    "the profile fixes the features and the window; leave out --features, --window and --hop",
                ));
            }
            if let Some(name) = self.ignore.iter().find(|name| features.contains(name)) {
                return Err(Error::input(format!(
                    "the profile has the feature {name:?}; leave it out of --ignore"
                )));
            }
            (options.features, window) = (features.clone(), own);
        }
        let label_at = self.label_row(window, profile)?;
        let mut log = Log::new(source, options, window).with_label_at(label_at);
        if !log.source().is_stream() {
            tell(log.peek()?.notes());
        }
        self.with_bands(log, profile)
    }

    fn options(&self, labels: Labels) -> ReadOptions {
        let mut options = ReadOptions::new(labels);
        options.label.clone_from(&self.label);
        options.label_from_name = self.label_from_name;
        options.task.clone_from(&self.task);
        options.ignore.clone_from(&self.ignore);
        options.features.clone_from(&self.features);
        options.missing = self.missing;
        options.separator = self.separator;
        options.decimal = self.decimal;
        options.header_line = self.header_line;
        options
    }

    fn shape(&self) -> Option<WindowShape> {
        self.window.map(|length| WindowShape { length, hop: self.hop.unwrap_or(length) })
    }

    fn label_row(&self, window: Option<WindowShape>, profile: Option<&Profile>) -> Result<LabelAt> {
        if self.label_at.is_some() && window.is_none() {
            return Err(Error::input(
                "--label-at says which row of a window has its label, and there is no window; \
                 leave it out, or give --window or a profile that has one",
            ));
        }
        Ok(self.label_at.or(profile.map(|it| it.label_at)).unwrap_or(LabelAt::Centre))
    }

    /// Whether `--range` was given.
    pub(crate) fn has_range(&self) -> bool {
        self.range.is_some()
    }

    /// The ranges that `--range` settles, or else those that a pass over the log finds.
    pub(crate) fn ranges(&self, log: &mut Log) -> Result<Vec<Range>> {
        if let Some(ranges) = self.given_ranges(log)? {
            return Ok(ranges);
        }
        let (ranges, notes) = terminal::with_progress("reading", |progress| log.ranges(progress))?;
        tell(notes);
        Ok(ranges)
    }
}

/// Reads the log through, so that a bad row is found before anything is done with it.
pub(crate) fn check(log: &mut Log) -> Result<()> {
    terminal::with_progress("reading", |progress| log.check(progress)).map(tell)
}

/// The whole log in memory, with the reader's notes.
pub(crate) fn table(log: &mut Log) -> Result<Table> {
    let mut samples = log.samples()?;
    let table = terminal::while_showing("reading", || samples.table())?;
    tell(samples.notes());
    Ok(table)
}

/// Prints the notes that no earlier pass has printed.
pub(crate) fn tell(notes: impl IntoIterator<Item = Note>) {
    static TOLD: LazyLock<Mutex<HashSet<Note>>> = LazyLock::new(Mutex::default);
    let mut told = TOLD.lock().unwrap_or_else(PoisonError::into_inner);
    // A binding's process makes many calls, and each has notes of its own.
    let is_new = |note: &Note| terminal::is_silent() || told.insert(note.clone());
    notes.into_iter().filter(is_new).for_each(terminal::show);
}

fn parse_rate(text: &str) -> Result<f64> {
    FeatureSet::check_rate(text.trim().parse().unwrap_or(f64::NAN))
}

fn parse_range(text: &str) -> Result<Range, &'static str> {
    let ends = text
        .split_once(':')
        .and_then(|(lo, hi)| lo.trim().parse().ok().zip(hi.trim().parse().ok()));
    ends.map(|(lo, hi)| Range::new(lo, hi))
        .filter(|range| range.is_valid() && range.lo < range.hi)
        .ok_or("give two numbers, the lower first, as in -2:2")
}
