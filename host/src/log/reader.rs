//! Rows, one at a time, from any source.

use super::{
    KeptRow, Note, ReadOptions, Row, Source, columns::Columns, frame::FrameCursor, parser::Parser,
    row::RowState,
};
use crate::Result;

/// Reads a log in constant memory, allocating nothing for a row.
pub struct Reader(Rows);

enum Rows {
    Text(Box<Parser>),
    Frame(FrameCursor),
}

/// Makes the same call on either kind of rows.
macro_rules! either {
    ($rows:expr, $it:ident => $call:expr) => {
        match $rows {
            Rows::Text($it) => $call,
            Rows::Frame($it) => $call,
        }
    };
}

impl Reader {
    /// Opens the first file that has rows, and works out its layout.
    pub fn open(source: &Source, options: &ReadOptions) -> Result<Self> {
        Ok(Self(match source.as_frame() {
            Some(frame) => Rows::Frame(FrameCursor::open(frame, options)?),
            None => Rows::Text(Box::new(Parser::open(source, options)?)),
        }))
    }

    /// The names of the feature columns, in the order of a row's values.
    pub fn features(&self) -> &[String] {
        either!(&self.0, it => it.features())
    }

    /// The names of [`Row::cells`]: the first file's columns, less any `assigned` and `source` that
    /// askless wrote. Of several files each row also has its file's name, and its class if the name
    /// gives it.
    pub fn columns(&self) -> &[String] {
        match &self.0 {
            Rows::Text(parser) => parser.columns(),
            Rows::Frame(cursor) => cursor.features(),
        }
    }

    /// The classes met so far.
    pub fn classes(&self) -> &[String] {
        either!(&self.0, it => it.classes())
    }

    /// The tasks met so far: the values of the task column, or else the files. Files that each hold
    /// one class are one task together.
    pub fn tasks(&self) -> &[String] {
        either!(&self.0, it => it.tasks())
    }

    /// The name of the first file's column that keeps time.
    pub(crate) fn time_column(&self) -> Option<&str> {
        let first = self.first_columns()?;
        Some(&first.names[first.clock.as_ref()?.column])
    }

    /// Says what that column is taken to count, where neither its name nor its values do.
    pub(crate) fn time_note(&self) -> Option<Note> {
        let first = self.first_columns()?;
        first.clock.as_ref()?.note(&first.names)
    }

    fn first_columns(&self) -> Option<&Columns> {
        match &self.0 {
            Rows::Text(parser) => Some(parser.first_columns()),
            Rows::Frame(_) => None,
        }
    }

    /// How much of [`Source::size`] has been read.
    pub fn bytes_read(&self) -> u64 {
        either!(&self.0, it => it.bytes_read())
    }

    /// All that there is to tell so far. Ask after opening, and again at the end.
    pub fn notes(&self) -> Vec<Note> {
        match &self.0 {
            Rows::Text(parser) => parser.notes(),
            Rows::Frame(_) => Vec::new(),
        }
    }

    /// The next row, or `None` after the last.
    #[inline(always)]
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        Ok(self.advance()?.map(|row| self.row(row)))
    }

    #[inline]
    pub(crate) fn advance(&mut self) -> Result<Option<RowState>> {
        match &mut self.0 {
            Rows::Text(parser) => parser.advance(),
            Rows::Frame(cursor) => Ok(cursor.advance()),
        }
    }

    /// The row that `state` came with.
    #[inline(always)]
    pub(crate) fn row(&self, state: RowState) -> Row<'_> {
        either!(&self.0, it => it.row(state))
    }

    /// An earlier row of the latest row's file and task.
    pub(crate) fn recall<'a>(&'a self, kept: &'a KeptRow) -> Row<'a> {
        let latest = self.row(RowState { usable: false, starts_stretch: kept.starts_stretch });
        Row {
            number: kept.number,
            values: kept.values.as_deref(),
            class: kept.class.map(|class| (class, self.classes()[class.index()].as_str())),
            text: latest.text.zip(kept.record.as_ref()).map(|(text, record)| text.of(record)),
            ..latest
        }
    }

    /// The number of the latest row.
    pub(crate) fn rows(&self) -> u64 {
        either!(&self.0, it => it.rows())
    }
}
