//! What the cells of a column share, where they hold numbers amid fixed text.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Range,
};

use super::{
    MAX_COLUMNS,
    pieces::{Piece, pieces},
    vocabulary::Words,
};
use crate::text::number::{is_absent, is_number, split_unit, truth};

#[derive(Clone)]
pub(super) struct Pattern {
    mark: u8,
    /// One for each piece of a cell.
    slots: Vec<Slot>,
    /// Whether the cells are as likely to be a few names, such as `Class 1` and `Class 2`.
    pub(super) may_be_names: bool,
}

#[derive(Clone)]
enum Slot {
    /// Text or digits that every cell has. Only letters and digits count, since padding varies.
    Fixed(Piece, String),
    /// A piece that becomes a column.
    Field(Piece),
}

type Pieces<'a> = Vec<(Piece, &'a str)>;

impl Pattern {
    /// The pattern that most of the cells have, unless they are plain numbers, dates or text.
    pub(super) fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Self> {
        let cells: Vec<&str> = cells.filter(|cell| !is_absent(cell)).collect();
        let is_plain = |cell: &&&str| split_unit(cell).is_some() || truth(cell).is_some();
        let has_digit = |cell: &&str| cell.bytes().any(|byte| byte.is_ascii_digit());
        let may_hold_truth = |cell: &&str| cell.contains([':', '=']);
        if cells.iter().filter(is_plain).nth(cells.len() / 3).is_some()
            || !cells.iter().any(|cell| has_digit(cell) || may_hold_truth(cell))
        {
            return None;
        }
        let mark = if cells.iter().all(|cell| has_decimal_commas(cell)) { b',' } else { b'.' };
        let cut = |cell: &&'a str| -> Pieces<'a> {
            let all = pieces(cell, mark).take(2 * MAX_COLUMNS);
            all.map(|(piece, bytes)| (piece, &cell[bytes])).collect()
        };
        let mut rows: Vec<Pieces> = cells.iter().map(cut).collect();
        let form = |row: &Pieces| row.iter().map(|&(piece, _)| piece).collect::<Vec<_>>();
        let (usual, _) = by_frequency(rows.iter().map(form)).into_iter().next()?;
        rows.retain(|row| form(row) == usual);

        let slots = (0..usual.len()).map(|at| Slot::of(&rows, at)).collect();
        let mut pattern = Self { mark, slots, may_be_names: false };
        let fitting: Vec<&str> = cells.iter().copied().filter(|cell| pattern.fits(cell)).collect();
        let example = *fitting.first()?;
        let numbers = || rows.iter().flatten().filter(|(piece, _)| *piece == Piece::Number);
        let are_whole = numbers().all(|(_, digits)| digits.parse::<u64>().is_ok());
        let has_key = example.contains([':', '=']);
        let distinct = fitting.iter().collect::<HashSet<_>>().len();
        let are_few = are_whole && distinct <= (fitting.len() / 4).clamp(4, 32);
        let are_blocks =
            distinct <= 8 && 10 * fitting.chunk_by(|a, b| a == b).count() < fitting.len();
        pattern.may_be_names = are_few && example.ends_with(':')
            || !has_key && are_few && example.starts_with(char::is_alphabetic)
            || !has_key && are_blocks && example.contains(char::is_alphabetic);
        let is_stamped = usual.get(1) == Some(&Piece::Time) && example.contains(['>', ']']);
        let is_date = are_whole && !is_stamped && names_a_day(&rows[0]);
        let is_usual = 5 * fitting.len() >= 3 * cells.len();
        (is_usual && !is_date && (pattern.numbers() > 0 || is_stamped)).then_some(pattern)
    }

    /// What each field holds, and the name that the text before it gives.
    pub(super) fn fields(&self) -> impl Iterator<Item = (Piece, Option<&str>)> {
        self.slots.iter().enumerate().filter_map(|(at, slot)| match (slot, &self.slots[..at]) {
            (Slot::Fixed(..), _) => None,
            (&Slot::Field(Piece::Number), [earlier @ .., Slot::Fixed(_, text)]) => {
                let follows_number = matches!(earlier.last(), Some(Slot::Field(Piece::Number)));
                Some((Piece::Number, key(text, follows_number)))
            }
            (&Slot::Field(piece), _) => Some((piece, None)),
        })
    }

    pub(super) fn numbers(&self) -> usize {
        self.fields().filter(|&(piece, _)| piece == Piece::Number).count()
    }

    pub(super) fn fits(&self, cell: &str) -> bool {
        self.cut(cell, |_| {})
    }

