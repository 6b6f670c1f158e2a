//! An oracle that is another program.
//!
//! A bare answer is known only by its place, so one line too many shifts all that follow. It shows
//! in a line that comes before its question was read, in a second line soon after an answer, or at
//! the latest in a line that is left at the end. It may have been written much earlier, so it makes
//! all bare answers suspect, back to the program's start or to the last answer that named its row.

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
/// How long a program must be silent after a bare answer.
const LEAST_SILENCE: Duration = Duration::from_micros(300);
/// The same at most, for one that left its question unread for a while.
const MOST_SILENCE: Duration = Duration::from_secs(3);
/// So many equal lines, and no question read, are a program such as `yes`.
const FLOOD: usize = 1000;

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
    /// How long that question was seen to lie unread.
    unread: Duration,
    /// The one line of a program that repeats it without reading.
    constant: Option<Vec<u8>>,
    /// The time that answers took in all, and that spent on longer silences after them.
    answering: Duration,
    listening: Duration,
    /// The row of the first bare answer since the last that named its row.
    first_bare: Option<u64>,
    /// The longest that an answer has taken.
    slowest: Duration,
}

/// What ends a wait.
enum Event {
    Line(Vec<u8>),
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

    /// Waits for the line about the open question.
    fn wait(&mut self, process: &mut Process) -> Event {
        let (start, mut pause, mut has_warned) = (Instant::now(), LEAST_PAUSE, false);
        let exchange = &mut self.exchange;
        loop {
            if !process.has_read_all() {
                exchange.unread = start.elapsed();
            }
            if let Some(line) = process.line(pause) {
                exchange.slowest = exchange.slowest.max(start.elapsed());
                exchange.answering += start.elapsed();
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
            } else if self.halt.is_set() {
                return Event::Halted;
            }
            if !has_warned && start.elapsed() >= self.patience {
                has_warned = true;
                (self.tell)(Note::warning(format!(
                    "still waiting for the oracle's answer about row {}; it must flush its output \
                     after each line",
                    exchange.row
                )));
            }
            pause = LATENCY.min(2 * pause);
        }
    }

    /// Takes the line that came while a question of so many bytes was open.
    fn accept(&mut self, line: Vec<u8>, question_bytes: usize) -> Result<Reply> {
        let Answer { row, reply } =
            Answer::parse(&line).map_err(|what| self.failure(&format!("wrote {what}")))?;
        let (asked, Self { exchange, process, .. }) = (self.exchange.row, &mut *self);
        exchange.is_open = false;
        let stray = match (row, process) {
            (Some(row), _) if row != asked => {
                let what = format!("answered row {row} when asked about row {asked}");
                return Err(self.out_of_step(&what));
            }
            (Some(_), _) | (_, None) => None,
            _ if exchange.constant.is_some() => {
                Some(line).filter(|it| exchange.constant.as_ref() != Some(it))
            }
            (None, Some(process)) if process.has_left_unread(question_bytes) => {
                let is_repeated = |_| process.line(LAST_WORDS).as_ref() == Some(&line);
                if exchange.first_bare.is_some() || !(0..FLOOD).all(is_repeated) {
                    return Err(self.stray(&line));
                }
                exchange.constant = Some(line);
                let text =
                    "the oracle answered before it was asked, and gives every row one answer";
                (self.tell)(Note::warning(text.into()));
                None
            }
            (None, Some(process)) => process.line(exchange.silence()),
        };
        let exchange = &mut self.exchange;
        exchange.first_bare = row.is_none().then(|| exchange.first_bare.unwrap_or(asked));
        stray.map_or(Ok(reply), |line| Err(self.stray(&line)))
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
        let mut line = serde_json::to_vec(question.row).map_err(Error::input)?;
        line.push(b'\n');
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&self.command).map_err(Error::io("starting the oracle"))?,
        };
        // One that is there already cannot be about this question.
        let is_reading = self.exchange.constant.is_none() && self.exchange.row > 0;
        if let Some(early) = is_reading.then(|| process.line(Duration::ZERO)).flatten() {
            self.process = Some(process);
            return Err(self.stray(&early));
        }
        process.send(&line);
        let exchange = &mut self.exchange;
        (exchange.row, exchange.is_open) = (question.row.number, true);
        exchange.unread = Duration::ZERO;
        let event = self.wait(&mut process);
        self.process = Some(process);
        match event {
            Event::Line(answer) => self.accept(answer, line.len()),
            Event::Ended(status) => Err(self.ended(status)),
            Event::Halted => Ok(Reply::Quit),
        }
    }

    fn dismiss(&mut self) -> Result<()> {
        let process = self.process.take().filter(|_| self.exchange.constant.is_none());
        let Some(mut process) = process else {
            self.stop();
            return Ok(());
        };
        process.close_input();
        // One that lags has a whole answer still to give.
        let (start, limit) = (Instant::now(), GRACE + 2 * self.exchange.slowest);
        loop {
            let is_over = process.status().is_some() || start.elapsed() >= limit;
            let line = process.line(if is_over { Duration::ZERO } else { LATENCY });
            match line.or_else(|| is_over.then(|| process.rest())?) {
                Some(_) if std::mem::take(&mut self.exchange.is_open) => {}
                Some(line) => return Err(self.stray(&line)),
                None if is_over => break,
                None if process.is_output_closed() => _ = status_within(&mut process, LATENCY),
                None => {}
            }
        }
        self.stop();
        Ok(())
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // A run has done this already, and has heard the result.
        let _ = self.dismiss();
    }
}

impl Exchange {
    /// How long to listen for a second line after a bare answer.
    ///
    /// A question that lay unread may mean that the program was still at the one before, and that
    /// this one's answer is yet to come. It may also be slow by habit, so such waits take at most a
    /// second and a tenth of the time of its answers.
    fn silence(&mut self) -> Duration {
        if self.unread < 4 * LEAST_SILENCE {
            return LEAST_SILENCE;
        }
        let left = (Duration::from_secs(1) + self.answering / 10).saturating_sub(self.listening);
        let wanted = MOST_SILENCE.min(2 * self.unread);
        if wanted > left {
            return LEAST_SILENCE;
        }
        self.listening += wanted;
        wanted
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
