//! A log's rows, as the readings of a sensor and the answers of an oracle.

use askless_core::Label;

use super::Trial;
use crate::{
    Result,
    log::{ClassId, Reader},
    outcome::Classes,
};

const PROGRESS_EVERY: u64 = 256;

/// A sample as the labeler sees it, with its true label.
pub(super) struct LabelledPoint {
    pub(super) point: Vec<u8>,
    pub(super) label: Label,
}

/// One pass over a trial's log.
pub(super) struct Rows<'a> {
    reader: Reader,
    classes: Classes,
    values: Vec<f32>,
    class: ClassId,
    number: u64,
    purpose: &'static str,
    progress: &'a dyn Fn(&'static str, u64),
}

impl<'a> Rows<'a> {
    pub(super) fn new(trial: &Trial<'a>, purpose: &'static str) -> Result<Self> {
        let classes = Classes::new(trial.profile.class_names()?, [])?;
        let (reader, progress) = (trial.log.reader()?, trial.progress);
        let (values, class) = (Vec::new(), ClassId::new(0));
        Ok(Self { reader, classes, values, class, number: 0, purpose, progress })
    }

    /// The next row's values, before any window.
    pub(super) fn next_reading(&mut self) -> Result<Option<&[f32]>> {
        if self.number.is_multiple_of(PROGRESS_EVERY) {
            (self.progress)(self.purpose, self.reader.bytes_read());
        }
        while let Some(row) = self.reader.next_row()? {
            // Only the rows that `label` left unlabeled come without a class.
            if let Some((values, class)) = row.values().zip(row.class()) {
                values.clone_into(&mut self.values);
                (self.class, self.number) = (class, row.number());
                return Ok(Some(&self.values));
            }
        }
        Ok(None)
    }

    /// The label of the latest reading.
    pub(super) fn label(&mut self) -> Result<Label> {
        let name = &self.reader.classes()[self.class.index()];
        self.classes.class(name).and_then(|class| self.classes.label(class))
    }
}
