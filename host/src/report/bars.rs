//! Bar charts, which the page draws with its style sheet.

use std::fmt::Display;

use serde::Serialize;

/// Named horizontal bars from zero, the longest filling the width.
#[derive(Clone, Debug, Serialize)]
#[must_use]
pub(crate) struct Bars {
    title: String,
    bars: Vec<(String, f64, String)>,
    longest: f64,
}

impl Bars {
    /// A chart with no bars yet.
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), bars: Vec::new(), longest: f64::MIN_POSITIVE }
    }

    /// Adds a bar of length `value`, with `text` beside it.
    pub(crate) fn bar(mut self, name: impl Display, value: f64, text: impl Display) -> Self {
        let length = if value.is_finite() { value.max(0.0) } else { 0.0 };
        self.longest = self.longest.max(length);
        self.bars.push((name.to_string(), length, text.to_string()));
        self
    }
}
