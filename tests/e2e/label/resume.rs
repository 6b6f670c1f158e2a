//! Stopping at any point, and going on.

use std::{
    fs,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use askless_core::wire::checksum;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

use super::*;
use crate::support::{BINARY, in_repository};

fn unbroken(truth: &str, arguments: &str) -> (String, Vec<usize>) {
    let scratch = recording(truth);
    label(&scratch, arguments).assert().success();
    (scratch.read("out.csv"), asked(&scratch))
}

#[test]
fn kills_at_random_points_change_nothing_and_repeat_no_answered_question() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for method in ["nearest", "batch-kd --epsilon 0.3"] {
        let truth = short_watch(1000);
        let arguments = format!("log.csv --out out.csv --seed 9 --method {method}");
        let (expected, questions) = unbroken(&truth, &arguments);
        let scratch = recording(&truth);
        let mut kills = 0;
        loop {
            let before = journalled(&scratch).len();
            // The oracle of a killed run may outlive it, so each keeps a list of its own.
            let list = format!("asked{kills}");
            scratch.write(&list, "");
            let script = scratch.read("oracle").replace(">> asked", &format!(">> {list}"));
            // It stalls after a few answers, so that the run cannot outpace the kill.
            let stall =
                format!("[ $((n += 1)) -gt {} ] && exec cat 3>&1 > /dev/null", questions.len() / 8);
            scratch.write(&format!("oracle{kills}"), script).write("hook", stall);
            let mut child = Command::new(BINARY)
                .args(["label", "--oracle", &format!("exec sh oracle{kills}")])
                .args(arguments.split(' '))
                .current_dir(scratch.path(""))
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            // One kill in four comes during start-up, and the others after a random number of questions.
            let wait_for =
                if kills % 4 == 0 { 0 } else { random.random_range(1..=questions.len() / 8) };
            while scratch.read(&list).lines().count() < wait_for
                && child.try_wait().unwrap().is_none()
            {
                thread::sleep(Duration::from_micros(200));
            }
            thread::sleep(Duration::from_micros(
                random.random_range(0..if wait_for == 0 { 30_000 } else { 500 }),
            ));
            child.kill().unwrap();
            let status = child.wait().unwrap();

            let heard: Vec<usize> =
                scratch.read(&list).lines().map(|row| row.parse().unwrap()).collect();
            let after = journalled(&scratch);
            assert_eq!(after, questions[..after.len()]);
            assert_eq!(
                heard,
                questions[before..][..heard.len()],
                "an answered question came again"
            );
            assert!(after.len() + 1 >= before + heard.len(), "an answer was lost");
            if status.success() {
                break;
            }
            assert_eq!(status.code(), None);
            assert!(!scratch.path("out.csv").exists() || scratch.read("out.csv") == expected);
            kills += 1;
        }
        assert!(kills >= 6, "{kills}");
        assert!(scratch.read("out.csv") == expected);
    }
}

#[test]
fn a_signal_and_a_crashed_oracle_resume_under_the_journalled_seed() {
    let truth = short_watch(600);
    let scratch = recording(&truth);
    let arguments = "log.csv --out out.csv --promise average";
    scratch.write("hook", "[ $((n += 1)) = 8 ] && exit 1");
    assert!(stderr(label(&scratch, arguments).assert().code(2)).contains("answers so far"));
    scratch.write("hook", "[ $((n += 1)) = 8 ] && kill $PPID && exec cat 3>&1 > /dev/null");
    label(&scratch, arguments).assert().interrupted();
    assert_eq!(journalled(&scratch).len(), 14);
    scratch.write("hook", "");
    let assert = label(&scratch, &format!("{arguments} --json")).assert().success();
    let seed =
        serde_json::from_slice::<Value>(&assert.get_output().stdout).unwrap()["seed"].clone();
    let (expected, questions) = unbroken(&truth, &format!("{arguments} --seed {seed}"));
    assert!(scratch.read("out.csv") == expected);
    assert_eq!(asked(&scratch), [&questions[..8], &questions[7..15], &questions[14..]].concat());

    fs::remove_file(scratch.path("out.csv")).unwrap();
    scratch.run(&format!("label {arguments}"));
    assert!(scratch.read("out.csv") == expected);
}

