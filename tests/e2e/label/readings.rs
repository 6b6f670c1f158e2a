//! A program that is sent a window's raw readings.

use serde_json::{Value, json};

use super::{label, recording, stderr};

#[test]
fn a_program_gets_exactly_the_readings_of_the_window_in_question() {
    // Row 6 lacks a value and is skipped, so the windows after it start a row later.
    let row = |n: usize| if n == 6 { ",1,a\n".into() } else { format!("{n}.5,{},a\n", n * n % 7) };
    let truth: String = ["x,y,label\n".into()].into_iter().chain((1..=40).map(row)).collect();
    let readings: Vec<usize> = (1..=40).filter(|&n| n != 6).collect();
    for flags in ["", "--bands 1 --range -99:99", "--method batch-kd"] {
        let scratch = recording(&truth);
        scratch.write("hook", r#"printf '%s\n' "$question" >> questions"#);
        let flags = format!("--out out.csv --window 5 --hop 3 --missing skip --readings {flags}");
        match flags.contains("--range") {
            true => {
                label(&scratch, &format!("- {flags}")).write_stdin(scratch.read("log.csv")).assert()
            }
            false => label(&scratch, &format!("log.csv {flags}")).assert(),
        }
        .success();
        let questions = scratch.read("questions");
        assert_eq!(questions.lines().count(), 12, "{flags}");
        for question in questions.lines().map(|line| line.parse::<Value>().unwrap()) {
            let rows = readings.windows(5).find(|rows| question["row"] == rows[2]).unwrap();
            let x: Vec<f64> = rows.iter().map(|&n| n as f64 + 0.5).collect();
            let y: Vec<usize> = rows.iter().map(|n| n * n % 7).collect();
            assert_eq!(question["readings"], json!({"x": x, "y": y}), "{flags}");
        }
    }
}

#[test]
fn readings_are_sent_only_on_request_and_need_a_window() {
    let scratch = recording("x,label\n1,a\n2,a\n4,b\n3,b\n");
    scratch.write("hook", r#"printf '%s\n' "$question" >> questions"#);
    label(&scratch, "log.csv --out out.csv --window 2").assert().success();
    assert!(!scratch.read("questions").contains("readings"));
    // They change no question, so the journal goes on.
    label(&scratch, "log.csv --out out.csv --window 2 --readings").assert().success();
    let said = stderr(label(&scratch, "log.csv --out other.csv --readings").assert().code(2));
    assert!(said.contains("--readings sends the rows of a window"), "{said}");
}

#[test]
fn a_journal_names_other_bands_and_can_keep_its_answers() {
    let scratch = recording("x,label\n1,a\n2,a\n4,b\n3,b\n");
    label(&scratch, "log.csv --out out.csv --window 2").assert().success();
    let flags = "log.csv --out out.csv --window 2 --bands 1";
    let said = stderr(label(&scratch, flags).assert().code(2));
    assert!(said.contains("bands was not set and is now 1"), "{said}");
    label(&scratch, &format!("{flags} --keep-answers")).assert().success();
    assert_eq!(super::asked(&scratch), [2, 4]);
}
