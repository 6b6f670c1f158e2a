//! The chance with which each guess is audited. Nothing here bears on the promise, only on the number of questions.
//!
//! Samples whose risk is above a threshold are always asked, and the threshold rises with the
//! credit. Below it, the lower the risk, the rarer the audit.

use bytemuck::{Pod, Zeroable};

use super::grid::{self, EVEN_LEVEL, GRID_UNIT};
use crate::{
    Promise,
    fitted::fitted,
    fixed::{self, Log2Q8, OCTAVE, ONE, q8, scale},
    predictor::Risk,
};

/// The log of the allowance beyond which the credit no longer grows with it, because of its cap.
const ALLOWANCE_AT_CAP: Log2Q8 = 14 * OCTAVE;

/// The sure promise's accounts, each worth 2^(rate · allowance − charges), in [`ONE`]s.
#[derive(Clone, Copy, Default)]
pub(super) struct Wealth {
    /// Their sum.
    pub(super) total: u32,
    /// The same with each weighted by its rate, relative to the highest.
    pub(super) rate_weighted: u32,
    /// Whether any has reached the credit cap.
    pub(super) at_cap: bool,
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

    /// The log of the spare credit over the most that one audit may take. An audit that took it all
    /// would force every sample to be asked until its answer came.
    pub(super) fn margin(self) -> Log2Q8 {
        Log2Q8::from(self.0) * GRID_UNIT / 4
    }
}

/// What the last refresh of the ledger means for each sample until the next.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Policy {
    /// The log of the risk from which a sample is always asked.
    threshold: i16,
    /// The log of the accounts' mean rate.
    rate: i16,
    /// The log of the credit, in labels.
    credit: i16,
}

impl Policy {
    pub(super) fn average(epsilon: Log2Q8, credit: Log2Q8, allowance: Log2Q8) -> Self {
        let relative_credit = credit
            - scale(allowance.clamp(0, ALLOWANCE_AT_CAP), fitted!(AVERAGE_ALLOWANCE_EXPONENT));
        let threshold = fitted!(AVERAGE_THRESHOLD)
            + scale(epsilon, fitted!(AVERAGE_EPSILON_EXPONENT))
            + scale(relative_credit, fitted!(AVERAGE_CREDIT_EXPONENT));
        Self { threshold: threshold as i16, rate: 0, credit: credit as i16 }
    }

    pub(super) fn sure(epsilon: Log2Q8, wealth: &Wealth, step: u8) -> Self {
        let bits = fixed::log2_q16(wealth.total);
        let rate = fixed::log2_q16(wealth.rate_weighted) - bits - Log2Q8::from(step) * GRID_UNIT;
        Self {
            threshold: (fitted!(SURE_THRESHOLD)
                + epsilon
                + scale(bits, fitted!(SURE_WEALTH_EXPONENT))) as i16,
            rate: rate as i16,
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
        (level >= 0).then_some(level.min(grid::MAX_LEVEL.into()) as u8)
    }
}

/// How many levels leave the accounts solvent even after a catch. At a higher one, a catch
/// could force thousands of questions in a row.
pub(super) fn affordable_levels(wealth: &Wealth, step: u8, delay: AnswerDelay) -> i32 {
    let spare = fixed::log2(wealth.total.saturating_sub(ONE)) - fixed::log2(wealth.rate_weighted);
    (spare - delay.margin()).div_euclid(GRID_UNIT) + i32::from(step) + i32::from(EVEN_LEVEL) + 1
}

/// The wealth that must be left after lowering the rate to `step`. A low rate allows rare audits but
/// needs more allowance to be solvent, so the best one falls with a power of the allowance.
pub(super) fn wealth_to_lower_rate(step: u8, allowance: Log2Q8) -> u32 {
    let relative_rate =
        scale(allowance, fitted!(SURE_RESERVE_ALLOWANCE_EXPONENT)) - Log2Q8::from(step) * GRID_UNIT;
    fixed::exp2(
        (fitted!(SURE_RESERVE) - scale(relative_rate, fitted!(SURE_RESERVE_RATE_EXPONENT)))
            .max(fitted!(SURE_RESERVE_MIN)),
    )
}
