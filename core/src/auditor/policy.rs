//! The chance with which each guess is audited. Nothing here bears on the promise, only on the number of questions.
//!
//! Samples whose risk is above a threshold are always asked, and the threshold rises with the
//! credit. Below it, the lower the risk, the rarer the audit.

use bytemuck::{Pod, Zeroable};

use super::{
    grid::{self, EVEN_LEVEL, GRID_UNIT},
    pace::Pace,
};
use crate::{
    Promise, Tally,
    fitted::fitted,
    fixed::{self, Log2Q8, OCTAVE, ONE, q8, scale},
    predictor::Risk,
};

/// The log of the allowance beyond which the credit no longer grows with it, because of its cap.
const ALLOWANCE_AT_CAP: Log2Q8 = 14 * OCTAVE;

/// How a ledger gets its allowance, which decides how freely it is spent.
#[derive(Clone, Copy)]
pub(super) enum Income {
    /// From every label.
    Steady,
    /// In advance, until the horizon.
    Advanced(Pace),
    /// From the labels of one class, which may be long in coming.
    Class(ClassIncome),
}

/// The logs of a protected class's allowance, and of the samples for each of its labels.
#[derive(Clone, Copy)]
pub(super) struct ClassIncome {
    pub(super) allowance: Log2Q8,
    pub(super) rarity: Log2Q8,
}

impl ClassIncome {
    /// A linear function of both, which is `base` at 2⁵ of each.
    fn weigh(self, base: Log2Q8, allowance: i32, rarity: i32) -> Log2Q8 {
        let centred = |log: Log2Q8| log.clamp(0, 10 * OCTAVE) - 5 * OCTAVE;
        base + scale(centred(self.allowance), allowance) + scale(centred(self.rarity), rarity)
    }
}

/// The sure promise's accounts, each worth 2^(rate · allowance − charges), in [`ONE`]s.
#[derive(Clone, Copy, Default)]
pub(super) struct Wealth {
    /// Their sum.
    pub(super) total: u32,
    /// The same with each weighted by its rate, relative to the highest.
    pub(super) rate_weighted: u32,
    /// The log of their sum, which unlike `total` has no ceiling. It is needed only under a horizon.
    pub(super) bits: Log2Q8,
    /// The log of the highest rate, in bits for each label. The same holds.
    pub(super) log_rate: Log2Q8,
    /// Whether any has reached the credit cap.
    pub(super) at_cap: bool,
}

impl Wealth {
    /// The log of the accounts' mean rate over the highest.
    fn relative_rate(&self) -> Log2Q8 {
        fixed::log2(self.rate_weighted) - fixed::log2(self.total)
    }

    /// The log of the wrong labels that could still be paid for.
    fn credit(&self) -> Log2Q8 {
        fixed::log2(self.bits.max(0) as u32) - q8(8.0) - self.log_rate - self.relative_rate()
    }
}

/// How late answers come: a running mean of the log of their age in samples, in grid units.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct AnswerDelay(u8);

impl AnswerDelay {
    /// Counts an answer that came after `age` more samples.
    pub(super) fn update(&mut self, age: u32) {
        let log_age = if age == 0 { 0 } else { fixed::log2(age.min(255) + 1) / GRID_UNIT };
        let gap = log_age - i32::from(self.0);
        self.0 = (i32::from(self.0) + gap / 8 + gap.signum()) as u8;
    }

    fn log(self) -> Log2Q8 {
        Log2Q8::from(self.0) * GRID_UNIT
    }

    /// The log of the spare credit over the most that one audit may take. An audit that took it all
    /// would force every sample to be asked until its answer came.
    fn margin(self, exponent: i32) -> Log2Q8 {
        scale(self.log(), exponent)
    }
}

/// What the last refresh of the ledger means for each sample until the next.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Policy {
    /// The log of the risk from which a sample is always asked.
    threshold: i16,
    /// The log of the accounts' mean rate, less twice a fitted offset.
    rate: i16,
    /// The log of the credit, in labels, with a fitted offset.
    credit: i16,
}

