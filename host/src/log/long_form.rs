//! Knowing a table in long form, where a column says which quantity each row holds.

use std::collections::{HashMap, HashSet};

use super::{
    kind::{ColumnStats, Kind},
    names::is_unnamed,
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

/// How plainly a column says what the features hold. It may yet have one value throughout the head.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    /// Its cells are keys, or the names of sensors.
    Certain,
    Likely,
    /// It may as well be the class.
    Possible,
}

impl Evidence<'_> {
    pub(super) fn judge(&self, column: usize, kind: Kind) -> Option<Verdict> {
        let (name, stats) = (Words::of(&self.names[column]), &self.stats[column]);
        let is_candidate = kind == Kind::Text || name.hints_at_quantity();
        if !is_candidate
            || name.is_class()
            || name.is_group()
            || 2 * stats.distinct() > self.rows.len().max(8)
        {
            return None;
        }
        let cells = || self.rows.iter().map(|row| row.get(column));
        let changes = cells().zip(cells().skip(1)).filter(|(one, next)| one != next).count();
        let alternates = 10 * changes > self.rows.len();
        let is_measured = |&it: &usize| it != column && Some(it) != self.clock;
        let features: Vec<usize> = self.features.iter().copied().filter(is_measured).collect();
        let words = |&feature: &usize| Words::of(&self.names[feature]);
        let is_one_value =
            features.len() <= 2 && features.iter().any(|it| words(it).is_any_value());
        // Features that are named for what they measure hold just that.
        let are_open = is_one_value
            || matches!(&features[..], [only] if !words(only).names_sensor())
            || features.iter().all(|it| is_unnamed(&self.names[*it]) || words(it).is_axis());
        if kind != Kind::Text {
            let is_code = stats.is_whole()
                && !features.is_empty()
                && matches!(kind, Kind::Measurement | Kind::Index);
            let is_likely = name.hints_at_quantity() && (is_one_value || self.shares_times(column))
                || name.is_quantity() && alternates && self.clock.is_some() && features.len() > 1;
            return (is_code && are_open && is_likely).then_some(Verdict::Likely);
        }
        let keys = cells().filter(|cell| cell.ends_with([':', '='])).count();
        let sensors: HashSet<&str> = cells().filter(|it| Words::of(it).names_sensor()).collect();
        if 2 * keys > self.rows.len() {
            return alternates.then_some(Verdict::Certain);
        } else if !are_open || name.is_remark() {
            return None;
        } else if sensors.len() > 1 && 2 * sensors.len() > stats.distinct() {
            return Some(Verdict::Certain);
        }
        // A class does not change from one reading to the next.
        let flickers = alternates && (self.clock.is_some() || self.cycles(column));
        let is_likely = name.is_quantity()
            || name.hints_at_quantity() && (is_one_value || flickers)
            || self.shares_times(column)
                && (alternates || name.hints_at_quantity() || features.len() == 1)
            || flickers && features.iter().any(|&it| self.parts(column, it));
        let is_possible = is_one_value || flickers && is_unnamed(&self.names[column]);
        if is_likely { Some(Verdict::Likely) } else { is_possible.then_some(Verdict::Possible) }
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
pub(super) fn describe<'a>(
    verdict: Verdict,
    name: &str,
    values: impl Iterator<Item = &'a str>,
) -> String {
    let mut seen = HashSet::new();
    let values = list(values.filter(|value| seen.insert(*value)).take(4).map(excerpt));
    let (name, word) = (excerpt(name), shell_word(&excerpt(name)).into_owned());
    let is = if verdict == Verdict::Possible { "may be" } else { "is" };
    format!(
        "the table {is} in long form: column \"{name}\" says which quantity a row holds ({values}), \
         and they must not share a feature. Pivot it to a column for each; or if they are all one \
         quantity, give --ignore {word}, --task {word} or --label {word}"
    )
}
