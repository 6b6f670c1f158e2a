//! Wraps any predictor in a promise, by checking its guesses at random.

mod advisor;
mod bucket;
mod extras;
mod follow;
mod grid;
mod ledger;
mod link;
mod pace;
mod policy;
mod protect;
mod saved;
mod state;

pub(crate) use advisor::Advisor;
pub use saved::SavedLedger;
pub(crate) use state::{Rules, WITH_EXTRAS};

use self::{
    extras::ExtraMemory,
    state::{AuditState, Closed, Predicted},
};
use crate::{
    Action, Answered, Code, ConfigError, Decision, InputError, Label, Method, Settings,
    StaleTicket, Tally, Ticket, Verdict, WrongLabels,
    arena::{Arena, WORD},
    code::linked,
    decision::Allowed,
    kernel::Kernels,
    pending::PendingQuestions,
    predictor::{BuiltIn, Dyadic, Lesson, Nearest, Predictor},
};

/// The lent memory that each ticket takes.
pub(crate) const fn ticket_bytes(settings: &Settings, note_bytes: u8) -> usize {
    PendingQuestions::ticket_bytes(settings, note_bytes) + ExtraMemory::ticket_bytes(settings)
}

/// Decides, for each of a [`Predictor`]'s guesses, whether to infer it or to ask.
///
/// The predictor commits to a guess, and the auditor asks with a chance of its choice, by a random
/// draw (the coin). An answer that proves the guess wrong is charged to a ledger, and labels are
/// inferred only while the allowance for wrong labels covers the charges.
///
/// The coin is the only randomness that the [`Promise`](crate::Promise) rests on, so it holds for
/// any order, drift, noise or predictor, provided that the stream cannot foresee the coin. Give
/// each task and each boot a fresh seed.
///
/// ```
/// use askless_core::{Auditor, Decision, Label, Settings, kernel::Kernels};
///
/// const SETTINGS: Settings = Settings::new(1);
/// let mut memory = [0; SETTINGS.words()];
/// let mut labeler = Auditor::nearest(&SETTINGS, Kernels::NONE, &mut memory, 42)?;
///
/// for x in (0..=255u8).cycle().step_by(37).take(5000) {
///     if let Decision::Ask(ticket) = labeler.observe(&[x])? {
///         labeler.answer(ticket, Label::new(u8::from(x > 100)))?;
///     }
/// }
/// assert!(labeler.tally().inferred > 4000);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
pub struct Auditor<'m, P> {
    state: AuditState<'m>,
    predictor: P,
}

impl<'m> Auditor<'m, Nearest<'m>> {
    /// An audited nearest-neighbour classifier in [`Settings::words`] of `memory`, starting with the
    /// first of the `kernels`, if any. Unlike [`Labeler`](crate::Labeler), it links no other method.
    pub fn nearest(
        settings: &Settings,
        kernels: Kernels<'m>,
        memory: &'m mut [u64],
        seed: u64,
    ) -> Result<Self, ConfigError> {
        let settings = Settings { method: Method::Nearest, ..*settings };
        Self::with_code(&Code::ALL, &settings, kernels, memory, seed)
    }
}

impl<'m> Auditor<'m, Dyadic<'m>> {
    /// An audited dyadic tree in [`Settings::words`] of `memory`, starting with the first of the
    /// `kernels`, if any. Unlike [`Labeler`](crate::Labeler), it links no other method.
    pub fn dyadic(
        settings: &Settings,
        kernels: Kernels<'m>,
        memory: &'m mut [u64],
        seed: u64,
    ) -> Result<Self, ConfigError> {
        let settings = Settings { method: Method::Dyadic, ..*settings };
        Self::with_code(&Code::ALL, &settings, kernels, memory, seed)
    }
}

impl<'m, P: Predictor> Auditor<'m, P> {
    /// The length of the `[u64]` that [`new`](Self::new) needs, for the open questions and for the
    /// state of the settings that are in use.
    pub const fn words(settings: &Settings) -> usize {
        AuditState::bytes(settings, P::NOTE_BYTES) / WORD
    }