#[test]
fn a_journal_for_other_data_or_settings_is_refused_and_kept() {
    let scratch = recording(&short_watch(100));
    scratch.write("hook", "[ $row = 9 ] && exit 1");
    label(&scratch, "log.csv --out out.csv --seed 1 --range -2:2").assert().code(2);
    let (journal, log) = (scratch.read("out.csv.journal"), scratch.read("log.csv"));
    scratch.write("late.csv", format!("{}7\n", log.trim_end()));
    let early = log.replacen("\n-1.", "\n-2.", 1);
    let short: String = log.split_inclusive('\n').take(5).collect();
    let cases = [
        ("log.csv --range -2:2 --epsilon 0.1", "", "epsilon was 0.05"),
        ("log.csv --range -2:2 --seed 2", "", "seed was 1"),
        ("log.csv --range -2:2 --method dyadic", "", "method was nearest"),
        ("log.csv --range -3:3", "", "ranges"),
        ("late.csv --range -2:2", "", "other data"),
        ("- --range -2:2", early.as_str(), "other data"),
        ("- --range -2:2", short.as_str(), "other data"),
    ];
    for (arguments, input, expected) in cases {
        let message = stderr(
            label(&scratch, &format!("--out out.csv {arguments}"))
                .write_stdin(input)
                .assert()
                .code(2),
        );
        assert!(message.contains(expected), "{message}");
        assert_eq!(scratch.read("out.csv.journal"), journal);
    }
    scratch.write("hook", "");
    label(&scratch, "- --out out.csv --range -2:2")
        .write_stdin(log.replace(',', ";"))
        .assert()
        .success();
    assert_eq!(asked(&scratch)[7..10], [8, 9, 9]);
}

#[test]
fn partial_writes_what_is_known_and_undo_asks_again() {
    let scratch = recording(&short_watch(40));
    scratch.write("hook", "[ $row = 9 ] && exit 1");
    label(&scratch, "log.csv --out out.csv").assert().code(2);
    scratch.run("label log.csv --out out.csv --partial");
    assert_eq!(rows_from(&scratch.read("out.csv"), "unlabeled"), (9..=40).collect::<Vec<_>>());
    scratch.write("hook", "[ $row = 8 ] && echo changed && continue");
    label(&scratch, "log.csv --out out.csv --undo").assert().success();
    assert_eq!(verdicts(&scratch.read("out.csv"))[7].0, "changed");
}

#[test]
fn a_journal_keeps_its_features_where_the_reader_would_choose_others() {
    let rows: String =
        (0..30).map(|n| format!("{}.5,{}.25,{}.5,c{}\n", n % 7, n % 5, n % 3, n % 2)).collect();
    for window in ["", "--window 2"] {
        let scratch = recording(&format!("x,\"y, raw\",z,label\n{rows}"));
        let run =
            |flags| label(&scratch, &format!("log.csv --out out.csv {window} {flags}")).assert();
        scratch.write("hook", "[ $((n += 1)) = 5 ] && exit 1");
        run("--features 2,x").code(2);
        let earlier = journalled(&scratch);
        for flags in ["--ignore x", "--features x,z"] {
            assert!(stderr(run(flags).code(2)).contains("this journal holds 4 answers"), "{flags}");
        }
        scratch.write("hook", "").write("asked", "");
        assert!(stderr(run("").success()).contains("using the features y, raw,x, as the journal"));
        run("--undo").success();
        run("--keep-answers --epsilon 0.2").success();
        assert!(earlier.len() == 4 && asked(&scratch).iter().all(|row| !earlier.contains(row)));

        scratch.write("log.csv", "a,b\n1.5,2.5\n3.5,1.5\n");
        assert!(stderr(run("").code(2)).contains("for other data"));
    }
}

