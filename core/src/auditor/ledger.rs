//! The allowance and the charges, which keep the promise. `docs/promise.md` has the proofs, which rest on four facts:
//!
//! 1. The allowance never exceeds ε max(n, N), for n labels given and a horizon of N.
//! 2. An audit is charged as if caught until an answer says otherwise.
//! 3. An account's rate never rises.
//! 4. A coin is tossed only while the ledger is *solvent*: the allowance covers the charges.
//!
//! Everything here is rounded towards asking. Which chance to use, among those that are safe, is
//! decided in `policy.rs`, and no choice made there can break the promise.

mod parameters;
mod reading;

use bytemuck::{Pod, Zeroable};
pub(super) use parameters::Parameters;

use super::{
    grid::{self, FRACTION_BITS, GRID_UNIT},
    pace::Pace,
    policy::{self, AnswerDelay, ClassIncome, Income, Policy, Wealth},
};
use crate::{
    Promise, Tally,
    fixed::{self, Log2Q8, OCTAVE, ONE},
    predictor::Risk,
};

/// The allowance stops growing while the credit covers this many wrong labels, or a horizon's if
/// that is more. This bounds a burst of errors after a long stretch without any.
const CREDIT_CAP: u32 = 1200;

/// The allowance stops here, at 5 · 10¹¹ labels, so that a saturated charge stays insolvent.
const ALLOWANCE_LIMIT: u64 = u64::MAX / 2;

/// The sure promise mixes several martingales, called accounts. These are the step of each one's
/// first rate, and −log₂ of its share of δ.
const ACCOUNTS: [(u8, u8); 5] = [(8, 1), (27, 2), (44, 3), (58, 4), (grid::MAX_STEP, 4)];

/// The ledger's flags: the credit has reached its cap, and the horizon's allowance was advanced.
const AT_CAP: u8 = 1;
const ADVANCED: u8 = 2;

/// One toss of the coin: all that its charge depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Audit {
    pub(super) level: u8,
    /// The step of the highest rate at the time. Zero stands for no audit.
    pub(super) step: u8,
}