    /// Audits your own predictor. The settings' `method`, `memory` and `adapt_weights` are not used.
    pub fn new(
        predictor: P,
        settings: &Settings,
        memory: &'m mut [u64],
        seed: u64,
    ) -> Result<Self, ConfigError> {
        let mut arena = Arena::new(memory, AuditState::bytes(settings, P::NOTE_BYTES))?;
        let audited = Settings { method: Method::Nearest, ..*settings };
        let (rules, _) = AuditState::plan(&Code::ALL, &audited, P::NOTE_BYTES)?;
        Ok(Self {
            state: AuditState::new(rules, settings, P::NOTE_BYTES, &mut arena, seed),
            predictor,
        })
    }

    /// Audits the predictor of the settings' method, which has the memory that the auditor leaves.
    #[inline(always)] // Constant settings and kernels must reach the tests for their code.
    pub(crate) fn with_code(
        code: &Code,
        settings: &Settings,
        kernels: Kernels<'m>,
        memory: &'m mut [u64],
        seed: u64,
    ) -> Result<Self, ConfigError>
    where
        P: BuiltIn<'m>,
    {
        let (rules, used_bytes) = AuditState::plan(code, settings, P::NOTE_BYTES)?;
        let arena = &mut Arena::new(memory, settings.words() * WORD)?;
        settings.check_kernels(&kernels)?;
        let mut predictor = P::new(settings, kernels, used_bytes, arena)?;
        if !kernels.is_empty() {
            predictor.use_first_kernel(linked(code.kernels)?)?;
        }
        Ok(Self { state: AuditState::new(rules, settings, P::NOTE_BYTES, arena, seed), predictor })
    }

    /// Decides about the next sample at once. With no ticket free, it is left unlabeled.
    ///
    /// The work is one prediction, and at worst a pass over the tickets and a refresh of each ledger.
    /// [`Settings::follow`] adds a distance for each open question.
    ///
    /// ```
    /// use askless_core::{Action, Auditor, Label, Settings, kernel::Kernels};
    ///
    /// let mut settings = Settings::new(1);
    /// settings.join = true;
    /// let mut memory = vec![0; settings.words()];
    /// let mut labeler = Auditor::nearest(&settings, Kernels::NONE, &mut memory, 42)?;
    ///
    /// let Action::Ask(ticket) = labeler.decide(&[10])?.action else { panic!() };
    /// let next = labeler.decide(&[12])?;
    /// assert_eq!((next.sample, next.action), (1, Action::Join(ticket)));
    /// assert_eq!(labeler.answer(ticket, Label::new(3))?.waiting, 1);
    /// # Ok::<(), Box<dyn core::error::Error>>(())
    /// ```
    pub fn decide(&mut self, point: &[u8]) -> Result<Verdict, InputError> {
        let sample = self.tally().samples;
        Ok(Verdict { sample, action: self.act(point, Allowed::AskingOrWaiting)? })
    }

    /// Like [`decide`](Self::decide), but the sample never follows or joins a question.
    pub fn observe(&mut self, point: &[u8]) -> Result<Decision, InputError> {
        self.act(point, Allowed::Asking).map(Action::immediate)
    }

    /// Like [`observe`](Self::observe), while the oracle is known to be away. No audit is possible,
    /// so the sample is left unlabeled, and the ledger as it is.
    pub fn observe_unattended(&mut self, point: &[u8]) -> Result<Decision, InputError> {
        self.act(point, Allowed::Neither).map(Action::immediate)
    }

    pub(crate) fn act(&mut self, point: &[u8], allowed: Allowed) -> Result<Action, InputError> {
        self.act_advised(point, allowed, |predictor, _| predictor)
    }

