//! A program answers.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
};

use serde_json::{Value, json};

use super::*;
use crate::support::BINARY;

#[test]
fn a_truthful_oracle_gives_the_labels_of_replay() {
    let settings = [
        "",
        "--promise average --epsilon 0.1",
        "--method dyadic --promise average",
        "--method plal --epsilon 0.3",
        "--per-task --promise average",
        "--per-task --horizon all",
        "--budget 20/200 --horizon 500",
        "--protect curl:30%@250 --horizon all",
        "--window 4 --hop 2 --promise average",
        "--window 4 --hop 2 --bands 2 --promise average",
        "--method batch-kd --epsilon 0.3",
        "--method kub --epsilon 0.3",
    ];
    for settings in settings {
        let scratch = recording(&short_watch(1200));
        scratch.run(&format!("replay truth.csv --out replayed.csv --seed 5 {settings}"));
        label(&scratch, &format!("log.csv --out out.csv --seed 5 {settings}")).assert().success();
        let out = scratch.read("out.csv");
        assert!(verdicts(&out) == verdicts(&scratch.read("replayed.csv")), "{settings}");
        let mut asked = asked(&scratch);
        asked.sort_unstable();
        assert_eq!(asked, rows_from(&out, "asked"), "{settings}");
        assert!(settings.contains("kub") || asked.len() < 1200, "{settings}");
    }
}

#[test]
fn a_model_learnt_from_the_result_scores_as_after_a_replay() {
    let learners = ["knn:3", "erm --promise average", "nn-plal --method batch-kd --epsilon 0.3"];
    for learner in learners {
        let scratch = recording(&short_watch(300));
        scratch.write("test.csv", short_watch(400));
        let flags = format!("--seed 5 --test test.csv --learn {learner}");
        let replayed = scratch.json(&format!("replay truth.csv {flags}"));
        let run = label(&scratch, &format!("log.csv --out out.csv --json {flags}")).assert();
        let labelled: Value = serde_json::from_slice(&run.success().get_output().stdout).unwrap();
        assert_eq!(labelled["test"], replayed["test"], "{learner}");
        assert_eq!(labelled["test"]["samples"], 400);
    }
}

#[test]
fn a_test_that_cannot_be_made_is_refused_before_any_question() {
    let scratch = recording(&short_watch(50));
    for (flags, cause) in [
        ("--out out.csv --test truth.csv --learn nn-plal", "batch"),
        ("--out out.csv --test log.csv", "label"),
        ("--out truth.csv --test truth.csv", "is an input"),
    ] {
        let message = stderr(label(&scratch, &format!("log.csv {flags}")).assert().code(2));
        assert!(message.contains(cause) && !scratch.path("asked").exists(), "{message}");
    }
}

#[test]
fn the_oracle_gets_the_row_and_its_fields_and_no_guess() {
    let scratch = Scratch::new();
    scratch
        .write("log.csv", "# a door\nwhen;tilt;note\n10:00;1,5;\"say \"\"ah\"\"\"\n\n10:01;-2;\n");
    scratch.write(
        "oracle",
        "while IFS= read -r q; do printf '%s\\n' \"$q\" >> asked; printf ' Open \\r\\n'; done",
    );
    label(&scratch, "log.csv --out out.csv").assert().success();
    let questions: Vec<Value> =
        scratch.read("asked").lines().map(|line| line.parse().unwrap()).collect();
    let expected = [
        json!({"row": 1, "fields": {"when": "10:00", "tilt": 1.5, "note": "say \"ah\""}}),
        json!({"row": 2, "fields": {"when": "10:01", "tilt": -2, "note": ""}}),
    ];
    assert_eq!(questions, expected);
    assert!(scratch.read("out.csv").ends_with("10:01,-2,,Open,asked\n"));
}

#[test]
fn an_empty_line_leaves_the_row_unlabeled_and_the_cost_is_told() {
    let scratch = recording(&short_watch(300));
    scratch.write("hook", "[ $((row % 10)) = 0 ] && echo && continue");
    let notes = stderr(label(&scratch, "log.csv --out out.csv --seed 1").assert().success());
    let unanswered: Vec<usize> = asked(&scratch).into_iter().filter(|row| row % 10 == 0).collect();
    assert_eq!(rows_from(&scratch.read("out.csv"), "unlabeled"), unanswered);
    assert!(!unanswered.is_empty() && notes.contains("--answer-rate"), "{notes}");
}

