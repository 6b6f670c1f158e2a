//! Profiles: all that defines a labeler, as TOML to read and edit. `docs/profile.md` has the format.
//!
//! ```
//! use askless::profile::Profile;
//! use askless_core::pipeline::Range;
//!
//! let profile = Profile::new(vec!["celsius".into()], vec![Range::new(-20.0, 40.0)]);
//! assert_eq!(Profile::from_toml(&profile.to_toml(), "example")?, profile);
//! # Ok::<(), askless::Error>(())
//! ```

mod c;
mod edit;
mod horizon;
mod items;
mod kernels;
pub(crate) mod names;
mod protect;
mod read;
mod rust;
mod write;

use std::{fs::File, io::Read, path::Path};

use askless_core::{
    Budget, Delta, Epsilon, Method, Settings,
    pairs::{CounterSettings, Rule},
    pipeline::{self, Pipeline, Range, WindowShape},
};

pub use horizon::Horizon;
pub(crate) use horizon::horizon_of;
pub use kernels::{Candidate, Candidates};

use crate::{
    Error, Result,
    log::Names,
    samples::{FeatureSet, LabelAt, Log, feature_names},
};

/// The version of the format that is written. Every earlier one can be read.
const VERSION: i64 = 1;
/// Thousands of warm points can fill this, and a log given by mistake should not be read whole.
const LARGEST_FILE: u64 = 16 << 20;
/// Up to this much labeler memory, a pipeline is built to see that the core takes a profile.
const TRIED_MEMORY: u32 = 1 << 20;
/// More would only be a slip of the finger.
#[doc(hidden)]
pub const MOST_MEMORY: u32 = 256 << 20;

const NEEDS_LOG: &str = "the horizon `all` is the number of samples in a log, and a board or its \
    firmware has none; give the number of labels that it will record at least";

/// The names of the rules for choosing a kernel: the default, and the paper's by their numbers.
#[doc(hidden)]
pub const RULES: [&str; 4] = ["equal-share", "18", "24", "27"];

/// A [`pipeline::Profile`] that owns its parts and knows their names.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// The log's columns that are read, in order. With a window each gives several features.
    pub features: Vec<String>,
    /// The names of the first classes, by number.
    pub classes: Vec<String>,
    /// The range of each feature.
    pub ranges: Vec<Range>,
    /// How readings become features, unless the columns are the features.
    pub window: Option<WindowShape>,
    /// The features of an integer window. Without them the window is the floating-point one. Read
    /// a log for this profile [with the same](Log::with_window_features).
    pub window_features: Option<FeatureSet>,
    /// Which row of a window has its label. Read a log for this profile
    /// [with the same](Log::with_label_at).
    pub label_at: LabelAt,
    /// The labeler's settings.
    pub settings: Settings,
    /// The candidate kernels. The labeler starts with the first.
    pub kernels: Candidates,
    /// The counters that choose among the kernels.
    pub counters: Option<CounterSettings>,
    /// Points of earlier tasks to start from: for each, its class's number and its coordinates.
    pub warm: Vec<u8>,
    /// Whether the horizon is [`Horizon::All`], which `settings` cannot say.
    pub(crate) horizon_is_all: bool,
    /// Whether it was told to have no horizon, so that no command chooses one.
    pub(crate) declines_horizon: bool,
}

impl Profile {
    /// The default labeler for these columns. With a window, set it too: `ranges` has a range for
    /// each of the window's features.
    pub fn new(features: Vec<String>, ranges: Vec<Range>) -> Self {
        Self {
            features,
            classes: Vec::new(),
            settings: Settings::new(u16::try_from(ranges.len()).unwrap_or(u16::MAX)),
            ranges,
            window: None,
            window_features: None,
            label_at: LabelAt::End,
            kernels: Candidates::default(),
            counters: None,
            warm: Vec::new(),
            horizon_is_all: false,
            declines_horizon: false,
        }
    }

    /// The default labeler for a log as it is read: its columns and its window, with these ranges.
    pub fn of_log(log: &mut Log, ranges: Vec<Range>) -> Result<Self> {
        Ok(Self {
            window: log.window(),
            window_features: log.window_features().cloned(),
            label_at: log.label_at(),
            ..Self::new(log.peek()?.features().to_vec(), ranges)
        })
    }

