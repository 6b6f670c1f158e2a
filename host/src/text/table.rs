//! Tables, for a terminal or a page.

use std::fmt::{self, Display};

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::printable;

/// Rows of text under a header. The first column names the row; columns of numbers line up.
///
/// It also displays as plain text, for a terminal.
#[derive(Clone, Debug, Serialize)]
#[must_use]
pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<Cell>>,
    /// For each column, whether any of its cells begins with a letter.
    wordy: Vec<bool>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Cell {
    text: String,
    /// A style class, and its strength from 0 to 1.
    shade: Option<(&'static str, f64)>,
}

impl Cell {
    pub(crate) fn plain(text: impl Display) -> Self {
        Self { text: text.to_string(), shade: None }
    }

    /// A cell tinted by `share`. The root keeps a small share visible.
    pub(crate) fn shaded(text: impl Display, good: bool, share: f64) -> Self {
        let strength = (100.0 * share.sqrt()).ceil() / 100.0;
        Self { shade: Some((if good { "good" } else { "bad" }, strength)), ..Self::plain(text) }
    }
}

impl Table {
    /// A table with these column names and no rows.
    pub fn new(header: impl IntoIterator<Item = impl Display>) -> Self {
        let header: Vec<String> = header.into_iter().map(|name| name.to_string()).collect();
        let wordy = (0..header.len()).map(|column| column == 0).collect();
        Self { header, rows: Vec::new(), wordy }
    }

    /// Adds a row, cut or filled to the header's length.
    pub fn row(self, cells: impl IntoIterator<Item = impl Display>) -> Self {
        self.cells(cells.into_iter().map(Cell::plain))
    }

    /// Adds many rows.
    pub fn rows<R>(self, rows: impl IntoIterator<Item = R>) -> Self
    where
        R: IntoIterator<Item: Display>,
    {
        rows.into_iter().fold(self, Self::row)
    }

    pub(crate) fn cells(mut self, cells: impl IntoIterator<Item = Cell>) -> Self {
        let mut row: Vec<Cell> = cells.into_iter().collect();
        row.resize(self.header.len(), Cell::plain(""));
        for (wordy, cell) in self.wordy.iter_mut().zip(&row) {
            *wordy |= cell.text.starts_with(char::is_alphabetic);
        }
        self.rows.push(row);
        self
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let safe = |text: &str| printable(text).into_owned();
        let mut lines: Vec<Vec<String>> = vec![self.header.iter().map(|name| safe(name)).collect()];
        lines.extend(self.rows.iter().map(|row| row.iter().map(|cell| safe(&cell.text)).collect()));
        let widths: Vec<usize> = (0..self.header.len())
            .map(|column| lines.iter().map(|line| line[column].width()).fold(0, usize::max))
            .collect();
        for (number, line) in lines.iter().enumerate() {
            let pad = |(column, text): (usize, &String)| {
                let gap = " ".repeat(widths[column] - text.width());
                if self.wordy[column] { format!("{text}{gap}") } else { format!("{gap}{text}") }
            };
            let line = line.iter().enumerate().map(pad).collect::<Vec<_>>().join("  ");
            write!(f, "{}{}", if number == 0 { "" } else { "\n" }, line.trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_lines_up_words_left_and_numbers_right() {
        let table = Table::new(["set", "asked", "note"]).row(["\t", "7", "few"]).row(["B", "100"]);
        assert_eq!(table.to_string(), "set  asked  note\n\\t       7  few\nB      100");
    }
}
