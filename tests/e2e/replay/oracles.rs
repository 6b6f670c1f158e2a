//! Oracles that answer late, or not at all.

use super::{count, fates, halves};
use crate::support::Scratch;

#[test]
fn late_answers_get_tickets_enough_unless_told_otherwise() {
    let scratch = Scratch::new();
    let json = scratch.write("log.csv", halves(5000, 1)).json("replay log.csv --delay 25");
    assert_eq!((count(&json, "unlabeled"), count(&json, "unanswered")), (0, 0));
    assert!(count(&json, "asked") < 1800 && count(&json, "wrong") <= 250, "{json}");

    let (output, notes) = scratch.run("replay log.csv --delay 25 --tickets 2 --out -");
    assert!(notes.contains("raise --tickets"), "{notes}");
    assert!(fates(&output)[2..26].iter().all(|fate| fate[1..] == ["", "unlabeled"]));
}

#[test]
fn missing_answers_cost_questions_unless_their_rate_is_stated() {
    let scratch = Scratch::new();
    scratch.write("log.csv", halves(12_000, 2));
    let wary = scratch.json("replay log.csv --drop 0.1");
    let stated = scratch.json("replay log.csv --drop 0.1 --answer-rate 0.9");
    assert!(2 * count(&stated, "asked") < count(&wary, "asked"), "{stated} {wary}");
    let share = count(&wary, "unanswered") as f64 / count(&wary, "asked") as f64;
    assert!((0.08..0.12).contains(&share), "{wary}");

    let notes = |flags: &str| scratch.run(&format!("replay log.csv {flags}")).1;
    assert!(notes("--drop 0.1").contains("give --answer-rate"));
    assert!(!notes("--drop 0.1 --answer-rate 0.9").contains("warning"));
    assert!(notes("--drop 0.4 --answer-rate 0.9").contains("the promise may not hold"));
}

#[test]
fn an_oracle_that_never_answers_leaves_every_row_unlabeled() {
    let scratch = Scratch::new();
    scratch.write("log.csv", halves(500, 3));
    for method in ["nearest", "dyadic", "plal", "batch-dyadic", "kub"] {
        let output = scratch.run(&format!("replay log.csv --drop 1 --method {method} --out -")).0;
        assert_eq!(fates(&output).iter().filter(|[.., it]| *it == "unlabeled").count(), 500);
    }
}
