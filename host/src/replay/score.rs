//! A replay's counts.

use serde::Serialize;

use crate::outcome::Totals;

/// Counts over a replay. Every sample is asked, inferred or unlabeled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// All samples.
    pub samples: u64,
    /// The questions put, answered or not.
    pub asked: u64,
    /// The labels inferred.
    pub inferred: u64,
    /// The inferred labels that are wrong.
    pub wrong: u64,
    /// The questions that got no answer.
    pub unanswered: u64,
    /// The samples that passed while every ticket was in use.
    pub unlabeled: u64,
}

impl Score {
    /// The share of the samples that were asked.
    pub fn share_asked(&self) -> f64 {
        self.asked as f64 / self.samples.max(1) as f64
    }

    /// The share of the labels, answered or inferred, that are wrong.
    pub fn share_wrong(&self) -> f64 {
        self.wrong as f64 / (self.asked - self.unanswered + self.inferred).max(1) as f64
    }

    pub(super) fn of(totals: Totals) -> Self {
        let Totals { samples, inferred, wrong, unanswered, unlabeled, .. } = totals;
        Self { samples, asked: totals.questions(), inferred, wrong, unanswered, unlabeled }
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
