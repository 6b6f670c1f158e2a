//! What a labeler says about a sample, and about an answer.

use bytemuck::{Pod, Zeroable};

use crate::Label;

/// What to do with a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub enum Decision {
    /// Give it this label. The promise covers it.
    Infer(Label),
    /// Ask the oracle, and hand in the answer with this ticket whenever it comes.
    Ask(Ticket),
    /// Nobody could have been asked, so nothing is promised.
    Unlabeled {
        /// The best guess, outside the promise.
        guess: Option<Label>,
    },
}

/// Names one question until it is answered, is declined or expires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Ticket(u32);

impl Ticket {
    /// The ticket with this number, as it comes back over a link.
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// The ticket's number. Numbers count up from a start that depends on the seed, and wrap.
    pub const fn get(self) -> u32 {
        self.0
    }
}

/// The ticket was already answered or declined, has expired, or was never issued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[error("no open question has this ticket")]
pub struct StaleTicket;

/// The sample that an answer has labelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answered<'a> {
    /// Its coordinates.
    pub point: &'a [u8],
    /// Its place in the stream, from 0.
    pub sample: u64,
    /// What the labeler would have inferred.
    pub guess: Option<Label>,
}

/// What has happened so far. Every sample is asked, inferred or unlabeled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[repr(C)]
pub struct Tally {
    /// Samples observed.
    pub samples: u64,
    /// Questions put.
    pub asked: u64,
    /// Questions that got an answer.
    pub answered: u64,
    /// Questions that were declined or expired.
    pub missing: u64,
    /// Answers that proved a guess wrong.
    pub caught: u64,
    /// Labels inferred.
    pub inferred: u64,
    /// Samples that passed while nobody could be asked.
    pub unlabeled: u64,
}
