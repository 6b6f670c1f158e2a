//! Who hears of notes and progress in place of the terminal, while a binding calls.

use std::{cell::RefCell, sync::Arc};

use crate::log::Note;

/// Takes what a [`Call`](super::Call) would show on standard error.
pub trait Listener: Send + Sync {
    /// Hears a note, perhaps more than once.
    fn note(&self, note: Note);

    /// Hears which share of some stage is done, on any thread. It may unwind, to end the work.
    fn progress(&self, share: f64);
}

thread_local! {
    static LISTENER: RefCell<Option<Arc<dyn Listener>>> = const { RefCell::new(None) };
}

/// From now on, `listener` hears all that this thread would show.
pub fn listen(listener: Arc<dyn Listener>) {
    LISTENER.set(Some(listener));
}

pub(super) fn current() -> Option<Arc<dyn Listener>> {
    LISTENER.with_borrow(Option::clone)
}
