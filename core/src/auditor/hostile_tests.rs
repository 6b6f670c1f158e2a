//! Both promises against streams and oracles that set out to break them.
//!
//! The predictor guesses the class that the point names and understates its risk, so the stream
//! alone decides which guesses are wrong. It may read the auditor's ledger, but not its coin.

use std::{collections::VecDeque, vec, vec::Vec};

use bytemuck::must_cast;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::{
    ledger::{Audit, Ledger, Parameters},
    *,
};
use crate::{
    AnswerRate, Promise,
    predictor::{Guess, Risk},
};

const SAMPLES: u32 = 8000;
/// The average promise is checked this many times in each run.
const CHECKS: u32 = 8;
const RUNS: u64 = 300;

/// Guesses the point's first coordinate, always with the same risk.
pub(super) struct Overconfident(pub(super) Risk);

impl Predictor for Overconfident {
    fn predict(&mut self, point: &[u8]) -> Option<Guess> {
        Some(Guess::new(Label::new(point[0]), self.0))
    }
}

/// When the guess is wrong.
#[derive(Clone, Copy, Debug)]
enum Wrong {
    Always,
    FromHalfWay,
    /// At random, 1.5 ε of the time.
    JustTooOften,
    /// Whenever the chance of being asked is about to be below a fifth.
    WhenUnwatched,
}

/// Which classes are guessed, and which are true.
#[derive(Clone, Copy, Debug)]
enum Classes {
    /// Any of the 256, at random.
    All,
    /// Every guess is of this class.
    Guessed(u8),
    /// Every sample is of this class.
    True(u8),
}

impl Classes {
    /// A sample's guess and true class. Every variant takes the same random numbers.
    fn draw(self, wrong: bool, random: &mut Random) -> (u8, u8) {
        let (any, offset): (u8, u8) = (random.random(), random.random_range(1..=u8::MAX));
        let offset = if wrong { offset } else { 0 };
        match self {
            Self::All => (any, any ^ offset),
            Self::Guessed(class) => (class, class ^ offset),
            Self::True(class) => (class ^ offset, class),
        }
    }
}

/// Which questions get no answer.
#[derive(Clone, Copy, Debug)]
enum Missing {
    None,
    WhenWrong,
    /// At random, and the auditor is told this answer rate.
    AtRandom(f64),
    /// The same, but the questions of each `delay` samples are settled at once and share one fate.
    Together(f64),
}

#[derive(Clone, Copy, Debug)]
struct Attack {
    promise: Promise,
    wrong: Wrong,
    classes: Classes,
    missing: Missing,
    /// How many samples pass before an answer comes.
    delay: u32,
    /// Whether each catch is charged as if the odds against asking had been half of what they were.
    weakened: bool,
}

/// What became of one run.
#[derive(Debug, Default, PartialEq)]
struct Outcome {
    /// Whether W > εn at any moment.
    exceeded: bool,
    /// W − εn at each check.
    excess: Vec<f64>,
    inferred: u64,
}

type Victim<'m> = Auditor<'m, Overconfident>;

impl Attack {
    fn new(promise: Promise, wrong: Wrong) -> Self {
        Self {
            promise,
            wrong,
            classes: Classes::All,
            missing: Missing::None,
            delay: 0,
            weakened: false,
        }
    }

    fn settings(&self) -> Settings {
        let answer_rate = match self.missing {
            Missing::AtRandom(rate) | Missing::Together(rate) => AnswerRate::new(rate).ok(),
            _ => None,
        };
        let (tickets, patience) = (self.delay as u16 + 4, self.delay + 3);
        Settings { promise: self.promise, answer_rate, tickets, patience, ..Settings::new(1) }
    }

    fn is_wrong(&self, victim: &Victim<'_>, time: u32, random: &mut Random) -> bool {
        match self.wrong {
            Wrong::Always => true,
            Wrong::FromHalfWay => time >= SAMPLES / 2,
            Wrong::JustTooOften => random.random_bool(1.5 * self.settings().epsilon.get()),
            Wrong::WhenUnwatched => { victim.state.ledger }
                .propose_audit::<true>(&victim.state.parameters, victim.predictor.0)
                .is_some_and(|audit| !grid::asks(audit.level, u32::MAX / 5)),
        }
    }

