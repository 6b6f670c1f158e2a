//! Long work, on threads of its own.
//!
//! The calling thread waits without the GIL. It wakes to run signal handlers, which Python does
//! only there, and to put questions to the oracle, which may need that thread too.

use std::{
    mem,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    time::{Duration, Instant},
};

use askless::{
    Result, cancel, cli,
    label::{Oracle, Question, Reply},
    log::Note,
};
use pyo3::{exceptions::PyOSError, prelude::*};
use rayon::ThreadPoolBuilder;

use crate::error::raise;

/// How soon a signal is noticed.
const POLL: Duration = Duration::from_millis(20);
/// How long work that has been given up is waited for, so that it can journal its last answer and
/// close its files. What takes longer ends alone, at its next checkpoint.
const GRACE: Duration = Duration::from_millis(250);

/// Each note's text, and whether it is a warning.
pub(crate) type Notes = Vec<(String, bool)>;

/// A question's row, from 0, and the names of the classes so far.
type Asked = (u64, Vec<String>);

/// The work's way to the calling thread.
pub(crate) struct Caller {
    /// Notes for it, beside those that the command would print.
    pub(crate) notes: Vec<Note>,
    questions: Sender<Asked>,
    replies: Receiver<Option<String>>,
}

impl Oracle for Caller {
    fn ask(&mut self, question: &Question) -> Result<Reply> {
        let sent = self.questions.send((question.row.number - 1, question.classes.to_vec()));
        Ok(match sent.ok().and_then(|()| self.replies.recv().ok()) {
            Some(name) => name.map_or(Reply::Skip, Reply::Label),
            None => Reply::Quit,
        })
    }
}

/// Does `work`, and puts its questions to `oracle`. An exception from that, or from a signal's
/// handler, ends the work and is passed on.
pub(crate) fn run<T: Send + 'static>(
    py: Python<'_>,
    oracle: Option<&Bound<'_, PyAny>>,
    work: impl FnOnce(&mut Caller) -> Result<T> + Send + 'static,
) -> PyResult<(T, Notes)> {
    let ((questions, mut asked), (reply, replies)) = (mpsc::channel(), mpsc::channel());
    let ((finish, finished), given_up) = (mpsc::channel(), Arc::new(AtomicBool::new(false)));
    let (mut caller, flag) = (Caller { notes: Vec::new(), questions, replies }, given_up.clone());
    // Rayon's global pool would have no threads after a fork, as by `multiprocessing`.
    let pool = ThreadPoolBuilder::new().start_handler(move |_| cancel::when_set(flag.clone()));
    let pool = pool.build().map_err(|error| PyOSError::new_err(error.to_string()))?;
    pool.spawn(move || {
        let done = panic::catch_unwind(AssertUnwindSafe(|| cli::silently(|| work(&mut caller))));
        // Nobody takes the result of work that was given up.
        let _ = finish.send(
            done.map(|(result, notes)| (result, [notes, mem::take(&mut caller.notes)].concat())),
        );
    });

    // The questions end when the work does.
    let mut wait = |limit| {
        let asked = &mut asked;
        py.detach(move || asked.recv_timeout(limit))
    };
    let mut serve = || loop {
        match wait(POLL) {
            Ok(question) => {
                let answer = oracle.map(|oracle| oracle.call1(question)?.extract()).transpose()?;
                let _ = reply.send(answer.flatten());
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        py.check_signals()?;
    };
    if let Err(error) = serve() {
        given_up.store(true, Ordering::Relaxed);
        drop(reply);
        let start = Instant::now();
        while wait(GRACE.saturating_sub(start.elapsed())).is_ok() {}
        return Err(error);
    }
    let done = finished.recv().expect("the result is sent before the questions end");
    let (result, notes) = done.unwrap_or_else(|panic| panic::resume_unwind(panic));
    let notes = notes.iter().map(|note| (note.to_string(), note.is_warning()));
    Ok((result.map_err(raise)?, notes.collect()))
}
