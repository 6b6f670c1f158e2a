//! The host library's error.

use std::{fmt::Display, io, path::Path};

/// The result of a host operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed, in words meant for the person who ran it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Bad input or bad settings. The text names the place and the fix.
    #[error("{0}")]
    Input(String),
    /// A file, a pipe or a port failed.
    #[error("{what}: {source}")]
    Io {
        /// The file, or what was being done.
        what: String,
        /// What the system said.
        source: io::Error,
    },
    /// The core refused its settings.
    #[error(transparent)]
    Config(#[from] askless_core::ConfigError),
    /// The core refused a sample.
    #[error(transparent)]
    Sample(#[from] askless_core::InputError),
    /// A board or an oracle did not do its part.
    #[error("{0}")]
    Peer(String),
    /// An oracle's lines do not match its questions, so answers may have gone to the wrong rows.
    #[error("{what}")]
    #[non_exhaustive]
    OutOfStep {
        /// What it did, and what became of its answers.
        what: String,
        /// The row of the first answer that may be wrong, as may all that were given after it.
        first_suspect: Option<u64>,
    },
}

impl Error {
    /// An [`Error::Input`] with this text.
    pub fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }

    /// For `map_err`: an [`Error::Io`] that says what was being done.
    pub fn io(what: impl Display) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { what: what.to_string(), source }
    }

    /// For `map_err`: an [`Error::Io`] that names the file.
    pub fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        Self::io(path.display())
    }
}
