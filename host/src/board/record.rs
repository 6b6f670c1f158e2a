//! Taking down what a board's sensor sees, with its labels.

use std::{borrow::Cow, collections::VecDeque, iter};

use askless_core::{
    Action,
    wire::{Event, Reply, Request, Values},
};

use super::{Device, backlog::Backlog};
use crate::{
    Result,
    outcome::{Outcome, Outcomes},
    samples::Place,
};

/// How many events one step fetches at most.
const POLLS: [Request<'_>; 6] = [Request::Poll; _];

/// Turns a board's events into rows and outcomes. A row is written as soon as it and all before it
/// have their labels, so a crash loses little.
#[derive(Default)]
pub(super) struct Recording {
    pub(super) backlog: Backlog,
    next_reading: Option<u32>,
    /// The latest readings by number, from the one that has the label of a window ending now.
    recent: VecDeque<(u32, Vec<f32>)>,
    lag: u32,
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
            Reply::Event(event) => Some(self.note(event, outcomes).map(|()| event.is_some())),
            _ => None,
        })?;
        events.into_iter().try_fold(false, |_, had_event| had_event)
    }

    fn note(&mut self, event: Option<Event<'_>>, outcomes: &mut Outcomes) -> Result<()> {
        match event {
            Some(Event::Reading { index, values, decision }) => {
                self.note_reading(index, values, decision.map(Action::from), outcomes)?;
            }
            Some(Event::Waiting { index, values, verdict }) => {
                self.note_reading(index, values, Some(verdict.action), outcomes)?;
            }
            Some(Event::Answered(ticket, label)) => {
                let class = outcomes.classes.class_of(label)?;
                self.backlog.close(ticket, Outcome::Answered { class, guess: None }, true);
            }
            Some(Event::TimedOut(ticket)) => self.backlog.close(ticket, Outcome::Unanswered, false),
            Some(_) => (),
            None => self.backlog.catch_up(),
        }
        Ok(())
    }

    fn note_reading(
        &mut self,
        index: u32,
        values: Values<'_>,
        action: Option<Action>,
        outcomes: &mut Outcomes,
    ) -> Result<()> {
        let expected = self.next_reading.replace(index.wrapping_add(1));
        self.missing += u64::from(expected.map_or(0, |it| index.wrapping_sub(it)));
        self.readings += 1;
        let cells = iter::once(index.to_string()).chain(values.iter().map(|it| it.to_string()));
        let place = if action.is_some() { Place::Ends } else { Place::Open };
        if let Some(out) = &mut outcomes.out {
            out.hold_cells(cells.map(Cow::Owned), None, place)?;
        }
        self.recent.push_back((index, values.iter().collect()));
        while self.recent.pop_front_if(|it| index.wrapping_sub(it.0) > self.lag).is_some() {}

        let Some(action) = action else { return Ok(()) };
        self.backlog.push(action, &self.recent[0], &mut outcomes.classes)
    }
}
