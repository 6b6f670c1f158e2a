//! `curve` and `tune`.
