//! The CSV that a decoder writes, handed out as it is made.

use std::{
    io::{self, Read},
    iter,
};

use crate::log::spool::Bytes;

pub(super) struct Csv {
    text: String,
    width: usize,
}

impl Csv {
    pub(super) fn headed(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let (mut csv, mut width) = (Self { text: String::new(), width: 0 }, 0);
        csv.row(names.into_iter().inspect(|_| width += 1));
        Self { width, ..csv }
    }

    /// `more` writes the next line, or gives false at the end. It is called only when all else has
    /// been read, so a live pipe is not waited on.
    pub(super) fn followed_by(
        self,
        more: impl FnMut(&mut Self) -> io::Result<bool> + Send + 'static,
    ) -> Bytes {
        Box::new(Stream { csv: self, taken: 0, more: Some(more) })
    }

    pub(super) fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let start = self.text.len();
        for cell in cells {
            let cell = cell.as_ref();
            if cell.bytes().any(|byte| b",\"\n\r#/`".contains(&byte)) {
                let inner = cell.replace('"', "\"\"").replace(['\n', '\r'], " ");
                self.text.extend(["\"", &inner, "\""]);
            } else {
                self.text.push_str(cell);
            }
            self.text.push(',');
        }
        // A lone empty cell is not an empty line.
        let end = if self.text.len() <= start + 1 { "\"\"\n" } else { "\n" };
        self.text.truncate(start.max(self.text.len().saturating_sub(1)));
        self.text.push_str(end);
    }

    /// A line that is no row, whatever `--missing` says. It has two cells too many, since a table
    /// with row names has one, and the last of them says `why`.
    pub(super) fn bad(&mut self, why: &str) {
        self.row(iter::repeat_n("", self.width + 1).chain([why]));
    }

    /// Stands for a `line` that holds no data: a comment, or an empty line if it is one.
    pub(super) fn pass_over(&mut self, line: &str) {
        self.text.push_str(if line.is_empty() { "\n" } else { "#\n" });
    }

    /// A last row that lost its end: the start of a number, and no line ending.
    pub(super) fn cut(&mut self) {
        self.text.push('-');
    }

    /// Takes the line ending off the last row, which leaves it to the reader whether it is whole.
    pub(super) fn leave_open(&mut self) {
        self.text.pop();
    }
}

/// The time of a row in milliseconds, to the nanosecond.
pub(super) fn timestamp(row: u64, interval_ms: f64) -> String {
    ((row as f64 * interval_ms * 1e6).round() / 1e6).to_string()
}

struct Stream<F> {
    csv: Csv,
    taken: usize,
    more: Option<F>,
}

impl<F: FnMut(&mut Csv) -> io::Result<bool>> Read for Stream<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.taken == self.csv.text.len()
            && let Some(more) = &mut self.more
        {
            self.taken = 0;
            self.csv.text.clear();
            if !more(&mut self.csv)? {
                self.more = None;
            }
        }
        let length = (&self.csv.text.as_bytes()[self.taken..]).read(buffer)?;
        self.taken += length;
        Ok(length)
    }
}
