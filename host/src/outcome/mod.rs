//! What became of each sample, whichever command labelled it.
//!
//! A command turns each decision and answer into an [`Outcome`], and records it in [`Outcomes`].
//! That numbers the [`Classes`], keeps the [`Tally`] and writes the rows. An [`Overview`] then
//! tells of the run. The counts that the commands publish are views of that tally.

mod classes;
mod engine;
mod lesson;
mod outcomes;
mod overview;
pub(crate) mod recorder;
mod tally;
mod terms;
mod writer;

pub(crate) use classes::Classes;
pub(crate) use engine::{Engine, WholeFile};
pub use lesson::{Lesson, Tested};
pub(crate) use outcomes::Outcomes;
pub(crate) use overview::Overview;
pub(crate) use recorder::Recorder;
pub(crate) use tally::{Outcome, Tally};
pub(crate) use terms::method_name;
pub use writer::LabelledWriter;
