//! Saving an auditor: whole, or its ledger alone for deep sleep.

use bytemuck::{bytes_of, bytes_of_mut};
use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro128PlusPlus;

use super::{Auditor, bucket::Bucket, extras::ExtraMemory, ledger::Ledger, protect::ClassLedger};
use crate::{
    Protections, Settings, Tally,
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
    /// The ledgers of protected classes, and the budget's bucket.
    extras: heapless::Vec<u8, MAX_EXTRA_BYTES>,
}

const MAX_EXTRA_BYTES: usize = size_of::<[ClassLedger; Protections::MOST]>() + size_of::<Bucket>();

impl Persist for PromiseState {
    fn fingerprint(&self) -> u32 {
        self.fingerprint
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.ledger));
        visit(bytes_of(&self.tally));
        visit(&self.coin);
        visit(bytes_of(&self.next_ticket));
        visit(&self.extras);
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.ledger));
        visit(bytes_of_mut(&mut self.tally));
        visit(&mut self.coin);
        visit(bytes_of_mut(&mut self.next_ticket));
        visit(&mut self.extras);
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

    /// The length of what [`write_ledger`](Auditor::write_ledger) writes under these settings. Only
    /// a budget or a protected class makes it more than [`BYTES`](Self::BYTES).
    pub const fn bytes_for(settings: &Settings) -> usize {
        Self::BYTES + ExtraMemory::ledger_bytes(settings)
    }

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
    ///
    /// A budget or a protected class does not fit, and [`restore_ledger`](Self::restore_ledger) would
    /// refuse the result. They need [`write_ledger`](Self::write_ledger).
    pub fn save_ledger(&self) -> SavedLedger {
        let mut bytes = [0; SavedLedger::BYTES];
        let state = PromiseState { extras: heapless::Vec::new(), ..self.promise_state() };
        Snapshot::with_magic(MAGIC, &state).read_at(0, &mut bytes);
        SavedLedger(bytes)
    }

    /// Carries on the promise of a [`save_ledger`](Self::save_ledger), with whatever the predictor
    /// knows now. Open questions are dropped.
    pub fn restore_ledger(&mut self, saved: &SavedLedger) -> Result<(), SnapshotError> {
        self.read_ledger(&saved.0)
    }

    /// Like [`save_ledger`](Self::save_ledger), for any settings. It writes at the start of `buffer`
    /// and returns the length, which is [`SavedLedger::bytes_for`] them, if that fits.
    pub fn write_ledger(&self, buffer: &mut [u8]) -> Option<usize> {
        let state = self.promise_state();
        let saved = Snapshot::with_magic(MAGIC, &state);
        Some(saved.read_at(0, buffer.get_mut(..saved.size())?))
    }

    /// Like [`restore_ledger`](Self::restore_ledger), from exactly what
    /// [`write_ledger`](Self::write_ledger) wrote.
    pub fn read_ledger(&mut self, saved: &[u8]) -> Result<(), SnapshotError> {
        let (saved, state) = (read(self.promise_state(), saved)?, &mut self.state);
        state.drop_questions((saved.tally, saved.next_ticket));
        state.ledger = saved.ledger;
        state.coin = Xoshiro128PlusPlus::from_seed(saved.coin);
        state.extras.ledgers_mut().iter_mut().zip(saved.extras).for_each(|(to, from)| *to = from);
        state.rebuild_estimate();
        Ok(())
    }

    fn promise_state(&self) -> PromiseState {
        let state = &self.state;
        let (tally, next_ticket) = state.pending.closing();
        let (fingerprint, ledger, coin) = (state.fingerprint, state.ledger, state.coin.state());
        let extras = heapless::Vec::from_slice(state.extras.ledgers()).unwrap_or_default();
        PromiseState { fingerprint, ledger, tally, coin, next_ticket, extras }
    }
}

impl<P: Persist> Persist for Auditor<'_, P> {
    fn fingerprint(&self) -> u32 {
        self.state.fingerprint ^ self.predictor.fingerprint()
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        let state = &self.state;
        visit(bytes_of(&state.ledger));
        visit(&state.coin.state());
        state.pending.parts(visit);
        self.predictor.parts(visit);
        if state.has_extras() {
            visit(bytes_of(&state.estimate));
            visit(state.extras.state());
        }
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        self.parts_mut_at(self.layout_version(), visit);
    }

    fn layout_version(&self) -> LayoutVersion {
        LayoutVersion::FIRST.latest(self.predictor.layout_version())
    }

    fn parts_mut_at(&mut self, version: LayoutVersion, visit: &mut dyn FnMut(&mut [u8])) {
        let state = &mut self.state;
        visit(bytes_of_mut(&mut state.ledger));
        let mut coin = state.coin.state();
        visit(&mut coin);
        state.coin = Xoshiro128PlusPlus::from_seed(coin);
        state.pending.parts_mut(visit);
        self.predictor.parts_mut_at(version, visit);
        if state.has_extras() {
            visit(bytes_of_mut(&mut state.estimate));
            visit(state.extras.state_mut());
        } else {
            state.rebuild_estimate();
        }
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
        let fingerprint = settings.plain_fingerprint();
        PromiseState {
            fingerprint,
            ledger,
            tally,
            coin: [0; 16],
            next_ticket: 0,
            extras: heapless::Vec::new(),
        }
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
