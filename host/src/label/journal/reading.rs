//! Reading a journal that is also being added to.

use std::{
    collections::{BTreeMap, btree_map::IntoValues},
    io::{self, BufReader, Read},
};

use super::{
    format::{Decoder, Entry, Fault, Header, JournalLine},
    store::Store,
};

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
    pub(super) fn of(store: &Store) -> Result<Self, Fault> {
        let mut decoder = decoder(store, u64::MAX);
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

/// Where the entry about `row` starts, if there is one.
pub(super) fn start_of(store: &Store, row: u64) -> Result<Option<u64>, Fault> {
    let (mut decoder, mut start) = (decoder(store, u64::MAX), 0);
    while let Some(line) = decoder.line()? {
        if matches!(line, JournalLine::Entry(entry) if entry.row == row) {
            return Ok(Some(start));
        }
        start = decoder.offset;
    }
    Ok(None)
}

/// All of a journal's bytes.
pub(super) fn bytes(store: &Store) -> impl Read {
    Span { store: store.clone(), at: 0, end: u64::MAX }
}

/// A journal's entries in the order of their rows.
#[derive(Default)]
pub(super) struct ByRow {
    next: Option<Entry>,
    rest: Rest,
}

enum Rest {
    /// One streaming labeler asks in the order of the rows, so its journal needs no memory.
    Stored(Decoder<BufReader<Span>>),
    Sorted(IntoValues<u64, Entry>),
}

impl Default for Rest {
    fn default() -> Self {
        Self::Sorted(IntoValues::default())
    }
}

impl ByRow {
    /// The entries that `contents` counts, and none that are added later.
    pub(super) fn new(store: &Store, contents: &Contents) -> Result<Self, Fault> {
        let mut decoder = decoder(store, contents.end);
        let mut rest = if contents.is_unsorted {
            let mut sorted = BTreeMap::new();
            while let Some(entry) = decoder.entry()? {
                sorted.insert(entry.row, entry);
            }
            Rest::Sorted(sorted.into_values())
        } else {
            Rest::Stored(decoder)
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
            Self::Stored(decoder) => decoder.entry(),
            Self::Sorted(entries) => Ok(entries.next()),
        }
    }
}

fn decoder(store: &Store, end: u64) -> Decoder<BufReader<Span>> {
    Decoder::new(BufReader::new(Span { store: store.clone(), at: 0, end }))
}

/// Part of a journal. It keeps its own place, since each write moves a file's.
struct Span {
    store: Store,
    at: u64,
    end: u64,
}

impl Read for Span {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = (self.end - self.at).min(buffer.len() as u64) as usize;
        let length = self.store.read_at(self.at, &mut buffer[..most])?;
        self.at += length as u64;
        Ok(length)
    }
}
