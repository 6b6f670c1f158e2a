//! The promises against streams and oracles that set out to break them.
//!
//! The predictor guesses the class that the point names and understates its risk, so the stream
//! alone decides which guesses are wrong. It may read the auditor's ledgers, but not its coin.
//! Each test also weakens the rule that it is about, and requires that the promise then fails.

mod attack;
mod plain;
mod run;
mod settings;

pub(super) use attack::Overconfident;
