//! Keys from the terminal, in a wait that a halt can end.

use std::{
    io,
    process::{Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use console::{Key, Term};

use crate::label::Halt;

/// A key that comes later than this was not typed ahead.
const AT_ONCE: Duration = Duration::from_millis(20);

/// `console` has the terminal in raw mode for as long as it waits for a key, and cannot be
/// interrupted. So it waits on another thread, and `stty` puts the modes back if that is given up.
pub(super) struct Keyboard {
    term: Term,
    /// The halt, and the modes to go back to. Without them, a wait lasts until its key.
    way_out: Option<(Halt, String)>,
    pending: Option<Receiver<io::Result<Key>>>,
}

impl Keyboard {
    pub(super) fn new(term: Term, halt: Option<Halt>) -> Self {
        let way_out = halt.and_then(|halt| Some((halt, stty("-g")?)));
        Self { term, way_out, pending: None }
    }

    /// The next key. A halt counts as Ctrl-C.
    pub(super) fn read(&mut self) -> io::Result<Key> {
        let key = self.pending.take().unwrap_or_else(|| self.start());
        let Some((halt, modes)) = &self.way_out else {
            return key.recv().unwrap_or(Ok(Key::CtrlC));
        };
        halt.receive(&key).unwrap_or_else(|| {
            stty(modes);
            Ok(Key::CtrlC)
        })
    }

    /// Drops what has been typed so far. A [`read`](Self::read) must follow.
    pub(super) fn drop_typed(&mut self) {
        let mut key = self.start();
        while let Ok(Ok(_)) = key.recv_timeout(AT_ONCE) {
            key = self.start();
        }
        self.pending = Some(key);
    }

    fn start(&self) -> Receiver<io::Result<Key>> {
        let (term, (sender, key)) = (self.term.clone(), mpsc::channel());
        thread::spawn(move || sender.send(term.read_key_raw()));
        key
    }
}

/// What `stty` prints about standard input, if it succeeds.
fn stty(argument: &str) -> Option<String> {
    let output = Command::new("stty").arg(argument).stdin(Stdio::inherit()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}
