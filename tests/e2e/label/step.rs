//! A program that writes more lines than answers, and one whose answers name their rows.

use super::*;

const RUN: &str = "log.csv --out out.csv --seed 1";

/// A log so short that every row is asked about, and in which any shift gives a wrong label.
fn alternating() -> Scratch {
    let rows: String = (1..=12).map(|row| format!("{}.5,c{}\n", row % 3, row % 3)).collect();
    recording(&format!("x,label\n{rows}"))
}

fn out_of_step(scratch: &Scratch, oracle: &str) -> String {
    let run = scratch.askless(&format!("label {RUN}")).args(["--oracle", oracle]).assert();
    let message = stderr(run.code(2));
    assert!(message.contains("out of step") && !scratch.path("out.csv").exists(), "{message}");
    message
}

/// Runs a sound oracle to the end, and gives the first row that it was asked about.
fn mended(scratch: &Scratch) -> usize {
    label(scratch.write("hook", "").write("asked", ""), RUN).assert().success();
    let labels = verdicts(&scratch.read("out.csv")).into_iter().map(|(label, _)| label);
    assert!(labels.eq((1..=12).map(|row| format!("c{}", row % 3))));
    asked(scratch)[0]
}

#[test]
fn an_extra_line_stops_the_run_however_late_it_comes() {
    for hook in [
        "[ $row = 1 ] && echo Loading...",
        "[ $row = 5 ] && echo c0",
        "[ $row = 5 ] && echo && sleep 0.2",
        "[ $row = 12 ] && echo c1 && sleep 0.2",
    ] {
        let scratch = alternating();
        out_of_step(scratch.write("hook", hook), "exec sh oracle");
        assert_eq!(mended(&scratch), 1, "{hook}");
    }
}

#[test]
fn two_lines_at_once_stop_the_run_before_another_question() {
    let scratch = alternating();
    scratch.write("hook", r"[ $row = 5 ] && printf 'c2\nc2\n' && continue");
    assert!(out_of_step(&scratch, "exec sh oracle").contains("too many by row 5,"));
    assert_eq!((asked(&scratch).len(), mended(&scratch)), (5, 1));
}

#[test]
fn a_greeting_a_farewell_and_a_list_are_out_of_step() {
    for oracle in ["echo Loading...; sleep 0.1; sh oracle", "sh oracle; printf bye", "seq 20"] {
        let scratch = alternating();
        out_of_step(&scratch, oracle);
        assert_eq!(mended(&scratch), 1, "{oracle}");
    }
}

#[test]
fn a_program_that_lags_behind_a_pipe_is_found_out_at_its_end() {
    let scratch = alternating();
    // It gives each answer only when it has the next question, or the end of them.
    let lagging = "last=Loading; cat | sh oracle | { while read -r next; do echo $last; last=$next; done; echo $last; }";
    assert!(out_of_step(&scratch, lagging).contains("dropped 12 answers"));
    assert_eq!(mended(&scratch), 1);
}

#[test]
fn earlier_runs_keep_their_answers_and_the_suspect_ones_are_set_aside() {
    let scratch = alternating();
    label(scratch.write("hook", "[ $row = 4 ] && exit 1"), RUN).assert().code(2);
    for copy in ["out.csv.journal.suspect ", "out.csv.journal.suspect2 "] {
        let message = out_of_step(
            scratch.write("hook", r"[ $row = 8 ] && printf 'oops\nc2\n' && continue"),
            "sh oracle",
        );
        assert!(message.contains("4 answers that may have shifted, from row 4"), "{message}");
        assert!(message.contains(copy) && journalled(&scratch) == [1, 2, 3], "{message}");
    }
    assert_eq!(mended(&scratch), 4);
    let vouched = "log.csv --out other.csv --journal out.csv.journal.suspect";
    label(scratch.write("asked", ""), vouched).assert().success();
    assert_eq!(asked(&scratch)[0], 8);
}

#[test]
fn answers_that_differ_only_by_trailing_punctuation_are_told_of() {
    let scratch = alternating();
    scratch.write("hook", "[ $row = 5 ] && echo c2. && continue");
    assert!(stderr(label(&scratch, RUN).assert().success()).contains(r#""c2" and "c2.""#));
}

#[test]
fn answers_that_name_their_row_stay_whatever_follows() {
    let named = |mishap: &str| {
        let answer = r#"echo "{\"row\":$row,\"label\":\"c$((row % 3))\"}"; continue"#;
        format!("[ $row = 5 ] && {{ {mishap}; }}; {answer}")
    };
    for mishap in ["echo oops", r#"echo '{"row":4,"label":"c1"}'"#] {
        let scratch = alternating();
        out_of_step(scratch.write("hook", named(mishap)), "exec sh oracle");
        assert_eq!(mended(&scratch), 5, "{mishap}");
    }
    let scratch = alternating();
    scratch.write("hook", named(r#"echo '{"row":5,"label":null}'; continue"#));
    label(&scratch, RUN).assert().success();
    let out = scratch.read("out.csv");
    assert!(rows_from(&out, "unlabeled") == [5] && verdicts(&out)[10].0 == "c2", "{out}");
}
