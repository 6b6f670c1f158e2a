//! One file of a log, open for reading.

use std::sync::{Arc, atomic::AtomicU64};

use super::{
    Labels, Names, Note, Origin, ReadOptions, Separator,
    columns::{Columns, Context},
    decode, dialect,
    header::HeadTable,
    lines::Lines,
    record::Record,
    source::Source,
};
use crate::{
    Error, Result,
    text::{
        excerpt,
        number::{decimals, is_number},
        several,
    },
};

/// The lines from which a file's layout is worked out.
const HEAD_LINES: usize = 1000;
/// The same for a live pipe, which must not be waited on for long, and for the later files of a
/// log, whose columns the first has settled.
const BRIEF_HEAD_LINES: usize = 40;

pub(super) struct Part {
    /// Its place among the source's files.
    pub(super) index: usize,
    pub(super) name: String,
    stem: String,
    pub(super) columns: Columns,
    /// For each column of the log's first file, where this file has it.
    pub(super) order: Vec<Option<usize>>,
    /// For each column, its place among the features.
    pub(super) feature_at: Vec<Option<usize>>,
    /// The cells that a row must have.
    pub(super) least_width: usize,
    /// The digits after the mark in the last column, if the head's rows all agree.
    last_decimals: Option<usize>,
    need: Labels,
    lines: Lines,
    separator: Separator,
    header: Option<Record>,
    preamble: u64,
}

impl Part {
    /// `None` if the file has no rows.
    pub(super) fn open(
        source: &Source,
        index: usize,
        options: &ReadOptions,
        first: Option<&Columns>,
        progress: &Arc<AtomicU64>,
    ) -> Result<Option<Self>> {
        let file = &source.files()[index];
        let text = decode::text(file, progress)?;
        let is_made = text.made_header.is_some();
        let mut lines = Lines::new(&file.name, text);
        // A later file is given room for as much above its table as the first had.
        let wanted = match first {
            _ if file.is_stream() => BRIEF_HEAD_LINES,
            Some(first) => BRIEF_HEAD_LINES + 2 * first.first_line,
            None => HEAD_LINES,
        };
        let above =
            options.header_line.map_or(0, |line| usize::try_from(line).unwrap_or(usize::MAX));
        let head = lines.head(wanted.saturating_add(above))?;
        let table = if is_made { dialect::made(&head)? } else { dialect::sniff(&head, options)? };
        let Some(table) = table else { return Ok(None) };
        if let (Some(line @ 1..), None) = (options.header_line, &table.header) {
            let place = lines.place(line);
            return Err(Error::input(format!(
                "{place}: --header-line names a line that is empty or absent"
            )));
        } else if table.rows.is_empty() {
            return Ok(None);
        }
        let is_named_like_a_sample = source.files().len() > 1 || file.has_infix();
        let context = Context { options, stem: file.stem(), is_named_like_a_sample, first };
        let mut columns = Columns::resolve(&table, &context).map_err(|problem| {
            let joint = if problem.starts_with("line ") { "," } else { ":" };
            Error::input(format!("{}{joint} {problem}", file.name))
        })?;
        columns.notes.splice(0..0, preamble_notes(&table, first.is_none()));

        let mut feature_at = vec![None; columns.names.len()];
        for (place, &(column, _)) in columns.features.iter().enumerate() {
            feature_at[column] = Some(place);
        }
        let needed = columns.features.iter().map(|&(column, _)| column).chain(columns.task);
        // A short row may have lost any of its cells, unless short rows are this file's habit.
        let short = table.rows.iter().filter(|row| row.len() < columns.names.len()).count();
        let may_lack_label = columns.has_trailing_label() && options.labels != Labels::Required;
        let omits_cells = short * 2 > table.rows.len() || may_lack_label;
        let least_width =
            if omits_cells { needed.max().map_or(0, |last| last + 1) } else { columns.names.len() };
        Ok(Some(Self {
            index,
            name: file.name.clone(),
            stem: file.stem().unwrap_or(&file.name).to_owned(),
            order: order(&columns, first.unwrap_or(&columns)),
            feature_at,
            least_width,
            last_decimals: last_decimals(&table, columns.names.len() - 1),
            need: options.labels,
            columns,
            lines,
            separator: table.separator,
            header: table.header,
            preamble: table.preamble,
        }))
    }

