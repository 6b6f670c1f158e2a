//! All of an auditor but its predictor: what is done with each sample, and with each answer.
//!
//! The rules are written once. They are compiled twice, with and without the [`Extras`], and only
//! a [`Code`] refers to the first. So a firmware whose settings are constant and use none of them
//! links none of their code.

use bytemuck::must_cast;
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use super::{
    advisor::{Advisor, NoAdvice},
    extras::{ExtraMemory, Extras},
    grid,
    ledger::{Audit, Ledger, Parameters},
    link::{Answers, Link},
    protect::ClassSteps,
};
use crate::{
    Action, Code, ConfigError, Label, Settings, Tally,
    arena::Arena,
    code::linked,
    decision::Allowed,
    pending::PendingQuestions,
    predictor::{Guess, Nearest, Risk},
    settings::tagged::Tagged,
};

/// A sample that has been predicted.
pub(super) struct Predicted<'a> {
    pub(super) point: &'a [u8],
    pub(super) guess: Option<Guess>,
    pub(super) write_note: &'a dyn Fn(&mut [u8]),
    pub(super) allowed: Allowed,
}

/// What a sample gets unless the coin asks. It is chosen before the toss.
#[derive(Clone, Copy)]
enum Committed {
    Label(Label),
    /// The answer to the open question in this slot.
    AnswerTo(usize),
}

/// What a question held when it was closed.
pub(super) struct Closed {
    pub(super) guess: Option<Label>,
    pub(super) followers: u32,
    pub(super) joined: u32,
}

/// All that only the [`Extras`] need.
pub(crate) struct Rules {
    checked_bytes: fn(&Settings) -> Result<usize, ConfigError>,
    start: for<'m> fn(&Settings, &Parameters, &mut Arena<'m>, &mut u32) -> ExtraMemory<'m>,
    /// Keeps the larger predictor's advice out of a firmware that never asks for it.
    pub(crate) advisor_of: for<'a> fn(&'a Nearest<'_>) -> &'a dyn Advisor,
    decide: fn(&mut AuditState<'_>, &Predicted<'_>, &dyn Advisor) -> Action,
    close: fn(&mut AuditState<'_>, usize, Option<Label>) -> Closed,
}

pub(crate) static WITH_EXTRAS: Rules = Rules {
    checked_bytes: |settings| settings.check().map(|()| ExtraMemory::bytes(settings)),
    start: |settings, parameters, arena, fingerprint| {
        *fingerprint = settings.extend_fingerprint(*fingerprint);
        ExtraMemory::new(settings, parameters, arena)
    },
    advisor_of: |nearest| nearest,
    decide: |state, sample, advisor| state.decide_with::<true>(sample, advisor),
    close: |state, slot, answer| state.close_with::<true>(slot, answer),
};

pub(super) struct AuditState<'m> {
    pub(super) ledger: Ledger,
    /// What the catches so far stand for, in the ledger's unit of labels.
    pub(super) estimate: u64,
    pub(super) coin: Xoshiro128PlusPlus,
    pub(super) parameters: Parameters,
    pub(super) fingerprint: u32,
    pub(super) pending: PendingQuestions<'m>,
    pub(super) extras: ExtraMemory<'m>,
    with_extras: Option<&'static Rules>,
}

impl<'m> AuditState<'m> {
    /// The lent memory that it takes.
    pub(super) const fn bytes(settings: &Settings, note_bytes: u8) -> usize {
        PendingQuestions::bytes(settings, note_bytes) + ExtraMemory::bytes(settings)
    }

    /// Checks the settings, and gives the rules of their extras, if any, and the lent memory that
    /// the state takes.
    #[inline(always)] // Constant settings must reach the test for extras.
    pub(super) fn plan(
        code: &Code,
        settings: &Settings,
        note_bytes: u8,
    ) -> Result<(Option<&'static Rules>, usize), ConfigError> {
        settings.check_plain()?;
        let rules = settings.has_extras().then(|| linked(code.extras)).transpose()?;
        let extra_bytes = rules.map_or(Ok(0), |rules| (rules.checked_bytes)(settings))?;
        Ok((rules, PendingQuestions::bytes(settings, note_bytes) + extra_bytes))
    }

