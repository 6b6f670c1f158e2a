//! The settings for late, scarce and choosy oracles: what they save, refuse and keep.

use std::collections::VecDeque;

use askless_core::{
    Action, AnswerRate, Budget, ConfigError, Epsilon, Label, Labeler, Method, Promise, Protection,
    Protections, SavedLedger, Settings, Ticket, kernel::Kernels, snapshot::SnapshotError,
};
use rand::RngExt;

use crate::support::{
    AUDITED, Random, memory, quarters, random, restored, run, saved, settings, start,
};

/// Stretches of 150 samples, each around a new point and of one class, with answers that come late.
#[derive(Clone)]
struct LateOracle {
    random: Random,
    stretch: (Vec<u8>, Label),
    time: u32,
    delay: u32,
    /// When each answer is due, and whether a sample of another class has joined.
    due: VecDeque<(u32, Ticket, Label, bool)>,
}

impl LateOracle {
    fn new(delay: u32) -> Self {
        Self {
            random: random(5),
            stretch: (vec![], Label::new(0)),
            time: 0,
            delay,
            due: VecDeque::new(),
        }
    }

    fn step(&mut self, labeler: &mut Labeler<'_>) -> Action {
        if self.time.is_multiple_of(150) {
            let centre = (0..4).map(|_| self.random.random_range(0..250)).collect();
            self.stretch = (centre, Label::new(self.random.random_range(0..8)));
        }
        let (centre, truth) = &self.stretch;
        let point: Vec<u8> = centre.iter().map(|x| x + self.random.random_range(0..6)).collect();
        let action = labeler.decide(&point).unwrap().action;
        match action {
            Action::Ask(ticket) => {
                self.due.push_back((self.time + self.delay, ticket, *truth, false))
            }
            Action::Join(_) => self.due[0].3 |= self.due[0].2 != *truth,
            _ => (),
        }
        match self.due.pop_front_if(|(due, ..)| *due == self.time) {
            Some((_, ticket, label, false)) => drop(labeler.answer(ticket, label).unwrap()),
            Some((_, ticket, ..)) => labeler.decline(ticket).unwrap(),
            None => (),
        }
        self.time += 1;
        action
    }

    fn play(&mut self, labeler: &mut Labeler<'_>, samples: u32) -> Vec<Action> {
        (0..samples).map(|_| self.step(labeler)).collect()
    }
}

fn with(method: Method, change: impl Fn(&mut Settings)) -> Settings {
    let mut settings = settings(method, 4);
    settings.tickets = 21;
    change(&mut settings);
    settings
}

fn protection(class: u8) -> Protection {
    Protection::new(Label::new(class), Epsilon::new(0.2).unwrap())
}

/// Each setting, turned on.
const CHANGES: [fn(&mut Settings); 5] = [
    |it| it.horizon = 6000,
    |it| it.follow = true,
    |it| it.join = true,
    |it| it.budget = Budget::new(30, 100).ok(),
    |it| it.protect = it.protect.with(protection(3)).unwrap(),
];

fn after_6000(settings: &Settings, delay: u32) -> Labeler<'static> {
    let mut labeler = start(settings, 1);
    LateOracle::new(delay).play(&mut labeler, 6000);
    labeler
}

#[test]
fn a_horizon_spares_the_questions_at_the_start() {
    for method in AUDITED {
        let asked = |horizon| {
            let mut labeler = start(&with(method, |it| it.horizon = horizon), 1);
            run(&mut labeler, 150, || (vec![9; 4], Label::new(1))).asked
        };
        assert_eq!(asked(0), 150);
        assert!(asked(20_000) < 50, "{method:?}: {}", asked(20_000));
    }
}

#[test]
fn following_saves_questions_when_answers_are_late() {
    for method in AUDITED {
        let asked = |follow| {
            let settings = with(method, |it| (it.follow, it.horizon) = (follow, 6000));
            after_6000(&settings, 20).tally().asked
        };
        assert!(4 * asked(true) < 3 * asked(false), "{method:?}: {} {}", asked(true), asked(false));
    }
}

#[test]
fn joining_labels_the_samples_that_one_ticket_would_lose() {
    let tally = |join| {
        after_6000(&with(Method::Nearest, |it| (it.join, it.tickets) = (join, 1)), 20).tally()
    };
    let (lost, joined) = (tally(false), tally(true));
    assert!(lost.unlabeled > 5000 && lost.joined() == 0, "{lost:?}");
    assert!(joined.unlabeled < 1200 && joined.joined() > 4000, "{joined:?}");
}

#[test]
fn a_caller_that_takes_only_decisions_earns_nothing_for_samples_that_it_cannot_label() {
    for change in [CHANGES[1], CHANGES[2]] {
        let mut labeler = start(&with(Method::Nearest, change), 1);
        let Action::Ask(ticket) = labeler.decide(&[5; 4]).unwrap().action else { panic!() };
        for _ in 0..10 {
            let _ =
                (labeler.observe(&[5; 4]).unwrap(), labeler.observe_unattended(&[5; 4]).unwrap());
        }
        assert_eq!(labeler.answer(ticket, Label::new(0)).unwrap().waiting, 0);
    }
}

