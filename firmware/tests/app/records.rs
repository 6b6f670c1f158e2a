//! Flash that an earlier release wrote, and flash that holds anything at all.

use std::fs;

use askless_core::{
    Decision, Ticket,
    wire::{Origin, Refusal, Reply, Request, Status},
};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::{
    bench::{Bench, HOURLY, PROFILE, sample, saved},
    flash::{MockFlash, PAGE, PAYLOAD_AT, reseal},
};

fn frozen(name: &str) -> Vec<u8> {
    fs::read(format!("{}/../tests/fixtures/flash/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn the_frozen_flash_of_plal_resumes() {
    let mut bench = Bench::boot(&MockFlash::holding(frozen("v1.bin")), 1);
    let Status { saves, setup, origin, tally, .. } = bench.status();
    assert_eq!((saves, setup, origin, tally.samples), (4, HOURLY, Origin::Resumed, 400));
    let [low, high] = [0.2, 0.8].map(|value| match bench.observe(value) {
        Some(Decision::Infer(label)) => label.get(),
        other => panic!("{other:?}"),
    });
    assert_eq!((low, high), (0, 1));
}

#[test]
fn the_frozen_flash_of_nearest_resumes_with_its_questions_and_credit() {
    let flash = MockFlash::holding(frozen("nearest-v1.bin"));
    let mut bench = Bench::boot(&flash, 1);
    let Status { origin, tally, .. } = bench.status();
    assert_eq!((origin, tally.samples, tally.answered), (Origin::Resumed, 1021, 421));
    for (ticket, index) in [(2_654_436_190, 1018), (2_654_436_191, 1020)] {
        let reply = bench.ask(Request::Answer(Ticket::new(ticket), sample(index).1));
        assert!(matches!(reply, Reply::Settled { .. }), "{reply:?}");
    }
    let decisions = bench.stream(1021..1121).into_iter().zip(1021..);
    let right = decisions.filter(|&(decision, index)| decision == Decision::Infer(sample(index).1));
    assert!(right.count() > 50);

    assert_eq!(bench.ask(Request::Save), Reply::Done);
    let Status { saves, origin, tally, .. } = Bench::boot(&flash, 2).status();
    assert_eq!((saves, origin, tally.samples), (2, Origin::Resumed, 1121));
}

/// Boots from `bytes`, and gives the status of the labeler if one runs. Either way the board works.
fn boot(bytes: Vec<u8>) -> Option<Status> {
    let mut bench = Bench::boot(&MockFlash::holding(bytes), 1);
    let status = match bench.ask(Request::Status) {
        Reply::Status(status) => Some(status),
        Reply::Refused(Refusal::Stopped) => None,
        other => panic!("{other:?}"),
    };
    let is_silent = bench.ask(Request::LoadError) == Reply::LoadError(None);
    assert_eq!(is_silent, status.is_some(), "a board that lost its save must say why");
    assert_eq!(bench.configure(PROFILE, HOURLY), Reply::Done);
    assert_eq!(bench.stream(0..2).len(), 2);
    status
}

#[test]
fn fuzzed_flash_gives_a_state_that_was_saved_or_none() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    let sound = saved(16, 2).cells().bytes.clone();
    let newest = boot(sound.clone()).unwrap();
    let mut outcomes = [0; 3];
    for _ in 0..600 {
        let mut bytes = sound.clone();
        for _ in 0..random.random_range(1..3) {
            // Half of the damage falls where a header would be.
            let within = if random.random() { PAYLOAD_AT } else { PAGE };
            let at = random.random_range(0..16) * PAGE + random.random_range(0..within);
            bytes[at] = random.random();
        }
        outcomes[match boot(bytes).map(|status| (status.origin, status.tally.samples, status)) {
            None => 0,
            Some((Origin::Reopened, 100 | 200, _)) => 1,
            Some((.., status)) if status == newest => 2,
            other => panic!("{other:?}"),
        }] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 20), "{outcomes:?}");
}

#[test]
fn a_fuzzed_record_with_a_sound_checksum_never_crashes_it() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(6);
    let sound = saved(16, 1).cells().bytes.clone();
    let mut started = 0;
    for _ in 0..1000 {
        let mut bytes = sound.clone();
        // The header's numbers, the image and the start of the snapshot.
        let at = [4..16, PAYLOAD_AT..PAYLOAD_AT + 96][random.random_range(0..2)].clone();
        bytes[random.random_range(at)] = random.random::<u8>() >> random.random_range(0..8);
        reseal(&mut bytes);
        started += usize::from(boot(bytes).is_some());
    }
    assert!((200..900).contains(&started), "{started} records started");
}
