//! The books that keep the promise. `docs/promise.md` has the proofs, which rest on four facts:
//!
//! 1. The allowance never exceeds ε times the labels given.
//! 2. An audit is charged as if caught until an answer says otherwise.
//! 3. An account's rate never rises.
//! 4. A coin is tossed only while the ledger is solvent.
//!
//! Everything here is rounded towards asking. Which chance to use, among those that are safe, is
//! the business of `policy.rs`, and no choice made there can break the promise.

use bytemuck::{Pod, Zeroable};

use super::{
    grid::{self, FRACTION_BITS, NOTCH, Reliability},
    policy::{self, Lag, Plan, Wealth},
};
use crate::{
    Promise, Settings,
    fixed::{self, Log2Q8, OCTAVE, ONE},
    predictor::Risk,
};

/// No more is earned while this many wrong labels could be paid for, so that a long good past
/// cannot excuse a long bad stretch.
const CREDIT_CAP: u32 = 1200;

/// The allowance stops here, at 5 · 10¹¹ labels, so that a saturated charge stays insolvent.
const ALLOWANCE_LIMIT: u64 = u64::MAX / 2;

/// The accounts of the sure promise: the step of each one's first rate, and −log₂ of its share of δ.
const ACCOUNTS: [(u8, u8); 5] = [(8, 1), (27, 2), (44, 3), (58, 4), (grid::SLOWEST, 4)];

/// The settings of a ledger, in its own units.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    promise: Promise,
    /// What one label earns: ε, rounded down.
    earning: u32,
    /// log₂(1/δ), rounded up.
    confidence: Log2Q8,
    reliability: Reliability,
    /// Whether an audit that gets no answer is refunded.
    pub(super) forgives_silence: bool,
}

impl Terms {
    pub(super) fn new(settings: &Settings) -> Self {
        const LOG_BILLION: Log2Q8 = 7654;
        const EARNING_PER_PPB: u64 = (1 << (FRACTION_BITS + 32)) / 1_000_000_000;
        let answered = settings.answer_rate.map_or(1_000_000_000, |rate| rate.ppb());
        Self {
            promise: settings.promise,
            earning: ((u64::from(settings.epsilon.ppb()) * EARNING_PER_PPB) >> 32) as u32,
            confidence: LOG_BILLION - fixed::log2(settings.delta.ppb()),
            reliability: Reliability::new(answered),
            forgives_silence: settings.answer_rate.is_some(),
        }
    }

    fn log_epsilon(&self) -> Log2Q8 {
        fixed::log2(self.earning) - FRACTION_BITS as Log2Q8 * OCTAVE
    }
}

/// One toss of the coin: all that its charge depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Audit {
    pub(super) level: u8,
    /// The step of the fastest rate at the time. Zero stands for no audit.
    step: u8,
}

impl Audit {
    /// A question that was certain to be asked, and so is never charged.
    pub(super) const NONE: Self = Self { level: 0, step: 0 };
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Ledger {
    /// How many wrong labels the promise allows, at most.
    allowance: u64,
    /// Sure: each account's charges in bits. Average: the first holds the debits, in labels.
    charges: [u64; ACCOUNTS.len()],
    plan: Plan,
    lag: Lag,
    /// Whether the credit has reached its cap.
    rich: u8,
    /// Labels given since the last review, and how many may be before the next.
    earned: u16,
    review_after: u16,
    /// The latest audit, which is not yet in `charges`. Most are refunded before the next sample,
    /// and then cost no work at all.
    unbooked: Audit,
    /// No account's rate is faster than this step's.
    step: u8,
    /// Levels below this are safe.
    safe_levels: u8,
}

impl Ledger {
    pub(super) fn open(terms: &Terms) -> Self {
        let mut ledger = Self::zeroed();
        ledger.step = ACCOUNTS[0].0;
        if terms.promise == Promise::Sure {
            ledger.charges = ACCOUNTS.map(|(_, share)| {
                ((terms.confidence + Log2Q8::from(share) * OCTAVE) as u64) << (FRACTION_BITS - 8)
            });
        }
        ledger
    }

    /// The audit to toss a coin for, or `None` if the sample must be asked.
    pub(super) fn offer(&mut self, terms: &Terms, risk: Risk) -> Option<Audit> {
        if self.unbooked != Audit::NONE {
            self.book(terms, self.unbooked, u64::saturating_add);
            self.unbooked = Audit::NONE;
        }
        if self.earned >= self.review_after {
            self.review(terms);
        }
        let boldest = self.safe_levels.checked_sub(1)?;
        let level = self.plan.level(terms.promise, risk)?.min(boldest);
        Some(Audit { level, step: self.step })
    }

    /// One more sample has a label.
    pub(super) fn earn(&mut self) {
        self.earned = self.earned.saturating_add(1);
    }

    /// An answer came after `age` more samples.
    pub(super) fn waited(&mut self, age: u32) {
        self.lag.update(age);
    }

    /// The coin of the audit just offered has asked.
    pub(super) fn charge(&mut self, audit: Audit) {
        self.unbooked = audit;
    }

