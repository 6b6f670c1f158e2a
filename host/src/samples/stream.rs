//! Samples, one at a time.

use askless_core::pipeline::{AnyWindow, Range, WindowShape};

use super::{
    FeatureSet, LabelAt, RangeFinder, SampleView, Table, feature_names, middles::Middles,
    readings::OutOfRange,
};
use crate::{
    Error, Result, cancel,
    log::{ClassId, KeptRow, Labels, Note, Reader, Row, Source},
    text::several,
};

/// The samples from one report of progress to the next.
pub(super) const PROGRESS_EVERY: usize = 1024;

/// One feature vector. With a window, all but the features are those of the row that has its
/// [label](LabelAt).
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Sample<'a> {
    /// All finite.
    pub features: &'a [f32],
    /// Its class, if it has a label.
    pub class: Option<ClassId>,
    /// Its task, from 0.
    pub task: usize,
    /// Its row: the number, the cells, the class's name.
    pub row: Row<'a>,
}

impl<'a> From<Sample<'a>> for SampleView<'a> {
    fn from(Sample { features, class, task, row }: Sample<'a>) -> Self {
        Self { features, class: class.zip(row.class_name()), task, row: row.number() }
    }
}

/// For a row that is a sample.
impl<'a> From<Row<'a>> for SampleView<'a> {
    fn from(row: Row<'a>) -> Self {
        let features = row.values().unwrap_or_default();
        Sample { features, class: row.class(), task: row.task(), row }.into()
    }
}

/// What a row is to the samples.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// It is a sample, or the last reading of one.
    Ends,
    /// It is a reading, which a sample may cover.
    Open,
    /// It is no reading, so no sample covers it.
    Outside,
}

/// One pass over a log's samples, in constant memory. A window never spans two tasks or two files.
pub struct Samples<'a> {
    source: &'a Source,
    size: u64,
    reader: Reader,
    labels: Labels,
    window: Option<(WindowShape, AnyWindow<'a>)>,
    /// For an integer window.
    out_of_range: Option<OutOfRange>,
    label_at: LabelAt,
    /// Unless a sample's row is its last: the rows of the samples to come, and that of the latest.
    middles: Option<Middles>,
    middle: Option<KeptRow>,
    names: Vec<String>,
    features: Vec<f32>,
    taken: u64,
    /// The samples that were passed over because a label is required.
    unlabeled: u64,
}

impl<'a> Samples<'a> {
    /// `memory` is lent to the window.
    pub(super) fn new(
        source: &'a Source,
        reader: Reader,
        labels: Labels,
        shape: Option<WindowShape>,
        features: Option<&FeatureSet>,
        label_at: LabelAt,
        memory: &'a mut Vec<u64>,
    ) -> Result<Self> {
        let (axes, core) = (reader.features().len(), features.map(FeatureSet::core));
        *memory = vec![0; shape.map_or(0, |shape| AnyWindow::words(shape, core, axes))];
        let window = shape.map(|shape| AnyWindow::new(shape, core, axes, memory)).transpose()?;
        let lag = label_at.lag(shape);
        Ok(Self {
            source,
            size: source.size(),
            names: feature_names(reader.features(), shape, features),
            reader,
            labels,
            window: shape.zip(window),
            out_of_range: shape.zip(features).map(|(shape, it)| OutOfRange::new(shape, &it.axes)),
            label_at,
            middles: shape.filter(|_| lag > 0).map(|shape| Middles::new(shape, lag)),
            middle: None,
            features: Vec::new(),
            taken: 0,
            unlabeled: 0,
        })
    }

    /// The reader underneath, which knows the columns, the classes and the tasks.
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// The name of each of a sample's features: the column's, or with a window such as `ax_mean`.
    pub fn feature_names(&self) -> &[String] {
        &self.names
    }

    /// The window, if there is one.
    pub fn window(&self) -> Option<WindowShape> {
        self.window.as_ref().map(|(shape, _)| *shape)
    }

