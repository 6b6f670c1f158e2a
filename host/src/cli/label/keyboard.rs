//! Keys from the terminal, for as long as one question is open.

pub(super) use system::Keyboard;

#[cfg(unix)]
mod system {
    use std::{
        fs::File,
        io::{self, IsTerminal},
        os::fd::{AsFd, OwnedFd},
        thread,
        time::Duration,
    };

    use console::{Key, Term};
    use rustix::termios::{OptionalActions, QueueSelector, Termios, tcflush, tcgetattr, tcsetattr};

    use crate::{cleanup::Cleanup, label::Halt};

    /// How long to rest between two looks for a key. Not every system can poll a terminal.
    const PAUSE: Duration = Duration::from_millis(4);

    /// `console` cannot be interrupted while it waits for a key, so it is called only once one is there.
    pub(in crate::cli::label) struct Keyboard {
        term: Term,
        raw: Cleanup<RawMode>,
    }

    impl Keyboard {
        /// Drops what has been typed so far, unless it `takes_typed`.
        pub(in crate::cli::label) fn open(term: &Term, takes_typed: bool) -> io::Result<Self> {
            let raw = Cleanup::new(RawMode::enter)?;
            if !takes_typed {
                raw.with(|raw| tcflush(&raw.terminal, QueueSelector::IFlush))?;
            }
            Ok(Self { term: term.clone(), raw })
        }

        /// The next key. A halt counts as Ctrl-C.
        pub(in crate::cli::label) fn read(&mut self, halt: &Halt) -> io::Result<Key> {
            while !halt.is_set() {
                let key = self.raw.with(|raw| match rustix::io::ioctl_fionread(&raw.terminal)? {
                    0 => Ok(None),
                    _ => self.term.read_key_raw().map(Some),
                });
                match key? {
                    Some(key) => return Ok(key),
                    None => thread::sleep(PAUSE),
                }
            }
            Ok(Key::CtrlC)
        }
    }

    /// While this lasts, keys come one by one and are not shown.
    struct RawMode {
        terminal: OwnedFd,
        before: Termios,
    }

    impl RawMode {
        fn enter() -> io::Result<Self> {
            // The one that `console` reads.
            let terminal = match io::stdin().is_terminal() {
                true => io::stdin().as_fd().try_clone_to_owned()?,
                false => File::open("/dev/tty")?.into(),
            };
            let before = tcgetattr(&terminal)?;
            let mut raw = before.clone();
            raw.make_raw();
            raw.output_modes = before.output_modes;
            tcsetattr(&terminal, OptionalActions::Now, &raw)?;
            Ok(Self { terminal, before })
        }
    }

    impl Drop for RawMode {
        fn drop(&mut self) {
            // A terminal that has hung up needs no modes.
            let _ = tcsetattr(&self.terminal, OptionalActions::Now, &self.before);
        }
    }
}

#[cfg(not(unix))]
mod system {
    use std::{
        io,
        sync::mpsc::{self, Receiver},
        thread,
        time::Duration,
    };

    use console::{Key, Term};

    use crate::label::Halt;

    /// A key that comes later than this was not typed ahead.
    const AT_ONCE: Duration = Duration::from_millis(20);

    /// `console` cannot be interrupted while it waits for a key, so it waits on another thread.
    pub(in crate::cli::label) struct Keyboard {
        term: Term,
        pending: Option<Receiver<io::Result<Key>>>,
    }

    impl Keyboard {
        /// Drops what has been typed so far, unless it `takes_typed`.
        pub(in crate::cli::label) fn open(term: &Term, takes_typed: bool) -> io::Result<Self> {
            let mut key = start(term);
            while !takes_typed && matches!(key.recv_timeout(AT_ONCE), Ok(Ok(_))) {
                key = start(term);
            }
            Ok(Self { term: term.clone(), pending: Some(key) })
        }

        /// The next key. A halt counts as Ctrl-C.
        pub(in crate::cli::label) fn read(&mut self, halt: &Halt) -> io::Result<Key> {
            let key = self.pending.take().unwrap_or_else(|| start(&self.term));
            halt.receive(&key).unwrap_or(Ok(Key::CtrlC))
        }
    }

    fn start(term: &Term) -> Receiver<io::Result<Key>> {
        let (term, (sender, key)) = (term.clone(), mpsc::channel());
        thread::spawn(move || sender.send(term.read_key_raw()));
        key
    }
}