/// The first release read only `y` and `z` of these lines, and left this journal.
#[test]
fn a_journal_of_the_first_release_opens_on_a_log_with_numbers_amid_text() {
    let scratch = Scratch::new();
    let line =
        |n: usize| format!("10:00:0{n}.000 -> {}.5,{}.25,-{}.5\n", n * 3 % 7, n % 5, n * n % 4);
    scratch.write(
        "log.csv",
        "09:59:59.000 -> x,y,z\n".to_owned() + &(0..8).map(line).collect::<String>(),
    );
    scratch.write("out.csv.journal", include_str!("amid_text.journal"));
    let mut command = scratch.askless("label log.csv --out out.csv");
    let said = stderr(command.args(["--oracle", "exit 1"]).assert().success());
    assert!(said.contains("using the features y,z"), "{said}");
    assert_eq!(verdicts(&scratch.read("out.csv")), vec![("up".into(), "asked".into()); 8]);
}

/// The journal as a version would have left it whose labeler, under `seed`, asked other questions.
fn under_seed(journal: &str, seed: u64) -> String {
    let (header, entries) = journal.split_once('\n').unwrap();
    let body = header.split_once(",\"crc\"").unwrap().0;
    let body = body.replace("\"seed\":1,", &format!("\"seed\":{seed},"));
    format!("{body},\"crc\":\"{:08x}\"}}\n{entries}", checksum(body.as_bytes()))
}

#[test]
fn no_answer_is_lost_to_another_version_or_to_other_settings() {
    let truth = short_watch(1500);
    let arguments = "log.csv --out out.csv --promise average";
    for (seed, flags) in [(2, ""), (1, "--keep-answers --method dyadic --seed 2")] {
        let scratch = recording(&truth);
        label(&scratch, &format!("{arguments} --seed 1")).assert().success();
        let earlier = asked(&scratch);
        let journal = under_seed(&scratch.read("out.csv.journal"), seed);
        scratch.write("out.csv.journal", &journal).write("asked", "");
        let notes = stderr(label(&scratch, &format!("{arguments} {flags}")).assert().success());
        assert!(notes.contains("did not need"), "{notes}");
        assert!(scratch.read("out.csv.journal").starts_with(&journal));

        // It runs as it would with no journal, but for the rows that have their answers already.
        let fresh = format!("{arguments} {}", if seed == 2 { "--seed 2" } else { flags });
        let (fresh, mut questions) = unbroken(&truth, &fresh);
        questions.retain(|row| !earlier.contains(row));
        assert!(!questions.is_empty() && asked(&scratch) == questions);
        let mut expected = verdicts(&fresh);
        for &row in &earlier {
            let label = truth.lines().nth(row).unwrap().rsplit(',').next().unwrap();
            expected[row - 1] = (label.into(), "asked".into());
        }
        assert!(verdicts(&scratch.read("out.csv")) == expected);
    }
}

/// These two files must never change.
#[test]
fn the_frozen_journal_of_format_1_opens() {
    let scratch = Scratch::new();
    for name in ["v1.csv", "v1.jsonl"] {
        fs::copy(in_repository("tests/fixtures/journal").join(name), scratch.path(name)).unwrap();
    }
    scratch.write("oracle", "read -r q; echo shut");
    // The flag allows for defaults that have changed since.
    let arguments = "v1.csv --journal v1.jsonl --out out.csv --keep-answers --method plal";
    label(&scratch, arguments).assert().success();
    let labels: Vec<String> =
        verdicts(&scratch.read("out.csv")).into_iter().map(|(label, _)| label).collect();
    assert_eq!(labels, ["shut", "ouvert à demi", "", "open", "shut"]);
}
