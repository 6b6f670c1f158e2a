//! Boards, real and emulated.