    /// The same, where the rules of the extras say how to reach the predictor's advice.
    #[inline(always)]
    pub(crate) fn act_advised(
        &mut self,
        point: &[u8],
        allowed: Allowed,
        advisor: impl for<'a> FnOnce(&'a P, &Rules) -> &'a dyn Advisor,
    ) -> Result<Action, InputError> {
        self.state.pending.check(point)?;
        let (guess, predictor) = (self.predictor.predict(point), &self.predictor);
        let sample = Predicted {
            point,
            guess,
            write_note: &|note| Predictor::write_note(predictor, note),
            allowed,
        };
        Ok(self.state.decide(&sample, |rules| advisor(predictor, rules)))
    }

    /// Takes the oracle's answer to an open question. The work is one [`Predictor::learn`], and
    /// with [`Settings::follow`] a pass over the tickets.
    pub fn answer(&mut self, ticket: Ticket, label: Label) -> Result<Answered<'_>, StaleTicket> {
        let slot = self.state.pending.find(ticket)?;
        let Closed { guess, followers, joined } = self.state.close(slot, Some(label));
        let question = self.state.pending.question(slot).ok_or(StaleTicket)?;
        let answered = Answered { guess, waiting: followers + joined, ..question.asked };
        let age = self.state.pending.age(answered.sample);
        self.state.ledger.record_delay(age);
        self.predictor.learn(&Lesson {
            point: answered.point,
            label,
            guess,
            age: Some(age),
            joined,
            note: question.note,
        });
        Ok(answered)
    }

    /// The predictor's guess for an open question. Keep it from the oracle, or the audits will be biased.
    pub fn guess(&self, ticket: Ticket) -> Option<Label> {
        self.state.pending.guess(ticket)
    }

    /// Whether the question still awaits its answer: it has not been settled, and has not expired.
    pub fn is_open(&self, ticket: Ticket) -> bool {
        self.state.pending.find(ticket).is_ok()
    }

    /// The ticket of one of the open questions, if there are any. When an oracle has left for good,
    /// [`decline`](Self::decline) them until none is left, or they hold their tickets until they expire.
    pub fn open_ticket(&self) -> Option<Ticket> {
        self.state.pending.open_ticket()
    }

    /// Refuses a point of the wrong width.
    pub(crate) fn check(&self, point: &[u8]) -> Result<(), InputError> {
        self.state.pending.check(point)
    }

    /// Gives up on an open question. Its sample stays without a label, as do those that wait for it.
    pub fn decline(&mut self, ticket: Ticket) -> Result<(), StaleTicket> {
        let slot = self.state.pending.find(ticket)?;
        self.state.close(slot, None);
        Ok(())
    }

    /// Trains the predictor on a label that was given unasked. It earns no credit.
    pub fn teach(&mut self, point: &[u8], label: Label) -> Result<(), InputError> {
        self.state.pending.check(point)?;
        self.predictor.learn(&Lesson {
            point,
            label,
            guess: None,
            age: None,
            joined: 0,
            note: &[],
        });
        Ok(())
    }

    /// What has happened so far.
    pub fn tally(&self) -> Tally {
        *self.state.pending.tally()
    }

    /// What the ledger says of the wrong labels so far. The work is that of some 40 refreshes.
    pub fn wrong_labels(&self) -> WrongLabels {
        let AuditState { ledger, parameters, estimate, .. } = &self.state;
        ledger.wrong_labels(parameters, *estimate, self.tally().inferred)
    }

    /// The same for the false and the missed cases of `class`, if it is protected.
    pub fn wrong_labels_of(&self, class: Label) -> Option<WrongLabels> {
        let ledger = self.state.extras.classes().iter().find(|it| it.class() == class)?;
        Some(ledger.wrong_labels(&self.state.parameters, self.tally().inferred))
    }

    /// The predictor.
    pub fn predictor(&self) -> &P {
        &self.predictor
    }

    /// The predictor, to change as you like: the promise does not depend on it.
    pub fn predictor_mut(&mut self) -> &mut P {
        &mut self.predictor
    }

    /// After an unclean stop: keeps what was learnt, drops the open questions, and starts a new
    /// ledger with a fresh `seed`. The promise starts afresh, so m ledgers fail with chance mδ.
    ///
    /// The new ledgers have no horizon, and the budget starts empty, so a loop of resets gains
    /// neither wrong labels nor questions. Every sample is asked until a protected class has come
    /// often enough to pay for a catch.
    pub fn reopen(&mut self, seed: u64) {
        self.reopen_ledgers(seed, false);
    }

    /// Like [`reopen`](Self::reopen), but the new ledgers have their horizons again. Each call may add
    /// εN wrong labels, so what holds of the whole is only the sum of the ledgers' promises.
    pub fn reopen_with_horizon(&mut self, seed: u64) {
        self.reopen_ledgers(seed, true);
    }

    pub(crate) fn reopen_ledgers(&mut self, seed: u64, with_horizon: bool) {
        self.state.reopen(seed, with_horizon);
    }
}

#[cfg(test)]
mod class_tests;
#[cfg(test)]
mod hostile;
