//! Horizons and protected classes.

use super::{count, fates, halves, spells};
use crate::{
    reports::browser,
    support::{Scratch, watch},
};

#[test]
fn a_horizon_saves_questions_and_all_is_the_number_of_samples() {
    let scratch = Scratch::new();
    scratch.write("log.csv", spells(4000));
    let output = |flags: &str| scratch.run(&format!("replay log.csv {flags} --out -")).0;
    let asked = |flags| output(flags).matches("asked").count();
    assert!(asked("--horizon all") < asked(""));
    assert_eq!(output("--horizon all"), output("--horizon 4000"));
    assert_eq!(output("--horizon all --window 4"), output("--horizon 1000 --window 4"));
    assert_eq!(output("--horizon none"), output(""));
}

#[test]
fn the_summary_says_what_a_horizon_allows_and_whether_it_was_reached() {
    let scratch = Scratch::new();
    scratch.write("log.csv", halves(2000, 1));
    let (text, notes) = scratch.run("replay log.csv --horizon 8000");
    assert!(text.contains("once there are 8,000, and at most 400 until then"), "{text}");
    assert!(text.contains("only 2,000 labels, so up to 20% of them may be wrong"), "{text}");
    assert!(notes.contains("the horizon was not reached"), "{notes}");
    let (text, notes) = scratch.run("replay log.csv --horizon 1000");
    assert!(!text.contains("gave only") && !notes.contains("horizon"), "{text}{notes}");
    let allowance = |n| count(&scratch.json(&format!("replay log.csv --horizon {n}")), "allowance");
    assert_eq!([1000, 8000].map(allowance), [100, 400]);
}

/// The questions of five runs on the smartwatch recording.
fn asked_of_watch(flags: &str) -> u64 {
    let scratch = Scratch::new();
    scratch.write("log.csv", watch(12_000));
    let asked =
        |seed| count(&scratch.json(&format!("replay log.csv {flags} --seed {seed}")), "asked");
    (1..=5).map(asked).sum()
}

#[test]
fn a_horizon_still_saves_questions_if_a_few_go_unanswered() {
    assert!(asked_of_watch("--drop 0.02 --horizon all") < asked_of_watch("--drop 0.02"));
}

#[test]
fn following_still_saves_questions_if_a_class_is_protected() {
    let flags = "--delay 25 --horizon all --protect abduction:20%";
    assert!(3 * asked_of_watch(&format!("{flags} --follow")) < 2 * asked_of_watch(flags));
}

#[test]
fn each_task_has_a_horizon_of_its_own() {
    let scratch = Scratch::new();
    scratch.write("a.csv", halves(600, 1)).write("b.csv", halves(3000, 2));
    let flags = |horizon| format!("replay a.csv b.csv --per-task --horizon {horizon}");
    let output = |horizon| scratch.run(&format!("{} --out -", flags(horizon))).0;
    let [all, short, long] = ["all", "600", "3000"].map(output);
    assert_eq!(fates(&all)[..600], fates(&short)[..600]);
    assert_eq!(fates(&all)[600..], fates(&long)[600..]);
    let allowance = |horizon| count(&scratch.json(&flags(horizon)), "allowance");
    assert_eq!(["all", "3000"].map(allowance), [180, 300]);
    let text = scratch.run(&flags("all")).0;
    assert!(text.contains("For each task") && text.contains("once every sample has one"), "{text}");
    let text = scratch.run(&flags("3000")).0;
    assert!(text.contains("some tasks gave fewer, so up to 8.3% of all labels"), "{text}");
}

#[test]
fn all_leaves_out_given_labels_and_is_refused_on_a_live_pipe() {
    let scratch = Scratch::new();
    let log = format!("x,label\n{}{}", "1,sit\n".repeat(30), "2,\n".repeat(70));
    let label = "--horizon all --range 0:3 --partial --out out.csv";
    let text = scratch.write("log.csv", &log).run(&format!("label log.csv {label}")).0;
    assert!(text.contains("once there are 70,"), "{text}");
    let piped = scratch.askless(&format!("label - {label}")).write_stdin(log).assert().code(2);
    assert!(String::from_utf8_lossy(&piped.get_output().stderr).contains("live pipe"));
}

/// One row in 50 is a fall, and no feature shows it.
fn falls() -> Scratch {
    let rows =
        (0..8000).map(|n| format!("{},{}\n", n % 7, if n % 50 == 9 { "A:Fall" } else { "ok" }));
    let scratch = Scratch::new();
    scratch.write("log.csv", "x,label\n".to_owned() + &rows.collect::<String>());
    scratch
}

#[test]
fn a_rare_class_is_missed_with_a_warning_unless_it_is_protected() {
    let scratch = falls();
    let notes = scratch.run("replay log.csv").1;
    assert!(notes.contains("--protect A:Fall:20%"), "{notes}");

    let json = scratch.json("replay log.csv --protect a:fall:0.2 --out out.csv");
    let (fall, output) = (&json["protected"][0], scratch.read("out.csv"));
    let rows = |truth: bool, label: bool| {
        let is_it = |it: &&[&str; 3]| (it[0] == "A:Fall", it[1] == "A:Fall") == (truth, label);
        fates(&output).iter().filter(is_it).count() as u64
    };
    let [right, missed, false_labels] = [rows(true, true), rows(true, false), rows(false, true)];
    let allowance = (right + false_labels).max(100) / 5;
    assert_eq!(
        ["samples", "labels", "missed", "false", "allowance"].map(|key| count(fall, key)),
        [160, right + false_labels, missed, false_labels, allowance]
    );
    assert!(missed + false_labels <= allowance, "{fall}");
}

#[test]
fn the_summary_and_the_report_show_each_protected_class() {
    let scratch = falls();
    let flags = "--protect a:fall:20%@300 --protect trip:5% --delay 3 --join --horizon 9000";
    let (text, notes) = scratch.run(&format!("replay log.csv {flags} --report run.html"));
    let parts = [
        "protected A:Fall: ",
        "with its own probability of 95%, the false and missed cases of \"A:Fall\" together are at \
         most 20% of its labels once there are 300, and at most 60 until then",
        "provided that each answer holds",
    ];
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
    assert!(notes.contains("class \"trip\"; the log's classes are ok, A:Fall"), "{notes}");
    assert!(notes.contains("--protect trip:5%@200") && !notes.contains("Fall:20%"), "{notes}");
    let [page] = browser::open([&scratch.read("run.html")]);
    let parts = ["Protected classes", "joined", "or of the horizon"];
    assert!(parts.iter().all(|part| page.text.contains(part)), "{}", page.text);
}
