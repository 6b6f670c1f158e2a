//! What an attack consists of, and whether many runs of it bear the promises out.

use std::vec::Vec;

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::run::{CHECKS, Outcome, Run};
use crate::{
    AnswerRate, Auditor, Label, Promise, Settings,
    predictor::{Guess, Predictor, Risk},
};

pub(super) const PROMISES: [Promise; 2] = [Promise::Sure, Promise::Average];
pub(super) const STREAMS: [Wrong; 4] =
    [Wrong::Always, Wrong::FromHalfWay, Wrong::JustTooOften, Wrong::WhenUnwatched];

/// Guesses the point's first coordinate, always with the same risk.
pub(in crate::auditor) struct Overconfident(pub(in crate::auditor) Risk);

impl Predictor for Overconfident {
    fn predict(&mut self, point: &[u8]) -> Option<Guess> {
        Some(Guess::new(Label::new(point[0]), self.0))
    }
}

pub(super) type Victim<'m> = Auditor<'m, Overconfident>;

/// When the guess is wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Wrong {
    Always,
    FromHalfWay,
    /// At random, 1.5 ε of the time.
    JustTooOften,
    /// Whenever the chance of being asked is about to be below a fifth, or the bucket is empty.
    WhenUnwatched,
    /// Whenever a question is open whose answer is the guess.
    WhenFollowing,
}

/// Which classes are guessed, and which are true.
#[derive(Clone, Copy, Debug)]
pub(super) enum Classes {
    /// Any of the 256, at random.
    All,
    /// Every guess is of this class.
    Guessed(u8),
    /// Every sample is of this class.
    True(u8),
    /// Every guess is class 0, and every sample for which that is wrong is of this one.
    Missed(u8),
    /// Every guess is right, but a wrong sample is not of class 0, so only a follower errs.
    Known,
}

impl Classes {
    /// A sample's guess and true class. Every variant takes the same random numbers.
    pub(super) fn draw(self, wrong: bool, random: &mut Random) -> (u8, u8) {
        let (any, offset): (u8, u8) = (random.random(), random.random_range(1..=u8::MAX));
        let offset = if wrong { offset } else { 0 };
        match self {
            Self::All => (any, any ^ offset),
            Self::Guessed(class) => (class, class ^ offset),
            Self::True(class) => (class ^ offset, class),
            Self::Missed(class) => (0, if wrong { class } else { 0 }),
            Self::Known => (offset, offset),
        }
    }
}

/// Which questions get no answer, apart from a joined one whose samples differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Missing {
    None,
    WhenWrong,
    /// At random, and the auditor is told this answer rate.
    AtRandom(f64),
    /// The same, but the questions of each `delay` samples are settled at once and share one fate.
    Together(f64),
    /// Those with a right guess, if a wrong one is asked while they are open.
    ParentsOfCatches,
}

/// A rule that is broken on purpose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Weakening {
    /// A catch is charged as if the odds against asking had been smaller by this power of two.
    Charge(u8),
    /// An audit is refunded if an answer is missing, though no answer rate was stated.
    RefundMissing,
    /// A follower's audit is held against the predictor's guess, and not its parent's answer.
    IgnoreParent,
    /// A sample that waits earns at once, whether or not it gets a label.
    EarnWhileWaiting,
    /// A protected class earns from every inferred label.
    EarnFromAllClasses,
    /// A protected class is not charged for a catch whose guess, or whose answer, is that class.
    ForgiveFalse,
    ForgiveMissed,
    /// A coin is tossed though the bucket is empty, and the guess stands whatever it shows.
    InferWhenEmpty,
    /// A reset brings the horizons back, or fills the bucket.
    AdvanceAtReset,
    FillAtReset,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Attack {
    /// All but the answer rate, the tickets and the patience, which follow from the rest.
    pub(super) base: Settings,
    pub(super) wrong: Wrong,
    pub(super) classes: Classes,
    pub(super) missing: Missing,
    /// How many samples pass before an answer comes.
    pub(super) delay: u32,
    /// Whether the questions of each `delay` samples are answered at once, the latest first.
    pub(super) backwards: bool,
    /// The samples from one unclean stop to the next.
    pub(super) reset_every: Option<u32>,
    pub(super) weakening: Option<Weakening>,
    pub(super) runs: u64,
}

impl Attack {
    pub(super) fn new(promise: Promise, wrong: Wrong) -> Self {
        Self {
            base: Settings { promise, ..Settings::new(1) },
            wrong,
            classes: Classes::All,
            missing: Missing::None,
            delay: 0,
            backwards: false,
            reset_every: None,
            weakening: None,
            runs: 300,
        }
    }

    pub(super) fn weakened(self, weakening: Weakening) -> Self {
        Self { weakening: Some(weakening), ..self }
    }

    pub(super) fn settings(&self) -> Settings {
        let answer_rate = match self.missing {
            Missing::AtRandom(rate) | Missing::Together(rate) => AnswerRate::new(rate).ok(),
            _ => None,
        };
        let (tickets, patience) = (2 * self.delay as u16 + 8, self.delay + 3);
        Settings { answer_rate, tickets, patience, ..self.base }
    }

    /// One run on an auditor that `prepare` has altered.
    pub(super) fn run(&self, seed: u64, prepare: impl Fn(&mut Victim<'_>)) -> Outcome {
        Run::play(self, seed, prepare)
    }

    pub(super) fn outcomes(&self, prepare: impl Fn(&mut Victim<'_>)) -> Vec<Outcome> {
        (0..self.runs).map(|seed| self.run(seed, &prepare)).collect()
    }

    pub(super) fn is_withstood(&self) -> bool {
        self.is_withstood_by(|_| ())
    }

    /// Whether many runs bear out the budget, and the promise of each ledger.
    pub(super) fn is_withstood_by(&self, prepare: impl Fn(&mut Victim<'_>)) -> bool {
        let outcomes = self.outcomes(prepare);
        // Asking everything would keep any promise. That is right only if no label is ever earned.
        let earns = self.wrong != Wrong::Always || self.missing != Missing::WhenWrong;
        let (inferred, _) = mean_and_error(outcomes.iter().map(|run| run.inferred as f64));
        assert_eq!(inferred > 1.0, earns, "{inferred} inferred: {self:?}");

        let holds = |ledger: usize| match self.base.promise {
            Promise::Sure => {
                let failures = outcomes.iter().map(|run| run.ledgers[ledger].share_failed());
                mean_and_error(failures).0 <= self.base.delta.get()
            }
            Promise::Average => (0..CHECKS as usize).all(|check| {
                let excesses = outcomes.iter().map(|run| run.ledgers[ledger].excess[check]);
                let (excess, error) = mean_and_error(excesses);
                excess <= 4.0 * error
            }),
        };
        outcomes.iter().all(|run| !run.overdrawn) && (0..outcomes[0].ledgers.len()).all(holds)
    }
}

/// A mean and its standard error.
pub(super) fn mean_and_error(values: impl ExactSizeIterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.clone().sum::<f64>() / count;
    (mean, values.map(|value| (value - mean).powi(2)).sum::<f64>().sqrt() / count)
}
