//! Finding where a file's table starts, and what its columns are called.

use std::collections::HashSet;

use super::{
    ReadOptions, Separator,
    dialect::usual_width,
    names::column_key,
    number::{decimals, is_absent, is_number, split_unit},
    record::Record,
};
use crate::output::unguarded;

/// The head of a file, told apart into preamble, header and rows.
pub(super) struct Table {
    pub(super) separator: Separator,
    pub(super) header: Option<Record>,
    /// The rows of data, without comments.
    pub(super) rows: Vec<Record>,
    /// The lines up to this one are not data.
    pub(super) preamble: u64,
    /// How many of them are neither the header, nor comments, nor empty.
    pub(super) passed_over: usize,
    /// The line of a first row whose start was cut off.
    pub(super) cut_first_line: Option<u64>,
}

impl Table {
    /// `None` if there is nothing but comments.
    pub(super) fn find(
        records: Vec<Record>,
        separator: Separator,
        options: &ReadOptions,
    ) -> Option<Self> {
        let (comments, mut rows): (Vec<_>, Vec<_>) =
            records.into_iter().partition(Record::is_comment);
        let shape = Shape::of(&rows, options)?;
        let (header, mut start) = match options.header_line {
            Some(0) => (None, 0),
            Some(line) => {
                let header = comments.iter().chain(&rows).find(|record| record.line == line);
                let header = header.map(|header| uncommented(header, separator));
                (header, rows.partition_point(|row| row.line <= line))
            }
            None => shape.locate(&rows, &comments, separator),
        };
        let mut cut_first_line = None;
        if header.is_none() && shape.starts_cut(&rows[start..]) {
            cut_first_line = Some(rows[start].line);
            start += 1;
        }
        let header_line = header.as_ref().map_or(0, |header| header.line);
        let above: Vec<Record> = rows.drain(..start).collect();
        let is_passed_over = |record: &&Record| {
            let told = record.line == header_line || Some(record.line) == cut_first_line;
            !told && !record.may_be_comment()
        };
        let passed_over = above.iter().filter(is_passed_over).count();
        let preamble = above.last().map_or(0, |last| last.line).max(header_line);
        rows.retain(|row| !row.may_be_comment() || row.len() == shape.width);
        Some(Self { separator, header, rows, preamble, passed_over, cut_first_line })
    }

    /// A distinct name for each column. The error says why the header does not fit the rows.
    pub(super) fn names(&self) -> Result<Vec<String>, String> {
        let filled = |rows: &[Record]| {
            let width = usual_width(rows);
            rows.iter().filter(|row| row.len() == width).map(Record::filled_len).max().unwrap_or(0)
        };
        let width = filled(&self.rows);
        let mut names: Vec<&str> = match &self.header {
            Some(header) => header.cells().take(header.filled_len()).map(unguarded).collect(),
            None => Vec::new(),
        };
        match &self.header {
            Some(header) if header.len() + 1 == width && self.has_row_names() => {
                names.insert(0, "row")
            }
            Some(header) if header.len() < width => {
                let advice = match self.separator {
                    Separator::Comma => {
                        "if numbers have decimal commas, they need quotes or another --separator"
                    }
                    _ => "mend the header, or give --separator or --header-line",
                };
                return Err(format!(
                    "line {}: the header names {} columns, but rows have {width} cells; {advice}",
                    header.line,
                    header.len()
                ));
            }
            _ => names.resize(width.max(names.len()), ""),
        }
        let mut taken = HashSet::new();
        let distinct = names.into_iter().enumerate().map(|(index, name)| {
            let mut name = if name.is_empty() { unnamed(index) } else { name.to_owned() };
            while !taken.insert(name.clone()) {
                name = format!("{name}_{}", index + 1);
            }
            name
        });
        Ok(distinct.collect())
    }

    /// R names its rows and leaves that column out of the header. A date that is set off from its
    /// time by a space has the same effect.
    fn has_row_names(&self) -> bool {
        let mut seen = HashSet::new();
        let firsts = || self.rows.iter().map(|row| row.get(0));
        let named = firsts().all(|cell| cell.parse::<u64>().is_ok() || !is_number(cell));
        let dated = self.separator == Separator::Space && firsts().all(|cell| !is_number(cell));
        dated || (named && firsts().all(|cell| seen.insert(cell)))
    }
}

/// What a column without a name is called.
pub(super) fn unnamed(index: usize) -> String {
    format!("column{}", index + 1)
}

/// What the rows of data look like, by a vote of the head's lines.
struct Shape {
    width: usize,
    /// The columns that mostly hold numbers.
    numeric: Vec<usize>,
    /// The keys of the names that only a header would hold.
    roles: Vec<String>,
}

