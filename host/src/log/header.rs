//! Finding where a file's table starts, and what its columns are called.

use std::collections::HashSet;

use super::{
    Note, ReadOptions, Separator,
    kind::{ColumnStats, is_date_or_time},
    names::column_key,
    note::list,
    pieces::unstamped,
    record::{Record, usual_width},
    shape::{RowShape, is_like_a_row},
    vocabulary::Words,
};
use crate::text::{number::is_number, several, unguarded};

/// The head of a file, told apart into preamble, header and rows.
pub(super) struct HeadTable {
    pub(super) separator: Separator,
    /// Whether a decoder made the text from another format.
    pub(super) is_made: bool,
    pub(super) header: Option<Record>,
    /// The rows of data, without comments.
    pub(super) rows: Vec<Record>,
    /// The lines up to this one are not data.
    pub(super) preamble: u64,
    /// How many of them are neither the header, nor comments, nor empty.
    pub(super) passed_over: usize,
    /// How many of those look like rows.
    rows_above: usize,
    /// The rows with just their cells, and no text in place of a number. Under a header, all count.
    pub(super) whole_rows: usize,
    /// The line of a first row whose start was cut off.
    cut_first_line: Option<u64>,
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
        let shape = RowShape::of(&rows, separator, options)?;
        let (header, mut start) = match options.header_line {
            Some(0) => (None, 0),
            Some(line) => {
                let header = comments.iter().chain(&rows).find(|record| record.line == line);
                let header = header.map(|header| header.uncommented(separator));
                (header, rows.partition_point(|row| row.line <= line))
            }
            None => shape.locate(&rows, &comments),
        };
        // The first table is the log's, even where most rows are under a later header.
        if let (Some(later), None) = (&header, options.header_line)
            && shape.has_earlier_header(&rows[..start], later)
        {
            rows.retain(|row| row.line < later.line);
            return Self::find(rows, separator, options);
        }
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
        let rows_above = above.iter().filter(|it| is_passed_over(it) && is_like_a_row(it)).count();
        let is_whole =
            |row: &&Record| header.as_ref().is_some_and(|it| it.len() > 1) || shape.is_whole(row);
        let whole_rows = rows.iter().filter(is_whole).count();
        let preamble = above.last().map_or(0, |last| last.line).max(header_line);
        rows.retain(|row| !row.may_be_comment() || row.len() == shape.width);
        Some(Self {
            separator,
            is_made: false,
            header,
            rows,
            preamble,
            passed_over,
            rows_above,
            whole_rows,
            cut_first_line,
        })
    }

    /// Rows with commas, of which the first is the header.
    pub(super) fn headed(records: Vec<Record>) -> Option<Self> {
        let mut records = records.into_iter();
        let header = records.next()?;
        let is_row = |row: &Record| !row.is_comment() && row.len() <= header.len();
        let rows: Vec<Record> = records.filter(is_row).collect();
        Some(Self {
            separator: Separator::Comma,
            is_made: true,
            preamble: header.line,
            header: Some(header),
            whole_rows: rows.len(),
            rows,
            passed_over: 0,
            rows_above: 0,
            cut_first_line: None,
        })
    }

    /// What the header calls each column, if anything. The error says why it does not fit the rows.
    pub(super) fn headings(&self) -> Result<Vec<String>, String> {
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
            Some(header) if header.len() + 1 == width && self.starts_with_clock(&names) => {
                names.insert(0, "time")
            }
            Some(header)
                if names.iter().skip(width).any(|name| Words::of(name).is_time())
                    && self.has_dates() =>
            {
                return Err(format!(
                    "line {}: the header names {} columns, but rows have {width} cells, so that \
                     the times stand under another name; mend the header, or give --header-line",
                    header.line,
                    names.len()
                ));
            }
            Some(header) if header.len() < width => {
                let advice = match self.separator {
                    Separator::Comma => {
                        "if numbers have decimal commas, they need quotes or another --separator; \
                         if not, mend the header, or give --header-line"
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
        Ok(names.into_iter().map(String::from).collect())
    }

    /// What there is to tell of the lines above the rows. Of a later file, only warnings.
    pub(super) fn notes(&self, is_first: bool) -> Vec<Note> {
        /// Fewer may be a calibration.
        const MANY_ROWS: usize = 5;
        let mut notes = Vec::new();
        let has_lost_rows = self.rows_above >= MANY_ROWS;
        if self.passed_over > 0 && is_first || has_lost_rows {
            let note = if has_lost_rows { Note::warning } else { Note::info };
            notes.push(note(format!(
                "passed over {} above the data, which starts on line {}; --header-line says otherwise",
                several(self.passed_over as u64, "line"),
                self.rows[0].line
            )));
        }
        if let Some(line) = self.cut_first_line {
            notes.push(Note::warning(format!("line {line} lacks its start, and is left out")));
        }
        let unfilled = list(self.unfilled());
        if !unfilled.is_empty() {
            notes.push(Note::warning(format!(
                "the header ends in {unfilled}, for which no row has a cell. If the rows lack another \
                 column instead, their names are shifted; mend the header, or give --header-line"
            )));
        }
        notes
    }

    /// The names at the end of the header for which no row has a cell, if rows should have them.
    fn unfilled(&self) -> impl Iterator<Item = &str> {
        let widest = self.rows.iter().map(Record::len).max().unwrap_or(0);
        let is_optional =
            |name: Words| name.as_slice().is_empty() || name.is_class() || name.is_remark();
        let names = self.header.iter().flat_map(move |header| header.cells().skip(widest));
        names.filter(move |name| !is_optional(Words::of(name)))
    }

    /// A logger may put its time before each row, and nothing before the header.
    fn starts_with_clock(&self, names: &[&str]) -> bool {
        let name = Words::of(unstamped(names.first().unwrap_or(&"")));
        let firsts = ColumnStats::of(self.rows.iter().map(|row| row.get(0)));
        !name.hints_at_time() && !name.hints_at_index() && firsts.climbs("")
    }

    fn has_dates(&self) -> bool {
        self.rows[0].cells().any(is_date_or_time)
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
