//! A replay's counts.

use askless_core::Protections;
use serde::Serialize;

use crate::outcome::{ProtectedScore, Recorder, Totals};

/// Counts over a replay. Every sample is asked, inferred, joined or unlabeled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// All samples.
    pub samples: u64,
    /// The questions put, answered or not.
    pub asked: u64,
    /// The labels inferred, with those of the samples that followed a question.
    pub inferred: u64,
    /// The inferred labels that are wrong.
    pub wrong: u64,
    /// The questions that got no answer.
    pub unanswered: u64,
    /// The samples that passed while every ticket was in use or the budget was spent, or that
    /// waited for an answer that never came.
    pub unlabeled: u64,
    /// The samples that joined a question and got its answer.
    pub joined: u64,
    #[serde(skip)]
    pub(crate) protected: [Option<ProtectedScore>; Protections::MOST],
}

impl Score {
    /// The share of the samples that were asked.
    pub fn share_asked(&self) -> f64 {
        self.asked as f64 / self.samples.max(1) as f64
    }

    /// The share of the labels, answered, joined or inferred, that are wrong.
    pub fn share_wrong(&self) -> f64 {
        self.wrong as f64 / self.labels().max(1) as f64
    }

    /// The share of the samples that got a label.
    pub fn share_labelled(&self) -> f64 {
        self.labels() as f64 / self.samples.max(1) as f64
    }

    pub(crate) fn share_unlabeled(&self) -> f64 {
        self.unlabeled as f64 / self.samples.max(1) as f64
    }

    /// The number of samples that got a label.
    pub fn labels(&self) -> u64 {
        self.asked - self.unanswered + self.inferred + self.joined
    }

    /// How each protected class fared, in the order of the profile's. A [`ClassScore`] has none.
    pub fn protected(&self) -> impl Iterator<Item = ProtectedScore> + use<> {
        self.protected.into_iter().flatten()
    }

    pub(super) fn of_run(recorder: &Recorder) -> Self {
        let protected = std::array::from_fn(|at| recorder.protected.get(at).map(|it| it.score()));
        Self { protected, ..Self::of(recorder.total) }
    }

    pub(super) fn of(totals: Totals) -> Self {
        let Totals { samples, inferred, wrong, unanswered, unlabeled, joined, .. } = totals;
        let (asked, protected) = (totals.questions(), [None; _]);
        Self { samples, asked, inferred, wrong, unanswered, unlabeled, joined, protected }
    }
}

/// The counts over one true class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ClassScore {
    /// The class.
    pub name: String,
    /// What became of its samples.
    #[serde(flatten)]
    pub score: Score,
}

/// A protected class's promise, and how it fared.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Protected {
    /// The class.
    pub name: String,
    /// Its ε.
    pub epsilon: f64,
    /// Its horizon.
    pub horizon: u32,
    /// Its counts.
    #[serde(flatten)]
    pub score: ProtectedScore,
}
