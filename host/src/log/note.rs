//! What the reader has to tell the user.

use std::fmt::{self, Display};

use crate::text::{printable, several};

/// Something that the reader decided or noticed, in a sentence that is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Note {
    text: String,
    warning: bool,
}

impl Note {
    pub(crate) fn info(text: String) -> Self {
        Self { text, warning: false }
    }

    pub(crate) fn warning(text: String) -> Self {
        Self { text, warning: true }
    }

    pub(super) fn about(&self, file: &str) -> Self {
        Self { text: format!("{file}: {}", self.text), warning: self.warning }
    }

    /// Whether data was lost or may have been misread.
    pub fn is_warning(&self) -> bool {
        self.warning
    }
}

impl Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Names for a message. A long list loses its middle.
pub(crate) fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 40;
    let mut names: Vec<String> =
        names.into_iter().map(|name| printable(name.as_ref()).chars().take(80).collect()).collect();
    if names.len() > SHOWN + 1 {
        let hidden = names.len() - SHOWN;
        names.splice(SHOWN - 2..names.len() - 2, [format!("({hidden} more)")]);
    }
    names.join(", ")
}

/// Something that may happen on many lines, and is told once.
#[derive(Default)]
pub(super) struct Recurring {
    times: u64,
    first: String,
}

impl Recurring {
    pub(super) fn add(&mut self, place: impl FnOnce() -> String) {
        if self.times == 0 {
            self.first = place();
        }
        self.times += 1;
    }

    /// "3 rows (first: a.csv, line 7)", if it happened at all.
    fn describe(&self, noun: &str) -> Option<String> {
        let first = if self.times == 1 { "" } else { "first: " };
        (self.times > 0).then(|| format!("{} ({first}{})", several(self.times, noun), self.first))
    }
}

/// What the reader has let pass.
#[derive(Default)]
pub(super) struct Incidents {
    pub(super) headers: Recurring,
    pub(super) empty_files: Recurring,
    pub(super) cut: Recurring,
    pub(super) skipped: Recurring,
    pub(super) held: Recurring,
}

impl Incidents {
    pub(super) fn notes(&self) -> impl Iterator<Item = Note> {
        let warning = |before, what: Option<String>, after| {
            Some(Note::warning(format!("{before} {}{after}", what?)))
        };
        let notes = [
            self.headers
                .describe("repeated header")
                .map(|lines| Note::info(format!("passed over {lines}"))),
            warning("found no rows in", self.empty_files.describe("file"), ""),
            warning("left out", self.cut.describe("last line"), ", cut off in mid-row"),
            warning("skipped", self.skipped.describe("incomplete row"), ""),
            warning("held the last value in", self.held.describe("row"), ""),
        ];
        notes.into_iter().flatten()
    }
}
