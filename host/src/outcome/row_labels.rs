//! Each row's label, kept in memory.

use super::spread::Spread;
use crate::{
    Result,
    log::{ClassId, Labels, Origin, Row},
    samples::{Place, Samples},
};

/// A row's class, by its place in the summary's `classes`, and how it came by it.
pub type RowLabel = (Option<ClassId>, Origin);

/// Gives rows the labels that a [`LabelledWriter`](super::LabelledWriter) would, and lists them.
/// By default, each sample is taken for a row.
#[derive(Default)]
pub(crate) struct RowLabels {
    /// Each row goes with the class that it is to keep, if any. Rows that are samples need none.
    spread: Option<Spread<Option<ClassId>, RowLabel>>,
    keeps_given: bool,
    settled: Vec<RowLabel>,
}

impl RowLabels {
    pub(crate) fn new(samples: &Samples) -> Self {
        let spread = Some(Spread::new(samples.window(), samples.label_at()));
        Self { spread, keeps_given: samples.labels() == Labels::Given, settled: Vec::new() }
    }

    /// Takes the next row. `class_of` gives the run's class for one of the log's.
    pub(super) fn hold(
        &mut self,
        row: &Row,
        place: Place,
        class_of: impl FnOnce(ClassId, &str) -> Result<ClassId>,
    ) -> Result<()> {
        let Some(spread) = &mut self.spread else { return Ok(()) };
        if row.starts_stretch() {
            spread.cut();
        }
        let given = row.class().zip(row.class_name()).filter(|_| self.keeps_given);
        spread.push(given.map(|(number, name)| class_of(number, name)).transpose()?, place);
        Ok(())
    }

    /// Gives the oldest waiting sample its label.
    pub(super) fn assign(&mut self, label: RowLabel) -> Result<()> {
        match &mut self.spread {
            Some(spread) => spread.assign(label)?,
            None => self.settled.push(label),
        }
        self.release();
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Vec<RowLabel> {
        self.spread.iter_mut().for_each(Spread::cut);
        self.release();
        self.settled
    }

    fn release(&mut self) {
        while let Some((given, share)) = self.spread.as_mut().and_then(Spread::pop) {
            let (class, origin) = share.label(given.is_some().then_some(&given));
            self.settled.push((class.copied().flatten(), origin));
        }
    }
}
