//! Text for terminals and spreadsheets, and numbers as people write and read them.

mod escape;
mod format;
pub(crate) mod number;
pub(crate) mod table;

pub(crate) use escape::{csv_cell, shell_word, unguarded};
pub use escape::{excerpt, path_name, printable};
pub(crate) use format::{bytes, count, percent, rounded, several, share};
pub use table::Table;
