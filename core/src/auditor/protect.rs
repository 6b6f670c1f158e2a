//! The ledgers of protected classes. Each counts the wrong labels that are false or missed cases
//! of its class, and earns from the labels of that class alone.

use bytemuck::{Pod, Zeroable};

use super::{
    advisor::Advisor,
    ledger::{Audit, Ledger, Parameters},
};
use crate::{
    Label, Protection, Protections, Tally, WrongLabels,
    predictor::{Guess, Risk},
};

/// The step of each class's ledger at one toss. With the coin's level, it gives that ledger's audit.
pub(super) type ClassSteps = [u8; Protections::MOST];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ClassLedger {
    pub(super) ledger: Ledger,
    estimate: u64,
    earning: u32,
    horizon: u32,
    class: u64,
}

impl ClassLedger {
    pub(super) fn new(protection: &Protection, main: &Parameters) -> Self {
        let mut class = Self {
            earning: Parameters::earning(protection.epsilon),
            horizon: protection.horizon,
            class: protection.class.get().into(),
            ..Self::zeroed()
        };
        class.reopen(main, true);
        class
    }

    pub(super) fn reopen(&mut self, main: &Parameters, advance: bool) {
        (self.ledger, self.estimate) = (Ledger::open(&self.parameters(main), advance), 0);
    }

    pub(super) fn class(&self) -> Label {
        Label::new(self.class as u8)
    }

    pub(super) fn parameters(&self, main: &Parameters) -> Parameters {
        main.for_class(self.earning, self.horizon)
    }

    /// The audit that this class needs, or `None` if the sample must be asked. `risk` is that of
    /// any mistake, in the predictor's `guess` or in a follower's.
    pub(super) fn propose_audit(
        &mut self,
        main: &Parameters,
        (guess, risk): (Option<Guess>, Risk),
        tally: &Tally,
        advisor: &dyn Advisor,
    ) -> Option<Audit> {
        let log_share = guess.filter(|guess| guess.label != self.class()).map_or(0, |guess| {
            (advisor.risk_of_class(guess, self.class()).log() - guess.risk.log()).min(0)
        });
        let parameters = self.parameters(main);
        self.ledger.propose_audit::<true>(
            &parameters,
            Risk::from_log(risk.log() + log_share),
            tally,
        )
    }

    /// So many more samples have this label.
    pub(super) fn earn(&mut self, label: Label, samples: u32) {
        if label == self.class() {
            self.ledger.earn(samples);
        }
    }

    /// Settles an audit, given the guess and the answer if both are known.
    pub(super) fn settle(&mut self, main: &Parameters, audit: Audit, labels: Option<[Label; 2]>) {
        let is_catch =
            labels.map(|it @ [guess, truth]| guess != truth && it.contains(&self.class()));
        let found = self.ledger.settle(&self.parameters(main), audit, is_catch);
        self.estimate = self.estimate.saturating_add(found);
    }

    pub(super) fn wrong_labels(&self, main: &Parameters, inferred: u64) -> WrongLabels {
        self.ledger.wrong_labels(&self.parameters(main), self.estimate, inferred)
    }
}
