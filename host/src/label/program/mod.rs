//! An oracle that is another program.
//!
//! A bare answer is known only by its place, so one line too many shifts all that follow. A program
//! that reads a line and then answers it has written all it had to say once it reads on. So the
//! next question's first byte goes ahead, and if the program takes that without having written
//! more, its last line was its answer. Until then that answer is provisional.
//!
//! A program behind a pipe seems to read on at once, and may be found out only much later. Nothing
//! tells the two kinds apart, so a stray line makes all bare answers suspect, back to the program's
//! start or to the last answer that named its row.

mod answer;
mod process;

use std::{
    process::ExitStatus,
    thread,
    time::{Duration, Instant},
};

use self::{answer::Answer, process::Process};
use super::{Halt, Oracle, Question, Reply, halt::LATENCY};
use crate::{
    Error, Result,
    log::{Note, decode_line},
    text::excerpt,
};

/// How long the program may take before the user hears of it.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long a program gets to end once its input is closed.
const GRACE: Duration = Duration::from_secs(5);
/// The same after a failure, so that what it prints comes before the error.
const LAST_WORDS: Duration = Duration::from_millis(500);
/// The first of the growing pauses between two looks at the program.
const LEAST_PAUSE: Duration = Duration::from_micros(20);
/// How every question starts.
const OPENING: &[u8] = b"{";

/// A shell command that reads one JSON line for each question, and writes one line back: the label,
/// nothing, or `{"row":17,"label":"walk"}`. It is started at a run's first question.
///
/// Any other line ends the run with [`Error::OutOfStep`].
pub struct Program {
    command: String,
    tell: Box<dyn FnMut(Note)>,
    process: Option<Process>,
    exchange: Exchange,
    patience: Duration,
    halt: Halt,
}

/// How the questions to one process stand.
#[derive(Default)]
struct Exchange {
    /// That of the latest question.
    row: u64,
    /// Whether the program still owes a line about it.
    is_open: bool,
    /// Whether its answer was bare, and the program has not been seen to read on.
    is_provisional: bool,
    /// Whether the next question's [`OPENING`] has gone ahead.
    is_next_begun: bool,
    /// The row of the first bare answer since the last that named its row.
    first_bare: Option<u64>,
    /// The longest that an answer has taken.
    slowest: Duration,
}

/// What ends a wait.
enum Event {
    Line(Vec<u8>),
    /// What was waited for.
    Ready,
    /// The program's output has ended, and so has the program if there is a status.
    Ended(Option<ExitStatus>),
    Halted,
}

impl Program {
    /// `tell` gets warnings about the program's conduct as they arise.
    pub fn new(command: &str, tell: impl FnMut(Note) + 'static) -> Self {
        Self {
            command: command.to_owned(),
            tell: Box::new(tell),
            process: None,
            exchange: Exchange::default(),
            patience: PATIENCE,
            halt: Halt::default(),
        }
    }

    /// Stops waiting for an answer at `halt`.
    #[doc(hidden)]
    pub fn until(mut self, halt: Halt) -> Self {
        self.halt = halt;
        self
    }

    /// Waits for a line, or until the process `is_ready` and has written none before that.
    fn wait(&mut self, is_ready: impl Fn(&Process) -> bool) -> Event {
        let Some(process) = &mut self.process else { return Event::Ready };
        let (start, mut pause, mut has_warned) = (Instant::now(), LEAST_PAUSE, false);
        loop {
            let was_ready = is_ready(process);
            if let Some(line) = process.line(if was_ready { Duration::ZERO } else { pause }) {
                return Event::Line(line);
            } else if process.is_output_closed() {
                let status = status_within(process, GRACE);
                // A line that the program's death cut short is no answer.
                let rest = process.rest().filter(|_| status.is_some_and(|it| it.success()));
                return match rest {
                    Some(line) => Event::Line(line),
                    // Ctrl-C reaches the program too, and may end it first.
                    None if self.halt.is_set_soon() => Event::Halted,
                    None => Event::Ended(status),
                };
            } else if was_ready {
                return Event::Ready;
            } else if self.halt.is_set() {
                return Event::Halted;
            }
            if !has_warned && start.elapsed() >= self.patience {
                has_warned = true;
                (self.tell)(Note::warning(self.exchange.delay()));
            }
            pause = LATENCY.min(2 * pause);
        }
    }

    fn send(&self, bytes: &[u8]) {
        self.process.iter().for_each(|process| process.send(bytes));
    }

    /// Takes the line that came while a question was open.
    fn accept(&mut self, line: &[u8]) -> Result<Reply> {
        let Answer { row, reply } =
            Answer::parse(line).map_err(|what| self.failure(&format!("wrote {what}")))?;
        let asked = self.exchange.row;
        if let Some(row) = row.filter(|&row| row != asked) {
            return Err(
                self.out_of_step(&format!("answered row {row} when asked about row {asked}"))
            );
        }
        let exchange = &mut self.exchange;
        (exchange.is_open, exchange.is_provisional) = (false, row.is_none());
        exchange.first_bare = row.is_none().then(|| exchange.first_bare.unwrap_or(asked));
        // A board cannot unlearn a bare answer, so what is known by now counts before it is used.
        match self.process.as_mut().filter(|_| row.is_none()).and_then(|it| it.line(Duration::ZERO))
        {
            Some(line) => Err(self.stray(&line)),
            None => Ok(reply),
        }
    }

    /// Ends the process, and gives how it stood.
    fn stop(&mut self) -> Exchange {
        if let Some(mut process) = self.process.take() {
            process.close_input();
            status_within(&mut process, LAST_WORDS);
        }
        std::mem::take(&mut self.exchange)
    }

