//! The core's auditor around a model that lives in Python.

use askless::Result;
use askless_core::{
    Auditor, Label, Settings,
    predictor::{Guess, Predictor, Risk},
    snapshot::Persist,
};
use self_cell::{MutBorrow, self_cell};

/// The auditor sees nothing of a sample but what the model says of it.
pub(crate) const POINT: &[u8] = &[0];

/// What the model has said of the next sample.
#[derive(Default)]
pub(crate) struct Told {
    pub(crate) guess: Option<Guess>,
    /// The chance of each protected class, by label.
    pub(crate) chances: Vec<f32>,
}

impl Predictor for Told {
    fn predict(&mut self, _: &[u8]) -> Option<Guess> {
        self.guess
    }

    fn risk_of_class(&self, guess: Guess, class: Label) -> Risk {
        self.chances.get(class.index()).map_or(guess.risk, |&chance| Risk::new(chance))
    }
}

/// Python saves the model.
impl Persist for Told {
    fn fingerprint(&self) -> u32 {
        0
    }

    fn parts(&self, _: &mut dyn FnMut(&[u8])) {}

    fn parts_mut(&mut self, _: &mut dyn FnMut(&mut [u8])) {}
}

type Borrowing<'m> = Auditor<'m, Told>;

self_cell! {
    /// An auditor together with its memory.
    pub(crate) struct OwnedAuditor {
        owner: MutBorrow<Vec<u64>>,
        #[covariant]
        dependent: Borrowing,
    }
}

impl OwnedAuditor {
    pub(crate) fn start(settings: &Settings, seed: u64) -> Result<Self> {
        let memory = MutBorrow::new(vec![0; Borrowing::words(settings)]);
        Self::try_new(memory, |it| {
            Ok(Auditor::new(Told::default(), settings, it.borrow_mut(), seed)?)
        })
    }
}
