//! Samples from the board's own sensor.

use askless_core::{
    Decision, Settings,
    pipeline::{Profile, Range, WindowShape},
    wire::{Event, Refusal, Reply, Setup, Source},
};

use crate::{
    bench::{Bench, sample},
    flash::MockFlash,
};

const TEN_HERTZ: Setup = {
    let mut setup = Setup::TETHERED;
    setup.source = Source::Sensor { period_millis: 100 };
    setup
};

/// The readings that wait, each checked against what the sensor gave.
fn readings(bench: &mut Bench) -> Vec<(u32, Option<Decision>)> {
    let next = || match bench.poll()? {
        Event::Reading { index, values, decision } => {
            assert!(values.iter().eq([sample(index).0]));
            Some((index, decision))
        }
        other => panic!("{other:?}"),
    };
    std::iter::from_fn(next).collect()
}

#[test]
fn sampling_never_waits_for_an_answer() {
    let mut bench = Bench::running(&MockFlash::new(32), TEN_HERTZ);
    assert_eq!(bench.poll(), None);
    bench.wait(2000);
    let readings = readings(&mut bench);
    assert!(readings.iter().map(|(index, _)| *index).eq(1..=20));
    assert!(matches!(readings[0].1, Some(Decision::Ask(_))));
    assert!(matches!(readings[19].1, Some(Decision::Unlabeled { .. })));
}

#[test]
fn with_no_host_it_samples_and_asks_nothing() {
    let mut bench = Bench::running(&MockFlash::new(32), TEN_HERTZ);
    bench.wait(60_000);
    let status = bench.status();
    assert_eq!((status.tally.samples, status.tally.asked, status.missed), (601, 0, 0));
    assert_eq!(bench.poll(), None);
}

#[test]
fn a_sensor_that_fails_leaves_a_gap_that_is_counted() {
    let mut bench = Bench::running(&MockFlash::new(32), TEN_HERTZ);
    assert_eq!(bench.poll(), None);
    for is_broken in [false, true, false] {
        bench.world().is_sensor_broken = is_broken;
        bench.wait(200);
    }
    assert!(readings(&mut bench).iter().map(|(index, _)| *index).eq([1, 2, 5, 6]));
    assert_eq!(bench.status().missed, 2);
}

#[test]
fn readings_go_through_the_window() {
    let ranges = [Range::new(0.0, 1.0); 4];
    let mut profile = Profile::new(Settings::new(4), &ranges);
    let mut bench = Bench::boot(&MockFlash::new(32), 0);
    assert!(matches!(bench.configure(profile, TEN_HERTZ), Reply::Refused(Refusal::Invalid(_))));

    profile.window = Some(WindowShape { length: 6, hop: 3 });
    assert_eq!(bench.configure(profile, TEN_HERTZ), Reply::Done);
    assert_eq!(bench.poll(), None);
    bench.wait(1200);
    let decided =
        readings(&mut bench).into_iter().filter_map(|(index, decision)| decision.and(Some(index)));
    assert!(decided.eq([5, 8, 11]));
}
