//! Active labeling for microcontrollers.
//!
//! A sensor makes more samples than anyone can label. For each one, a labeler either **asks** an
//! oracle (a person with a button, a reference sensor, a large model behind a radio) or **infers**
//! the label, and it **promises** that at most a share ε of all labels are wrong. It works in a few
//! KiB that you lend it, with no heap, no I/O and no panic, and decides the same on every target.
//!
//! # The path of a sample
//!
//! ```text
//! readings -> window -> scale -> point -> predictor -> guess, risk -> auditor -> Infer(label)
//!                                             ^                          |  ^
//!                                             |                Ask(ticket)  |
//!                                             |                          v  |
//!                                             +------------------------ answer
//! ```
//!
//! ```
//! use askless_core::pipeline::{Range, Scaler};
//! use askless_core::{Decision, Label, Labeler, Settings, kernel::Kernels};
//!
//! // Two features, and the defaults: 8 KiB, and at most 5% wrong in 19 runs of 20.
//! const SETTINGS: Settings = Settings::new(2);
//! const RANGES: [Range; 2] = [Range::new(-20.0, 40.0), Range::new(0.0, 100.0)];
//!
//! let mut memory = [0; SETTINGS.words()];
//! let seed = 7; // On a device, a fresh random number at each boot.
//! let mut labeler = Labeler::new(&SETTINGS, Kernels::NONE, &mut memory, seed)?;
//! let mut scaler = Scaler::new(&RANGES)?;
//!
//! let mut wrong = 0;
//! for tick in 0..10_000 {
//!     let (celsius, humidity) = ((tick * 37 % 59 - 19) as f32, (tick * 29 % 101) as f32);
//!     let frost = Label::new(u8::from(celsius < 0.0 && humidity > 60.0));
//!
//!     // Each feature becomes one byte.
//!     let mut point = [0; 2];
//!     scaler.scale(&[celsius, humidity], &mut point)?;
//!
//!     match labeler.observe(&point)? {
//!         // The promise covers this label.
//!         Decision::Infer(label) => wrong += u32::from(label != frost),
//!         // The answer may also come many samples later, or never.
//!         Decision::Ask(ticket) => _ = labeler.answer(ticket, frost)?,
//!         // Every ticket is taken, so nobody could have checked the guess.
//!         Decision::Unlabeled { .. } => (),
//!     }
//! }
//! assert!(labeler.tally().asked < 2_000 && wrong <= 500);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! The predictor commits to a guess, and the auditor tosses a coin to decide whether to check it.
//! Guesses that are caught wrong are charged to a ledger, and labels are inferred only while the
//! allowance for wrong labels covers the charges. So the [`Promise`] holds for any order, drift or
//! noise, and a poor predictor costs only questions. In the repository, `docs/promise.md` has the
//! proofs and `docs/glossary.md` the terms.
//!
//! # Where to start
//!
//! | to | use |
//! |---|---|
//! | label points, by a [`Method`] chosen at run time | [`Labeler`] and [`Settings`] |
//! | link only one method | [`Auditor::nearest`] or [`Auditor::dyadic`] |
//! | put the promise around your own classifier | [`Auditor::new`] and [`predictor`] |
//! | go from raw readings, or run a tuned profile | [`pipeline`] |
//! | serve a late oracle, or a person | [`Labeler::decide`], with [`Settings::follow`] or [`Settings::join`] |
//! | ask less, limit the questions, or catch a rare class | [`Settings::horizon`], [`Budget`] and [`Protection`] |
//! | see how many labels may be wrong | [`Labeler::wrong_labels`] |
//! | use what was learnt, or hand it on | [`Labeler::classify`] and [`Labeler::stored_point`] |
//! | survive a reset or a deep sleep | [`snapshot`] and [`SavedLedger`] |
//! | define distances, and choose among them from the answers | [`kernel`] and [`pairs`] |
//! | compute the papers' bounds | [`bounds`] |
//!
//! # Cargo features
//!
//! None is on by default.
//!
//! | feature | adds |
//! |---|---|
//! | `serde` | `Serialize` and `Deserialize` for settings and decisions |
//! | `defmt` | `defmt::Format` for those and for errors |
//! | `wire` | the module `wire`: the protocol between a host and a board |

#![no_std]
#![cfg_attr(
    not(test),
    warn(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

#[cfg(any(test, askless_fit))]
extern crate std;

mod arena;
mod auditor;
pub mod bounds;
mod code;
mod decision;
mod error;
mod fitted;
mod fixed;
pub mod kernel;
mod label;
mod labeler;
pub mod pairs;
mod pending;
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
#[doc(hidden)]
pub use code::Code;
pub use decision::{Action, Answered, Decision, StaleTicket, Tally, Ticket, Verdict, WrongLabels};
pub use error::{ConfigError, InputError};
#[cfg(askless_fit)]
pub use fitted::adjustable;
pub use label::Label;
pub use labeler::Labeler;
pub use settings::{Budget, Method, Promise, Protection, Protections, Settings};
pub use share::{AnswerRate, Delta, Epsilon};

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

/// The most features that a sample can have.
pub const MAX_FEATURES: usize = 256;
