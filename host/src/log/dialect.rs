//! Working out a file's separator: the one under which its head is most like a table of numbers.

use super::{
    Decimal, ReadOptions, Separator,
    header::HeadTable,
    lines::Head,
    pieces::unstamped,
    record::{Record, usual_width},
};
use crate::{
    Error, Result,
    text::{
        excerpt,
        number::{decimals, is_number, split_unit},
    },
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
    if let (Some((_, table)), None) = (&mut best, options.separator)
        && let Some(better) = reconsider(table, head, options)?
    {
        *table = better;
    }
    match (best, first_error) {
        (Some((1.., table)), _) if options.separator.is_none() && may_be_one_column(&table) => {
            if options.decimal == Some(Decimal::Comma) {
                return Ok(HeadTable::find(split(head, Separator::Tab).0, Separator::Tab, options));
            }
            Err(one_or_two(head, &table.rows[0]))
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

/// A board's printed lines may be better read in another way than their plain numbers suggest.
fn reconsider(table: &HeadTable, head: &Head, options: &ReadOptions) -> Result<Option<HeadTable>> {
    let under = |separator| HeadTable::find(split(head, separator).0, separator, options);
    let lists: Vec<&str> = table.rows.iter().filter_map(list_after_key).collect();
    let has_header = table.header.as_ref().is_some_and(|header| header.len() > 1);
    if table.separator == Separator::Space
        && 2 * lists.len() > table.rows.len()
        && options.decimal.is_none()
    {
        let is_alike =
            |list: &&str| list.matches(',').count() == 1 && decimals(list) == decimals(lists[0]);
        let is_printed = |line: &Record| unstamped(line.written()) != line.written();
        if !lists.iter().all(is_alike) || is_printed(&table.rows[0]) {
            return Ok(under(Separator::Comma));
        } else if !has_header && options.features.is_empty() {
            return Err(one_or_two(head, &table.rows[0]));
        }
    }
    if table.separator == Separator::Comma && !has_header {
        let fits = |separator: &Separator| {
            table.rows.iter().all(|row| has_keyed_decimals(row.written(), *separator))
        };
        if let Some(separator) = SEPARATORS.into_iter().find(fits) {
            return Ok(under(separator));
        }
    }
    // Separators may change from line to line, and padding with them.
    let is_broken = table.whole_rows < table.rows.len() + table.passed_over;
    let lines = (is_broken && !has_header).then(|| under(Separator::None)).flatten();
    Ok(lines.filter(|lines| lines.whole_rows > table.whole_rows))
}

/// The `12,5` of `acc: 12,5`, if the row has no other number.
fn list_after_key(row: &Record) -> Option<&str> {
    let (key, last) = (row.get(row.len().checked_sub(2)?), row.get(row.len() - 1));
    let is_only = row.cells().filter(|cell| is_number(cell)).count() == 1 && is_number(last);
    (is_only && key.ends_with([':', '=', '>', ']']) && last.contains(',') && !last.contains('.'))
        .then_some(last)
}

/// As in `a=1,5;b=2,5`: several cells, each with a word and one comma between digits.
fn has_keyed_decimals(line: &str, separator: Separator) -> bool {
    let is_keyed_decimal = |cell: &str| match cell.split(',').collect::<Vec<_>>()[..] {
        [whole, fraction] => {
            whole.starts_with(char::is_alphabetic)
                && whole.ends_with(|c: char| c.is_ascii_digit())
                && fraction.starts_with(|c: char| c.is_ascii_digit())
        }
        _ => false,
    };
    let cells = line.split(char::from(separator.byte())).map(str::trim).filter(|it| !it.is_empty());
    !line.contains('.') && cells.clone().count() > 1 && cells.into_iter().all(is_keyed_decimal)
}

fn one_or_two(head: &Head, row: &Record) -> Error {
    Error::input(format!(
        "{}, line {}: \"{}\" may be one number or two; give --decimal comma or --separator comma",
        head.name,
        row.line,
        excerpt(row.written())
    ))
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

/// Text has next to no control characters, if each run of zeros counts as one.
fn is_binary(bytes: &[u8]) -> bool {
    let count = |is: fn(u8, u8) -> bool| bytes.windows(2).filter(|it| is(it[0], it[1])).count();
    let repeats = count(|before, byte| before == 0 && byte == 0);
    let controls = count(|_, byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    controls - repeats > 16 + (bytes.len() - repeats) / 16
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
