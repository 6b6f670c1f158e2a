//! Telling a header from a title, a setting, a row of units and a row of data.

use std::collections::HashSet;

use super::{
    ReadOptions, Separator,
    names::column_key,
    record::{Record, usual_width},
};
use crate::text::number::{decimals, is_absent, is_number, split_unit};

/// What the rows of data look like. Titles and settings come first and may be many, so the later
/// half of the head's lines decides.
pub(super) struct RowShape {
    pub(super) width: usize,
    /// The columns that mostly hold numbers.
    numeric: Vec<usize>,
    /// The words in the other columns.
    words: HashSet<String>,
    /// The keys of the names that only a header would hold.
    roles: Vec<String>,
}

/// How much a line is like a header. Earlier fields count for more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct HeaderScore {
    names_role: bool,
    is_not_units: bool,
    shares_no_word_with_rows: bool,
    has_distinct_cells: bool,
    has_only_words: bool,
    has_width: bool,
    /// A title comes before the header.
    line: u64,
}

impl RowShape {
    pub(super) fn of(records: &[Record], options: &ReadOptions) -> Option<Self> {
        let whole = match records {
            [whole @ .., last] if whole.len() > 1 && !last.complete => whole,
            _ => records,
        };
        let later = &whole[whole.len() / 2..];
        let width = Some(usual_width(later)).filter(|&width| width > 0)?;
        let (mut numeric, mut words) = (Vec::new(), HashSet::new());
        for column in 0..width {
            let cells = later.iter().filter(|row| row.len() == width).map(|row| row.get(column));
            let (numbers, others): (Vec<&str>, Vec<&str>) =
                cells.filter(|cell| !is_absent(cell)).partition(|cell| split_unit(cell).is_some());
            if numbers.len() >= others.len().max(1) {
                numeric.push(column);
            } else {
                words.extend(others.into_iter().map(String::from));
            }
        }
        let named = options.label.iter().chain(&options.task).chain(&options.features);
        let named = named.map(String::as_str).chain(["label", "task", "timestamp"]);
        let roles = named.filter(|name| !is_number(name)).map(column_key).collect();
        Some(Self { width, numeric, words, roles })
    }

    /// The header, and the index of the first row of data.
    pub(super) fn locate(
        &self,
        records: &[Record],
        comments: &[Record],
        separator: Separator,
    ) -> (Option<Record>, usize) {
        if counts_columns(records) {
            return (Some(records[0].clone()), 1);
        }
        let first = (0..records.len()).find(|&index| self.starts_data(records, index));
        let (above, data) = records.split_at(first.unwrap_or(records.len()));
        let candidates = above.iter().enumerate().filter(|(_, record)| self.is_header(record));
        if let Some((index, header)) =
            candidates.max_by_key(|(_, record)| self.header_score(record))
        {
            let annotations = above[index + 1..].iter().take_while(|record| is_annotation(record));
            return (Some(header.uncommented(separator)), index + 1 + annotations.count());
        }
        // NumPy and gnuplot write the header as the last comment.
        let first_line = data.first().map_or(u64::MAX, |row| row.line);
        let comment = comments.iter().rfind(|comment| comment.line < first_line);
        let header = comment.map(|comment| comment.uncommented(separator)).filter(|header| {
            header.len() == self.width && self.is_header(header) && !self.is_data(header)
        });
        let damaged = above.iter().rev().take_while(|record| self.is_damaged_row(record));
        (header, above.len() - damaged.count())
    }

    fn starts_data(&self, records: &[Record], index: usize) -> bool {
        let (record, next) = (&records[index], records.get(index + 1));
        // Wavelengths head their columns with numbers: 410, 435, label.
        let is_header =
            || self.names_role(record) && next.is_some_and(|next| !self.names_role(next));
        // A setting such as "Rate,50" has the header below it, not above.
        let is_setting = || {
            next.is_some_and(|next| !self.is_data(next) && self.is_header(next))
                && !records[..index].last().is_some_and(|before| self.is_header(before))
        };
        self.is_data(record) && !is_header() && !is_setting()
    }