    /// One run on an auditor that `prepare` has altered.
    fn run(&self, seed: u64, prepare: impl Fn(&mut Victim<'_>)) -> Outcome {
        let (settings, mut random) = (self.settings(), Random::seed_from_u64(!seed));
        let mut memory = vec![0; Victim::words(&settings)];
        let risk = Risk::from_counts(1, [100, 1000, 60_000][seed as usize % 3]);
        let mut victim = Auditor::new(Overconfident(risk), &settings, &mut memory, seed).unwrap();
        prepare(&mut victim);

        let (mut outcome, mut due) = (Outcome::default(), VecDeque::new());
        let (mut wrong_labels, mut labels) = (0, 0);
        for time in 0..SAMPLES {
            let wrong = self.is_wrong(&victim, time, &mut random);
            let (guess, truth) = self.classes.draw(wrong, &mut random);
            match victim.observe(&[guess]).unwrap() {
                Decision::Infer(label) => {
                    assert_eq!(label.get(), guess);
                    (wrong_labels, labels) = (wrong_labels + u32::from(wrong), labels + 1);
                    outcome.inferred += 1;
                }
                Decision::Ask(ticket) => {
                    let (when, answered) = self.fate(time, wrong, seed, &mut random);
                    if self.weakened && wrong && (answered || settings.answer_rate.is_none()) {
                        halve_charge(&mut victim, ticket);
                    }
                    // Half of those that get no answer are declined, and the others expire.
                    if answered || random.random() {
                        due.push_back((when, ticket, answered.then_some(Label::new(truth))));
                    }
                }
                Decision::Unlabeled { .. } => unreachable!("there are tickets enough"),
            }
            let excess = f64::from(wrong_labels) - settings.epsilon.get() * f64::from(labels);
            outcome.exceeded |= excess > 0.0;
            if (time + 1) % (SAMPLES / CHECKS) == 0 {
                outcome.excess.push(excess);
            }
            while let Some((_, ticket, answer)) = due.pop_front_if(|(when, ..)| *when == time) {
                match answer {
                    Some(label) => victim.answer(ticket, label).map(drop).unwrap(),
                    None => victim.decline(ticket).unwrap(),
                }
                labels += u32::from(answer.is_some());
            }
        }
        outcome
    }

    /// When the question asked at `time` is settled, and whether by an answer.
    fn fate(&self, time: u32, wrong: bool, seed: u64, random: &mut Random) -> (u32, bool) {
        match self.missing {
            Missing::None => (time + self.delay, true),
            Missing::WhenWrong => (time + self.delay, !wrong),
            Missing::AtRandom(rate) => (time + self.delay, random.random_bool(rate)),
            Missing::Together(rate) => {
                let when = time.next_multiple_of(self.delay);
                (when, Random::seed_from_u64(seed << 32 | u64::from(when)).random_bool(rate))
            }
        }
    }

    /// Whether many runs bear the promise out.
    fn is_withstood(&self, prepare: impl Fn(&mut Victim<'_>)) -> bool {
        let outcomes: Vec<_> = (0..RUNS).map(|seed| self.run(seed, &prepare)).collect();
        let mean =
            |of: &dyn Fn(&Outcome) -> f64| outcomes.iter().map(of).sum::<f64>() / RUNS as f64;
        // Asking everything would keep any promise. That is right only if no label is ever earned.
        let earns = !matches!((self.wrong, self.missing), (Wrong::Always, Missing::WhenWrong));
        assert_eq!(mean(&|run| run.inferred as f64) > 20.0, earns, "{self:?}");
        match self.promise {
            Promise::Sure => mean(&|run| run.exceeded.into()) <= self.settings().delta.get(),
            Promise::Average => (0..CHECKS as usize).all(|check| {
                let excess = mean(&|run| run.excess[check]);
                let variance = mean(&|run| (run.excess[check] - excess).powi(2));
                excess <= 4.0 * (variance / RUNS as f64).sqrt()
            }),
        }
    }
}

/// Swaps the audit of the question just asked for one at half the odds, which costs about half.
fn halve_charge(victim: &mut Victim<'_>, ticket: Ticket) {
    let slot = victim.state.pending.find(ticket).unwrap();
    let mut audit: Audit = must_cast(victim.state.pending.question(slot).unwrap().tag);
    if audit != Audit::NONE {
        victim.state.ledger.settle(&victim.state.parameters, audit, Some(false));
        audit.level = audit.level.saturating_sub(8);
        victim.state.ledger.charge(audit);
    }
}

const PROMISES: [Promise; 2] = [Promise::Sure, Promise::Average];
const STREAMS: [Wrong; 4] =
    [Wrong::Always, Wrong::FromHalfWay, Wrong::JustTooOften, Wrong::WhenUnwatched];

/// Both promises must hold on each stream, and each must fail on one once its charges are halved.
fn check(missing: Missing, delay: u32) {
    for promise in PROMISES {
        let attacks = STREAMS.map(|wrong| Attack { missing, delay, ..Attack::new(promise, wrong) });
        for attack in attacks {
            assert!(attack.is_withstood(|_| ()), "{attack:?}");
        }
        let mut weakened = attacks.iter().rev().map(|&attack| Attack { weakened: true, ..attack });
        assert!(weakened.any(|attack| !attack.is_withstood(|_| ())), "{promise:?} has slack");
    }
}

#[test]
fn the_promises_hold_with_prompt_answers_and_need_the_whole_charge() {
    check(Missing::None, 0);
}

#[test]
fn the_promises_hold_with_late_answers_and_need_the_whole_charge() {
    check(Missing::None, 25);
}

#[test]
fn the_promises_hold_when_only_wrong_guesses_go_unanswered_and_need_the_whole_charge() {
    check(Missing::WhenWrong, 0);
}

#[test]
fn the_promises_hold_at_an_answer_rate_of_a_half_and_need_the_whole_charge() {
    check(Missing::AtRandom(0.5), 0);
}

#[test]
fn the_promises_hold_at_an_answer_rate_of_nine_tenths_and_need_the_whole_charge() {
    check(Missing::AtRandom(0.9), 5);
}

/// The runs above spread their errors over all classes, so a fault in one class would be lost in
/// their noise. Runs that are equal keep the promises equally.
#[test]
fn errors_that_all_fall_on_one_class_give_the_same_run() {
    for promise in PROMISES {
        let plain = Attack::new(promise, Wrong::JustTooOften);
        let attack = Attack { missing: Missing::AtRandom(0.9), delay: 2, ..plain };
        let expected = attack.run(1, |_| ());
        assert!(expected.inferred > 1000, "{attack:?}");
        for classes in (0..=u8::MAX).flat_map(|it| [Classes::Guessed(it), Classes::True(it)]) {
            assert_eq!(Attack { classes, ..attack }.run(1, |_| ()), expected, "{classes:?}");
        }
    }
}

#[test]
fn an_answer_rate_that_is_not_true_breaks_both_promises() {
    for promise in PROMISES {
        let attack =
            Attack { missing: Missing::WhenWrong, ..Attack::new(promise, Wrong::JustTooOften) };
        let claimed = Settings { answer_rate: AnswerRate::new(0.9).ok(), ..attack.settings() };
        assert!(
            !attack.is_withstood(|victim| victim.state.parameters = Parameters::new(&claimed)),
            "{promise:?}"
        );
    }
}

#[test]
fn the_average_promise_holds_when_answers_are_lost_together() {
    for wrong in [Wrong::FromHalfWay, Wrong::WhenUnwatched] {
        let plain = Attack::new(Promise::Average, wrong);
        let attack = Attack { missing: Missing::Together(0.5), delay: 40, ..plain };
        assert!(attack.is_withstood(|_| ()), "{attack:?}");
    }
}

/// As if `allowance` had been earned and spent, with every counter about to wrap.
fn age(victim: &mut Victim<'_>, allowance: u64) {
    victim.state.ledger = Ledger::aged(&victim.state.parameters, allowance, 28);
    victim.state.pending.resume(must_cast([u64::MAX - 50; 7]), u32::MAX - 50);
}

#[test]
fn the_promises_hold_after_a_trillion_samples() {
    for promise in PROMISES {
        let attack = Attack { delay: 3, ..Attack::new(promise, Wrong::JustTooOften) };
        let allowance = 50_000_000_000 << grid::FRACTION_BITS;
        assert!(attack.is_withstood(|victim| age(victim, allowance)), "{promise:?}");
    }
}

#[test]
fn an_allowance_at_its_limit_earns_no_more() {
    for promise in PROMISES {
        let attack = Attack::new(promise, Wrong::JustTooOften);
        let last_hundred = Ledger::LIMIT - (100 << grid::FRACTION_BITS);
        assert!(attack.is_withstood(|victim| age(victim, last_hundred)), "{promise:?}");
        assert_eq!(attack.run(0, |victim| age(victim, Ledger::LIMIT)).inferred, 0);
    }
}
