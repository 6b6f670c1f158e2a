//! The flags of `tune`'s search, and the search that they ask for.

use askless_core::{kernel::Term, pairs::Rule};
use clap::{builder::BoolishValueParser, value_parser};

use super::{
    curve::KernelArgs,
    input::{self, InputArgs},
    labeler::LabelerArgs,
    terminal,
};
use crate::{
    Result,
    log::{Labels, Source},
    profile::{self, Candidates, Profile},
    tune::{self, Options, Tuned},
};

/// The flags that need a log.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "The search")]
pub(crate) struct SearchArgs {
    #[command(flatten)]
    pub(crate) kernels: KernelArgs,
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
pub(crate) struct RuleArgs {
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
    pub(crate) fn rule(&self, of: &Profile) -> Result<Rule> {
        let Some(name) = &self.rule else {
            return Ok(of.counters.map_or(Rule::EqualShare, |counters| counters.rule));
        };
        let dimension = self.dimension.unwrap_or(of.settings.features);
        profile::rule(name, of.settings.epsilon, of.settings.delta, dimension, self.exponent)
    }
}

impl SearchArgs {
    /// Tunes the `saved` profile, or else the log's own. `check` may refuse it before the search.
    pub(crate) fn tune(
        &self,
        rule: &RuleArgs,
        labeler: &LabelerArgs,
        input: &InputArgs,
        source: Source,
        saved: Option<Profile>,
        check: impl FnOnce(&Profile) -> Result<()>,
    ) -> Result<Tuned> {
        let is_saved = saved.is_some();
        let (input, leaves_bands_open) =
            if is_saved { (input.clone(), false) } else { input.for_new_profile() };
        let (mut log, mut base) = labeler.open_with(&input, source, Labels::Sparse, saved)?;
        check(&base)?;
        let width = base.ranges.len();
        // A profile's lone kernel is no choice, so tuning it again learns a new one.
        let mut kernels = self.kernels.list(Some(&base), width)?;
        if kernels.len() == 1 && self.kernels == KernelArgs::default() {
            kernels.clear();
        }
        base.kernels = Candidates::new(kernels, width)?;

        let mut options = Options::default();
        options.rule = rule.rule(&base)?;
        options.rank = self.rank.map(usize::from);
        options.adapt_weights = self.adapt;
        options.warm = self.warm.map(usize::from);
        options.online = self.online || base.counters.is_some();
        options.keep_features = self.keep_features || is_saved;
        options.keep_ranges = is_saved || input.given_ranges(&mut log)?.is_some();
        options.per_task = self.per_task;
        options.gap = self.gap.map(u64::from);
        options.seed = labeler.seed.unwrap_or(options.seed);
        // Given kernels have a weight for each feature, so under them no bands are chosen.
        if leaves_bands_open && base.kernels.as_slice().is_empty() {
            terminal::with_progress("tuning", |it| tune::tune_with_bands(&log, &base, &options, it))
        } else {
            let table = input::table(&mut log)?;
            terminal::with_progress("tuning", |it| tune::tune(&table, &base, &options, it))
        }
    }
}
