//! Saving an auditor: whole, or its ledger alone for deep sleep.

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut};
use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro128PlusPlus;

use super::{Auditor, ledger::Ledger};
use crate::{
    Tally,
    predictor::Predictor,
    snapshot::{CRC, Header, Persist, SnapshotError},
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

impl<P: Predictor> Auditor<'_, P> {
    /// Saves what the promise needs, without the predictor. Open audits stay charged.
    pub fn save_ledger(&self) -> SavedLedger {
        let (tally, next_ticket) = self.pending.closing();
        let (ledger, coin) = (self.ledger, self.coin.state());
        SavedLedger::seal(Books { ledger, tally, coin, next_ticket, checksum: 0 }, self.fingerprint)
    }

    /// Carries on the promise of a [`save_ledger`](Self::save_ledger), with whatever the predictor
    /// knows now. Open questions are dropped.
    pub fn restore_ledger(&mut self, saved: &SavedLedger) -> Result<(), SnapshotError> {
        let books = saved.open(self.fingerprint)?;
        self.pending.resume(books.tally, books.next_ticket);
        self.ledger = books.ledger;
        self.coin = Xoshiro128PlusPlus::from_seed(books.coin);
        Ok(())
    }
}

impl<P: Persist> Persist for Auditor<'_, P> {
    fn fingerprint(&self) -> u32 {
        self.fingerprint ^ self.predictor.fingerprint()
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.ledger));
        visit(&self.coin.state());
        self.pending.parts(visit);
        self.predictor.parts(visit);
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.ledger));
        let mut coin = self.coin.state();
        visit(&mut coin);
        self.coin = Xoshiro128PlusPlus::from_seed(coin);
        self.pending.parts_mut(visit);
        self.predictor.parts_mut(visit);
    }
}
