//! Lines of bounded length, whatever ends them.

use std::{
    borrow::Cow,
    io::{self, Cursor, ErrorKind, Read},
};

use encoding_rs::WINDOWS_1252;
use memchr::{memchr2, memchr2_iter, memrchr2};

use super::{MAX_LINE_BYTES, decode::Text, note::Recurring, spool::Bytes};
use crate::{Error, Result};

const CHUNK: usize = 64 << 10;
/// The most that is looked at to work out a file's layout.
const HEAD_BYTES: usize = 2 * MAX_LINE_BYTES;

pub(super) struct Lines {
    name: String,
    input: Bytes,
    buffer: Vec<u8>,
    /// `buffer[start..end]` has been read from the input and not yet handed out.
    start: usize,
    end: usize,
    exhausted: bool,
    /// The last line ended in CR. Waiting to see whether LF follows would stall a live pipe.
    after_return: bool,
    /// That of the next line.
    number: u64,
    /// The lines that start or end in zeros, where a memory card lost what was written.
    pub(super) zeroed: Recurring,
}

pub(super) struct Line<'a> {
    pub(super) text: Cow<'a, str>,
    /// From 1, as an editor counts.
    pub(super) number: u64,
    /// False if the input ended before the line did.
    pub(super) complete: bool,
}

impl Lines {
    pub(super) fn new(name: &str, text: Text) -> Self {
        Self::numbered_from(text.made_header.unwrap_or(1), name, text.bytes)
    }

    fn numbered_from(number: u64, name: &str, input: Bytes) -> Self {
        let (name, buffer, start, end) = (name.to_owned(), vec![0; CHUNK], 0, 0);
        Self {
            name,
            input,
            buffer,
            start,
            end,
            exhausted: false,
            after_return: false,
            number,
            zeroed: Recurring::default(),
        }
    }

    /// The first `wanted` lines that are not empty, which stay to be read.
    pub(super) fn head(&mut self, wanted: usize) -> Result<Head> {
        let (mut found, mut line_start, mut searched) = (0, 0, 0);
        loop {
            for offset in memchr2_iter(b'\n', b'\r', &self.buffer[searched..self.end]) {
                found += usize::from(searched + offset > line_start);
                line_start = searched + offset + 1;
                if found == wanted {
                    return Ok(self.head_to(line_start));
                }
            }
            searched = self.end;
            if self.exhausted || self.end - line_start > MAX_LINE_BYTES {
                return Ok(self.head_to(self.end));
            } else if self.end >= HEAD_BYTES {
                let last = memrchr2(b'\n', b'\r', &self.buffer[..HEAD_BYTES]);
                return Ok(self.head_to(last.map_or(self.end, |last| last + 1)));
            }
            self.fill().map_err(Error::io(&self.name))?;
        }
    }

    fn head_to(&self, end: usize) -> Head {
        Head {
            name: self.name.clone(),
            bytes: self.buffer[..end].to_vec(),
            first_line: self.number,
        }
    }

    pub(super) fn next(&mut self) -> Result<Option<Line<'_>>> {
        let mut searched = 0;
        let (length, complete) = loop {
            if self.after_return && self.start < self.end {
                self.after_return = false;
                self.start += usize::from(self.buffer[self.start] == b'\n');
            }
            let waiting = &self.buffer[self.start..self.end];
            match memchr2(b'\n', b'\r', &waiting[searched..]) {
                Some(offset) => break (searched + offset, true),
                None if self.exhausted && waiting.is_empty() => return Ok(None),
                None if self.exhausted || waiting.len() > MAX_LINE_BYTES => {
                    break (waiting.len(), false);
                }
                None => searched = waiting.len(),
            }
            self.fill().map_err(|source| Error::Io { what: self.place(self.number), source })?;
        };
        if length > MAX_LINE_BYTES {
            return Err(Error::input(format!(
                "{}: the line is longer than the limit of {MAX_LINE_BYTES} bytes; \
                 a log is text with one row to a line",
                self.place(self.number)
            )));
        }
        let line = self.start..self.start + length;
        self.after_return = complete && self.buffer[line.end] == b'\r';
        self.start = line.end + usize::from(complete);
        if complete && matches!(self.buffer[line.clone()], [0, ..] | [.., 0]) {
            let place = self.place(self.number);
            self.zeroed.add(|| place);
        }
        self.number += 1;
        Ok(Some(Line { text: decode_line(&self.buffer[line]), number: self.number - 1, complete }))
    }

    /// The number of the next line.
    pub(super) fn upcoming(&self) -> u64 {
        self.number
    }

    /// "log.csv, line 7".
    pub(super) fn place(&self, line: u64) -> String {
        format!("{}, line {line}", self.name)
    }

    /// Reads once, so that a live pipe is never waited on for more than it has.
    fn fill(&mut self) -> io::Result<()> {
        self.buffer.copy_within(self.start..self.end, 0);
        self.end -= self.start;
        self.start = 0;
        if self.end == self.buffer.len() {
            self.buffer.resize(self.end + CHUNK, 0);
        }
        match self.input.read(&mut self.buffer[self.end..]) {
            Ok(0) => self.exhausted = true,
            Ok(length) => self.end += length,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

/// The start of a file, to be read in as many ways as it takes.
pub(super) struct Head {
    pub(super) name: String,
    pub(super) bytes: Vec<u8>,
    first_line: u64,
}

impl Head {
    pub(super) fn lines(&self) -> Lines {
        Lines::numbered_from(self.first_line, &self.name, Box::new(Cursor::new(self.bytes.clone())))
    }
}

/// UTF-8, or else Windows-1252. Deciding line by line copes with files that were joined, and with
/// a first accent far down. Byte order marks go, as do the zeros and the Ctrl-Z that pad a file on
/// a memory card.
pub(crate) fn decode_line(line: &[u8]) -> Cow<'_, str> {
    let mut line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    while let [0, rest @ ..] | [rest @ .., 0 | 0x1a] = line {
        line = rest;
    }
    match str::from_utf8(line) {
        Ok(text) => text.into(),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(line).0,
    }
}
