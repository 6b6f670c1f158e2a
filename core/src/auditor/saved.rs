//! Saving an auditor: whole, or its ledger alone for deep sleep.

use bytemuck::{bytes_of, bytes_of_mut};
use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro128PlusPlus;

use super::{Auditor, ledger::Ledger};
use crate::{
    Tally,
    predictor::Predictor,
    snapshot::{self, CRC, LayoutVersion, Persist, Restore, Snapshot, SnapshotError},
};

const MAGIC: [u8; 4] = *b"ASKL";

/// What a labeler must not forget if its promise is to go on. It is saved as a snapshot is, with
/// another magic, so its layout has a version of its own and changes in the same ways.
struct PromiseState {
    fingerprint: u32,
    ledger: Ledger,
    tally: Tally,
    coin: [u8; 16],
    next_ticket: u32,
}

impl Persist for PromiseState {
    fn fingerprint(&self) -> u32 {
        self.fingerprint
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.ledger));
        visit(bytes_of(&self.tally));
        visit(&self.coin);
        visit(bytes_of(&self.next_ticket));
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.ledger));
        visit(bytes_of_mut(&mut self.tally));
        visit(&mut self.coin);
        visit(bytes_of_mut(&mut self.next_ticket));
    }
}

const _: () = assert!(
    SavedLedger::BYTES == snapshot::OVERHEAD + size_of::<Ledger>() + size_of::<Tally>() + 16 + 4,
    "users have set aside exactly `SavedLedger::BYTES`"
);

/// Reads a saved ledger into `state`. The checksum comes first, so all damage shows as `Damaged`.
fn read<T: Persist>(state: T, bytes: &[u8]) -> Result<T, SnapshotError> {
    if CRC.checksum(bytes) != snapshot::CRC_OF_INTACT {
        return Err(SnapshotError::Damaged);
    }
    let mut restore = Restore::with_magic(MAGIC, state);
    restore.write(bytes)?;
    restore.finish()
}

/// An auditor's ledger, coin and tally, versioned and checksummed: small enough for the backup RAM
/// that survives a deep sleep.
///
/// Like a snapshot it holds credit, so restore only the latest one, and only once.
#[derive(Clone, Copy)]
pub struct SavedLedger([u8; Self::BYTES]);

impl SavedLedger {
    /// The size of the saved form.
    pub const BYTES: usize = 160;

    /// Wraps bytes that were stored. They are checked when they are restored.
    pub const fn from_bytes(bytes: [u8; Self::BYTES]) -> Self {
        Self(bytes)
    }

    /// The bytes to store.
    pub const fn as_bytes(&self) -> &[u8; Self::BYTES] {
        &self.0
    }
}

impl<P: Predictor> Auditor<'_, P> {
    /// Saves what the promise needs, without the predictor. Open audits stay charged.
    pub fn save_ledger(&self) -> SavedLedger {
        let mut bytes = [0; SavedLedger::BYTES];
        Snapshot::with_magic(MAGIC, &self.promise_state()).read_at(0, &mut bytes);
        SavedLedger(bytes)
    }

    /// Carries on the promise of a [`save_ledger`](Self::save_ledger), with whatever the predictor
    /// knows now. Open questions are dropped.
    pub fn restore_ledger(&mut self, saved: &SavedLedger) -> Result<(), SnapshotError> {
        let state = read(self.promise_state(), &saved.0)?;
        self.pending.resume(state.tally, state.next_ticket);
        self.ledger = state.ledger;
        self.coin = Xoshiro128PlusPlus::from_seed(state.coin);
        Ok(())
    }

    fn promise_state(&self) -> PromiseState {
        let (tally, next_ticket) = self.pending.closing();
        let (ledger, coin) = (self.ledger, self.coin.state());
        PromiseState { fingerprint: self.fingerprint, ledger, tally, coin, next_ticket }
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
        self.parts_mut_at(self.layout_version(), visit);
    }

    fn layout_version(&self) -> LayoutVersion {
        LayoutVersion::FIRST.latest(self.predictor.layout_version())
    }

    fn parts_mut_at(&mut self, version: LayoutVersion, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.ledger));
        let mut coin = self.coin.state();
        visit(&mut coin);
        self.coin = Xoshiro128PlusPlus::from_seed(coin);
        self.pending.parts_mut(visit);
        self.predictor.parts_mut_at(version, visit);
    }

    fn migrate(&mut self, from: LayoutVersion) {
        self.predictor.migrate(from);
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;
    use crate::{Method, Settings};

    const FROZEN: &[u8] = include_bytes!("../../../tests/fixtures/snapshot/ledger-v1.bin");

    fn blank() -> PromiseState {
        let settings = Settings { method: Method::Dyadic, memory: 2048, ..Settings::new(2) };
        let (ledger, tally) = (Ledger::zeroed(), Tally::zeroed());
        let fingerprint = settings.fingerprint();
        PromiseState { fingerprint, ledger, tally, coin: [0; 16], next_ticket: 0 }
    }

    /// The ledger as a later version might have it, with one more part.
    struct Longer(PromiseState, u64);

    impl Persist for Longer {
        fn fingerprint(&self) -> u32 {
            self.0.fingerprint
        }

        fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
            self.0.parts(visit);
            visit(bytes_of(&self.1));
        }

        fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
            self.0.parts_mut(visit);
            visit(bytes_of_mut(&mut self.1));
        }

        fn layout_version(&self) -> LayoutVersion {
            LayoutVersion { library: 2, own: 0 }
        }

        fn parts_mut_at(&mut self, version: LayoutVersion, visit: &mut dyn FnMut(&mut [u8])) {
            if version.library < 2 { self.0.parts_mut(visit) } else { self.parts_mut(visit) }
        }

        fn migrate(&mut self, _: LayoutVersion) {
            self.1 = self.0.tally.samples;
        }
    }

    #[test]
    fn a_later_layout_opens_the_frozen_ledger_and_is_itself_refused_by_version() {
        let longer = read(Longer(blank(), 0), FROZEN).unwrap();
        assert_eq!(longer.1, 5000);

        let mut bytes = [0; SavedLedger::BYTES + 8];
        Snapshot::with_magic(MAGIC, &Longer(longer.0, 7)).read_at(0, &mut bytes);
        assert_eq!(read(Longer(blank(), 0), &bytes).unwrap().1, 7);
        assert_eq!(read(blank(), &bytes).err(), Some(SnapshotError::Version(2)));
    }
}