impl Policy {
    #[inline(always)]
    pub(super) fn average(
        epsilon: Log2Q8,
        credit: Log2Q8,
        allowance: Log2Q8,
        income: Income,
    ) -> Self {
        let relative_credit = credit
            - scale(allowance.clamp(0, ALLOWANCE_AT_CAP), fitted!(AVERAGE_ALLOWANCE_EXPONENT));
        let steady = fitted!(AVERAGE_THRESHOLD)
            + scale(epsilon, fitted!(AVERAGE_EPSILON_EXPONENT))
            + scale(relative_credit, fitted!(AVERAGE_CREDIT_EXPONENT));
        let (threshold, boldness) = match income {
            Income::Steady => (steady, 0),
            Income::Advanced(pace) => {
                (epsilon + pace.average_threshold(credit), pace.average_odds())
            }
            Income::Class(class) => (
                steady
                    + class.weigh(
                        fitted!(PROTECT_AVERAGE_THRESHOLD),
                        fitted!(PROTECT_AVERAGE_SIZE),
                        fitted!(PROTECT_AVERAGE_RARITY),
                    ),
                fitted!(PROTECT_AVERAGE_ODDS),
            ),
        };
        Self { threshold: threshold as i16, rate: 0, credit: (credit + boldness) as i16 }
    }

    #[inline(always)]
    pub(super) fn sure(
        epsilon: Log2Q8,
        wealth: &Wealth,
        step: u8,
        delay: AnswerDelay,
        income: Income,
    ) -> Self {
        let bits = fixed::log2_q16(wealth.total);
        let rate = wealth.relative_rate() - Log2Q8::from(step) * GRID_UNIT;
        let (threshold, boldness) = match income {
            Income::Steady => (
                fitted!(SURE_THRESHOLD) + scale(bits, fitted!(SURE_WEALTH_EXPONENT))
                    - scale(delay.log(), fitted!(SURE_DELAY_EXPONENT)),
                fitted!(SURE_ODDS),
            ),
            Income::Advanced(pace) => {
                (pace.sure_threshold(wealth.credit()), fitted!(HORIZON_SURE_ODDS))
            }
            Income::Class(class) => (
                class.weigh(
                    fitted!(PROTECT_SURE_THRESHOLD),
                    fitted!(PROTECT_SURE_SIZE),
                    fitted!(PROTECT_SURE_RARITY),
                ) + scale(bits, fitted!(PROTECT_SURE_WEALTH_EXPONENT)),
                fitted!(PROTECT_SURE_ODDS),
            ),
        };
        Self {
            threshold: (epsilon + threshold) as i16,
            rate: (rate - 2 * boldness) as i16,
            credit: (fixed::log2(bits.max(0) as u32) - q8(8.5) - rate) as i16,
        }
    }

    /// After how many labels the credit will have grown by 3%.
    pub(super) fn refresh_interval(&self, epsilon: Log2Q8) -> u16 {
        let labels = fixed::exp2(Log2Q8::from(self.credit) - epsilon - 5 * OCTAVE) / ONE;
        labels.clamp(16, 128) as u16
    }

    /// The level that suits `risk`, or `None` to ask.
    pub(super) fn level(&self, promise: Promise, risk: Risk) -> Option<u8> {
        let headroom = Log2Q8::from(self.threshold) - risk.log();
        let odds = match promise {
            Promise::Average => {
                let affordable =
                    Log2Q8::from(self.credit) - fitted!(AVERAGE_DEBIT_MARGIN) - risk.log() / 2;
                grid::odds_against(scale(headroom, fitted!(AVERAGE_RISK_EXPONENT)))?.min(affordable)
            }
            // With x = risk / threshold, p = √(λx / (1 − x)) about minimises the questions
            // plus the expected charges, weighted by the threshold.
            Promise::Sure => {
                grid::odds_against((grid::odds_against(headroom)? - Log2Q8::from(self.rate)) / 2)?
            }
        };
        let level = odds / GRID_UNIT + Log2Q8::from(EVEN_LEVEL);
        (level >= 0).then_some(level.min(u8::MAX.into()) as u8)
    }

    /// How many levels to use, given the log of the share of questions whose answer is `missing`.
    ///
    /// Such an audit stays charged, however safe its guess was. A steady income makes up for that in
    /// time. Without one, a few of them at a low chance would use up all the credit.
    pub(super) fn levels_despite(&self, promise: Promise, missing: Log2Q8) -> i32 {
        let least_risk = Risk::from_log(missing + fitted!(MISSING_RISK));
        self.level(promise, least_risk).map_or(0, |level| i32::from(level) + 1)
    }
}

