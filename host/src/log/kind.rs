//! Telling measurements from times, row numbers and text, by a column's name and first cells.

use std::collections::HashSet;

use super::{Decimal, vocabulary::Words};
use crate::text::number::{is_absent, shown_mark, split_unit, value};

/// With fewer rows than this, steady steps may be chance.
const LEAST_STEADY_ROWS: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Measurement,
    Time,
    Index,
    Text,
    Empty,
}

impl Kind {
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Measurement => "numbers",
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
    /// The decimal mark that is commonest among the cells that show one.
    pub(super) mark: Option<Decimal>,
}

impl<'a> ColumnStats<'a> {
    pub(super) fn of(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut stats = Self { values: vec![], texts: vec![], unit: "", mark: None };
        let mut points_over_commas = 0_i64;
        for cell in cells.filter(|cell| !is_absent(cell)) {
            match split_unit(cell) {
                Some((number, unit))
                    if stats.values.is_empty() || unit.is_empty() || unit == stats.unit =>
                {
                    if stats.values.is_empty() {
                        stats.unit = unit;
                    }
                    stats.values.extend(value(number));
                    points_over_commas += match shown_mark(number) {
                        Some(Decimal::Point) => 1,
                        Some(Decimal::Comma) => -1,
                        None => 0,
                    };
                }
                _ => stats.texts.push(cell),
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
            if self.texts.iter().all(|cell| is_date_or_time(cell)) {
                Kind::Time
            } else {
                Kind::Text
            }
        } else if words.hints_at_time() && self.rises() || self.unix_unit().is_some() {
            Kind::Time
        } else if self.is_whole() && self.is_index(words.as_slice(), words.hints_at_index()) {
            Kind::Index
        } else {
            Kind::Measurement
        }
    }

    fn is_index(&self, words: &[String], hinted: bool) -> bool {
        let last = words.last().map_or("", String::as_str);
        // A glove has an `index` finger and a motor a current `id`, so the cells must agree.
        let never_repeats = self.distinct() == self.values.len();
        let holds_for_long =
            self.steps().filter(|&step| step != 0.0).count() * 10 < self.values.len();
        let is_named = matches!(last, "index" | "idx" | "id" | "row") && words.len() == 1
            || words.first().is_some_and(|word| word == "unnamed");
        is_named && never_repeats
            || last == "id" && (words.len() > 1 || holds_for_long)
            || hinted && self.values.len() > 2 && self.rises() && self.steps_evenly()
    }

    /// Whether a leading column counts or keeps time, though its name does not say so.
    pub(super) fn is_clock(&self, name: &str) -> bool {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_').to_lowercase();
        let is_coordinate = ["x", "y", "z", "a", "f", "v", "feature"].contains(&stem.as_str());
        !is_coordinate
            && self.values.len() >= LEAST_STEADY_ROWS
            && self.rises()
            && self.steps_evenly()
    }

    /// Whether the cells go up by one.
    pub(super) fn counts(&self) -> bool {
        self.steps().next() == Some(1.0)
    }

    /// Whether the cells are whole numbers that never repeat, as the index of a shuffled frame.
    pub(super) fn is_row_number(&self) -> bool {
        self.is_whole() && self.distinct() == self.values.len()
    }

    /// Whether the cells could be classes: a few values, each seen often.
    pub(super) fn may_be_classes(&self) -> bool {
        let texts: HashSet<_> = self.texts.iter().collect();
        if self.is_text() {
            texts.len() <= (self.texts.len() / 2).max(4)
        } else {
            self.is_whole() && self.distinct() <= (self.values.len() / 4).min(32)
        }
    }

    /// Whether the column may yet turn out to be a sensor that had not started.
    pub(super) fn may_start_late(&self) -> bool {
        self.values.is_empty() && self.texts.windows(2).all(|pair| pair[0] == pair[1])
    }

    /// A failing sensor repeats one word among its numbers; text has hardly any numbers.
    fn is_text(&self) -> bool {
        let one_word = self.texts.windows(2).all(|pair| pair[0] == pair[1]);
        self.values.is_empty() || !one_word && self.values.len() * 4 < self.texts.len()
    }

    fn is_whole(&self) -> bool {
        self.values.iter().all(|value| value.fract() == 0.0)
    }

    pub(super) fn distinct(&self) -> usize {
        self.values.iter().map(|value| value.to_bits()).collect::<HashSet<_>>().len()
            + self.texts.iter().collect::<HashSet<_>>().len()
    }

    fn steps(&self) -> impl Iterator<Item = f64> {
        self.values.windows(2).map(|pair| pair[1] - pair[0])
    }

    /// Rises at nine steps in ten: a clock may wrap or start again.
    fn rises(&self) -> bool {
        self.steps().filter(|&step| step > 0.0).count() * 10 >= self.steps().count().max(1) * 9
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
        let fits = |unit: &f64| self.values.iter().all(|x| (1e9..4e9).contains(&(x * unit)));
        let grows =
            self.values.first() < self.values.last() && self.steps().all(|step| step >= 0.0);
        [1.0, 1e-3, 1e-6, 1e-9].into_iter().find(fits).filter(|_| grows)
    }
}

fn is_date_or_time(cell: &str) -> bool {
    let digits = cell.bytes().filter(u8::is_ascii_digit).count();
    digits >= 3 && 2 * digits > cell.len() && cell.contains([':', '-', '/', '.'])
}
