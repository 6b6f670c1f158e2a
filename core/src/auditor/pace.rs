//! How a horizon's allowance is spread over the labels that are still to come. Like `policy.rs`, it
//! bears only on the number of questions.
//!
//! The whole allowance is there from the start, and nothing more is earned before the horizon. So the
//! risk threshold follows the credit for each label left. Catches are rare and the credit is noisy,
//! so it also follows how often answers have proved the predictor wrong.

use super::grid::GRID_UNIT;
use crate::{
    Tally,
    fitted::fitted,
    fixed::{self, Log2Q8, OCTAVE, scale},
};

/// The allowance for which the constants are stated: 2¹⁰ wrong labels.
const TYPICAL: Log2Q8 = 10 * OCTAVE;

#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// The log of the whole allowance, over the [`TYPICAL`] one.
    size: Log2Q8,
    /// The log of the part that falls to the labels left.
    left: Log2Q8,
    /// The log of the share of the samples that were caught wrong or count as such, over ε.
    hardness: Log2Q8,
    /// The log of how many times more samples the predictor needs before it can be trusted.
    youth: Log2Q8,
}

impl Pace {
    /// Takes the logs of ε, of the whole allowance, of what the labels left would have earned, and of
    /// the share of the audits that stay charged because their answer is `missing`.
    pub(super) fn new(
        epsilon: Log2Q8,
        whole: Log2Q8,
        left: Log2Q8,
        tally: &Tally,
        missing: Option<Log2Q8>,
    ) -> Self {
        let samples = fixed::log2_count(tally.samples.saturating_add(8));
        let caught = fixed::log2_count(tally.caught.saturating_add(1)) - samples;
        let charged = missing.map_or(caught, |missing| {
            caught + fixed::log2_1p(missing + fitted!(MISSING_HARDNESS) - caught)
        });
        // The stream may go on, so a little is kept for the labels after the horizon.
        let kept = whole - fitted!(HORIZON_SLACK);
        Self {
            size: whole - TYPICAL,
            left: kept + fixed::log2_1p(left - kept),
            hardness: (charged - epsilon).clamp(-8 * OCTAVE, 4 * OCTAVE),
            youth: (fitted!(HORIZON_WARM_UP) - samples).max(0),
        }
    }

    /// A linear function of the size, the hardness, the youth and the surplus, which is the log of
    /// the `credit` for each label left, over ε.
    fn weigh(self, credit: Log2Q8, [base, size, hardness, youth, surplus]: [i32; 5]) -> Log2Q8 {
        let sum = base + scale(self.size, size)
            - scale(self.hardness, hardness)
            - scale(self.youth, youth)
            + scale((credit - self.left).clamp(-8 * OCTAVE, 8 * OCTAVE), surplus);
        sum.clamp(-24 * OCTAVE, 24 * OCTAVE)
    }

    /// The log of the risk threshold over ε.
    pub(super) fn sure_threshold(self, credit: Log2Q8) -> Log2Q8 {
        let weights = [
            fitted!(HORIZON_SURE_THRESHOLD),
            fitted!(HORIZON_SURE_SIZE),
            fitted!(HORIZON_SURE_HARDNESS),
            fitted!(HORIZON_SURE_YOUTH),
            fitted!(HORIZON_SURE_SURPLUS),
        ];
        self.weigh(credit, weights)
    }

    pub(super) fn average_threshold(self, credit: Log2Q8) -> Log2Q8 {
        let weights = [
            fitted!(HORIZON_AVERAGE_THRESHOLD),
            fitted!(HORIZON_AVERAGE_SIZE),
            fitted!(HORIZON_AVERAGE_HARDNESS),
            fitted!(HORIZON_AVERAGE_YOUTH),
            fitted!(HORIZON_AVERAGE_SURPLUS),
        ];
        self.weigh(credit, weights)
    }

    /// The log of the factor by which the credit counts for more in the average promise's chances.
    pub(super) fn average_odds(self) -> Log2Q8 {
        let weights = [
            fitted!(HORIZON_AVERAGE_ODDS),
            fitted!(HORIZON_AVERAGE_ODDS_SIZE),
            fitted!(HORIZON_AVERAGE_ODDS_HARDNESS),
            fitted!(HORIZON_AVERAGE_ODDS_YOUTH),
            0,
        ];
        self.weigh(0, weights)
    }

    /// Whether the rate of `step` is worth the credit that it costs, which leaves `credit`. On an
    /// easy stream credit is cheap and audits are most of the questions, so the best rate is low.
    pub(super) fn affords(self, step: u8, credit: Log2Q8) -> bool {
        let weights = [
            fitted!(HORIZON_RATE),
            fitted!(HORIZON_RATE_SIZE),
            fitted!(HORIZON_RATE_HARDNESS),
            fitted!(HORIZON_RATE_YOUTH),
            fitted!(HORIZON_RATE_SURPLUS),
        ];
        Log2Q8::from(step) * GRID_UNIT <= self.weigh(credit, weights)
    }
}