/// The log of the share of the questions that went unanswered, if any did. Where samples
/// join, those are the questions at a change of class, and say little of the audits.
#[inline(always)]
pub(super) fn share_missing(tally: &Tally) -> Option<Log2Q8> {
    let asked = tally.asked.saturating_add(32);
    (tally.missing > 0 && tally.joined() == 0)
        .then(|| fixed::log2_count(tally.missing) - fixed::log2_count(asked))
}

/// How many levels leave the accounts solvent even after a catch. At a higher one, a catch
/// could force thousands of questions in a row. Without a steady income, more than that is kept.
#[inline(always)]
pub(super) fn affordable_levels(
    wealth: &Wealth,
    step: u8,
    delay: AnswerDelay,
    income: Income,
) -> i32 {
    let at_stake = |bits: Log2Q8, share| {
        let stake = fixed::exp2(scale(bits.clamp(0, 32 * OCTAVE), share).min(8 * OCTAVE));
        fixed::log2(stake.saturating_sub(ONE)) - fixed::log2(stake) - wealth.relative_rate()
    };
    let spare = match income {
        Income::Steady => {
            fixed::log2(wealth.total.saturating_sub(ONE)) - fixed::log2(wealth.rate_weighted)
        }
        Income::Advanced(_) => at_stake(wealth.bits, fitted!(HORIZON_SURE_STAKE)),
        Income::Class(_) => at_stake(wealth.bits, fitted!(PROTECT_SURE_STAKE)),
    };
    let stake = spare - delay.margin(fitted!(SURE_DELAY_MARGIN_EXPONENT));
    stake.div_euclid(GRID_UNIT) + i32::from(step) + i32::from(EVEN_LEVEL) + 1
}

/// The log of the most that a catch may debit under the average promise.
#[inline(always)]
pub(super) fn affordable_debit(credit: Log2Q8, delay: AnswerDelay, income: Income) -> Log2Q8 {
    let margin = match income {
        Income::Steady => 0,
        Income::Advanced(_) => fitted!(HORIZON_AVERAGE_MARGIN),
        Income::Class(_) => fitted!(PROTECT_AVERAGE_MARGIN),
    };
    credit - margin - delay.margin(fitted!(AVERAGE_DELAY_MARGIN_EXPONENT))
}

/// Whether to lower the rate to that of `step`, if it would leave this `wealth`.
#[inline(always)]
pub(super) fn affords_rate(
    step: u8,
    wealth: &Wealth,
    allowance: Log2Q8,
    delay: AnswerDelay,
    income: Income,
) -> bool {
    match income {
        Income::Steady => wealth.total >= wealth_to_lower_rate(step, allowance, delay),
        Income::Advanced(pace) => {
            wealth.bits >= fitted!(HORIZON_RESERVE) && pace.affords(step, wealth.credit())
        }
        Income::Class(class) => {
            let wanted = class.weigh(
                fitted!(PROTECT_RESERVE),
                fitted!(PROTECT_RESERVE_SIZE),
                fitted!(PROTECT_RESERVE_RARITY),
            );
            wealth.bits
                >= wanted.max(OCTAVE / 2) + scale(delay.log(), fitted!(PROTECT_RESERVE_DELAY))
        }
    }
}

/// The wealth that must be left after lowering the rate to `step`. A low rate allows rare audits but
/// needs more allowance to be solvent, so the best one falls with a power of the allowance.
fn wealth_to_lower_rate(step: u8, allowance: Log2Q8, delay: AnswerDelay) -> u32 {
    let relative_rate =
        scale(allowance, fitted!(SURE_RESERVE_ALLOWANCE_EXPONENT)) - Log2Q8::from(step) * GRID_UNIT;
    fixed::exp2(
        (fitted!(SURE_RESERVE) - scale(relative_rate, fitted!(SURE_RESERVE_RATE_EXPONENT)))
            .max(fitted!(SURE_RESERVE_MIN))
            + scale(delay.log(), fitted!(SURE_RESERVE_DELAY_EXPONENT)),
    )
}