impl Audit {
    /// A question that was certain to be asked, and so is never charged.
    pub(super) const NONE: Self = Self { level: 0, step: 0 };
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Ledger {
    /// What the labels have earned. It is the allowance, unless the horizon's is larger.
    earnings: u64,
    /// Sure: each account's charges in bits. Average: the first holds the debits, in labels.
    charges: [u64; ACCOUNTS.len()],
    policy: Policy,
    delay: AnswerDelay,
    flags: u8,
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
    /// A new ledger, with the allowance of its horizon in `advance` or without.
    pub(super) fn open(parameters: &Parameters, advance: bool) -> Self {
        let mut ledger = Self::zeroed();
        ledger.step = ACCOUNTS[0].0;
        ledger.flags = if advance && parameters.horizon > 0 { ADVANCED } else { 0 };
        if parameters.promise == Promise::Sure {
            ledger.charges = ACCOUNTS.map(|(_, share)| {
                let bits =
                    Log2Q8::from(parameters.log_inverse_delta) + Log2Q8::from(share) * OCTAVE;
                (bits as u64) << (FRACTION_BITS - 8)
            });
        }
        ledger
    }

    /// The audit to toss a coin for, or `None` if the sample must be asked. Without `EXTRAS`, the
    /// code for a horizon and for a class is left out.
    #[inline(always)]
    pub(super) fn propose_audit<const EXTRAS: bool>(
        &mut self,
        parameters: &Parameters,
        risk: Risk,
        tally: &Tally,
    ) -> Option<Audit> {
        self.enter_deferred(parameters);
        if self.earned >= self.refresh_after {
            self.refresh::<EXTRAS>(parameters, tally);
        }
        let highest = self.safe_levels.checked_sub(1)?;
        let level = self.policy.level(parameters.promise, risk)?.min(highest);
        Some(Audit { level, step: self.step })
    }

    /// So many more samples have a label.
    pub(super) fn earn(&mut self, labels: u32) {
        self.earned = self.earned.saturating_add(labels.min(u16::MAX.into()) as u16);
    }

    /// An answer came after `age` more samples.
    pub(super) fn record_delay(&mut self, age: u32) {
        self.delay.update(age);
    }

    /// Takes over what the `main` ledger has recorded of the answers' delay.
    pub(super) fn copy_delay(&mut self, main: &Self) {
        self.delay = main.delay;
    }

    /// Charges the audit just proposed, or one at a lower level, whose coin has come up "ask".
    pub(super) fn charge(&mut self, audit: Audit) {
        self.deferred = audit;
    }

    /// Settles an audit that was a catch, or was not, or lacks an answer. Returns the wrong labels
    /// that it is known to stand for.
    pub(super) fn settle(
        &mut self,
        parameters: &Parameters,
        audit: Audit,
        is_catch: Option<bool>,
    ) -> u64 {
        match is_catch {
            _ if audit == Audit::NONE => (),
            Some(true) => return parameters.reliability.debit(audit.level),
            None if !parameters.refunds_missing => (),
            // Equal audits have equal charges, so any of them will do.
            _ if audit == self.deferred => self.deferred = Audit::NONE,
            _ => self.update_charges(parameters, audit, true),
        }
        0
    }

    #[inline(always)]
    fn enter_deferred(&mut self, parameters: &Parameters) {
        if self.deferred != Audit::NONE {
            self.update_charges(parameters, self.deferred, false);
            self.deferred = Audit::NONE;
        }
    }

    #[inline(never)]
    fn update_charges(&mut self, parameters: &Parameters, audit: Audit, is_refund: bool) {
        let apply = |total: u64, amount| match is_refund {
            true => total.saturating_sub(amount),
            false => total.saturating_add(amount),
        };
        match parameters.promise {
            Promise::Sure => {
                for (total, &(first, _)) in self.charges.iter_mut().zip(&ACCOUNTS) {
                    *total = apply(*total, grid::charge(audit.level, audit.step.max(first)));
                }
            }
            Promise::Average => {
                self.charges[0] = apply(self.charges[0], parameters.reliability.debit(audit.level));
            }
        }
        self.refresh_after = 0;
    }

    /// Adds what the latest labels have earned.
    fn collect(&mut self, parameters: &Parameters) {
        if self.flags & AT_CAP == 0 {
            let earnings = u64::from(self.earned) * u64::from(parameters.earning);
            self.earnings = self.earnings.saturating_add(earnings).min(ALLOWANCE_LIMIT);
        }
        self.earned = 0;
    }

    /// How many wrong labels the promise allows, at most.
    fn allowance(&self, parameters: &Parameters) -> u64 {
        self.earnings.max(if self.flags & ADVANCED == 0 { 0 } else { parameters.advance() })
    }

    /// Brings the allowance up to date, and works out what is safe until the next charge.
    #[inline(never)]
    fn refresh<const EXTRAS: bool>(&mut self, parameters: &Parameters, tally: &Tally) {
        self.collect(parameters);
        let allowance = if EXTRAS { self.allowance(parameters) } else { self.earnings };
        let unearned = allowance - self.earnings;
        let missing = policy::share_missing(tally).filter(|_| !parameters.refunds_missing);
        let income = match EXTRAS {
            true if parameters.is_class => {
                let labels = log_labels(self.earnings.saturating_add(parameters.earning.into()))
                    - parameters.log_epsilon();
                let rarity = fixed::log2_count(tally.samples.saturating_add(32)) - labels;
                Income::Class(ClassIncome { allowance: log_labels(allowance), rarity })
            }
            true if unearned > 0 => Income::Advanced(Pace::new(
                parameters.log_epsilon(),
                log_labels(allowance),
                log_labels(unearned),
                tally,
                missing,
            )),
            _ => Income::Steady,
        };
        let extension = if EXTRAS { parameters.extension() } else { 0 };
        let (mut safe_levels, policy, at_cap) = match parameters.promise {
            Promise::Sure => self.refresh_sure::<EXTRAS>(parameters, allowance, extension, income),
            Promise::Average => self.refresh_average(parameters, allowance, extension, income),
        };
        if let Some(missing) = missing.filter(|_| !matches!(income, Income::Steady)) {
            safe_levels = safe_levels.min(policy.levels_despite(parameters.promise, missing));
        }
        self.flags = self.flags & ADVANCED | if at_cap && unearned == 0 { AT_CAP } else { 0 };
        self.safe_levels = safe_levels.clamp(0, i32::from(grid::MAX_LEVEL + extension) + 1) as u8;
        self.refresh_after = match income {
            Income::Class(_) => 1 + (self.earnings >> (FRACTION_BITS + 3)).min(64) as u16,
            _ => policy.refresh_interval(parameters.log_epsilon()),
        };
        self.policy = policy;
    }

    /// Solvent means that the debits would stay within the allowance even after a catch.
    #[inline(always)]
    fn refresh_average(
        &self,
        parameters: &Parameters,
        allowance: u64,
        extension: u8,
        income: Income,
    ) -> (i32, Policy, bool) {
        let credit = allowance.saturating_sub(self.charges[0]);
        let log_credit = log_labels(credit);
        let even = log_labels(parameters.reliability.debit(grid::EVEN_LEVEL));
        let odds = policy::affordable_debit(log_credit, self.delay, income) - even;
        let mut levels = odds / GRID_UNIT + i32::from(grid::EVEN_LEVEL) + 1;
        levels = levels.clamp(0, i32::from(grid::MAX_LEVEL + extension) + 1);
        while levels > 0 && parameters.reliability.debit(levels as u8 - 1) > credit {
            levels -= 1;
        }
        let at_cap = credit >> FRACTION_BITS >= CREDIT_CAP.into()
            && (extension == 0 || credit >= parameters.advance());
        (
            levels,
            Policy::average(parameters.log_epsilon(), log_credit, log_labels(allowance), income),
            at_cap,
        )
    }

    /// Solvent means that the [wealth](Self::wealth) is one or more.
    #[inline(always)]
    fn refresh_sure<const EXTRAS: bool>(
        &mut self,
        parameters: &Parameters,
        allowance: u64,
        extension: u8,
        income: Income,
    ) -> (i32, Policy, bool) {
        let mut wealth = self.wealth::<EXTRAS>(parameters, allowance, self.step);
        while self.step < grid::MAX_STEP + extension {
            let step = self.step + 1;
            let suffices = |it: &Wealth| {
                // A build for size then sees that the other incomes need no code.
                let income = if EXTRAS { income } else { Income::Steady };
                policy::affords_rate(step, it, log_labels(allowance), self.delay, income)
            };
            // A lower rate never gives more wealth, so it is tried only if there is enough.
            let lowered =
                suffices(&wealth).then(|| self.wealth::<EXTRAS>(parameters, allowance, step));
            let Some(lowered) = lowered.filter(suffices) else { break };
            (self.step, wealth) = (step, lowered);
        }
        let policy = Policy::sure(parameters.log_epsilon(), &wealth, self.step, self.delay, income);
        let levels = policy::affordable_levels(&wealth, self.step, self.delay, income);
        let finite = grid::max_level_at(self.step) + 1;
        (if wealth.total >= ONE { levels.min(finite) } else { 0 }, policy, wealth.at_cap)
    }

    /// Σ 2^(rate · allowance − charges) over the accounts, with no rate higher than `step`'s.
    fn wealth<const EXTRAS: bool>(
        &self,
        parameters: &Parameters,
        allowance: u64,
        step: u8,
    ) -> Wealth {
        let mut wealth = Wealth::default();
        if EXTRAS {
            wealth.bits = i16::MIN.into();
            wealth.log_rate = fixed::log2(parameters.reliability.rate(step)) - 30 * OCTAVE;
        }
        let (mut last_step, mut gain, mut rate) = (0, 0i64, 0);
        for (&charges, &(first, _)) in self.charges.iter().zip(&ACCOUNTS) {
            let own = step.max(first);
            if own != last_step {
                rate = parameters.reliability.rate(own);
                gain = ((u128::from(allowance) * u128::from(rate)) >> 30) as i64;
                last_step = own;
                if EXTRAS && own > grid::MAX_STEP {
                    // As the rate falls further the cap rises, and stays the same in bits.
                    rate = parameters.reliability.rate(grid::MAX_STEP);
                }
            }
            let balance = gain.saturating_sub_unsigned(charges) >> (FRACTION_BITS - 8);
            let balance = balance.clamp(i16::MIN.into(), 1 << 24) as Log2Q8;
            // Most accounts have a balance so low that they add nothing.
            if balance > -17 * OCTAVE {
                let rate_gap = Log2Q8::from(own - step) * GRID_UNIT;
                wealth.total += fixed::exp2(balance);
                wealth.rate_weighted += fixed::exp2(balance.min(12 * OCTAVE) - rate_gap);
                if EXTRAS {
                    wealth.bits = balance + fixed::log2_1p(wealth.bits - balance);
                }
            }
            wealth.at_cap |= balance >= (((rate >> 10) * CREDIT_CAP) >> 12) as Log2Q8;
        }
        wealth
    }
}

/// log₂ of an amount of labels, from 2⁻⁸ to 2²⁴.
fn log_labels(amount: u64) -> Log2Q8 {
    fixed::log2_count(amount >> (FRACTION_BITS - 8)) - 8 * OCTAVE
}

#[cfg(test)]
mod exact_tests;
