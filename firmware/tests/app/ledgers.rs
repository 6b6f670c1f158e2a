//! What a board says of its promise.

use askless_core::{
    Epsilon, Label, Protection,
    wire::{Origin, Reply, Request},
};

use crate::{
    bench::{Bench, HOURLY, PROFILE},
    flash::MockFlash,
};

/// The horizons of the ledgers of all labels, of class 0 and of class 1, where there are such.
fn horizons(bench: &mut Bench) -> [Option<u32>; 3] {
    [None, Some(0), Some(1)].map(|class| match bench.ask(Request::Ledger(class.map(Label::new))) {
        Reply::Ledger(ledger) => ledger.map(|ledger| ledger.horizon),
        other => panic!("{other:?}"),
    })
}

#[test]
fn horizons_outlast_a_clean_stop_and_never_come_back_after_another() {
    let (flash, mut profile) = (MockFlash::new(32), PROFILE);
    let protection = Protection::new(Label::new(1), Epsilon::new(0.2).unwrap());
    profile.settings.protect = profile.settings.protect.with(protection).unwrap();
    profile.settings.horizon = 5000;
    let mut bench = Bench::boot(&flash, 0);
    assert_eq!(bench.configure(profile, HOURLY), Reply::Done);

    for (is_clean, origin, expected) in [
        (true, Origin::Resumed, [Some(5000), None, Some(100)]),
        (false, Origin::Reopened, [Some(0), None, Some(0)]),
        (true, Origin::Resumed, [Some(0), None, Some(0)]),
    ] {
        bench.stream(0..50);
        if is_clean {
            assert_eq!(bench.ask(Request::Save), Reply::Done);
        }
        drop(bench);
        bench = Bench::boot(&flash, 1);
        assert_eq!((bench.status().origin, horizons(&mut bench)), (origin, expected));
    }
}
