//! Finding the numbers and times within a cell, as in `10:00:00 -> x: 1.5 g`.

use std::ops::Range;

use crate::text::number::truth;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Piece {
    Text,
    Number,
    Time,
}

/// A cell's pieces and their bytes. Text, which may be empty, stands first, last and between any
/// two others. `mark` is the decimal mark.
pub(super) fn pieces(cell: &str, mark: u8) -> impl Iterator<Item = (Piece, Range<usize>)> {
    // A checksum as in NMEA sentences is neither text nor a reading.
    let cell = match cell.as_bytes() {
        [.., b'*', high, low] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
            &cell[..cell.len() - 3]
        }
        _ => cell,
    };
    let mut from = Some(0);
    let pairs = std::iter::from_fn(move || {
        let start = from?;
        let found = next_value(cell, start, mark);
        from = found.as_ref().map(|(_, bytes)| bytes.end);
        let end = found.as_ref().map_or(cell.len(), |(_, bytes)| bytes.start);
        Some([Some((Piece::Text, start..end)), found])
    });
    pairs.flatten().flatten()
}

/// The cell without the time that a serial monitor puts before each line.
pub(super) fn unstamped(cell: &str) -> &str {
    match next_value(cell, 0, b'.') {
        Some((Piece::Time, time)) if time.start <= 1 && time.end < cell.len() => {
            cell[time.end..].trim_start_matches([' ', '\t', '-', '>', ']', ':'])
        }
        _ => cell,
    }
}

fn next_value(cell: &str, mut at: usize, mark: u8) -> Option<(Piece, Range<usize>)> {
    let bytes = cell.as_bytes();
    while at < bytes.len() {
        let rest = &bytes[at..];
        let after_word = at > 0 && (bytes[at - 1].is_ascii_alphanumeric() || bytes[at - 1] == b'_');
        if rest.starts_with(b"\x1b[") {
            // A terminal's colour.
            at += 2 + run(&rest[2..], |byte| byte.is_ascii_digit() || *byte == b';');
        } else if let Some(length) = (!after_word).then(|| written_date(rest)).flatten() {
            return Some((Piece::Time, at..at + length));
        } else if rest[0].is_ascii_alphabetic() {
            let end = at + run(rest, u8::is_ascii_alphabetic);
            let word = &cell[at..end];
            let is_odd_number =
                ["nan", "inf", "ovf"].iter().any(|it| word.eq_ignore_ascii_case(it));
            if !after_word && !cell[..at].ends_with('<') && (is_odd_number || truth(word).is_some())
            {
                return Some((Piece::Number, at..end));
            }
            at = end;
        } else if let Some(length) =
            time(rest).filter(|&length| !after_word && !is_numbered_key(bytes, at, length))
        {
            return Some((Piece::Time, at..at + length));
        } else if let Some(length) = number(rest, mark) {
            if !is_part_of_name(bytes, at..at + length) {
                return Some((Piece::Number, at..at + length));
            }
            at += length;
            at += run(&bytes[at..], |byte| byte.is_ascii_alphanumeric() || b".-".contains(byte));
        } else {
            at += 1;
        }
    }
    None
}

/// As in `run_7`, `run-7`, `s^2`, `Sensor 2:`, `0x1F`, `555-0100` and `10.0.0.1`.
fn is_part_of_name(cell: &[u8], number: Range<usize>) -> bool {
    let (before, after) = (&cell[..number.start], &cell[number.end..]);
    let digits = &cell[number];
    let is_letter = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphabetic);
    let is_whole = digits[1..].iter().all(u8::is_ascii_digit);
    let word = before.iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).count();
    matches!(after, [b'.', b'0'..=b'9', ..])
        || is_whole
            && (matches!(before.last(), Some(b'_' | b'^'))
                // One letter is more likely an axis: X-12Y5.
                || digits[0] == b'-' && word > 1
                || matches!(after, [b':' | b'=', ..]) && is_letter(before.trim_ascii_end().last())
                || matches!(after, [b'-', b'0'..=b'9', ..])
                || digits == b"0" && after.starts_with(b"x"))
}

/// As in `Sensor 1:52`, which is no time.
fn is_numbered_key(cell: &[u8], at: usize, length: usize) -> bool {
    let follows_word = cell[..at].trim_ascii_end().last().is_some_and(u8::is_ascii_alphabetic);
    follows_word && cell[at + 1] == b':' && !cell[at + 2..at + length].contains(&b':')
}

