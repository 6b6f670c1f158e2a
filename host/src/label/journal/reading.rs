//! Reading a journal that is also being added to.

use std::{
    collections::{BTreeMap, btree_map::IntoValues},
    fs::File,
    io::{self, BufReader, Read, Seek, SeekFrom},
};

use super::format::{Decoder, Entry, Fault, Header, JournalLine};

/// What one pass over a journal finds.
#[derive(Default)]
pub(super) struct Contents {
    /// The last header, which is the one in force.
    pub(super) header: Option<Header>,
    pub(super) entries: u64,
    /// The last line and where it starts, if it is an entry.
    pub(super) last: Option<(u64, Entry)>,
    /// Where the sound lines end.
    pub(super) end: u64,
    is_unsorted: bool,
}

impl Contents {
    pub(super) fn of(file: &File) -> Result<Self, Fault> {
        let mut decoder = decoder(file, u64::MAX)?;
        let (mut contents, mut row) = (Self::default(), 0);
        while let Some(line) = decoder.line()? {
            match line {
                JournalLine::Header(header) => {
                    (contents.header, contents.last) = (Some(header), None)
                }
                JournalLine::Entry(entry) => {
                    contents.is_unsorted |= entry.row <= row;
                    contents.entries += 1;
                    row = entry.row;
                    contents.last = Some((contents.end, entry));
                }
            }
            contents.end = decoder.offset;
        }
        Ok(contents)
    }
}

/// A journal's entries in the order of their rows.
#[derive(Default)]
pub(super) struct ByRow {
    next: Option<Entry>,
    rest: Rest,
}

enum Rest {
    /// One streaming labeler asks in the order of the rows, so its journal needs no memory.
    OnDisk(Decoder<BufReader<Span>>),
    Sorted(IntoValues<u64, Entry>),
}

impl Default for Rest {
    fn default() -> Self {
        Self::Sorted(IntoValues::default())
    }
}

impl ByRow {
    /// The entries that `contents` counts, and none that are added later.
    pub(super) fn new(file: &File, contents: &Contents) -> Result<Self, Fault> {
        let mut decoder = decoder(file, contents.end)?;
        let mut rest = if contents.is_unsorted {
            let mut sorted = BTreeMap::new();
            while let Some(entry) = decoder.entry()? {
                sorted.insert(entry.row, entry);
            }
            Rest::Sorted(sorted.into_values())
        } else {
            Rest::OnDisk(decoder)
        };
        Ok(Self { next: rest.next()?, rest })
    }

    pub(super) fn next_row(&self) -> Option<u64> {
        self.next.as_ref().map(|entry| entry.row)
    }

    /// The next entry, unless it is about a later row than this.
    pub(super) fn take_up_to(&mut self, row: u64) -> Result<Option<Entry>, Fault> {
        if self.next_row().is_none_or(|next| next > row) {
            return Ok(None);
        }
        Ok(std::mem::replace(&mut self.next, self.rest.next()?))
    }
}

impl Rest {
    fn next(&mut self) -> Result<Option<Entry>, Fault> {
        match self {
            Self::OnDisk(decoder) => decoder.entry(),
            Self::Sorted(entries) => Ok(entries.next()),
        }
    }
}

fn decoder(file: &File, end: u64) -> Result<Decoder<BufReader<Span>>, Fault> {
    let file = file.try_clone().map_err(Fault::Io)?;
    Ok(Decoder::new(BufReader::new(Span { file, at: 0, end })))
}

/// Part of a file. It keeps its own place, since each write moves the one that the clones share.
struct Span {
    file: File,
    at: u64,
    end: u64,
}

impl Read for Span {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.seek(SeekFrom::Start(self.at))?;
        let length = (&self.file).take(self.end - self.at).read(buffer)?;
        self.at += length as u64;
        Ok(length)
    }
}
