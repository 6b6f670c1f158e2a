//! Getting each answer once: from the journal if it is there, and otherwise from the oracle.

use serde_json::Map;

use super::{
    Oracle, Question, Reply, RowFields,
    journal::{Entry, Journal},
    progress::Forecast,
};
use crate::{
    Error, Result,
    log::ClassId,
    outcome::{Classes, Outcome},
};

/// Why a pass ends before the log does.
pub(crate) enum Stop {
    Failed(Error),
    /// The last answer is to be taken back, and the pass done again.
    Back,
    Quit,
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

/// The outcome of a sample that was not asked: an answer in the journal beats what the labeler says.
///
/// The labeler must not learn that answer. Which rows have one depends on the coins, which it may
/// not know in advance. So it runs as it would with no journal, and its promise holds.
pub(crate) fn unasked(recalled: Option<Outcome>, decided: Outcome) -> Outcome {
    recalled.and_then(Outcome::class).map_or(decided, Outcome::Kept)
}

/// An oracle behind its journal, for one pass over the log.
pub(crate) struct JournaledOracle<'a> {
    journal: &'a mut Journal,
    /// `None` when only the journal is to be used.
    oracle: Option<&'a mut dyn Oracle>,
    pub(crate) forecast: Forecast,
    withdrawn: Option<Entry>,
    last_answer: Option<ClassId>,
    is_final: bool,
    /// Whether the journal's last answer is to a question of this pass, and so can be taken back.
    reached_last: bool,
    /// Whether a question has found nobody to answer it.
    is_partial: bool,
}

impl<'a> JournaledOracle<'a> {
    pub(crate) fn new(
        journal: &'a mut Journal,
        oracle: Option<&'a mut dyn Oracle>,
        forecast: Forecast,
        withdrawn: Option<Entry>,
    ) -> Self {
        let (is_final, reached_last, is_partial) = (false, false, false);
        Self {
            journal,
            oracle,
            forecast,
            withdrawn,
            last_answer: None,
            is_final,
            reached_last,
            is_partial,
        }
    }

    /// Whether a question has found nobody to answer it.
    pub(super) fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// Says that the pass cannot be done again, so that no answer can be taken back.
    pub(crate) fn make_final(&mut self) {
        self.is_final = true;
    }

    /// The journal's reply about a sample. To be called for each one without a label, in order.
    /// `log` gives the digest up to its row.
    pub(crate) fn recall(
        &mut self,
        row: u64,
        classes: &mut Classes,
        log: impl FnOnce() -> String,
    ) -> Result<Option<Outcome>> {
        let entry = self.journal.recall(row, log)?;
        entry.map(|entry| outcome(entry.label.as_deref(), row, classes)).transpose()
    }

    /// The reply about `row`, or [`Outcome::Unlabeled`] if there is nobody to ask. `settled` counts
    /// the samples dealt with, and `describe` gives the row and the digest up to it.
    pub(crate) fn ask(
        &mut self,
        row: u64,
        recalled: Option<Outcome>,
        settled: u64,
        classes: &mut Classes,
        describe: impl FnOnce() -> Result<(RowFields, String)>,
    ) -> Result<Outcome, Stop> {
        let reply = match (recalled, &mut self.oracle) {
            (Some(reply), _) => reply,
            (None, None) => Outcome::Unlabeled,
            (None, Some(oracle)) => {
                self.journal.admit(row)?;
                let (fields, log) = describe()?;
                let withdrawn =
                    self.withdrawn.take_if(|entry| entry.row == row).map(|entry| entry.label);
                let question = Question {
                    can_go_back: !self.is_final && self.reached_last,
                    withdrawn: withdrawn.map(|label| label.map_or(Reply::Skip, Reply::Label)),
                    last_answer: self.last_answer.map(|class| &*classes.names()[class.index()]),
                    ..Question::new(&fields, classes.names(), self.forecast.progress(settled))
                };
                let label = put(*oracle, self.journal, &question)?;
                // An answer that cannot be used must not reach the journal, or no run would get past it.
                let reply = outcome(label.as_deref(), row, classes)?;
                self.journal.append(&Entry { row, label, log, fields: Map::new() })?;
                reply
            }
        };
        self.last_answer = reply.class().or(self.last_answer);
        self.is_partial |= reply == Outcome::Unlabeled;
        self.reached_last |= self.journal.last_row() == Some(row);
        self.forecast.count_question(settled);
        Ok(reply)
    }

    /// Lets the oracle hear how far the pass is.
    pub(crate) fn report(&mut self, settled: u64) {
        if let Some(oracle) = &mut self.oracle {
            oracle.hear(&self.forecast.progress(settled));
        }
    }

    /// Ends the oracle's part. An error means that the pass must not be used.
    pub(crate) fn dismiss(&mut self) -> Result<()> {
        self.oracle.as_mut().map_or(Ok(()), |oracle| dismiss(*oracle, self.journal))
    }

    /// An error if the journal holds questions that the pass has not come to.
    pub(super) fn end(&self) -> Result<()> {
        self.journal.expect_end()
    }
}

fn outcome(label: Option<&str>, row: u64, classes: &mut Classes) -> Result<Outcome> {
    let Some(label) = label else { return Ok(Outcome::Unanswered) };
    Ok(Outcome::Answered { class: classes.class_of_row(label, row)?, guess: None })
}

/// The oracle's label, or `None` if it skips.
pub(crate) fn put(
    oracle: &mut dyn Oracle,
    journal: &mut Journal,
    question: &Question,
) -> Result<Option<String>, Stop> {
    match oracle.ask(question).map_err(|error| disown(journal, error))? {
        Reply::Label(label) => Ok(Some(label).filter(|label| !label.trim().is_empty())),
        Reply::Skip => Ok(None),
        Reply::Back if question.can_go_back => Err(Stop::Back),
        Reply::Back => Err(Error::Peer("there is no answer that can be taken back".into()).into()),
        Reply::Quit => Err(Stop::Quit),
    }
}

/// Ends the oracle's part in a run.
pub(crate) fn dismiss(oracle: &mut dyn Oracle, journal: &mut Journal) -> Result<()> {
    oracle.dismiss().map_err(|error| disown(journal, error))
}

/// Takes out of the journal what an oracle's failure has made suspect, and adds that to the error.
fn disown(journal: &mut Journal, mut error: Error) -> Error {
    if let Error::OutOfStep { what, first_suspect: Some(row) } = &mut error {
        match journal.retract(*row) {
            Ok(done) => what.extend(done.map(|done| format!(". {done}"))),
            Err(failure) => return failure,
        }
    }
    error
}
