//! Writing files and text safely.

mod atomic;
mod labelled;
mod text;

pub use atomic::{AtomicFile, STDOUT, is_stdout};
pub(crate) use labelled::Place;
pub use labelled::{LabelledWriter, Origin};
pub(crate) use text::{csv_cell, unguarded};
pub use text::{excerpt, printable};
