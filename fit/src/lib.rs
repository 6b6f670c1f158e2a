//! Fits the constants of the core's predictors and audit policy to labelled logs.
//!
//! [`streams`] reads the logs, [`modes`] lists the ways to replay them, [`objective`] scores one set
//! of values, [`search`] looks for a better one, and [`constants`] writes it as the core's source.

#[cfg(not(askless_fit))]
compile_error!("build the fitter with `fit/run`, which passes `--cfg askless_fit` to the core");

pub mod constants;
pub mod modes;
pub mod objective;
pub mod report;
pub mod search;
pub mod streams;
