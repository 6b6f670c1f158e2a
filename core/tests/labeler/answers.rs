//! Late, missing, repeated and stale answers.

use askless_core::{
    AnswerRate, Decision, InputError, Label, Labeler, Promise, StaleTicket, Ticket,
};
use rand::RngExt;

use crate::support::{
    AUDITED, METHODS, ask, quarters, random, run, saved, settings, start, trained,
};

const LABEL: Label = Label::new(3);

#[test]
fn answers_in_any_order_find_their_own_samples() {
    for method in METHODS {
        let mut labeler = start(&settings(method, 2), 1);
        let tickets = [0, 1, 2, 3].map(|x| ask(&mut labeler, &[x, 9]));
        for x in [2, 0, 3, 1] {
            let answered = labeler.answer(tickets[usize::from(x)], LABEL).unwrap();
            assert_eq!((answered.point, answered.sample), (&[x, 9][..], x.into()));
        }
        assert_eq!(labeler.tally().answered, 4);
    }
}

#[test]
fn a_repeated_stale_or_unknown_ticket_and_a_wrong_width_change_nothing() {
    for method in METHODS {
        let mut labeler = start(&settings(method, 2), 1);
        let [open, answered, declined] = [0, 1, 2].map(|x| ask(&mut labeler, &[x, 9]));
        labeler.answer(answered, LABEL).unwrap();
        labeler.decline(declined).unwrap();
        let before = saved(&labeler);

        for ticket in [answered, declined, Ticket::new(declined.get().wrapping_add(1))] {
            assert_eq!(labeler.answer(ticket, Label::new(7)), Err(StaleTicket));
            assert_eq!(labeler.decline(ticket), Err(StaleTicket));
        }
        for point in [&[][..], &[1], &[1, 2, 3], &[0; 70_000]] {
            let error = InputError::Width { expected: 2, found: point.len() };
            assert_eq!(labeler.observe(point), Err(error));
            assert_eq!(labeler.observe_unattended(point), Err(error));
            assert_eq!(labeler.teach(point, LABEL), Err(error));
        }
        assert!(saved(&labeler) == before, "{method:?}");
        assert!(labeler.answer(open, LABEL).is_ok());
    }
}

#[test]
fn a_question_lasts_for_exactly_its_patience() {
    for method in METHODS {
        for (patience, waited) in [(0, 0), (0, 1), (5, 5), (5, 6)] {
            let mut settings = settings(method, 1);
            settings.patience = patience;
            let mut labeler = start(&settings, 1);
            let ticket = ask(&mut labeler, &[0]);
            for _ in 0..waited {
                let _ = labeler.observe_unattended(&[0]).unwrap();
            }
            assert_eq!(labeler.answer(ticket, LABEL).is_ok(), waited <= patience);
            assert_eq!(labeler.tally().missing, u64::from(waited > patience));
        }
    }
}

#[test]
fn an_answer_from_before_a_reopening_is_stale() {
    for method in METHODS {
        let mut labeler = start(&settings(method, 1), 1);
        let old = ask(&mut labeler, &[0]);
        labeler.reopen(2);
        let new = ask(&mut labeler, &[0]);
        assert_eq!(labeler.answer(old, LABEL), Err(StaleTicket));
        assert!(labeler.answer(new, LABEL).is_ok());
    }
}

/// Observes the quarters until a question comes, and leaves that open.
fn next_question(labeler: &mut Labeler<'_>) -> Ticket {
    let mut random = random(9);
    loop {
        if let Decision::Ask(ticket) = labeler.observe(&quarters(&mut random).0).unwrap() {
            return ticket;
        }
    }
}

#[test]
fn nothing_is_inferred_while_nobody_could_be_asked() {
    for method in AUDITED {
        let mut settings = settings(method, 2);
        settings.tickets = 1;
        let mut labeler = trained(&settings, 1);
        let unlabeled = Ok(Decision::Unlabeled { guess: Some(LABEL) });
        assert_eq!(labeler.observe_unattended(&[200, 200]), unlabeled);
        let ticket = next_question(&mut labeler);
        assert_eq!(labeler.observe(&[200, 200]), unlabeled);
        labeler.decline(ticket).unwrap();
        assert_ne!(labeler.observe(&[200, 200]), unlabeled);
    }
}

#[test]
fn samples_without_an_oracle_and_labels_given_unasked_earn_nothing() {
    for method in METHODS {
        let (mut labeler, mut random) = (start(&settings(method, 2), 1), random(1));
        for _ in 0..5000 {
            let (point, label) = quarters(&mut random);
            labeler.teach(&point, label).unwrap();
            assert!(matches!(labeler.observe_unattended(&point), Ok(Decision::Unlabeled { .. })));
        }
        assert_eq!(run(&mut labeler, 100, || quarters(&mut random)).asked, 100, "{method:?}");
    }
}

#[test]
fn missing_answers_cost_fewer_questions_under_an_answer_rate() {
    for method in AUDITED {
        for promise in [Promise::Sure, Promise::Average] {
            let asked = |answer_rate| {
                let mut settings = settings(method, 2);
                (settings.promise, settings.answer_rate) = (promise, answer_rate);
                let (mut labeler, mut random) = (start(&settings, 1), random(1));
                for _ in 0..20_000 {
                    let (point, label) = quarters(&mut random);
                    match labeler.observe(&point).unwrap() {
                        Decision::Ask(ticket) if random.random_bool(0.8) => {
                            labeler.answer(ticket, label).unwrap();
                        }
                        Decision::Ask(ticket) => labeler.decline(ticket).unwrap(),
                        _ => (),
                    }
                }
                labeler.tally().asked
            };
            let (with, without) = (asked(AnswerRate::new(0.8).ok()), asked(None));
            assert!(2 * with < without, "{method:?} {promise:?}: {with} and {without}");
        }
    }
}
