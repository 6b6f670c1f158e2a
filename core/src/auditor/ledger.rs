//! The allowance and the charges, which keep the promise. `docs/promise.md` has the proofs, which rest on four facts:
//!
//! 1. The allowance never exceeds ε times the labels given.
//! 2. An audit is charged as if caught until an answer says otherwise.
//! 3. An account's rate never rises.
//! 4. A coin is tossed only while the ledger is *solvent*: the allowance covers the charges.
//!
//! Everything here is rounded towards asking. Which chance to use, among those that are safe, is
//! decided in `policy.rs`, and no choice made there can break the promise.

use bytemuck::{Pod, Zeroable};

use super::{
    grid::{self, FRACTION_BITS, GRID_UNIT, Reliability},
    policy::{self, AnswerDelay, Policy, Wealth},
};
use crate::{
    Promise, Settings,
    fixed::{self, Log2Q8, OCTAVE, ONE},
    predictor::Risk,
};

/// The allowance stops growing while the credit covers this many wrong labels, which bounds a burst
/// of errors after a long stretch without any.
const CREDIT_CAP: u32 = 1200;

/// The allowance stops here, at 5 · 10¹¹ labels, so that a saturated charge stays insolvent.
const ALLOWANCE_LIMIT: u64 = u64::MAX / 2;

/// The sure promise mixes several martingales, called accounts. These are the step of each one's
/// first rate, and −log₂ of its share of δ.
const ACCOUNTS: [(u8, u8); 5] = [(8, 1), (27, 2), (44, 3), (58, 4), (grid::MAX_STEP, 4)];

/// The settings of a ledger, in its own units.
#[derive(Clone, Copy)]
pub(super) struct Parameters {
    promise: Promise,
    /// What one label adds to the allowance: ε, rounded down.
    earning: u32,
    /// log₂(1/δ), rounded up.
    log_inverse_delta: Log2Q8,
    reliability: Reliability,
    /// Whether an audit that gets no answer is refunded.
    pub(super) refunds_missing: bool,
}

