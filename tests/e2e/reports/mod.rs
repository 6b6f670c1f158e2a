//! Reports, as a real browser shows them.

pub(crate) mod browser;
mod commands;
mod pages;
