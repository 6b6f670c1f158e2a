//! What became of each sample, whichever command labelled it.
//!
//! A command turns each decision and answer into an [`Outcome`], and records it in [`Outcomes`].
//! That numbers the [`Classes`], keeps the [`Totals`] and writes the rows. An [`Overview`] then
//! tells of the run. The counts that the commands publish are views of those totals.

mod allowance;
mod classes;
mod engine;
mod lesson;
mod outcomes;
mod overview;
pub(crate) mod recorder;
mod row_labels;
mod row_score;
mod spread;
mod terms;
mod totals;
mod waiting;
mod writer;

pub use allowance::ProtectedScore;
pub(crate) use classes::Classes;
pub(crate) use engine::{Engine, WholeFile};
pub use lesson::{Lesson, Tested};
pub(crate) use outcomes::{Outcomes, Output};
pub(crate) use overview::Overview;
pub(crate) use recorder::Recorder;
pub use row_labels::RowLabel;
pub(crate) use row_labels::RowLabels;
pub(crate) use row_score::{RowScore, RowScorer};
pub(crate) use terms::{COUNTS_WINDOWS, method_name};
pub use terms::{exact, promise};
pub(crate) use totals::{Outcome, Totals};
pub(crate) use waiting::Waiting;
pub use writer::LabelledWriter;