impl Parameters {
    pub(super) fn new(settings: &Settings) -> Self {
        const LOG_BILLION: Log2Q8 = 7654;
        const EARNING_PER_PPB: u64 = (1 << (FRACTION_BITS + 32)) / 1_000_000_000;
        let answered = settings.answer_rate.map_or(1_000_000_000, |rate| rate.ppb());
        Self {
            promise: settings.promise,
            earning: ((u64::from(settings.epsilon.ppb()) * EARNING_PER_PPB) >> 32) as u32,
            log_inverse_delta: LOG_BILLION - fixed::log2(settings.delta.ppb()),
            reliability: Reliability::new(answered),
            refunds_missing: settings.answer_rate.is_some(),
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
    /// The step of the highest rate at the time. Zero stands for no audit.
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
    policy: Policy,
    delay: AnswerDelay,
    /// Whether the credit has reached its cap.
    at_cap: u8,
    /// Labels given since the last refresh, and how many may be before the next.
    earned: u16,
    refresh_after: u16,
    /// The latest audit, which is not yet in `charges`. Most are refunded before the next sample,
    /// and then cost no work at all.
    deferred: Audit,
    /// No account's rate is higher than this step's.
    step: u8,
    /// Levels below this are safe.
    safe_levels: u8,
}

impl Ledger {
    pub(super) fn open(parameters: &Parameters) -> Self {
        let mut ledger = Self::zeroed();
        ledger.step = ACCOUNTS[0].0;
        if parameters.promise == Promise::Sure {
            ledger.charges = ACCOUNTS.map(|(_, share)| {
                ((parameters.log_inverse_delta + Log2Q8::from(share) * OCTAVE) as u64)
                    << (FRACTION_BITS - 8)
            });
        }
        ledger
    }

    /// The audit to toss a coin for, or `None` if the sample must be asked.
    pub(super) fn propose_audit(&mut self, parameters: &Parameters, risk: Risk) -> Option<Audit> {
        if self.deferred != Audit::NONE {
            self.update_charges(parameters, self.deferred, u64::saturating_add);
            self.deferred = Audit::NONE;
        }
        if self.earned >= self.refresh_after {
            self.refresh(parameters);
        }
        let highest = self.safe_levels.checked_sub(1)?;
        let level = self.policy.level(parameters.promise, risk)?.min(highest);
        Some(Audit { level, step: self.step })
    }

    /// One more sample has a label.
    pub(super) fn earn(&mut self) {
        self.earned = self.earned.saturating_add(1);
    }

    /// An answer came after `age` more samples.
    pub(super) fn record_delay(&mut self, age: u32) {
        self.delay.update(age);
    }

    /// Charges the audit just proposed, whose coin has come up "ask".
    pub(super) fn charge(&mut self, audit: Audit) {
        self.deferred = audit;
    }

    /// Takes back the charge for an audit. Equal audits have equal charges, so any of them will do.
    pub(super) fn refund(&mut self, parameters: &Parameters, audit: Audit) {
        if audit == self.deferred {
            self.deferred = Audit::NONE;
        } else if audit != Audit::NONE {
            self.update_charges(parameters, audit, u64::saturating_sub);
        }
    }

    fn update_charges(
        &mut self,
        parameters: &Parameters,
        audit: Audit,
        apply: fn(u64, u64) -> u64,
    ) {
        match parameters.promise {
            Promise::Sure => {
                for (total, (first, _)) in self.charges.iter_mut().zip(ACCOUNTS) {
                    *total = apply(*total, grid::charge(audit.level, audit.step.max(first)));
                }
            }
            Promise::Average => {
                self.charges[0] = apply(self.charges[0], parameters.reliability.debit(audit.level));
            }
        }
        self.refresh_after = 0;
    }

    /// Brings the allowance up to date, and works out what is safe until the next charge.
    #[inline(never)]
    fn refresh(&mut self, parameters: &Parameters) {
        if self.at_cap == 0 {
            let earnings = u64::from(self.earned) * u64::from(parameters.earning);
            self.allowance = self.allowance.saturating_add(earnings).min(ALLOWANCE_LIMIT);
        }
        let (safe_levels, policy) = match parameters.promise {
            Promise::Sure => self.refresh_sure(parameters),
            Promise::Average => self.refresh_average(parameters),
        };
        self.safe_levels = safe_levels.clamp(0, i32::from(grid::MAX_LEVEL) + 1) as u8;
        self.refresh_after = policy.refresh_interval(parameters.log_epsilon());
        (self.policy, self.earned) = (policy, 0);
    }

    /// Solvent means that the debits would stay within the allowance even after a catch.
    fn refresh_average(&mut self, parameters: &Parameters) -> (i32, Policy) {
        let credit = self.allowance.saturating_sub(self.charges[0]);
        let log_credit = log_labels(credit);
        let even = log_labels(parameters.reliability.debit(grid::EVEN_LEVEL));
        let mut levels =
            (log_credit - even - self.delay.margin()) / GRID_UNIT + i32::from(grid::EVEN_LEVEL) + 1;
        levels = levels.clamp(0, i32::from(grid::MAX_LEVEL) + 1);
        while levels > 0 && parameters.reliability.debit(levels as u8 - 1) > credit {
            levels -= 1;
        }
        self.at_cap = (credit >> FRACTION_BITS >= CREDIT_CAP.into()).into();
        let allowance = log_labels(self.allowance);
        (levels, Policy::average(parameters.log_epsilon(), log_credit, allowance))
    }

    /// Solvent means that the [wealth](Self::wealth) is one or more.
    fn refresh_sure(&mut self, parameters: &Parameters) -> (i32, Policy) {
        let mut wealth = self.wealth(parameters, self.step);
        while self.step < grid::MAX_STEP {
            let wanted = policy::wealth_to_lower_rate(self.step + 1, log_labels(self.allowance));
            // A lower rate never gives more wealth, so it is tried only if there is enough.
            let lowered = (wealth.total >= wanted).then(|| self.wealth(parameters, self.step + 1));
            let Some(lowered) = lowered.filter(|lowered| lowered.total >= wanted) else { break };
            (self.step, wealth) = (self.step + 1, lowered);
        }
        self.at_cap = wealth.at_cap.into();
        let policy = Policy::sure(parameters.log_epsilon(), &wealth, self.step);
        let levels = policy::affordable_levels(&wealth, self.step, self.delay);
        let finite = grid::max_level_at(self.step) + 1;
        (if wealth.total >= ONE { levels.min(finite) } else { 0 }, policy)
    }

    /// Σ 2^(rate · allowance − charges) over the accounts, with no rate higher than `step`'s.
    fn wealth(&self, parameters: &Parameters, step: u8) -> Wealth {
        let mut wealth = Wealth::default();
        let (mut last_step, mut gain, mut rate) = (0, 0i64, 0);
        for (&charges, (first, _)) in self.charges.iter().zip(ACCOUNTS) {
            let own = step.max(first);
            if own != last_step {
                rate = parameters.reliability.rate(own);
                gain = ((u128::from(self.allowance) * u128::from(rate)) >> 30) as i64;
                last_step = own;
            }
            let balance = gain.saturating_sub_unsigned(charges) >> (FRACTION_BITS - 8);
            let balance = balance.clamp(i16::MIN.into(), 1 << 24) as Log2Q8;
            // Most accounts have a balance so low that they add nothing.
            if balance > -17 * OCTAVE {
                let rate_gap = Log2Q8::from(own - step) * GRID_UNIT;
                wealth.total += fixed::exp2(balance);
                wealth.rate_weighted += fixed::exp2(balance.min(12 * OCTAVE) - rate_gap);
            }
            wealth.at_cap |= balance >= (((rate >> 10) * CREDIT_CAP) >> 12) as Log2Q8;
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