#[test]
fn given_labels_are_kept_and_never_asked_and_they_train_the_predictor() {
    // Ten islands, each a class: a labeler that knows them all from the start makes no mistake,
    // and asks less.
    let row =
        |n: usize| (format!("{},{}", n / 200 % 10 * 10, n * 7 % 3), format!("c{}", n / 200 % 10));
    let table = |label: &dyn Fn(usize) -> bool| {
        let line =
            |n| format!("{},{}\n", row(n).0, if label(n) { row(n).1 } else { String::new() });
        "x,y,label\n".to_owned() + &(0..2000).map(line).collect::<String>()
    };
    let wrong_and_asked = |given: &dyn Fn(usize) -> bool| {
        let scratch = recording(&table(&|_| true));
        scratch.write("log.csv", table(given));
        label(&scratch, "log.csv --out out.csv --seed 1 --promise average").assert().success();
        let out = scratch.read("out.csv");
        assert_eq!(
            rows_from(&out, "given"),
            (1..=2000).filter(|row| given(row - 1)).collect::<Vec<_>>()
        );
        assert!(asked(&scratch).iter().all(|row| !given(row - 1)));
        let verdicts = verdicts(&out);
        let wrong = verdicts.iter().enumerate().filter(|(n, (assigned, _))| *assigned != row(*n).1);
        (wrong.count(), asked(&scratch).len())
    };
    let (taught, untaught) = (wrong_and_asked(&|n| n % 200 >= 194), wrong_and_asked(&|_| false));
    assert!(taught.0 == 0 && taught.1 < untaught.1, "{taught:?} against {untaught:?}");
}

#[test]
fn the_output_can_be_tuned_on_and_labelled_again() {
    let scratch = recording(&short_watch(800));
    label(&scratch, "log.csv --out out.csv --promise average --seed 1").assert().success();
    scratch.run("tune out.csv --out profile.toml");
    assert!(!scratch.read("profile.toml").contains("assigned"));
    label(&scratch, "out.csv --out again.csv --profile profile.toml --report page.html")
        .assert()
        .success();
    assert_eq!(
        rows_from(&scratch.read("again.csv"), "given"),
        rows_from(&scratch.read("out.csv"), "asked")
    );
    assert!(scratch.read("page.html").contains("trapezius_extension"));
}

#[test]
fn the_output_can_be_replayed_and_verified_without_the_samples_that_stayed_unlabeled() {
    // The windows also leave out rows, between them and at the end.
    for (window, samples) in [("", 44), ("--window 3 --hop 4", 11)] {
        let scratch = recording(&short_watch(44));
        scratch.write("hook", "[ $row = 6 ] && echo && continue");
        label(&scratch, &format!("log.csv --out out.csv {window}")).assert().success();
        let (summary, notes) =
            scratch.run(&format!("replay out.csv --json --out again.csv {window}"));
        assert_eq!(summary.parse::<Value>().unwrap()["samples"], samples - 1);
        assert!(notes.contains("left out 1 sample"), "{notes}");
        assert_eq!(verdicts(&scratch.read("again.csv")), verdicts(&scratch.read("out.csv")));
        assert_eq!(scratch.json(&format!("verify out.csv {window}"))["mismatches"], 0);
    }
}

#[test]
fn json_counts_the_rows_of_the_output() {
    let scratch = recording(&short_watch(600));
    let assert =
        label(&scratch, "log.csv --out out.csv --promise average --json").assert().success();
    let summary: Value = serde_json::from_slice(&assert.get_output().stdout).unwrap();
    for source in ["asked", "inferred", "given", "unlabeled"] {
        assert_eq!(summary[source], rows_from(&scratch.read("out.csv"), source).len(), "{source}");
    }
    assert_eq!(summary["samples"], 600);
}

#[test]
fn a_pipe_gives_the_labels_of_a_file() {
    let scratch = recording(&short_watch(600));
    for (name, settings) in [("streamed", "--range -2:2"), ("spooled", "")] {
        let settings = format!("--seed 3 --promise average {settings}");
        label(&scratch, &format!("log.csv --out {name}.csv {settings}")).assert().success();
        let mut piped = label(&scratch, &format!("- --out - --journal {name} {settings}"));
        piped
            .write_stdin(scratch.read("log.csv"))
            .assert()
            .success()
            .stdout(scratch.read(&format!("{name}.csv")));
    }
}

