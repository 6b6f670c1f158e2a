//! Samples that follow or join a question, and budgets.

use std::collections::HashMap;

use askless::{
    profile::Profile,
    run::{Next, Question, Run},
};
use askless_core::{Epsilon, pipeline::Range};

use super::{count, fates, spells};
use crate::support::{Scratch, watch};

const ROWS: usize = 6000;
const MODES: [&str; 7] = [
    "--horizon all",
    "--delay 20 --follow",
    "--delay 20 --join",
    "--budget 30/300",
    "--protect run:20%",
    "--delay 20 --drop 0.05 --follow --horizon 4000 --budget 60/300 --protect run:20%",
    "--delay 20 --join --horizon all --budget 5/300 --protect run:20% --method dyadic",
];

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("log.csv", spells(ROWS));
    scratch
}

#[test]
fn in_every_mode_the_output_agrees_with_the_counts_and_the_promise() {
    let scratch = scratch();
    for flags in MODES {
        let json = scratch.json(&format!("replay log.csv {flags} --out out.csv"));
        let (output, of) = (scratch.read("out.csv"), |key| count(&json, key));
        let fates = fates(&output);
        let rows = |source| fates.iter().filter(|it| it[2] == source).count() as u64;
        let (lost, asked) = (of("unanswered"), of("asked"));
        assert_eq!(
            ["asked", "inferred", "joined", "unlabeled"].map(rows),
            [asked - lost, of("inferred"), of("joined"), of("unlabeled") + lost],
            "{flags}"
        );
        assert_eq!(asked + of("inferred") + of("joined") + of("unlabeled"), ROWS as u64);
        let wrong: Vec<_> = fates.iter().filter(|it| !it[1].is_empty() && it[0] != it[1]).collect();
        assert!(wrong.iter().all(|it| it[2] == "inferred"), "{flags}");
        assert!(wrong.len() as u64 == of("wrong") && of("wrong") <= of("allowance"), "{json}");
        assert_eq!(of("joined") > 0, flags.contains("--join"), "{flags}");
    }
}

#[test]
fn in_every_mode_labels_that_the_oracle_never_gave_change_nothing() {
    let scratch = scratch();
    for flags in MODES {
        let honest = scratch.run(&format!("replay log.csv {flags} --out -")).0;
        // Under join, an unlabeled row may be why the oracle declined.
        let is_hidden = |it| it == "inferred" || (it == "unlabeled" && !flags.contains("--join"));
        let row = |row| match str::split(row, ',').collect::<Vec<_>>()[..] {
            [x, _, _, source] if is_hidden(source) => format!("{x},hidden\n"),
            [x, label, ..] => format!("{x},{label}\n"),
            _ => unreachable!(),
        };
        scratch.write("hidden.csv", honest.lines().map(row).collect::<String>());
        let hidden = scratch.run(&format!("replay hidden.csv {flags} --out -")).0;
        assert!(
            fates(&honest).iter().zip(fates(&hidden)).all(|(a, b)| a[1..] == b[1..]),
            "{flags}"
        );
    }
}

#[test]
fn following_saves_questions_and_is_recommended() {
    let scratch = scratch();
    // Here the guesses are right, and following would save nothing.
    assert!(!scratch.run("replay log.csv --delay 40").1.contains("--follow"));
    scratch.write("log.csv", watch(ROWS));
    let asked =
        |flags| count(&scratch.json(&format!("replay log.csv --delay 40 {flags}")), "asked");
    assert!(asked("--follow") < asked(""));
    let notes = |flags| scratch.run(&format!("replay log.csv {flags}")).1;
    assert!(notes("--delay 40").contains("--follow"));
    assert!(!notes("--delay 40 --follow").contains("--follow") && !notes("").contains("--follow"));
    assert!(notes("--delay 40 --tickets 1").contains("--join"));
    assert!(!notes("--delay 400 --tickets 1").contains("--join"));
    assert!(notes("--join").contains("--join saves nothing"));
    assert!(notes("--delay 40 --follow --tickets 1").contains("a second ticket"));
}

