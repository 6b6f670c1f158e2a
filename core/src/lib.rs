//! Active labeling for microcontrollers.

#![no_std]
#![cfg_attr(
    not(test),
    warn(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod arena;
pub mod bounds;
mod error;
pub mod kernel;
mod label;
pub mod pairs;
pub mod pipeline;
mod share;
#[cfg(feature = "wire")]
pub mod wire;

pub use error::{ConfigError, InputError};
pub use label::Label;
pub use share::{AnswerRate, Delta, Epsilon};

/// The most features that a sample can have.
pub const MAX_FEATURES: usize = 256;