#[test]
fn a_live_pipe_is_labelled_as_it_comes() {
    let scratch = recording(&short_watch(60));
    let mut child = Command::new(BINARY)
        .args(["label", "-", "--range", "-2:2", "--out", "-", "--oracle", "sh oracle"])
        .current_dir(scratch.path(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(scratch.read("log.csv").as_bytes()).unwrap();
    // The pipe is still open, so these lines come before the end of the log.
    let lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().take(61).count();
    assert_eq!(lines, 61);
    drop(input);
    assert!(child.wait().unwrap().success());
}

/// The system ends the command if any file, named or not, grows past a quarter of the log.
#[test]
fn a_long_pipe_is_not_stored() {
    let scratch = Scratch::new();
    let rows = format!("0.{}1\n", "0".repeat(200)).repeat(20_000);
    scratch.write("oracle", "while read -r q; do echo still; done");
    let capped = r#"ulimit -f 1000; exec "$0" label - --range 0:1 --promise average --oracle 'sh oracle' --out -"#;
    let mut shell = assert_cmd::Command::new("sh");
    shell.args(["-c", capped, BINARY]).current_dir(scratch.path("")).write_stdin(rows);
    let output = shell.assert().success().get_output().stdout.clone();
    assert_eq!(output.lines().count(), 20_001);
}

#[test]
fn a_log_that_is_labelled_throughout_needs_no_oracle_unless_its_labels_are_ignored() {
    let scratch = recording(&short_watch(30));
    assert!(scratch.run("label truth.csv --out out.csv").1.contains("--ignore"));
    assert_eq!(rows_from(&scratch.read("out.csv"), "given").len(), 30);
    label(&scratch, "truth.csv --out out.csv --ignore label").assert().success();
    assert!(rows_from(&scratch.read("out.csv"), "given").is_empty() && !asked(&scratch).is_empty());
}

#[test]
fn a_failing_oracle_is_named_and_leaves_the_output_alone() {
    let cases = [
        ("exit 3", "exit status: 3"),
        ("read -r q; echo up; read -r q; printf do; exit 1", "row 2"),
        ("exec tr '\\0' x < /dev/zero", "more than 1024 bytes"),
        ("n=0; while read -r q; do n=$((n + 1)); echo c$n; done", "256 classes"),
    ];
    for (script, expected) in cases {
        let scratch = recording(&short_watch(400));
        scratch.write("oracle", script).write("out.csv", "precious");
        let message =
            stderr(label(&scratch, "log.csv --out out.csv --epsilon 0.001").assert().code(2));
        assert!(message.contains(expected), "{message}");
        assert_eq!(scratch.read("out.csv"), "precious");
    }
}

#[test]
fn an_oracle_that_does_not_read_blocks_nothing() {
    let scratch = recording(&short_watch(700));
    scratch.write("oracle", "exec yes still");
    let notes = stderr(label(&scratch, "log.csv --out out.csv --epsilon 0.001").assert().success());
    assert!(notes.contains("before it was asked"), "{notes}");
    assert_eq!(rows_from(&scratch.read("out.csv"), "asked").len(), 700);
}

#[test]
fn mistakes_are_refused_before_the_first_question() {
    let scratch = recording(&short_watch(50));
    scratch.write("bad.csv", scratch.read("log.csv") + "1,2,oops\n");
    let cases = [
        ("bad.csv --out out.csv", "line 52"),
        ("log.csv --out log.csv", "is an input"),
        ("log.csv --out out.csv --journal out.csv", "two outputs"),
        ("log.csv --out out.csv --journal truth.csv", "not an askless journal"),
        ("log.csv --out absent/out.csv", "absent/out.csv"),
        ("log.csv --out out.csv --report absent/page.html", "absent/page.html"),
        ("log.csv --out out.csv --report log.csv", "is an input"),
        ("log.csv --out - --json", "--json"),
        ("log.csv --out .", "directory"),
        ("log.csv --out out.csv --memory 10", "--memory"),
    ];
    for (arguments, expected) in cases {
        let message = stderr(label(&scratch, arguments).assert().code(2));
        assert!(message.contains(expected), "{message}");
    }
    assert!(scratch.refusal("label log.csv --out out.csv").contains("--oracle"));
    assert!(!scratch.path("asked").exists() && !scratch.path("out.csv.journal").exists());
}
