//! Snapshots and saved ledgers: any content that passes the checksum is harmless.
//!
//! The first byte picks the profile and the size of the chunks.

use std::sync::LazyLock;

use askless::profile::Profile;
use askless_core::{
    SavedLedger,
    pipeline::Pipeline,
    snapshot::{Restore, Snapshot},
};

use super::exercise::{profiles, resealed, stream, with_pipeline};

static PROFILES: LazyLock<[Profile; 8]> = LazyLock::new(profiles);

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = (0..).zip(&*PROFILES).flat_map(|(number, profile)| {
        let core = profile.core().unwrap();
        let saved = with_pipeline(&core, |mut pipeline| {
            stream(&mut pipeline, core.axes(), 600);
            let mut ledger = vec![0; SavedLedger::bytes_for(&core.settings)];
            let is_written = pipeline.labeler().write_ledger(&mut ledger).is_some();
            [Some(saved(&pipeline)), is_written.then_some(ledger)]
        });
        saved.unwrap().into_iter().flatten().map(move |bytes| [vec![number], bytes].concat())
    });
    seeds.collect()
}

pub fn check(bytes: &[u8]) -> bool {
    let Some((&choice, bytes)) = bytes.split_first() else { return false };
    let (choice, bytes) = (usize::from(choice), resealed(bytes));
    let core = PROFILES[choice % PROFILES.len()].core().unwrap();
    let accepted = with_pipeline(&core, |mut pipeline| {
        if bytes.len() == SavedLedger::bytes_for(&core.settings) {
            pipeline.read_ledger(&bytes).ok()?;
        } else {
            let mut restore = Restore::new(&mut pipeline);
            bytes.chunks(256 - choice).try_for_each(|chunk| restore.write(chunk)).ok()?;
            // The magic and the version come first. Only an earlier version comes back changed.
            let again = saved(restore.finish().ok()?);
            assert!(again == bytes || again[..8] != bytes[..8]);
        }
        stream(&mut pipeline, core.axes(), 60);
        let _ = pipeline.labeler().wrong_labels();
        pipeline.reopen(2);
        stream(&mut pipeline, core.axes(), 20);
        Some(())
    });
    accepted.unwrap().is_some()
}

fn saved(pipeline: &Pipeline) -> Vec<u8> {
    let snapshot = Snapshot::new(pipeline);
    let mut bytes = vec![0; snapshot.size()];
    snapshot.read_at(0, &mut bytes);
    bytes
}
