//! What is known of each row during a run. All questions go through here, so none is repeated.

use askless_core::Label;

use super::{Outcome, Question};
use crate::{Error, Result};

type Oracle<'o> = &'o mut dyn FnMut(Question) -> Result<Option<Label>>;

pub(super) struct RowOutcomes<'o> {
    outcomes: Vec<Option<Outcome>>,
    settled: usize,
    oracle: Oracle<'o>,
}

impl<'o> RowOutcomes<'o> {
    pub(super) fn new(rows: usize, given: &[Option<Label>], oracle: Oracle<'o>) -> Result<Self> {
        if !given.is_empty() && given.len() != rows {
            return Err(Error::input(format!("{} given labels for {rows} rows", given.len())));
        }
        let mut outcomes: Vec<_> = given.iter().map(|label| label.map(Outcome::Given)).collect();
        outcomes.resize(rows, None);
        Ok(Self { settled: given.iter().flatten().count(), outcomes, oracle })
    }

    pub(super) fn is_open(&self, row: usize) -> bool {
        self.outcomes[row].is_none()
    }

    pub(super) fn open_rows(&self) -> Vec<usize> {
        (0..self.outcomes.len()).filter(|&row| self.is_open(row)).collect()
    }

    /// The oracle's answer for `row`, which it is asked only the first time.
    pub(super) fn ask(&mut self, row: usize) -> Result<Option<Label>> {
        if self.is_open(row) {
            let answer = (self.oracle)(Question { row, settled: self.settled })?;
            self.settle(row, answer.map_or(Outcome::Unlabeled, Outcome::Asked));
        }
        Ok(self.outcomes[row].and_then(Outcome::label))
    }

    pub(super) fn ask_all(&mut self, rows: &[usize]) -> Result<()> {
        rows.iter().try_for_each(|&row| self.ask(row).map(drop))
    }

    /// Gives `label` to those of `rows` that were never asked.
    pub(super) fn infer(&mut self, rows: &[usize], label: Label) {
        for &row in rows {
            if self.is_open(row) {
                self.settle(row, Outcome::Inferred(label));
            }
        }
    }

    fn settle(&mut self, row: usize, outcome: Outcome) {
        self.outcomes[row] = Some(outcome);
        self.settled += 1;
    }

    pub(super) fn finish(self) -> Vec<Outcome> {
        debug_assert_eq!(self.settled, self.outcomes.len());
        self.outcomes.into_iter().map(|outcome| outcome.unwrap_or(Outcome::Unlabeled)).collect()
    }
}
