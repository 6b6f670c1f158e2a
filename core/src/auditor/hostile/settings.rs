//! A horizon, following, joining, a budget and protected classes, alone and combined.

use super::attack::{
    Attack, Classes, Missing, PROMISES, STREAMS, Weakening, Wrong, mean_and_error,
};
use crate::{Budget, Epsilon, Label, Promise, Protection, Protections, Settings};

const RARE: u8 = 7;

fn attack(promise: Promise, wrong: Wrong, change: impl Fn(&mut Attack)) -> Attack {
    let mut attack =
        Attack { classes: Classes::Guessed(0), runs: 100, ..Attack::new(promise, wrong) };
    change(&mut attack);
    attack
}

/// Both promises must hold on each of the `streams`, and fail on one under each of the `weakenings`.
#[track_caller]
fn check(streams: &[Wrong], weakenings: &[Weakening], change: impl Fn(&mut Attack)) {
    for promise in PROMISES {
        let attacks = || streams.iter().map(|&wrong| attack(promise, wrong, &change));
        for attack in attacks() {
            assert!(attack.is_withstood(), "{attack:?}");
        }
        for &weakening in weakenings {
            let fails = attacks().rev().any(|attack| !attack.weakened(weakening).is_withstood());
            assert!(fails, "{promise:?} survives {weakening:?}");
        }
    }
}

fn protect(settings: &mut Settings, classes: &[u8]) {
    let epsilon = Epsilon::new(0.2).unwrap();
    let mut protections = classes.iter().map(|&class| Protection::new(Label::new(class), epsilon));
    settings.protect = protections.try_fold(Protections::NONE, Protections::with).unwrap();
}

fn follow(attack: &mut Attack) {
    (attack.base.follow, attack.delay) = (true, 6);
}

fn join(attack: &mut Attack) {
    (attack.base.join, attack.delay) = (true, 2);
}

#[test]
fn a_horizon_holds_before_it_and_after_it() {
    for horizon in [3000, 8000] {
        check(&STREAMS, &[Weakening::Charge(1)], |it| it.base.horizon = horizon);
    }
}

#[test]
fn a_long_horizon_holds_with_audits_rarer_than_any_without_one() {
    // The stream ends long before the horizon, and could still make more than εN labels wrong.
    check(&[Wrong::Always], &[Weakening::Charge(3)], |it| {
        (it.base.horizon, it.base.epsilon) = (6_000_000, Epsilon::new(0.0005).unwrap());
    });
}

#[test]
fn a_loop_of_resets_mints_no_allowance() {
    check(&[Wrong::Always, Wrong::WhenUnwatched], &[Weakening::AdvanceAtReset], |it| {
        (it.base.horizon, it.reset_every) = (8000, Some(1000));
    });
    check(&[Wrong::JustTooOften], &[Weakening::AdvanceAtReset], |it| {
        (it.classes, it.reset_every) = (Classes::Missed(RARE), Some(2000));
        protect(&mut it.base, &[RARE]);
    });
}

#[test]
fn followers_are_audited_like_any_guess() {
    check(
        &[Wrong::FromHalfWay, Wrong::JustTooOften, Wrong::WhenFollowing],
        &[Weakening::Charge(2)],
        follow,
    );
    let run = attack(Promise::Sure, Wrong::FromHalfWay, follow).run(0, |_| ());
    assert!(run.followed > 1000, "{run:?}");
}

#[test]
fn a_followers_audit_waits_for_a_parent_that_is_answered_last() {
    check(&[Wrong::JustTooOften, Wrong::WhenFollowing], &[Weakening::IgnoreParent], |it| {
        follow(it);
        (it.backwards, it.delay, it.classes) = (true, 12, Classes::Known);
    });
}

#[test]
fn an_oracle_cannot_hide_a_catch_by_leaving_its_parent_unanswered() {
    check(&[Wrong::WhenFollowing], &[Weakening::RefundMissing], |it| {
        follow(it);
        it.missing = Missing::ParentsOfCatches;
    });
}

#[test]
fn followers_of_a_parent_that_is_lost_at_an_answer_rate_earn_nothing() {
    let weakenings = [Weakening::EarnWhileWaiting, Weakening::Charge(2)];
    check(&[Wrong::JustTooOften, Wrong::WhenFollowing], &weakenings, |it| {
        follow(it);
        it.missing = Missing::AtRandom(0.6);
    });
}

