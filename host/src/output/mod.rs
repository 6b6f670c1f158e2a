//! Writing files and text safely.

mod atomic;
mod labelled;
mod text;

pub use atomic::AtomicFile;
pub(crate) use labelled::Place;
pub use labelled::{LabelledWriter, Origin};
pub(crate) use text::unguarded;
pub use text::{csv_cell, excerpt, printable};
