//! The rows around a question, for a person to look at.

use std::{borrow::Cow, collections::VecDeque};

use crate::{Result, log::Reader, samples::Log};

/// One row near a question.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Neighbour {
    /// The row's number.
    pub number: u64,
    /// The text of each column.
    pub cells: Vec<String>,
    /// The values of the features, unless the row was skipped.
    pub values: Option<Vec<f32>>,
}

/// Finds the rows around a row, with a pass of its own over the log.
pub struct Surroundings {
    log: Log,
    reader: Reader,
    reach: u64,
    rows: VecDeque<Neighbour>,
}

impl Surroundings {
    /// `reach` is the number of rows on each side.
    pub fn new(log: &Log, reach: u64) -> Result<Self> {
        Ok(Self { log: log.clone(), reader: log.reader()?, reach, rows: VecDeque::new() })
    }

    /// Changes the number of rows on each side.
    pub(crate) fn set_reach(&mut self, reach: u64) {
        self.reach = reach;
    }

    /// The reader, which knows the columns.
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// The rows within reach of `row`, in order. A stream has come only to the end of its window.
    pub fn around(&mut self, row: u64) -> Result<&[Neighbour]> {
        let first = row.saturating_sub(self.reach).max(1);
        let lag = self.log.label_at().lag(self.log.window()).into();
        let last = row + if self.log.source().is_stream() { lag } else { self.reach };
        if self.rows.front().is_some_and(|oldest| oldest.number > first) {
            self.reader = self.log.reader()?;
            self.rows.clear();
        }
        while self.rows.back().is_none_or(|newest| newest.number < last) {
            let Some(next) = self.reader.next_row()? else { break };
            if next.number() >= first {
                let cells = next.cells().map(Cow::into_owned).collect();
                let values = next.values().map(<[f32]>::to_vec);
                self.rows.push_back(Neighbour { number: next.number(), cells, values });
            }
        }
        self.rows.retain(|near| near.number >= first);
        let rows = self.rows.make_contiguous();
        Ok(&rows[..rows.partition_point(|near| near.number <= last)])
    }
}
