//! Active labeling for microcontrollers.

#![no_std]
#![cfg_attr(
    not(test),
    warn(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod arena;
mod auditor;
pub mod bounds;
mod decision;
mod desk;
mod error;
mod fixed;
pub mod kernel;
mod label;
mod labeler;
pub mod pairs;
pub mod pipeline;
mod plal;
pub mod predictor;
mod settings;
mod share;
pub mod snapshot;
mod sort;
#[cfg(feature = "wire")]
pub mod wire;

pub use auditor::{Auditor, SavedLedger};
pub use decision::{Answered, Decision, StaleTicket, Tally, Ticket};
pub use error::{ConfigError, InputError};
pub use label::Label;
pub use labeler::Labeler;
pub use settings::{Method, Promise, Settings};
pub use share::{AnswerRate, Delta, Epsilon};

/// The most features that a sample can have.
pub const MAX_FEATURES: usize = 256;
