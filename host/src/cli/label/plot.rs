//! One feature's curve, in the dots of Braille characters.

use std::ops::RangeInclusive;

use askless_core::pipeline::Range;

/// The dots across and down one character.
const ACROSS: usize = 2;
const DOWN: usize = 4;
/// The bit of each dot in a character, by column and from the top.
const BITS: [[u32; DOWN]; ACROSS] = [[0x01, 0x02, 0x04, 0x40], [0x08, 0x10, 0x20, 0x80]];
const BLANK: u32 = 0x2800;

/// Rows spread evenly over so many characters.
pub(super) struct Plot {
    pub(super) rows: RangeInclusive<u64>,
    pub(super) width: usize,
}

impl Plot {
    /// The character in which a row is drawn.
    pub(super) fn column(&self, row: u64) -> usize {
        self.dot(row) / ACROSS
    }

    fn dot(&self, row: u64) -> usize {
        let (first, last) = (*self.rows.start(), *self.rows.end());
        let share = (row.clamp(first, last) - first) as f64 / (last - first).max(1) as f64;
        (share * (self.width * ACROSS - 1) as f64).round() as usize
    }

    /// `height` lines with the `points` of rising rows, joined where their rows are adjacent. Every
    /// point is drawn, so that no zoom hides a spike.
    pub(super) fn draw(
        &self,
        points: &[(u64, f32)],
        range: Range,
        height: usize,
    ) -> Vec<Vec<char>> {
        let mut cells = vec![vec![0; self.width]; height];
        let bottom = (height * DOWN - 1) as f64;
        let level = |value: f32| {
            let (lo, hi) = (f64::from(range.lo), f64::from(range.hi));
            if hi > lo { (hi - f64::from(value)) / (hi - lo) * bottom } else { bottom / 2.0 }
        };
        let mut before = None;
        for &(row, value) in points {
            let to = (self.dot(row) as f64, level(value).clamp(0.0, bottom));
            let from = before.filter(|&(last, _)| last + 1 == row).map_or(to, |(_, at)| at);
            let steps = (to.0 - from.0).max((to.1 - from.1).abs()).ceil().max(1.0);
            for share in (1..=steps as usize).map(|step| step as f64 / steps) {
                let at = |from: f64, to: f64| (from + share * (to - from)).round() as usize;
                let (x, y) = (at(from.0, to.0), at(from.1, to.1));
                cells[y / DOWN][x / ACROSS] |= BITS[x % ACROSS][y % DOWN];
            }
            before = Some((row, to));
        }
        let character = |dots| char::from_u32(BLANK + dots).filter(|_| dots > 0).unwrap_or(' ');
        cells.into_iter().map(|line| line.into_iter().map(character).collect()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(values: &[Option<f32>], width: usize) -> Vec<String> {
        let points: Vec<_> =
            (1..).zip(values).filter_map(|(row, it)| Some((row, (*it)?))).collect();
        let plot = Plot { rows: 1..=values.len() as u64, width };
        plot.draw(&points, Range::new(0.0, 7.0), 2).into_iter().map(String::from_iter).collect()
    }

    #[test]
    fn points_are_joined_but_not_across_a_gap() {
        assert_eq!(drawn(&[Some(0.0), Some(7.0)], 4), ["  ⡠⠊", "⡠⠊  "]);
        assert_eq!(drawn(&[Some(0.0), None, Some(7.0)], 4), ["   ⠈", "⡀   "]);
    }

    #[test]
    fn one_spike_shows_among_thousands_of_rows() {
        let mut values = vec![Some(0.0); 5000];
        values[0] = Some(7.0);
        assert_eq!(drawn(&values, 2), ["⡇ ", "⣇⣀"]);
    }
}