impl Shape {
    fn of(records: &[Record], options: &ReadOptions) -> Option<Self> {
        // Titles and settings come first and may be many, so the later half votes.
        let later = &records[records.len() / 2..];
        let whole = records.len() > 2 && records.last().is_some_and(|last| !last.complete);
        let later =
            if whole { &records[(records.len() - 1) / 2..records.len() - 1] } else { later };
        let width = Some(usual_width(later)).filter(|&width| width > 0)?;
        let is_numeric = |&column: &usize| {
            let cells = later.iter().filter(|row| row.len() == width).map(|row| row.get(column));
            let present: Vec<&str> = cells.filter(|cell| !is_absent(cell)).collect();
            let numbers = present.iter().filter(|cell| split_unit(cell).is_some()).count();
            numbers > 0 && 2 * numbers >= present.len()
        };
        let named = options.label.iter().chain(&options.task).chain(&options.features);
        let roles = (named.map(String::as_str).chain(["label", "task", "timestamp"]))
            .filter(|name| !is_number(name))
            .map(column_key);
        Some(Self {
            width,
            numeric: (0..width).filter(is_numeric).collect(),
            roles: roles.collect(),
        })
    }

    /// The header, and the index of the first row of data.
    fn locate(
        &self,
        records: &[Record],
        comments: &[Record],
        separator: Separator,
    ) -> (Option<Record>, usize) {
        // One line of numbers may be a setting, as in "Rate,50"; two in a row are data.
        let starts_data = |&index: &usize| {
            let next = records.get(index + 1);
            self.is_data(&records[index])
                && !(self.names_role(&records[index])
                    && next.is_some_and(|next| !self.names_role(next)))
                && !(index == 0 && counts_columns(records))
                && next.is_none_or(|next| {
                    self.is_data(next)
                        || !self.is_header(next)
                        || index > 0 && self.is_header(&records[index - 1])
                })
        };
        let first = (0..records.len()).find(starts_data).unwrap_or(records.len());
        let rank = |&index: &usize| {
            let record: &Record = &records[index];
            let wordy = record.cells().all(|cell| !is_number(cell));
            let exact = record.len() == self.width;
            let place = if self.numeric.is_empty() { records.len() - index } else { index };
            (
                self.names_role(record),
                !is_annotation(record),
                has_distinct_cells(record),
                wordy,
                exact,
                place,
            )
        };
        let is_header = |&index: &usize| {
            self.is_header(&records[index]) || index == 0 && counts_columns(records)
        };
        if let Some(index) = (0..first).filter(is_header).max_by_key(rank) {
            let annotations = records[index + 1..first].iter().take_while(|r| is_annotation(r));
            return (
                Some(uncommented(&records[index], separator)),
                index + 1 + annotations.count(),
            );
        }
        // NumPy and gnuplot write the header as the last comment.
        let first_line = records.get(first).map_or(u64::MAX, |row| row.line);
        let comment = comments.iter().rfind(|comment| comment.line < first_line);
        let header = comment.map(|comment| uncommented(comment, separator)).filter(|header| {
            header.len() == self.width && self.is_header(header) && !self.is_data(header)
        });
        // Without a header, damaged rows above the first sound one are still rows.
        let is_row = |record: &&Record| {
            record.cells().all(|cell| is_absent(cell) || is_number(cell))
                || record.len() == self.width
                    && record.cells().any(is_number)
                    && record.filled_len() == self.width
        };
        (header, first - records[..first].iter().rev().take_while(is_row).count())
    }

    fn is_data(&self, record: &Record) -> bool {
        let numbers =
            self.numeric.iter().filter(|&&column| split_unit(record.get(column)).is_some());
        2 * numbers.count() > self.numeric.len() && record.len() >= self.width
    }

    fn names_role(&self, record: &Record) -> bool {
        record.cells().any(|cell| !is_number(cell) && self.roles.contains(&column_key(cell)))
    }

    fn is_header(&self, record: &Record) -> bool {
        let words = record.cells().filter(|cell| !is_absent(cell) && !is_number(cell)).count();
        if self.names_role(record) && record.len() > 1 {
            return 2 * record.filled_len() >= self.width.min(8);
        }
        let fits = record.len() + 1 >= self.width && record.filled_len() <= self.width + 1;
        let is_title = record.len() == 1 && self.width > 1;
        fits && !is_title && 2 * words > self.numeric.len().max(self.width.saturating_sub(2))
    }

    /// A serial port is opened in mid-line. That shows in missing cells, or in a first number that
    /// lacks the form which all those below it have.
    fn starts_cut(&self, rows: &[Record]) -> bool {
        const WITNESSES: usize = 8;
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
        whole().count() >= WITNESSES
            && whole().all(|cell| form(cell) == usual)
            && (usual.0 > 1 && decimals(first.get(0)) == 0
                || !usual.1 && first.get(0).starts_with('.'))
    }
}

fn uncommented(record: &Record, separator: Separator) -> Record {
    let bare = Record::of(record.written().trim_start_matches(['#', '/']), record.line, separator);
    if record.may_be_comment() { bare } else { record.clone() }
}

/// A data frame without names heads its columns 0, 1, 2.
fn counts_columns(records: &[Record]) -> bool {
    let [first, second, ..] = records else { return false };
    let names = first.cells().skip_while(|cell| cell.is_empty());
    first.len() > 2
        && names.enumerate().all(|(index, cell)| cell == index.to_string())
        && second.cells().any(|cell| decimals(cell) > 0)
}

fn has_distinct_cells(record: &Record) -> bool {
    let mut seen = HashSet::new();
    record.cells().filter(|cell| !cell.is_empty()).all(|cell| seen.insert(cell))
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
