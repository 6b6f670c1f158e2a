//! The flags that define a labeler.

mod modes;

use std::path::PathBuf;

use askless_core::{AnswerRate, ConfigError, Delta, Epsilon, Method, Promise, pipeline::Range};
use clap::builder::{PossibleValuesParser, TypedValueParser};
pub(crate) use modes::ModeArgs;

use super::input::{self, InputArgs};
use crate::{
    Error, Result,
    batch::Procedure,
    label::Plan,
    log::{Labels, Source},
    profile::{Horizon, MOST_MEMORY, Profile},
    run::{METHODS, PROMISES},
    samples::Log,
};

#[derive(Clone, Copy)]
enum MethodChoice {
    Streaming(Method),
    Whole(Procedure),
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "The labeler")]
pub(crate) struct LabelerArgs {
    /// How labels are inferred: the first three stream, the others take a whole file [default: nearest]
    #[arg(long, value_parser = one_of(choices()))]
    method: Option<MethodChoice>,
    /// Keep within ε in all but a share δ of runs, or only on average [default: sure]
    #[arg(long, value_parser = one_of(PROMISES.to_vec()))]
    promise: Option<Promise>,
    /// The share of labels that may be wrong [default: 0.05]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true, value_parser = |text: &str| share(text, Epsilon::new))]
    epsilon: Option<Epsilon>,
    /// The chance that the promise fails [default: 0.05]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true, value_parser = |text: &str| share(text, Delta::new))]
    delta: Option<Delta>,
    /// All of the labeler's state [default: 8KiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u32>,
    /// State that each question is answered with at least this chance, whatever the guess, the past and the fate of other questions
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true, value_parser = |text: &str| share(text, AnswerRate::new))]
    answer_rate: Option<AnswerRate>,
    /// How many questions can be open at once [default: 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub(crate) tickets: Option<u16>,
    #[command(flatten)]
    pub(crate) modes: ModeArgs,
    /// A saved profile; the flags above override it
    #[arg(long, value_name = "FILE")]
    pub(crate) profile: Option<PathBuf>,
    /// The seed of every random choice
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
}

impl LabelerArgs {
    /// The log, and the profile to run on it: the saved one or the log's own, under these flags.
    /// [`Horizon::All`] is left for the command to count.
    pub(crate) fn open(
        &self,
        input: &InputArgs,
        source: Source,
        labels: Labels,
    ) -> Result<(Log, Profile)> {
        self.open_with(input, source, labels, self.saved(input)?)
    }

    /// The profile that `--profile` names.
    pub(crate) fn saved(&self, input: &InputArgs) -> Result<Option<Profile>> {
        self.profile.as_ref().map(|path| input.load_profile(path)).transpose()
    }

    /// As [`open`](Self::open), with any `saved` profile already loaded.
    pub(crate) fn open_with(
        &self,
        input: &InputArgs,
        source: Source,
        labels: Labels,
        saved: Option<Profile>,
    ) -> Result<(Log, Profile)> {
        // Flags that exclude each other are refused before the log is read.
        self.apply(&mut Profile::new(vec![String::new()], vec![Range::new(0.0, 1.0)]))?;
        let mut log = input.log(source, labels, saved.as_ref())?;
        let mut profile = match saved {
            Some(profile) => profile,
            None => input.ranges(&mut log).and_then(|ranges| Profile::of_log(&mut log, ranges))?,
        };
        profile.label_at = log.label_at();
        self.apply(&mut profile)?;
        if profile.horizon() == Horizon::All {
            log.check_countable()?;
        }
        input::tell(profile.match_protected(&mut log)?);
        Ok((log, profile))
    }

    /// Overrides the settings for which a flag was given.
    pub(crate) fn apply(&self, profile: &mut Profile) -> Result<()> {
        let settings = &mut profile.settings;
        if let Some(MethodChoice::Streaming(method)) = self.method {
            settings.method = method;
        }
        if settings.method == Method::Plal || self.procedure().is_some() {
            let audits = [
                ("--promise", self.promise.is_some()),
                ("--answer-rate", self.answer_rate.is_some()),
            ];
            if let Some((flag, _)) = audits.into_iter().find(|&(_, is_given)| is_given) {
                return Err(Error::input(format!(
                    "{flag} is only for --method nearest and dyadic"
                )));
            }
        }
        settings.promise = self.promise.unwrap_or(settings.promise);
        settings.epsilon = self.epsilon.unwrap_or(settings.epsilon);
        settings.delta = self.delta.unwrap_or(settings.delta);
        settings.memory = self.memory.unwrap_or(settings.memory);
        settings.tickets = self.tickets.unwrap_or(settings.tickets);
        settings.answer_rate = self.answer_rate.or(settings.answer_rate);
        self.modes.apply(profile)?;
        if profile.settings.join && self.tickets.is_some_and(|tickets| tickets > 1) {
            return Err(Error::input(
                "join keeps one question open at a time; leave out --tickets",
            ));
        }
        profile.check_settings(self.procedure().is_some())
    }

    /// How to label a log with `profile`.
    pub(crate) fn label_plan(&self, profile: Profile, per_task: bool, keep_answers: bool) -> Plan {
        let (procedure, seed) = (self.procedure(), self.seed);
        Plan { procedure, per_task, seed, keep_answers, ..Plan::new(profile) }
    }

    /// For a command whose result is a profile.
    pub(crate) fn refuse_whole_file(&self) -> Result<()> {
        let refusal = |_| Err(Error::input("a profile's --method is nearest, dyadic or plal"));
        self.procedure().map_or(Ok(()), refusal)
    }

    /// The seed of a command whose runs can be compared with each other unless one is given.
    pub(crate) fn fixed_seed(&self) -> u64 {
        self.seed.unwrap_or(1)
    }

    /// The whole-file procedure, if one was chosen.
    pub(crate) fn procedure(&self) -> Option<Procedure> {
        match self.method? {
            MethodChoice::Whole(procedure) => Some(procedure),
            MethodChoice::Streaming(_) => None,
        }
    }
}

fn choices() -> Vec<(&'static str, MethodChoice)> {
    let streaming = METHODS.iter().map(|&(name, method)| (name, MethodChoice::Streaming(method)));
    streaming.chain(Procedure::ALL.iter().map(|&it| (it.name(), MethodChoice::Whole(it)))).collect()
}

fn one_of<T: Copy + Send + Sync + 'static>(
    named: Vec<(&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(named.iter().map(|(name, _)| *name)).try_map(move |text| {
        named.iter().find(|(name, _)| *name == text).map(|&(_, value)| value).ok_or("unknown")
    })
}

/// Reads `0.05` or `5%`.
pub(crate) fn share<T>(text: &str, check: fn(f64) -> Result<T, ConfigError>) -> Result<T, String> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let number: f64 = number.trim().parse().map_err(|_| "give a share such as 0.05 or 5%")?;
    check(number / whole).map_err(|error| error.to_string())
}

/// Reads `8192`, `8KiB` or `1.5M`. As in data sheets, a K is 1,024 however it is spelt.
fn size(text: &str) -> Result<u32, &'static str> {
    const HINT: &str = "give a size of at most 256MiB, such as 8KiB or 8192";
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit: u32 = match unit.to_lowercase().as_str() {
        "" | "b" => 1,
        "k" | "kb" | "kib" => 1 << 10,
        "m" | "mb" | "mib" => 1 << 20,
        _ => return Err(HINT),
    };
    let bytes = number.trim().parse::<f64>().map_err(|_| HINT)? * f64::from(unit);
    (0.0..=MOST_MEMORY.into()).contains(&bytes).then_some(bytes as u32).ok_or(HINT)
}
