//! A log's rows, as the readings of a sensor and the answers of an oracle.

use std::collections::VecDeque;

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
    /// The classes of the latest readings, from the one that has the label of a window ending now.
    recent: VecDeque<ClassId>,
    lag: usize,
    number: u64,
    purpose: &'static str,
    progress: &'a dyn Fn(&'static str, u64),
}

impl<'a> Rows<'a> {
    pub(super) fn new(trial: &Trial<'a>, purpose: &'static str) -> Result<Self> {
        let classes = Classes::new(trial.profile.class_names()?, [])?;
        let (reader, progress) = (trial.log.reader()?, trial.progress);
        let (values, recent) = Default::default();
        let lag = trial.profile.label_at.lag(trial.profile.window).into();
        Ok(Self { reader, classes, values, recent, lag, number: 0, purpose, progress })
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
                if self.recent.len() > self.lag {
                    self.recent.pop_front();
                }
                self.recent.push_back(class);
                self.number = row.number();
                return Ok(Some(&self.values));
            }
        }
        Ok(None)
    }

    /// The class of the sample that the latest reading completes.
    pub(super) fn class(&mut self) -> Result<ClassId> {
        self.classes.class(&self.reader.classes()[self.recent[0].index()])
    }

    /// What to call a class before a labeler, which is about to hear of it.
    pub(super) fn label_of(&mut self, class: ClassId) -> Result<Label> {
        self.classes.label(class)
    }
}