    fn is_data(&self, record: &Record) -> bool {
        let numbers =
            self.numeric.iter().filter(|&&column| split_unit(record.get(column)).is_some());
        record.len() >= self.width && 2 * numbers.count() > self.numeric.len()
    }

    fn is_damaged_row(&self, record: &Record) -> bool {
        let is_full = record.len() == self.width && record.filled_len() == self.width;
        record.cells().all(|cell| is_absent(cell) || is_number(cell))
            || is_full && record.cells().any(is_number)
    }

    fn names_role(&self, record: &Record) -> bool {
        record.cells().any(|cell| !is_number(cell) && self.roles.contains(&column_key(cell)))
    }

    /// Whether the line could be the header. That of R's row names is one cell short.
    fn is_header(&self, record: &Record) -> bool {
        if record.len() > 1 && self.names_role(record) {
            return 2 * record.filled_len() >= self.width.min(8);
        }
        let words = record.cells().filter(|cell| !is_absent(cell) && !is_number(cell)).count();
        let is_title = record.len() == 1 && self.width > 1;
        let is_wide_enough = record.len() + 1 >= self.width;
        // Rows may leave off their empty cells at the end, but a title has many more words.
        let is_narrow_enough = record.filled_len() <= self.width + 1;
        let is_wordy = 2 * words > self.numeric.len().max(self.width.saturating_sub(2));
        !is_title && is_wide_enough && is_narrow_enough && is_wordy
    }

    fn header_score(&self, record: &Record) -> HeaderScore {
        let mut seen = HashSet::new();
        HeaderScore {
            names_role: self.names_role(record),
            is_not_units: !is_annotation(record),
            shares_no_word_with_rows: record.cells().all(|cell| !self.words.contains(cell)),
            has_distinct_cells: record.cells().all(|cell| cell.is_empty() || seen.insert(cell)),
            has_only_words: record
                .cells()
                .all(|cell| !cell.starts_with(|c: char| c.is_ascii_digit())),
            has_width: record.len() == self.width,
            line: record.line,
        }
    }

    /// A serial port is opened in mid-line. That shows in missing cells, or in a first number that
    /// lacks the form which all those below it have.
    pub(super) fn starts_cut(&self, rows: &[Record]) -> bool {
        const LEAST_ROWS: usize = 8;
        let [first, rest @ ..] = rows else { return false };
        let whole = || rest.iter().filter(|row| row.len() == self.width).map(|row| row.get(0));
        if rest.is_empty() || self.numeric.first() != Some(&0) {
            return false;
        } else if first.len() < self.width {
            return true;
        } else if !is_number(first.get(0)) {
            return !first.get(0).contains(|c: char| c.is_ascii_alphabetic() && c != 'e');
        }
        let form = |cell: &str| (decimals(cell), cell.starts_with('.'));
        let usual = form(rest[0].get(0));
        whole().count() >= LEAST_ROWS
            && whole().all(|cell| form(cell) == usual)
            && (usual.0 > 1 && decimals(first.get(0)) == 0
                || !usual.1 && first.get(0).starts_with('.'))
    }
}

/// A data frame without names heads its columns 0, 1, 2.
fn counts_columns(records: &[Record]) -> bool {
    let [first, second, ..] = records else { return false };
    let names = first.cells().skip_while(|cell| cell.is_empty());
    first.len() > 2
        && names.enumerate().all(|(index, cell)| cell == index.to_string())
        && second.cells().any(|cell| decimals(cell) > 0)
}

/// A row of units, or a rule, under the header.
fn is_annotation(record: &Record) -> bool {
    let is_unit = |cell: &str| {
        cell.starts_with(['(', '['])
            || ["s", "ms", "us", "µs"].contains(&cell)
            || split_unit(&format!("1 {cell}")).is_some_and(|(_, unit)| unit == cell)
            || cell.len() > 1 && cell.chars().all(|c| "-=:+".contains(c))
    };
    let filled = || record.cells().filter(|cell| !matches!(*cell, "" | "-"));
    !record.cells().any(is_number)
        && (filled().count() == 0
            || 2 * filled().filter(|cell| is_unit(cell)).count() > filled().count())
}
