//! The settings of a ledger, in its own units.

use super::{CREDIT_CAP, log_labels};
use crate::{
    Epsilon, Promise, Settings,
    auditor::grid::{self, FRACTION_BITS, GRID_UNIT, Reliability},
    fixed::{self, Log2Q8, OCTAVE},
};

#[derive(Clone, Copy)]
pub(in crate::auditor) struct Parameters {
    pub(super) promise: Promise,
    /// What one label adds to the allowance: ε, rounded down.
    pub(super) earning: u32,
    pub(super) horizon: u32,
    /// log₂(1/δ), rounded up, as a [`Log2Q8`].
    pub(super) log_inverse_delta: i16,
    pub(super) reliability: Reliability,
    /// Whether an audit that lacks an answer is refunded.
    pub(super) refunds_missing: bool,
    /// Whether only the labels of one class earn.
    pub(super) is_class: bool,
}

impl Parameters {
    pub(in crate::auditor) fn new(settings: &Settings) -> Self {
        const LOG_BILLION: Log2Q8 = 7654;
        let answered = settings.answer_rate.map_or(1_000_000_000, |rate| rate.ppb());
        Self {
            promise: settings.promise,
            earning: Self::earning(settings.epsilon),
            horizon: settings.horizon,
            log_inverse_delta: (LOG_BILLION - fixed::log2(settings.delta.ppb())) as i16,
            reliability: Reliability::new(answered),
            refunds_missing: settings.answer_rate.is_some(),
            is_class: false,
        }
    }

    pub(in crate::auditor) fn earning(epsilon: Epsilon) -> u32 {
        const EARNING_PER_PPB: u64 = (1 << (FRACTION_BITS + 32)) / 1_000_000_000;
        ((u64::from(epsilon.ppb()) * EARNING_PER_PPB) >> 32) as u32
    }

    /// The same for a protected class.
    pub(in crate::auditor) fn for_class(&self, earning: u32, horizon: u32) -> Self {
        Self { earning, horizon, is_class: true, ..*self }
    }

    /// What the horizon's labels earn.
    pub(super) fn advance(&self) -> u64 {
        u64::from(self.horizon) * u64::from(self.earning)
    }

    /// How many more levels and steps there are, so that the rarest audit keeps in step with the cap.
    pub(super) fn extension(&self) -> u8 {
        let excess = log_labels(self.advance()) - fixed::log2(CREDIT_CAP);
        (excess / GRID_UNIT).clamp(0, grid::MAX_EXTENSION.into()) as u8
    }

    pub(super) fn log_epsilon(&self) -> Log2Q8 {
        fixed::log2(self.earning) - FRACTION_BITS as Log2Q8 * OCTAVE
    }
}
