//! Questions put to a person at the board.

use askless_core::{
    Decision, Label, Ticket,
    wire::{Event, Oracle, Setup},
};

use crate::{bench::Bench, flash::MockFlash};

const TIMEOUT: u64 = 5000;

/// A board that has just asked, with `buttons` down as it did.
fn asking(buttons: [bool; 2]) -> (Bench, Ticket) {
    let mut setup = Setup::TETHERED;
    setup.oracle = Oracle::Buttons { timeout_millis: TIMEOUT as u32 };
    let mut bench = Bench::running(&MockFlash::new(32), setup);
    bench.world().buttons = buttons;
    assert_eq!(bench.poll(), None);
    let Some(Decision::Ask(ticket)) = bench.observe(0.9) else { panic!("a new labeler asks") };
    assert!(bench.world().is_lit);
    (bench, ticket)
}

pub(crate) fn hold(bench: &mut Bench, buttons: [bool; 2], millis: u64) {
    bench.world().buttons = buttons;
    bench.wait(millis);
}

#[test]
fn a_press_answers_the_sample_that_lit_the_led_while_sampling_goes_on() {
    let (mut bench, ticket) = asking([false; 2]);
    bench.wait(400);
    assert_eq!(bench.observe(0.1), Some(Decision::Unlabeled { guess: None }));
    hold(&mut bench, [false, true], 30);
    assert_eq!(bench.poll(), Some(Event::Answered(ticket, Label::new(1))));
    assert!(!bench.world().is_lit);

    // The LED stays dark for a moment, so that the next question can be told from this one.
    assert_eq!(bench.observe(0.9), Some(Decision::Unlabeled { guess: Some(Label::new(1)) }));
    bench.wait(300);
    assert!(matches!(bench.observe(0.9), Some(Decision::Ask(_))));
}

#[test]
fn a_contact_that_bounces_counts_once_it_is_steady() {
    let (mut bench, ticket) = asking([false; 2]);
    bench.wait(100);
    for bounce in 0..10 {
        hold(&mut bench, [bounce % 2 == 0, false], 10);
    }
    assert_eq!(bench.poll(), None);
    hold(&mut bench, [true, false], 30);
    assert_eq!(bench.poll(), Some(Event::Answered(ticket, Label::new(0))));
    assert_eq!(bench.poll(), None);
}

#[test]
fn a_button_that_was_already_down_is_no_answer() {
    let (mut bench, ticket) = asking([true, false]);
    bench.wait(500);
    assert_eq!(bench.poll(), None);
    hold(&mut bench, [false; 2], 30);
    hold(&mut bench, [false, true], 30);
    assert_eq!(bench.poll(), Some(Event::Answered(ticket, Label::new(1))));
}

#[test]
fn two_buttons_at_once_are_no_answer() {
    let (mut bench, _) = asking([false; 2]);
    bench.wait(100);
    hold(&mut bench, [true; 2], 100);
    hold(&mut bench, [true, false], 100);
    assert_eq!(bench.poll(), None);
}

#[test]
fn a_question_times_out() {
    let (mut bench, ticket) = asking([false; 2]);
    bench.wait(TIMEOUT - 1);
    assert_eq!(bench.poll(), None);
    bench.wait(1);
    assert_eq!(bench.poll(), Some(Event::TimedOut(ticket)));
    assert!(!bench.world().is_lit);
    assert_eq!(bench.status().tally.answered, 0);
}
