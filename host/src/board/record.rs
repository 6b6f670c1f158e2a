//! Taking down what a board's sensor sees, with its labels.

use std::{borrow::Cow, collections::VecDeque, iter};

use askless_core::{
    Decision, Ticket,
    wire::{Event, Reply, Request},
};

use super::Device;
use crate::{
    Result,
    outcome::{Outcome, Outcomes},
    samples::Place,
};

/// How many events one step fetches at most.
const POLLS: [Request<'_>; 6] = [Request::Poll; _];

/// A question that the board has open.
pub(super) struct OpenQuestion {
    pub(super) ticket: Ticket,
    /// The number of the reading that it is about, and that reading.
    pub(super) reading: u32,
    pub(super) values: Vec<f32>,
}

/// Turns a board's events into rows and outcomes. A row is written as soon as it and all before it
/// have their labels, so a crash loses little.
#[derive(Default)]
pub(super) struct Recording {
    /// The samples whose rows are not yet written, each with its question while that is open.
    waiting: VecDeque<(Outcome, Option<OpenQuestion>)>,
    next_reading: Option<u32>,
    /// The latest readings by number, from the one that has the label of a window ending now.
    recent: VecDeque<(u32, Vec<f32>)>,
    lag: u32,
    pub(super) samples: u64,
    pub(super) readings: u64,
    /// The readings that the board did not take or could not deliver.
    pub(super) missing: u64,
}

impl Recording {
    /// For windows that end `lag` readings after the one that has their label.
    pub(super) fn new(lag: u16) -> Self {
        Self { lag: lag.into(), ..Self::default() }
    }

    /// Fetches events, and says whether the board may have more.
    pub(super) fn poll(&mut self, device: &mut Device, outcomes: &mut Outcomes) -> Result<bool> {
        let events = device.call(&POLLS, |reply| match reply {
            Reply::Event(event) => Some(event.map(|event| self.note(event, outcomes))),
            _ => None,
        })?;
        let is_behind = events.last().is_some_and(Option::is_some);
        events.into_iter().flatten().collect::<Result<()>>().map(|()| is_behind)
    }

    /// The oldest open question.
    pub(super) fn next_question(&self) -> Option<&OpenQuestion> {
        self.waiting.iter().find_map(|(_, question)| question.as_ref())
    }

    pub(super) fn close(&mut self, ticket: Ticket, outcome: Outcome) {
        let is_it =
            |open: &Option<OpenQuestion>| open.as_ref().is_some_and(|it| it.ticket == ticket);
        if let Some(sample) = self.waiting.iter_mut().find(|(_, open)| is_it(open)) {
            *sample = (outcome, None);
        }
    }

    /// Writes what is settled. The board gives up on a question after `patience` more samples,
    /// but the one that is `shown` waits for its answer all the same.
    pub(super) fn write_settled(
        &mut self,
        patience: u32,
        shown: Option<Ticket>,
        outcomes: &mut Outcomes,
    ) -> Result<()> {
        while let Some(&(outcome, ref question)) = self.waiting.front() {
            let has_expired = self.waiting.len() as u64 - 1 > patience.into();
            if question.as_ref().is_some_and(|it| !has_expired || shown == Some(it.ticket)) {
                break;
            }
            self.waiting.pop_front();
            outcomes.record(outcome, None)?;
        }
        outcomes.flush()
    }

    /// Writes all that still waits, with the open questions as unanswered.
    pub(super) fn write_rest(&mut self, outcomes: &mut Outcomes) -> Result<()> {
        self.waiting.drain(..).try_for_each(|(outcome, _)| outcomes.record(outcome, None))
    }

    fn note(&mut self, event: Event<'_>, outcomes: &mut Outcomes) -> Result<()> {
        match event {
            Event::Reading { index, values, decision } => {
                let expected = self.next_reading.replace(index.wrapping_add(1));
                self.missing += u64::from(expected.map_or(0, |it| index.wrapping_sub(it)));
                self.readings += 1;
                let cells =
                    iter::once(index.to_string()).chain(values.iter().map(|it| it.to_string()));
                let place = if decision.is_some() { Place::Ends } else { Place::Open };
                if let Some(out) = &mut outcomes.out {
                    out.hold_cells(cells.map(Cow::Owned), None, place)?;
                }
                self.recent.push_back((index, values.iter().collect()));
                while self.recent.pop_front_if(|it| index.wrapping_sub(it.0) > self.lag).is_some() {
                }
                let Some(decision) = decision else { return Ok(()) };
                let question = match decision {
                    Decision::Ask(ticket) => (self.recent.front().cloned())
                        .map(|(reading, values)| OpenQuestion { ticket, reading, values }),
                    _ => None,
                };
                self.waiting.push_back((outcomes.decided(decision)?, question));
                self.samples += 1;
            }
            Event::Answered(ticket, label) => {
                let class = outcomes.classes.class_of(label)?;
                self.close(ticket, Outcome::Answered { class, guess: None });
            }
            Event::TimedOut(ticket) => self.close(ticket, Outcome::Unanswered),
            _ => {}
        }
        Ok(())
    }
}
