//! The raw readings of a window, for an oracle that wants them.

use std::collections::VecDeque;

use serde_json::{Map, Value};

use super::{Plan, oracle::number};
use crate::{log::Row, samples::Samples};

/// The readings that a question may yet be about.
pub(crate) struct Readings {
    /// None, if the oracle wants no readings.
    columns: Vec<String>,
    /// The values in a window.
    window: usize,
    /// Whether a question can be about any window so far, and not only the latest.
    keeps_all: bool,
    /// Whole readings, one after the other.
    values: VecDeque<f32>,
    stretch_start: u64,
}

impl Readings {
    pub(crate) fn new(plan: &Plan, samples: &Samples) -> Self {
        let shape = samples.window().filter(|_| plan.sends_readings);
        let columns = shape.map_or(Vec::new(), |_| samples.reader().features().to_vec());
        let window = shape.map_or(0, |shape| usize::from(shape.length) * columns.len());
        let keeps_all = plan.procedure.is_some();
        Self { columns, window, keeps_all, values: VecDeque::new(), stretch_start: 1 }
    }

    pub(super) fn add(&mut self, row: &Row) {
        if row.starts_stretch() {
            self.stretch_start = row.number();
        }
        if let Some(reading) = row.values().filter(|_| self.window > 0) {
            self.values.extend(reading);
            if !self.keeps_all {
                self.values.drain(..self.values.len().saturating_sub(self.window));
            }
        }
    }

    /// The row with which the latest file or task began.
    pub(super) fn stretch_start(&self) -> u64 {
        self.stretch_start
    }

    /// Where the window that has just been completed ends.
    pub(crate) fn end(&self) -> usize {
        self.values.len()
    }

    /// Each column's values in the window that has this `end`, the oldest first.
    pub(crate) fn by_column(&self, end: usize) -> Map<String, Value> {
        let column = |(index, name): (usize, &String)| {
            let values = self.values.range(end - self.window + index..end);
            (name.clone(), values.step_by(self.columns.len()).copied().map(number).collect())
        };
        self.columns.iter().enumerate().map(column).collect()
    }
}
