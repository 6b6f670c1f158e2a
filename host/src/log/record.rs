//! Cutting lines into cells.
//!
//! The `csv` crate has no runs of spaces, no space before a quote and no limit on a line, and it
//! reads an unclosed quote to the end of the file without a word.

use std::{collections::BTreeMap, ops::Range};

use memchr::memchr;

use super::{MAX_COLUMNS, MAX_LINE_BYTES, Separator, lines::Lines, pieces::unstamped};
use crate::{
    Error, Result,
    text::number::{is_absent, split_unit, truth},
};

/// One row's cells, trimmed and unquoted. Reading into it again allocates nothing.
#[derive(Clone, Default)]
pub(super) struct Record {
    /// The row as written, followed by the content of its quoted cells.
    text: String,
    written: usize,
    cells: Vec<Range<usize>>,
    /// The line on which the row starts.
    pub(super) line: u64,
    pub(super) last_line: u64,
    /// Whether a cell lacks the text that its column has around its numbers.
    pub(super) is_misfit: bool,
    /// False if the input ended before the row did.
    pub(super) complete: bool,
}

enum SplitResult {
    Done,
    OpenQuote,
    TooWide,
}

impl Record {
    /// Reads the next row that has anything in it but a Markdown fence. Returns false at the end.
    pub(super) fn read(&mut self, lines: &mut Lines, separator: Separator) -> Result<bool> {
        loop {
            let Some(line) = lines.next()? else { return Ok(false) };
            self.text.clear();
            self.text.push_str(&line.text);
            (self.line, self.last_line) = (line.number, line.number);
            (self.complete, self.is_misfit) = (line.complete, false);
            loop {
                let problem = match self.split(separator) {
                    SplitResult::Done => break,
                    SplitResult::OpenQuote if self.may_be_comment() => break,
                    SplitResult::OpenQuote if self.close_quote(lines)? => continue,
                    // A last line that was cut inside its quotes.
                    SplitResult::OpenQuote if !self.complete && !self.text.contains('\n') => break,
                    SplitResult::OpenQuote => format!(
                        ", column {}: the quote that opens here is never closed; close or remove it",
                        self.len()
                    ),
                    SplitResult::TooWide => format!(
                        ": more than {MAX_COLUMNS} columns, which is the limit; \
                         a log has one row to a line"
                    ),
                };
                return Err(Error::input(lines.place(self.line) + &problem));
            }
            if self.cells.iter().any(|cell| !cell.is_empty()) && !self.text.starts_with("```") {
                return Ok(true);
            }
        }
    }

    /// A row of one empty cell.
    pub(super) fn empty(line: u64) -> Self {
        Self {
            cells: vec![Range::default()],
            line,
            last_line: line,
            complete: true,
            ..Self::default()
        }
    }

    /// The line's cells as it has them, without any comment mark in front.
    pub(super) fn uncommented(&self, separator: Separator) -> Self {
        let mut bare = self.clone();
        bare.text.truncate(self.written);
        if self.may_be_comment() {
            bare.text = self.written().trim_start_matches(['#', '/']).to_owned();
        }
        bare.split(separator);
        bare
    }

    /// Where a cell lies, for [`swap_cells`](Self::swap_cells).
    pub(super) fn bytes(&self, column: usize) -> Range<usize> {
        self.cells[column].clone()
    }

    /// Takes other parts of the same text for its cells.
    pub(super) fn swap_cells(&mut self, cells: &mut Vec<Range<usize>>) {
        std::mem::swap(&mut self.cells, cells);
    }

    /// Whether quotes join lines that are each as wide as a row of so many cells.
    pub(super) fn swallows_rows(&self, separator: Separator, width: usize) -> bool {
        let is_row = |line: &str| match separator {
            Separator::Space => line.split_whitespace().count() >= width,
            _ => line.split(char::from(separator.byte())).count() >= width,
        };
        let mut lines = self.text[..self.written].lines();
        lines.next().is_some_and(is_row) && lines.any(is_row)
    }

