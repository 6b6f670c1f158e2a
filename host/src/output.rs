//! What the command needs to write files and text safely.

pub use crate::{
    file::{AtomicFile, STDOUT, is_stdout},
    log::Origin,
    outcome::LabelledWriter,
    text::{Table, excerpt, path_name, printable},
};
