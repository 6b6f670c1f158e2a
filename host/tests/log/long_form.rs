//! A table in which a column says which quantity a row holds.

use super::{amid_text::readings, *};

fn unlabelled(options: &mut ReadOptions) {
    options.labels = Labels::Given;
}

fn entities(rows: usize) -> String {
    table("entity_id,state", rows, |n| {
        format!("{},{}", ["warm", "damp"][2 * n / rows], readings(n)[0])
    })
}

#[test]
fn it_is_refused_by_name() {
    let x = |n: usize| readings(n)[0].clone();
    let all = |n: usize| readings(n).join(",");
    let logs = [
        ("entity_id", entities(60)),
        ("entity_id", entities(2400)),
        ("column2", (0..60).map(|n| format!("Probe {}: {}\n", n % 3, x(n))).collect()),
        ("sensor", table("time,sensor,x,y,z", 60, |n| format!("{n},{},{}", n * n % 7 % 2, all(n)))),
        ("channel", table("t,channel,value", 60, |n| format!("{},{},{}", n / 3, n % 3, x(n)))),
        (
            "type",
            table("timestamp,type,x,y,z", 60, |n| {
                format!("{},{},{}", 7 * n, n * n % 7 % 2 == 0, all(n))
            })
            .replace("true", "A")
            .replace("false", "G"),
        ),
        ("what", table("what,x,y,z", 60, |n| format!("{},{}", ["acc", "gyro"][n / 30], all(n)))),
        (
            "was",
            table("zeit,was,wert", 60, |n| {
                format!("{},{},{}", n % 30, ["warm", "nass"][n / 30], x(n))
            }),
        ),
        (
            "column1",
            (0..60).map(|n| format!("{}: {}\n", ["Warmth", "Damp"][n % 2], x(n))).collect(),
        ),
        ("column1", (0..60).map(|n| format!("{}: {}\n", ["a", "g"][n % 2], all(n))).collect()),
        (
            "column1",
            (0..60).map(|n| format!("{},{}\n", ["p", "q"][n % 2], n % 2 * 50 + n % 5)).collect(),
        ),
    ];
    for (column, log) in logs {
        assert_says(&refusal_with(log, unlabelled), &["long form", column, "--task"]);
    }
}

#[test]
fn a_flag_says_that_the_rows_are_of_one_quantity() {
    let flags: [fn(&mut ReadOptions); 3] = [
        |o| o.ignore = vec!["entity_id".into()],
        |o| o.task = Some("entity_id".into()),
        |o| o.label = Some("entity_id".into()),
    ];
    for flag in flags {
        let log = read_with(entities(60), |o| {
            unlabelled(o);
            flag(o);
        });
        assert_eq!((log.values.len(), log.warnings.as_str()), (60, ""));
    }
}

#[test]
fn a_profile_that_names_its_feature_reads_it_with_a_warning() {
    let log =
        read_with(entities(60), |o| (o.labels, o.features) = (Labels::Given, vec!["state".into()]));
    assert_eq!(log.values.len(), 60);
    assert_says(&log.warnings, &["long form"]);
}

#[test]
fn words_beside_a_lone_value_are_a_warning() {
    let log = entities(60).replace("entity_id,state", "feed,reading");
    assert_says(&read_with(log, unlabelled).warnings, &["may be in long form", "feed"]);
}

#[test]
fn features_that_are_named_for_what_they_measure_hold_just_that() {
    let row = |n: usize| format!("{},S{},{}", n / 3, n % 3, readings(n).join(","));
    let log = read_with(table("time,sensor_id,warmth,damp,wind", 60, row), unlabelled);
    assert_eq!((log.values.len(), log.warnings.as_str()), (60, ""));
}

#[test]
fn other_words_beside_the_numbers_are_not_taken_for_it() {
    let words: [(&str, Cell<&str>); 4] = [
        ("weekday", |n| ["mo", "tu", "we", "th", "fr", "sa", "su"][n % 7]),
        ("type", |n| ["walk", "sit"][n / 30]),
        ("activity", |n| ["walk", "sit"][n % 2]),
        ("sensor", |_| "wrist"),
    ];
    for (name, word) in words {
        let row = |n: usize| format!("{n},{},{}", word(n), readings(n * n).join(","));
        let log = read_with(table(&format!("time,{name},x,y,z"), 60, row), unlabelled);
        assert_eq!((log.values.len(), log.warnings.as_str()), (60, ""), "{name}");
    }
}
