//! What the command needs to write files and text safely, and to state a promise.

pub use crate::{
    file::{AtomicFile, STDOUT, is_stdout},
    log::Origin,
    outcome::{LabelledWriter, RowLabel, exact, promise},
    text::{Table, excerpt, path_name, printable},
};
