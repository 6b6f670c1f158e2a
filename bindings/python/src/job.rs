//! Long work, on threads of its own.
//!
//! The calling thread waits without the GIL. It wakes to run signal handlers, which Python does
//! only there, and to put questions to the oracle, which may need that thread too.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    time::{Duration, Instant},
};

use askless::{
    Error, Result,
    cli::{self, Listener},
    label::{Halt, Oracle, Progress, Question, Reply},
    log::Note,
};
use pyo3::prelude::*;

use crate::error::raise;

/// How soon a signal is noticed.
const POLL: Duration = Duration::from_millis(20);
/// How long work that has been given up is waited for, so that it can journal its last answer and
/// close its files. What takes longer ends alone, at its next report of progress.
const GRACE: Duration = Duration::from_millis(250);

/// Each note's text, and whether it is a warning.
pub(crate) type Notes = Vec<(String, bool)>;

/// A question's row, from 0, and the names of the classes so far.
type Asked = (u64, Vec<String>);

#[derive(Default)]
struct Shared {
    halt: Halt,
    notes: Mutex<Vec<Note>>,
}

impl Listener for Shared {
    fn note(&self, note: Note) {
        let mut notes = self.notes.lock().unwrap_or_else(PoisonError::into_inner);
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    fn progress(&self, _: f64) {
        if self.halt.is_set() {
            // Unlike a panic this prints nothing, and it passes through rayon's loops all the same.
            panic::resume_unwind(Box::new(()));
        }
    }
}

/// The work's way to the calling thread.
pub(crate) struct Caller {
    shared: Arc<Shared>,
    questions: Sender<Asked>,
    replies: Receiver<Option<String>>,
}

impl Caller {
    pub(crate) fn tell(&self, notes: &[Note]) {
        notes.iter().for_each(|note| self.shared.note(note.clone()));
    }

    /// Ends the work if the caller has given up on it.
    pub(crate) fn progress(&self, share: f64) {
        self.shared.progress(share);
    }
}

impl Oracle for Caller {
    fn ask(&mut self, question: &Question) -> Result<Reply> {
        let sent = self.questions.send((question.row.number - 1, question.classes.to_vec()));
        Ok(match sent.ok().and_then(|()| self.replies.recv().ok()) {
            Some(name) => name.map_or(Reply::Skip, Reply::Label),
            None => Reply::Quit,
        })
    }

    fn hear(&mut self, _: &Progress) {
        self.progress(0.0);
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
    let ((finish, finished), shared) = (mpsc::channel(), Arc::new(Shared::default()));
    let mut caller = Caller { shared: shared.clone(), questions, replies };
    // Rayon's global pool would have no threads after a fork, as by `multiprocessing`.
    let pool = rayon::ThreadPoolBuilder::new().build();
    let pool = pool.map_err(|error| raise(Error::io("threads")(std::io::Error::other(error))))?;
    pool.spawn(move || {
        cli::listen(caller.shared.clone());
        // Nobody takes the result of work that was given up.
        let _ = finish.send(panic::catch_unwind(AssertUnwindSafe(|| work(&mut caller))));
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
        shared.halt.set();
        drop(reply);
        let start = Instant::now();
        while wait(GRACE.saturating_sub(start.elapsed())).is_ok() {}
        return Err(error);
    }
    let result = finished.recv().expect("the result is sent before the questions end");
    let result = result.unwrap_or_else(|panic| panic::resume_unwind(panic)).map_err(raise)?;
    let notes = shared.notes.lock().unwrap_or_else(PoisonError::into_inner);
    Ok((result, notes.iter().map(|note| (note.to_string(), note.is_warning())).collect()))
}
