//! Passes over a log. For those that need no text, a short log is parsed only once.

use askless_core::pipeline::{Axis, Range, WindowFeatures, WindowShape};

use super::{
    Bands, FeatureSet, LabelAt, RangeFinder, SampleView, Samples, Table, readings::find_axes,
    stream::PROGRESS_EVERY,
};
use crate::{
    Error, Result, cancel,
    log::{Labels, MAX_CLASSES, MAX_FEATURES, Note, ReadOptions, Reader, Source},
};

/// A log whose samples take more than this is read anew for each pass.
const KEPT_BYTES: usize = 8 << 20;

/// What must be known of a log before its first sample is decided.
#[derive(Default)]
pub(crate) struct Census {
    /// For each task, its samples that a labeler decides: all but those whose label is given.
    pub(crate) to_label: Vec<u64>,
    /// The classes that some sample has.
    pub(crate) classes: Vec<String>,
}

/// A log and the way to read it. Each call of [`samples`](Self::samples) is one pass.
pub struct Log {
    source: Source,
    options: ReadOptions,
    window: Option<WindowShape>,
    features: Option<FeatureSet>,
    label_at: LabelAt,
    /// Lent to the window.
    memory: Vec<u64>,
    /// The reader for the next pass. Opening one takes as long as reading thousands of rows.
    opened: Option<Reader>,
    /// The samples of a short log and the reader's notes, once a pass has been through it.
    kept: Option<(Table, Vec<Note>)>,
}

impl Clone for Log {
    fn clone(&self) -> Self {
        Self::new(self.source.clone(), self.options.clone(), self.window)
            .with_label_at(self.label_at)
            .with_window_features(self.features.clone())
    }
}

impl Log {
    /// With a window, each sample summarises that many rows; without, each row is a sample.
    /// A window has the label of its last row, unless [told otherwise](Self::with_label_at).
    pub fn new(source: Source, options: ReadOptions, window: Option<WindowShape>) -> Self {
        let label_at = LabelAt::End;
        Self {
            source,
            options,
            window,
            features: None,
            label_at,
            memory: Vec::new(),
            opened: None,
            kept: None,
        }
    }

    /// The same log, with each window's label at this row. Without a window it changes nothing.
    pub fn with_label_at(self, label_at: LabelAt) -> Self {
        Self { label_at: self.window.map_or(LabelAt::End, |_| label_at), kept: None, ..self }
    }

    /// The same log through an integer window with these features, or with none through the
    /// floating-point one. Without a window it changes nothing.
    pub fn with_window_features(mut self, features: Option<FeatureSet>) -> Self {
        self.set_window_features(features);
        self
    }

    pub(crate) fn set_window_features(&mut self, features: Option<FeatureSet>) {
        let features = features.filter(|_| self.window.is_some());
        if features != self.features {
            (self.features, self.kept) = (features, None);
        }
    }

    /// The same log with these bands. An integer window needs the range of each column, so unless
    /// that is `given`, the rows are read once.
    pub fn with_bands(mut self, bands: Bands, given: Option<Range>) -> Result<Self> {
        let (shape, columns) = (self.window, self.peek()?.features().len());
        let Some((shape, bands)) = shape.and_then(|it| Some((it, bands.count(it, columns)?)))
        else {
            return Ok(self.with_window_features(None));
        };
        let most = (MAX_FEATURES / columns.max(1)).saturating_sub(WindowShape::STATISTICS.len());
        if usize::from(bands) > most {
            return Err(Error::input(format!(
                "{}: a sample has at most {MAX_FEATURES} features, so {columns} columns can have \
                 {most} bands each, not {bands}; give fewer, or choose with --features or --ignore",
                self.source.name(),
            )));
        }
        let axes = match given {
            Some(range) => vec![Axis::new(range); columns],
            None => find_axes(self.next_reader()?, shape)?,
        };
        WindowFeatures::new(&axes, bands).check()?;
        Ok(self.with_window_features(Some(FeatureSet::new(axes, bands))))
    }

    /// The features of the window, if it is an integer one.
    pub fn window_features(&self) -> Option<&FeatureSet> {
        self.features.as_ref()
    }

    /// The row of a window that has its label.
    pub fn label_at(&self) -> LabelAt {
        self.label_at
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
        let columns = self.peek()?.features().len();
        Ok(match (self.window, &self.features) {
            (None, _) => columns,
            (Some(_), None) => WindowShape::features(columns),
            (Some(_), Some(features)) => features.core().count(),
        })
    }

    /// A pass over the samples.
    pub fn samples(&mut self) -> Result<Samples<'_>> {
        let reader = self.next_reader()?;
        let Self { source, options, window, features, label_at, memory, .. } = self;
        Samples::new(source, reader, options.labels, *window, features.as_ref(), *label_at, memory)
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

