//! Knowing the rows that a spreadsheet adds to a table.

use super::{columns::Columns, record::Record};

const TOTALS: [&str; 6] = ["total", "totals", "subtotal", "totale", "gesamt", "summe"];
/// These may name a class too.
const STATISTICS: [&str; 12] = [
    "sum", "average", "avg", "mean", "median", "min", "max", "minimum", "maximum", "std", "stdev",
    "stddev",
];
/// The most rows of statistics under a table.
const FOOT: usize = 12;

/// Knows them by a word in their first cell.
pub(super) struct TotalRows {
    /// The cells that are such words, but name ordinary rows in the head of the file.
    ordinary: Vec<String>,
    /// The latest cell that is none, which spares most rows the search.
    latest: String,
}

impl TotalRows {
    pub(super) fn new(head: &[Record]) -> Self {
        let cells = || head.iter().map(|row| first_cell(row).1);
        let totals: Vec<&str> = cells().filter(|cell| has_word(cell, &TOTALS)).collect();
        let are_many = totals.len() >= (head.len() / 4).max(3);
        let foot = cells()
            .rev()
            .take(FOOT)
            .take_while(|it| has_word(it, &TOTALS) || has_word(it, &STATISTICS));
        let among_rows =
            cells().take(head.len() - foot.count()).filter(|it| has_word(it, &STATISTICS));
        let repeated =
            cells().zip(cells().skip(1)).filter(|(a, b)| a == b && has_word(a, &STATISTICS));
        let ordinary = among_rows
            .chain(repeated.map(|it| it.0))
            .chain(totals.into_iter().filter(|_| are_many));
        let mut ordinary: Vec<String> = ordinary.map(String::from).collect();
        ordinary.sort();
        ordinary.dedup();
        Self { ordinary, latest: String::new() }
    }

    #[inline]
    pub(super) fn holds(&mut self, record: &Record, columns: &Columns) -> bool {
        let (column, cell) = first_cell(record);
        if !cell.as_bytes().first().is_some_and(u8::is_ascii_alphabetic) || cell == self.latest {
            return false;
        }
        let has_role = [columns.label, columns.task].contains(&Some(column));
        let is_total = (has_word(cell, &TOTALS) || !has_role && has_word(cell, &STATISTICS))
            && !self.ordinary.iter().any(|ordinary| ordinary == cell);
        if !is_total {
            cell.clone_into(&mut self.latest);
        }
        is_total
    }
}

#[inline]
fn first_cell(record: &Record) -> (usize, &str) {
    record.cells().enumerate().find(|(_, cell)| !cell.is_empty()).unwrap_or_default()
}

/// As in `Total:` and `Monday Total`, but not `total acceleration`.
fn has_word(cell: &str, words: &[&str]) -> bool {
    let last = cell.trim_end_matches([':', ' ']).rsplit(' ').next().unwrap_or_default();
    words.iter().any(|word| last.eq_ignore_ascii_case(word))
}

/// Knows a last row by its values, whatever the language.
pub(super) struct Sums {
    sums: Vec<f64>,
    rows: u64,
}

impl Sums {
    pub(super) fn new(features: usize) -> Self {
        Self { sums: vec![0.0; features], rows: 0 }
    }

    #[inline]
    pub(super) fn add(&mut self, values: &[f32]) {
        self.sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += f64::from(value));
        self.rows += 1;
    }

    /// Whether `last`, the latest that was added, is the sum of all before it.
    pub(super) fn end_with_total(&self, last: &[f32]) -> bool {
        let is_half =
            |(sum, &last): (&f64, &f32)| (sum / 2.0 - f64::from(last)).abs() <= sum.abs() * 1e-4;
        self.rows > 8 && last.iter().any(|&it| it != 0.0) && self.sums.iter().zip(last).all(is_half)
    }
}
