//! Choosing the features, and how their numbers are read.

use super::{Resolver, Result};
use crate::{
    log::{
        Decimal, MAX_FEATURES, Note, Separator,
        kind::Kind,
        names::{is_unnamed, place_of_unnamed, unnamed},
        note::list,
    },
    text::{
        excerpt,
        number::{Notation, is_ambiguous},
    },
};

impl Resolver<'_> {
    /// The kind of each column that has no role yet.
    pub(super) fn kinds(&self, taken: &[usize]) -> Vec<(usize, Kind)> {
        let free = (0..self.names.len()).filter(|column| !taken.contains(column));
        let mut kinds: Vec<_> = free.map(|c| (c, self.stats[c].kind(&self.names[c]))).collect();
        // Amid text, "time" is as often how long something took.
        for (column, kind) in kinds.iter_mut().filter(|_| self.table.header.is_none()) {
            if *kind == Kind::Time && self.stats[*column].wanders() {
                *kind = Kind::Measurement;
            }
        }
        // The first column of numbers may keep count under any name, unless it is the only one.
        let mut measured = kinds.iter_mut().filter(|(_, kind)| *kind == Kind::Measurement);
        if let (Some((column, kind)), Some(_)) = (measured.next(), measured.next()) {
            let (stats, name) = (&self.stats[*column], &self.names[*column]);
            let is_blank = self.table.header.is_some() && *name == unnamed(0);
            if is_blank && stats.is_row_number() || stats.is_clock(name) && stats.counts() {
                *kind = Kind::Index;
            } else if *column == 0 && stats.is_clock(name) {
                *kind = Kind::Time;
            }
        }
        // So may any column that has no name, as long as some other does not.
        let is_clock = |column: usize| self.stats[column].is_clock(&self.names[column]);
        if kinds.iter().any(|&(column, kind)| kind == Kind::Measurement && !is_clock(column)) {
            for (column, kind) in &mut kinds {
                if *kind == Kind::Measurement
                    && is_unnamed(&self.names[*column])
                    && is_clock(*column)
                {
                    *kind = if self.stats[*column].counts() { Kind::Index } else { Kind::Time };
                }
            }
        }
        kinds
    }

    pub(super) fn features(
        &mut self,
        kinds: &[(usize, Kind)],
        roles: [Option<usize>; 2],
    ) -> Result<Vec<usize>> {
        let of = |wanted: &[Kind]| -> Vec<usize> {
            kinds
                .iter()
                .filter(|(_, kind)| wanted.contains(kind))
                .map(|&(column, _)| column)
                .collect()
        };
        let (measured, numbers) = (of(&[Kind::Measurement, Kind::Truth]), of(&[Kind::Measurement]));
        let wanted: Vec<String> = match self.context.first {
            Some(first) => first.feature_names().cloned().collect(),
            None => self.options.features.clone(),
        };
        let by_place = self.table.header.is_none() || wanted.iter().all(|name| is_unnamed(name));
        let in_order =
            [&measured, &numbers].into_iter().find(|it| by_place && it.len() == wanted.len());
        let by_name: Result<Vec<usize>> = wanted.iter().map(|name| self.feature(name)).collect();
        let features = match (by_name, in_order) {
            _ if wanted.is_empty() => measured.clone(),
            (Ok(features), _) => features,
            (Err(_), Some(columns)) => {
                let text = format!(
                    "with no names to match, taking the numbers in order as {}",
                    list(&wanted)
                );
                self.notes.push(Note::info(text));
                columns
                    .iter()
                    .zip(&wanted)
                    .for_each(|(&column, name)| self.names[column].clone_from(name));
                columns.clone()
            }
            (Err(problem), None) => {
                let at = |name: &String| self.at(place_of_unnamed(name)?);
                wanted.iter().map(at).collect::<Option<_>>().ok_or(problem)?
            }
        };
        // A profile or a journal may know a column by its place, whatever names it here.
        for (&column, name) in features.iter().zip(&wanted).filter(|(_, name)| is_unnamed(name)) {
            self.names[column].clone_from(name);
        }
        if let Some(&both) = features.iter().find(|&&column| roles.contains(&Some(column))) {
            let name = excerpt(&self.names[both]);
            return Err(format!(
                "column \"{name}\" holds the labels or the tasks, so it cannot be a feature"
            ));
        }
        match features.len() {
            0 => Err(format!(
                "no column holds measurements; {}. Name the features in --features, \
                 or if the columns are wrong, give --separator or --header-line",
                self.choice()
            )),
            1..=MAX_FEATURES => Ok(features),
            many => Err(format!(
                "{many} features are more than the limit of {MAX_FEATURES}; choose with --features or --ignore"
            )),
        }
    }

    fn feature(&self, name: &str) -> Result<usize> {
        let asker = if self.context.first.is_some() {
            "the first file"
        } else {
            "the profile or --features"
        };
        self.require(asker, name)
    }

    pub(super) fn tell_left_out(&mut self, kinds: &[(usize, Kind)]) {
        let describe = |&(column, kind): &(usize, Kind)| {
            format!("{} ({})", excerpt(&self.names[column]), kind.describe())
        };
        let is_news = |&&(column, _): &&(usize, Kind)| {
            self.context.first.is_none_or(|first| !first.names.contains(&self.names[column]))
        };
        let left_out: Vec<String> = kinds.iter().filter(is_news).map(describe).collect();
        if !left_out.is_empty() {
            let text = format!("left out {}", list(&left_out));
            self.notes.push(match self.context.first {
                Some(_) => Note::warning(text + ", which the first file lacks"),
                None => Note::info(text + "; --features chooses otherwise"),
            });
        }
    }

    /// A column that does not show its decimal mark follows the others, if they agree.
    pub(super) fn notations(&self, features: &[usize]) -> Vec<(usize, Notation)> {
        let shown = |mark| features.iter().any(|&column| self.stats[column].mark == Some(mark));
        let common = match (shown(Decimal::Point), shown(Decimal::Comma)) {
            (true, false) => Some(Decimal::Point),
            (false, true) => Some(Decimal::Comma),
            _ => None,
        };
        let notation = |&column: &usize| {
            let stats = &self.stats[column];
            // Semicolons stand between cells where commas are needed inside them.
            let has_commas = || {
                self.table
                    .rows
                    .iter()
                    .any(|row| row.get(column).contains(',') && is_ambiguous(row.get(column)))
            };
            let implied = || {
                (self.table.separator == Separator::Semicolon && has_commas())
                    .then_some(Decimal::Comma)
            };
            let decimal = self.options.decimal.or(stats.mark).or(common).or_else(implied);
            (
                column,
                Notation { decimal, unit: stats.unit.to_owned(), has_truths: stats.has_truths() },
            )
        };
        features.iter().map(notation).collect()
    }
}