    /// Each feature's range as [`RangeFinder`] finds it, and the reader's notes on the whole log.
    /// `progress` is told the share that has been read.
    ///
    /// Up to 8 MiB of samples are kept, so that a replay need not read them again.
    #[doc(hidden)]
    pub fn ranges(&mut self, progress: &dyn Fn(f64)) -> Result<(Vec<Range>, Vec<Note>)> {
        let mut finder = RangeFinder::new(self.width()?);
        let notes = self.scan(progress, |sample| {
            finder.add(sample.features);
            Ok(())
        })?;
        Ok((finder.ranges(), notes))
    }

    /// Reads every row, and gives the reader's notes.
    #[doc(hidden)]
    pub fn check(&mut self, progress: &dyn Fn(f64)) -> Result<Vec<Note>> {
        self.scan(progress, |_| Ok(()))
    }

    pub(crate) fn labels(&self) -> Labels {
        self.options.labels
    }

    pub(crate) fn census(&mut self) -> Result<Census> {
        self.check_countable()?;
        let (mut census, mut is_met) = (Census::default(), [false; MAX_CLASSES]);
        let keeps_given = self.labels() == Labels::Given;
        self.scan(&|_| (), |SampleView { class, task, .. }| {
            census.to_label.resize(census.to_label.len().max(task + 1), 0);
            census.to_label[task] += u64::from(!keeps_given || class.is_none());
            if let Some((class, name)) = class
                && !std::mem::replace(&mut is_met[class.index()], true)
            {
                census.classes.push(name.to_owned());
            }
            Ok(())
        })?;
        Ok(census)
    }

    /// Refuses a log whose samples cannot be counted beforehand.
    #[doc(hidden)]
    pub fn check_countable(&self) -> Result<()> {
        match self.source.is_stream() {
            true => Err(Error::input(
                "the horizon `all` is the number of samples in the log, which a live pipe does not \
                 tell; give --horizon a number, or none",
            )),
            false => Ok(()),
        }
    }

    /// Every sample, in memory.
    pub(crate) fn table(&mut self) -> Result<Table> {
        match &self.kept {
            Some((table, _)) => Ok(table.clone()),
            None => self.samples()?.table(),
        }
    }

    /// Whether each row is certain to be one sample, and is in memory already.
    pub(crate) fn rows_are_samples(&self) -> bool {
        self.window.is_none() && self.source.as_frame().is_some()
    }

    /// Visits every sample, and gives the reader's notes.
    pub(crate) fn scan(
        &mut self,
        progress: &dyn Fn(f64),
        mut visit: impl FnMut(SampleView) -> Result<()>,
    ) -> Result<Vec<Note>> {
        if let Some((table, notes)) = &self.kept {
            for index in 0..table.len() {
                visit(table.view(index))?;
                if index.is_multiple_of(PROGRESS_EVERY) {
                    progress(index as f64 / table.len() as f64);
                }
            }
            return Ok(notes.clone());
        }
        if self.rows_are_samples() {
            let mut reader = self.next_reader()?;
            while let Some(row) = reader.next_row()? {
                cancel::checkpoint();
                visit(row.into())?;
            }
            return Ok(Vec::new());
        }
        let mut samples = self.samples()?;
        let mut table = Some(Table::empty(samples.feature_names()));
        while let Some(sample) = samples.next_sample()? {
            let sample = SampleView::from(sample);
            visit(sample)?;
            table.iter_mut().for_each(|table| table.push(sample));
            table.take_if(|table| table.bytes() > KEPT_BYTES);
            samples.report(progress);
        }
        let (notes, reader) = (samples.notes(), samples.reader());
        let table = table.map(|table| table.with_names(reader.classes(), reader.tasks()));
        self.kept = table.zip(Some(notes.clone()));
        Ok(notes)
    }
}

#[cfg(test)]
mod tests {
    use askless_core::pipeline::WindowShape;

    use super::*;
    use crate::log::{Labels, ReadOptions, Source};

    #[test]
    fn a_second_pass_repeats_the_first_and_only_a_short_log_is_kept() {
        // A window makes four values of one, so that a small text outgrows the limit.
        let too_many = KEPT_BYTES / 32 + 100;
        for (rows, is_kept) in [(100, true), (too_many, false)] {
            let row =
                |n: usize| format!("{},{},{}\n", n * 7 % 31, n / 60 % 2, ["a", "b", "A"][n % 3]);
            let text: String =
                ["x,task,label\n".into()].into_iter().chain((0..rows).map(row)).collect();
            let (source, window) =
                (Source::bytes("log.csv", text.into_bytes()), WindowShape { length: 1, hop: 1 });
            let mut log = Log::new(source, ReadOptions::new(Labels::Required), Some(window));
            let mut pass = || {
                let mut seen = Vec::new();
                let notes = log.scan(&|_| (), |SampleView { features, class, task, row }| {
                    seen.push((
                        features[0],
                        class.map(|(class, name)| (class, name == "a")),
                        task,
                        row,
                    ));
                    Ok(())
                });
                (seen, notes.unwrap())
            };
            let (first, second) = (pass(), pass());
            assert!(first == second && first.0.len() == rows);
            assert_eq!(log.kept.is_some(), is_kept);
        }
    }
}
