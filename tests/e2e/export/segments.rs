//! `--to segments`, and the times that every format shares.

use std::fs;

use super::{WALK, classes, column, log};
use crate::support::{Scratch, watch};

const EXPORT: &str = "export log.csv --to segments --out -";

/// Each segment as `first_row-last_row start_s-end_s`.
fn spans(table: &str) -> Vec<String> {
    let [a, b, c, d] = ["first_row", "last_row", "start_s", "end_s"].map(|it| column(table, it));
    (0..a.len()).map(|n| format!("{}-{} {}-{}", a[n], b[n], c[n], d[n])).collect()
}

/// A log with these cells of time, and a class for each letter.
fn timed(header: &str, times: &str, labels: &str) -> Scratch {
    let rows = times.split(' ').zip(labels.chars()).enumerate();
    let rows = rows.map(|(n, (time, label))| format!("{time},{}.5,{label}\n", n * 7 % 5));
    log(format!("{header},x,label\n{}", rows.collect::<String>()))
}

#[test]
fn a_segment_ends_at_another_class_or_task_and_at_a_row_without_a_label() {
    let scratch = log(WALK);
    let expected = "\
label,first_row,last_row,start_s,end_s,first_time,last_time,task
sit,1,2,0,0.04,5000,5020,ann
walk,3,4,0.04,0.08,5040,5060,ann
walk,6,7,0.1,0.14,5100,5120,ann
walk,8,9,0,0.04,5000,5020,bob
";
    let (summary, _) = scratch.run("export log.csv --to segments --out s.csv");
    assert_eq!(scratch.read("s.csv"), expected);
    assert_eq!(summary, "Wrote 4 segments to s.csv. 1 row had no label.\n");
    let mut piped = scratch.askless("export - --to segments --out -");
    piped.write_stdin(WALK).assert().success().stdout(expected);
}

#[test]
fn a_rate_overrules_the_clock_and_with_neither_there_are_only_rows() {
    let table = log(WALK).run(&format!("{EXPORT} --rate 10")).0;
    assert_eq!(spans(&table), ["1-2 0-0.2", "3-4 0.2-0.4", "6-7 0.5-0.7", "8-9 0-0.2"]);
    let (table, notes) = log("x,label\n1.5,a\n0.5,a\n2.5,b\n").run(EXPORT);
    assert_eq!(table, "label,first_row,last_row,task\na,1,2,log.csv\nb,3,3,log.csv\n");
    assert!(notes.contains("--rate"), "{notes}");
}

#[test]
fn a_clock_may_restart_pause_be_coarse_or_stamp_rows_out_of_order() {
    let cases: [(&str, &str, &[&str]); 4] = [
        ("0 10 20 30 0 10 20", "aaaaaaa", &["1-4 0-0.04", "5-7 0-0.03"]),
        ("0 10 20 9000 9010 9020", "aaabbb", &["1-3 0-0.03", "4-6 9-9.03"]),
        ("0 0 1000 1000 2000 2000", "abbbbc", &["1-1 0-0.5", "2-5 0.5-2.5", "6-6 2.5-3"]),
        ("0 10 21 19 40 50", "aaaaaa", &["1-6 0-0.06"]),
    ];
    for (times, labels, expected) in cases {
        assert_eq!(spans(&timed("time_ms", times, labels).run(EXPORT).0), expected, "{times}");
    }
}

#[test]
fn a_time_that_is_missing_or_of_a_guessed_unit_is_told() {
    let (table, notes) = timed("time", "0 20 40 ? 80 100", "aaabbb").run(EXPORT);
    assert_eq!(spans(&table), ["1-3 0-0.06", "4-6 0.06-0.12"]);
    assert!(notes.contains("no time in 1 row (first: row 4)"), "{notes}");
    assert!(notes.contains("milliseconds"), "{notes}");
}

#[test]
fn dates_are_counted_in_seconds_and_kept_as_written() {
    let times = "2026-03-01T23:59:58 2026-03-01T23:59:59 2026-03-02T00:00:00";
    let table = timed("date", times, "aab").run(EXPORT).0;
    assert_eq!(spans(&table), ["1-2 0-2", "3-3 2-3"]);
    assert_eq!(column(&table, "first_time"), ["2026-03-01T23:59:58", "2026-03-02T00:00:00"]);
}

#[test]
fn a_skipped_row_ends_a_segment_and_takes_its_time() {
    let scratch = log("x,y,label\n1,,a\n1.5,2,a\n3,,a\n0.5,1,a\n2.5,4,a\n");
    let table = scratch.run(&format!("{EXPORT} --missing skip --rate 1")).0;
    assert_eq!(spans(&table), ["2-2 1-2", "4-5 3-5"]);
}

#[test]
fn files_stay_apart_also_within_one_output() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("in")).unwrap();
    scratch.write("in/wave.1.csv", "timestamp,x\n0,1.5\n10,0.5\n");
    scratch.write("in/wave.2.csv", "timestamp,x\n20,2.5\n60,0.5\n100,1.5\n");
    scratch.run("replay in --out log.csv");
    for command in [EXPORT, "export in --to segments --out -"] {
        let table = scratch.run(command).0;
        assert_eq!(spans(&table), ["1-2 0-0.02", "3-5 0-0.12"], "{command}");
        assert!(column(&table, "file")[1].ends_with("wave.2.csv"), "{table}");
    }
}

#[test]
fn a_boards_stretches_stay_apart() {
    let pulled = "stretch_id,sample_id,uptime_s,f1,assigned,source,promise\n\
        1,0,0.200,7.5,0,asked,\"at most 5%, with a probability of 95%\"\n\
        1,1,0.400,2.5,0,inferred,\n\
        2,2,0.600,3.5,0,asked,none\n\
        2,3,0.800,1.5,1,asked,\n";
    let table = log(pulled).run(EXPORT).0;
    assert_eq!(spans(&table), ["1-2 0-0.4", "3-3 0-0.2", "4-4 0.2-0.4"]);
    assert_eq!(column(&table, "stretch_id"), ["1", "2", "2"]);
}

#[test]
fn a_replays_segments_hold_what_it_assigned_or_on_request_the_truth() {
    let scratch = log(watch(3000));
    scratch.run("replay log.csv --epsilon 0.2 --out out.csv");
    let out = scratch.read("out.csv");
    assert_ne!(column(&out, "assigned"), column(&out, "label"));
    for (flags, name) in [("", "assigned"), ("--label label", "label")] {
        let table = scratch.run(&format!("export out.csv --to segments --out - {flags}")).0;
        let mut labels = Vec::new();
        for (label, last) in column(&table, "label").into_iter().zip(column(&table, "last_row")) {
            labels.resize(last.parse().unwrap(), label);
        }
        assert!(labels == column(&out, name), "{name}");
    }
}

#[test]
fn classes_stay_text_and_are_no_formulas() {
    let names = ["1", "007", "7", "true", "-1", "=SUM(A1)", "@home", "a,\"b\""];
    let table = classes(&names).run(EXPORT).0;
    let cells = ["1", "007", "7", "true", "-1", "'=SUM(A1)", "'@home", "\"a,\"\"b\"\"\""];
    assert_eq!(table.lines().count(), 1 + cells.len());
    for (line, cell) in table.lines().skip(1).zip(cells) {
        assert!(line.starts_with(&format!("{cell},")), "{line}");
    }
}