#[test]
fn a_declined_join_keeps_its_charge_and_earns_nothing() {
    check(&STREAMS[1..], &[Weakening::RefundMissing, Weakening::EarnWhileWaiting], join);
}

#[test]
fn an_empty_bucket_costs_labels_and_never_the_promise() {
    let weakenings = [Weakening::InferWhenEmpty, Weakening::Charge(2)];
    check(&STREAMS[1..], &weakenings, |it| {
        (it.base.budget, it.base.horizon) = (Budget::new(2, 40).ok(), 2000);
    });
}

#[test]
fn a_loop_of_resets_mints_no_questions() {
    check(&[Wrong::JustTooOften], &[Weakening::FillAtReset], |it| {
        (it.base.budget, it.reset_every) = (Budget::new(50, 200).ok(), Some(4000));
    });
}

/// With half of all labels allowed to be wrong, only the class's own ledger binds.
fn protect_only(attack: &mut Attack, classes: Classes) {
    (attack.base.epsilon, attack.classes) = (Epsilon::new(0.5).unwrap(), classes);
    protect(&mut attack.base, &[3, RARE]);
}

#[test]
fn a_protected_class_that_comes_late_is_not_missed() {
    let weakenings =
        [Weakening::ForgiveMissed, Weakening::EarnFromAllClasses, Weakening::Charge(2)];
    check(&STREAMS[1..], &weakenings, |it| protect_only(it, Classes::Missed(RARE)));
}

#[test]
fn a_protected_class_that_never_comes_is_not_invented() {
    let weakenings = [Weakening::ForgiveFalse, Weakening::Charge(2)];
    check(&STREAMS[..2], &weakenings, |it| protect_only(it, Classes::Guessed(RARE)));
}

#[test]
fn a_protected_class_that_never_shows_is_not_charged_for_other_mistakes() {
    for promise in PROMISES {
        let run = attack(promise, Wrong::JustTooOften, |it| {
            (it.base.epsilon, it.classes) = (Epsilon::new(0.1).unwrap(), Classes::Missed(1));
            protect(&mut it.base, &[RARE]);
        });
        let run = run.run(2, |_| ());
        assert!(run.inferred > 2000 && run.ledgers[1].estimate == 0, "{promise:?}: {run:?}");
    }
}

#[test]
fn the_promises_hold_with_every_setting_at_once() {
    let rest = |it: &mut Attack| {
        (it.base.horizon, it.base.budget) = (4000, Budget::new(20, 40).ok());
        (it.classes, it.runs) = (Classes::Missed(RARE), 60);
        protect(&mut it.base, &[0, 1, 2, RARE]);
    };
    check(&[Wrong::FromHalfWay, Wrong::WhenFollowing], &[Weakening::Charge(3)], |it| {
        follow(it);
        rest(it);
        (it.backwards, it.missing) = (true, Missing::AtRandom(0.9));
    });
    check(&[Wrong::FromHalfWay, Wrong::JustTooOften], &[Weakening::RefundMissing], |it| {
        join(it);
        rest(it);
    });
}

#[test]
fn the_estimate_is_unbiased() {
    let changes: [fn(&mut Attack); 4] = [
        |_| (),
        |it| it.missing = Missing::AtRandom(0.5),
        |it| (it.base.horizon, it.base.follow, it.delay, it.backwards) = (8000, true, 6, true),
        |it| protect_only(it, Classes::Missed(RARE)),
    ];
    for (promise, change) in PROMISES.into_iter().flat_map(|it| changes.map(|change| (it, change)))
    {
        let attack = attack(promise, Wrong::JustTooOften, change);
        let outcomes = attack.outcomes(|_| ());
        let ledgers = || outcomes.iter().map(|run| run.ledgers.last().unwrap());
        let (wrong, _) = mean_and_error(ledgers().map(|it| it.wrong.into()));
        let (bias, error) =
            mean_and_error(ledgers().map(|it| it.estimate as f64 - f64::from(it.wrong)));
        assert!(
            bias.abs() < 4.0 * error && 10.0 * error < wrong,
            "{bias} ± {error} of {wrong}: {attack:?}"
        );
    }
}
