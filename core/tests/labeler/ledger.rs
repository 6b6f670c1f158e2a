//! The ledger saved alone, and a new one after an unclean stop.

use askless_core::{
    Auditor, Decision, Label, Method, Promise, SavedLedger, StaleTicket,
    predictor::{Guess, Predictor, Risk},
    snapshot::SnapshotError,
};
use rand::RngExt;

use crate::support::{AUDITED, ask, quarters, random, run, saved, settings, start, trained};

/// It learns nothing, so the ledger is all the state there is.
struct Fixed;

impl Predictor for Fixed {
    fn predict(&mut self, point: &[u8]) -> Option<Guess> {
        Some(Guess::new(Label::new(0), Risk::from_counts(point[0].into(), 20_000)))
    }
}

#[test]
fn sleeping_after_every_sample_equals_an_unbroken_run() {
    for promise in [Promise::Sure, Promise::Average] {
        let mut settings = settings(Method::Nearest, 1);
        settings.promise = promise;
        let mut memory = vec![0; Auditor::<Fixed>::words(&settings)];
        let mut lost = memory.clone();
        let mut unbroken = Auditor::new(Fixed, &settings, &mut memory, 1).unwrap();
        let (mut backup, mut random) = (*unbroken.save_ledger().as_bytes(), random(1));
        for _ in 0..10_000 {
            let mut woken = Auditor::new(Fixed, &settings, &mut lost, random.random()).unwrap();
            woken.restore_ledger(&SavedLedger::from_bytes(backup)).unwrap();
            let (point, label) = ([random.random()], Label::new(random.random_bool(0.02).into()));
            let decision = unbroken.observe(&point).unwrap();
            assert_eq!(woken.observe(&point), Ok(decision));
            if let Decision::Ask(ticket) = decision {
                assert_eq!(woken.answer(ticket, label), unbroken.answer(ticket, label));
            }
            backup = *woken.save_ledger().as_bytes();
        }
        assert_eq!(backup, *unbroken.save_ledger().as_bytes());
        let tally = unbroken.tally();
        assert!(tally.inferred > 2000 && tally.caught > 3, "{tally:?}");
    }
}

#[test]
fn a_question_open_at_the_save_counts_as_declined() {
    for method in AUDITED {
        let (settings, mut random) = (settings(method, 2), random(2));
        let mut labeler = trained(&settings, 1);
        let ticket = loop {
            if let Decision::Ask(ticket) = labeler.observe(&quarters(&mut random).0).unwrap() {
                break ticket;
            }
        };
        let mut woken = start(&settings, 2);
        let dropped = ask(&mut woken, &[0, 0]);
        woken.restore_ledger(&labeler.save_ledger().unwrap()).unwrap();
        assert_eq!([ticket, dropped].map(|ticket| woken.decline(ticket)), [Err(StaleTicket); 2]);

        labeler.decline(ticket).unwrap();
        let [woken, awake] = [woken, labeler].map(|it| *it.save_ledger().unwrap().as_bytes());
        assert_eq!(woken, awake);
    }
}

#[test]
fn a_damaged_or_foreign_ledger_is_refused_and_changes_nothing() {
    let mut settings = settings(Method::Dyadic, 2);
    let ledger = trained(&settings, 1).save_ledger().unwrap();
    assert_eq!(ledger.as_bytes()[..8], *b"ASKL\x01\0\0\0");
    let mut labeler = trained(&settings, 2);
    let before = saved(&labeler);
    let flipped = (0..8 * SavedLedger::BYTES).map(|bit| {
        let mut bytes = *ledger.as_bytes();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    for bytes in flipped.chain([[0; _], [0xff; _]]) {
        let refusal = labeler.restore_ledger(&SavedLedger::from_bytes(bytes));
        assert_eq!(refusal, Err(SnapshotError::Damaged));
    }
    settings.promise = Promise::Average;
    let foreign = trained(&settings, 1).save_ledger().unwrap();
    assert_eq!(labeler.restore_ledger(&foreign), Err(SnapshotError::Settings));
    assert!(saved(&labeler) == before);

    settings.method = Method::Plal;
    let mut plal = start(&settings, 1);
    assert!(plal.save_ledger().is_none());
    assert_eq!(plal.restore_ledger(&ledger), Err(SnapshotError::Settings));
}

#[test]
fn reopening_forfeits_the_credit_and_keeps_what_was_learnt() {
    for method in AUDITED {
        let (mut labeler, mut random) = (trained(&settings(method, 2), 1), random(2));
        assert!(run(&mut labeler, 100, || quarters(&mut random)).asked < 50);
        labeler.reopen(2);
        let guess = Some(Label::new(2));
        assert_eq!(labeler.observe_unattended(&[200, 50]), Ok(Decision::Unlabeled { guess }));
        assert_eq!(run(&mut labeler, 100, || quarters(&mut random)).asked, 100);
        assert!(run(&mut labeler, 3000, || quarters(&mut random)).asked < 1500);
    }
}
