//! Labeling a log that has no labels, with a person or a program as the oracle.
//!
//! A [`Session`] streams the log through a labeler and puts its questions to an [`Oracle`]. Each
//! answer goes to a journal first, so a run can stop at any point and be resumed.
//!
//! ```
//! use askless::{
//!     label::{Oracle, Plan, Question, Reply, Session},
//!     log::{Labels, ReadOptions, Source},
//!     profile::Profile,
//!     samples::Log,
//! };
//! use askless_core::pipeline::Range;
//!
//! struct Thermostat;
//!
//! impl Oracle for Thermostat {
//!     fn ask(&mut self, question: &Question) -> askless::Result<Reply> {
//!         let is_warm = question.row.fields["celsius"].as_f64() > Some(20.0);
//!         Ok(Reply::Label(if is_warm { "warm" } else { "cold" }.into()))
//!     }
//! }
//!
//! let text = "celsius\n".to_owned() + &"12\n28\n".repeat(2000);
//! let log = Log::new(Source::bytes("room.csv", text.into_bytes()), ReadOptions::new(Labels::Given), None);
//! let plan = Plan::new(Profile::new(vec!["celsius".into()], vec![Range::new(0.0, 40.0)]));
//! let folder = tempfile::tempdir()?;
//! let mut session = Session::open(log, plan, &folder.path().join("journal"))?;
//! let summary = session.run(Some(&mut Thermostat), &folder.path().join("out.csv"))?.unwrap();
//! assert!(summary.total.inferred > 2000);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod digest;
mod halt;
mod journal;
mod journaled;
mod oracle;
mod plan;
mod program;
mod progress;
mod readings;
mod session;
mod shell;
mod streaming;
mod summary;
mod surroundings;
mod survey;
mod whole;
mod wrong;

#[doc(hidden)]
pub use halt::Halt;
#[doc(hidden)]
pub use journal::MemoryJournal;
#[doc(hidden)]
pub use oracle::{Live, Moment};
pub use oracle::{Oracle, Question, Reply, RowFields};
pub use plan::Plan;
pub use program::Program;
pub use progress::Progress;
pub use session::Session;
pub(crate) use shell::shell;
pub use summary::{ClassCounts, Counts, Summary};
#[doc(hidden)]
pub use surroundings::{Neighbour, Surroundings};
pub use wrong::{Protected, Wrong};
// A run on a board has the same oracles and the same journal.
#[cfg(feature = "board")]
pub(crate) use {
    digest::Digest,
    journal::{Entry, Journal, Subject},
    journaled::{JournaledOracle, Stop, dismiss, put, unasked},
    oracle::{Legend, number},
    progress::Forecast,
    readings::Readings,
    survey::Survey,
};
