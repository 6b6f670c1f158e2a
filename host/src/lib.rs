//! The host side of askless.

pub mod batch;
pub mod board;
pub mod curve;
mod error;
pub mod label;
pub mod learn;
pub mod log;
pub mod output;
pub mod profile;
pub mod reference;
pub mod replay;
pub mod report;
pub mod reproduce;
pub mod run;
pub mod samples;
pub mod tune;
pub mod verify;

pub use error::{Error, Result};