    fn failure(&mut self, what: &str) -> Error {
        let (command, row) = (excerpt(&self.command), self.stop().row);
        Error::Peer(format!("the oracle `{command}` {what} when asked about row {row}"))
    }

    fn ended(&mut self, status: Option<ExitStatus>) -> Error {
        self.failure(&status.map_or("closed its output".into(), |it| format!("ended ({it})")))
    }

    fn stray(&mut self, line: &[u8]) -> Error {
        let (text, row) = (excerpt(decode_line(line).trim()), self.exchange.row);
        self.out_of_step(&format!(
            "wrote one line too many by row {row}, the last being \"{text}\""
        ))
    }

    fn out_of_step(&mut self, what: &str) -> Error {
        Error::OutOfStep {
            what: format!(
                "the oracle `{}` is out of step: it {what}. It must write one line for each \
                 question, and anything else to its standard error",
                excerpt(&self.command)
            ),
            first_suspect: self.stop().first_bare,
        }
    }
}

impl Oracle for Program {
    fn ask(&mut self, question: &Question) -> Result<Reply> {
        if !self.confirm()? {
            return Ok(Reply::Quit);
        }
        if self.process.is_none() {
            let process = Process::start(&self.command).map_err(Error::io("starting the oracle"));
            self.process = Some(process?);
        }
        let mut line = serde_json::to_vec(question.row).map_err(Error::input)?;
        line.push(b'\n');
        let is_begun = std::mem::take(&mut self.exchange.is_next_begun);
        self.send(&line[if is_begun { OPENING.len() } else { 0 }..]);
        (self.exchange.row, self.exchange.is_open) = (question.row.number, true);
        let start = Instant::now();
        match self.wait(|_| false) {
            Event::Line(line) => {
                self.exchange.slowest = self.exchange.slowest.max(start.elapsed());
                self.accept(&line)
            }
            Event::Ended(status) => Err(self.ended(status)),
            Event::Ready | Event::Halted => Ok(Reply::Quit),
        }
    }

    fn is_provisional(&self) -> bool {
        self.exchange.is_provisional
    }

    fn confirm(&mut self) -> Result<bool> {
        loop {
            // With the last question still unread, one read might take the opening too.
            let is_provisional = self.exchange.is_provisional;
            match self.wait(|process| !is_provisional || process.has_read_all()) {
                Event::Line(line) => return Err(self.stray(&line)),
                Event::Halted => return Ok(false),
                // What a program wrote just before it failed may be no answer.
                Event::Ended(status)
                    if is_provisional && !status.is_some_and(|it| it.success()) =>
                {
                    return Err(self.ended(status));
                }
                Event::Ready if is_provisional && !self.exchange.is_next_begun => {
                    self.exchange.is_next_begun = true;
                    self.send(OPENING);
                }
                Event::Ready | Event::Ended(_) => {
                    self.exchange.is_provisional = false;
                    return Ok(true);
                }
            }
        }
    }

    fn dismiss(&mut self) -> Result<bool> {
        let Some(mut process) = self.process.take() else { return Ok(false) };
        // Otherwise a failure may only mean that the program takes the end of its input badly.
        let is_cut_short = self.halt.is_set() || process.status().is_some();
        process.close_input();
        // One that lags has a whole answer still to give.
        let (start, limit) = (Instant::now(), GRACE + 2 * self.exchange.slowest);
        let status = loop {
            let status = process.status();
            let is_over = status.is_some() || start.elapsed() >= limit;
            let line = process.line(if is_over { Duration::ZERO } else { LATENCY });
            match line.or_else(|| is_over.then(|| process.rest())?) {
                Some(_) if std::mem::take(&mut self.exchange.is_open) => {}
                // It may be about the question that was begun.
                Some(_) if self.exchange.is_next_begun => break None,
                Some(line) => return Err(self.stray(&line)),
                None if is_over => break status,
                None if process.is_output_closed() => _ = status_within(&mut process, LATENCY),
                None => {}
            }
        };
        self.stop();
        Ok(!is_cut_short || status.is_some_and(|status| status.success()))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // A run has done this already, and has heard the result.
        let _ = self.dismiss();
    }
}

impl Exchange {
    /// What to tell a user who has waited long.
    fn delay(&self) -> String {
        let row = self.row;
        match self.is_open {
            true => format!(
                "still waiting for the oracle's answer about row {row}; it must flush its output \
                 after each line"
            ),
            false => format!("still waiting for the oracle to read the question after row {row}"),
        }
    }
}

/// How the process ended, if it does so within `limit`.
fn status_within(process: &mut Process, limit: Duration) -> Option<ExitStatus> {
    let start = Instant::now();
    while process.status().is_none() && start.elapsed() < limit {
        thread::sleep(Duration::from_millis(1));
    }
    process.status()
}

/// The program answers only once the warning about that row has come.
#[cfg(unix)]
#[test]
fn any_question_that_goes_long_unanswered_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let told = folder.path().join("told");
    let script = format!(
        "for n in 1 2 3; do read -r q; until grep -qs \"about row $n;\" '{}'; do sleep 0.01; done; echo c$n; done",
        told.display()
    );
    let mut program =
        Program::new(&script, move |note| std::fs::write(&told, note.to_string()).unwrap());
    program.patience = Duration::ZERO;
    for number in 1..=3 {
        let row = serde_json::from_value(serde_json::json!({"row": number, "fields": {}})).unwrap();
        let reply = program.ask(&Question::new(&row, &[], Default::default())).unwrap();
        assert_eq!(reply, Reply::Label(format!("c{number}")));
    }
}
