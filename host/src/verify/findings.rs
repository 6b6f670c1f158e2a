//! Differences, counted and put into words.

use askless_core::{Action, pipeline::Pipeline, snapshot::Snapshot};
use serde::Serialize;

/// How two runs differed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// How many decisions, counts and final states differed.
    pub mismatches: u64,
    /// The first of them, in words. Samples are numbered from 1.
    pub first_difference: Option<String>,
}

impl Findings {
    pub(super) fn add(&mut self, words: impl FnOnce() -> String) {
        self.mismatches += 1;
        self.first_difference.get_or_insert_with(words);
    }

    /// Adds those of a later check.
    pub(super) fn merge(&mut self, mismatches: u64, first_difference: Option<String>) {
        self.mismatches += mismatches;
        self.first_difference = self.first_difference.take().or(first_difference);
    }
}

/// What a labeler did with a reading, to follow its name in a sentence.
pub(super) fn describe(action: Option<Action>) -> String {
    match action {
        Some(Action::Ask(ticket)) => format!("asks with ticket {}", ticket.get()),
        Some(Action::Infer(label)) => format!("infers class {}", label.get()),
        Some(Action::Unlabeled { guess: None }) => "leaves it unlabeled".into(),
        Some(Action::Unlabeled { guess: Some(label) }) => {
            format!("leaves it unlabeled, guessing class {}", label.get())
        }
        Some(Action::Follow(ticket)) => format!("has it follow ticket {}", ticket.get()),
        Some(Action::Join(ticket)) => format!("has it join ticket {}", ticket.get()),
        Some(other) => format!("decides {other:?}"),
        None => "waits for more readings".into(),
    }
}

/// A checksum of all of a pipeline's state.
pub(super) fn checksum(pipeline: &Pipeline<'_>) -> u32 {
    Snapshot::new(pipeline).checksum()
}
