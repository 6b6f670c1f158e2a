//! How many labels the promises allow to be wrong.

use askless_core::{Epsilon, Protection};
use serde::Serialize;

use crate::log::ClassId;

/// ε max(n, N), summed over the labelers that have begun.
#[derive(Clone, Debug)]
pub(crate) struct Allowance {
    pub(crate) epsilon: Epsilon,
    /// The labels that each labeler still lacks to its horizon.
    lacking: Vec<Option<u32>>,
    /// The sum of max(n, N).
    pub(crate) base: u64,
}

impl Allowance {
    pub(super) fn new(epsilon: Epsilon) -> Self {
        Self { epsilon, lacking: Vec::new(), base: 0 }
    }

    /// Takes a sample of a labeler with this horizon. `earns` says that its label counts.
    pub(super) fn add(&mut self, labeler: usize, horizon: u32, earns: bool) {
        if self.lacking.len() <= labeler {
            self.lacking.resize(labeler + 1, None);
        }
        let lacking = self.lacking[labeler].get_or_insert_with(|| {
            self.base += u64::from(horizon);
            horizon
        });
        match lacking {
            0 => self.base += u64::from(earns),
            _ => *lacking -= u32::from(earns),
        }
    }

    /// The most wrong labels that are within the promise.
    pub(crate) fn labels(&self) -> u64 {
        (u128::from(self.base) * u128::from(self.epsilon.ppb()) / 1_000_000_000) as u64
    }

    /// Whether so many `wrong` labels are more than that, without a division.
    pub(super) fn is_exceeded_by(&self, wrong: u64) -> bool {
        u128::from(wrong) * 1_000_000_000 > u128::from(self.base) * u128::from(self.epsilon.ppb())
    }

    /// The share of so many `labels` that may be wrong: ε, or more before a horizon.
    pub(crate) fn share_of(&self, labels: u64) -> f64 {
        (self.epsilon.get() * (self.base.max(1) as f64 / labels.max(1) as f64)).min(1.0)
    }
}

/// How a protected class fared. Its promise is that `false_labels + missed ≤ allowance`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ProtectedScore {
    /// The samples that truly have the class, labelled or not.
    pub samples: u64,
    /// The samples that were given it, rightly or not.
    pub labels: u64,
    /// Those of the labels whose samples have another class.
    #[serde(rename = "false")]
    pub false_labels: u64,
    /// Those of the samples that were given another class.
    pub missed: u64,
    /// Those of the samples that were given none, which the promise does not cover.
    pub unlabeled: u64,
    /// The class's ε times the greater of its labels and its horizon, summed over the labelers.
    pub allowance: u64,
}

/// Counts for one protected class.
#[derive(Clone, Debug)]
pub(crate) struct ProtectedClass {
    pub(crate) class: ClassId,
    pub(crate) protection: Protection,
    allowance: Allowance,
    counts: ProtectedScore,
}

impl ProtectedClass {
    pub(super) fn new(class: ClassId, protection: Protection) -> Self {
        let allowance = Allowance::new(protection.epsilon);
        Self { class, protection, allowance, counts: ProtectedScore::default() }
    }

    pub(super) fn add(&mut self, labeler: usize, label: Option<ClassId>, truth: Option<ClassId>) {
        let [is_given, is_true] = [label, truth].map(|it| it == Some(self.class));
        self.allowance.add(labeler, self.protection.horizon, is_given);
        self.counts.samples += u64::from(is_true);
        self.counts.labels += u64::from(is_given);
        self.counts.false_labels += u64::from(is_given && !is_true && truth.is_some());
        self.counts.missed += u64::from(is_true && !is_given && label.is_some());
        self.counts.unlabeled += u64::from(is_true && label.is_none());
    }

    pub(crate) fn score(&self) -> ProtectedScore {
        ProtectedScore { allowance: self.allowance.labels(), ..self.counts }
    }
}
