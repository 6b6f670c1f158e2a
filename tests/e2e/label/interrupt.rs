//! A signal ends the command, which leaves nothing behind.

use std::sync::{Arc, Once};

use rustix::process::Signal;

use super::*;
use crate::pty::Terminal;

const SIGNALS: [Signal; 3] = [Signal::INT, Signal::TERM, Signal::HUP];

/// The tests may have been started with signals ignored, which a child inherits unless there is a handler.
fn terminal(scratch: &Scratch, command: &str) -> Terminal {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for signal in SIGNALS.map(Signal::as_raw) {
            signal_hook::flag::register_conditional_default(signal, Arc::new(true.into())).unwrap();
        }
    });
    Terminal::run(scratch, command)
}

#[test]
fn at_the_prompt_it_restores_the_terminal_and_keeps_the_answers() {
    for signal in SIGNALS {
        let scratch = Scratch::new();
        scratch.write("log.csv", "x\n1.5\n5\n2\n");
        let command = r#"TMPDIR=. exec "$0" label log.csv --out out.csv --report page.html"#;
        let mut terminal = terminal(&scratch, command);
        terminal.expect("class> ");
        terminal.press("low\r");
        terminal.expect("question 2");
        assert!(!terminal.echoes());
        terminal.signal(signal);
        assert_eq!(terminal.fatal_signal(), Some(signal.as_raw()));
        assert!(terminal.echoes());
        assert_eq!(files(&scratch), ["log.csv", "out.csv.journal"]);
        assert_eq!(journalled(&scratch), [1]);
    }
}

#[test]
fn in_long_work_it_leaves_no_draft_and_no_bar() {
    let scratch = Scratch::new();
    for signal in SIGNALS {
        let command = r#"TMPDIR=. exec "$0" reproduce --repeats 1000 --report page.html"#;
        let mut terminal = terminal(&scratch, command);
        terminal.expect("experimenting");
        terminal.signal(signal);
        assert_eq!(terminal.fatal_signal(), Some(signal.as_raw()));
        assert!(terminal.rest().ends_with("\x1b[2K"));
        assert_eq!(files(&scratch), [""; 0]);
    }
}

#[test]
fn a_signal_that_was_to_be_ignored_is_ignored() {
    let scratch = Scratch::new();
    scratch.write("log.csv", "x\n1.5\n5\n2\n");
    let mut terminal = terminal(&scratch, r#"trap '' HUP; exec "$0" label log.csv --out out.csv"#);
    terminal.expect("class> ");
    terminal.signal(Signal::HUP);
    terminal.press("low\r");
    terminal.expect("question 2");
    terminal.signal(Signal::TERM);
    assert_eq!(terminal.fatal_signal(), Some(Signal::TERM.as_raw()));
}
