//! How a horizon's allowance is spread over the labels that are still to come. Like `policy.rs`, it
//! bears only on the number of questions.
//!
//! The whole allowance is there from the start, and nothing more is earned before the horizon. So the
//! risk threshold follows the credit for each label left, and no catch may take all of the credit.

use super::grid::GRID_UNIT;
use crate::{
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
}

impl Pace {
    /// Takes the logs of the whole allowance, and of what the labels left would have earned.
    pub(super) fn new(whole: Log2Q8, left: Log2Q8) -> Self {
        // The stream may go on, so a little is kept for the labels after the horizon.
        let kept = whole - fitted!(HORIZON_SLACK);
        Self { size: whole - TYPICAL, left: kept + fixed::log2_1p(left - kept) }
    }

    /// The share of the horizon that is left, in 256ths.
    fn share_left(self) -> i32 {
        fixed::chance((self.left - self.size - TYPICAL).min(0))
    }

    /// The log of the risk threshold over ε, from its fitted terms.
    fn threshold(
        self,
        credit: Log2Q8,
        [base, by_size, early, gain, gain_by_size]: [i32; 5],
    ) -> Log2Q8 {
        let surplus = (credit - self.left).clamp(-8 * OCTAVE, 8 * OCTAVE);
        let gain = (gain + scale(self.size, gain_by_size)).max(OCTAVE / 2);
        let prior = base + scale(self.size, by_size) - scale(self.share_left(), early);
        (prior + scale(surplus, gain)).clamp(-16 * OCTAVE, 16 * OCTAVE)
    }

    pub(super) fn sure_threshold(self, credit: Log2Q8) -> Log2Q8 {
        let terms = [
            fitted!(HORIZON_SURE_THRESHOLD),
            fitted!(HORIZON_SURE_SIZE_EXPONENT),
            fitted!(HORIZON_SURE_EARLY),
            fitted!(HORIZON_SURE_GAIN),
            fitted!(HORIZON_SURE_GAIN_SLOPE),
        ];
        self.threshold(credit, terms)
    }

    pub(super) fn average_threshold(self, credit: Log2Q8) -> Log2Q8 {
        let terms = [
            fitted!(HORIZON_AVERAGE_THRESHOLD),
            fitted!(HORIZON_AVERAGE_SIZE_EXPONENT),
            fitted!(HORIZON_AVERAGE_EARLY),
            fitted!(HORIZON_AVERAGE_GAIN),
            fitted!(HORIZON_AVERAGE_GAIN_SLOPE),
        ];
        self.threshold(credit, terms)
    }

    /// Whether the rate of `step` is worth the credit that it costs, which leaves `credit`. The
    /// higher the threshold, the less a wrong label is worth, and the lower the best rate.
    pub(super) fn affords(self, step: u8, credit: Log2Q8) -> bool {
        let best = fitted!(HORIZON_RATE)
            + scale(self.size, fitted!(HORIZON_RATE_SIZE_EXPONENT))
            + scale(self.sure_threshold(credit), fitted!(HORIZON_RATE_THRESHOLD_EXPONENT));
        Log2Q8::from(step) * GRID_UNIT <= best
    }
}
