//! The core, driven with class names, and with a labeler for each task on request.
//!
//! ```
//! use askless::{profile::Profile, run::{Run, Step}};
//! use askless_core::pipeline::Range;
//!
//! let profile = Profile::new(vec!["celsius".into()], vec![Range::new(-20.0, 40.0)]);
//! let mut run = Run::new(&profile, 7, false)?;
//! let mut inferred = 0;
//! for celsius in (-15..35).map(|degrees| degrees as f32).cycle().take(5_000) {
//!     match run.observe(&[celsius], 0)? {
//!         Step::Ask(question) => drop(run.answer(question, if celsius < 0.0 { "ice" } else { "water" })?),
//!         Step::Infer(_) => inferred += 1,
//!         Step::Unlabeled => {}
//!     }
//! }
//! assert_eq!(run.classes(), ["ice", "water"]);
//! assert!(inferred > 4_000);
//! # Ok::<(), askless::Error>(())
//! ```

mod labelers;
mod order;

use askless_core::{Decision, Label, Ticket, pipeline::Pipeline};

pub(crate) use labelers::Labelers;
pub use labelers::Switch;
pub(crate) use order::{Repeats, out_of_order};

#[doc(hidden)]
pub use crate::profile::names::{METHODS, PROMISES};
use crate::{
    Error, Result,
    log::{ClassId, Names, Note},
    profile::Profile,
};

/// What to do with a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Step {
    /// Give it this one of the run's [classes](Run::classes).
    Infer(ClassId),
    /// Ask the oracle.
    Ask(Question),
    /// Too many questions are open, so it gets no label.
    Unlabeled,
}

/// An open question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Question {
    task: usize,
    ticket: Ticket,
}

/// An answer, as one of the run's [classes](Run::classes).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// What the oracle said.
    pub class: ClassId,
    /// What the labeler would have inferred.
    pub guess: Option<ClassId>,
}

/// A stream's labelers.
///
/// Classes are numbered after the profile's, in the order of their first answers, so not even their
/// numbers tell a labeler of labels that it did not ask for.
pub struct Run {
    labelers: Labelers,
    classes: Names,
}

impl Run {
    /// One labeler for the stream, or with `per_task` a fresh one, with coins of its own, for each task.
    pub fn new(profile: &Profile, seed: u64, per_task: bool) -> Result<Self> {
        let classes = profile.class_names()?;
        Ok(Self { labelers: Labelers::new(profile, seed, per_task)?, classes })
    }

    /// Decides about the next sample, whose features have already passed through any window.
    pub fn observe(&mut self, features: &[f32], task: usize) -> Result<Step> {
        Ok(match self.labelers.observe(features, task)? {
            Decision::Infer(label) => Step::Infer(ClassId::new(label.get())),
            Decision::Ask(ticket) => Step::Ask(Question { task, ticket }),
            Decision::Unlabeled { .. } => Step::Unlabeled,
        })
    }

    /// Hands in an answer. Gives `None` if the question is no longer open.
    pub fn answer(&mut self, question: Question, class: &str) -> Result<Option<Reply>> {
        let class = self.classes.class(class).map_err(Error::input)?;
        let guess = self.labelers.answer(question.task, question.ticket, Label::new(class.get()));
        Ok(guess.ok().map(|guess| Reply { class, guess: guess.map(|it| ClassId::new(it.get())) }))
    }

    /// Gives up on a question, if it is still open.
    pub fn decline(&mut self, question: Question) {
        self.labelers.decline(question.task, question.ticket);
    }

    /// Trains on a label that was given unasked, outside the promise.
    pub fn teach(&mut self, features: &[f32], task: usize, class: &str) -> Result<ClassId> {
        let class = self.classes.class(class).map_err(Error::input)?;
        self.labelers.teach(features, task, Label::new(class.get())).map(|()| class)
    }

    /// The pipeline that took the latest sample.
    pub fn pipeline(&self) -> &Pipeline<'_> {
        self.labelers.pipeline()
    }

    /// The name of each class, by [`ClassId::index`].
    pub fn classes(&self) -> &[String] {
        self.classes.as_slice()
    }

    /// How many values have been out of their range.
    pub fn clipped(&self) -> u64 {
        self.labelers.clipped()
    }

    /// Each feature's name and weight in the latest labeler, if its method has weights.
    pub fn weights(&self) -> Vec<(String, u16)> {
        self.labelers.weights()
    }

    /// How often the kernel has changed, and the first thousand changes.
    pub fn switches(&self) -> (u64, &[Switch]) {
        self.labelers.switches()
    }

    /// Warnings about what has cost questions or may void the promise.
    pub fn notes(&self) -> Vec<Note> {
        self.labelers.notes()
    }
}
