//! Text from a log stays text, on a terminal and in a spreadsheet.

use std::{borrow::Cow, path::Path};

use super::number::is_number;

/// What makes a spreadsheet take a cell for a formula.
const FORMULA: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// The text with all that could steer a terminal, or reorder a line, written as an escape.
///
/// ```
/// assert_eq!(askless::output::printable("red\x1b[31m"), "red\\u{1b}[31m");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(steers) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if steers(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}

/// A path for a message.
pub fn path_name(path: &Path) -> String {
    printable(&path.to_string_lossy()).into_owned()
}

/// The start of the text, [`printable`] and short enough for a message.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    match text.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{}…", printable(&text[..cut])),
        None => printable(text).into_owned(),
    }
}

/// The text as one word of a command that the user may paste.
pub(crate) fn shell_word(text: &str) -> Cow<'_, str> {
    match text.chars().all(|c| c.is_alphanumeric() || "_-.:%@/".contains(c)) {
        true => text.into(),
        false => format!("'{}'", text.replace('\'', "'\\''")).into(),
    }
}

/// The text as a CSV cell. What a spreadsheet would run gets an apostrophe in front, which the
/// reader takes off again; a negative number stays as it is.
pub(crate) fn csv_cell(text: &str) -> Cow<'_, str> {
    let guard = if text.trim_start_matches(' ').starts_with(FORMULA) && !is_number(text) {
        "'"
    } else {
        ""
    };
    // A spreadsheet set to semicolons or tabs would start a new cell after one.
    let quoted =
        text.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t'));
    if quoted || text.starts_with("# ") {
        format!("\"{guard}{}\"", text.replace('"', "\"\"")).into()
    } else if guard.is_empty() {
        text.into()
    } else {
        format!("{guard}{text}").into()
    }
}

/// The text without the apostrophe that [`csv_cell`] adds.
pub(crate) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA)).unwrap_or(text)
}