    /// Takes back the charge for an audit. Equal audits have equal charges, so any of them will do.
    pub(super) fn refund(&mut self, terms: &Terms, audit: Audit) {
        if audit == self.unbooked {
            self.unbooked = Audit::NONE;
        } else if audit != Audit::NONE {
            self.book(terms, audit, u64::saturating_sub);
        }
    }

    fn book(&mut self, terms: &Terms, audit: Audit, apply: fn(u64, u64) -> u64) {
        match terms.promise {
            Promise::Sure => {
                for (total, (first, _)) in self.charges.iter_mut().zip(ACCOUNTS) {
                    *total = apply(*total, grid::charge(audit.level, audit.step.max(first)));
                }
            }
            Promise::Average => {
                self.charges[0] = apply(self.charges[0], terms.reliability.debit(audit.level));
            }
        }
        self.review_after = 0;
    }

    /// Brings the allowance up to date, and works out what is safe until the next charge.
    #[inline(never)]
    fn review(&mut self, terms: &Terms) {
        if self.rich == 0 {
            let earnings = u64::from(self.earned) * u64::from(terms.earning);
            self.allowance = self.allowance.saturating_add(earnings).min(ALLOWANCE_LIMIT);
        }
        let (safe_levels, plan) = match terms.promise {
            Promise::Sure => self.review_sure(terms),
            Promise::Average => self.review_average(terms),
        };
        self.safe_levels = safe_levels.clamp(0, i32::from(grid::BOLDEST) + 1) as u8;
        self.review_after = plan.lifetime(terms.log_epsilon());
        (self.plan, self.earned) = (plan, 0);
    }

    /// Solvent means that the debits would stay within the allowance even after a catch.
    fn review_average(&mut self, terms: &Terms) -> (i32, Plan) {
        let credit = self.allowance.saturating_sub(self.charges[0]);
        let log_credit = log_labels(credit);
        let even = log_labels(terms.reliability.debit(grid::EVEN));
        let mut levels =
            (log_credit - even - self.lag.caution()) / NOTCH + i32::from(grid::EVEN) + 1;
        levels = levels.clamp(0, i32::from(grid::BOLDEST) + 1);
        while levels > 0 && terms.reliability.debit(levels as u8 - 1) > credit {
            levels -= 1;
        }
        self.rich = (credit >> FRACTION_BITS >= CREDIT_CAP.into()).into();
        let allowance = log_labels(self.allowance);
        (levels, Plan::average(terms.log_epsilon(), log_credit, allowance))
    }

    /// Solvent means that the accounts' wealth adds up to one or more.
    fn review_sure(&mut self, terms: &Terms) -> (i32, Plan) {
        let mut wealth = self.wealth(terms, self.step);
        while self.step < grid::SLOWEST {
            let wanted = policy::wealth_to_slow_down(self.step + 1, log_labels(self.allowance));
            // Slowing down only ever costs wealth, which spares most of these trials.
            let slower = (wealth.total >= wanted).then(|| self.wealth(terms, self.step + 1));
            let Some(slower) = slower.filter(|slower| slower.total >= wanted) else { break };
            (self.step, wealth) = (self.step + 1, slower);
        }
        self.rich = wealth.rich.into();
        let plan = Plan::sure(terms.log_epsilon(), &wealth, self.step);
        let levels = policy::affordable_levels(&wealth, self.step, self.lag);
        let finite = grid::boldest_under(self.step) + 1;
        (if wealth.total >= ONE { levels.min(finite) } else { 0 }, plan)
    }

    /// Σ 2^(rate · allowance − charges) over the accounts, with no rate faster than `step`'s.
    fn wealth(&self, terms: &Terms, step: u8) -> Wealth {
        let mut wealth = Wealth::default();
        let (mut last_step, mut gain, mut rate) = (0, 0i64, 0);
        for (&charges, (first, _)) in self.charges.iter().zip(ACCOUNTS) {
            let own = step.max(first);
            if own != last_step {
                rate = terms.reliability.rate(own);
                gain = ((u128::from(self.allowance) * u128::from(rate)) >> 30) as i64;
                last_step = own;
            }
            let balance = gain.saturating_sub_unsigned(charges) >> (FRACTION_BITS - 8);
            let balance = balance.clamp(i16::MIN.into(), 1 << 24) as Log2Q8;
            // Most accounts are far in debt, and add nothing.
            if balance > -17 * OCTAVE {
                let slowness = Log2Q8::from(own - step) * NOTCH;
                wealth.total += fixed::exp2(balance);
                wealth.exposed += fixed::exp2(balance.min(12 * OCTAVE) - slowness);
            }
            wealth.rich |= balance >= (((rate >> 10) * CREDIT_CAP) >> 12) as Log2Q8;
        }
        wealth
    }
}

/// log₂ of an amount of labels, from 2⁻⁸ to 2²⁴.
fn log_labels(amount: u64) -> Log2Q8 {
    let coarse = u32::try_from(amount >> (FRACTION_BITS - 8)).unwrap_or(u32::MAX);
    fixed::log2(coarse) - 8 * OCTAVE
}

#[cfg(test)]
#[path = "exact_tests.rs"]
mod exact_tests;
