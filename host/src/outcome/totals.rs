//! What became of one sample, and counts over many.

use crate::log::{ClassId, Origin};

/// What became of a sample. Classes go by their numbers in the run's [`Classes`](super::Classes).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// The log had its label.
    Given(ClassId),
    /// The oracle answered. `guess` is what would have been inferred.
    Answered { class: ClassId, guess: Option<ClassId> },
    /// The labeler did not ask, but a journal had an answer.
    Kept(ClassId),
    /// The labeler's guess, or the answer to a question that the sample followed.
    Inferred(ClassId),
    /// The answer to a question that the sample joined.
    Joined(ClassId),
    /// It was asked, and no answer came.
    Unanswered,
    /// Nobody could be asked, or the question that it waited for got no answer.
    Unlabeled,
}

impl Outcome {
    pub(crate) fn class(self) -> Option<ClassId> {
        match self {
            Self::Given(class) | Self::Kept(class) | Self::Inferred(class) => Some(class),
            Self::Answered { class, .. } | Self::Joined(class) => Some(class),
            Self::Unanswered | Self::Unlabeled => None,
        }
    }

    pub(crate) fn origin(self) -> Origin {
        match self {
            Self::Given(_) => Origin::Given,
            Self::Answered { .. } | Self::Kept(_) => Origin::Asked,
            Self::Inferred(_) => Origin::Inferred,
            Self::Joined(_) => Origin::Joined,
            Self::Unanswered | Self::Unlabeled => Origin::Unlabeled,
        }
    }
}

/// Counts over samples. Each is given, answered, inferred, joined, unanswered or unlabeled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Totals {
    pub(crate) samples: u64,
    pub(crate) given: u64,
    pub(crate) answered: u64,
    pub(crate) inferred: u64,
    pub(crate) joined: u64,
    pub(crate) unanswered: u64,
    pub(crate) unlabeled: u64,
    /// The answers that the labeler did not ask for.
    pub(crate) kept: u64,
    /// The answers that proved a guess wrong.
    pub(crate) caught: u64,
    /// The inferred labels that are known to be wrong.
    pub(crate) wrong: u64,
}

impl Totals {
    /// The counts of one sample, whose true class may be known.
    pub(crate) fn of(outcome: Outcome, truth: Option<ClassId>) -> Self {
        let differs = |other: Option<ClassId>| (other.is_some() && other != outcome.class()).into();
        let one = Self { samples: 1, ..Self::default() };
        match outcome {
            Outcome::Given(_) => Self { given: 1, ..one },
            Outcome::Answered { guess, .. } => Self { answered: 1, caught: differs(guess), ..one },
            Outcome::Kept(_) => Self { answered: 1, kept: 1, ..one },
            Outcome::Inferred(_) => Self { inferred: 1, wrong: differs(truth), ..one },
            Outcome::Joined(_) => Self { joined: 1, ..one },
            Outcome::Unanswered => Self { unanswered: 1, ..one },
            Outcome::Unlabeled => Self { unlabeled: 1, ..one },
        }
    }

    pub(crate) fn add(&mut self, more: Self) {
        self.samples += more.samples;
        self.given += more.given;
        self.answered += more.answered;
        self.inferred += more.inferred;
        self.joined += more.joined;
        self.unanswered += more.unanswered;
        self.unlabeled += more.unlabeled;
        self.kept += more.kept;
        self.caught += more.caught;
        self.wrong += more.wrong;
    }

    pub(crate) fn questions(&self) -> u64 {
        self.answered + self.unanswered
    }

    /// The labels that the promise is about.
    pub(crate) fn promised(&self) -> u64 {
        self.answered + self.inferred + self.joined
    }

    pub(crate) fn without_label(&self) -> u64 {
        self.unanswered + self.unlabeled
    }
}
