//! Results go to standard output; notes, warnings, errors and progress to standard error.

pub(crate) mod interrupt;

use std::{
    cell::RefCell,
    fmt::Display,
    io::{self, Write},
    sync::{Mutex, PoisonError},
    time::Duration,
};

use console::{StyledObject, style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle, WeakProgressBar};

use crate::{Error, Result, log::Note, output::STDOUT};

/// The status that a shell reports after Ctrl-C.
pub(crate) const INTERRUPTED: u8 = 130;

/// The latest bar, which steps aside for a message.
static BAR: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

thread_local! {
    /// The notes so far, while this thread works [`silently`].
    static HELD: RefCell<Option<Vec<Note>>> = const { RefCell::new(None) };
}

/// Does work with nothing on standard error, and gives the notes that it would have put there.
pub fn silently<T>(work: impl FnOnce() -> T) -> (T, Vec<Note>) {
    HELD.set(Some(Vec::new()));
    (work(), HELD.take().unwrap_or_default())
}

pub(crate) fn is_silent() -> bool {
    HELD.with_borrow(Option::is_some)
}

/// Prints a result and a line break.
pub(crate) fn print(result: impl Display) -> Result<()> {
    writeln!(io::stdout().lock(), "{result}").map_err(Error::io(STDOUT))
}

/// Prints a result as one JSON object.
pub(crate) fn print_json(result: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string(result).map_err(Error::input)?)
}

pub(crate) fn note(message: impl Display) {
    show(Note::info(message.to_string()));
}

pub(crate) fn warn(message: impl Display) {
    show(Note::warning(message.to_string()));
}

pub(crate) fn show(note: Note) {
    HELD.with_borrow_mut(|held| match held {
        Some(held) => held.push(note),
        None if note.is_warning() => tell(style("warning").yellow(), note),
        None => tell(style("note").cyan(), note),
    });
}

pub(crate) fn error(message: impl Display) {
    tell(style("error").red(), message);
}

fn tell(kind: StyledObject<&str>, message: impl Display) {
    // With standard error closed there is nobody left to tell.
    let write = || _ = writeln!(io::stderr().lock(), "{}: {message}", kind.bold().for_stderr());
    latest_bar().suspend(write);
}

fn latest_bar() -> ProgressBar {
    let bar = BAR.lock().unwrap_or_else(PoisonError::into_inner).clone();
    bar.and_then(|bar| bar.upgrade()).unwrap_or_else(ProgressBar::hidden)
}

/// A bar of `steps` steps that shows only on a terminal, and clears itself when dropped.
pub(crate) fn progress(what: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}% {eta}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(steps)
        .with_style(style)
        .with_message(what)
        .with_finish(ProgressFinish::AndClear);
    *BAR.lock().unwrap_or_else(PoisonError::into_inner) = Some(bar.downgrade());
    bar
}

/// Does work that reports the share of it that is done, with a bar on a terminal.
pub(crate) fn with_progress<T>(
    what: &'static str,
    work: impl FnOnce(&(dyn Fn(f64) + Sync)) -> T,
) -> T {
    const STEPS: u64 = 1000;
    if is_silent() {
        return work(&|_| ());
    }
    let bar = progress(what, STEPS);
    work(&|share| bar.set_position((share * STEPS as f64) as u64))
}

/// Does work of unknown length, with a spinner on a terminal.
pub(crate) fn while_showing<T>(what: impl Display, work: impl FnOnce() -> T) -> T {
    if is_silent() {
        return work();
    }
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    spinner.set_message(what.to_string());
    *BAR.lock().unwrap_or_else(PoisonError::into_inner) = Some(spinner.downgrade());
    spinner.enable_steady_tick(Duration::from_millis(120));
    work()
}
