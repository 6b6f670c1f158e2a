//! How boldly to infer. Nothing here bears on the promise, only on the number of questions.
//!
//! Credit has a price: samples whose risk is above a threshold are always asked, and the threshold
//! rises with the credit. Below it, the safer the guess, the rarer the audit. The constants were
//! fitted to a dozen data sets at once; `docs/methods.md` says how.

use bytemuck::{Pod, Zeroable};

use super::grid::{self, EVEN, NOTCH};
use crate::{
    Promise,
    fixed::{self, Log, OCTAVE, ONE, q8, scale},
    predictor::Risk,
};

/// Average: the threshold is ε · 2^BASE · (credit / allowance^AGE)^GAIN.
const AVERAGE_BASE: i32 = q8(1.6);
const AVERAGE_AGE: i32 = q8(0.42);
const AVERAGE_GAIN: i32 = q8(0.7);
/// Average: the chance of asking is (risk / threshold)^STEEPNESS.
const AVERAGE_STEEPNESS: i32 = q8(1.8);
/// Sure: the threshold is ε · 2^BASE · wealth^GAIN.
const SURE_BASE: i32 = q8(-0.3);
const SURE_GAIN: i32 = q8(1.0);
/// Sure: how much a catch's charge grows with the odds against asking.
const SURE_CURVATURE: i32 = q8(-0.6);
/// Sure: the log of the wealth to keep is BASE − GAIN · log(rate · allowance^AGE), or LEAST.
const RESERVE_BASE: i32 = q8(1.4);
const RESERVE_GAIN: i32 = q8(1.3);
const RESERVE_AGE: i32 = q8(0.54);
const RESERVE_LEAST: i32 = q8(1.3);

/// The credit cap stops the credit from growing with the allowance beyond this.
const MATURE: Log = 14 * OCTAVE;

/// The state of the sure promise's accounts, in [`ONE`]s.
#[derive(Clone, Copy, Default)]
pub(super) struct Wealth {
    /// The sum of their wealth.
    pub(super) total: u32,
    /// The same with each weighted by its rate, relative to the fastest.
    pub(super) exposed: u32,
    /// Whether any has reached the credit cap.
    pub(super) rich: bool,
}

/// What the last review of the ledger means for each sample until the next.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Plan {
    /// The log of the risk from which a sample is always asked.
    threshold: i16,
    /// The log of the accounts' mean rate.
    rate: i16,
    /// The log of the credit, in labels.
    credit: i16,
    rich: u16,
}

impl Plan {
    pub(super) fn average(epsilon: Log, credit: Log, allowance: Log, rich: bool) -> Self {
        let plenty = credit - scale(allowance.clamp(0, MATURE), AVERAGE_AGE);
        let threshold = epsilon + AVERAGE_BASE + scale(plenty, AVERAGE_GAIN);
        Self { threshold: threshold as i16, rate: 0, credit: credit as i16, rich: rich.into() }
    }

    pub(super) fn sure(epsilon: Log, wealth: &Wealth, step: u8) -> Self {
        let bits = fixed::log2_q16(wealth.total);
        let rate = fixed::log2_q16(wealth.exposed) - bits - Log::from(step) * NOTCH;
        Self {
            threshold: (epsilon + SURE_BASE + scale(bits, SURE_GAIN)) as i16,
            rate: rate as i16,
            credit: (fixed::log2(bits.max(0) as u32) - q8(8.5) - rate) as i16,
            rich: wealth.rich.into(),
        }
    }

    /// Whether the credit has reached its cap.
    pub(super) fn is_rich(&self) -> bool {
        self.rich != 0
    }

    /// After how many labels the credit will have grown by a sixteenth.
    pub(super) fn lifetime(&self, epsilon: Log) -> u16 {
        let labels = fixed::exp2(Log::from(self.credit) - epsilon - 4 * OCTAVE) / ONE;
        labels.clamp(4, 128) as u16
    }

    /// The level that suits `risk`, or `None` to ask.
    pub(super) fn level(&self, promise: Promise, risk: Risk) -> Option<u8> {
        let safety = Log::from(self.threshold) - risk.log();
        let rarity = match promise {
            Promise::Average => scale(safety, AVERAGE_STEEPNESS),
            // With x = risk / threshold, p = √(λx / 2(1 − x)) minimises questions plus priced charges.
            Promise::Sure => {
                (grid::odds_against(safety)? - Log::from(self.rate) - SURE_CURVATURE) / 2
            }
        };
        let level = grid::odds_against(rarity)? / NOTCH + Log::from(EVEN);
        (level >= 0).then_some(level.min(grid::BOLDEST.into()) as u8)
    }
}

/// How many levels leave the accounts solvent even after a catch. Any bolder, and one catch could
/// force thousands of questions in a row.
pub(super) fn affordable_levels(wealth: &Wealth, step: u8) -> i32 {
    let spare = fixed::log2(wealth.total.saturating_sub(ONE)) - fixed::log2(wealth.exposed);
    spare.div_euclid(NOTCH) + i32::from(step) + i32::from(EVEN) + 1
}

/// The wealth that must be left after slowing to `step`. A slow rate allows rare audits but ties up
/// allowance, so the best one falls roughly with the square root of the allowance.
pub(super) fn wealth_to_slow_down(step: u8, allowance: Log) -> u32 {
    let haste = scale(allowance, RESERVE_AGE) - Log::from(step) * NOTCH;
    fixed::exp2((RESERVE_BASE - scale(haste, RESERVE_GAIN)).max(RESERVE_LEAST))
}
