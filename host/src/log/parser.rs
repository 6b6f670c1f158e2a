//! Rows, one at a time, from the text of all of a source's files.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use super::{
    ClassId, Labels, Missing, Names, Note, ReadOptions, Row, Source,
    columns::Columns,
    flaw::Flaw,
    names::near_twins,
    note::{Incidents, list},
    part::Part,
    record::Record,
    row::{RowState, RowText, Shown},
    totals::Sums,
};
use crate::{
    Error, Result,
    text::{excerpt, number::is_number},
};

/// So many numbers running, in a column that had none, are a sensor that has started.
const WAKING_ROWS: u32 = 20;

/// What a [`Reader`](super::Reader) is for files.
pub(super) struct Parser {
    source: Source,
    options: ReadOptions,
    first: Columns,
    features: Vec<String>,
    columns: Vec<String>,
    shown: Vec<Shown>,
    part: Part,
    /// The next file to open.
    upcoming: usize,
    progress: Arc<AtomicU64>,

    record: Record,
    rows: u64,
    usable_rows: u64,
    /// The row's values. Where a cell is bad, the value from before stays, or NaN if there is none.
    values: Vec<f32>,
    /// Under `Missing::Hold`, the values before this row.
    last_values: Vec<f32>,
    class: Option<ClassId>,
    task: usize,
    /// The file and the task of the last row that had values.
    stretch: Option<(usize, usize)>,
    /// For each dormant column, the numbers running.
    waking: Vec<u32>,
    sums: Sums,
    classes: Names,
    tasks: Names,

    notes: Vec<Note>,
    incidents: Incidents,
}

impl Parser {
    pub(super) fn open(source: &Source, options: &ReadOptions) -> Result<Self> {
        let (progress, mut incidents) = (Arc::default(), Incidents::default());
        let part = next_part(source, 0, options, None, &progress, &mut incidents)?
            .ok_or_else(|| no_rows(source))?;
        let first = part.columns.clone();
        let (shown, columns) = shown_columns(&first, source.files().len() > 1).into_iter().unzip();
        let mut parser = Self {
            source: source.clone(),
            options: options.clone(),
            features: first.feature_names().cloned().collect(),
            values: vec![f32::NAN; first.features.len()],
            last_values: Vec::new(),
            sums: Sums::new(first.features.len()),
            waking: vec![0; first.dormant.len()],
            notes: first.notes.iter().map(|note| note.about(&part.name)).collect(),
            upcoming: part.index + 1,
            first,
            columns,
            shown,
            part,
            progress,
            record: Record::default(),
            rows: 0,
            usable_rows: 0,
            class: None,
            task: 0,
            stretch: None,
            classes: Names::classes(),
            tasks: Names::tasks(),
            incidents,
        };
        parser.notes.extend(source.note().cloned());
        parser.notes.push(parser.roles());
        Ok(parser)
    }

    pub(super) fn features(&self) -> &[String] {
        &self.features
    }

    pub(super) fn columns(&self) -> &[String] {
        &self.columns
    }

    pub(super) fn first_columns(&self) -> &Columns {
        &self.first
    }

    pub(super) fn classes(&self) -> &[String] {
        self.classes.as_slice()
    }

    pub(super) fn tasks(&self) -> &[String] {
        self.tasks.as_slice()
    }

    pub(super) fn bytes_read(&self) -> u64 {
        self.progress.load(Ordering::Relaxed)
    }

    pub(super) fn notes(&self) -> Vec<Note> {
        let merged = self.classes.merged().map(|pairs| {
            Note::info(format!(
                "labels that differ only in case or spacing are one class: reading {pairs}"
            ))
        });
        let twins = near_twins(self.classes());
        self.notes
            .iter()
            .cloned()
            .chain(merged)
            .chain(twins)
            .chain(self.incidents.notes())
            .collect()
    }

