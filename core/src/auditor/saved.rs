//! The ledger alone, for deep sleep.

use bytemuck::{Pod, Zeroable};

use super::ledger::Ledger;
use crate::{
    Tally,
    snapshot::{CRC, Header, SnapshotError},
};

const MAGIC: [u8; 4] = *b"ASKL";

/// What a labeler must not forget if its promise is to go on.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Books {
    pub(super) ledger: Ledger,
    pub(super) tally: Tally,
    pub(super) coin: [u8; 16],
    pub(super) next_ticket: u32,
    pub(super) checksum: u32,
}

/// An auditor's ledger, coin and tally, versioned and checksummed: small enough for the backup RAM
/// that survives a deep sleep.
///
/// Like a snapshot it holds credit, so restore only the latest one, and only once.
#[derive(Clone, Copy)]
pub struct SavedLedger([u8; Self::BYTES]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Layout {
    header: Header,
    books: Books,
}

impl Layout {
    fn header(fingerprint: u32) -> Header {
        Header::new(MAGIC, fingerprint, size_of::<Books>() - size_of::<u32>())
    }

    fn checksum(&self) -> u32 {
        let before = bytemuck::bytes_of(self).split_last_chunk::<4>();
        CRC.checksum(before.map_or(&[], |(before, _)| before))
    }
}

impl SavedLedger {
    /// The size of the saved form.
    pub const BYTES: usize = size_of::<Layout>();

    /// Wraps bytes that were put by. They are checked when they are restored.
    pub const fn from_bytes(bytes: [u8; Self::BYTES]) -> Self {
        Self(bytes)
    }

    /// The bytes to put by.
    pub const fn as_bytes(&self) -> &[u8; Self::BYTES] {
        &self.0
    }

    pub(super) fn seal(books: Books, fingerprint: u32) -> Self {
        let mut layout = Layout { header: Layout::header(fingerprint), books };
        layout.books.checksum = layout.checksum();
        Self(bytemuck::must_cast(layout))
    }

    pub(super) fn open(&self, fingerprint: u32) -> Result<Books, SnapshotError> {
        let layout: Layout = bytemuck::must_cast(self.0);
        if layout.checksum() != layout.books.checksum {
            return Err(SnapshotError::Damaged);
        }
        layout.header.check(&Layout::header(fingerprint))?;
        Ok(layout.books)
    }
}
