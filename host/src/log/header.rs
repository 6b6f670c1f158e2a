//! Finding where a file's table starts, and what its columns are called.

use std::collections::HashSet;

use super::{
    ReadOptions, Separator,
    names::column_key,
    record::{Record, usual_width},
    shape::RowShape,
};
use crate::text::{number::is_number, unguarded};

/// The head of a file, told apart into preamble, header and rows.
pub(super) struct HeadTable {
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

impl HeadTable {
    /// `None` if there is nothing but comments.
    pub(super) fn find(
        records: Vec<Record>,
        separator: Separator,
        options: &ReadOptions,
    ) -> Option<Self> {
        let (comments, mut rows): (Vec<_>, Vec<_>) =
            records.into_iter().partition(Record::is_comment);
        let shape = RowShape::of(&rows, options)?;
        let (header, mut start) = match options.header_line {
            Some(0) => (None, 0),
            Some(line) => {
                let header = comments.iter().chain(&rows).find(|record| record.line == line);
                let header = header.map(|header| header.uncommented(separator));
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

    /// Rows with commas, of which the first is the header.
    pub(super) fn headed(records: Vec<Record>) -> Option<Self> {
        let mut records = records.into_iter();
        let header = records.next()?;
        Some(Self {
            separator: Separator::Comma,
            preamble: header.line,
            header: Some(header),
            rows: records.collect(),
            passed_over: 0,
            cut_first_line: None,
        })
    }

    /// A distinct name for each column. The error says why the header does not fit the rows.
    pub(super) fn names(&self) -> Result<Vec<String>, String> {
        let cells = usual_width(&self.rows);
        let usual = self.rows.iter().filter(|row| row.len() == cells);
        // A separator at the end of every row makes no column.
        let width = usual.map(Record::filled_len).max().unwrap_or(0);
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
        if names.iter().filter(|name| column_key(name) == "label").count() > 1 {
            return Err("two columns are named \"label\"; rename one of them".into());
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
        let firsts = || self.rows.iter().map(|row| row.get(0));
        let are_words = firsts().all(|cell| !is_number(cell));
        let are_quoted = self.rows.iter().all(|row| row.written().starts_with('"'));
        let are_distinct = firsts().collect::<HashSet<_>>().len() == self.rows.len();
        let start = firsts().next().and_then(|cell| cell.parse::<u32>().ok()).map(u64::from);
        let count_up =
            start.is_some_and(|start| firsts().zip(start..).all(|(cell, n)| cell.parse() == Ok(n)));
        count_up
            || (are_words || are_quoted) && are_distinct
            || are_words && self.separator == Separator::Space
    }
}

/// What a column without a name is called.
pub(super) fn unnamed(index: usize) -> String {
    format!("column{}", index + 1)
}
