//! A predictor behind a pointer, so that the rules that consult it exist once in a firmware.

use crate::{
    Label,
    predictor::{Guess, Predictor, Risk},
};

/// The methods of a [`Predictor`] that describe the sample that it has just predicted. Only following
/// and protected classes consult them.
pub(crate) trait Advisor {
    fn squared_distance(&self, point: &[u8], other: &[u8]) -> u32;
    fn nearest_squared_distance(&self) -> Option<u32>;
    fn risk_of_class(&self, guess: Guess, class: Label) -> Risk;
}

impl<P: Predictor> Advisor for P {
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

/// Stands in where nothing consults it.
pub(super) struct NoAdvice;

impl Predictor for NoAdvice {
    fn predict(&mut self, _: &[u8]) -> Option<Guess> {
        None
    }
}
