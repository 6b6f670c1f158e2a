//! The compiled part of the Python package. It moves arrays, numbers and names between Python and
//! the library; the package's Python files give that its public form.

mod audited;
mod calls;
mod error;
mod frame;
mod job;
mod profile;
mod stream;

use std::{
    ffi::OsString,
    io::{self, Write},
    panic,
};

use pyo3::prelude::*;

/// The status with which a Rust program ends after a panic.
const PANICKED: u8 = 101;

/// Runs the command, and does what Rust would after `main`.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| {
        let status = panic::catch_unwind(|| askless::cli::main(arguments)).unwrap_or(PANICKED);
        // Every result has been checked as it was written, line by line.
        let _ = io::stdout().flush();
        status
    })
}

#[pyfunction]
fn class_key(name: &str) -> Option<String> {
    askless::log::key_of_exact(name)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        calls::{Call, Journal, Replay},
        class_key, command,
        frame::Frame,
        profile::Profile,
        stream::Stream,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_CLASSES: usize = askless::log::MAX_CLASSES;
    #[pymodule_export]
    const MOST_MEMORY: u32 = askless::profile::MOST_MEMORY;
    #[pymodule_export]
    const SOURCES: (&str, &str, &str, &str, &str) = {
        let [a, b, c, d, e] = super::calls::ORIGINS;
        (a.as_str(), b.as_str(), c.as_str(), d.as_str(), e.as_str())
    };
}