    /// Hands on the bytes of each field, up to where the cell departs from the pattern, if it does.
    pub(super) fn cut(&self, cell: &str, mut take: impl FnMut(Range<usize>)) -> bool {
        let mut pieces = pieces(cell, self.mark);
        let all_fit = self.slots.iter().all(|slot| match (slot, pieces.next()) {
            (Slot::Fixed(wanted, text), Some((piece, bytes))) if piece == *wanted => {
                letters(&cell[bytes]).eq(letters(text))
            }
            (&Slot::Field(wanted), Some((piece, bytes))) if piece == wanted => {
                take(if piece == Piece::Text { word(cell, bytes) } else { bytes });
                true
            }
            _ => false,
        });
        all_fit && pieces.next().is_none()
    }
}

impl Slot {
    fn of(rows: &[Pieces], at: usize) -> Self {
        let piece = rows[0][at].0;
        let texts = by_frequency(rows.iter().map(|row| letters(row[at].1).collect::<String>()));
        let is_usual = |row: &&Pieces| letters(row[at].1).eq(texts[0].0.chars());
        let usual = rows.iter().find(is_usual).unwrap_or(&rows[0]);
        // A stray message may have the same form.
        let has_second = texts.get(1).is_some_and(|(text, count)| {
            !text.is_empty() && (*count > 2 || 5 * count > rows.len())
        });
        let is_field = match piece {
            Piece::Time => true,
            // Digits that cling to a word and never change belong to it: MPU6050.
            Piece::Number => {
                has_second
                    || texts.len() > 3
                    || !usual[at - 1].1.ends_with(char::is_alphabetic)
                    || !is_number(usual[at].1)
            }
            // After a number it may be a unit, which must not change.
            Piece::Text => {
                let leads = at == 0 || usual[at - 1].0 == Piece::Time;
                leads && has_second
            }
        };
        if is_field { Self::Field(piece) } else { Self::Fixed(piece, usual[at].1.to_owned()) }
    }
}

/// The last name in `m/s², Gyro X:`. Where it follows a number, it may start with that one's unit.
pub(super) fn key(text: &str, follows_number: bool) -> Option<&str> {
    let text = Some(text).filter(|text| !text.ends_with("b'"))?; // Python's bytes
    let text = text.trim_end_matches(|c: char| !c.is_alphanumeric() && c != ')' && c != ']');
    let last = text.rsplit([',', ';', '|', '\t', '>', '{', ':']).next()?.rsplit("  ").next()?;
    let last = last.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '%' && c != '°');
    let is_unit = |word: &str| follows_number && split_unit(&format!("1 {word}")).is_some();
    let name = last.split_once(' ').filter(|(first, _)| is_unit(first)).map_or(last, |it| it.1);
    Some(name.trim()).filter(|name| name.contains(char::is_alphabetic))
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric())
}

/// The bytes without the punctuation around them, but for a colon or equals sign that makes a key.
fn word(cell: &str, bytes: Range<usize>) -> Range<usize> {
    let rest = cell[bytes.clone()].trim_start_matches(|c: char| !c.is_alphanumeric());
    let start = bytes.end - rest.len();
    start..start + rest.trim_end_matches(|c: char| !c.is_alphanumeric() && !":=".contains(c)).len()
}

/// Commas between digits are decimal marks if there is text, no number has a point, and no comma
/// is left between two numbers.
fn has_decimal_commas(cell: &str) -> bool {
    let has = |mark, is: &dyn Fn(Piece, Range<usize>) -> bool| {
        pieces(cell, mark).any(|(piece, bytes)| is(piece, bytes))
    };
    cell.contains(|c: char| c.is_alphabetic() || !c.is_ascii())
        && !has(b'.', &|piece, bytes| piece == Piece::Number && cell[bytes].contains('.'))
        && !has(b',', &|_, bytes| bytes.end < cell.len() && &cell[bytes] == ",")
}

/// As in `4 Mar 31`, and in `4. März 2031 10:00`.
fn names_a_day(pieces: &Pieces) -> bool {
    let has = |wanted, is: fn(&str) -> bool| pieces.iter().any(|it| it.0 == wanted && is(it.1));
    has(Piece::Text, |text| !text.contains([':', '=']) && Words::of(text).names_month())
        || has(Piece::Time, |_| true)
            && has(Piece::Text, |text| text.contains(char::is_alphabetic))
            && has(Piece::Number, |digits| matches!(digits.parse(), Ok(1970..2100)))
}

/// The distinct items and their counts, commonest first.
fn by_frequency<T: Ord>(items: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    let mut counts: Vec<(T, usize)> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts
}