#[test]
fn a_generous_budget_changes_no_decision() {
    let actions = |budget| {
        let settings = with(Method::Dyadic, |it| (it.budget, it.horizon) = (budget, 1));
        LateOracle::new(3).play(&mut start(&settings, 1), 3000)
    };
    assert!(actions(None) == actions(Budget::new(3100, 100_000).ok()));
}

#[test]
fn combinations_without_a_promise_are_refused_with_the_reason() {
    let reason = |settings: Settings| {
        let error = Labeler::new(&settings, Kernels::NONE, memory(&settings), 0).err();
        assert_eq!(error, settings.check().err());
        error.unwrap().to_string()
    };
    for change in CHANGES {
        assert!(reason(with(Method::Plal, change)).contains("plal"));
    }
    let joining = with(Method::Nearest, |it| (it.join, it.follow) = (true, true));
    assert!(reason(joining).contains("follow"));
    let joining =
        with(Method::Nearest, |it| (it.join, it.answer_rate) = (true, AnswerRate::new(0.9).ok()));
    assert!(reason(joining).contains("answer rate"));

    let protect = |classes: &[u8]| {
        classes.iter().map(|&it| protection(it)).try_fold(Protections::NONE, Protections::with)
    };
    assert_eq!(protect(&[4, 3, 2, 1]).unwrap().as_slice().len(), 4);
    for refused in [
        protect(&[1, 2, 3, 4, 5]).map(drop),
        protect(&[1, 1]).map(drop),
        Budget::new(0, 5).map(drop),
        Budget::new(6, 5).map(drop),
    ] {
        assert!(matches!(refused, Err(ConfigError::Invalid(_))));
    }
}

#[test]
fn a_snapshot_with_samples_waiting_resumes_exactly() {
    for waits in [CHANGES[1], CHANGES[2]] {
        let settings = with(Method::Nearest, |it| {
            [CHANGES[0], waits, CHANGES[3], CHANGES[4]].iter().for_each(|change| change(it));
        });
        let (mut labeler, mut oracle) = (start(&settings, 1), LateOracle::new(20));
        oracle.play(&mut labeler, 3000);
        let waiting = |action| matches!(action, Action::Follow(_) | Action::Join(_));
        assert!((0..5000).any(|_| waiting(oracle.step(&mut labeler)) && !oracle.due.is_empty()));

        let mut resumed = restored(start(&settings, 2), &saved(&labeler)).unwrap();
        assert!(oracle.clone().play(&mut resumed, 2000) == oracle.play(&mut labeler, 2000));
        assert!(saved(&resumed) == saved(&labeler));
        assert_eq!(resumed.wrong_labels(), labeler.wrong_labels());
    }
}

#[test]
fn state_saved_under_one_setting_is_refused_under_another() {
    let all = [|_: &mut Settings| ()].map(|it| it as fn(&mut Settings)).into_iter().chain(CHANGES);
    let all: Vec<_> = all.map(|change| with(Method::Nearest, change)).collect();
    for from in &all {
        for to in &all {
            let error = restored(start(to, 1), &saved(&start(from, 1))).err();
            assert_eq!(error, (from != to).then_some(SnapshotError::Settings));
        }
    }
}

#[test]
fn a_saved_ledger_keeps_the_horizon_the_bucket_and_the_classes() {
    for (index, change) in CHANGES.into_iter().enumerate() {
        let settings = with(Method::Dyadic, change);
        let mut labeler = start(&settings, 1);
        LateOracle::new(0).play(&mut labeler, 1000);
        let mut bytes = vec![0; SavedLedger::bytes_for(&settings)];
        assert_eq!(labeler.write_ledger(&mut bytes[1..]), None);
        assert_eq!(labeler.write_ledger(&mut bytes), Some(bytes.len()));
        assert_eq!(labeler.save_ledger().is_some(), index < 3);

        // The twin has learnt the same, and its ledgers have started again.
        let mut twin = restored(start(&settings, 2), &saved(&labeler)).unwrap();
        twin.reopen(3);
        twin.read_ledger(&bytes).unwrap();
        let class = Label::new(3);
        assert_eq!(twin.wrong_labels_of(class), labeler.wrong_labels_of(class));
        assert!(
            LateOracle::new(0).play(&mut twin, 1000) == LateOracle::new(0).play(&mut labeler, 1000)
        );
    }
}

#[test]
fn the_estimate_outlives_a_snapshot_that_has_no_place_for_it() {
    for promise in [Promise::Sure, Promise::Average] {
        let mut settings = settings(Method::Nearest, 2);
        settings.promise = promise;
        let (mut labeler, mut random) = (start(&settings, 1), random(1));
        run(&mut labeler, 20_000, || match quarters(&mut random) {
            (point, _) if random.random_bool(0.03) => (point, Label::new(9)),
            sample => sample,
        });
        let (before, resumed) =
            (labeler.wrong_labels().unwrap(), restored(start(&settings, 2), &saved(&labeler)));
        let after = resumed.unwrap().wrong_labels().unwrap();
        assert_eq!(after.bound, before.bound);
        assert!(
            before.estimate > 100
                && (before.estimate..before.estimate * 3 / 2).contains(&after.estimate),
            "{before:?} {after:?}"
        );
    }
}
