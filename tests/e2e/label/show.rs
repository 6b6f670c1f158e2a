//! `--show` runs at each question.

use super::*;
use crate::pty::Terminal;

const LIST: &str =
    r#"echo "$ASKLESS_ROW|$ASKLESS_SECONDS|$ASKLESS_TIME|$ASKLESS_RECORDING" >> shown; echo noise"#;

/// What the command got at each question, in the order of the rows.
fn shown(logs: &[(&str, &str)], flags: &str) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write("oracle", "while read -r q; do echo a; done");
    logs.iter().for_each(|(name, log)| _ = scratch.write(name, log));
    let mut run = label(&scratch, &format!("--out out.csv --json {flags}"));
    let run = run.args(logs.iter().map(|log| log.0)).args(["--show", LIST]).assert().success();
    serde_json::from_slice::<Value>(&run.get_output().stdout).unwrap();
    assert!(!scratch.path("run").exists());
    let mut lines: Vec<_> = scratch.read("shown").lines().map(String::from).collect();
    lines.sort();
    lines
}

#[test]
fn it_gets_the_time_by_the_clock_or_else_by_the_rate() {
    let timed = [("log.csv", "time_ms,x\n500,1.5\n750,4\n1500,2\n")];
    let by_clock = ["1|0|500|", "2|0.25|750|", "3|1|1500|"];
    for flags in ["", "--rate 10", "--method batch-kd"] {
        assert_eq!(shown(&timed, flags), by_clock, "{flags}");
    }
    assert_eq!(shown(&timed, "--window 3 --range 0:5"), by_clock[1..2]);
    let unitless = [("log.csv", "time,x\n500,1.5\n750,4\n")];
    assert_eq!(shown(&unitless, "--rate 10"), ["1|0|500|", "2|0.1|750|"]);

    let bare = [("a.csv", "x\n1.5\n4\n"), ("b.csv", "x\n2.5\n1\n")];
    assert_eq!(shown(&bare[..1], ""), ["1|||", "2|||"]);
    assert_eq!(
        shown(&bare, "--rate 2"),
        ["1|0||a.csv", "2|0.5||a.csv", "3|0||b.csv", "4|0.5||b.csv"]
    );
}

#[test]
fn text_from_the_log_is_never_run() {
    let log = [("log.csv", "time,x,task\n10:00:00,1.5,`touch run`\n$(touch run),4,; touch run\n")];
    assert_eq!(shown(&log, ""), ["1|0|10:00:00|`touch run`", "2||$(touch run)|; touch run"]);
}

#[test]
fn its_failure_is_told_once_and_stops_nothing() {
    let scratch = recording(&short_watch(5));
    let mut run = label(&scratch, "log.csv --out out.csv");
    let notes = stderr(run.args(["--show", "echo no player >&2; exit 3"]).assert().success());
    assert_eq!(notes.matches("failed (exit status: 3): no player").count(), 1, "{notes}");
}

#[test]
fn a_player_that_stays_open_holds_up_no_question_and_ends_with_the_run() {
    let scratch = Scratch::new();
    scratch.write("log.csv", "x\n1.5\n4\n");
    // The reader of the pipe comes to its end only once the player has gone.
    let command = r#"mkfifo pipe; { cat pipe; echo gone; } & "$0" label log.csv --out out.csv --show 'sleep 600 > pipe; true'; wait"#;
    let mut terminal = Terminal::run(&scratch, command);
    terminal.expect("class> ");
    terminal.press("\x1b");
    terminal.expect("gone");
}
