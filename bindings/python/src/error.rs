//! The library's errors as Python's.

use askless::Error;
use askless_core::ConfigError;
use pyo3::{
    PyErr,
    exceptions::{PyOSError, PyValueError},
};

/// Given its number, `OSError` becomes the subclass that fits, such as `FileNotFoundError`.
pub(crate) fn raise(error: impl Into<Error>) -> PyErr {
    match error.into() {
        Error::Io { what, source } => match source.raw_os_error().filter(|_| cfg!(unix)) {
            Some(number) => {
                let text = source.to_string().replace(&format!(" (os error {number})"), "");
                PyOSError::new_err((number, text, what))
            }
            None => std::io::Error::new(source.kind(), format!("{what}: {source}")).into(),
        },
        Error::Config(error @ ConfigError::Memory { .. }) => {
            PyValueError::new_err(format!("the labeler {error}; raise `memory`"))
        }
        error => PyValueError::new_err(error.to_string()),
    }
}
