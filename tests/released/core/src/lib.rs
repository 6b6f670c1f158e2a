//! Code that a new variant, field or required method in `askless-core` would break.

#![no_std]

pub mod paths;
#[cfg(feature = "wire")]
pub mod wire;

use askless_core::{
    Decision, Label, StaleTicket, Ticket,
    pipeline::{Range, WindowShape},
    predictor::{Guess, Lesson, Predictor},
    snapshot::Persist,
};

pub const STALE: StaleTicket = StaleTicket;
pub const RANGE: Range = Range { lo: 0f32, hi: 1f32 };
pub const SHAPE: WindowShape = WindowShape { length: 2u16, hop: 1u16 };

pub fn decision(decision: Decision) -> Result<Option<Label>, Ticket> {
    match decision {
        Decision::Infer(label) => Ok(Some(label)),
        Decision::Ask(ticket) => Err(ticket),
        Decision::Unlabeled { guess } => Ok(guess),
    }
}

/// Has only the methods that were required.
pub struct Least([u8; 4]);

impl Predictor for Least {
    fn predict(&mut self, _point: &[u8]) -> Option<Guess> {
        None
    }
}

impl Persist for Least {
    fn fingerprint(&self) -> u32 {
        0
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(&self.0);
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(&mut self.0);
    }
}

/// Overrides all that had a default.
pub struct Most;

impl Predictor for Most {
    const NOTE_BYTES: u8 = 1;

    fn predict(&mut self, _point: &[u8]) -> Option<Guess> {
        None
    }

    fn write_note(&self, _note: &mut [u8]) {}

    fn learn(&mut self, _lesson: &Lesson<'_>) {}
}

pub fn as_object(state: &mut Least) -> &mut dyn Persist {
    state
}
