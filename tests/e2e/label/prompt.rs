//! A person answers, at a real pseudo-terminal.

use super::*;
use crate::pty::Terminal;

impl Terminal {
    /// The next question, from its heading on.
    #[track_caller]
    fn question(&mut self) -> String {
        self.expect("Row ");
        self.expect("class> ")
    }

    #[track_caller]
    fn answer(&mut self, row: usize, keys: &str) -> String {
        let question = self.question();
        assert!(question.starts_with(&format!("{row} ")), "{question}");
        self.press(keys);
        question
    }
}

const DOOR: &str = "when,tilt,label\n10:00,1.5,\n10:01,80.25,\n10:02,85.5,open\n10:03,40.75,\n10:04,2.25,\n10:05,3.5,\n";
const LABEL: &str = r#"NO_COLOR=1 exec "$0" label log.csv --out out.csv"#;

#[test]
fn a_person_types_picks_skips_corrects_quits_and_resumes() {
    let scratch = Scratch::new();
    scratch.write("log.csv", DOOR);
    let mut terminal = Terminal::run(&scratch, LABEL);
    terminal.answer(1, "fermé\r");
    let second = terminal.answer(2, "2");
    for part in [
        "10:01",
        "1.5",
        "80.25",
        "85.5",
        "[1] open",
        "[2] fermé",
        "question 2",
        "20% done",
        "4 left",
    ] {
        assert!(second.contains(part), "{part} is not in {second}");
    }
    terminal.answer(4, "<");
    assert!(terminal.answer(2, "1").contains("was: fermé"));
    terminal.answer(4, ">");
    terminal.answer(5, "\x03");
    terminal.expect("stopped; the answers so far are in out.csv.journal");
    assert_eq!(terminal.status(), Some(130));
    assert!(terminal.echoes());
    assert!(!scratch.path("out.csv").exists());

    let mut terminal = Terminal::run(&scratch, LABEL);
    terminal.answer(5, "FE\t\r");
    terminal.answer(6, "?");
    terminal.expect("take back the last answer");
    terminal.press("2");
    terminal.expect("wrote out.csv");
    assert_eq!(terminal.status(), Some(0));
    let found: Vec<String> =
        verdicts(&scratch.read("out.csv")).iter().map(|(a, b)| format!("{a} {b}")).collect();
    assert_eq!(
        found,
        ["fermé asked", "open asked", "open given", " unlabeled", "fermé asked", "fermé asked"]
    );
}

#[test]
fn corrected_answers_leave_no_trace_and_the_screen_shows_no_guess() {
    let truth = short_watch(1000);
    let scratch = recording(&truth);
    let settings = "--seed 2 --promise average --epsilon 0.1";
    let as_for_a_person = format!("log.csv --out expected.csv {settings} --horizon all");
    label(&scratch, &as_for_a_person).assert().success();
    let labels: Vec<&str> = truth.lines().map(|line| line.rsplit(',').next().unwrap()).collect();

    let mut terminal = Terminal::run(&scratch, &format!("{LABEL} {settings}"));
    let (rows, mut estimates) = (asked(&scratch), 0);
    for (index, &row) in rows.iter().enumerate() {
        if index % 5 == 2 && index + 2 < rows.len() {
            terminal.answer(row, "blunder\r");
            terminal.question();
            terminal.press("\x1b[D");
        }
        let screen = terminal.answer(row, &format!("{}\r", labels[row]));
        // A class appears only beside its key, so none can stand out as the guess.
        assert_eq!(
            screen.matches(labels[row]).count(),
            screen.matches(&format!("] {}", labels[row])).count()
        );
        assert!(
            screen.lines().count() < 24
                && screen.lines().all(|line| console::measure_text_width(line) < 80)
        );
        assert!(!screen.contains("wrong") && (index >= 20 || !screen.contains("about")));
        estimates += usize::from(screen.contains("about"));
    }
    terminal.expect("wrote out.csv");
    assert_eq!(terminal.status(), Some(0));
    assert!(estimates > 0 && scratch.read("out.csv") == scratch.read("expected.csv"));
}

#[test]
fn a_person_can_correct_answers_about_a_pipe() {
    let scratch = Scratch::new();
    scratch.write("log.csv", DOOR);
    let command = r#"mkfifo pipe; cat log.csv > pipe & exec "$0" label pipe --range 0:90 --classes shut,open --out out.csv"#;
    let mut terminal = Terminal::run(&scratch, command);
    for (row, key) in [(1, "2"), (2, "<"), (1, "1"), (2, "2"), (4, "2"), (5, "1"), (6, "1")] {
        terminal.answer(row, key);
    }
    terminal.expect("wrote out.csv");
    assert_eq!(terminal.status(), Some(0));
    assert_eq!(verdicts(&scratch.read("out.csv"))[0].0, "shut");
}

