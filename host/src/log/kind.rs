//! Telling measurements from times, row numbers and text, by a column's name and first cells.

use std::collections::HashSet;

use super::{
    Decimal,
    names::is_unnamed,
    pieces::{Piece, pieces},
    vocabulary::Words,
};
use crate::text::number::{is_absent, shown_mark, split_unit, truth, value};

/// With fewer rows than this, steady steps may be chance.
const LEAST_STEADY_ROWS: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Measurement,
    /// True and false, which are 1 and 0 unless they are the labels.
    Truth,
    Time,
    Index,
    /// Such as the subject's number.
    Group,
    Class,
    Text,
    Empty,
}

impl Kind {
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Measurement => "numbers",
            Self::Truth => "true or false",
            Self::Group => "groups, for --task",
            Self::Class => "classes, for --label",
            Self::Time => "time",
            Self::Index => "index",
            Self::Text => "text",
            Self::Empty => "empty",
        }
    }
}

/// What the head of a file shows of one column.
pub(super) struct ColumnStats<'a> {
    values: Vec<f64>,
    /// The cells that are neither numbers nor absent.
    texts: Vec<&'a str>,
    pub(super) unit: &'a str,
    /// How many of the values are written as true or false.
    truths: usize,
    /// The decimal mark that is commonest among the cells that show one.
    pub(super) mark: Option<Decimal>,
}

impl<'a> ColumnStats<'a> {
    pub(super) fn of(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut stats = Self { values: vec![], texts: vec![], unit: "", truths: 0, mark: None };
        let mut points_over_commas = 0_i64;
        for cell in cells.filter(|cell| !is_absent(cell)) {
            match split_unit(cell) {
                Some((number, unit))
                    if stats.values.is_empty() || unit.is_empty() || unit == stats.unit =>
                {
                    if stats.values.is_empty() {
                        stats.unit = unit;
                    }
                    // A count in brackets is no debt, and nothing here needs a debt's sign.
                    stats.values.extend(value(number.trim_matches(['(', ')'])));
                    points_over_commas += match shown_mark(number) {
                        Some(Decimal::Point) => 1,
                        Some(Decimal::Comma) => -1,
                        None => 0,
                    };
                }
                _ => match truth(cell) {
                    Some(truth) => {
                        stats.values.push(truth.into());
                        stats.truths += 1;
                    }
                    None => stats.texts.push(cell),
                },
            }
        }
        stats.mark = match points_over_commas {
            1.. => Some(Decimal::Point),
            0 => None,
            _ => Some(Decimal::Comma),
        };
        stats
    }

    /// The kind that the name suggests and the cells bear out.
    pub(super) fn kind(&self, name: &str) -> Kind {
        let words = Words::of(name);
        if self.values.is_empty() && self.texts.is_empty() {
            Kind::Empty
        } else if words.is_time() {
            Kind::Time
        } else if self.is_text() {
            if 10 * self.texts.iter().filter(|cell| is_date_or_time(cell)).count()
                > 9 * self.texts.len()
            {
                Kind::Time
            } else {
                Kind::Text
            }
        } else if words.hints_at_time()
            && (self.rises() || self.is_whole() && self.advances() && name.len() > 1)
            || words.is_part_of_date()
                && self.is_whole()
                && (self.advances() || self.holds_for_long() || self.lies_within(0.0..60.0))
            || self.unix_unit().is_some()
        {
            Kind::Time
        } else if words.is_class()
            && self.is_whole()
            && (self.distinct() <= 32 || self.holds_for_long())
        {
            Kind::Class
        } else if self.has_truths() {
            Kind::Truth
        } else if words.is_group()
            && self.is_whole()
            && words.as_slice().last().is_some_and(|last| last != "id")
        {
            Kind::Group
        } else if self.is_whole() && self.is_index(&words) {
            Kind::Index
        } else {
            Kind::Measurement
        }
    }

