//! An oracle that is standard input, with one class on each line.

use std::{
    io::{self, BufRead, IsTerminal, Write},
    sync::mpsc::{self, Receiver},
    thread,
};

use crate::{
    Result,
    label::{Halt, Oracle, Question, Reply},
    output::printable,
    profile::Profile,
};

/// The most values shown with a question.
const SHOWN: usize = 12;

pub(super) struct Lines {
    lines: Receiver<String>,
    /// The columns that are features.
    features: Vec<String>,
    halt: Halt,
}

impl Lines {
    pub(super) fn new(profile: &Profile, halt: Halt) -> Self {
        let (sender, lines) = mpsc::sync_channel(16);
        thread::spawn(move || {
            let mut lines = io::stdin().lock().split(b'\n').map_while(io::Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).trim().to_owned()))
        });
        Self { lines, features: profile.features.clone(), halt }
    }

    /// Scripts read this, so its form stays.
    fn describe(&self, Question { row, live, .. }: &Question) -> String {
        let what = match live {
            None => format!("row {}", row.number),
            Some(live) if live.joins => {
                format!(
                    "reading {} and all until you answer (if the class changes, skip)",
                    row.number
                )
            }
            Some(_) => format!("reading {}", row.number),
        };
        let values: Vec<_> = match live.is_none() && !row.window.is_empty() {
            true => row.window.iter().collect(),
            false => self.features.iter().filter_map(|it| row.fields.get_key_value(it)).collect(),
        };
        let pairs = values
            .iter()
            .take(SHOWN)
            .filter_map(|(name, value)| Some(format!("{name} {}", value.as_f64()? as f32)));
        let shown: Vec<_> = pairs.chain((values.len() > SHOWN).then(|| "...".into())).collect();
        format!("{what}: {}", printable(&shown.join(", ")))
    }
}

impl Oracle for Lines {
    fn ask(&mut self, question: &Question) -> Result<Reply> {
        // With standard error closed, answers can still be piped in.
        let show = |text: String| _ = io::stderr().write_all(text.as_bytes());
        let known = question.classes.join(", ");
        show(format!("{}\nclass [{}]? ", self.describe(question), printable(&known)));
        let line = self.halt.receive(&self.lines);
        if !io::stdin().is_terminal() {
            show(format!("{}\n", printable(line.as_deref().unwrap_or_default())));
        }
        // An empty label is a skip.
        Ok(line.map_or(Reply::Quit, Reply::Label))
    }
}
