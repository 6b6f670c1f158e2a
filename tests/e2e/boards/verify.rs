//! `askless verify` with a board.
