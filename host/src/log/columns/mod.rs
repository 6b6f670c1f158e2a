//! Giving each column its role.

mod features;
mod labels;
mod lookup;

use super::{
    Note, ReadOptions,
    clock::Clock,
    doubts,
    fields::Fields,
    header::HeadTable,
    kind::{ColumnStats, Kind},
    long_form::{self, Evidence, Verdict},
    names::{column_key, is_unnamed},
    record::Record,
};
use crate::text::number::{Notation, is_number};

/// A problem, in words that follow the file's name.
type Result<T> = std::result::Result<T, String>;

/// What each of a file's columns is for.
#[derive(Clone)]
pub(super) struct Columns {
    pub(super) names: Vec<String>,
    pub(super) features: Vec<(usize, Notation)>,
    pub(super) label: Option<usize>,
    pub(super) task: Option<usize>,
    pub(super) clock: Option<Clock>,
    /// The `assigned` and `source` columns of a file that askless wrote.
    pub(super) added: Option<[usize; 2]>,
    /// Whether `assigned` stands in where a row has no label.
    pub(super) uses_assigned: bool,
    pub(super) class_from_name: bool,
    /// Columns left out that may yet turn out to be sensors.
    pub(super) dormant: Vec<usize>,
    /// The columns that would say which quantity a row holds, each with its one value so far.
    pub(super) quantities: Vec<(usize, String)>,
    /// The line on which the rows start.
    pub(super) first_line: usize,
    pub(super) notes: Vec<Note>,
}

/// What is known of a file besides its content.
pub(super) struct Context<'a> {
    pub(super) options: &'a ReadOptions,
    /// The file's name up to its first dot.
    pub(super) stem: Option<&'a str>,
    /// Whether the file is one of several, or is named like `wave.17.csv`.
    pub(super) is_named_like_a_sample: bool,
    /// The log's first file, if this is a later one.
    pub(super) first: Option<&'a Columns>,
}

impl Columns {
    pub(super) fn resolve(table: &HeadTable, fields: &Fields, context: &Context) -> Result<Self> {
        let (mut names, places) = (fields.names.clone(), &fields.places);
        if let Some(first) = context.first
            && table.header.is_none()
            && first.names.len() == names.len()
            && names.iter().all(|name| is_unnamed(name))
        {
            names.clone_from(&first.names);
        }
        let stats = |column| ColumnStats::of(table.rows.iter().map(move |row| row.get(column)));
        let stats = (0..names.len()).map(stats).collect();
        Resolver { table, context, options: context.options, names, places, stats, notes: vec![] }
            .run()
    }

    pub(super) fn feature_names(&self) -> impl Iterator<Item = &String> {
        self.features.iter().map(|(column, _)| &self.names[*column])
    }

    pub(super) fn position(&self, name: &str) -> Option<usize> {
        let alike = || self.names.iter().position(|own| column_key(own) == column_key(name));
        self.names.iter().position(|own| own == name).or_else(alike)
    }

    pub(super) fn has_trailing_label(&self) -> bool {
        self.label == Some(self.names.len() - 1)
    }
}

struct Resolver<'a> {
    table: &'a HeadTable,
    context: &'a Context<'a>,
    options: &'a ReadOptions,
    names: Vec<String>,
    places: &'a [usize],
    stats: Vec<ColumnStats<'a>>,
    notes: Vec<Note>,
}