/// The length of a date such as `Wed Apr  5 10:00:00 2023` that the bytes start with.
fn written_date(bytes: &[u8]) -> Option<usize> {
    let is_name = |word: &[u8]| matches!(word, [b'A'..=b'Z', b'a'..=b'z', b'a'..=b'z', b' ']);
    let names = 4 * bytes.chunks(4).take(2).take_while(|word| is_name(word)).count();
    let day = names + usize::from(bytes.get(names) == Some(&b' '));
    let hours = day + digits(bytes, day) + 1;
    let is_dated = names > 0 && matches!(hours - day, 2 | 3) && bytes.get(hours - 1) == Some(&b' ');
    let end = hours + time(bytes.get(hours..).filter(|_| is_dated)?)?;
    Some(if bytes.get(end) == Some(&b' ') && digits(bytes, end + 1) == 4 { end + 5 } else { end })
}

/// The length of the number that the bytes start with.
fn number(bytes: &[u8], mark: u8) -> Option<usize> {
    let sign = |at: usize| usize::from(matches!(bytes.get(at), Some(b'-' | b'+')));
    let minus = "−".as_bytes();
    let start = if bytes.starts_with(minus) { minus.len() } else { sign(0) };
    let mut end = start + digits(bytes, start);
    if bytes.get(end) == Some(&mark) && digits(bytes, end + 1) > 0 && (end > start || mark == b'.')
    {
        end += 1 + digits(bytes, end + 1);
    }
    let exponent = end + 1 + sign(end + 1);
    if end > start && matches!(bytes.get(end), Some(b'e' | b'E')) && digits(bytes, exponent) > 0 {
        end = exponent + digits(bytes, exponent);
    }
    (end > start).then_some(end)
}

/// The length of the date, the time of day, or both, that the bytes start with.
fn time(bytes: &[u8]) -> Option<usize> {
    // Each gives the end of a mark and of so many digits after it.
    let field = |at: usize, marks: &[u8], lengths: Range<usize>| {
        let length = digits(bytes, at + 1);
        (marks.contains(bytes.get(at)?) && lengths.contains(&length)).then_some(at + 1 + length)
    };
    let time_of_day = |hours: usize| {
        let minutes = field(hours, b":", 1..3)?;
        // A clock's driver may print 10:0:5.
        let is_sixtieth = |end: usize| bytes[end - 2] == b':' || bytes[end - 2] < b'6';
        let Some(seconds) =
            field(minutes, b":", 1..3).filter(|&end| is_sixtieth(end) && is_sixtieth(minutes))
        else {
            let end = field(minutes, b".", 1..10).unwrap_or(minutes);
            return (minutes == hours + 3 && field(end, b":", 1..usize::MAX).is_none())
                .then_some(end);
        };
        let after_comma = field(seconds, b",", 3..4)
            .filter(|&end| matches!(bytes.get(end), None | Some(b' ' | b']')));
        let end = field(seconds, b".:", 1..10).or(after_comma).unwrap_or(seconds);
        let zone = field(end, b"+-", 2..5).map(|hours| field(hours, b":", 2..3).unwrap_or(hours));
        Some(zone.unwrap_or(end + usize::from(bytes.get(end) == Some(&b'Z'))))
    };
    let first = Some(digits(bytes, 0)).filter(|length| matches!(length, 1 | 2 | 4))?;
    let mark = bytes.get(first..=first).filter(|mark| b"-/.".contains(&mark[0]));
    match mark.and_then(|mark| field(field(first, mark, 1..3)?, mark, 1..5)) {
        Some(date) if field(date, b".", 1..4).is_some() => None,
        Some(date) => Some(field(date, b"T ", 1..3).and_then(time_of_day).unwrap_or(date)),
        None => time_of_day(first).filter(|_| first <= 2),
    }
}

fn digits(bytes: &[u8], from: usize) -> usize {
    run(bytes.get(from..).unwrap_or_default(), u8::is_ascii_digit)
}

fn run(bytes: &[u8], belongs: impl Fn(&u8) -> bool) -> usize {
    bytes.iter().take_while(|byte| belongs(byte)).count()
}
