//! A predictor behind a pointer, so that the rules that consult it exist once in a firmware.

use crate::{
    Label,
    predictor::{Guess, Predictor, Risk},
};

/// The methods of a [`Predictor`] that describe the sample that it has just predicted.
pub(super) trait Advisor {
    fn write_note(&self, note: &mut [u8]);
    fn squared_distance(&self, point: &[u8], other: &[u8]) -> u32;
    fn nearest_squared_distance(&self) -> Option<u32>;
    fn risk_of_class(&self, guess: Guess, class: Label) -> Risk;
}

impl<P: Predictor> Advisor for P {
    fn write_note(&self, note: &mut [u8]) {
        Predictor::write_note(self, note);
    }

    fn squared_distance(&self, point: &[u8], other: &[u8]) -> u32 {
        Predictor::squared_distance(self, point, other)
    }

    fn nearest_squared_distance(&self) -> Option<u32> {
        Predictor::nearest_squared_distance(self)
    }

    fn risk_of_class(&self, guess: Guess, class: Label) -> Risk {
        Predictor::risk_of_class(self, guess, class)
    }
}
