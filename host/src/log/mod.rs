//! Reading logs as people have them.
//!
//! A [`Source`] says where the bytes are and [`ReadOptions`] what the user has settled. A
//! [`Reader`] works out the rest from the head of each file, says what it did in [`Note`]s, and
//! yields [`Row`]s in constant memory.
//!
//! ```text
//! bytes to cells:   source -> decode, formats -> lines -> record
//! the table:        pieces -> pattern -> shape -> header -> dialect -> fields
//! its columns:      vocabulary -> kind -> clock, long_form, doubts -> columns
//! its rows:         totals -> part -> parser -> reader
//! ```
//!
//! ```
//! use askless::log::{ReadOptions, Reader, Source};
//!
//! let source = Source::bytes("door.csv", "Time;Tilt;Label\n0;1,5;open\n20;0,25;shut\n".as_bytes());
//! let mut reader = Reader::open(&source, &ReadOptions::default())?;
//! assert_eq!(reader.features(), ["Tilt"]);
//! assert_eq!(reader.next_row()?.unwrap().values(), Some(&[1.5][..]));
//! # Ok::<(), askless::Error>(())
//! ```

mod clock;
mod columns;
mod decode;
mod dialect;
mod doubts;
mod fields;
mod flaw;
mod formats;
mod frame;
mod header;
mod kind;
mod lines;
mod long_form;
mod names;
mod note;
mod options;
mod origin;
mod parser;
mod part;
mod pattern;
mod pieces;
mod reader;
mod record;
mod row;
mod shape;
mod source;
mod spool;
mod totals;
mod vocabulary;

#[doc(hidden)]
pub use frame::Frame;
pub(crate) use lines::decode_line;
pub use names::ClassId;
#[doc(hidden)]
pub use names::key_of_exact;
pub(crate) use names::{Names, key, near_twins};
pub use note::Note;
#[doc(hidden)]
pub(crate) use note::list;
pub use options::{Labels, Missing, ReadOptions, Separator};
pub use origin::Origin;
pub use reader::Reader;
pub(crate) use row::KeptRow;
pub use row::Row;
pub use source::Source;

pub use crate::text::number::Decimal;

/// The longest line, in bytes.
pub const MAX_LINE_BYTES: usize = 1 << 20;
/// The most columns in a log.
pub const MAX_COLUMNS: usize = 4096;
/// The most features in a sample.
pub const MAX_FEATURES: usize = 256;
/// The most classes in a log.
pub const MAX_CLASSES: usize = askless_core::Label::COUNT;
/// The most tasks in a log.
pub const MAX_TASKS: usize = 65_536;
/// The longest name of a class or a task, in bytes.
pub const MAX_NAME_BYTES: usize = 1024;