    /// Reads a profile's file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_toml(&read_text(path)?, &path.display().to_string())
    }

    /// Reads a profile's text. Errors call it `origin` and give the line and the column.
    pub fn from_toml(text: &str, origin: &str) -> Result<Self> {
        read::profile(text, origin)
    }

    /// The profile as commented TOML.
    pub fn to_toml(&self) -> String {
        write::Toml(self).to_string()
    }

    /// Rust source that declares the profile as `pub const PROFILE`, for firmware. Under
    /// [`Horizon::All`] it does not compile, and says why.
    pub fn to_rust(&self) -> String {
        rust::Rust(self).to_string()
    }

    /// A header for C and C++ that declares `NAME_profile()` and `NAME_WORDS`, where `name` is made
    /// an identifier. [`Horizon::All`] is refused.
    pub fn to_c(&self, name: &str) -> Result<String> {
        c::Header::new(self, name).map(|header| header.to_string())
    }

    /// The profile as the core takes it. [`Horizon::All`] is refused, since it needs a log.
    pub fn core(&self) -> Result<pipeline::Profile<'_>> {
        if self.horizon_is_all { Err(Error::input(NEEDS_LOG)) } else { self.core_for_any_log() }
    }

    /// The same for uses to which the length of the horizon is all one.
    pub(crate) fn core_for_any_log(&self) -> Result<pipeline::Profile<'_>> {
        let mut profile = pipeline::Profile::new(self.settings, &self.ranges);
        if self.horizon_is_all {
            profile.settings.horizon = 1;
        }
        profile.window = self.window;
        profile.window_features = self.window_features.as_ref().map(FeatureSet::core);
        profile.kernels = self.kernels.core();
        profile.counters = self.counters;
        profile.warm = &self.warm;
        profile.check()?;
        Ok(profile)
    }

    /// Refuses a profile with which no labeler can start, as with too little memory.
    pub fn check(&self) -> Result<()> {
        let mut core = self.core_for_any_log()?;
        (core.counters, core.window, core.window_features) = (None, None, None);
        if core.settings.memory > MOST_MEMORY {
            return Err(Error::input("`memory` is in bytes, and can be at most 256 MiB"));
        }
        // Only the labeler knows which settings it can work with, so one is made.
        if core.settings.memory <= TRIED_MEMORY {
            Pipeline::new(&core, &mut vec![0; core.words()], 0)?;
        }
        Ok(())
    }

    /// Refuses settings that exclude each other, or that a whole-file method would pass over.
    #[doc(hidden)]
    pub fn check_settings(&self, is_whole_file: bool) -> Result<()> {
        let settings = self.core_for_any_log()?.settings;
        let extras = [
            ("horizon", settings.horizon > 0),
            ("follow", settings.follow),
            ("join", settings.join),
            ("budget", settings.budget.is_some()),
            ("protect", !settings.protect.is_empty()),
        ];
        match extras.into_iter().find(|&(_, is_set)| is_set) {
            Some((name, _)) if is_whole_file || settings.method == Method::Plal => {
                Err(Error::input(format!(
                    "--{name}, as a flag or in a profile, is only for --method nearest and dyadic: \
                     the others have no auditor"
                )))
            }
            _ => Ok(settings.check()?),
        }
    }

    /// The name of each feature: the columns, or with a window `ax_mean` and so on.
    pub fn feature_names(&self) -> Vec<String> {
        feature_names(&self.features, self.window, self.window_features.as_ref())
    }

    /// Has `log` make the features of this profile's integer window, if it has one. A program that
    /// knows only of `window` then still reads the log as the profile needs.
    pub(crate) fn lend_features(&self, log: &mut Log) {
        if self.window_features.is_some() {
            log.set_window_features(self.window_features.clone());
        }
    }

    /// The classes, each under its number.
    pub(crate) fn class_names(&self) -> Result<Names> {
        let mut names = Names::classes();
        for (number, name) in self.classes.iter().enumerate() {
            if names.number(name).map_err(Error::input)? != number {
                return Err(Error::input(format!("the profile has the class {name:?} twice")));
            }
        }
        // Its number would go to whichever class was answered in that place.
        if self.protected().any(|(name, _)| name.is_empty()) {
            return Err(Error::input("a protected class needs a name in the profile's `classes`"));
        }
        Ok(names)
    }
}

/// Reads the `[[kernel]]` tables of a file, which may be a whole profile.
#[doc(hidden)]
pub fn load_kernels(path: &Path, features: usize) -> Result<Candidates> {
    read::kernels_only(&read_text(path)?, &path.display().to_string(), features)
}

/// The file's bytes, unless it is too large to be a profile or counters.
pub(crate) fn read_small(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .map_err(Error::file(path))?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(Error::input(format!("{}: over 16 MiB; is this a log?", path.display())));
    }
    Ok(bytes)
}

/// Editors on Windows save with a byte-order mark, or as UTF-16.
fn read_text(path: &Path) -> Result<String> {
    let bytes = read_small(path)?;
    let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
    if damaged {
        let line = text.split('\u{fffd}').next().unwrap_or_default().matches('\n').count() + 1;
        let path = path.display();
        return Err(Error::input(format!("{path}, line {line}: not text; save it as UTF-8")));
    }
    Ok(text.into_owned())
}

/// Reads `20/2000`.
#[doc(hidden)]
pub fn budget(text: &str) -> Result<Budget> {
    let number = |text: &str| text.trim().parse().ok();
    let (questions, samples) = (text.split_once('/'))
        .and_then(|(questions, samples)| number(questions).zip(number(samples)))
        .ok_or_else(|| Error::input("a budget is questions/samples, as in 20/2000"))?;
    Ok(Budget::new(questions, samples)?)
}

/// One of the [`RULES`]. Rule 24's exponent is three times the dimension unless it is given.
#[doc(hidden)]
pub fn rule(
    name: &str,
    epsilon: Epsilon,
    delta: Delta,
    dimension: u16,
    exponent: Option<u16>,
) -> Result<Rule> {
    let (growth, exponent) = (dimension, exponent.unwrap_or(dimension.saturating_mul(3)));
    match name {
        "equal-share" => Ok(Rule::EqualShare),
        "18" => Ok(Rule::Nearest { epsilon, delta, dimension }),
        "24" => Ok(Rule::KnownExponent { epsilon, growth, exponent }),
        "27" => Ok(Rule::UnknownExponent { epsilon, growth }),
        _ => Err(Error::input(format!("{name:?} is not one of {RULES:?}"))),
    }
}
