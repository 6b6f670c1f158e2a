//! Writing files and text safely.

mod labelled;

pub(crate) use labelled::Place;
pub use labelled::{LabelledWriter, Origin};

pub use crate::{
    file::{AtomicFile, STDOUT, is_stdout},
    text::{excerpt, printable},
};