    /// All that the reader has to tell so far.
    pub fn notes(&self) -> Vec<Note> {
        let unlabeled = (self.unlabeled > 0).then(|| {
            let samples = several(self.unlabeled, "sample");
            Note::warning(format!("left out {samples} that an earlier run left unlabeled"))
        });
        let clipped = self.out_of_range.as_ref().and_then(|it| it.note(self.reader.features()));
        self.reader.notes().into_iter().chain(unlabeled).chain(clipped).collect()
    }

    pub(crate) fn label_at(&self) -> LabelAt {
        self.label_at
    }

    pub(crate) fn labels(&self) -> Labels {
        self.labels
    }

    /// Now and then, tells `progress` the share of the log that has been read.
    pub(crate) fn report(&self, progress: &dyn Fn(f64)) {
        if self.taken.is_multiple_of(PROGRESS_EVERY as u64) {
            progress(self.reader.bytes_read() as f64 / self.size.max(1) as f64);
        }
    }

    /// The next sample, or `None` after the last. A log without any is an error.
    pub fn next_sample(&mut self) -> Result<Option<Sample<'_>>> {
        self.next_seeing(|_, _| Ok(()))
    }

    /// The same, showing `see` each row on the way.
    pub(crate) fn next_seeing(
        &mut self,
        mut see: impl FnMut(&Row, Place) -> Result<()>,
    ) -> Result<Option<Sample<'_>>> {
        let state = loop {
            cancel::checkpoint();
            let Some(state) = self.reader.advance()? else { return self.end() };
            let row = self.reader.row(state);
            let mut place = match (row.values(), &mut self.window) {
                (None, _) => Place::Outside,
                (Some(_), None) => Place::Ends,
                (Some(reading), Some((_, window))) => {
                    if row.starts_stretch() {
                        window.reset();
                    }
                    let features = window.push(reading)?;
                    self.out_of_range.iter_mut().for_each(|it| it.add(reading, features.is_some()));
                    features.map_or(Place::Open, |features| {
                        features.clone_into(&mut self.features);
                        Place::Ends
                    })
                }
            };
            if let Some(middles) = self.middles.as_mut().filter(|_| place != Place::Outside) {
                self.middle = middles.push(&row, place == Place::Ends);
            }
            let class = || self.own_row(row).class();
            if place == Place::Ends && self.labels == Labels::Required && class().is_none() {
                self.unlabeled += 1;
                place = if self.window.is_some() { Place::Open } else { Place::Outside };
            }
            see(&row, place)?;
            if place == Place::Ends {
                break state;
            }
        };
        self.taken += 1;
        let row = self.own_row(self.reader.row(state));
        let features = row.values().filter(|_| self.window.is_none()).unwrap_or(&self.features);
        Ok(Some(Sample { features, class: row.class(), task: row.task(), row }))
    }

    /// The row that has the label of the sample which `last` has just completed.
    #[inline(always)]
    fn own_row<'r>(&'r self, last: Row<'r>) -> Row<'r> {
        self.middle.as_ref().map_or(last, |middle| self.reader.recall(middle))
    }

    fn end<T>(&self) -> Result<Option<T>> {
        match self.window() {
            _ if self.taken == 0 && self.unlabeled > 0 => Err(Error::input(format!(
                "{}: every sample is unlabeled; label them with `askless label`",
                self.source.name()
            ))),
            Some(shape) if self.taken == 0 => Err(Error::input(format!(
                "{}: no file or task has the {} that one window needs; give a smaller --window",
                self.source.name(),
                several(shape.length.into(), "row")
            ))),
            _ => Ok(None),
        }
    }

    /// Reads to the end, and gives each feature's range as [`RangeFinder`] does.
    pub fn ranges(&mut self) -> Result<Vec<Range>> {
        let mut finder = RangeFinder::new(self.names.len());
        while let Some(sample) = self.next_sample()? {
            finder.add(sample.features);
        }
        Ok(finder.ranges())
    }

    /// Reads to the end, keeping every sample.
    pub fn table(&mut self) -> Result<Table> {
        let mut table = Table::empty(&self.names);
        while let Some(sample) = self.next_sample()? {
            table.push(sample.into());
        }
        Ok(table.with_names(self.reader.classes(), self.reader.tasks()))
    }
}
