//! Giving each column its role.

use super::{
    Decimal, Labels, MAX_FEATURES, Note, Origin, ReadOptions, Separator,
    clock::Clock,
    doubts,
    fields::Fields,
    header::HeadTable,
    kind::{ColumnStats, Kind},
    long_form::{self, Evidence},
    names::{column_key, is_unnamed, place_of_unnamed, unnamed},
    note::list,
};
use crate::text::{
    excerpt,
    number::{Notation, is_ambiguous, is_number},
};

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
        let clock = Clock::find(&times, &self.names, &self.stats, &self.table.rows[0]);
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

    /// The column with this name, or failing that with this name spelt another way.
    fn find(&self, name: &str) -> Result<Option<usize>> {
        if let Some(exact) = self.names.iter().position(|own| own == name) {
            return Ok(Some(exact));
        }
        let key = column_key(name);
        let mut alike =
            (0..self.names.len()).filter(|&column| column_key(&self.names[column]) == key);
        match (alike.next(), alike.next()) {
            (Some(one), Some(other)) => Err(format!(
                "columns {} and {} are both named \"{}\"; rename one of them",
                one + 1,
                other + 1,
                excerpt(name)
            )),
            (found, _) => Ok(found),
        }
    }

    /// The column that a flag gives by name or by number.
    fn require(&self, flag: &str, name: &str) -> Result<usize> {
        let unnamed = place_of_unnamed(name).filter(|_| self.table.header.is_none());
        let place = name.parse().ok().and_then(|number: usize| number.checked_sub(1)).or(unnamed);
        self.find(name)?.or(place.and_then(|place| self.at(place))).ok_or_else(|| {
            format!(
                "there is no column \"{}\", which {flag} names; {}",
                excerpt(name),
                self.choice()
            )
        })
    }

    /// What became of the file's own column at this place, unless it held several numbers.
    fn at(&self, place: usize) -> Option<usize> {
        let own = (0..self.places.len()).filter(|&column| self.places[column] == place);
        let numbers = own.clone().filter(|&column| !self.stats[column].is_text());
        own.last().filter(|_| numbers.count() < 2)
    }

    fn choice(&self) -> String {
        match self.table.header.is_none() && self.names.iter().all(|name| is_unnamed(name)) {
            false => format!("the columns are {}", list(&self.names)),
            true => format!("with no header, columns go by number, from 1 to {}", self.names.len()),
        }
    }

    fn ignored(&self) -> Result<Vec<usize>> {
        let columns = self.options.ignore.iter().map(|name| self.require("--ignore", name));
        columns.filter(|column| column.is_ok() || self.context.first.is_none()).collect()
    }

    fn added(&self) -> Result<Option<[usize; 2]>> {
        let pair = self.find("assigned")?.zip(self.find("source")?).map(<[usize; 2]>::from);
        let first = self.table.rows.first();
        Ok(pair.filter(|&[_, source]| {
            first.is_some_and(|row| Origin::parse(row.get(source)).is_some())
        }))
    }

    /// The kind of each column that has no role yet.
    fn kinds(&self, taken: &[usize]) -> Vec<(usize, Kind)> {
        let free = (0..self.names.len()).filter(|column| !taken.contains(column));
        let mut kinds: Vec<_> = free.map(|c| (c, self.stats[c].kind(&self.names[c]))).collect();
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
        let clock =
            clock.map(|clock| clock.column).or_else(|| features.iter().copied().find(climbs));
        let rows = &self.table.rows;
        let evidence = Evidence { names: &self.names, stats: &self.stats, rows, features, clock };
        let mut constant = Vec::new();
        for &(column, _) in kinds.iter().filter(|it| evidence.names_quantities(it.0, it.1)) {
            let is_settled = !self.options.features.is_empty() || label == Some(column);
            let cells = || {
                rows.iter()
                    .filter(|row| {
                        row.len() == self.names.len()
                            && features.iter().any(|&it| is_number(row.get(it)))
                    })
                    .map(|row| row.get(column))
            };
            let (first, problem) = (
                cells().next().unwrap_or_default(),
                long_form::describe(&self.names[column], cells()),
            );
            match (cells().all(|cell| cell == first), is_settled) {
                (true, true) => {}
                (true, false) => constant.push((column, first.to_owned())),
                (false, true) => self.notes.push(Note::warning(problem)),
                (false, false) => return Err(problem),
            }
        }
        Ok(constant)
    }

    /// With no column named for them: the labels' column, or whether the file's name is the class.
    fn find_labels(&mut self, kinds: &[(usize, Kind)]) -> Result<(Option<usize>, bool)> {
        let needed = matches!(self.options.labels, Labels::Required | Labels::Sparse);
        if let Some(first) = self.context.first {
            let column =
                first.label.map(|label| self.find(&first.names[label])).transpose()?.flatten();
            if column.is_some() || first.class_from_name || !needed {
                return Ok((column, first.class_from_name));
            }
        }
        let like_classes = |wanted: Kind| -> Vec<usize> {
            let alike =
                kinds.iter().filter(|(c, kind)| *kind == wanted && self.stats[*c].may_be_classes());
            alike.map(|&(column, _)| column).collect()
        };
        let mut words = like_classes(Kind::Text);
        if words.is_empty() && needed && self.table.header.is_none() {
            words = like_classes(Kind::Truth);
        }
        let named =
            kinds.iter().filter(|(_, kind)| *kind == Kind::Class).map(|&(column, _)| column);
        let numbers: Vec<usize> =
            like_classes(Kind::Measurement).into_iter().chain(named).collect();
        if let ([column], None) = (&words[..], &self.table.header)
            && self.options.labels != Labels::Given
        {
            let number = self.places[*column] + 1;
            self.notes.push(Note::info(format!(
                "taking column {number}, the one with words, for the labels"
            )));
            return Ok((Some(*column), false));
        }
        let is_timestamped = matches!(&*column_key(&self.names[0]), "timestamp" | "timestampms");
        let is_plain =
            words.is_empty() && (numbers.is_empty() || self.context.is_named_like_a_sample);
        if is_timestamped
            && is_plain
            && self.context.stem.is_some()
            && self.options.labels != Labels::Given
            && (needed || self.context.is_named_like_a_sample)
        {
            return Ok((None, true));
        } else if !needed {
            return Ok((None, false));
        } else if self.find("label")?.is_some() {
            return Err("--ignore leaves out the labels; name another column in --label".into());
        }
        let example = match (words.last().or(numbers.last()), &self.table.header) {
            (Some(&column), Some(_)) => {
                format!(", such as --label \"{}\"", excerpt(&self.names[column]))
            }
            (Some(column), None) => format!(", such as --label {}", self.places[*column] + 1),
            (None, _) => String::new(),
        };
        Err(format!(
            "no column is named \"label\"; {}. Name the one with the labels in --label{example}. \
             If the file's name is its class, give --label-from-name; \
             if it has no labels yet, use `askless label`",
            self.choice()
        ))
    }

    fn features(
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

    fn tell_left_out(&mut self, kinds: &[(usize, Kind)]) {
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
    fn notations(&self, features: &[usize]) -> Vec<(usize, Notation)> {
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
