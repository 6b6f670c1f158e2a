//! What a ledger tells of the wrong labels. Nothing here changes it.

use super::{ADVANCED, Ledger, Parameters};
use crate::{
    Promise, WrongLabels,
    auditor::grid::{self, FRACTION_BITS},
    fixed::ONE,
};

impl Ledger {
    /// The bound, beside an `estimate` in the ledger's unit. No more than `inferred` can be wrong.
    pub(in crate::auditor) fn wrong_labels(
        mut self,
        parameters: &Parameters,
        estimate: u64,
        inferred: u64,
    ) -> WrongLabels {
        self.enter_deferred(parameters);
        self.collect(parameters);
        let allowance = self.allowance(parameters);
        let mut bound = allowance.div_ceil(1 << FRACTION_BITS);
        if parameters.promise == Promise::Sure {
            // W is below any allowance that would make the ledger solvent.
            let mut least = 0;
            bound = inferred.min(allowance >> FRACTION_BITS);
            while least < bound {
                let middle = least.midpoint(bound);
                let wealth =
                    self.wealth::<true>(parameters, (middle + 1) << FRACTION_BITS, self.step);
                if wealth.total >= ONE { bound = middle } else { least = middle + 1 }
            }
        }
        let horizon = if self.flags & ADVANCED == 0 { 0 } else { parameters.horizon };
        WrongLabels { bound, estimate: (estimate >> (FRACTION_BITS - 1)).div_ceil(2), horizon }
    }

    /// The wrong labels that the charges stand for. Under the sure promise it errs high, since a
    /// charge grows faster than the odds.
    pub(in crate::auditor) fn charges_in_labels(mut self, parameters: &Parameters) -> u64 {
        self.enter_deferred(parameters);
        let ([debits, .., slowest], [.., opening]) =
            (self.charges, Self::open(parameters, false).charges);
        if parameters.promise == Promise::Average {
            return debits;
        }
        let rate = parameters.reliability.rate(self.step.max(grid::MAX_STEP));
        let labels =
            slowest.saturating_sub(opening).saturating_mul(1 << 14).checked_div(rate.into());
        let bound = self.wrong_labels(parameters, 0, u64::MAX).bound;
        labels.unwrap_or(0).saturating_mul(1 << 16).min(bound << FRACTION_BITS)
    }
}
