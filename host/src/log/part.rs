//! One file of a log, open for reading.

use std::sync::{Arc, atomic::AtomicU64};

use super::{
    Labels, Missing, Names, Note, Origin, ReadOptions, Separator,
    columns::{Columns, Context},
    decode, dialect,
    fields::Fields,
    flaw::Flaw,
    header::HeadTable,
    kind::is_date_or_time,
    lines::Lines,
    names::{column_key, is_unnamed},
    note::Incidents,
    pieces::unstamped,
    record::{Record, usual_width},
    shape::shares_names,
    source::Source,
    totals::TotalRows,
};
use crate::{
    Error, Result,
    text::{
        excerpt,
        number::{decimals, is_number},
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
    /// Whether a decoder made its text, in which a line that is too wide ends in what is wrong.
    pub(super) is_made: bool,
    pub(super) columns: Columns,
    /// For each column of the log's first file, where this file has it.
    pub(super) order: Vec<Option<usize>>,
    /// For each column, its place among the features.
    pub(super) feature_at: Vec<Option<usize>>,
    /// The cells that a row must have.
    pub(super) least_width: usize,
    /// And those that it may have, which a later header can raise.
    pub(super) most_width: usize,
    /// The digits after the mark in the last column, if the head's rows all agree.
    last_decimals: Option<usize>,
    need: Labels,
    lines: Lines,
    separator: Separator,
    header: Option<Record>,
    preamble: u64,
    fields: Fields,
    totals: TotalRows,
    /// The cells in a row as it is written.
    written_width: usize,
    empty_lines: EmptyLines,
    /// The first line that has not been accounted for.
    next_line: u64,
    /// The row below empty lines that are being read as rows.
    waiting: Option<Box<Record>>,
}

/// What an empty line among the rows is. It can be an empty cell only if there is one column.
#[derive(Clone, Copy, PartialEq)]
enum EmptyLines {
    Nothing,
    Gaps,
    Rows,
}

impl Part {
    /// `None` if the file has no rows.
    pub(super) fn open(
        source: &Source,
        index: usize,
        options: &ReadOptions,
        first: Option<&Columns>,
        progress: &Arc<AtomicU64>,
        incidents: &mut Incidents,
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
        let Some(mut table) = table else { return Ok(None) };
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
        let refusal = |problem: String| {
            let joint = if problem.starts_with("line ") { "," } else { ":" };
            Error::input(format!("{}{joint} {problem}", file.name))
        };
        let (written_width, mut notes) = (usual_width(&table.rows), table.notes(first.is_none()));
        let fields = Fields::plan(&mut table, options).map_err(refusal)?;
        let mut columns = Columns::resolve(&table, &fields, &context).map_err(refusal)?;
        if first.is_none() && table.header.is_none() && fields.names.iter().all(|it| is_unnamed(it))
        {
            notes.push(Note::info("no header, so columns go by number".into()));
        }
        columns.notes.splice(0..0, notes);
        if first.is_some() {
            incidents.titles.add_many(table.passed_over as u64, || file.name.clone());
        }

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
            is_made,
            order: order(&columns, first.unwrap_or(&columns)),
            feature_at,
            least_width,
            most_width: columns.names.len(),
            fields,
            totals: TotalRows::new(&table.rows),
            written_width,
            empty_lines: EmptyLines::of(&table, columns.names.len(), options.missing),
            next_line: lines.upcoming(),
            waiting: None,
            last_decimals: last_decimals(&table, columns.names.len() - 1),
            need: options.labels,
            columns,
            lines,
            separator: table.separator,
            header: table.header,
            preamble: table.preamble,
        }))
    }

    /// Reads the next row of the table, and counts the lines on the way to it.
    #[inline]
    pub(super) fn read(&mut self, record: &mut Record, incidents: &mut Incidents) -> Result<bool> {
        loop {
            if let Some(waiting) = self.waiting.take() {
                *record = *waiting;
            } else if !record.read(&mut self.lines, self.separator)? {
                let (from, end) = (self.next_line, self.lines.upcoming());
                incidents.empty_lines.add_many(end - from, || self.lines.place(from));
                incidents.zeroed.take_from(&mut self.lines.zeroed);
                self.next_line = end;
                return Ok(false);
            }
            if record.line > self.next_line {
                self.take_empty_lines(record, incidents);
            }
            self.next_line = record.last_line + 1;
            if record.line <= self.preamble {
                let is_header = self.header.as_ref().is_some_and(|it| it.line == record.line);
                if record.may_be_comment() && !is_header {
                    incidents.comments.add(|| self.place(record));
                }
                continue;
            } else if record.last_line > record.line
                && record.swallows_rows(self.separator, self.written_width)
            {
                return Err(Flaw::StrayQuote.error(self, record));
            }
            self.fields.cut(record);
            if self.is_comment(record) {
                incidents.comments.add(|| self.place(record));
            } else if self.totals.holds(record, &self.columns) {
                incidents.totals.add(|| self.place(record));
            } else {
                return Ok(true);
            }
        }
    }

    /// Counts the empty lines above the record, or puts the first of them in its place.
    #[cold]
    fn take_empty_lines(&mut self, record: &mut Record, incidents: &mut Incidents) {
        let from = self.next_line;
        let is_among_rows = from > self.columns.first_line as u64 && !record.may_be_comment();
        let lines = match self.empty_lines {
            EmptyLines::Rows if is_among_rows => {
                self.waiting = Some(Box::new(std::mem::replace(record, Record::empty(from))));
                return;
            }
            EmptyLines::Gaps if is_among_rows => &mut incidents.gaps,
            _ => &mut incidents.empty_lines,
        };
        lines.add_many(record.line - from, || self.lines.place(from));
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

    /// Whether the row is the header over again, as where a logger started anew. That may add
    /// columns at its end; any other change is an error.
    pub(super) fn take_header(
        &mut self,
        record: &Record,
        incidents: &mut Incidents,
    ) -> Result<bool> {
        let Some(header) = &self.header else { return Ok(false) };
        let found = record.uncommented(self.separator);
        let names = |line: &Record| -> Vec<String> {
            let cells = line.cells().take(line.filled_len()).map(unstamped);
            cells.filter(|cell| !is_date_or_time(cell)).map(column_key).collect()
        };
        let (old, new) = (names(header), names(&found));
        if !new.starts_with(&old) {
            let has_changed = shares_names(&found, header) && !found.cells().any(is_number);
            return if has_changed {
                Err(Flaw::OtherHeader.error(self, record))
            } else {
                Ok(false)
            };
        }
        self.most_width = self.columns.names.len() + new.len() - old.len();
        let lines = if new == old { &mut incidents.headers } else { &mut incidents.wider_headers };
        lines.add(|| self.place(record));
        Ok(true)
    }

    /// Whether a last line, which nothing ends, shows that it lost its end.
    pub(super) fn is_cut(&self, record: &Record, classes: &Names) -> bool {
        let last = self.columns.names.len() - 1;
        let cell = record.get(last);
        if record.len() < self.least_width || record.is_misfit {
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

    /// The cell that a column was cut from, if it was. Only the first of those columns gets it.
    pub(super) fn uncut(&self, record: &Record, column: usize) -> Option<Option<String>> {
        let (place, is_first) = self.fields.origins[column]?;
        Some(is_first.then(|| record.uncommented(self.separator).get(place).to_owned()))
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
        let name = if is_unnamed(&name) { String::new() } else { format!(" ({name})") };
        format!("{}, column {}{name}", self.place(record), self.fields.places[column] + 1)
    }
}

impl EmptyLines {
    fn of(table: &HeadTable, width: usize, missing: Missing) -> Self {
        let spaced = table.rows.windows(2).filter(|pair| pair[1].line > pair[0].last_line + 1);
        match missing {
            _ if width > 1 || 10 * (spaced.count() + 1) > 9 * table.rows.len() => Self::Nothing,
            Missing::Error => Self::Gaps,
            _ => Self::Rows,
        }
    }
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
