//! Knowing a table in long form, where a column says which quantity each row holds.

use std::collections::{HashMap, HashSet};

use super::{
    kind::{ColumnStats, Kind},
    note::list,
    record::Record,
    vocabulary::Words,
};
use crate::text::{excerpt, number::value, shell_word};

/// The head of a file, whose features are known.
pub(super) struct Evidence<'a> {
    pub(super) names: &'a [String],
    pub(super) stats: &'a [ColumnStats<'a>],
    pub(super) rows: &'a [Record],
    pub(super) features: &'a [usize],
    pub(super) clock: Option<usize>,
}

impl Evidence<'_> {
    /// Whether the column says what the features hold. It may yet have one value throughout the head.
    pub(super) fn names_quantities(&self, column: usize, kind: Kind) -> bool {
        let (name, stats) = (Words::of(&self.names[column]), &self.stats[column]);
        let cells = || self.rows.iter().map(|row| row.get(column));
        let others = || self.features.iter().filter(|&&feature| feature != column);
        let is_one_value = others().count() <= 2
            && others().any(|&feature| Words::of(&self.names[feature]).is_any_value());
        let changes = cells().zip(cells().skip(1)).filter(|(one, next)| one != next).count();
        let alternates = 10 * changes > self.rows.len();
        if name.is_class() || 2 * stats.distinct() > self.rows.len().max(8) {
            false
        } else if kind != Kind::Text {
            let is_code = stats.is_whole() && matches!(kind, Kind::Measurement | Kind::Index);
            is_code && name.hints_at_quantity() && (is_one_value || self.shares_times(column))
        } else if 2 * cells().filter(|cell| cell.ends_with([':', '='])).count() > self.rows.len() {
            alternates
        } else if name.is_group() || name.is_remark() {
            false
        } else {
            let sensors: HashSet<&str> =
                cells().filter(|it| Words::of(it).names_sensor()).collect();
            let is_in_order = self.clock.is_some() || self.cycles(column);
            name.is_quantity()
                || sensors.len() > 1 && 2 * sensors.len() > stats.distinct()
                || name.hints_at_quantity() && (is_one_value || alternates && is_in_order)
                || self.shares_times(column)
                    && (alternates || name.hints_at_quantity() || others().count() == 1)
                || alternates
                    && (is_one_value || is_in_order && others().any(|&it| self.parts(column, it)))
        }
    }

    /// Whether most times come again, but never under the same value of the column.
    fn shares_times(&self, column: usize) -> bool {
        let Some(clock) = self.clock else { return false };
        let pairs: HashSet<_> =
            self.rows.iter().map(|row| (row.get(clock), row.get(column))).collect();
        10 * pairs.len() > 9 * self.rows.len() && 3 * self.stats[clock].distinct() < 2 * pairs.len()
    }

    /// Whether the column's values come round in one order.
    fn cycles(&self, column: usize) -> bool {
        let cell = |at: usize| self.rows[at].get(column);
        let repeats = |period: usize| {
            let later = period..self.rows.len();
            later.len() > 3 * period
                && 10 * later.clone().filter(|&at| cell(at) == cell(at - period)).count()
                    > 8 * later.len()
        };
        (2..=32).any(repeats)
    }

    /// Whether the feature is far nearer to the last under the same value than to the row before.
    fn parts(&self, column: usize, feature: usize) -> bool {
        let (mut latest, mut before) = (HashMap::new(), None);
        let (mut within, mut across) = (0.0, 0.0);
        for row in self.rows {
            let Some(now) = value(row.get(feature)) else { continue };
            if let (Some(own), Some(before)) = (latest.insert(row.get(column), now), before) {
                within += f64::abs(now - own);
                across += f64::abs(now - before);
            }
            before = Some(now);
        }
        2.0 * within < across
    }
}

/// The problem, and the ways out of it.
pub(super) fn describe<'a>(name: &str, values: impl Iterator<Item = &'a str>) -> String {
    let mut seen = HashSet::new();
    let values = list(values.filter(|value| seen.insert(*value)).take(4).map(excerpt));
    let (name, word) = (excerpt(name), shell_word(&excerpt(name)).into_owned());
    format!(
        "the table is in long form: column \"{name}\" says which quantity a row holds ({values}), \
         and they must not share a feature. Pivot it to a column for each; or if they are all one \
         quantity, give --ignore {word}, --task {word} or --label {word}"
    )
}