    /// Reads the next row that is not above the table and not a comment.
    pub(super) fn read(&mut self, record: &mut Record) -> Result<bool> {
        while record.read(&mut self.lines, self.separator)? {
            if record.line > self.preamble && !self.is_comment(record) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A line that starts with `#` is a row if it could be one: `#N/A` or the class `#1`.
    fn is_comment(&self, record: &Record) -> bool {
        if !record.may_be_comment() {
            return false;
        }
        let first = record.get(0).trim_start_matches('#');
        let is_error_code = first.starts_with(|c: char| c.is_ascii_uppercase());
        let has_numbers = self.columns.features.iter().any(|(c, _)| is_number(record.get(*c)));
        let names_something = [self.columns.label, self.columns.task].contains(&Some(0));
        record.is_comment()
            || record.len() != self.columns.names.len()
            || !has_numbers
            || !(names_something || is_error_code)
    }

    /// Whether the row is the header over again, as where a logger started anew.
    pub(super) fn is_header(&self, record: &Record) -> bool {
        self.header.as_ref().is_some_and(|header| header.cells().eq(record.cells()))
    }

    /// Whether a last line, which nothing ends, shows that it lost its end.
    pub(super) fn is_cut(&self, record: &Record, classes: &Names) -> bool {
        let last = self.columns.names.len() - 1;
        let cell = record.get(last);
        if record.len() < self.least_width {
            true
        } else if record.len() > last + 1 {
            false
        } else if let Some(at) = self.feature_at[last] {
            let could_start_a_number =
                cell.chars().all(|c| c.is_ascii_digit() || "+-.,eE".contains(c));
            let lacks_decimals = self.last_decimals.is_some_and(|usual| decimals(cell) < usual);
            could_start_a_number
                && (lacks_decimals || self.columns.features[at].1.parse(cell).is_none())
        } else if !self.columns.has_trailing_label() {
            false
        } else if cell.is_empty() {
            self.need == Labels::Required
        } else {
            classes.find(cell).is_none()
                && classes.as_slice().iter().any(|class| class.starts_with(cell))
        }
    }

    /// The column in which a row's label belongs, and the label. It keeps the spaces around it, so
    /// that a stray one can be pointed out.
    pub(super) fn label<'a>(&'a self, record: &'a Record) -> (Option<usize>, Option<&'a str>) {
        // Unlike these, "none" and "null" are common names for a class.
        const ABSENT: [&str; 8] = ["", "NA", "N/A", "#N/A", "NaN", "nan", "<NA>", "?"];
        let columns = &self.columns;
        let own = columns.label.filter(|&column| !ABSENT.contains(&record.get(column)));
        match (own, columns.added) {
            _ if columns.class_from_name => (None, Some(&self.stem)),
            (Some(column), _) if self.separator == Separator::Space => {
                (own, Some(record.get(column)))
            }
            (Some(column), _) => (own, Some(record.padded(column))),
            (None, Some([assigned, source])) if columns.uses_assigned => {
                let is_inferred = Origin::parse(record.get(source)) == Some(Origin::Inferred);
                let counts = !(is_inferred && self.need == Labels::Given);
                (
                    Some(assigned),
                    Some(record.get(assigned)).filter(|cell| counts && !cell.is_empty()),
                )
            }
            (None, _) => (columns.label, None),
        }
    }

    /// Whether askless wrote the row, and said that it has no label.
    pub(super) fn was_left_unlabeled(&self, record: &Record) -> bool {
        let added = self.columns.added.filter(|_| self.columns.uses_assigned);
        added
            .is_some_and(|[_, source]| Origin::parse(record.get(source)) == Some(Origin::Unlabeled))
    }

    /// "log.csv, line 7".
    pub(super) fn place(&self, record: &Record) -> String {
        self.lines.place(record.line)
    }

    /// "log.csv, line 7, column 2 (ay)".
    pub(super) fn cell(&self, record: &Record, column: usize) -> String {
        let name = excerpt(&self.columns.names[column]);
        let name = if self.header.is_some() { format!(" ({name})") } else { String::new() };
        format!("{}, column {}{name}", self.place(record), column + 1)
    }
}

fn preamble_notes(table: &HeadTable, is_first: bool) -> Vec<Note> {
    let mut notes = Vec::new();
    if table.passed_over > 0 && is_first {
        notes.push(Note::info(format!(
            "passed over {} above the data, which starts on line {}; --header-line says otherwise",
            several(table.passed_over as u64, "line"),
            table.rows[0].line
        )));
    }
    if let Some(line) = table.cut_first_line {
        notes.push(Note::warning(format!("line {line} lacks its start, and is left out")));
    }
    if table.header.is_none() && is_first {
        notes.push(Note::info("no header, so columns go by number".into()));
    }
    notes
}

fn order(own: &Columns, first: &Columns) -> Vec<Option<usize>> {
    let mut order: Vec<_> = first.names.iter().map(|name| own.position(name)).collect();
    for ((theirs, _), (ours, _)) in first.features.iter().zip(&own.features) {
        order[*theirs] = Some(*ours);
    }
    order
}

fn last_decimals(table: &HeadTable, last: usize) -> Option<usize> {
    const WITNESSES: usize = 8;
    let mut counts =
        table.rows.iter().filter(|row| row.complete).map(|row| decimals(row.get(last)));
    let usual = counts.next()?;
    (table.rows.len() > WITNESSES && counts.all(|count| count == usual)).then_some(usual)
}
