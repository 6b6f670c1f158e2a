//! What every format refuses, and that it then leaves all as it was.

use super::{WALK, listing, log};

const FILES: [&str; 3] = ["segments", "label-studio", "features"];

#[test]
fn a_failed_export_writes_nothing() {
    let cases = [
        (format!("{WALK}5040,oops,1.5,bob,walk,asked\n"), "line 11"),
        ("x,assigned,source\n1.5,,unlabeled\n".into(), "has a label"),
        ("x,y\n1.5,2.5\n".into(), "--label"),
    ];
    for (text, reason) in cases {
        let scratch = log(text);
        scratch.write("old", "kept");
        for (format, out) in FILES.map(|it| (it, "old")).into_iter().chain([("edge-impulse", "up")])
        {
            let message =
                scratch.refusal(&format!("export log.csv --to {format} --rate 50 --out {out}"));
            assert!(message.contains(reason), "{format}: {message}");
            assert_eq!(listing(&scratch, ""), ["log.csv", "old"]);
            assert_eq!(scratch.read("old"), "kept");
        }
    }
}

#[test]
fn the_input_is_never_overwritten() {
    let scratch = log(WALK);
    scratch.write("tasks.xml", WALK);
    let commands = FILES.map(|format| format!("export log.csv --to {format} --out ./log.csv"));
    for command in commands
        .iter()
        .map(String::as_str)
        .chain(["export tasks.xml --to label-studio --out tasks"])
    {
        assert!(scratch.refusal(command).contains("is an input"), "{command}");
    }
    assert_eq!([scratch.read("log.csv"), scratch.read("tasks.xml")], [WALK; 2]);
}

#[test]
fn only_features_take_a_window() {
    let message = log(WALK).refusal("export log.csv --to segments --window 2 --out -");
    assert!(message.contains("only --to features"), "{message}");
}
