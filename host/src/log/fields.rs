//! Cutting cells that hold numbers amid text into a column for each, and naming all columns.

use std::{collections::HashSet, ops::Range};

use super::{
    MAX_COLUMNS, ReadOptions, Separator,
    header::HeadTable,
    kind::is_date_or_time,
    names::{column_key, unnamed},
    pattern::{Pattern, key},
    pieces::{Piece, unstamped},
    record::Record,
    vocabulary::Words,
};
use crate::text::number::{is_absent, split_unit};

/// A file's columns, once its cells are cut.
pub(super) struct Fields {
    /// For each of the file's own columns, up to the last that is cut.
    patterns: Vec<Option<Pattern>>,
    /// All different.
    pub(super) names: Vec<String>,
    /// For each column, the file's own that it comes from, by which flags and profiles count.
    pub(super) places: Vec<usize>,
    /// For each column that was cut from a cell: which, and whether it is that cell's first.
    pub(super) origins: Vec<Option<(usize, bool)>>,
    cells: Vec<Range<usize>>,
}

impl Fields {
    /// Works them out, and cuts the table's rows.
    pub(super) fn plan(table: &mut HeadTable, options: &ReadOptions) -> Result<Self, String> {
        let headings = table.headings()?;
        let mut patterns = patterns(table, &headings, options);
        let mut columns: Vec<Column> = Vec::new();
        for (place, (heading, pattern)) in headings.iter().zip(&patterns).enumerate() {
            match pattern {
                Some(pattern) => columns.extend(Column::all_of(pattern, heading, place)),
                None if [heading, table.rows[0].get(place)].into_iter().all(is_date_or_time) => {
                    columns.push(Column { name: "time".into(), place, piece: None })
                }
                None => columns.push(Column { name: heading.clone(), place, piece: None }),
            }
        }
        let origin = |(at, column): (usize, &Column)| {
            let is_first = at == 0 || columns[at - 1].place != column.place;
            column.piece.map(|_| (column.place, is_first))
        };
        let origins = columns.iter().enumerate().map(origin).collect();
        if columns.len() > MAX_COLUMNS {
            return Err(format!(
                "the rows hold more than {MAX_COLUMNS} values, which is the limit"
            ));
        } else if table.separator == Separator::None {
            columns.iter_mut().enumerate().for_each(|(place, column)| column.place = place);
        }
        patterns.truncate(patterns.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        let places = columns.iter().map(|column| column.place).collect();
        let mut fields = Self { patterns, names: Vec::new(), places, origins, cells: Vec::new() };
        table.rows.iter_mut().for_each(|row| fields.cut(row));
        if table.header.is_none() {
            name_by_keys(&mut columns, &table.rows, table.separator);
        }
        fields.names = distinct(columns);
        Ok(fields)
    }

    /// A cell that does not fit its pattern leaves no number in any of its columns.
    #[inline]
    pub(super) fn cut(&mut self, record: &mut Record) {
        if !self.patterns.is_empty() {
            self.cut_cells(record);
        }
    }

    fn cut_cells(&mut self, record: &mut Record) {
        let cells = &mut self.cells;
        cells.clear();
        for column in 0..record.len() {
            let (text, bytes, before) = (record.get(column), record.bytes(column), cells.len());
            let take = |field: Range<usize>| {
                cells.push(bytes.start + field.start..bytes.start + field.end)
            };
            match self.patterns.get(column).and_then(Option::as_ref) {
                Some(pattern) if pattern.cut(text, take) => {}
                Some(pattern) => {
                    let shown = if split_unit(text).is_some() { 0..0 } else { bytes };
                    cells.truncate(before);
                    cells.extend(pattern.fields().map(|_| shown.clone()));
                    record.is_misfit |= !is_absent(record.get(column));
                }
                None => cells.push(bytes),
            }
        }
        record.swap_cells(cells);
    }
}

/// The pattern of each column that is to be cut.
fn patterns(table: &HeadTable, headings: &[String], options: &ReadOptions) -> Vec<Option<Pattern>> {
    let flagged = options.label.iter().chain(&options.task).chain(&options.ignore);
    let roles = flagged.map(String::as_str).chain(["label", "task", "assigned"]);
    let roles: HashSet<String> = roles.map(column_key).collect();
    let cells = |column| table.rows.iter().map(move |row| row.get(column));
    let has_plain_numbers = || {
        (0..headings.len())
            .any(|column| 2 * cells(column).filter_map(split_unit).count() > table.rows.len())
    };
    let pattern = |(column, heading): (usize, &String)| {
        let pattern = Pattern::of(cells(column))?;
        let spellings = [column_key(heading), unnamed(column), (column + 1).to_string()];
        let words = Words::of(unstamped(heading));
        let is_kept_whole = table.separator != Separator::None
            && (spellings.iter().any(|spelling| roles.contains(spelling))
                || words.names_no_measurement()
                || words.is_time() && pattern.numbers() > 1
                || pattern.may_be_names && has_plain_numbers());
        (!is_kept_whole || pattern.numbers() == 0).then_some(pattern)
    };
    headings.iter().enumerate().map(pattern).collect()
}

struct Column {
    /// Empty if nothing gives one.
    name: String,
    place: usize,
    /// What it is of a cell that was cut.
    piece: Option<Piece>,
}

impl Column {
    fn all_of(pattern: &Pattern, heading: &str, place: usize) -> Vec<Self> {
        let heading = unstamped(heading).trim_end_matches(';');
        let count = pattern.fields().filter(|&(piece, _)| piece != Piece::Time).count();
        let is_break = |c: char| c.is_whitespace() || ",;|/()[]".contains(c);
        let parts: Vec<&str> = heading.split(is_break).filter(|part| !part.is_empty()).collect();
        let mut number = 0;
        let column = |(piece, key): (Piece, Option<&str>)| {
            number += usize::from(piece != Piece::Time);
            let name = match (piece, key) {
                (Piece::Time, _) => "time".into(),
                (Piece::Text, _) if pattern.numbers() > 0 && parts.len() != count => String::new(),
                _ if heading.is_empty() => key.unwrap_or_default().into(),
                _ if count == 1 => heading.into(),
                _ if parts.len() == count => parts[number - 1].into(),
                (_, Some(key)) => format!("{heading}_{key}"),
                (_, None) => format!("{heading}_{number}"),
            };
            Self { name, place, piece: Some(piece) }
        };
        pattern.fields().map(column).collect()
    }
}

/// In `x: 1 acc: 2 3 4`, names the columns x, acc_1, acc_2 and acc_3.
fn name_by_keys(columns: &mut [Column], rows: &[Record], separator: Separator) {
    let example = &rows[rows.len() / 2];
    let holds = |column: usize, is: &dyn Fn(&str) -> bool| {
        10 * rows.iter().filter(|row| is(row.get(column))).count() > 9 * rows.len()
    };
    let is_fixed = |column: usize| holds(column, &|cell| cell == example.get(column));
    let is_number = |column: usize| holds(column, &|cell| split_unit(cell).is_some());
    let key_before = |at: usize| {
        let from = at.checked_sub(if matches!(example.get(at - 1), ":" | "=") { 2 } else { 1 })?;
        let name = key(example.get(from), false).filter(|_| is_fixed(from) && is_number(at))?;
        Some((at, name, example.get(at - 1).ends_with([':', '='])))
    };
    let keys: Vec<_> = (1..columns.len())
        .filter(|&at| columns[at].name.is_empty())
        .filter_map(key_before)
        .collect();
    for &(at, name, is_marked) in &keys {
        // One bare word may be a class that has not changed yet.
        if is_marked || separator == Separator::Space && keys.len() > 1 {
            columns[at].name = name.into();
        }
    }
    let mut at = 0;
    while at < columns.len() {
        let is_keyed = !columns[at].name.is_empty() && columns[at].piece != Some(Piece::Time);
        let is_next = |&next: &usize| is_keyed && columns[next].name.is_empty() && is_number(next);
        let count = 1 + (at + 1..columns.len()).take_while(is_next).count();
        let name = columns[at].name.clone();
        // A time names only itself.
        if count > 1 && !Words::of(&name).hints_at_time() {
            (0..count).for_each(|index| columns[at + index].name = format!("{name}_{}", index + 1));
        }
        at += count;
    }
}

fn distinct(columns: Vec<Column>) -> Vec<String> {
    let mut taken = HashSet::new();
    let is_shared = |at: usize, other: usize| {
        let is_value = |it: &&Column| it.piece != Some(Piece::Time);
        columns.get(other).filter(is_value).is_some_and(|it| it.place == columns[at].place)
    };
    let mut within = 0;
    let name = |(at, column): (usize, &Column)| {
        within = if is_shared(at, at.wrapping_sub(1)) { within + 1 } else { 1 };
        let mut name = match &*column.name {
            "" if within > 1 || is_shared(at, at + 1) => {
                format!("{}_{within}", unnamed(column.place))
            }
            "" => unnamed(column.place),
            name => name.to_owned(),
        };
        while !taken.insert(name.clone()) {
            name = format!("{name}_{}", column.place + 1);
        }
        name
    };
    columns.iter().enumerate().map(name).collect()
}
