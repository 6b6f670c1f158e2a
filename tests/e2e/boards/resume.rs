//! `askless device run` with a program or a prompt for its oracle, stopped in every way.

use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use askless::{board::Board, profile::Profile};
use askless_core::{
    Decision, Label, Promise,
    pipeline::{Range, WindowShape},
    wire::{self, Event, Reply},
};
use serde_json::{Value, json};

use super::lab::{Lab, rewritten, temperatures, thermometer};
use crate::{pty::Terminal, support::Scratch};

/// Lists its questions in `asked`. At question `$1` it does `$2` and gives no answer.
const ORACLE: &str = r#"
while IFS= read -r question; do
    [ $((n += 1)) = "$1" ] && { eval "$2"; exit; }
    echo "$question" >> asked
    celsius=${question#*celsius\":}
    [ "${celsius%%[.,\}]*}" -ge 20 ] && echo warm || echo cold
done
"#;
const KILL: &str = "'kill -9 $PPID'";
const LOG: &str = "device run log.csv --profile p.toml --out out.csv --seed 1";
const SENSOR: &str = "device run --profile p.toml --out out.csv";

fn furnish(scratch: &Scratch) {
    let mut profile = thermometer();
    profile.settings.promise = Promise::Average;
    let rows: String = temperatures().take(200).map(|it| format!("{it}\n")).collect();
    scratch.write("p.toml", profile.to_toml()).write("log.csv", format!("celsius\n{rows}"));
    scratch.write("oracle", ORACLE);
}

fn furnished(lab: Lab) -> Lab {
    furnish(&lab.scratch);
    lab
}

fn with_oracle(scratch: &Scratch, arguments: &str, mishap: &str) -> assert_cmd::assert::Assert {
    scratch.askless(arguments).args(["--oracle", &format!("exec sh oracle {mishap}")]).assert()
}

fn at_terminal(lab: &Lab, arguments: &str) -> Terminal {
    Terminal::run(&lab.scratch, &format!(r#"NO_COLOR=1 exec "$0" {}"#, lab.on(arguments)))
}

/// The output and the questions of a run that nothing disturbs.
fn unbroken() -> [String; 2] {
    let scratch = Scratch::new();
    furnish(&scratch);
    with_oracle(&scratch, &format!("{LOG} --board sifive"), "").success();
    assert!(scratch.read("out.csv").matches("inferred").count() > 50);
    ["out.csv", "asked"].map(|name| scratch.read(name))
}

#[test]
fn a_log_that_is_stopped_in_any_way_ends_as_an_unbroken_one_and_no_row_is_sent_twice() {
    let lab = furnished(Lab::new(Board::Sifive));
    let (scratch, run) = (&lab.scratch, lab.on(LOG));
    with_oracle(scratch, &run, &format!("7 {KILL}")).interrupted();
    with_oracle(scratch, &run, "4 false").code(2);
    assert_eq!(scratch.read("out.csv").matches("asked").count(), 9);
    with_oracle(scratch, &run, "3 'kill -INT $PPID; cat'").success();
    with_oracle(scratch, &format!("{run} --samples 120"), "").success();
    let expected = unbroken();
    for _ in 0..2 {
        with_oracle(scratch, &run, "").success();
        assert_eq!(["out.csv", "asked"].map(|name| scratch.read(name)), expected);
        assert_eq!(lab.status()["tally"]["samples"], 200);
    }
}

#[test]
fn an_oracle_that_is_out_of_step_leaves_no_answer_no_trail_and_no_output() {
    let (scratch, run) = (Scratch::new(), format!("{LOG} --board sifive"));
    furnish(&scratch);
    let failed = with_oracle(&scratch, &run, "5 'echo cold; echo warm'").code(2);
    let message = String::from_utf8_lossy(&failed.get_output().stderr);
    assert!(message.contains("out of step") && message.contains("device configure"), "{message}");
    for name in ["out.csv", "out.csv.journal", "out.csv.journal.board"] {
        assert!(!scratch.path(name).exists(), "{name}");
    }
    with_oracle(scratch.write("asked", ""), &run, "").success();
    assert_eq!(["out.csv", "asked"].map(|name| scratch.read(name)), unbroken());
}

#[test]
fn a_board_that_starts_afresh_is_sent_the_log_again_and_the_journal_answers() {
    let (scratch, run) = (Scratch::new(), format!("{LOG} --board sifive"));
    furnish(&scratch);
    with_oracle(&scratch, &run, &format!("9 {KILL}")).interrupted();
    with_oracle(&scratch, &run, "").success();
    assert_eq!(["out.csv", "asked"].map(|name| scratch.read(name)), unbroken());
}

#[test]
fn a_sample_whose_decision_was_lost_is_asked_about_and_not_sent_again() {
    let lab = furnished(Lab::new(Board::Sifive));
    with_oracle(&lab.scratch, &lab.on(&format!("{LOG} --samples 150")), "").success();
    assert!(lab.scratch.read("out.csv").lines().nth(150).unwrap().ends_with("inferred"));
    let trail = lab.scratch.read("out.csv.journal.board");
    lab.scratch.write("out.csv.journal.board", &trail[..trail.len() - 3]);
    with_oracle(&lab.scratch, &lab.on(LOG), "").success();
    assert!(lab.scratch.read("out.csv").lines().nth(150).unwrap().ends_with("asked"));
    assert_eq!(lab.status()["tally"]["samples"], 200);
}

#[test]
fn a_finished_output_survives_reordered_classes_and_a_deleted_journal() {
    let lab = furnished(Lab::new(Board::Sifive));
    let (scratch, run) = (&lab.scratch, lab.on(LOG));
    with_oracle(scratch, &run, "").success();
    let labels = || Vec::from_iter(scratch.read("out.csv").lines().map(|it| it.contains("warm")));
    let before = labels();
    let mut profile = Profile::load(scratch.path("p.toml")).unwrap();
    profile.classes.reverse();
    scratch.write("p.toml", profile.to_toml());
    assert!(scratch.refusal(&run).contains("the board has learnt the classes as"));
    scratch.run(&lab.on("device configure --profile p.toml --seed 1"));
    with_oracle(scratch, &run, "").success();
    assert_eq!(labels(), before);

    fs::remove_file(scratch.path("out.csv.journal")).unwrap();
    assert!(scratch.refusal(&run).contains("out.csv exists already"));
}

#[test]
fn another_runs_output_is_kept_and_a_file_is_told_its_own_share_of_the_promise() {
    let lab = furnished(Lab::new(Board::Sifive));
    let scratch = lab.scratch.write("b.csv", "celsius\n3\n30\n4\n").write("mine.csv", "mine");
    let run = |flags| lab.on(&format!("device run --profile p.toml {flags}"));
    let said = |flags| {
        let ended = with_oracle(scratch, &run(flags), "").success();
        String::from_utf8(ended.get_output().stdout.clone()).unwrap()
    };
    let first = said("log.csv --out out.csv --horizon 203 --seed 1");
    assert!(first.contains("has 200 labels, short of the horizon, so up to 5.1%"), "{first}");
    let before = scratch.read("out.csv");
    for (flags, why) in [
        ("b.csv --out out.csv", "for other data"),
        ("b.csv --out mine.csv", "mine.csv exists already"),
    ] {
        assert!(scratch.refusal(&run(flags)).contains(why), "{flags}");
    }
    assert_eq!([scratch.read("out.csv"), scratch.read("mine.csv")], [before, "mine".into()]);
    let second = said("b.csv --out b.out");
    assert!(second.contains("the board gave 200 before them, so up to 100"), "{second}");
    assert!(said("b.csv --out -").contains("30,warm") && !scratch.path("askless.journal").exists());
}

#[test]
fn dead_tickets_hold_up_no_row_of_a_log() {
    let lab = furnished(Lab::new(Board::Sifive));
    lab.scratch.run(&lab.on("device configure --profile p.toml --seed 1"));
    let mut device = lab.device();
    while let Decision::Ask(_) = device.observe(&[3.0]).unwrap() {}
    drop(device);
    with_oracle(&lab.scratch, &lab.on(&LOG.replace("--seed 1", "--samples 5")), "").success();
    assert_eq!(lab.scratch.read("out.csv").matches("asked").count(), 5);
}

#[test]
fn a_killed_recording_has_its_answers_and_the_next_asks_about_its_first_reading() {
    let lab = furnished(Lab::new(Board::Mps2));
    let scratch = &lab.scratch;
    let first = lab.on(&format!("{SENSOR} --sensor 5 --seed 1"));
    // The pause lets the board hand out every ticket.
    with_oracle(scratch, &first, "4 'sleep 0.5; kill -9 $PPID'").interrupted();
    assert_eq!(scratch.read("out.csv").matches(",cold,asked").count(), 3);
    assert_eq!(scratch.read("out.csv.journal").matches(r#""celsius":0"#).count(), 3);
    let tally = lab.status()["tally"].take();
    assert!(tally["asked"].as_u64() > Some(4) && tally["missing"] == 0, "{tally}");
    fs::remove_file(scratch.path("out.csv")).unwrap();
    assert!(scratch.refusal(&lab.on(SENSOR)).contains("answers of an earlier run"));

    let next = lab.on("device run --profile p.toml --out next.csv");
    with_oracle(scratch, &next, "3 'kill -INT $PPID; cat'").success();
    let rows = scratch.read("next.csv");
    assert!(rows.lines().nth(1).unwrap().ends_with(",cold,asked"), "{rows}");
    assert!(!scratch.path("next.csv.journal").exists());
}

#[test]
fn a_program_gets_a_sensors_window_and_its_death_keeps_the_rows() {
    let lab = furnished(Lab::new(Board::Mps2));
    let mut profile = thermometer();
    profile.window = Some(WindowShape { length: 3, hop: 3 });
    (profile.ranges, profile.settings.features) = (vec![Range::new(0.0, 40.0); 4], 4);
    lab.scratch.write("p.toml", profile.to_toml());
    let run = lab.on(&format!("{SENSOR} --sensor 20 --seed 1 --readings"));
    with_oracle(&lab.scratch, &run, "4 false").code(2);
    assert_eq!(lab.scratch.read("out.csv").matches("asked").count(), 3);
    let last: Value = lab.scratch.read("asked").lines().last().unwrap().parse().unwrap();
    assert_eq!(last["readings"], json!({"celsius": [0, 0, 0]}));
    assert_eq!(last["window"]["celsius_mean"], 0);
}

#[test]
fn a_person_has_labels_prompt_but_cannot_go_back() {
    let lab = furnished(Lab::new(Board::Sifive));
    let run = format!("{LOG} --classes warm,cold,unused");
    let mut terminal = at_terminal(&lab, &run);
    assert!(terminal.expect("class> ").contains("[2] cold"));
    terminal.press("2");
    terminal.expect("Row 2 · question 2");
    assert!(!terminal.expect("class> ").contains("back"));
    terminal.press("<");
    terminal.expect("no answer can be taken back");
    terminal.press("\x03");
    terminal.expect("200 samples: 1 asked");
    assert!(terminal.status() == Some(0) && terminal.echoes());
    assert!(lab.scratch.read("p.toml").contains(r#"classes = ["cold"]"#));
    at_terminal(&lab, &run).expect("Row 2 · question 2");
}

#[test]
fn a_board_that_is_unplugged_under_the_prompt_leaves_the_terminal_and_the_answers() {
    let is_cut = Arc::new(AtomicBool::new(false));
    let cut = Arc::clone(&is_cut);
    let line = move |frame, _| if cut.load(Ordering::Relaxed) { Vec::new() } else { frame };
    let lab = furnished(Lab::with_fault(Board::Mps2, line));
    let mut terminal = at_terminal(&lab, &format!("{SENSOR} --sensor 20 --seed 1 --classes cold"));
    terminal.expect("Reading ");
    terminal.expect("class> ");
    terminal.press("1");
    terminal.expect("question 2");
    is_cut.store(true, Ordering::Relaxed);
    assert!(!terminal.echoes());
    terminal.expect("no reply");
    assert!(terminal.status() == Some(2) && terminal.echoes());
    assert_eq!(lab.scratch.read("out.csv").matches(",cold,asked").count(), 1);
}

/// The emulated board with a sensor has no buttons, so the line makes up the press.
#[test]
fn a_button_whose_class_has_no_name_goes_by_its_number() {
    let mut open = None;
    let lab = furnished(Lab::with_fault(Board::Mps2, move |frame, is_to_board| {
        if is_to_board {
            return frame;
        }
        rewritten(&frame, |old, new| {
            let mut reply: Reply<'_> = wire::take(old)?;
            if let Reply::Event(event) = &mut reply {
                match event {
                    Some(Event::Reading { decision: Some(Decision::Ask(ticket)), .. }) => {
                        open = Some(*ticket);
                    }
                    None => *event = open.take().map(|it| Event::Answered(it, Label::new(3))),
                    _ => (),
                }
            }
            wire::put(&reply, new)
        })
    }));
    let run = lab.on(&format!("{SENSOR} --sensor 20 --seed 1 --samples 10"));
    with_oracle(&lab.scratch, &run, "1 'cat >/dev/null'").success();
    let rows = lab.scratch.read("out.csv");
    assert!(rows.contains(",3,asked") && rows.lines().count() > 10, "{rows}");
}