    fn is_index(&self, name: &Words) -> bool {
        let words = name.as_slice();
        let last = words.last().map_or("", String::as_str);
        // A glove has an `index` finger and a motor a current `id`, so the cells must agree.
        let never_repeats = self.distinct() == self.values.len();
        let is_named = matches!(last, "index" | "idx" | "id" | "row") && words.len() == 1
            || words.first().is_some_and(|word| word == "unnamed");
        is_named && never_repeats
            || last == "id" && (words.len() > 1 || self.holds_for_long())
            || name.is_counter()
            || name.hints_at_index()
                && (self.advances()
                    || self.counts_round()
                    || self.values.len() > 2 && self.rises() && self.steps_evenly())
    }

    /// Whether the column counts or keeps time, though its name does not say so.
    pub(super) fn is_clock(&self, name: &str) -> bool {
        self.climbs(name)
            && self.rises()
            && (self.steps_evenly() || is_unnamed(name) && self.is_whole())
    }

    /// Whether the column may do so.
    pub(super) fn climbs(&self, name: &str) -> bool {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_').to_lowercase();
        let is_coordinate = ["x", "y", "z", "a", "f", "v", "feature"].contains(&stem.as_str());
        !is_coordinate
            && self.values.len() >= LEAST_STEADY_ROWS
            && (self.rises()
                || self.is_whole() && self.advances() && self.steps().all(|step| step >= 0.0))
    }

    /// Whether the cells go up by one.
    pub(super) fn counts(&self) -> bool {
        self.steps().next() == Some(1.0)
    }

    /// Whether most cells are one more than the last, as in a counter that wraps.
    pub(super) fn counts_round(&self) -> bool {
        self.values.len() >= LEAST_STEADY_ROWS
            && 3 * self.steps().filter(|&step| step == 1.0).count() > 2 * self.values.len()
    }

    /// Whether these numbers go up and down, as no clock does.
    pub(super) fn wanders(&self) -> bool {
        !self.is_text() && 5 * self.steps().filter(|&step| step < 0.0).count() > self.values.len()
    }

    /// Whether the first value is a Unix time, and none of the others.
    pub(super) fn starts_with_time(&self) -> bool {
        matches!(&self.values[..], [1e9..4e9, rest @ ..] if rest.len() > 8 && rest.iter().all(|x| x.abs() < 1e7))
    }

    /// Whether the cells are whole numbers that never repeat, as the index of a shuffled frame.
    pub(super) fn is_row_number(&self) -> bool {
        self.is_whole() && self.distinct() == self.values.len()
    }

    /// Whether the cells could be classes: a few values, each seen often.
    pub(super) fn may_be_classes(&self) -> bool {
        let texts: HashSet<_> = self.texts.iter().collect();
        if self.is_text() || self.has_truths() {
            texts.len() <= (self.texts.len() / 2).max(4)
        } else {
            self.is_whole() && self.distinct() <= (self.values.len() / 4).min(32)
        }
    }

    /// Whether the cells could be the numbers of classes or subjects.
    pub(super) fn may_be_codes(&self) -> bool {
        !self.has_truths() && self.may_be_classes()
    }

    pub(super) fn lies_within(&self, range: std::ops::Range<f64>) -> bool {
        self.values.iter().all(|value| range.contains(value))
    }

    pub(super) fn has_truths(&self) -> bool {
        2 * self.truths > self.values.len()
    }

    pub(super) fn holds_for_long(&self) -> bool {
        self.steps().filter(|&step| step != 0.0).count() * 10 < self.values.len()
    }

    /// Whether several different cells have digits.
    pub(super) fn has_varied_digits(&self) -> bool {
        let texts = self.texts.iter().filter(|cell| cell.contains(|c: char| c.is_ascii_digit()));
        let texts = texts.collect::<HashSet<_>>().len();
        texts + self.distinct_values() > 2
    }

