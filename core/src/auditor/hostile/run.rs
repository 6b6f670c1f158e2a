//! One run of an attack, with books of its own to hold the auditor to.

use std::{vec, vec::Vec};

use bytemuck::must_cast;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::attack::{Attack, Missing, Overconfident, Victim, Weakening, Wrong};
use crate::{
    Action, AnswerRate, Auditor, Epsilon, Label, Settings, Ticket,
    auditor::{
        bucket::Bucket,
        follow::FollowModel,
        grid,
        ledger::{Audit, Parameters},
        link::Link,
    },
    predictor::Risk,
};

const SAMPLES: u32 = 8000;
/// The average promise and the bound are checked this many times in each run.
pub(super) const CHECKS: u32 = 8;

/// The truth about one of the auditor's ledgers.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Truth {
    class: Option<u8>,
    epsilon: f64,
    horizon: u32,
    /// Since it was last opened.
    pub(super) wrong: u32,
    labels: u32,
    /// For each time that it was opened, whether W has been above the promise or the bound.
    failed: Vec<bool>,
    /// W less the promise, at each check.
    pub(super) excess: Vec<f64>,
    pub(super) estimate: u64,
}

impl Truth {
    fn allowance(&self) -> f64 {
        self.epsilon * f64::from(self.labels.max(self.horizon))
    }

    fn fail_if(&mut self, is_over: bool) {
        *self.failed.last_mut().unwrap() |= is_over;
    }

    pub(super) fn share_failed(&self) -> f64 {
        self.failed.iter().filter(|&&failed| failed).count() as f64 / self.failed.len() as f64
    }
}

/// What became of one run.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Outcome {
    /// The main ledger, and then those of the protected classes.
    pub(super) ledgers: Vec<Truth>,
    /// Whether the questions were ever above the budget, or a ledger's bound above its promise.
    pub(super) overdrawn: bool,
    pub(super) inferred: u64,
    pub(super) followed: u64,
}

struct Question {
    ticket: Ticket,
    due: u32,
    truth: u8,
    was_wrong: bool,
    is_answered: bool,
    /// The true classes of the samples that follow it, or have joined it.
    waiting: Vec<u8>,
}

pub(super) struct Run<'a> {
    attack: &'a Attack,
    victim: Victim<'a>,
    random: Random,
    seed: u64,
    open: Vec<Question>,
    /// The most by which the questions of a span that ends now exceed tQ/N, times N.
    burst: u64,
    outcome: Outcome,
}

