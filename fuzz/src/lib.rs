//! What must hold of each decoder, whatever its input.
//!
//! Each module has `seeds`, which are sound inputs, and `check`, which panics if the decoder
//! misbehaves and otherwise says whether it accepted the input. libFuzzer drives them through
//! `fuzz/run`, and a seeded mutator through `tests/e2e/fuzz.rs`.
//!
//! A checksum would stop nearly every mutation at the door, so the checks mend it first.

pub mod counters;
mod exercise;
pub mod formats;
pub mod journal;
pub mod log;
pub mod profile;
pub mod snapshot;
pub mod wire;

use std::{env, fs, path::Path};

/// Writes the seeds into the folder that `ASKLESS_CORPUS` names, if it is set.
pub fn sow(seeds: fn() -> Vec<Vec<u8>>) {
    let Some(corpus) = env::var_os("ASKLESS_CORPUS") else { return };
    for (number, seed) in seeds().iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).unwrap();
    }
}