#[test]
fn the_oracle_declines_exactly_the_joins_that_are_mixed() {
    let scratch = scratch();
    let (output, notes) = scratch.run("replay log.csv --delay 20 --join --tickets 1 --out -");
    let (fates, mut at, mut declined) = (fates(&output), 0, 0);
    while at < ROWS {
        if fates[at][2] == "inferred" {
            at += 1;
            continue;
        }
        let span = &fates[at..ROWS.min(at + 21)];
        let is_mixed = span.iter().any(|it| it[0] != span[0][0]);
        let [first, rest] = if is_mixed { ["unlabeled"; 2] } else { ["asked", "joined"] };
        assert!(span[0][2] == first && span[1..].iter().all(|it| it[2] == rest), "row {at}");
        (at, declined) = (at + 21, declined + usize::from(is_mixed));
    }
    assert!(declined > 0 && notes.contains(&format!("{declined} of ")), "{notes}");
    assert!(!notes.contains("--tickets") && !notes.contains("--answer-rate"), "{notes}");

    let kept = fates.iter().filter(|it| ["asked", "joined"].contains(&it[2])).count() as u64;
    let again = scratch
        .write("out.csv", &output)
        .json("label out.csv --ignore label --partial --out again.csv");
    assert_eq!(count(&again, "given"), kept);
}

#[test]
fn no_span_exceeds_the_budget() {
    let scratch = scratch();
    for flags in ["", "--delay 20 --follow --horizon all", "--protect run:20% --promise average"] {
        let (output, notes) =
            scratch.run(&format!("replay log.csv --budget 7/200 {flags} --out -"));
        let fates = fates(&output);
        let asked: Vec<usize> = (0..ROWS).filter(|&row| fates[row][2] == "asked").collect();
        assert!(asked.len() > 50, "{flags}");
        for (first, &start) in asked.iter().enumerate() {
            for (questions, &end) in (1..).zip(&asked[first..]) {
                assert!(questions * 200 <= 7 * 200 + (end + 1 - start) * 7, "{flags}: {start}");
            }
        }
        assert!(notes.contains("--budget") && !notes.contains("--tickets"), "{flags}: {notes}");
    }
}

#[test]
fn comparisons_say_what_was_left_unlabeled() {
    let scratch = scratch();
    let flags = "log.csv --budget 5/300 --delay 10 --join --horizon all";
    let text = scratch.run(&format!("replay {flags}")).0;
    let parts = ["\njoined ", "5 questions for each 300 samples", "labelled", "only one for a"];
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
    let sweep = scratch.json(&format!("replay {flags} --sweep --report sweep.html"));
    let [labelled, allowed] = ["labelled", "allowed"].map(|it| sweep["by_epsilon"][0][it].as_f64());
    assert!(labelled < Some(0.9) && allowed > Some(0.011), "{sweep}");
    assert!(scratch.read("sweep.html").contains("Samples labelled"));
}

#[test]
fn a_run_names_the_question_that_a_sample_waits_for_across_tasks() {
    let mut profile = Profile::new(vec!["x".into()], vec![Range::new(0.0, 1.0)]);
    profile.settings.join = true;
    profile.protect("fall", Epsilon::DEFAULT, 300).unwrap();
    for (per_task, expected) in [(false, vec![5]), (true, vec![2, 2])] {
        let mut run = Run::new(&profile, 1, per_task).unwrap();
        let mut joined: HashMap<Question, u32> = HashMap::new();
        for task in [0, 1, 0, 1, 0, 1] {
            match run.decide(&[0.5], task).unwrap() {
                Next::Ask(question) => drop(joined.insert(question, 0)),
                Next::Join(question) => *joined.get_mut(&question).unwrap() += 1,
                other => panic!("{other:?}"),
            }
        }
        assert_eq!(Vec::from_iter(joined.values().copied()), expected);
        assert!(joined.keys().all(|&question| run.answer(question, "sit").unwrap().is_some()));
        assert_eq!(run.classes(), ["fall", "sit"]);
        assert_eq!(run.wrong_labels().unwrap().bound, 0);
        assert!(run.wrong_labels_of("Fall").is_some() && run.wrong_labels_of("sit").is_none());
    }
}
