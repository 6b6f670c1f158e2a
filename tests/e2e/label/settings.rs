//! A horizon, following, joining, a budget and protected classes, and what the ledgers say.

use serde_json::{Value, json};

use super::*;
use crate::pty::Terminal;

const RUN: &str = "log.csv --out out.csv --seed 3";

/// The JSON and the notes of a run with the script as its oracle.
fn summary(scratch: &Scratch, flags: &str) -> (Value, String) {
    let run = label(scratch, &format!("{RUN} --json {flags}")).assert().success();
    (serde_json::from_slice(&run.get_output().stdout).unwrap(), stderr(run))
}

fn journalled(scratch: &Scratch) -> Value {
    let header: Value = scratch.read("out.csv.journal").lines().next().unwrap().parse().unwrap();
    header["settings"].clone()
}

/// Answers one question at a terminal and quits. Gives the screen up to that question.
fn answer_once(scratch: &Scratch, flags: &str) -> String {
    let mut terminal = Terminal::run(scratch, &format!(r#"NO_COLOR=1 "$0" label {RUN} {flags}"#));
    let screen = terminal.expect("class> ");
    terminal.press("curl\r");
    terminal.expect("Row ");
    terminal.expect("class> ");
    terminal.press("\x03");
    terminal.expect("stopped");
    assert_eq!(terminal.status(), Some(130));
    screen
}

#[test]
fn a_person_gets_the_whole_log_as_horizon_and_every_later_run_resumes() {
    let scratch = recording(&short_watch(400));
    let screen = answer_once(&scratch, "");
    assert!(screen.contains("using --horizon all") && screen.contains("--horizon none"));
    assert_eq!(journalled(&scratch)["horizon"], "all");
    assert!(answer_once(&scratch, "").contains("resuming with the answer"));

    let text = scratch.run(&format!("label {RUN} --partial")).0;
    assert!(text.contains("once there are 400") && text.contains("this run gave only"), "{text}");
    assert!(scratch.refusal(&format!("label {RUN} --horizon none")).contains("horizon was all"));
    assert_eq!(summary(&scratch, "").0["horizon"], "all");
    scratch.run(&format!("label {RUN}"));
}

#[test]
fn a_flag_a_profile_a_method_a_budget_a_pipe_or_a_journal_keeps_the_default_away() {
    let start = || recording(&short_watch(400));
    let scratch = start();
    scratch.run("tune truth.csv --horizon 77 --out p.toml");
    let profile = scratch.read("p.toml");
    let none = profile.replace("horizon = 77", "horizon = \"none\"");
    for (flags, horizon) in [
        ("--horizon none", Value::Null),
        ("--horizon 300", json!("300")),
        ("--profile p.toml", json!("77")),
        ("--profile none.toml", Value::Null),
        ("--method plal", Value::Null),
        ("--method batch-kd", Value::Null),
        ("--budget 20/200", Value::Null),
    ] {
        let scratch = start();
        scratch.write("p.toml", &profile).write("none.toml", &none);
        assert!(!answer_once(&scratch, flags).contains("--horizon"), "{flags}");
        assert_eq!(journalled(&scratch)["horizon"], horizon, "{flags}");
    }

    scratch.write("hook", "[ $row = 9 ] && exit 1");
    let notes = stderr(label(&scratch, RUN).assert().code(2));
    assert!(notes.contains("note: --horizon all asks less"), "{notes}");
    let screen = answer_once(&scratch, "");
    assert!(screen.contains("resuming") && !screen.contains("--horizon"), "{screen}");

    let pipe = r#"cat log.csv | "$0" label - --range -2:2 --out piped.csv"#;
    assert!(
        !Terminal::run(&scratch, &format!("{pipe} --partial")).expect("wrote").contains("horizon")
    );
    Terminal::run(&scratch, &format!("{pipe} --horizon all")).expect("live pipe");
}

#[test]
fn the_horizon_counts_the_samples_to_label_of_the_tasks_that_have_begun() {
    let row = |row: usize| {
        let (task, class) = (row / 200, ["even", "odd"][row % 2]);
        (format!("{task},{},", row % 2), class)
    };
    let log = |given: usize| -> String {
        let rows = (0..600).map(row).enumerate();
        let rows = rows.map(|(at, (row, class))| row + if at < given { class } else { "" } + "\n");
        ["task,x,label\n".to_owned()].into_iter().chain(rows).collect()
    };
    let scratch = recording(&log(600));
    scratch.write("log.csv", log(100)).write("hook", "[ $row -gt 200 ] && exit 1");
    let flags = "--horizon all --epsilon 0.1";
    label(&scratch, &format!("{RUN} {flags} --per-task")).assert().code(2);
    let partial = scratch.json(&format!("label {RUN} {flags} --per-task --partial"));
    assert_eq!((&partial["allowance"], &partial["partial"]), (&json!(10 + 20), &json!(true)));
    scratch.write("hook", "");
    assert_eq!(summary(&scratch, &format!("{flags} --keep-answers")).0["allowance"], 50);
}

#[test]
fn a_horizon_beyond_the_log_gets_a_warning() {
    let notes = |horizon| summary(&recording(&short_watch(60)), &format!("--horizon {horizon}")).1;
    assert!(notes(61).contains("the horizon is 61, but the log has only 60 samples"));
    assert!(!notes(60).contains("horizon"));
}

#[test]
fn a_budget_leaves_rows_unlabeled_and_the_run_goes_on() {
    let scratch = recording(&short_watch(1500));
    let flags = "--budget 20/200 --promise average";
    let (json, notes) = summary(&scratch, flags);
    let out = scratch.read("out.csv");
    assert!(rows_from(&out, "unlabeled")[0] < *asked(&scratch).last().unwrap());
    assert!(asked(&scratch).len() <= 20 + 150 && json["partial"] == false);
    assert!(notes.contains("within the budget") && !notes.contains("remain"), "{notes}");
    assert_eq!(journalled(&scratch)["budget"], "20/200");
    assert_eq!(scratch.json(&format!("label {RUN} {flags} --partial")), json);
}

#[test]
fn following_and_joining_change_nothing() {
    let scratch = recording(&short_watch(60));
    let (first, notes) = summary(&scratch, "--follow");
    assert!(notes.contains("--follow does nothing"), "{notes}");
    let (second, notes) = summary(&scratch, "--join");
    assert!(notes.contains("--join does nothing") && notes.contains("resuming"), "{notes}");
    assert!(first == second && first == summary(&scratch, "").0);
}

#[test]
fn a_protected_class_is_on_a_key_and_a_misspelt_one_can_be_corrected() {
    let scratch = recording(&short_watch(60));
    assert!(answer_once(&scratch, "--protect crul:20%").contains("[1] crul"));
    let notes = summary(&scratch, "--protect crul:20%").1;
    assert!(notes.contains("no sample got the protected class \"crul\""), "{notes}");
    let refusal = scratch.refusal(&format!("label {RUN} --protect curl:20%"));
    assert!(refusal.contains("protect was crul:0.2@100"), "{refusal}");
    let (json, notes) = summary(&scratch, "--protect curl:20% --keep-answers");
    assert!(json["protected"][0]["labels"] != 0 && !notes.contains("no sample"), "{notes}");
}

#[test]
fn the_summary_bounds_the_wrong_labels_in_words_that_fit_the_promise() {
    let truth = short_watch(2000);
    for (promise, words) in [("sure", "with a probability of 95%"), ("average", "on average")] {
        let scratch = recording(&truth);
        let flags = format!("--promise {promise} --horizon all --protect curl:30%@250");
        let json = summary(&scratch, &format!("{flags} --report run.html")).0;
        let bound = json["wrong_labels"]["bound"].as_u64().unwrap();
        assert!(bound <= 100 && json["allowance"] == 100, "{json}");
        assert!(json["wrong_labels"]["estimate"].is_u64());
        let labels = verdicts(&scratch.read("out.csv"));
        let rows = truth.lines().skip(1).zip(&labels);
        let wrong = rows.filter(|(row, (label, _))| !row.ends_with(label)).count() as u64;
        assert!(promise == "average" || wrong <= bound, "{wrong} of {bound}");

        let text = scratch.run(&format!("label {RUN} {flags}")).0;
        let own = &json["protected"][0]["wrong_labels"]["bound"];
        let most = if promise == "sure" { "at most " } else { "" };
        for start in [format!("{most}{bound}"), format!("curl: {most}{own} false or missed")] {
            let mut lines = text.lines().filter(|it| it.contains("estimate")).map(|it| &it[10..]);
            let line = lines.find(|line| line.starts_with(&start)).expect(&text);
            assert!(line.contains(words), "{line}");
            assert!(scratch.read("run.html").contains(line), "{line}");
        }
    }
    let json = summary(&recording(&short_watch(20)), "--method plal").0;
    assert!(json["wrong_labels"].is_null() && json["protected"] == json!([]));
}
