//! How many rows get a wrong label from their windows.

use std::collections::BTreeMap;

use super::{
    Classes,
    spread::{Share, Spread},
};
use crate::{
    Result,
    log::{ClassId, Row},
    samples::{Log, Place},
};

/// Counts over the rows that get a label, and have a true one to compare it with.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RowScore {
    pub(crate) scored: u64,
    pub(crate) wrong: u64,
}

/// Gives rows the labels that a [`LabelledWriter`](super::LabelledWriter) would, and only counts.
pub(crate) struct RowScorer {
    spread: Spread<Option<ClassId>, Option<ClassId>>,
    /// The rows by their class in the log and their class in the run. The two are matched only at
    /// the end, since a class that no sample has must not enter the run.
    pairs: BTreeMap<(ClassId, ClassId), u64>,
}

impl RowScorer {
    pub(crate) fn new(log: &Log) -> Self {
        Self { spread: Spread::new(log.window(), log.label_at()), pairs: BTreeMap::new() }
    }

    pub(super) fn hold(&mut self, row: &Row, place: Place) {
        if row.starts_stretch() {
            self.spread.cut();
        }
        self.spread.push(row.class(), place);
        self.count();
    }

    /// Gives the oldest waiting sample its class.
    pub(super) fn assign(&mut self, class: Option<ClassId>) -> Result<()> {
        self.spread.assign(class)
    }

    /// `names` are the log's classes.
    pub(crate) fn finish(mut self, names: &[String], classes: &Classes) -> RowScore {
        self.spread.cut();
        self.count();
        let mut score = RowScore::default();
        for ((truth, class), rows) in self.pairs {
            score.scored += rows;
            score.wrong +=
                if classes.find(&names[truth.index()]) == Some(class) { 0 } else { rows };
        }
        score
    }

    fn count(&mut self) {
        while let Some(row) = self.spread.pop() {
            if let (Some(truth), Share::Own(&Some(class)) | Share::Near(&Some(class))) = row {
                *self.pairs.entry((truth, class)).or_default() += 1;
            }
        }
    }
}
