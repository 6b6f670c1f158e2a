//! A windowed run that the first release left half-way.

use std::fs;

use serde_json::Value;

use super::{asked, label, verdicts};
use crate::support::{Scratch, in_repository};

/// The command that made the journal.
const ARGUMENTS: &str =
    "log.csv --window 6 --hop 3 --promise average --epsilon 0.2 --seed 5 --out out.csv";

const ORACLE: &str = r#"
while IFS= read -r question; do
    row=${question#*:}; row=${row%%,*}
    echo "$row" >> asked
    [ $(((row - 1) / 60 % 2)) = 0 ] && echo rest || echo walk
done
"#;

fn fixture(suffix: &str) -> String {
    let path = in_repository(&format!("tests/fixtures/journal/windowed-v1.{suffix}"));
    fs::read_to_string(path).unwrap()
}

fn resumed() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("log.csv", fixture("csv")).write("out.csv.journal", fixture("jsonl"));
    label(scratch.write("oracle", ORACLE), ARGUMENTS).assert().success();
    scratch
}

/// This holds whichever questions a release asks.
#[test]
fn it_resumes_with_its_own_command_and_keeps_every_answer() {
    let (scratch, journal) = (resumed(), fixture("jsonl"));
    assert!(scratch.read("out.csv.journal").starts_with(&journal));
    let (rows, questions) = (verdicts(&scratch.read("out.csv")), asked(&scratch));
    for entry in journal.lines().skip(1).map(|line| line.parse::<Value>().unwrap()) {
        let row = entry["row"].as_u64().unwrap() as usize;
        assert_eq!(rows[row - 1], (entry["label"].as_str().unwrap().into(), "asked".into()));
        assert!(!questions.contains(&row), "row {row} was asked again");
    }
    // A window is still labelled at its last row.
    assert!(!questions.is_empty() && questions.iter().all(|row| row % 3 == 0), "{questions:?}");
    assert!(rows.len() == 480 && rows.iter().all(|(label, _)| !label.is_empty()));
}
