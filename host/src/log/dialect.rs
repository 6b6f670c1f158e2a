//! Working out a file's separator: the one under which its head is most like a table of numbers.

use super::{
    Decimal, ReadOptions, Separator,
    header::HeadTable,
    lines::Head,
    record::{Record, usual_width},
};
use crate::{
    Error, Result,
    text::number::{is_number, split_unit},
};

/// In order of preference, where two fit equally well.
const SEPARATORS: [Separator; 5] =
    [Separator::Tab, Separator::Semicolon, Separator::Comma, Separator::Bar, Separator::Space];

/// The table at the head of a file, or `None` if the file has no rows.
pub(super) fn sniff(head: &Head, options: &ReadOptions) -> Result<Option<HeadTable>> {
    let candidates: Vec<Separator> = match options.separator.or_else(|| declared(head)) {
        Some(separator) => vec![separator],
        None => SEPARATORS.into_iter().filter(|s| head.bytes.contains(&s.byte())).collect(),
    };
    let mut best: Option<(usize, HeadTable)> = None;
    let mut first_error = None;
    // With no separator in sight, the file has one column.
    for separator in if candidates.is_empty() { vec![Separator::Tab] } else { candidates } {
        let (records, error) = split(head, separator);
        let Some(table) = HeadTable::find(records, separator, options) else {
            first_error = first_error.or(error);
            continue;
        };
        let score = score(&table);
        if score == 0 && error.is_some() {
            first_error = first_error.or(error);
        } else if best.as_ref().is_none_or(|(best, _)| score > *best) {
            best = Some((score, table));
        }
    }
    match (best, first_error) {
        (Some((1.., table)), _) if options.separator.is_none() && may_be_one_column(&table) => {
            if options.decimal == Some(Decimal::Comma) {
                return Ok(HeadTable::find(split(head, Separator::Tab).0, Separator::Tab, options));
            }
            Err(Error::input(format!(
                "{}, line {}: \"{}\" may be one number or two; give --decimal comma or --separator comma",
                head.name,
                table.rows[0].line,
                table.rows[0].written()
            )))
        }
        (Some((1.., table)), _) if !is_binary(&head.bytes) => Ok(Some(table)),
        (_, Some(error)) if !is_binary(&head.bytes) => Err(error),
        (None, None) if head.bytes.iter().all(|&byte| byte != 0) => Ok(None),
        _ if is_binary(&head.bytes) => {
            Err(Error::input(format!("{}: this is not a text file; save it as CSV", head.name)))
        }
        (best, _) => Ok(best.map(|(_, table)| table)),
    }
}

/// The table of a text that was made from another format, about which nothing needs guessing.
pub(super) fn made(head: &Head) -> Result<Option<HeadTable>> {
    match split(head, Separator::Comma) {
        (records, Some(error)) if records.len() < 2 => Err(error),
        (records, _) => Ok(HeadTable::headed(records)),
    }
}

/// One line above pairs of whole numbers: a title above two columns, or a header above one.
fn may_be_one_column(table: &HeadTable) -> bool {
    let is_pair =
        |row: &Record| row.len() == 2 && is_number(row.written()) && !row.written().contains('.');
    table.separator == Separator::Comma
        && table.header.is_none()
        && table.passed_over == 1
        && table.rows.iter().all(is_pair)
}

/// Excel's `sep=;` on the first line.
fn declared(head: &Head) -> Option<Separator> {
    let bytes = head.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&head.bytes);
    let byte = *bytes.strip_prefix(b"sep=")?.first()?;
    SEPARATORS.into_iter().find(|separator| separator.byte() == byte)
}

/// Text has next to no control characters, once any padding with zeros is set aside.
fn is_binary(bytes: &[u8]) -> bool {
    let end = bytes.iter().rposition(|&byte| byte != 0).map_or(bytes.len(), |last| last + 1);
    let is_control = |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    bytes[..end].iter().filter(is_control).count() > 16 + end / 16
}

/// The head's rows up to the first that cannot be split. The reader will meet that one again.
fn split(head: &Head, separator: Separator) -> (Vec<Record>, Option<Error>) {
    let (mut lines, mut record, mut records) = (head.lines(), Record::default(), Vec::new());
    loop {
        match record.read(&mut lines, separator) {
            Ok(true) => records.push(record.clone()),
            Ok(false) => return (records, None),
            Err(error) => return (records, Some(error)),
        }
    }
}

/// The digits that stand in numbers. A wrong separator leaves numbers stuck together.
fn score(table: &HeadTable) -> usize {
    let width = usual_width(&table.rows);
    let digits: usize = (table.rows.iter().filter(|row| row.len() == width))
        .flat_map(Record::cells)
        .filter(|cell| split_unit(cell).is_some())
        .map(|cell| cell.bytes().filter(u8::is_ascii_digit).count())
        .sum();
    let confirmed = table.header.is_some() && width > 1;
    // A separator that separates nothing loses a tie.
    (digits * if confirmed { 4 } else { 2 }).saturating_sub(usize::from(width == 1))
}
