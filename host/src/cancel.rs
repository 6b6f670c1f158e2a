//! Ending long work from another thread, for a binding whose process outlives a Ctrl-C.
//!
//! Long loops pass a `checkpoint`, which unwinds once the thread's flag is set. Unlike a panic
//! that prints nothing, and unlike an error it passes through any code, rayon's too.

use std::{
    cell::RefCell,
    panic,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

thread_local! {
    static FLAG: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
}

/// From now on, the library's work on this thread unwinds soon after `flag` is set.
pub fn when_set(flag: Arc<AtomicBool>) {
    FLAG.set(Some(flag));
}

pub(crate) fn checkpoint() {
    if FLAG.with_borrow(|flag| flag.as_ref().is_some_and(|it| it.load(Ordering::Relaxed))) {
        panic::resume_unwind(Box::new(()));
    }
}