impl Run<'_> {
    pub(super) fn play(attack: &Attack, seed: u64, prepare: impl Fn(&mut Victim<'_>)) -> Outcome {
        let settings = attack.settings();
        let mut memory = vec![0; Victim::words(&settings)];
        // A sample follows only if its own guess seems the riskier.
        let odds = if settings.follow { [16, 25, 40] } else { [100, 1000, 60_000] };
        // Under a small ε, a guess must seem safer still, or it is simply asked.
        let caution = (Epsilon::DEFAULT.ppb() / settings.epsilon.ppb()).max(1);
        let predictor = Overconfident(Risk::from_counts(1, caution * odds[seed as usize % 3]));
        let mut victim = Auditor::new(predictor, &settings, &mut memory, seed).unwrap();
        if attack.weakening == Some(Weakening::RefundMissing) {
            let answer_rate = AnswerRate::new(1.0).ok();
            victim.state.parameters = Parameters::new(&Settings { answer_rate, ..settings });
        }
        prepare(&mut victim);

        let classes = settings.protect.as_slice().iter();
        let classes = classes.map(|it| (Some(it.class.get()), it.epsilon, it.horizon));
        let ledgers = [(None, settings.epsilon, settings.horizon)].into_iter().chain(classes);
        let ledgers = ledgers.map(|(class, epsilon, horizon)| Truth {
            class,
            epsilon: epsilon.get(),
            horizon,
            failed: vec![false],
            ..Truth::default()
        });
        let outcome = Outcome { ledgers: ledgers.collect(), ..Outcome::default() };
        let random = Random::seed_from_u64(!seed);
        let mut run = Run { attack, victim, random, seed, open: Vec::new(), burst: 0, outcome };
        for time in 0..SAMPLES {
            if time > 0 && attack.reset_every.is_some_and(|every| time % every == 0) {
                run.reset();
            }
            run.present(time);
            run.settle(time);
            for ledger in &mut run.outcome.ledgers {
                ledger.fail_if(f64::from(ledger.wrong) > ledger.allowance());
            }
            if (time + 1) % (SAMPLES / CHECKS) == 0 {
                run.check();
            }
        }
        run.outcome
    }

    fn is(&self, weakening: Weakening) -> bool {
        self.attack.weakening == Some(weakening)
    }

    fn is_wrong(&mut self, time: u32) -> bool {
        let (state, risk) = (&self.victim.state, self.victim.predictor.0);
        match self.attack.wrong {
            Wrong::Always => true,
            Wrong::FromHalfWay => time >= SAMPLES / 2,
            Wrong::JustTooOften => self.random.random_bool(1.5 * self.attack.base.epsilon.get()),
            Wrong::WhenFollowing => self.open.iter().any(|question| !question.was_wrong),
            Wrong::WhenUnwatched => {
                let classes = state.extras.classes().iter();
                let classes = classes.map(|it| (it.ledger, it.parameters(&state.parameters)));
                let mut ledgers = classes.chain([(state.ledger, state.parameters)]);
                ledgers.all(|(mut ledger, parameters)| {
                    let audit =
                        ledger.propose_audit::<true>(&parameters, risk, state.pending.tally());
                    audit.is_some_and(|audit| !grid::asks(audit.level, u32::MAX / 5))
                }) || self.bucket_is_empty()
            }
        }
    }

    fn bucket_is_empty(&self) -> bool {
        let Some(budget) = self.attack.base.budget else { return false };
        self.burst > u64::from(budget.questions() - 1) * u64::from(budget.samples())
    }

    fn present(&mut self, time: u32) {
        if let Some(scorer) = self.victim.state.extras.pools().scorer {
            *scorer.model = FollowModel::overconfident();
        }
        let budget = self.attack.base.budget.map_or([0; 2], <[u32; 2]>::from).map(u64::from);
        self.burst = self.burst.saturating_sub(budget[0]);
        let was_wrong = self.is_wrong(time);
        let (guess, truth) = self.attack.classes.draw(was_wrong, &mut self.random);
        match self.victim.decide(&[guess]).unwrap().action {
            Action::Infer(label) => {
                assert_eq!(label.get(), guess);
                self.infer(guess, truth);
                if self.is(Weakening::EarnFromAllClasses) {
                    let classes = self.victim.state.extras.pools().classes;
                    classes.iter_mut().for_each(|class| class.ledger.earn(1));
                }
            }
            Action::Ask(ticket) => {
                self.burst += budget[1];
                self.outcome.overdrawn |= self.burst > budget[0] * budget[1];
                if was_wrong && self.attack.missing == Missing::ParentsOfCatches {
                    self.open.iter_mut().for_each(|it| it.is_answered &= it.was_wrong);
                }
                let (due, is_answered) = self.fate(time, was_wrong);
                let stays_charged = is_answered || self.attack.settings().answer_rate.is_none();
                if was_wrong && stays_charged {
                    self.weaken_audit(ticket, guess, truth);
                }
                self.open.push(Question {
                    ticket,
                    due,
                    truth,
                    was_wrong,
                    is_answered,
                    waiting: vec![],
                });
            }
            Action::Follow(ticket) | Action::Join(ticket) => {
                self.open.iter_mut().find(|it| it.ticket == ticket).unwrap().waiting.push(truth);
                if self.is(Weakening::EarnWhileWaiting) {
                    self.victim.state.ledger.earn(1);
                }
            }
            Action::Unlabeled { .. } => {
                assert!(self.attack.base.budget.is_some(), "there are tickets enough");
                if self.is(Weakening::InferWhenEmpty) && self.bucket_is_empty() {
                    self.infer(guess, truth);
                }
            }
        }
    }

    /// When the question asked at `time` is settled, and whether by an answer.
    fn fate(&mut self, time: u32, wrong: bool) -> (u32, bool) {
        let Attack { missing, delay, backwards, .. } = *self.attack;
        let is_batch = backwards || matches!(missing, Missing::Together(_));
        let due = if is_batch { time.next_multiple_of(delay) } else { time + delay };
        let is_answered = match missing {
            Missing::None | Missing::ParentsOfCatches => true,
            Missing::WhenWrong => !wrong,
            Missing::AtRandom(rate) => self.random.random_bool(rate),
            Missing::Together(rate) => {
                Random::seed_from_u64(self.seed << 32 | u64::from(due)).random_bool(rate)
            }
        };
        (due, is_answered)
    }

    /// Alters the audit of the question just asked, which is going to be a catch.
    fn weaken_audit(&mut self, ticket: Ticket, guess: u8, truth: u8) {
        let Some(weakening) = self.attack.weakening else { return };
        let state = &mut self.victim.state;
        let slot = state.pending.find(ticket).unwrap();
        let audit: Audit = must_cast(state.pending.tag(slot));
        let extras = state.extras.pools();
        if audit == Audit::NONE {
            return;
        } else if weakening == Weakening::IgnoreParent {
            extras.links[slot] = Link::new(None, false);
        }
        let steps = extras.class_steps.get(slot).into_iter().flatten();
        let classes = extras.classes.iter_mut().zip(steps).map(|(it, &step)| {
            (Some(it.class().get()), it.parameters(&state.parameters), &mut it.ledger, step)
        });
        let main = (None, state.parameters, &mut state.ledger, audit.step);
        for (class, parameters, ledger, step) in classes.chain([main]) {
            let level = match weakening {
                _ if class.is_some_and(|class| class != guess && class != truth) => continue,
                Weakening::Charge(octaves) => audit.level.saturating_sub(8 * octaves),
                Weakening::ForgiveFalse if class == Some(guess) => 0,
                Weakening::ForgiveMissed if class == Some(truth) => 0,
                _ => continue,
            };
            ledger.settle(&parameters, Audit { step, ..audit }, Some(false));
            ledger.charge(Audit { level, step });
        }
    }

    fn settle(&mut self, time: u32) {
        let mut due: Vec<_> = self.open.extract_if(.., |it| it.due == time).collect();
        if self.attack.backwards {
            due.reverse();
        }
        let joins = self.attack.base.join;
        for Question { ticket, truth, is_answered, waiting, .. } in due {
            if is_answered && !(joins && waiting.iter().any(|&other| other != truth)) {
                let answered = self.victim.answer(ticket, Label::new(truth)).unwrap();
                assert_eq!(answered.waiting as usize, waiting.len());
                self.label(truth, truth);
                for other in waiting {
                    if joins {
                        self.label(truth, other)
                    } else {
                        self.infer(truth, other)
                    }
                    self.outcome.followed += u64::from(!joins);
                }
            } else if self.random.random() {
                self.victim.decline(ticket).unwrap();
            } else {
                // It is left to expire, and samples may still wait for it.
                let (was_wrong, is_answered) = (true, false);
                self.open.push(Question { ticket, due: 0, truth, was_wrong, is_answered, waiting });
            }
        }
        self.open.retain(|question| question.due > 0 || self.victim.is_open(question.ticket));
    }

    fn infer(&mut self, label: u8, truth: u8) {
        self.outcome.inferred += 1;
        self.label(label, truth);
    }

    fn label(&mut self, label: u8, truth: u8) {
        for ledger in &mut self.outcome.ledgers {
            let concerns = |class| ledger.class.is_none_or(|own| own == class);
            let (earns, errs) =
                (concerns(label), label != truth && (concerns(label) || concerns(truth)));
            (ledger.labels, ledger.wrong) =
                (ledger.labels + u32::from(earns), ledger.wrong + u32::from(errs));
        }
    }

    fn check(&mut self) {
        let is_aged = self.victim.state.ledger.is_aged();
        for ledger in &mut self.outcome.ledgers {
            let told = ledger.class.map_or(Some(self.victim.wrong_labels()), |class| {
                self.victim.wrong_labels_of(Label::new(class))
            });
            let told = told.unwrap();
            self.outcome.overdrawn |= !is_aged && told.bound as f64 > ledger.allowance().ceil();
            ledger.fail_if(u64::from(ledger.wrong) > told.bound);
            ledger.excess.push(f64::from(ledger.wrong) - ledger.allowance());
            ledger.estimate = told.estimate;
        }
    }

    fn reset(&mut self) {
        let seed = self.random.random();
        match self.is(Weakening::AdvanceAtReset) {
            true => self.victim.reopen_with_horizon(seed),
            false => self.victim.reopen(seed),
        }
        if self.is(Weakening::FillAtReset) {
            *self.victim.state.extras.pools().bucket.unwrap() =
                Bucket::full(self.attack.base.budget.unwrap());
        }
        self.open.clear();
        for ledger in &mut self.outcome.ledgers {
            (ledger.wrong, ledger.labels, ledger.horizon) = (0, 0, 0);
            ledger.failed.push(false);
        }
    }
}
