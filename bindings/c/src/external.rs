//! The caller's classifier, of which the auditor is told only the guess and its risk.

use askless_core::{
    predictor::{Guess, Predictor},
    snapshot::Persist,
};

/// What the classifier has said of the next sample.
#[derive(Default)]
pub(crate) struct External(pub(crate) Option<Guess>);

impl External {
    /// Stands for every sample, since the auditor sees no features.
    pub(crate) const POINT: [u8; 1] = [0];
}

impl Predictor for External {
    fn predict(&mut self, _: &[u8]) -> Option<Guess> {
        self.0
    }
}

/// The classifier is the caller's to save.
impl Persist for External {
    fn fingerprint(&self) -> u32 {
        0
    }

    fn parts(&self, _: &mut dyn FnMut(&[u8])) {}

    fn parts_mut(&mut self, _: &mut dyn FnMut(&mut [u8])) {}
}
