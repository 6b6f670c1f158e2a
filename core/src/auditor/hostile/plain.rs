//! Both promises at the default settings.

use bytemuck::must_cast;

use super::attack::{Attack, Classes, Missing, PROMISES, STREAMS, Victim, Weakening, Wrong};
use crate::{
    AnswerRate, Promise, Settings,
    auditor::{
        grid,
        ledger::{Ledger, Parameters},
    },
};

/// Both promises must hold on each stream, and each must fail on one once its charges are halved.
fn check(missing: Missing, delay: u32) {
    for promise in PROMISES {
        let attacks = STREAMS.map(|wrong| Attack { missing, delay, ..Attack::new(promise, wrong) });
        for attack in attacks {
            assert!(attack.is_withstood(), "{attack:?}");
        }
        let mut weakened =
            attacks.iter().rev().map(|&attack| attack.weakened(Weakening::Charge(1)));
        assert!(weakened.any(|attack| !attack.is_withstood()), "{promise:?} has slack");
    }
}

#[test]
fn the_promises_hold_with_prompt_answers_and_need_the_whole_charge() {
    check(Missing::None, 0);
}

#[test]
fn the_promises_hold_with_late_answers_and_need_the_whole_charge() {
    check(Missing::None, 25);
}

#[test]
fn the_promises_hold_when_only_wrong_guesses_go_unanswered_and_need_the_whole_charge() {
    check(Missing::WhenWrong, 0);
}

#[test]
fn the_promises_hold_at_an_answer_rate_of_a_half_and_need_the_whole_charge() {
    check(Missing::AtRandom(0.5), 0);
}

#[test]
fn the_promises_hold_at_an_answer_rate_of_nine_tenths_and_need_the_whole_charge() {
    check(Missing::AtRandom(0.9), 5);
}

/// The runs above spread their errors over all classes, so a fault in one class would be lost in
/// their noise. Runs that are equal keep the promises equally.
#[test]
fn errors_that_all_fall_on_one_class_give_the_same_run() {
    for promise in PROMISES {
        let plain = Attack::new(promise, Wrong::JustTooOften);
        let attack = Attack { missing: Missing::AtRandom(0.9), delay: 2, ..plain };
        let expected = attack.run(1, |_| ());
        assert!(expected.inferred > 1000, "{attack:?}");
        for classes in (0..=u8::MAX).flat_map(|it| [Classes::Guessed(it), Classes::True(it)]) {
            assert_eq!(Attack { classes, ..attack }.run(1, |_| ()), expected, "{classes:?}");
        }
    }
}

#[test]
fn an_answer_rate_that_is_not_true_breaks_both_promises() {
    for promise in PROMISES {
        let attack =
            Attack { missing: Missing::WhenWrong, ..Attack::new(promise, Wrong::JustTooOften) };
        let claimed = Settings { answer_rate: AnswerRate::new(0.9).ok(), ..attack.settings() };
        assert!(
            !attack.is_withstood_by(|victim| victim.state.parameters = Parameters::new(&claimed)),
            "{promise:?}"
        );
    }
}

#[test]
fn the_average_promise_holds_when_answers_are_lost_together() {
    for wrong in [Wrong::FromHalfWay, Wrong::WhenUnwatched] {
        let plain = Attack::new(Promise::Average, wrong);
        let attack = Attack { missing: Missing::Together(0.5), delay: 40, ..plain };
        assert!(attack.is_withstood(), "{attack:?}");
    }
}

/// As if `allowance` had been earned and spent, with every counter about to wrap.
fn age(victim: &mut Victim<'_>, allowance: u64) {
    victim.state.ledger = Ledger::aged(&victim.state.parameters, allowance, 28);
    victim.state.pending.resume(must_cast([u64::MAX - 50; 7]), u32::MAX - 50);
}

#[test]
fn the_promises_hold_after_a_trillion_samples() {
    for promise in PROMISES {
        let attack = Attack { delay: 3, ..Attack::new(promise, Wrong::JustTooOften) };
        let allowance = 50_000_000_000 << grid::FRACTION_BITS;
        assert!(attack.is_withstood_by(|victim| age(victim, allowance)), "{promise:?}");
    }
}

#[test]
fn an_allowance_at_its_limit_earns_no_more() {
    for promise in PROMISES {
        let attack = Attack::new(promise, Wrong::JustTooOften);
        let last_hundred = Ledger::LIMIT - (100 << grid::FRACTION_BITS);
        assert!(attack.is_withstood_by(|victim| age(victim, last_hundred)), "{promise:?}");
        assert_eq!(attack.run(0, |victim| age(victim, Ledger::LIMIT)).inferred, 0);
    }
}