impl Resolver<'_> {
    fn run(mut self) -> Result<Columns> {
        let ignored = self.ignored()?;
        let role = |flag, given: &Option<String>, usual| match given {
            Some(name) => self.require(flag, name).map(Some),
            None => Ok(self.find(usual)?.filter(|column| !ignored.contains(column))),
        };
        let mut label = role("--label", &self.options.label, "label")?;
        let task = role("--task", &self.options.task, "task")?;
        if label.is_some() && label == task {
            return Err(
                "the labels and the tasks cannot be one column; change --label or --task".into()
            );
        }
        let added = self.added()?;
        let uses_assigned = added.is_some_and(|[assigned, _]| {
            label == Some(assigned) || self.options.label.is_none() && !ignored.contains(&assigned)
        });
        label = label.filter(|&label| added.is_none_or(|[assigned, _]| label != assigned));

        let taken: Vec<usize> = [label, task, self.find("label")?, self.find("task")?]
            .into_iter()
            .flatten()
            .chain(added.into_iter().flatten())
            .chain(ignored)
            .collect();
        let mut kinds = self.kinds(&taken);
        let free = kinds.clone();
        let mut class_from_name = self.options.label_from_name;
        if class_from_name && self.context.stem.is_none() {
            return Err("--label-from-name needs a file, and this is a pipe".into());
        } else if label.is_none() && !uses_assigned && !class_from_name {
            (label, class_from_name) = self.find_labels(&kinds)?;
            kinds.retain(|&(column, _)| Some(column) != label);
        }

        let times: Vec<usize> = kinds
            .iter()
            .filter(|(_, kind)| *kind == Kind::Time)
            .map(|&(column, _)| column)
            .collect();
        let clock = Clock::find(&times, &self.names, &self.stats, &self.table.rows);
        let features = self.features(&kinds, [label, task])?;
        kinds.retain(|(column, _)| !features.contains(column));
        let chosen = !self.options.features.is_empty() || self.context.first.is_some();
        let may_start_late = |column: &usize| !chosen && self.stats[*column].may_start_late();
        let dormant = kinds.iter().map(|&(column, _)| column).filter(may_start_late).collect();
        self.tell_left_out(&kinds);
        let quantities = self.quantities(&free, &features, label, clock.as_ref())?;
        let (names, stats) = (&self.names, &self.stats);
        if !chosen {
            let has_labels = label.is_some() || uses_assigned || class_from_name;
            self.notes.extend(doubts::about_features(names, stats, &features, has_labels));
            self.notes.extend(doubts::about_text(names, stats, &kinds));
        }
        if self.context.first.is_none() {
            self.notes.extend(doubts::about_first_row(stats, &features, self.table.rows[0].line));
            self.notes.extend(doubts::about_precision(names, stats, &features));
        }
        Ok(Columns {
            features: self.notations(&features),
            names: self.names,
            label: label.filter(|_| !class_from_name),
            task,
            clock,
            added,
            uses_assigned: uses_assigned && !class_from_name,
            class_from_name,
            dormant,
            quantities,
            first_line: self.table.rows.first().map_or(0, |row| row.line as usize),
            notes: self.notes,
        })
    }

    /// Refuses a table in long form. It is only a warning if the features were named, or if the
    /// column was taken for the labels. Returns the columns that may yet show it.
    fn quantities(
        &mut self,
        kinds: &[(usize, Kind)],
        features: &[usize],
        label: Option<usize>,
        clock: Option<&Clock>,
    ) -> Result<Vec<(usize, String)>> {
        let climbs = |&column: &usize| self.stats[column].climbs(&self.names[column]);
        let climbing = || kinds.iter().map(|&(column, _)| column).find(climbs);
        let (rows, clock) = (&self.table.rows, clock.map(|clock| clock.column).or_else(climbing));
        let evidence = Evidence { names: &self.names, stats: &self.stats, rows, features, clock };
        let is_row = |row: &&Record| {
            row.len() == self.names.len() && features.iter().any(|&it| is_number(row.get(it)))
        };
        let mut constant = Vec::new();
        for &(column, kind) in kinds {
            let verdict = evidence.judge(column, kind);
            let Some(verdict) =
                verdict.filter(|&it| label != Some(column) || it == Verdict::Certain)
            else {
                continue;
            };
            let is_settled = !self.options.features.is_empty() || label == Some(column);
            let cells = || rows.iter().filter(is_row).map(|row| row.get(column));
            let first = cells().next().unwrap_or_default();
            let problem = long_form::describe(verdict, &self.names[column], cells());
            match (cells().all(|cell| cell == first), is_settled || verdict == Verdict::Possible) {
                (true, true) => {}
                (true, false) => constant.push((column, first.to_owned())),
                (false, true) => self.notes.push(Note::warning(problem)),
                (false, false) => return Err(problem),
            }
        }
        Ok(constant)
    }
}
