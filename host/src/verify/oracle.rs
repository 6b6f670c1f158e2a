//! Answers from a log's labels, some samples late.

use std::collections::VecDeque;

use askless_core::{Action, Label, StaleTicket, Ticket, Verdict, pipeline::Pipeline};

use super::rows::Rows;
use crate::{Result, log::ClassId};

/// The end of a question. Without a label it is declined.
#[derive(Clone, Copy)]
pub(super) struct Answer {
    pub(super) ticket: Ticket,
    pub(super) label: Option<Label>,
}

impl Answer {
    pub(super) fn give(self, pipeline: &mut Pipeline<'_>) -> Result<(), StaleTicket> {
        match self.label {
            Some(label) => pipeline.answer(self.ticket, label).map(drop),
            None => pipeline.decline(self.ticket),
        }
    }
}

struct OpenQuestion {
    ticket: Ticket,
    /// The sample after which it is answered.
    due: u64,
    /// Nothing, once a sample of another class has joined.
    class: Option<ClassId>,
}

/// The oracle of a replay: it tells the truth, and declines a question whose samples differ.
pub(super) struct LateOracle {
    delay: u32,
    open: VecDeque<OpenQuestion>,
}

impl LateOracle {
    pub(super) fn new(delay: u32) -> Self {
        Self { delay, open: VecDeque::new() }
    }

    /// Takes the verdict on the latest reading of `rows`, and gives the answer that is then due.
    pub(super) fn step(
        &mut self,
        verdict: Option<Verdict>,
        rows: &mut Rows<'_>,
    ) -> Result<Option<Answer>> {
        let Some(Verdict { sample, action, .. }) = verdict else { return Ok(None) };
        match action {
            Action::Ask(ticket) => {
                let (due, class) = (sample + u64::from(self.delay), Some(rows.class()?));
                self.open.push_back(OpenQuestion { ticket, due, class });
            }
            // Only the latest question can be joined.
            Action::Join(_) => {
                let class = rows.class()?;
                self.open.back_mut().and_then(|open| open.class.take_if(|it| *it != class));
            }
            _ => (),
        }
        let due = self.open.pop_front_if(|it| it.due <= sample);
        let Some(OpenQuestion { ticket, class, .. }) = due else { return Ok(None) };
        Ok(Some(Answer { ticket, label: class.map(|it| rows.label_of(it)).transpose()? }))
    }
}
