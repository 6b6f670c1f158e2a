//! `--to edge-impulse`.

use std::fs;

use serde_json::{Value, json};

use super::{WALK, classes, column, listing, log};
use crate::support::Scratch;

const EXPORT: &str = "export log.csv --to edge-impulse --out up";

/// The entries of `info.labels`.
fn files(scratch: &Scratch) -> Vec<Value> {
    let info: Value = serde_json::from_str(&scratch.read("up/info.labels")).unwrap();
    assert_eq!(info["version"], 1);
    info["files"].as_array().unwrap().clone()
}

/// The cells of `timestamp` in each file.
fn stamps(scratch: &Scratch) -> Vec<String> {
    let text = |file: &Value| scratch.read(&format!("up/{}", file["path"].as_str().unwrap()));
    files(scratch).iter().map(|file| column(&text(file), "timestamp").join(" ")).collect()
}

#[test]
fn each_segment_is_a_file_that_askless_reads_again() {
    let scratch = log(WALK);
    fs::create_dir(scratch.path("up")).unwrap();
    assert!(scratch.run(&format!("{EXPORT}/")).0.contains("--info-file up/info.labels"));
    let names =
        ["info.labels", "sit.00001.csv", "walk.00002.csv", "walk.00003.csv", "walk.00004.csv"];
    assert_eq!(listing(&scratch, "up"), names);
    assert_eq!(listing(&scratch, ""), ["log.csv", "up"]);
    assert_eq!(scratch.read("up/walk.00002.csv"), "timestamp,ax,ay\n0,0.75,-1.5\n20,1.5,2.5\n");
    let entry = json!({
        "path": "walk.00003.csv",
        "category": "training",
        "label": {"type": "label", "label": "walk"},
        "metadata": {"task": "ann", "first_row": "6", "start_s": "0.1"},
    });
    assert_eq!(files(&scratch)[2], entry);
    let again = scratch.run("export up --to segments --out -").0;
    assert_eq!(column(&again, "label"), ["sit", "walk", "walk", "walk"]);
}

#[test]
fn stamps_are_even_at_each_recordings_rate_and_a_pause_starts_a_file() {
    let times = [("a", "0 11 19 30 5000 5010"), ("b", "0 2000 4000"), ("c", "0 2001 4002")];
    let rows = times.iter().flat_map(|(task, times)| times.split(' ').map(move |it| (it, task)));
    let rows = rows.enumerate().map(|(n, (time, task))| format!("{time},{}.5,{task},up\n", n % 3));
    let scratch = log("time_ms,x,task,label\n".to_owned() + &rows.collect::<String>());
    scratch.run(EXPORT);
    assert_eq!(stamps(&scratch), ["0 10 20 30", "0 10", "0 2000 4000", "0 2000 4000"]);
}

#[test]
fn without_a_clock_that_runs_it_needs_a_rate() {
    for text in ["x,label\n1.5,a\n0.5,a\n2.5,b\n", "time,x,label\n0,1.5,a\n0,0.5,a\n0,2.5,b\n"] {
        let scratch = log(text);
        assert!(scratch.refusal(EXPORT).contains("--rate"));
        assert_eq!(listing(&scratch, ""), ["log.csv"]);
        let (_, notes) = scratch.run(&format!("{EXPORT} --rate 128"));
        assert_eq!(stamps(&scratch), ["0 7.8125", "0"]);
        assert!(notes.contains("1 file of one row"), "{notes}");
    }
}

#[test]
fn file_names_are_safe_and_distinct_and_the_list_has_the_true_ones() {
    let long = ["é".repeat(300), "é".repeat(300) + "x"];
    let cut = ["é".repeat(32), "é".repeat(32) + "_2"];
    let cases = [
        ("007", "007"),
        ("true", "true"),
        ("sit down", "sit down"),
        ("歩く", "歩く"),
        ("1.5", "1_5"),
        ("..", "__"),
        ("../up", "___up"),
        ("a/b", "a_b"),
        ("A\\B", "A_B_2"),
        ("a:b", "a_b_3"),
        ("Con", "Con_"),
        ("com1", "com1_"),
        ("-rf", "_rf"),
        ("=1+1", "_1_1"),
        (&long[0], &cut[0]),
        (&long[1], &cut[1]),
    ];
    let scratch = classes(&cases.map(|(class, _)| class));
    let (_, notes) = scratch.run(EXPORT);
    assert!(notes.contains("\"a/b\" as a_b") && !notes.contains("\"007\""), "{notes}");
    let files = files(&scratch);
    assert_eq!([files.len() + 1, listing(&scratch, "up").len()], [cases.len() + 1; 2]);
    for (number, (file, (class, stem))) in (1..).zip(files.iter().zip(cases)) {
        assert_eq!(file["label"]["label"], class);
        assert_eq!(file["path"], format!("{stem}.{number:05}.csv"));
    }
    assert_eq!(listing(&scratch, ""), ["log.csv", "up"]);
}

#[test]
fn nothing_that_exists_is_replaced() {
    let scratch = log(WALK);
    fs::create_dir(scratch.path("up")).unwrap();
    scratch.write("up/.mine", "kept");
    let cases = [
        ("up", "is not empty"),
        (".", "is not empty"),
        ("log.csv", "is a file"),
        ("-", "standard output"),
        ("absent/up", "absent/up"),
    ];
    for (out, reason) in cases {
        let message = scratch.refusal(&format!("export log.csv --to edge-impulse --out {out}"));
        assert!(message.contains(reason), "{message}");
    }
    assert_eq!(listing(&scratch, ""), ["log.csv", "up"]);
    assert_eq!([scratch.read("up/.mine"), scratch.read("log.csv")], ["kept", WALK]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_draft() {
    use std::{
        os::unix::process::ExitStatusExt,
        process::{Command, Stdio},
    };

    use rustix::process::{Pid, Signal, kill_process};

    // A file for each row is far more work than fits between the draft and the signal.
    let scratch = log("x,label\n".to_owned() + &"1.5,a\n0.5,b\n".repeat(200_000));
    let mut command = Command::new(crate::support::BINARY);
    command.current_dir(scratch.path("")).args(EXPORT.split(' ')).args(["--rate", "1"]);
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    while listing(&scratch, "").len() == 1 {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::yield_now();
    }
    // A test that runs in the background has SIGINT ignored, and so would the command.
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
    assert_eq!(listing(&scratch, ""), ["log.csv"]);
}
