//! Wraps any predictor in a promise, by checking its guesses at random.

mod grid;
mod ledger;
mod policy;
mod saved;

use bytemuck::must_cast;
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;
pub use saved::SavedLedger;

use self::ledger::{Audit, Ledger, Parameters};
use crate::{
    Answered, ConfigError, Decision, InputError, Label, Method, Settings, StaleTicket, Tally,
    Ticket,
    arena::{Arena, WORD},
    kernel::Kernels,
    pending::PendingQuestions,
    predictor::{Dyadic, Lesson, Nearest, Predictor},
};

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
    ledger: Ledger,
    coin: Xoshiro128PlusPlus,
    parameters: Parameters,
    fingerprint: u32,
    pending: PendingQuestions<'m>,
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
        Self::built_in(
            &Settings { method: Method::Nearest, ..*settings },
            memory,
            seed,
            |used_bytes, arena| Nearest::new(settings, kernels, used_bytes, arena),
        )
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
        Self::built_in(
            &Settings { method: Method::Dyadic, ..*settings },
            memory,
            seed,
            |used_bytes, arena| Dyadic::new(settings, kernels, used_bytes, arena),
        )
    }
}

impl<'m, P: Predictor> Auditor<'m, P> {
    /// The length of the `[u64]` that [`new`](Self::new) needs, for the open questions.
    pub const fn words(settings: &Settings) -> usize {
        PendingQuestions::bytes(settings, P::NOTE_BYTES) / WORD
    }

    /// Audits your own predictor. The settings' `method`, `memory` and `adapt_weights` are not used.
    pub fn new(
        predictor: P,
        settings: &Settings,
        memory: &'m mut [u64],
        seed: u64,
    ) -> Result<Self, ConfigError> {
        let mut arena = Arena::new(memory, PendingQuestions::bytes(settings, P::NOTE_BYTES))?;
        Self::assemble(predictor, settings, &mut arena, seed)
    }

    /// `build` is told how many bytes the open questions take, and may have the rest.
    fn built_in(
        settings: &Settings,
        memory: &'m mut [u64],
        seed: u64,
        build: impl FnOnce(usize, &mut Arena<'m>) -> Result<P, ConfigError>,
    ) -> Result<Self, ConfigError> {
        settings.check()?;
        let mut arena = Arena::new(memory, settings.words() * WORD)?;
        let predictor = build(PendingQuestions::bytes(settings, P::NOTE_BYTES), &mut arena)?;
        Self::assemble(predictor, settings, &mut arena, seed)
    }

    fn assemble(
        predictor: P,
        settings: &Settings,
        arena: &mut Arena<'m>,
        seed: u64,
    ) -> Result<Self, ConfigError> {
        let parameters = Parameters::new(settings);
        Ok(Self {
            ledger: Ledger::open(&parameters),
            coin: Xoshiro128PlusPlus::seed_from_u64(seed),
            parameters,
            fingerprint: settings.fingerprint(),
            pending: PendingQuestions::new(settings, P::NOTE_BYTES, arena, seed)?,
            predictor,
        })
    }

    /// Decides about the next sample at once. With no ticket free, it is left unlabeled.
    ///
    /// The work is one prediction, and at worst a pass over the tickets and a refresh of the ledger.
    pub fn observe(&mut self, point: &[u8]) -> Result<Decision, InputError> {
        self.begin_sample(point)?;
        let guess = self.predictor.predict(point);
        let label = guess.map(|guess| guess.label);
        if !self.pending.has_room() {
            return Ok(self.pending.leave_unlabeled(label));
        }
        let mut audit = Audit::NONE;
        if let Some(guess) = guess
            && let Some(proposed) = self.ledger.propose_audit(&self.parameters, guess.risk)
        {
            if !grid::asks(proposed.level, self.coin.next_u32()) {
                self.ledger.earn();
                return Ok(self.pending.infer(guess.label));
            }
            self.ledger.charge(proposed);
            audit = proposed;
        }
        Ok(self.pending.ask(point, label, must_cast(audit), |note| self.predictor.write_note(note)))
    }

    /// Like [`observe`](Self::observe), while the oracle is known to be away. No audit is possible,
    /// so the sample is left unlabeled, and the ledger as it is.
    pub fn observe_unattended(&mut self, point: &[u8]) -> Result<Decision, InputError> {
        self.begin_sample(point)?;
        let guess = self.predictor.predict(point);
        Ok(self.pending.leave_unlabeled(guess.map(|guess| guess.label)))
    }

    fn begin_sample(&mut self, point: &[u8]) -> Result<(), InputError> {
        self.pending.check(point)?;
        while let Some(slot) = self.pending.expired() {
            self.close(slot, None);
        }
        Ok(())
    }

    /// Takes the oracle's answer to an open question. The work is one [`Predictor::learn`].
    pub fn answer(&mut self, ticket: Ticket, label: Label) -> Result<Answered<'_>, StaleTicket> {
        let slot = self.pending.find(ticket)?;
        let guess = self.close(slot, Some(label));
        let question = self.pending.question(slot).ok_or(StaleTicket)?;
        let answered = Answered { guess, ..question.asked };
        let age = self.pending.age(answered.sample);
        self.ledger.record_delay(age);
        self.predictor.learn(&Lesson {
            point: answered.point,
            label,
            guess,
            age: Some(age),
            note: question.note,
        });
        Ok(answered)
    }

    /// The guess behind an open question. Keep it from the oracle, or the audits will be biased.
    pub fn guess(&self, ticket: Ticket) -> Option<Label> {
        self.pending.guess(ticket)
    }

    /// Gives up on an open question. Its sample stays without a label.
    pub fn decline(&mut self, ticket: Ticket) -> Result<(), StaleTicket> {
        let slot = self.pending.find(ticket)?;
        self.close(slot, None);
        Ok(())
    }

    /// Frees a question's slot, and refunds its audit unless it is a catch. Returns the guess.
    fn close(&mut self, slot: usize, answer: Option<Label>) -> Option<Label> {
        let tag = self.pending.question(slot).map_or([0; 2], |question| question.tag);
        let guess = self.pending.settle(slot, answer, tag);
        self.pending.release(slot);
        if answer.is_some() {
            self.ledger.earn();
        }
        if answer.map_or(self.parameters.refunds_missing, |label| Some(label) == guess) {
            self.ledger.refund(&self.parameters, must_cast(tag));
        }
        guess
    }

    /// Trains the predictor on a label that was given unasked. It earns no credit.
    pub fn teach(&mut self, point: &[u8], label: Label) -> Result<(), InputError> {
        self.pending.check(point)?;
        self.predictor.learn(&Lesson { point, label, guess: None, age: None, note: &[] });
        Ok(())
    }

    /// What has happened so far.
    pub fn tally(&self) -> Tally {
        self.pending.tally()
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
    pub fn reopen(&mut self, seed: u64) {
        let (tally, next_ticket) = self.pending.closing();
        self.pending.resume(tally, next_ticket);
        self.pending.renumber(seed);
        self.ledger = Ledger::open(&self.parameters);
        self.coin = Xoshiro128PlusPlus::seed_from_u64(seed);
    }
}

#[cfg(test)]
mod class_tests;
#[cfg(test)]
mod hostile_tests;
