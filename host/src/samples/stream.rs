//! Samples, one at a time.

use askless_core::pipeline::{Range, Window, WindowShape};

use super::{
    RangeFinder, Table,
    scan::{Kept, PROGRESS_EVERY},
};
use crate::{
    Error, Result,
    log::{ClassId, Labels, MAX_FEATURES, Note, ReadOptions, Reader, Row, Source, count},
    output::{LabelledWriter, Place},
};

/// A log and the way to read it. Each call of [`samples`](Self::samples) is one pass.
pub struct Log {
    source: Source,
    options: ReadOptions,
    window: Option<WindowShape>,
    /// Lent to the window.
    memory: Vec<u64>,
    /// The reader for the next pass. Opening one takes as long as reading thousands of rows.
    opened: Option<Reader>,
    pub(super) kept: Option<Kept>,
}

impl Clone for Log {
    fn clone(&self) -> Self {
        Self::new(self.source.clone(), self.options.clone(), self.window)
    }
}

impl Log {
    /// With a window, each sample summarises that many rows; without, each row is a sample.
    pub fn new(source: Source, options: ReadOptions, window: Option<WindowShape>) -> Self {
        Self { source, options, window, memory: Vec::new(), opened: None, kept: None }
    }

    /// Where the rows come from.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The window, if there is one.
    pub fn window(&self) -> Option<WindowShape> {
        self.window
    }

    /// A pass over the rows themselves, before any window.
    pub fn reader(&self) -> Result<Reader> {
        Reader::open(&self.source, &self.options)
    }

    /// The reader of the next pass over the samples, which knows the columns and has the first notes.
    #[doc(hidden)]
    pub fn peek(&mut self) -> Result<&Reader> {
        let reader = self.next_reader()?;
        Ok(self.opened.insert(reader))
    }

    /// The number of features in a sample.
    #[doc(hidden)]
    pub fn width(&mut self) -> Result<usize> {
        let axes = self.peek()?.features().len();
        Ok(if self.window.is_some() { WindowShape::features(axes) } else { axes })
    }

    /// A pass over the samples.
    pub fn samples(&mut self) -> Result<Samples<'_>> {
        let reader = self.next_reader()?;
        let axes = reader.features();
        let (window, names) = match self.window {
            None => (None, axes.to_vec()),
            Some(shape) => {
                self.memory = vec![0; shape.words(axes.len())];
                let named = |statistic| axes.iter().map(move |axis| format!("{axis}_{statistic}"));
                let names = WindowShape::STATISTICS.into_iter().flat_map(named).collect();
                (Some((shape, Window::new(shape, axes.len(), &mut self.memory)?)), names)
            }
        };
        let (source, labels) = (&self.source, self.options.labels);
        Ok(Samples {
            source,
            size: source.size(),
            reader,
            labels,
            window,
            names,
            features: Vec::new(),
            taken: 0,
            unlabeled: 0,
        })
    }

    fn next_reader(&mut self) -> Result<Reader> {
        let reader = self.opened.take().map_or_else(|| self.reader(), Ok)?;
        let axes = reader.features().len();
        if self.window.is_some() && WindowShape::features(axes) > MAX_FEATURES {
            return Err(Error::input(format!(
                "{}: a window takes at most {} columns, not {axes}; choose with --features or --ignore",
                self.source.name(),
                MAX_FEATURES / WindowShape::STATISTICS.len(),
            )));
        }
        Ok(reader)
    }
}

/// One feature vector. With a window, all but the features are those of its last reading.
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

/// One pass over a log's samples, in constant memory. A window never spans two tasks or two files.
pub struct Samples<'a> {
    source: &'a Source,
    size: u64,
    reader: Reader,
    labels: Labels,
    window: Option<(WindowShape, Window<'a>)>,
    names: Vec<String>,
    features: Vec<f32>,
    taken: u64,
    /// The samples that were passed over because a label is required.
    unlabeled: u64,
}

impl Samples<'_> {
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
            let samples = count(self.unlabeled, "sample");
            Note::warning(format!("left out {samples} that an earlier run left unlabeled"))
        });
        self.reader.notes().into_iter().chain(unlabeled).collect()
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

    /// The same, with each row on the way handed to `out`, if there is one.
    #[doc(hidden)]
    pub fn next_into(
        &mut self,
        mut out: Option<&mut LabelledWriter>,
    ) -> Result<Option<Sample<'_>>> {
        self.next_seeing(|row, place| out.as_mut().map_or(Ok(()), |out| out.hold(row, place)))
    }

    pub(crate) fn next_seeing(
        &mut self,
        mut see: impl FnMut(&Row, Place) -> Result<()>,
    ) -> Result<Option<Sample<'_>>> {
        let step = loop {
            let Some(step) = self.reader.advance()? else { return self.end() };
            let row = self.reader.row(step);
            let mut place = match (row.values(), &mut self.window) {
                (None, _) => Place::Outside,
                (Some(_), None) => Place::Ends,
                (Some(reading), Some((_, window))) => {
                    if row.starts_stretch() {
                        window.reset();
                    }
                    window.push(reading)?.map_or(Place::Open, |features| {
                        features.clone_into(&mut self.features);
                        Place::Ends
                    })
                }
            };
            if place == Place::Ends && self.labels == Labels::Required && row.class().is_none() {
                self.unlabeled += 1;
                place = if self.window.is_some() { Place::Open } else { Place::Outside };
            }
            see(&row, place)?;
            if place == Place::Ends {
                break step;
            }
        };
        self.taken += 1;
        let row = self.reader.row(step);
        let features = row.values().filter(|_| self.window.is_none()).unwrap_or(&self.features);
        Ok(Some(Sample { features, class: row.class(), task: row.task(), row }))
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
                count(shape.length.into(), "row")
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
        Table::read(self)
    }
}
