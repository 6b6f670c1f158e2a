//! A save that cannot be opened is reported, and kept until the board is configured anew.

use askless_core::wire::{
    Image, KnownSettings, LoadError, Origin, Refusal, Reply, Request, Setup, Values,
};

use crate::{
    bench::{Bench, HOURLY, MEMORY_BYTES, PROFILE, saved},
    flash::{MockFlash, PAGE, PAYLOAD_AT, reseal, snapshot_range},
};

const PAGES: usize = 24;

fn one_save() -> Vec<u8> {
    saved(PAGES, 1).cells().bytes.clone()
}

/// A save that `change` has altered, with a sound CRC, as other firmware might have written it.
fn resealed(change: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let mut bytes = one_save();
    change(&mut bytes);
    reseal(&mut bytes);
    bytes
}

/// Checks that a board which `boot` starts from `bytes` reports `expected`, and touches no flash.
#[track_caller]
fn assert_kept(bytes: Vec<u8>, boot: impl Fn(&MockFlash) -> Bench, expected: LoadError<'_>) {
    let flash = MockFlash::holding(bytes);
    for _ in 0..2 {
        let mut bench = boot(&flash);
        // A host of the first release sees a board that has no profile, as it always has.
        for request in [Request::Status, Request::Observe(Values::new(&[0.5])), Request::Save] {
            assert_eq!(bench.ask(request), Reply::Refused(Refusal::Stopped));
        }
        assert_eq!(bench.ask(Request::Stop), Reply::Done);
        assert!(matches!(bench.ask(Request::Start { seed: Some(1) }), Reply::Refused(_)));
        bench.wait(2 * 3_600_000);
        assert_eq!(bench.ask(Request::LoadError), Reply::LoadError(Some(expected)));
    }
    assert_eq!(flash.cells().operations, 0);
}

/// The same on the usual board, where only a new profile that is saved then replaces the record.
#[track_caller]
fn assert_kept_until_configured(bytes: Vec<u8>, expected: LoadError<'_>) {
    assert_kept(bytes.clone(), |flash| Bench::boot(flash, 1), expected);

    let flash = MockFlash::holding(bytes);
    let mut bench = Bench::running(&flash, Setup::TETHERED);
    assert_eq!(bench.ask(Request::LoadError), Reply::LoadError(Some(expected)));
    bench.stream(0..5);
    assert_eq!(bench.configure(PROFILE, HOURLY), Reply::Done);
    assert_eq!(flash.cells().operations, 0);
    bench.stream(0..7);
    assert_eq!(bench.ask(Request::Save), Reply::Done);
    assert_eq!(bench.ask(Request::LoadError), Reply::LoadError(None));

    let mut bench = Bench::boot(&flash, 2);
    assert_eq!(bench.ask(Request::LoadError), Reply::LoadError(None));
    let status = bench.status();
    assert_eq!((status.origin, status.tally.samples), (Origin::Resumed, 7));
}

#[test]
fn a_newer_record_image_or_snapshot() {
    assert_kept_until_configured(resealed(|bytes| bytes[3] = 2), LoadError::RecordVersion(2));
    assert_kept_until_configured(
        resealed(|bytes| bytes[PAYLOAD_AT] = 200),
        LoadError::Refused(Refusal::Invalid("the profile is of another version")),
    );
    assert_kept_until_configured(
        resealed(|bytes| bytes[snapshot_range(bytes).start + 4] = 200),
        LoadError::SnapshotVersion(200),
    );
}

#[test]
fn a_newer_record_is_not_passed_over_for_an_older_one() {
    let mut bytes = saved(PAGES, 2).cells().bytes.clone();
    let second = snapshot_range(&bytes).end.next_multiple_of(PAGE);
    bytes[second + 3] = 2;
    reseal(&mut bytes[second..]);
    assert_kept_until_configured(bytes, LoadError::RecordVersion(2));
}

#[test]
fn a_setting_of_a_later_release() {
    let mut bytes = one_save();
    let (record, image_end) = ([63, 1, 1], PAYLOAD_AT + usize::from(bytes[8]));
    let snapshot = bytes[snapshot_range(&bytes)].to_vec();
    bytes[image_end..][..record.len()].copy_from_slice(&record);
    bytes[8] += record.len() as u8;
    let moved = snapshot_range(&bytes);
    bytes[moved].copy_from_slice(&snapshot);
    reseal(&mut bytes);
    assert_kept_until_configured(bytes, LoadError::Refused(Refusal::UnknownSetting(63)));
}

#[test]
fn a_snapshot_of_other_settings() {
    let bytes = resealed(|bytes| bytes[snapshot_range(bytes).start + 8] ^= 1);
    assert_kept_until_configured(bytes, LoadError::Settings);
}

#[test]
fn damage_to_the_only_record_or_to_its_snapshot() {
    for at in [0, 3, 4, 8, 12, 16, PAYLOAD_AT, PAYLOAD_AT + 500] {
        let mut bytes = one_save();
        bytes[at] ^= 0x10;
        assert_kept_until_configured(bytes, LoadError::Damaged);
    }
    let bytes = resealed(|bytes| bytes[PAYLOAD_AT + 500] ^= 1);
    assert_kept_until_configured(bytes, LoadError::Damaged);
}

#[test]
fn too_little_memory() {
    let needed = Image { profile: PROFILE, setup: HOURLY }.memory() as u32;
    let expected = LoadError::Refused(Refusal::Memory { needed, available: 1024 });
    assert_kept(one_save(), |flash| Bench::boot_with(flash, Some(1), 1024), expected);
}

#[test]
fn a_spent_ledger_on_a_board_that_cannot_seed_itself() {
    let flash = saved(PAGES, 1);
    Bench::boot(&flash, 1).stream(100..101);
    let bytes = flash.cells().bytes.clone();
    let expected = LoadError::Refused(Refusal::Invalid("it cannot seed itself"));
    assert_kept(bytes, |flash| Bench::boot_with(flash, None, MEMORY_BYTES), expected);
}

#[test]
fn flash_that_never_held_a_save_is_no_error() {
    let noise = (0..PAGES * PAGE).map(|at| (at * at / 7) as u8).collect();
    for bytes in [vec![0; PAGES * PAGE], vec![0xFF; PAGES * PAGE], noise] {
        let mut bench = Bench::boot(&MockFlash::holding(bytes), 1);
        assert_eq!(bench.ask(Request::LoadError), Reply::LoadError(None));
        let known = Reply::KnownSettings(KnownSettings::built_in());
        assert_eq!(bench.ask(Request::KnownSettings), known);
    }
}
