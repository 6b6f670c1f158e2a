//! What a replay is told.

use crate::{Error, Result, batch::Procedure, profile::Profile};

/// How to replay a log.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The labeler.
    pub profile: Profile,
    /// A whole-file procedure to use in place of the profile's method.
    pub procedure: Option<Procedure>,
    /// Whether each task gets a fresh labeler.
    pub per_task: bool,
    /// Governs every random choice.
    pub seed: u64,
    /// How many samples late each answer comes.
    pub delay: u32,
    /// The chance that an answer never comes. The question is given up when the answer was due.
    pub drop: f64,
}

impl Plan {
    /// One labeler for the whole log, and an oracle that answers every question at once.
    pub fn new(profile: Profile, seed: u64) -> Self {
        Self { profile, procedure: None, per_task: false, seed, delay: 0, drop: 0.0 }
    }

    /// Gives the profile as many tickets and as much patience as the [`delay`](Self::delay) needs,
    /// as far as half of its memory allows. Under `join` one question is open at a time, so the
    /// tickets stay.
    pub fn await_answers(&mut self) {
        let settings = &mut self.profile.settings;
        let affordable = settings.memory / 2 / settings.ticket_bytes();
        let wanted = self.delay.saturating_add(1).min(affordable);
        if !settings.join {
            settings.tickets = settings.tickets.max(u16::try_from(wanted).unwrap_or(u16::MAX));
        }
        settings.patience = settings.patience.max(self.delay);
    }

    pub(super) fn check(&self) -> Result<()> {
        if !(0.0..=1.0).contains(&self.drop) {
            Err(Error::input("--drop must be from 0 to 1"))
        } else if self.procedure.is_some() && (self.per_task || self.delay > 0) {
            Err(Error::input(
                "a whole-file method takes the log as one, so neither --delay nor --per-task",
            ))
        } else {
            self.profile.check_settings(self.procedure.is_some())
        }
    }
}
