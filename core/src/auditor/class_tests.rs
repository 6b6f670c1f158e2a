//! One audit for every pair of a guessed and a true class.

use std::vec;

use bytemuck::{bytes_of, must_cast};
use rand_xoshiro::Xoshiro128PlusPlus;

use super::{
    hostile::Overconfident,
    ledger::{Audit, Ledger},
    *,
};
use crate::{Promise, predictor::Risk};

type Subject<'m> = Auditor<'m, Overconfident>;

/// The ledger and the coin just before a sample that is audited, and the ledger just after it.
struct Audited {
    before: (Ledger, Xoshiro128PlusPlus),
    charged: Ledger,
}

/// Confirms guesses until one is audited.
fn find_audit(auditor: &mut Subject<'_>) -> Audited {
    let audited = (0..10_000).find_map(|_| {
        let before = (auditor.state.ledger, auditor.state.coin.clone());
        let Decision::Ask(ticket) = auditor.observe(&[0]).unwrap() else { return None };
        let slot = auditor.state.pending.find(ticket).unwrap();
        let audit: Audit = must_cast(auditor.state.pending.question(slot).unwrap().tag);
        let charged = auditor.state.ledger;
        auditor.answer(ticket, Label::new(0)).unwrap();
        (audit != Audit::NONE).then_some(Audited { before, charged })
    });
    audited.expect("a guess is audited")
}

#[test]
fn an_audit_stays_charged_unless_the_answer_is_the_guessed_class() {
    for promise in [Promise::Sure, Promise::Average] {
        let settings = Settings { promise, ..Settings::new(1) };
        let mut memory = vec![0; Subject::words(&settings)];
        let predictor = Overconfident(Risk::from_counts(1, 1000));
        let mut auditor = Auditor::new(predictor, &settings, &mut memory, 1).unwrap();
        let Audited { before, charged } = find_audit(&mut auditor);
        let (refunded, mut caught) = (auditor.state.ledger, charged);
        caught.earn(1);
        assert_ne!(bytes_of(&refunded), bytes_of(&caught));

        for guess in 0..=u8::MAX {
            for answer in (0..=u8::MAX).map(Some).chain([None]) {
                (auditor.state.ledger, auditor.state.coin) = before.clone();
                let catches = auditor.tally().caught;
                let Decision::Ask(ticket) = auditor.observe(&[guess]).unwrap() else {
                    panic!("a guess of class {guess} is not audited");
                };
                match answer {
                    Some(class) => auditor.answer(ticket, Label::new(class)).map(drop).unwrap(),
                    None => auditor.decline(ticket).unwrap(),
                }
                let (ledger, new_catches) = match answer {
                    Some(class) if class == guess => (&refunded, 0),
                    Some(_) => (&caught, 1),
                    None => (&charged, 0),
                };
                assert_eq!(
                    (bytes_of(&auditor.state.ledger), auditor.tally().caught - catches),
                    (bytes_of(ledger), new_catches),
                    "{promise:?}: guessed {guess}, answered {answer:?}"
                );
            }
        }
    }
}