#[test]
fn a_person_sees_the_middle_row_and_its_whole_window_even_of_a_pipe() {
    let scratch = Scratch::new();
    scratch.write("log.csv", "x\n0\n1\n2\n3\n4\n5\n6\n7\n");
    let command = r#"mkfifo pipe; cat log.csv > pipe & NO_COLOR=1 exec "$0" label pipe --range 0:8 --window 5 --hop 3 --out out.csv"#;
    let mut terminal = Terminal::run(&scratch, command);
    for (row, keys, trend) in [(3, "low\r", " [▁▂▃▄▅] "), (6, "1", "▁▂▃[▄▅▆▇█] ")]
    {
        let question = terminal.answer(row, keys);
        assert!(question.contains(trend), "{question}");
    }
    terminal.expect("wrote out.csv");
}

#[test]
fn enter_gives_the_last_answer_again_also_after_a_skip_a_correction_and_a_stop() {
    let scratch = Scratch::new();
    scratch.write("log.csv", DOOR);
    let mut terminal = Terminal::run(&scratch, LABEL);
    assert!(!terminal.answer(1, "\rshut\r").contains("[Enter]"));
    terminal.answer(2, "1");
    assert!(terminal.answer(4, "<").contains("[Enter] open"));
    assert!(terminal.answer(2, "\r").contains("[Enter] shut"));
    terminal.answer(4, ">");
    terminal.answer(5, "\x1b");
    assert_eq!(terminal.status(), Some(130));
    let mut terminal = Terminal::run(&scratch, LABEL);
    terminal.answer(5, "\r");
    terminal.answer(6, "\r");
    terminal.expect("wrote out.csv");
    let labels = verdicts(&scratch.read("out.csv")).into_iter().map(|(label, _)| label);
    assert!(labels.eq(["shut", "shut", "open", "", "shut", "shut"]));
}

#[test]
fn the_plot_is_several_lines_high_and_zooms_and_pages_within_the_screen() {
    let scratch = Scratch::new();
    let row = |n: usize| {
        (3..9).map(|period| format!("{}.5", n % period)).collect::<Vec<_>>().join(",") + "\n"
    };
    scratch.write(
        "log.csv",
        "ax,ay,az,wx,wy,wz\n".to_owned() + &String::from_iter((0..1000).map(row)),
    );
    let mut terminal = Terminal::run(&scratch, &format!("{LABEL} --window 400 --rate 50"));
    let mut screen = terminal.question();
    assert!(screen.starts_with("201 at 0:04.00 · question 1"), "{screen}");
    let (up, down) = ("\x1b[A", "\x1b[B");
    for (key, rows, feature) in [
        (up, "1 to 801", "ax"),
        (up, "1 to 501", "ax"),
        ("\t", "51 to 351", "ax"),
        (down, "51 to 351", "wx"),
        ("\t", "1 to 501", "wx"),
        ("\x1b", "1 to 501", "ax"),
    ] {
        let is_curve = |line: &&str| line.contains(|c| ('\u{2801}'..='\u{28ff}').contains(&c));
        assert!(screen.lines().filter(is_curve).count() >= 4, "{screen}");
        assert!(screen.contains(&format!("rows {rows}")), "{rows} in {screen}");
        assert!(screen.contains(&format!("{feature} │")), "{feature} in {screen}");
        assert!(screen.lines().count() < 24, "{screen}");
        assert!(!screen.contains('…'), "{screen}");
        terminal.press(key);
        screen = if key == "\x1b" { terminal.expect("stopped") } else { terminal.question() };
    }
}

#[test]
fn text_from_the_log_cannot_steer_the_terminal() {
    let scratch = Scratch::new();
    scratch.write("log.csv", "x,\x1b]0;a,label\n1,\x1b]0;b,\n5,c,\x1b]0;c\n");
    let mut terminal = Terminal::run(&scratch, LABEL);
    let mut screen = terminal.expect("class> ");
    terminal.press("1");
    screen += &terminal.expect("wrote out.csv");
    assert!(screen.contains("\\u{1b}]0;b") && !screen.contains("\x1b]"), "{screen:?}");
}
