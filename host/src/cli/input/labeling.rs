//! What the flags mean to a run that asks questions and keeps a journal.

use super::InputArgs;
use crate::{
    cli::terminal,
    log::{Labels, Reader, Source},
    output::printable,
    profile::Profile,
};

impl InputArgs {
    /// These flags, of which `--rate` also tells each row's time, and so needs no bands.
    pub(crate) fn timing_rows(&self) -> Self {
        Self { rate_tells_time: true, ..self.clone() }
    }

    /// The rows in a second, if the flag or the profile gives that.
    pub(crate) fn rate(&self, profile: &Profile) -> Option<f64> {
        self.rate.or_else(|| profile.window_features.as_ref()?.rate)
    }

    /// These flags, with the features that a journal has `named`, if the flags leave them open and
    /// the log has them. Otherwise it is for the journal to say how the run differs.
    pub(crate) fn or_features(self, named: Option<String>, source: &Source) -> Self {
        let Some(named) = named.filter(|_| self.features.is_empty()) else { return self };
        let open = |flags: &Self| Reader::open(source, &flags.options(Labels::Given)).ok();
        let usual = open(&self);
        if usual.as_ref().is_some_and(|reader| reader.features().join(",") == named) {
            return self;
        }
        let features = split(&named, usual.as_ref().map_or(&[], Reader::columns));
        let flags = Self { features, ..self.clone() };
        if self.ignore.iter().any(|name| flags.features.contains(name)) || open(&flags).is_none() {
            return self;
        }
        terminal::note(format!("using the features {}, as the journal does", printable(&named)));
        flags
    }
}

/// The names in a list with commas between them. Those of the `columns` may have commas too.
fn split(list: &str, columns: &[String]) -> Vec<String> {
    let (parts, mut names): (Vec<_>, _) = (list.split(',').collect(), Vec::new());
    let mut rest = &parts[..];
    while !rest.is_empty() {
        let is_column = |&count: &usize| columns.contains(&rest[..count].join(","));
        let (name, after) = rest.split_at((2..=rest.len()).rev().find(is_column).unwrap_or(1));
        names.push(name.join(","));
        rest = after;
    }
    names
}
