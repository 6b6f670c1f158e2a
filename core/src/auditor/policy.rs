//! How boldly to infer. Nothing here bears on the promise, only on the number of questions.
//!
//! Credit has a price: samples whose risk is above a threshold are always asked, and the threshold
//! rises with the credit. Below it, the safer the guess, the rarer the audit. `docs/methods.md`
//! says how the constants were fitted.

use bytemuck::{Pod, Zeroable};

use super::grid::{self, EVEN, NOTCH};
use crate::{
    Promise,
    fixed::{self, Log2Q8, OCTAVE, ONE, q8, scale},
    predictor::Risk,
};

/// Average: the threshold is 2^BASE · ε^LENIENCE · (credit / allowance^AGE)^GAIN.
const AVERAGE_BASE: i32 = q8(-0.04);
const AVERAGE_LENIENCE: i32 = q8(0.75);
const AVERAGE_AGE: i32 = q8(0.31);
const AVERAGE_GAIN: i32 = q8(0.75);
/// Average: the chance of asking is (risk / threshold)^STEEPNESS.
const AVERAGE_STEEPNESS: i32 = q8(2.04);
/// Average: a catch may debit at most the credit over 2^CAUTION · √risk.
const AVERAGE_CAUTION: i32 = q8(2.84);
/// Sure: the threshold is 2^BASE · ε · wealth^GAIN.
const SURE_BASE: i32 = q8(0.14);
const SURE_GAIN: i32 = q8(1.11);
/// Sure: the log of the wealth to keep is BASE − GAIN · log(rate · allowance^AGE), or LEAST.
const RESERVE_BASE: i32 = q8(1.07);
const RESERVE_GAIN: i32 = q8(0.81);
const RESERVE_AGE: i32 = q8(0.4);
const RESERVE_LEAST: i32 = q8(1.09);

/// The credit cap stops the credit from growing with the allowance beyond this.
const MATURE: Log2Q8 = 14 * OCTAVE;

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

/// How late answers come: a running mean of the log of their age in samples, in notches.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Lag(u8);

impl Lag {
    /// Counts an answer that came after `age` more samples.
    pub(super) fn update(&mut self, age: u32) {
        let notches = if age == 0 { 0 } else { fixed::log2(age.min(255) + 1) / NOTCH };
        let gap = notches - i32::from(self.0);
        self.0 = (i32::from(self.0) + gap / 8 + gap.signum()) as u8;
    }

    /// The log of the spare credit over the most that one audit may take. An audit that took it all
    /// would force every sample to be asked until its answer came.
    pub(super) fn caution(self) -> Log2Q8 {
        Log2Q8::from(self.0) * NOTCH / 4
    }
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
}

impl Plan {
    pub(super) fn average(epsilon: Log2Q8, credit: Log2Q8, allowance: Log2Q8) -> Self {
        let plenty = credit - scale(allowance.clamp(0, MATURE), AVERAGE_AGE);
        let threshold =
            AVERAGE_BASE + scale(epsilon, AVERAGE_LENIENCE) + scale(plenty, AVERAGE_GAIN);
        Self { threshold: threshold as i16, rate: 0, credit: credit as i16 }
    }

    pub(super) fn sure(epsilon: Log2Q8, wealth: &Wealth, step: u8) -> Self {
        let bits = fixed::log2_q16(wealth.total);
        let rate = fixed::log2_q16(wealth.exposed) - bits - Log2Q8::from(step) * NOTCH;
        Self {
            threshold: (SURE_BASE + epsilon + scale(bits, SURE_GAIN)) as i16,
            rate: rate as i16,
            credit: (fixed::log2(bits.max(0) as u32) - q8(8.5) - rate) as i16,
        }
    }

    /// After how many labels the credit will have grown by 3%.
    pub(super) fn lifetime(&self, epsilon: Log2Q8) -> u16 {
        let labels = fixed::exp2(Log2Q8::from(self.credit) - epsilon - 5 * OCTAVE) / ONE;
        labels.clamp(16, 128) as u16
    }

    /// The level that suits `risk`, or `None` to ask.
    pub(super) fn level(&self, promise: Promise, risk: Risk) -> Option<u8> {
        let safety = Log2Q8::from(self.threshold) - risk.log();
        let odds = match promise {
            Promise::Average => {
                let affordable = Log2Q8::from(self.credit) - AVERAGE_CAUTION - risk.log() / 2;
                grid::odds_against(scale(safety, AVERAGE_STEEPNESS))?.min(affordable)
            }
            // With x = risk / threshold, p = √(λx / (1 − x)) about minimises questions plus priced
            // charges.
            Promise::Sure => {
                grid::odds_against((grid::odds_against(safety)? - Log2Q8::from(self.rate)) / 2)?
            }
        };
        let level = odds / NOTCH + Log2Q8::from(EVEN);
        (level >= 0).then_some(level.min(grid::BOLDEST.into()) as u8)
    }
}

/// How many levels leave the accounts solvent even after a catch. Any bolder, and one catch could
/// force thousands of questions in a row.
pub(super) fn affordable_levels(wealth: &Wealth, step: u8, lag: Lag) -> i32 {
    let spare = fixed::log2(wealth.total.saturating_sub(ONE)) - fixed::log2(wealth.exposed);
    (spare - lag.caution()).div_euclid(NOTCH) + i32::from(step) + i32::from(EVEN) + 1
}

/// The wealth that must be left after slowing to `step`. A slow rate allows rare audits but ties up
/// allowance, so the best one falls with a power of the allowance.
pub(super) fn wealth_to_slow_down(step: u8, allowance: Log2Q8) -> u32 {
    let haste = scale(allowance, RESERVE_AGE) - Log2Q8::from(step) * NOTCH;
    fixed::exp2((RESERVE_BASE - scale(haste, RESERVE_GAIN)).max(RESERVE_LEAST))
}
