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

mod account;
mod labelers;
mod losses;
mod order;
mod owned;
mod tasks;

use askless_core::{Action, Decision, Label, Ticket, WrongLabels, pipeline::Pipeline};

pub(crate) use labelers::Labelers;
pub use labelers::Switch;
pub(crate) use order::{Repeats, out_of_order};
#[doc(hidden)]
pub use owned::OwnedPipeline;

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
    /// Too many questions are open, or the budget is spent, so it gets no label.
    Unlabeled,
}

/// A [`Step`], or waiting for the answer to an open question.
///
/// Keep a sample that waits with its [`Question`], which equals the one that was asked. It takes
/// the class of the [`Reply`] if [`Run::answer`] gives one, and otherwise stays unlabeled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub enum Next {
    /// Give it this one of the run's [classes](Run::classes).
    Infer(ClassId),
    /// Ask the oracle.
    Ask(Question),
    /// Too many questions are open, or the budget is spent, so it gets no label.
    Unlabeled,
    /// Give it the answer to this question. That label is inferred, and the promise covers it.
    Follow(Question),
    /// This question is now about this sample too. [Decline](Run::decline) it unless one answer
    /// holds for all of its samples.
    Join(Question),
}

/// An open question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    labeler: usize,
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
    /// Since a task may always go on, all are kept, and one for which memory is lacking is an error.
    /// The profile's horizon cannot be [`All`](crate::profile::Horizon::All), since there is no log.
    pub fn new(profile: &Profile, seed: u64, per_task: bool) -> Result<Self> {
        let classes = profile.class_names()?;
        Ok(Self { labelers: Labelers::new(profile, seed, per_task)?, classes })
    }

    /// Decides about the next sample, whose features have already passed through any window.
    pub fn decide(&mut self, features: &[f32], task: usize) -> Result<Next> {
        let labeler = self.labelers.serving(task);
        Ok(match self.labelers.decide(features, task)? {
            Action::Infer(label) => Next::Infer(ClassId::new(label.get())),
            Action::Ask(ticket) => Next::Ask(Question { labeler, ticket }),
            Action::Follow(ticket) => Next::Follow(Question { labeler, ticket }),
            Action::Join(ticket) => Next::Join(Question { labeler, ticket }),
            _ => Next::Unlabeled,
        })
    }

    /// Like [`decide`](Self::decide), but the sample never follows or joins a question.
    pub fn observe(&mut self, features: &[f32], task: usize) -> Result<Step> {
        let labeler = self.labelers.serving(task);
        Ok(match self.labelers.observe(features, task)? {
            Decision::Infer(label) => Step::Infer(ClassId::new(label.get())),
            Decision::Ask(ticket) => Step::Ask(Question { labeler, ticket }),
            Decision::Unlabeled { .. } => Step::Unlabeled,
        })
    }

    /// Hands in an answer. Gives `None` if the question is no longer open.
    pub fn answer(&mut self, question: Question, class: &str) -> Result<Option<Reply>> {
        let class = self.classes.class(class).map_err(Error::input)?;
        let guess =
            self.labelers.answer(question.labeler, question.ticket, Label::new(class.get()));
        Ok(guess.ok().map(|guess| Reply { class, guess: guess.map(|it| ClassId::new(it.get())) }))
    }

    /// Gives up on a question, if it is still open.
    pub fn decline(&mut self, question: Question) {
        self.labelers.decline(question.labeler, question.ticket);
    }

    /// Trains on a label that was given unasked, outside the promise.
    pub fn teach(&mut self, features: &[f32], task: usize, class: &str) -> Result<ClassId> {
        let class = self.classes.class(class).map_err(Error::input)?;
        self.labelers.teach(features, task, Label::new(class.get())).map(|()| class)
    }

    /// The most wrong labels that the ledgers allow for, and their likely number, summed over the
    /// labelers. PLAL has no ledger.
    pub fn wrong_labels(&self) -> Option<WrongLabels> {
        self.labelers.wrong_labels()
    }

    /// The same for the false and the missed cases of `class`, if it is protected.
    pub fn wrong_labels_of(&self, class: &str) -> Option<WrongLabels> {
        self.labelers.wrong_labels_of(Label::new(self.classes.find(class)? as u8))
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
