//! Samples that join a question.

use askless_core::{
    Action, Label, Ticket,
    wire::{Event, Oracle, Reply, Request, Setup, Source},
};

use crate::{
    bench::{Bench, PROFILE},
    buttons::hold,
    flash::MockFlash,
};

const TIMEOUT: u64 = 2000;

fn joining(flash: &MockFlash, setup: Setup, patience: u32) -> Bench {
    let (mut bench, mut profile) = (Bench::boot(flash, 0), PROFILE);
    (profile.settings.join, profile.settings.patience) = (true, patience);
    assert_eq!(bench.configure(profile, setup), Reply::Done);
    assert_eq!(bench.poll(), None);
    bench
}

/// A board whose LED is lit for a question that three samples have joined.
fn lit(flash: &MockFlash, patience: u32) -> (Bench, Ticket) {
    let mut setup = Setup::TETHERED;
    setup.oracle = Oracle::Buttons { timeout_millis: TIMEOUT as u32 };
    let mut bench = joining(flash, setup, patience);
    let Action::Ask(ticket) = bench.decide(0.9) else { panic!("a new labeler asks") };
    bench.wait(100);
    assert_eq!([0.8; 3].map(|value| bench.decide(value)), [Action::Join(ticket); 3]);
    (bench, ticket)
}

#[test]
fn a_press_labels_all_that_came_while_the_led_was_lit() {
    let (mut bench, ticket) = lit(&MockFlash::new(32), 1000);
    hold(&mut bench, [false, true], 30);
    assert_eq!(bench.poll(), Some(Event::Answered(ticket, Label::new(1))));
    assert!(matches!(bench.decide(0.9), Action::Unlabeled { .. }));
    let tally = bench.status().tally;
    assert_eq!((tally.answered, tally.joined(), tally.unlabeled), (1, 3, 1));
}

#[test]
fn a_time_out_leaves_them_unlabeled() {
    let (mut bench, ticket) = lit(&MockFlash::new(32), 1000);
    bench.wait(TIMEOUT);
    assert_eq!(bench.poll(), Some(Event::TimedOut(ticket)));
    let tally = bench.status().tally;
    assert_eq!((tally.missing, tally.joined(), tally.unlabeled), (1, 0, 3));
}

#[test]
fn a_question_that_expires_puts_the_led_out_before_the_next_is_asked() {
    let (mut bench, ticket) = lit(&MockFlash::new(32), 3);
    assert!(matches!(bench.decide(0.9), Action::Unlabeled { .. }));
    assert_eq!(bench.poll(), Some(Event::TimedOut(ticket)));
    assert!(!bench.world().is_lit);
    bench.wait(300);
    assert!(matches!(bench.decide(0.9), Action::Ask(_)));
}

#[test]
fn a_question_whose_led_went_out_with_the_power_is_given_up() {
    let flash = MockFlash::new(32);
    let (mut bench, ticket) = lit(&flash, 1000);
    assert_eq!(bench.ask(Request::Save), Reply::Done);
    drop(bench);
    let mut bench = Bench::boot(&flash, 1);
    assert_eq!(bench.poll(), None);
    assert_eq!(bench.decide(0.9), Action::Join(ticket));
    assert_eq!(bench.poll(), Some(Event::TimedOut(ticket)));
    assert!(matches!(bench.decide(0.9), Action::Ask(_)) && bench.world().is_lit);
}

#[test]
fn only_the_readings_that_reach_the_host_join_its_question() {
    let mut setup = Setup::TETHERED;
    setup.source = Source::Sensor { period_millis: 100 };
    let mut bench = joining(&MockFlash::new(32), setup, 1000);
    // The host counts as gone after three seconds.
    bench.wait(10_000);
    let next = || match bench.poll()? {
        Event::Waiting { verdict, .. } => Some(verdict.action),
        Event::Reading { decision, .. } => decision.map(Action::from),
        other => panic!("{other:?}"),
    };
    let heard: Vec<_> = std::iter::from_fn(next).collect();
    let Action::Ask(ticket) = heard[0] else { panic!("{heard:?}") };
    assert_eq!(heard[1..], [Action::Join(ticket); 28]);
    assert!(matches!(bench.ask(Request::Answer(ticket, Label::new(0))), Reply::Settled { .. }));
    let tally = bench.status().tally;
    assert_eq!((tally.samples, tally.joined()), (101, 28));
}
