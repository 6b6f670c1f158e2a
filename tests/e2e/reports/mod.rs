//! Reports, as a real browser shows them.

#[path = "../../../host/src/report/tests/browser.rs"]
pub(crate) mod browser;
mod commands;
