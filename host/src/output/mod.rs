//! Writing files and text safely.
