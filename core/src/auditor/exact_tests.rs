//! The ledger's integers against exact arithmetic.