    pub(super) fn advance(&mut self) -> Result<Option<RowState>> {
        let usable = loop {
            if !self.part.read(&mut self.record, &mut self.incidents)? {
                self.end_part();
                if self.open_next()? {
                    continue;
                } else if self.usable_rows == 0 {
                    return Err(no_rows(&self.source));
                }
                return Ok(None);
            }
            let place = || self.part.place(&self.record);
            if !self.record.complete
                && self.rows > 0
                && self.part.is_cut(&self.record, &self.classes)
            {
                self.incidents.cut.add(place);
                continue;
            }
            let Err(flaw) = self.read_values() else { break true };
            if !self.part.take_header(&self.record, &mut self.incidents)? {
                break self.forgive(flaw)?;
            }
        };
        self.rows += 1;
        self.class = None;
        let usable =
            usable && self.read_names().map(|()| true).or_else(|flaw| self.forgive(flaw))?;
        self.usable_rows += u64::from(usable);
        let stretch = Some((self.part.index, self.task));
        let starts_stretch = usable && std::mem::replace(&mut self.stretch, stretch) != stretch;
        if usable {
            self.sums.add(&self.values);
        }
        self.watch_columns(usable)?;
        Ok(Some(RowState { usable, starts_stretch }))
    }

    pub(super) fn row(&self, state: RowState) -> Row<'_> {
        Row {
            number: self.rows,
            values: state.usable.then_some(&self.values),
            class: self.class.map(|class| (class, self.classes()[class.index()].as_str())),
            task: self.task,
            starts_stretch: state.starts_stretch,
            text: Some(RowText { record: &self.record, part: &self.part, shown: &self.shown }),
        }
    }

    pub(super) fn rows(&self) -> u64 {
        self.rows
    }

    fn end_part(&mut self) {
        if std::mem::replace(&mut self.sums, Sums::new(self.values.len()))
            .end_with_total(&self.values)
        {
            let text = "the last row is the sum of those above it; if it is a Total row, remove it";
            self.notes.push(Note::warning(text.into()).about(&self.part.name));
        }
    }

    fn open_next(&mut self) -> Result<bool> {
        let Self { source, options, first, progress, incidents, .. } = self;
        let part = next_part(source, self.upcoming, options, Some(first), progress, incidents)?;
        self.upcoming = part.as_ref().map_or(source.files().len(), |part| part.index + 1);
        let Some(part) = part else { return Ok(false) };
        const MOST_NOTES: usize = 12;
        let room = MOST_NOTES.saturating_sub(self.notes.len());
        let warnings = part.columns.notes.iter().filter(|note| note.is_warning());
        self.notes.extend(warnings.take(room).map(|note| note.about(&part.name)));
        self.values.fill(f32::NAN);
        self.part = part;
        Ok(true)
    }

    fn read_values(&mut self) -> Result<(), Flaw> {
        let (record, part) = (&self.record, &self.part);
        if self.options.missing == Missing::Hold {
            self.last_values.clone_from(&self.values);
        }
        if record.len() < part.least_width || record.filled_len() > part.most_width {
            return Err(Flaw::Width);
        }
        let mut flaw = Ok(());
        for (slot, (column, notation)) in self.values.iter_mut().zip(&part.columns.features) {
            match notation.parse(record.get(*column)) {
                Some(value) => *slot = value,
                None if notation.is_undecided(record.get(*column)) => {
                    return Err(Flaw::Ambiguous(*column));
                }
                None => flaw = flaw.and(Err(Flaw::Number(*column))),
            }
        }
        flaw
    }

    fn read_names(&mut self) -> Result<(), Flaw> {
        let (record, part) = (&self.record, &self.part);
        let task = match part.columns.task {
            Some(column) => record.get(column),
            None if part.columns.class_from_name => self.source.name(),
            None => &part.name,
        };
        let is_settled =
            part.columns.task.is_none() && self.stretch == Some((part.index, self.task));
        if !is_settled {
            self.task =
                self.tasks.number(task).map_err(|limit| Flaw::Limit(part.columns.task, limit))?;
        }
        let (column, label) = part.label(record);
        if let Some(label) = label {
            self.class =
                Some(self.classes.class(label).map_err(|limit| Flaw::Limit(column, limit))?);
        } else if self.options.labels == Labels::Required && !part.was_left_unlabeled(record) {
            return Err(Flaw::NoLabel(column));
        }
        Ok(())
    }

    /// Whether a flawed row can be used after all. An error if the user has not said what to do.
    fn forgive(&mut self, flaw: Flaw) -> Result<bool> {
        let place = || flaw.place(&self.part, &self.record);
        let features = self.part.columns.features.iter().map(|&(column, _)| column);
        match (&flaw, self.options.missing) {
            (Flaw::Limit(..) | Flaw::Ambiguous(_), _) | (_, Missing::Error) => {
                Err(flaw.error(&self.part, &self.record))
            }
            (Flaw::Number(_) | Flaw::Width, _)
                if self.record.is_misfit || self.record.is_message(features.clone()) =>
            {
                // Numbers that it happened to have are not to be held.
                self.values
                    .iter_mut()
                    .zip(&self.last_values)
                    .for_each(|(value, last)| *value = *last);
                self.incidents.messages.add(|| self.part.place(&self.record));
                Ok(false)
            }
            (Flaw::Number(_), Missing::Hold)
                if self.values.iter().all(|value| value.is_finite()) =>
            {
                self.incidents.held.add(place);
                Ok(true)
            }
            _ => {
                self.incidents.skipped.add(place);
                Ok(false)
            }
        }
    }

    /// Stops where a column turns out not to be what the head of the file showed.
    fn watch_columns(&mut self, usable: bool) -> Result<()> {
        for (column, value) in self.part.columns.quantities.iter().filter(|_| usable) {
            if self.record.get(*column) != value {
                let flaw = Flaw::OtherQuantity(*column, value.clone());
                return Err(flaw.error(&self.part, &self.record));
            }
        }
        for (run, &column) in self.waking.iter_mut().zip(&self.part.columns.dormant) {
            *run = if is_number(self.record.get(column)) { *run + 1 } else { 0 };
            if *run == WAKING_ROWS {
                return Err(Flaw::StartedLate(column).error(&self.part, &self.record));
            }
        }
        Ok(())
    }

    /// Which columns are used for what.
    fn roles(&self) -> Note {
        let name = |column: usize| excerpt(&self.first.names[column]);
        let mut text = format!("features: {}", list(&self.features));
        match self.first.label {
            Some(column) => text += &format!("; labels: {}", name(column)),
            None if self.first.class_from_name => {
                text += "; labels: each file's name up to its first dot"
            }
            None if self.first.uses_assigned => text += "; labels: assigned",
            None => {}
        }
        if self.first.label.is_some() && self.first.uses_assigned {
            text += ", or else assigned";
        }
        if let Some(column) = self.first.task {
            text += &format!("; tasks: {}", name(column));
        }
        Note::info(text).about(self.source.name())
    }
}

