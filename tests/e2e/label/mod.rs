//! `label`.
