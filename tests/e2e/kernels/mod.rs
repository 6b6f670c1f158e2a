//! `curve`, `tune`, and the profiles that `tune` writes.

mod counters;
mod curve;
mod formats;
mod logs;
mod online;
mod profiles;
mod promises;
mod tune;
