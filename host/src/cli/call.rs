//! The subcommands as a binding calls them: with the same flags, on any source, and with results
//! that stay in memory. Call them [`silently`](super::silently).

use askless_core::pipeline::Range;
use clap::{Args, Parser};

use super::{
    curve::MeasureArgs,
    input::{self, InputArgs},
    labeler::LabelerArgs,
    replay::DelayArgs,
    search::{RuleArgs, SearchArgs},
};
use crate::{
    Error, Result,
    curve::Curves,
    label,
    log::{Labels, Source},
    profile::Profile,
    replay,
    samples::{Log, Table},
    tune::Tuned,
};

/// What a binding's caller has asked for.
#[derive(Clone)]
pub struct Call {
    /// The subcommand's flags, apart from those that name files.
    pub flags: Vec<String>,
    /// What `--profile` would load.
    pub profile: Option<Profile>,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Flags<T: Args> {
    #[command(flatten)]
    own: T,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Args)]
struct WithLabeler<T: Args> {
    #[command(flatten)]
    own: T,
    #[command(flatten)]
    labeler: LabelerArgs,
}

#[derive(Args)]
struct RunFlags {
    #[arg(long)]
    per_task: bool,
    #[arg(long)]
    keep_answers: bool,
    #[command(flatten)]
    delay: DelayArgs,
}

#[derive(Args)]
struct TuneFlags {
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    rule: RuleArgs,
}

impl Call {
    /// The profile that a run on `source` would have.
    pub fn profile_for(self, source: Source) -> Result<Profile> {
        Ok(self.open(source, Labels::Optional)?.2)
    }

    /// The call's profile under its flags. Without one, the profile of a live stream whose columns
    /// have these `ranges`.
    pub fn profile_of(self, columns: Vec<String>, ranges: Vec<Range>) -> Result<Profile> {
        let (labeler, input, saved) = self.parse::<LabelerArgs>()?;
        labeler.refuse_whole_file()?;
        let mut profile = saved.map_or_else(|| input.profile_of(columns, ranges), Ok)?;
        labeler.apply(&mut profile)?;
        profile.check().map(|()| profile)
    }

    /// The samples of `source`.
    pub fn samples(self, source: Source) -> Result<Table> {
        input::table(&mut self.open(source, Labels::Optional)?.1)
    }

    /// All that `replay` settles before it runs.
    pub fn replay(self, source: Source) -> Result<(Log, replay::Plan)> {
        let (WithLabeler { own, labeler }, log, profile) = self.open(source, Labels::Required)?;
        Ok((log, own.delay.plan(profile, &labeler, own.per_task)))
    }

    /// All that `label` settles before it opens its journal, for an oracle that is a program.
    pub fn label(self, source: Source) -> Result<(Log, label::Plan)> {
        let (WithLabeler { own, labeler }, log, profile) = self.open(source, Labels::Given)?;
        Ok((log, labeler.label_plan(profile, own.per_task, own.keep_answers)))
    }

    /// What `curve` prints.
    pub fn curve(self, source: Source) -> Result<Curves> {
        let (measure, input, saved) = self.parse::<MeasureArgs>()?;
        let mut log = input.log(source, Labels::Sparse, saved.as_ref())?;
        measure.curves(&input, &mut log, saved)
    }

    /// What `tune` finds on a log.
    pub fn tune(self, source: Source) -> Result<Tuned> {
        let (WithLabeler { own, labeler }, input, saved) =
            self.parse::<WithLabeler<TuneFlags>>()?;
        labeler.refuse_whole_file()?;
        own.search.tune(&own.rule, &labeler, &input, source, saved, |_| Ok(()))
    }

    fn open(self, source: Source, labels: Labels) -> Result<(WithLabeler<RunFlags>, Log, Profile)> {
        let (flags, input, saved) = self.parse::<WithLabeler<RunFlags>>()?;
        if labels == Labels::Optional {
            flags.labeler.refuse_whole_file()?;
        }
        let (log, profile) = flags.labeler.open_with(&input, source, labels, saved)?;
        Ok((flags, log, profile))
    }

    fn parse<T: Args>(self) -> Result<(T, InputArgs, Option<Profile>)> {
        let Flags { own, input } = Flags::try_parse_from(&self.flags).map_err(complaint)?;
        let saved = self.profile.map(|profile| input.adapt(profile)).transpose()?;
        Ok((own, input, saved))
    }
}

/// The first paragraph of what the command would say. The rest is about its usage.
fn complaint(error: clap::Error) -> Error {
    let text = error.to_string();
    let lines = text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
    Error::input(lines.map(str::trim).collect::<Vec<_>>().join(" "))
}
