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
        self.add_many(1, place);
    }

    pub(super) fn add_many(&mut self, times: u64, first: impl FnOnce() -> String) {
        if self.times == 0 && times > 0 {
            self.first = first();
        }
        self.times += times;
    }

    pub(super) fn take_from(&mut self, other: &mut Self) {
        let Self { times, first } = std::mem::take(other);
        self.add_many(times, || first);
    }

    /// "3 rows (first: a.csv, line 7)", if it happened at all.
    fn describe(&self, noun: &str) -> Option<String> {
        let first = if self.times == 1 { "" } else { "first: " };
        (self.times > 0).then(|| format!("{} ({first}{})", several(self.times, noun), self.first))
    }
}

/// Every line that is neither a whole row nor at the top of the first file.
#[derive(Default)]
pub(super) struct Incidents {
    pub(super) headers: Recurring,
    pub(super) comments: Recurring,
    pub(super) empty_lines: Recurring,
    /// Above the data of later files.
    pub(super) titles: Recurring,
    pub(super) empty_files: Recurring,
    /// Empty lines among the rows of a file with one column.
    pub(super) gaps: Recurring,
    pub(super) zeroed: Recurring,
    pub(super) wider_headers: Recurring,
    pub(super) totals: Recurring,
    pub(super) cut: Recurring,
    pub(super) messages: Recurring,
    pub(super) skipped: Recurring,
    pub(super) held: Recurring,
}

impl Incidents {
    pub(super) fn notes(&self) -> impl Iterator<Item = Note> {
        let passed = [
            (&self.headers, "repeated header"),
            (&self.comments, "comment"),
            (&self.empty_lines, "empty line"),
            (&self.titles, "title line"),
        ];
        let warnings = [
            ("found no rows in", &self.empty_files, "file", ""),
            ("passed over", &self.gaps, "empty cell", "; --missing hold fills them"),
            ("found NUL bytes in", &self.zeroed, "line", ", where readings may have been lost"),
            ("left out the columns added by", &self.wider_headers, "later header", ""),
            ("left out", &self.totals, "Total row", ""),
            ("left out", &self.cut, "last line", ", cut off in mid-row"),
            ("skipped", &self.messages, "line", " of text"),
            ("skipped", &self.skipped, "incomplete row", ""),
            ("held the last value in", &self.held, "row", ""),
        ];
        let passed = passed.into_iter().filter_map(|(lines, noun)| {
            Some(Note::info(format!("passed over {}", lines.describe(noun)?)))
        });
        passed.chain(warnings.into_iter().filter_map(|(before, lines, noun, after)| {
            Some(Note::warning(format!("{before} {}{after}", lines.describe(noun)?)))
        }))
    }
}
