//! Where a run's outcomes go.

use std::path::Path;

use askless_core::{Decision, Label, Ticket};

use super::{
    Classes, LabelledWriter, Outcome, Recorder, RowLabels, RowScorer, allowance::ProtectedClass,
};
use crate::{
    Result,
    log::{ClassId, Row},
    run::Labelers,
    samples::{Place, Samples},
};

/// Where a run puts each row's label.
#[derive(Clone, Copy)]
pub(crate) enum Output<'a> {
    File(&'a Path),
    /// In the run's summary.
    Memory,
}

/// Takes each sample's outcome, in the order of the samples.
pub(crate) struct Outcomes {
    pub(crate) classes: Classes,
    pub(crate) recorder: Recorder,
    /// Where the rows wait for their labels, if they are to be written.
    pub(crate) out: Option<LabelledWriter>,
    /// The same, if they are to be listed.
    pub(crate) list: Option<RowLabels>,
    /// The same, if they are to be scored.
    pub(crate) rows: Option<RowScorer>,
    /// Each sample's class as a label, if a model is to learn from them.
    pub(crate) assigned: Option<Vec<Option<Label>>>,
}

impl Outcomes {
    pub(crate) fn new(classes: Classes, recorder: Recorder) -> Self {
        Self { classes, recorder, out: None, list: None, rows: None, assigned: None }
    }

    /// Sends the rows of a pass to `output`.
    pub(crate) fn start(&mut self, output: Output, samples: &Samples) -> Result<()> {
        match output {
            Output::File(path) => self.out = Some(LabelledWriter::create(path, samples)?),
            Output::Memory => self.list = Some(RowLabels::new(samples)),
        }
        Ok(())
    }

    /// Takes the next row, which waits for the outcome of its sample.
    pub(crate) fn hold(&mut self, row: &Row, place: Place) -> Result<()> {
        self.rows.iter_mut().for_each(|rows| rows.hold(row, place));
        if let Some(list) = &mut self.list {
            list.hold(row, place, |number, name| self.classes.class_in_log(number, name))?;
        }
        self.out.as_mut().map_or(Ok(()), |out| out.hold(row, place))
    }

    /// What a decision makes of its sample, unless an answer comes.
    pub(crate) fn decided(&mut self, decision: Decision) -> Result<Outcome> {
        Ok(match decision {
            Decision::Infer(label) => Outcome::Inferred(self.classes.class_of(label)?),
            Decision::Ask(_) => Outcome::Unanswered,
            Decision::Unlabeled { .. } => Outcome::Unlabeled,
        })
    }

    /// Hands the oracle's reply to the labeler of `task`. An answer that is too late is lost.
    pub(crate) fn replied(
        &mut self,
        labelers: &mut Labelers,
        task: usize,
        ticket: Ticket,
        answer: Option<ClassId>,
    ) -> Result<Outcome> {
        let Some(class) = answer else {
            labelers.decline(task, ticket);
            return Ok(Outcome::Unanswered);
        };
        let Ok(guess) = labelers.answer(task, ticket, self.classes.label(class)?) else {
            return Ok(Outcome::Unanswered);
        };
        let guess = guess.map(|guess| self.classes.class_of(guess)).transpose()?;
        Ok(Outcome::Answered { class, guess })
    }

    /// Says whose promises the next [`record`](Self::record) counts towards. Without this there is
    /// one labeler, with no horizon and no protected class.
    pub(crate) fn enter(&mut self, labelers: &Labelers, task: usize) -> Result<()> {
        self.recorder.labeler = (labelers.serving(task), labelers.horizon(task));
        let protected = labelers.profile().settings.protect.as_slice();
        for &protection in &protected[self.recorder.protected.len()..] {
            let class = self.classes.class_of(protection.class)?;
            self.recorder.protected.push(ProtectedClass::new(class, protection));
        }
        Ok(())
    }

    /// Counts the next sample, whose true class a replay knows, and writes its rows.
    pub(crate) fn record(&mut self, outcome: Outcome, truth: Option<ClassId>) -> Result<()> {
        self.recorder.record(outcome, truth);
        let class = outcome.class();
        if let Some(assigned) = &mut self.assigned {
            assigned.push(class.map(|class| Label::new(class.get())));
        }
        self.rows.iter_mut().try_for_each(|rows| rows.assign(class))?;
        self.list.iter_mut().try_for_each(|list| list.assign((class, outcome.origin())))?;
        let Some(out) = &mut self.out else { return Ok(()) };
        out.assign(class.map(|class| &*self.classes.names()[class.index()]), outcome.origin())
    }

    /// Passes on the rows so far, for whoever reads them as they come.
    pub(crate) fn flush(&mut self) -> Result<()> {
        self.out.as_mut().map_or(Ok(()), LabelledWriter::flush)
    }

    /// Writes the last rows, and puts their file in place.
    pub(crate) fn commit(&mut self) -> Result<()> {
        self.out.take().map_or(Ok(()), LabelledWriter::finish)
    }
}