    #[inline(always)]
    pub(super) fn new(
        with_extras: Option<&'static Rules>,
        settings: &Settings,
        note_bytes: u8,
        arena: &mut Arena<'m>,
        seed: u64,
    ) -> Self {
        let parameters = Parameters::new(settings);
        let pending = PendingQuestions::new(settings, note_bytes, arena, seed);
        let mut fingerprint = settings.plain_fingerprint();
        let start = |rules: &Rules| (rules.start)(settings, &parameters, arena, &mut fingerprint);
        Self {
            extras: with_extras.map_or(ExtraMemory::none(), start),
            ledger: Ledger::open(&parameters, true),
            estimate: 0,
            coin: Xoshiro128PlusPlus::seed_from_u64(seed),
            parameters,
            fingerprint,
            pending,
            with_extras,
        }
    }

    pub(super) fn has_extras(&self) -> bool {
        self.with_extras.is_some()
    }

    #[inline(always)]
    pub(super) fn decide<'a>(
        &mut self,
        sample: &Predicted<'_>,
        advisor: impl FnOnce(&Rules) -> &'a dyn Advisor,
    ) -> Action {
        match self.with_extras {
            Some(rules) => (rules.decide)(self, sample, advisor(rules)),
            None => self.decide_without_extras(sample),
        }
    }

    #[inline(never)] // Inlined, its frame would lie on the stack under that of the rules.
    fn decide_without_extras(&mut self, sample: &Predicted<'_>) -> Action {
        self.decide_with::<false>(sample, &NoAdvice)
    }

    /// Takes the answer to the open question in `slot`, or gives it up.
    #[inline(always)]
    pub(super) fn close(&mut self, slot: usize, answer: Option<Label>) -> Closed {
        match self.with_extras {
            Some(rules) => (rules.close)(self, slot, answer),
            None => self.close_with::<false>(slot, answer),
        }
    }

    #[inline(always)]
    fn decide_with<const EXTRAS: bool>(
        &mut self,
        sample: &Predicted<'_>,
        advisor: &dyn Advisor,
    ) -> Action {
        while let Some(slot) = self.pending.expired() {
            self.close_with::<EXTRAS>(slot, None);
        }
        let &Predicted { point, guess, write_note, allowed } = sample;
        let Self { ledger, coin, parameters, pending, extras, .. } = self;
        let mut extras = if EXTRAS { extras.pools() } else { Extras::default() };
        let (label, own_risk) = guess.map_or((None, Risk::CERTAIN), |it| (Some(it.label), it.risk));
        extras.bucket.iter_mut().for_each(|bucket| bucket.refill());
        extras.scorer.iter_mut().for_each(|scorer| scorer.advance(point, advisor));

        let may_wait = allowed == Allowed::AskingOrWaiting;
        if may_wait
            && extras.joins
            && let Some(slot) = pending.any_open()
        {
            return Action::Join(pending.wait_for(slot, extras.waiting));
        }
        if allowed == Allowed::Neither || !pending.has_room() {
            return pending.leave_unlabeled(label).into();
        }

        let parent = match &extras.scorer {
            Some(scorer) if may_wait => {
                scorer.best_parent(point, (label, own_risk), pending, advisor)
            }
            _ => None,
        };
        let (committed, risk) = match &parent {
            Some(it) if it.beats(own_risk) => (Some(Committed::AnswerTo(it.slot)), it.risk()),
            _ => (label.map(Committed::Label), own_risk),
        };

        // One coin serves all ledgers, with the highest chance that any of them needs.
        let tally = pending.tally();
        let mut audit =
            committed.and_then(|_| ledger.propose_audit::<EXTRAS>(parameters, risk, tally));
        let mut steps = ClassSteps::default();
        for (class, step) in extras.classes.iter_mut().zip(&mut steps) {
            class.ledger.copy_delay(ledger);
            let own = class.propose_audit(parameters, (guess, risk), tally, advisor);
            *step = own.map_or(0, |own| own.step);
            audit = audit.zip(own).map(|(it, own)| Audit { level: it.level.min(own.level), ..it });
        }
        if extras.bucket.as_ref().is_some_and(|it| !it.affords(audit.map(|it| it.level))) {
            return pending.leave_unlabeled(label).into();
        }

        match audit.zip(committed) {
            Some((audit, _)) if grid::asks(audit.level, coin.next_u32()) => {
                ledger.charge(audit);
                for (class, &step) in extras.classes.iter_mut().zip(&steps) {
                    class.ledger.charge(Audit { step, ..audit });
                }
            }
            Some((_, Committed::Label(label))) => {
                ledger.earn(1);
                extras.classes.iter_mut().for_each(|class| class.earn(label, 1));
                return pending.infer(label).into();
            }
            Some((_, Committed::AnswerTo(slot))) => {
                return Action::Follow(pending.wait_for(slot, extras.waiting));
            }
            None => (),
        }

        extras.bucket.iter_mut().for_each(|bucket| bucket.take_question());
        let free = pending.free_slot().unwrap_or(usize::MAX);
        extras.class_steps.get_mut(free).into_iter().for_each(|place| *place = steps);
        if let (Some(scorer), Some(link)) = (&mut extras.scorer, extras.links.get_mut(free)) {
            scorer.record(free, own_risk, parent.as_ref());
            let is_follower = audit.is_some() && matches!(committed, Some(Committed::AnswerTo(_)));
            *link = Link::new(parent.map(|it| it.slot), is_follower);
        }
        let tag = must_cast(audit.unwrap_or(Audit::NONE));
        pending.ask(point, label, tag, write_note).into()
    }

    fn close_with<const EXTRAS: bool>(&mut self, slot: usize, answer: Option<Label>) -> Closed {
        let Self { ledger, estimate, parameters, pending, extras, .. } = self;
        let extras = if EXTRAS { extras.pools() } else { Extras::default() };
        let Extras { classes, class_steps, waiting, links, mut scorer, joins, .. } = extras;

        let waiting = waiting.get_mut(slot).map_or(0, core::mem::take);
        let (followers, joined) = if joins { (0, waiting) } else { (waiting, 0) };
        let guess = pending.settle(slot, answer, pending.tag(slot));
        if let Some(label) = answer {
            // Samples that waited earn only now that their labels exist.
            pending.label_waiting(followers, joined);
            let labels = waiting.saturating_add(1);
            ledger.earn(labels);
            classes.iter_mut().for_each(|class| class.earn(label, labels));
        }

        // Frees a slot and settles its audit, given its own answer beside its parent's.
        let mut finish = |slot: usize, is_follower: bool, answers: Answers| {
            if let (Some(scorer), Some([parent, child])) = (&mut scorer, answers) {
                scorer.learn(slot, parent != child);
            }
            let labels = if is_follower {
                answers
            } else {
                match (guess, answer) {
                    (Some(a), Some(b)) => Some([a, b]),
                    _ => None,
                }
            };
            let audit: Audit = must_cast(pending.tag(slot));
            pending.release(slot);
            if audit == Audit::NONE {
                return;
            }
            let found =
                ledger.settle(parameters, audit, labels.map(|[guess, truth]| guess != truth));
            *estimate = estimate.saturating_add(found);
            for (class, &step) in classes.iter_mut().zip(class_steps.get(slot).unwrap_or(&[0; _])) {
                class.settle(parameters, Audit { step, ..audit }, labels);
            }
        };
        for (child, link) in links.iter_mut().enumerate() {
            if let Some(answers) = link.close_parent(slot, answer) {
                finish(child, true, answers);
            }
        }
        let own = links.get_mut(slot).map(|link| (link.is_follower(), link.close_child(answer)));
        if let (is_follower, Some(answers)) = own.unwrap_or((false, Some(None))) {
            finish(slot, is_follower, answers);
        }
        Closed { guess, followers, joined }
    }

    /// Forgets the open questions. Their audits stay charged, and their samples unlabeled.
    pub(super) fn drop_questions(&mut self, (tally, next_ticket): (Tally, u32)) {
        self.pending.resume(tally, next_ticket);
        let extras = self.extras.pools();
        extras.waiting.fill(0);
        extras.links.fill(Link::new(None, false));
    }

    /// For saved state whose layout has no place for the estimate: takes it from the charges.
    pub(super) fn rebuild_estimate(&mut self) {
        let mut ledger = self.ledger;
        for open in self.pending.tags() {
            ledger.settle(&self.parameters, must_cast(open), Some(false));
        }
        self.estimate = ledger.charges_in_labels(&self.parameters);
    }

    /// Starts new ledgers, with their horizons' allowance in `advance` or without.
    pub(super) fn reopen(&mut self, seed: u64, advance: bool) {
        self.drop_questions(self.pending.closing());
        self.pending.renumber(seed);
        (self.ledger, self.estimate) = (Ledger::open(&self.parameters, advance), 0);
        self.coin = Xoshiro128PlusPlus::seed_from_u64(seed);
        let mut extras = self.extras.pools();
        extras.classes.iter_mut().for_each(|class| class.reopen(&self.parameters, advance));
        extras.bucket.iter_mut().for_each(|bucket| bucket.empty());
    }
}