fn next_part(
    source: &Source,
    from: usize,
    options: &ReadOptions,
    first: Option<&Columns>,
    progress: &Arc<AtomicU64>,
    incidents: &mut Incidents,
) -> Result<Option<Part>> {
    for (index, file) in source.files().iter().enumerate().skip(from) {
        match Part::open(source, index, options, first, progress, incidents)? {
            Some(part) => return Ok(Some(part)),
            None => incidents.empty_files.add(|| file.name.clone()),
        }
    }
    Ok(None)
}

/// The added columns are named so that the output, read again, has the same labels and tasks.
fn shown_columns(first: &Columns, several: bool) -> Vec<(Shown, String)> {
    let is_added = |column| first.added.is_some_and(|pair| pair.contains(&column));
    let own = first.names.iter().enumerate().filter(|&(column, _)| !is_added(column));
    let mut shown: Vec<_> =
        own.map(|(column, name)| (Shown::Column(column), name.clone())).collect();
    let file = if first.task.is_none() && !first.class_from_name { "task" } else { "file" };
    let added = [(several, Shown::FileName, file), (first.class_from_name, Shown::Class, "label")];
    for (wanted, what, name) in added {
        if wanted && first.position(name).is_none() {
            shown.push((what, name.to_owned()));
        }
    }
    shown
}

fn no_rows(source: &Source) -> Error {
    Error::input(format!(
        "{}: found no complete row of numbers; a log has a row for each sample, \
         and may have a header above them",
        source.name()
    ))
}
