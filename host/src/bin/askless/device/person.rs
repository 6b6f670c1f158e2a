//! The person at the terminal, whom a board does not wait for.

use std::{
    io::{self, BufRead, IsTerminal, Write},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

use askless::{Error, Result, board::Person, log::Note, output::printable};

use crate::terminal;

/// The most values shown with a question.
const SHOWN: usize = 12;

pub(super) struct AtTerminal {
    lines: Receiver<String>,
    interrupts: Receiver<()>,
    has_left: bool,
    /// A name that is no class yet and has been typed once: at a terminal it may be a slip.
    proposed: Option<String>,
}

impl AtTerminal {
    pub(super) fn new() -> Result<Self> {
        let (interrupt, interrupts) = mpsc::channel();
        ctrlc::set_handler(move || interrupt.send(()).unwrap_or(())).map_err(Error::input)?;
        let (sender, lines) = mpsc::sync_channel(16);
        thread::spawn(move || {
            let mut lines = io::stdin().lock().split(b'\n').map_while(io::Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).trim().to_owned()))
        });
        Ok(Self { lines, interrupts, has_left: false, proposed: None })
    }
}

impl Person for AtTerminal {
    /// Whether they have pressed Ctrl-C, or a question has met the end of the input.
    fn has_left(&mut self) -> bool {
        self.has_left |= self.interrupts.try_recv().is_ok();
        self.has_left
    }

    /// Shows a question, but never the labeler's guess, which would bias the answer.
    fn ask(&mut self, what: &str, names: &[String], values: &[f32], classes: &[String]) {
        if io::stdin().is_terminal() {
            // What was typed before the question cannot have been meant for it.
            self.lines.try_iter().for_each(drop);
        }
        let pairs = names.iter().zip(values).map(|(name, value)| format!("{name} {value}"));
        let mut shown: Vec<_> = pairs.take(SHOWN).collect();
        shown.extend((values.len() > SHOWN).then(|| "...".to_owned()));
        let (shown, known) = (shown.join(", "), classes.join(", "));
        prompt(&format!("{what}: {}\nclass [{}]? ", printable(&shown), printable(&known)));
    }

    fn listen(&mut self, wait: Duration, is_known: &dyn Fn(&str) -> bool) -> Option<String> {
        let name = match self.lines.recv_timeout(wait) {
            Ok(name) => name,
            Err(error) => {
                self.has_left |= error == RecvTimeoutError::Disconnected;
                return None;
            }
        };
        let is_typed = io::stdin().is_terminal();
        if !is_typed {
            prompt(&format!("{}\n", printable(&name)));
        }
        let is_confirmed = self.proposed.take().as_ref() == Some(&name) || !is_typed;
        if name.is_empty() || is_known(&name) || is_confirmed {
            return Some(name);
        }
        self.proposed = Some(name);
        prompt("that is a new class; type it again to add it, or type another: ");
        None
    }

    fn tell(&mut self, note: Note) {
        terminal::note(note);
    }
}

fn prompt(text: &str) {
    // With standard error closed, answers can still be piped in.
    let _ = io::stderr().write_all(text.as_bytes());
}