    /// Whether it is a line of text, and no row in which the sensors in these columns failed.
    pub(super) fn is_message(&self, numeric: impl ExactSizeIterator<Item = usize>) -> bool {
        let count = numeric.len();
        let is_word =
            |cell: &&str| !is_absent(cell) && split_unit(cell).is_none() && truth(cell).is_none();
        let words: Vec<&str> = numeric.map(|column| self.get(column)).filter(is_word).collect();
        let are_varied = words.windows(2).any(|pair| pair[0] != pair[1]);
        let starts_with_digit = |cell: &str| {
            cell.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit())
        };
        let has_value = self.cells().map(unstamped).any(starts_with_digit);
        are_varied && 2 * words.len() > count
            || !has_value && (words.iter().any(|cell| cell.contains(' ')) || self.len() < count)
            || self.text.contains('\0')
    }

    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn filled_len(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// A cell, which is empty if the row is too short to have it.
    #[inline]
    pub(super) fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| &self.text[cell.clone()])
    }

    /// A cell with the spaces around it.
    pub(super) fn padded(&self, column: usize) -> &str {
        let Some(cell) = self.cells.get(column).filter(|cell| cell.end <= self.written) else {
            return self.get(column);
        };
        let (bytes, is_space) = (self.text.as_bytes(), |byte: &&u8| **byte == b' ');
        let before = bytes[..cell.start].iter().rev().take_while(is_space).count();
        let after = bytes[cell.end..self.written].iter().take_while(is_space).count();
        &self.text[cell.start - before..cell.end + after]
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| &self.text[cell.clone()])
    }

    pub(super) fn written(&self) -> &str {
        self.text[..self.written].trim_ascii()
    }

    /// Whether the line is a comment whatever the table looks like. `#1` or `#N/A` may be a cell.
    pub(super) fn is_comment(&self) -> bool {
        matches!(self.written().as_bytes(), [b'#'] | [b'#', b' ' | b'#', ..] | [b'/', b'/', ..])
    }

    #[inline]
    pub(super) fn may_be_comment(&self) -> bool {
        matches!(self.text.as_bytes().trim_ascii_start(), [b'#', ..] | [b'/', b'/', ..])
    }

    /// Adds lines up to the next that has a quote, if there is one within reach.
    fn close_quote(&mut self, lines: &mut Lines) -> Result<bool> {
        // Each line added means splitting the row anew, so their number needs a limit too.
        const MAX_LINES: u64 = 200;
        while let Some(line) = lines.next()? {
            // The cells need their unquoted content for as long as the row may end here.
            self.text.truncate(self.written);
            self.text.push('\n');
            self.text.push_str(&line.text);
            (self.written, self.complete) = (self.text.len(), line.complete);
            self.last_line = line.number;
            if self.text.len() > MAX_LINE_BYTES || line.number - self.line > MAX_LINES {
                break;
            } else if line.text.contains('"') {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn split(&mut self, separator: Separator) -> SplitResult {
        self.written = self.text.len();
        self.cells.clear();
        let is_simple =
            separator != Separator::Space && memchr(b'"', self.text.as_bytes()).is_none();
        if is_simple {
            self.split_simply(separator.byte())
        } else {
            self.split_carefully(separator)
        }
    }

    /// Most rows come this way. Cells are too short for `memchr` to pay, and a branch for each byte
    /// is slower still, so each 64 bytes become a mask of their separators.
    fn split_simply(&mut self, stop: u8) -> SplitResult {
        let mut start = 0;
        for (index, block) in self.text.as_bytes().chunks(64).enumerate() {
            let mut stops = positions(block, stop);
            while stops != 0 {
                let end = 64 * index + stops.trailing_zeros() as usize;
                self.cells.push(self.trimmed(start..end));
                (start, stops) = (end + 1, stops & (stops - 1));
            }
            if self.cells.len() >= MAX_COLUMNS {
                return SplitResult::TooWide;
            }
        }
        self.cells.push(self.trimmed(start..self.written));
        SplitResult::Done
    }

    fn split_carefully(&mut self, separator: Separator) -> SplitResult {
        let (end, stop, runs) = (self.written, separator.byte(), separator == Separator::Space);
        let is_stop = |byte: u8| byte == stop || (runs && byte == b'\t');
        let is_padding = |byte: u8| matches!(byte, b' ' | b'\t') && (runs || byte != stop);
        let mut at = 0;
        loop {
            let bytes = &self.text.as_bytes()[..end];
            while at < end && is_padding(bytes[at]) {
                at += 1;
            }
            if runs && at == end {
                return SplitResult::Done;
            } else if self.cells.len() == MAX_COLUMNS {
                return SplitResult::TooWide;
            }
            let start = at;
            let mut closing = None;
            if bytes.get(at) == Some(&b'"') {
                let Some(close) = closing_quote(bytes, at + 1) else {
                    self.cells.push(start..start);
                    return SplitResult::OpenQuote;
                };
                (closing, at) = (Some(close), close + 1);
            }
            while at < end && !is_stop(bytes[at]) {
                at += 1;
            }
            let cell = match closing {
                Some(close) if bytes[close + 1..at].trim_ascii().is_empty() => {
                    self.unquote(start + 1..close)
                }
                // The quote that seemed to close it opens a cell of a later row.
                Some(close) if bytes[start..close].contains(&b'\n') => {
                    self.cells.push(start..start);
                    return SplitResult::OpenQuote;
                }
                _ => start..at,
            };
            self.cells.push(self.trimmed(cell));
            if at == end {
                return SplitResult::Done;
            }
            at += 1;
        }
    }

    fn unquote(&mut self, inner: Range<usize>) -> Range<usize> {
        if !self.text[inner.clone()].contains('"') {
            return inner;
        }
        let (start, mut from) = (self.text.len(), inner.start);
        while let Some(offset) = self.text[from..inner.end].find('"') {
            self.text.extend_from_within(from..=from + offset);
            from += offset + 2;
        }
        self.text.extend_from_within(from..inner.end);
        start..self.text.len()
    }

    #[inline(always)]
    fn trimmed(&self, cell: Range<usize>) -> Range<usize> {
        match self.text.as_bytes()[cell.clone()] {
            [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
            _ => self.without_blanks(cell),
        }
    }

    fn without_blanks(&self, cell: Range<usize>) -> Range<usize> {
        let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}');
        let rest = self.text[cell.clone()].trim_start_matches(is_blank);
        let start = cell.end - rest.len();
        start..start + rest.trim_end_matches(is_blank).len()
    }
}

/// A bit for each of up to 64 bytes, set where it is `wanted`.
fn positions(block: &[u8], wanted: u8) -> u64 {
    let mut flags = [0_u8; 64];
    flags.iter_mut().zip(block).for_each(|(flag, &byte)| *flag = (byte == wanted).into());
    // The product gathers the lowest bit of each of eight bytes in its top byte.
    let gather =
        |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, flags| mask << 8 | gather(flags))
}

/// The first quote from `at` on that is not doubled.
fn closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

/// The most common number of cells; of equally common ones, the greatest.
pub(super) fn usual_width<'a>(records: impl IntoIterator<Item = &'a Record>) -> usize {
    let mut counts = BTreeMap::<usize, usize>::new();
    for record in records {
        *counts.entry(record.len()).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(width, count)| (count, width)).map_or(0, |(width, _)| width)
}
