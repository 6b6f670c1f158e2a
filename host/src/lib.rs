//! The host side of askless: all that the `askless` command does, as a library.
//!
//! What decides anything is in [`askless_core`], which also runs on a microcontroller. This crate
//! feeds it from logs, puts its questions, tunes it, and checks it.
//!
//! | to | use |
//! |---|---|
//! | read a log, as rows or as samples | [`log`] and [`samples`] |
//! | load, edit or write what defines a labeler | [`profile`] |
//! | label a log, asking a person or a program | [`label`] |
//! | see what a labeler would do with a labelled log | [`replay`] |
//! | drive a labeler sample by sample, with class names | [`run`] |
//! | label a whole file at once, and learn from the result | [`batch`] and [`learn`] |
//! | measure kernels, and learn one | [`curve`] and [`tune`] |
//! | talk to a board | [`board`] |
//! | check the core, or a board | [`verify`] and [`reference`](mod@reference) |
//! | save a result as a web page | [`report`] |
//!
//! The Cargo features are all on by default. A binding that only labels needs none of them.
//!
//! | feature | adds |
//! |---|---|
//! | `report` | [`report`], and each result's method `page` |
//! | `board` | [`board`] and [`verify`] |
//! | `cli` | both, and the `askless` command |
//!
//! Items that are hidden from this documentation serve the command, the bindings, tests and
//! benchmarks. They are no part of the API, and may change in any release.

// Some shared items serve only a feature. The build with all features still finds what is dead.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

pub mod batch;
#[cfg(feature = "board")]
pub mod board;
#[doc(hidden)]
pub mod cancel;
mod cleanup;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod curve;
mod error;
#[cfg(feature = "cli")]
mod export;
mod file;
pub mod label;
pub mod learn;
pub mod log;
mod outcome;
#[doc(hidden)]
pub mod output;
pub mod profile;
pub mod reference;
pub mod replay;
#[cfg(feature = "report")]
pub mod report;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod reproduce;
pub mod run;
pub mod samples;
mod text;
pub mod tune;
mod vectors;
#[cfg(feature = "board")]
pub mod verify;

pub use error::{Error, Result};
