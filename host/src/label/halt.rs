//! Ending a run from outside, even while its oracle waits.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{Receiver, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

/// How soon a wait notices a halt.
pub(super) const LATENCY: Duration = Duration::from_millis(20);

/// A flag that all its clones share. An oracle that has one replies
/// [`Quit`](super::Reply::Quit) once it is set.
#[derive(Clone, Debug, Default)]
pub struct Halt(Arc<AtomicBool>);

impl Halt {
    /// Ends the run.
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the run is to end.
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// The same, after time for a signal's handler to set it.
    pub(super) fn is_set_soon(&self) -> bool {
        thread::sleep(LATENCY);
        self.is_set()
    }

    /// The next message, unless its sender goes or the flag is set.
    pub fn receive<T>(&self, from: &Receiver<T>) -> Option<T> {
        loop {
            match from.recv_timeout(LATENCY) {
                Err(RecvTimeoutError::Timeout) if !self.is_set() => (),
                received => return received.ok(),
            }
        }
    }
}
