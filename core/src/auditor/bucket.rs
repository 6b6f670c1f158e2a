//! The token bucket that keeps a [`Budget`], and which questions are worth its last tokens.

use bytemuck::{Pod, Zeroable};

use super::grid;
use crate::{
    Budget,
    fitted::fitted,
    fixed::{self, scale},
};

/// The most questions that are kept back, so that a generous budget changes no decision.
const MAX_RESERVE: u32 = 24;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Bucket {
    /// A sample adds Q tokens, a question takes N, and at most QN fit.
    tokens: u64,
    questions: u32,
    samples: u32,
}

impl Bucket {
    pub(super) fn full(budget: Budget) -> Self {
        let (questions, samples) = (budget.questions(), budget.samples());
        Self { tokens: u64::from(questions) * u64::from(samples), questions, samples }
    }

    /// After an unclean stop, nobody knows how many questions were put since the save.
    pub(super) fn empty(&mut self) {
        self.tokens = 0;
    }

    /// One more sample has come.
    pub(super) fn refill(&mut self) {
        let capacity = u64::from(self.questions) * u64::from(self.samples);
        self.tokens = self.tokens.saturating_add(self.questions.into()).min(capacity);
    }

    pub(super) fn take_question(&mut self) {
        self.tokens = self.tokens.saturating_sub(self.samples.into());
    }

    /// Whether to toss a coin at `level`, or to ask without one.
    ///
    /// Either needs a question in the bucket. The last few are kept for the coins that ask least
    /// often, since those label the most samples.
    pub(super) fn affords(&self, level: Option<u8>) -> bool {
        let most = fitted!(BUDGET_MAX_RESERVE);
        let share = level.map_or(most, |level| {
            let supply = fixed::log2(self.questions) - fixed::log2(self.samples);
            let demand = grid::log_chance(level);
            fitted!(BUDGET_AUDIT_RESERVE) + scale(demand - supply, fitted!(BUDGET_AUDIT_SLOPE))
        });
        let spare = self.questions.saturating_sub(1).min(MAX_RESERVE);
        let needed = 256 + spare * share.max(0).min(most) as u32;
        self.tokens >= (u64::from(needed) * u64::from(self.samples)) >> 8
    }
}