    /// Whether rounding to 32 bits is coarser than half of one of the range's 256 steps, or makes
    /// one in ten of the distinct values equal to another.
    pub(super) fn loses_precision(&self) -> bool {
        let most =
            |of: &dyn Fn(f64) -> f64| self.values.iter().map(|&x| of(x)).fold(f64::MIN, f64::max);
        let (span, error) =
            (most(&|x| x) + most(&|x| -x), most(&|x| (x - f64::from(x as f32)).abs()));
        let kept =
            || self.values.iter().map(|&x| (x as f32).to_bits()).collect::<HashSet<_>>().len();
        // Where a 64-bit sum left its own rounding in the last digits, nothing is lost.
        span > 1e-12 * most(&f64::abs)
            && error.is_finite()
            && (512.0 * error > span
                || 1e5 * error > span && 10 * kept() < 9 * self.distinct_values())
    }

    /// Whether the column may yet turn out to be a sensor that had not started.
    pub(super) fn may_start_late(&self) -> bool {
        self.values.is_empty() && self.texts.windows(2).all(|pair| pair[0] == pair[1])
    }

    /// A failing sensor repeats one word among its numbers; text has hardly any numbers.
    pub(super) fn is_text(&self) -> bool {
        let one_word = self.texts.windows(2).all(|pair| pair[0] == pair[1]);
        self.values.is_empty() || !one_word && self.values.len() * 4 < self.texts.len()
    }

    pub(super) fn is_whole(&self) -> bool {
        self.values.iter().all(|value| value.fract() == 0.0)
    }

    pub(super) fn distinct(&self) -> usize {
        self.distinct_values() + self.texts.iter().collect::<HashSet<_>>().len()
    }

    fn distinct_values(&self) -> usize {
        self.values.iter().map(|value| value.to_bits()).collect::<HashSet<_>>().len()
    }

    fn steps(&self) -> impl Iterator<Item = f64> {
        self.values.windows(2).map(|pair| pair[1] - pair[0])
    }

    /// Rises at nine steps in ten: a clock may wrap or start again.
    fn rises(&self) -> bool {
        self.steps().filter(|&step| step > 0.0).count() * 10 >= self.steps().count().max(1) * 9
    }

    /// Rises often and seldom falls, as a counter does that is slower than the rows.
    fn advances(&self) -> bool {
        let count = |sign: f64| self.steps().filter(|step| sign * step > 0.0).count();
        count(1.0) >= 5 * count(-1.0).max(1)
    }

    /// Four steps in five are near the median step, which is not so in a sorted measurement.
    fn steps_evenly(&self) -> bool {
        let usual = self.usual_step();
        let even = self.steps().filter(|step| (step - usual).abs() <= usual / 4.0).count();
        even * 5 >= self.steps().count().max(1) * 4
    }

    /// The median of the steps upwards.
    pub(super) fn usual_step(&self) -> f64 {
        let mut steps: Vec<f64> = self.steps().filter(|&step| step > 0.0).collect();
        steps.sort_by(f64::total_cmp);
        steps.get(steps.len() / 2).copied().unwrap_or(0.0)
    }

    /// The unit, if these are seconds or thousandths of them and so on since 1970, and never fall.
    pub(super) fn unix_unit(&self) -> Option<f64> {
        let fits = |unit: &f64| self.lies_within(1e9 / unit..4e9 / unit);
        let grows =
            self.values.first() < self.values.last() && self.steps().all(|step| step >= 0.0);
        [1.0, 1e-3, 1e-6, 1e-9].into_iter().find(fits).filter(|_| grows)
    }
}

pub(super) fn is_date_or_time(cell: &str) -> bool {
    let has = |wanted: Piece, mark: &str| {
        pieces(cell, b'.').any(|(piece, bytes)| piece == wanted && cell[bytes].contains(mark))
    };
    let has_month = || Words::of(cell).names_month() && cell.contains(|c: char| c.is_ascii_digit());
    (has(Piece::Time, "") || has_month()) && !has(Piece::Number, ".")
}
