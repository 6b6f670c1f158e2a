//! Which row of a window has its label, in `label`, `replay`, `verify` and profiles.

use serde_json::Value;

use super::*;

/// Runs of 50 rows at two levels, in two tasks of 403 rows.
fn steps() -> String {
    let row = |n: usize| {
        let level = n % 403 / 50 % 2;
        format!("{}.{},{},{}\n", 9 * level, n * 7 % 10, n / 403, ["low", "high"][level])
    };
    ["x,task,label\n".into()].into_iter().chain((0..806).map(row)).collect()
}

/// The rows of a replay's output that have a label, and those whose label is not their own.
fn scored_and_wrong(out: &str) -> [u64; 2] {
    let rows = out.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>());
    let wrong: Vec<_> = rows.filter(|it| !it[3].is_empty()).map(|it| it[2] != it[3]).collect();
    [wrong.len() as u64, wrong.iter().filter(|&&it| it).count() as u64]
}

#[test]
fn replay_counts_the_wrong_rows_of_its_output_with_or_without_writing_it() {
    let scratch = recording(&steps());
    let wrong = |flags: &str| {
        let summary = scratch.json(&format!("replay truth.csv {flags} --out out.csv"));
        assert_eq!(summary, scratch.json(&format!("replay truth.csv {flags}")), "{flags}");
        let counts = ["scored_rows", "wrong_rows"].map(|key| summary[key].as_u64().unwrap());
        assert_eq!(counts, scored_and_wrong(&scratch.read("out.csv")), "{flags}");
        counts[1]
    };
    // Every window is asked, so only each task's last 3 rows are wrong: no window is centred there.
    assert_eq!(wrong("--window 21 --hop 1 --epsilon 0.001 --label-at center"), 6);
    assert!(wrong("--window 40 --label-at end") > wrong("--window 40"));
    wrong("--window 9 --hop 2 --delay 3 --drop 0.3 --promise average --epsilon 0.3");
    wrong("--window 5 --hop 12 --method batch-kd");

    let (text, _) = scratch.run("replay truth.csv --window 40 --report page.html");
    assert!(text.contains("160 wrong (20% of 800 labelled rows)"), "{text}");
    let (sweep, page) =
        (scratch.run("replay truth.csv --window 40 --sweep").0, scratch.read("page.html"));
    assert!(page.contains("Wrong rows: 160 of the 800"));
    assert!([text, page, sweep].iter().all(|it| it.contains("counts windows, not rows")));
    assert_eq!(scratch.json("replay truth.csv")["wrong_rows"], Value::Null);
    assert!(scratch.refusal("replay truth.csv --label-at end").contains("there is no window"));
}

#[test]
fn the_middle_row_is_asked_about_and_is_given_when_the_output_is_read_again() {
    let scratch = recording("x,label\n1,a\n2,b\n3,c\n,-\n4,d\n5,e\n6,f\n7,g\n8,h\n9,i\n10,j\n");
    scratch.write("hook", r#"echo "$question" >> questions"#);
    let flags = "--window 5 --hop 4 --missing skip --features x";
    scratch.write("log.csv", scratch.read("log.csv").replace("\n\n", "\nNaN\n"));
    let run = label(&scratch, &format!("log.csv --out out.csv {flags}")).assert().success();
    assert!(String::from_utf8_lossy(&run.get_output().stdout).contains("counts windows"));
    let first: Value = scratch.read("questions").lines().next().unwrap().parse().unwrap();
    assert_eq!((&first["fields"]["x"], &first["window"]["x_max"]), (&3.into(), &5.into()));
    let out = scratch.read("out.csv");
    let labels: Vec<_> = verdicts(&out).into_iter().map(|it| it.0).collect();
    assert_eq!(labels, ["c", "c", "c", "", "c", "g", "g", "g", "g", "g", ""]);
    assert_eq!((asked(&scratch), rows_from(&out, "asked")), (vec![3, 8], vec![3, 8]));

    // There is no oracle now, and no need of one.
    scratch.run(&format!("label out.csv --out again.csv {flags}"));
    assert_eq!(scratch.read("again.csv"), out.replace("asked", "given"));
    let (_, notes) =
        scratch.run(&format!("label out.csv --out end.csv --partial --label-at end {flags}"));
    assert!(notes.contains("none on a window's last row"), "{notes}");
}

#[test]
fn a_pipe_is_labelled_as_a_file_is() {
    let scratch = recording(&steps());
    let flags = "--window 9 --hop 4 --range 0:10 --seed 2 --promise average --epsilon 0.2";
    label(&scratch, &format!("log.csv --out out.csv {flags}")).assert().success();
    let piped = label(&scratch, &format!("- --out - {flags}"))
        .write_stdin(scratch.read("log.csv"))
        .assert();
    piped.success().stdout(scratch.read("out.csv"));
}

#[test]
fn a_journal_keeps_its_row_and_refuses_the_other() {
    for (then, now, first) in [("centre", "end", 21), ("end", "centre", 40)] {
        let scratch = recording(&steps());
        let command = "log.csv --out out.csv --window 40";
        label(&scratch, &format!("{command} --label-at {then}")).assert().success();
        assert_eq!(asked(&scratch)[0], first);
        let before = ["out.csv", "out.csv.journal"].map(|name| scratch.read(name));
        let refusal = scratch.refusal(&format!("label {command} --label-at {now} --keep-answers"));
        assert!(refusal.contains(&format!("label-at was {then} and is now {now}")), "{refusal}");
        scratch.run(&format!("label {command}"));
        assert_eq!(["out.csv", "out.csv.journal"].map(|name| scratch.read(name)), before);
    }
}

#[test]
fn a_new_profile_says_centre_and_one_that_does_not_say_means_end() {
    let scratch = recording(&steps());
    scratch.run("tune truth.csv --window 40 --hop 8 --out new.toml");
    let text = scratch.read("new.toml");
    scratch.write("old.toml", text.replace("label_at = \"centre\"", ""));
    scratch.write("bad.toml", text.replace("\"centre\"", "\"middle\""));
    for (flags, first) in [("new.toml", 21), ("old.toml", 40), ("old.toml --label-at centre", 21)] {
        scratch.run(&format!("replay truth.csv --out out.csv --profile {flags}"));
        assert_eq!(rows_from(&scratch.read("out.csv"), "asked")[0], first, "{flags}");
    }
    assert!(scratch.refusal("replay truth.csv --profile bad.toml").contains("is not one of"));
}

#[test]
fn verify_answers_with_the_labels_that_replay_does() {
    let scratch =
        recording(&steps().lines().take(404).map(|line| format!("{line}\n")).collect::<String>());
    let asked = ["centre", "end"].map(|row| {
        let flags = format!("--window 31 --hop 1 --promise average --epsilon 0.2 --label-at {row}");
        let asked = ["verify", "replay"]
            .map(|it| scratch.json(&format!("{it} truth.csv {flags}"))["asked"].clone());
        assert_eq!(asked[0], asked[1], "{row}");
        asked
    });
    assert_ne!(asked[0], asked[1]);
}
