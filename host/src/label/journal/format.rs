//! The journal's lines. `docs/label.md` defines them.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, Read},
};

use crc::{CRC_32_ISO_HDLC, Crc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::file::JOURNAL_MAGIC as MAGIC;

pub(super) const VERSION: u32 = 1;
const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
const MAX_LINE_BYTES: u64 = 1 << 20;

/// The first line, and one more for each change of settings: the run that the answers are for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Header {
    #[serde(rename = "askless_journal")]
    pub(super) version: u32,
    /// The version of askless, for messages.
    pub(super) written_by: String,
    pub(super) seed: u64,
    /// The digest of the whole log, unless it was a stream.
    pub(super) log: Option<String>,
    pub(super) settings: BTreeMap<String, String>,
}

/// One question and its answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) row: u64,
    /// `None` if the oracle gave no answer.
    pub(crate) label: Option<String>,
    /// The digest of the log up to and including the row, or the last row of its window.
    pub(crate) log: String,
    /// The row itself, if it is a sensor's reading, which no log holds.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub(crate) fields: Map<String, Value>,
}

#[derive(Debug, PartialEq)]
pub(super) enum JournalLine {
    Header(Header),
    Entry(Entry),
}

#[derive(Debug)]
pub(super) enum Fault {
    Io(io::Error),
    NotAJournal,
    Version(u32),
    /// The line, from 1.
    Damaged(u64),
}

/// A JSON object on one line, whose last member is the checksum of all that comes before it.
pub(super) fn encode(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.pop();
    line.extend(seal(&line).bytes());
    line.push(b'\n');
    Ok(line)
}

fn seal(body: &[u8]) -> String {
    format!(",\"crc\":\"{:08x}\"}}", CRC.checksum(body))
}

/// Reads a journal line by line, in constant memory.
pub(super) struct Decoder<R> {
    input: R,
    line: Vec<u8>,
    number: u64,
    /// The bytes of the sound lines so far.
    pub(super) offset: u64,
}

impl<R: BufRead> Decoder<R> {
    pub(super) fn new(input: R) -> Self {
        Self { input, line: Vec::new(), number: 0, offset: 0 }
    }

    /// The next line. One without its line break is a write that was cut short, and ends the journal.
    pub(super) fn line(&mut self) -> Result<Option<JournalLine>, Fault> {
        self.line.clear();
        self.number += 1;
        let mut input = self.input.by_ref().take(MAX_LINE_BYTES);
        let length = input.read_until(b'\n', &mut self.line).map_err(Fault::Io)?;
        let header = self.line.strip_prefix(MAGIC);
        if self.number == 1 && header.is_none() && !MAGIC.starts_with(&self.line) {
            return Err(Fault::NotAJournal);
        }
        if let Some(version) = header.and_then(leading_number).filter(|&version| version != VERSION)
        {
            return Err(Fault::Version(version));
        }
        if !self.line.ends_with(b"\n") && (length as u64) < MAX_LINE_BYTES {
            return Ok(None);
        }
        // An editor that was used to mend the journal may have changed its line endings.
        let text = self.line.trim_ascii_end();
        let (body, rest) = text.split_at(text.len().saturating_sub(seal(&[]).len()));
        let line = match header {
            _ if rest != seal(body).as_bytes() => None,
            Some(_) => serde_json::from_slice(text).ok().map(JournalLine::Header),
            None => serde_json::from_slice(text).ok().map(JournalLine::Entry),
        };
        self.offset += length as u64;
        line.map(Some).ok_or(Fault::Damaged(self.number))
    }

    /// The next entry, past any headers.
    pub(super) fn entry(&mut self) -> Result<Option<Entry>, Fault> {
        while let Some(line) = self.line()? {
            if let JournalLine::Entry(entry) = line {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }
}

fn leading_number(bytes: &[u8]) -> Option<u32> {
    let digits = bytes.iter().position(|byte| !byte.is_ascii_digit())?;
    str::from_utf8(&bytes[..digits]).ok()?.parse().ok()
}
