//! The fitter's tests. `fit/run check` runs them.

mod command;
mod constants;
mod core_build;
