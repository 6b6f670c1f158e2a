//! One row of a log.

use std::borrow::Cow;

use super::{ClassId, part::Part, record::Record};

/// One row of data, borrowed from its [`Reader`](super::Reader).
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(super) number: u64,
    pub(super) values: Option<&'a [f32]>,
    pub(super) class: Option<(ClassId, &'a str)>,
    pub(super) task: usize,
    pub(super) starts_stretch: bool,
    /// A frame's rows have none.
    pub(super) text: Option<RowText<'a>>,
}

/// A row as its file has it.
#[derive(Clone, Copy)]
pub(super) struct RowText<'a> {
    pub(super) record: &'a Record,
    pub(super) part: &'a Part,
    pub(super) shown: &'a [Shown],
}

/// What a [`Row`] holds besides what it borrows.
#[derive(Clone, Copy)]
pub(crate) struct RowState {
    pub(super) usable: bool,
    pub(super) starts_stretch: bool,
}

/// A row that outlives the reading of later ones, as long as they are of the same file and task.
pub(crate) struct KeptRow {
    pub(super) number: u64,
    pub(super) values: Option<Vec<f32>>,
    pub(super) class: Option<ClassId>,
    pub(super) starts_stretch: bool,
    pub(super) record: Option<Record>,
}

/// Where one of [`Reader::columns`](super::Reader::columns) gets its cells.
#[derive(Clone, Copy)]
pub(super) enum Shown {
    /// This column of the first file.
    Column(usize),
    FileName,
    Class,
}

impl<'a> Row<'a> {
    /// The row's number. The first row of data is 1, and the count runs on through all files.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The values of the features, all finite. `None` for a row that is skipped as incomplete.
    pub fn values(&self) -> Option<&'a [f32]> {
        self.values
    }

    /// The row's class, if it has a label.
    pub fn class(&self) -> Option<ClassId> {
        self.class.map(|(class, _)| class)
    }

    /// The name of the row's class, in its first spelling.
    pub fn class_name(&self) -> Option<&'a str> {
        self.class.map(|(_, name)| name)
    }

    /// The row's task. Tasks are numbered from 0 in order of appearance.
    pub fn task(&self) -> usize {
        self.task
    }

    /// The seconds since the first row of the row's file, if that has a clock and this row shows it.
    /// Whoever uses this passes on [`Reader::time_note`](super::Reader::time_note).
    pub(crate) fn seconds(&self) -> Option<f64> {
        let text = self.text?;
        text.part.columns.clock.as_ref()?.seconds(text.record)
    }

    /// The clock's cell, as it is written.
    pub(crate) fn time_text(&self) -> Option<&'a str> {
        let text = self.text?;
        Some(text.record.get(text.part.columns.clock.as_ref()?.column))
    }

    /// Whether the row is the first of a file, or its task differs from that of the row before.
    pub(crate) fn starts_stretch(&self) -> bool {
        self.starts_stretch
    }

    /// A copy, for [`Reader::recall`](super::Reader::recall).
    pub(crate) fn keep(&self) -> KeptRow {
        let Self { number, starts_stretch, .. } = *self;
        let (values, record) =
            (self.values.map(<[f32]>::to_vec), self.text.map(|it| it.record.clone()));
        KeptRow { number, values, class: self.class(), starts_stretch, record }
    }

    /// The text under each of [`Reader::columns`](super::Reader::columns). Features are in plain
    /// notation, whatever the file's decimal mark.
    pub fn cells(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        let numbers = self.values.filter(|_| self.text.is_none()).unwrap_or_default();
        let class = self.class_name().unwrap_or_default();
        let written = self
            .text
            .into_iter()
            .flat_map(move |text| text.shown.iter().map(move |&shown| text.show(shown, class)));
        written.chain(numbers.iter().map(|number| number.to_string().into()))
    }

    /// The cells that were read as text, which is all or none, with numbers still amid their text.
    /// Journals hold digests of these, so they must not depend on how such cells are cut.
    pub(crate) fn written_cells(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        let class = self.class_name().unwrap_or_default();
        self.text.into_iter().flat_map(move |text| {
            text.shown.iter().filter_map(move |&shown| {
                let own =
                    if let Shown::Column(column) = shown { text.part.order[column] } else { None };
                match own.and_then(|own| text.part.uncut(text.record, own)) {
                    Some(whole) => whole.map(Cow::from),
                    None => Some(text.show(shown, class)),
                }
            })
        })
    }
}

impl<'a> RowText<'a> {
    /// Another row of the same file.
    pub(super) fn of(self, record: &'a Record) -> Self {
        Self { record, ..self }
    }

    fn show(&self, shown: Shown, class: &'a str) -> Cow<'a, str> {
        match shown {
            Shown::Column(column) => {
                self.part.order[column].map_or("".into(), |own| self.cell(own))
            }
            Shown::FileName => self.part.name.as_str().into(),
            Shown::Class => class.into(),
        }
    }

    fn cell(&self, column: usize) -> Cow<'a, str> {
        let text = self.record.get(column);
        let feature = self.part.feature_at[column].map(|at| &self.part.columns.features[at].1);
        match feature.filter(|notation| !notation.is_plain(text)).and_then(|n| n.plain(text)) {
            Some(plain) => plain.as_str().to_owned().into(),
            None => text.into(),
        }
    }
}
