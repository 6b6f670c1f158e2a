//! The checks of `fuzz/`, under a seeded mutator. `fuzz/run` goes much deeper.

#[path = "../../fuzz/src/lib.rs"]
#[allow(unreachable_pub, dead_code, reason = "it is a library of its own")]
mod decoders;

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Limits, signs and separators, in binary and in text.
const EDGES: &[u8] = b"\0\x01\x7f\x80\xff09-.,\"\n";

fn mutate(bytes: &mut Vec<u8>, random: &mut Xoshiro256PlusPlus) {
    let start = random.random_range(0..=bytes.len());
    let span = start..bytes.len().min(start + (1 << random.random_range(0..4)));
    let edge = *EDGES.choose(random).unwrap();
    match random.random_range(0..8) {
        0 => drop(bytes.drain(span)),
        1 => drop(bytes.splice(start..start, bytes[span].to_vec())),
        2 => bytes.insert(start, edge),
        3 | 4 => random.fill(&mut bytes[span]),
        _ => bytes[span].fill(edge),
    }
}

/// Some mutants must be accepted and some refused, or the check has not been put to work.
fn fuzz(seeds: &[Vec<u8>], check: fn(&[u8]) -> bool, cases: usize) {
    assert!(seeds.iter().filter(|seed| check(seed)).count() * 2 >= seeds.len());
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut accepted = 0;
    for _ in 0..cases {
        let mut bytes = seeds.choose(&mut random).unwrap().clone();
        (0..1 << random.random_range(0..4)).for_each(|_| mutate(&mut bytes, &mut random));
        let outcome = std::panic::catch_unwind(|| check(&bytes));
        accepted +=
            usize::from(outcome.unwrap_or_else(|_| panic!("on b\"{}\"", bytes.escape_ascii())));
    }
    assert!(0 < accepted && accepted < cases, "{accepted} of {cases}");
}

macro_rules! quick {
    ($($decoder:ident: $cases:expr),*) => {$(
        #[test]
        fn $decoder() {
            fuzz(&decoders::$decoder::seeds(), decoders::$decoder::check, $cases);
        }
    )*};
}

quick!(log: 3000, formats: 3000, profile: 3000, snapshot: 2000, counters: 1000, journal: 500, wire: 5000);
