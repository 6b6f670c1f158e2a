//! Passes that need no text, for which a short log is parsed only once.

use askless_core::pipeline::Range;

use super::{Log, RangeFinder, Sample, Table, table::Draft};
use crate::{
    Result,
    log::{ClassId, Note},
};

/// A log whose samples take more than this is read anew for each pass.
const KEPT_BYTES: usize = 8 << 20;
/// The samples from one report of progress to the next.
pub(super) const PROGRESS_EVERY: usize = 1024;

/// A sample without the text of its row.
#[derive(Clone, Copy)]
pub(crate) struct Gist<'a> {
    pub(crate) features: &'a [f32],
    /// With its name.
    pub(crate) class: Option<(ClassId, &'a str)>,
    pub(crate) task: usize,
    pub(crate) row: u64,
}

impl<'a> From<Sample<'a>> for Gist<'a> {
    fn from(Sample { features, class, task, row }: Sample<'a>) -> Self {
        Self { features, class: class.zip(row.class_name()), task, row: row.number() }
    }
}

/// All that a finished pass has found.
pub(super) struct Kept {
    table: Table,
    notes: Vec<Note>,
}

impl Log {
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

    /// Every sample, in memory.
    pub(crate) fn table(&mut self) -> Result<Table> {
        match &self.kept {
            Some(kept) => Ok(kept.table.clone()),
            None => self.samples()?.table(),
        }
    }

    /// Visits every sample, and gives the reader's notes.
    pub(crate) fn scan(
        &mut self,
        progress: &dyn Fn(f64),
        mut visit: impl FnMut(Gist) -> Result<()>,
    ) -> Result<Vec<Note>> {
        if let Some(Kept { table, notes }) = &self.kept {
            for index in 0..table.len() {
                visit(table.gist(index))?;
                if index.is_multiple_of(PROGRESS_EVERY) {
                    progress(index as f64 / table.len() as f64);
                }
            }
            return Ok(notes.clone());
        }
        let (mut samples, mut draft) = (self.samples()?, Some(Draft::default()));
        while let Some(sample) = samples.next_sample()? {
            let sample = Gist::from(sample);
            visit(sample)?;
            draft.iter_mut().for_each(|draft| draft.push(sample));
            draft.take_if(|draft| draft.bytes() > KEPT_BYTES);
            samples.report(progress);
        }
        let notes = samples.notes();
        self.kept = draft.map(|draft| Kept { table: draft.finish(&samples), notes: notes.clone() });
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
        // A window makes four values of one, so that a small text outgrows the budget.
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
                let notes = log.scan(&|_| (), |Gist { features, class, task, row }| {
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
