//! The person at the terminal, whom a board does not wait for.

use std::{
    io::{self, BufRead, IsTerminal, Write},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

use askless::{Error, Result, board::Classes, output::printable};
use askless_core::Label;

use crate::terminal;

/// The most values shown with a question.
const SHOWN: usize = 12;

/// What a person has done about a question.
#[derive(PartialEq)]
pub(super) enum Heard {
    Nothing,
    /// A class, or none to skip the question.
    Answer(Option<Label>),
}

pub(super) struct Person {
    lines: Receiver<String>,
    interrupts: Receiver<()>,
    has_left: bool,
    /// A name that is no class yet and has been typed once: at a terminal it may be a slip.
    proposed: Option<String>,
}

impl Person {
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

    /// Whether they have pressed Ctrl-C, or a question has met the end of the input.
    pub(super) fn has_left(&mut self) -> bool {
        self.has_left |= self.interrupts.try_recv().is_ok();
        self.has_left
    }

    /// Shows a question, but never the labeler's guess, which would bias the answer.
    pub(super) fn ask(&mut self, what: &str, names: &[String], values: &[f32], classes: &Classes) {
        if io::stdin().is_terminal() {
            // What was typed before the question cannot have been meant for it.
            self.lines.try_iter().for_each(drop);
        }
        let pairs = names.iter().zip(values).map(|(name, value)| format!("{name} {value}"));
        let mut shown: Vec<_> = pairs.take(SHOWN).collect();
        shown.extend((values.len() > SHOWN).then(|| "...".to_owned()));
        let (shown, known) = (shown.join(", "), classes.names().join(", "));
        prompt(&format!("{what}: {}\nclass [{}]? ", printable(&shown), printable(&known)));
    }

    /// Waits a little for the answer to the question shown.
    pub(super) fn listen(&mut self, wait: Duration, classes: &mut Classes) -> Result<Heard> {
        let name = match self.lines.recv_timeout(wait) {
            Ok(name) => name,
            Err(error) => {
                self.has_left |= error == RecvTimeoutError::Disconnected;
                return Ok(Heard::Nothing);
            }
        };
        let is_typed = io::stdin().is_terminal();
        if !is_typed {
            prompt(&format!("{}\n", printable(&name)));
        }
        let is_confirmed = self.proposed.take().as_ref() == Some(&name) || !is_typed;
        Ok(match classes.find(&name) {
            _ if name.is_empty() => Heard::Answer(None),
            Some(label) => Heard::Answer(Some(label)),
            None if is_confirmed => {
                let label = classes.add(&name)?;
                terminal::note(format!("added the class {} to the profile", printable(&name)));
                Heard::Answer(Some(label))
            }
            None => {
                self.proposed = Some(name);
                prompt("that is a new class; type it again to add it, or type another: ");
                Heard::Nothing
            }
        })
    }
}

fn prompt(text: &str) {
    // With standard error closed, answers can still be piped in.
    let _ = io::stderr().write_all(text.as_bytes());
}
