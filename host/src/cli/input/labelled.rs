//! What the flags mean for `export`, whose log is usually an output of askless.

use std::path::Path;

use super::InputArgs;
use crate::{
    Result,
    cli::terminal,
    export::BOUNDARY_COLUMNS,
    log::{Labels, Source},
    profile::Profile,
    samples::{Bands, Log},
};

const ASSIGNED: &str = "assigned";

impl InputArgs {
    /// Whether a flag was given that only says how rows become samples.
    pub(crate) fn shapes_samples(&self) -> bool {
        self.window.is_some() || self.bands.is_some() || self.label_at.is_some() || self.has_range()
    }

    /// The log with the labels that askless assigned, if it wrote it, and `--rate`.
    ///
    /// If it `makes_samples`, each file that an output joins is a task, unless it has tasks. So
    /// its windows start anew where the labeler's did.
    pub(crate) fn labelled(
        &self,
        source: Source,
        profile: Option<&Path>,
        makes_samples: bool,
    ) -> Result<(Log, Option<f64>)> {
        let (mut flags, profile) = (self.clone(), profile.map(Profile::load).transpose()?);
        if let Some(columns) = self.output_columns(&source) {
            let has = |name: &&str| columns.iter().any(|own| own.eq_ignore_ascii_case(name));
            if !self.label_from_name && !self.ignore.iter().any(|name| name == ASSIGNED) {
                flags.label.get_or_insert(ASSIGNED.into());
            }
            if makes_samples && self.task.is_none() && !has(&"task") {
                flags.task = BOUNDARY_COLUMNS.into_iter().find(has).map(String::from);
            }
        }
        let names_bands = match &profile {
            Some(profile) => profile.window_features.is_some(),
            None => self.bands.is_some_and(|bands| bands != Bands::None),
        };
        flags.rate = self.rate.filter(|_| names_bands);
        let profile = profile.map(|profile| flags.adapt(profile)).transpose()?;
        Ok((flags.log(source, Labels::Sparse, profile.as_ref())?, self.rate))
    }

    /// The log's columns, if askless wrote it. The reader then hides the two that were added.
    fn output_columns(&self, source: &Source) -> Option<Vec<String>> {
        let Self { separator, decimal, header_line, ref features, .. } = *self;
        let (label, features) = (Some(ASSIGNED.into()), features.clone());
        let flags = Self { label, features, separator, decimal, header_line, ..Self::default() };
        let (log, _) = terminal::silently(|| flags.log(source.clone(), Labels::Sparse, None));
        let columns = log.ok()?.peek().ok()?.columns().to_vec();
        (!columns.iter().any(|name| name.eq_ignore_ascii_case(ASSIGNED))).then_some(columns)
    }
}
