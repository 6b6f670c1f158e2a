//! Procedures that label a whole file at once.
