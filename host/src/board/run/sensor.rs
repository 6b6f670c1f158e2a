//! Recording a board's sensor. The board never waits, so it is polled on a thread of its own while
//! the oracle thinks.

use std::{
    panic,
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, Sender},
    thread,
    time::Duration,
};

use askless_core::Ticket;

use super::{BoardRun, Recent, Recorded, Terms};
use crate::{
    Error, Result,
    board::{backlog::HeardQuestion, record::Recording},
    file::AtomicFile,
    label::{Entry, Journal, Live, Oracle, Plan, Progress, Question, Stop, dismiss, put},
    log::Note,
    outcome::{LabelledWriter, Outcome},
    text::path_name,
};

/// How long to rest when neither the board nor the oracle has anything to say.
const PAUSE: Duration = Duration::from_millis(10);

/// A recording that is yet to be made. It cannot be made again, so its file and journal are new.
pub struct SensorJob {
    out: PathBuf,
    journal: Journal,
}

/// From the board's thread to the oracle's. A note must not land in the middle of a prompt.
enum Message {
    Ask { question: Box<HeardQuestion>, classes: Vec<String> },
    Tell(Note),
}

/// A question's class, or `None` if it was skipped.
type Answer = (Ticket, Option<String>);

impl SensorJob {
    /// Refuses an `out` that exists, and a journal that has answers.
    pub fn open(plan: &Plan, out: &Path, journal: &Path) -> Result<Self> {
        plan.check_readings(plan.profile.window)?;
        if out.exists() {
            let out = path_name(out);
            return Err(Error::input(format!("{out} exists already; record to a new file")));
        }
        Ok(Self { out: out.into(), journal: Journal::for_sensor(journal)? })
    }

    /// The number of replies in the journal.
    pub fn answers(&self) -> u64 {
        self.journal.entries()
    }

    /// Deletes the journal.
    pub fn forget(self) {
        self.journal.discard();
    }

    /// Records, with no `oracle` if the buttons answer. However that ends, the file gets all that
    /// was heard.
    pub fn run(
        &mut self,
        mut run: BoardRun,
        oracle: Option<&mut dyn Oracle>,
        tell: &mut dyn FnMut(Note),
    ) -> Result<Recorded> {
        let (halt, is_attended) = (run.halt.clone(), oracle.is_some());
        if is_attended {
            run.device.decline_open_questions()?;
        }
        let (terms, _) = Terms::read(run.device, &run.plan.profile)?;
        let joins = run.device.settings()?.is_some_and(|settings| settings.join);
        let (file, recent) = (AtomicFile::growing(&self.out)?, Recent::new(&run.plan));
        let (window, label_at) = (run.plan.profile.window, run.plan.profile.label_at);
        run.outcomes.out = Some(LabelledWriter::start(file, &recent.columns(), window, label_at)?);

        let ((to_oracle, messages), (to_board, answers)) = (mpsc::channel(), mpsc::channel());
        let recording = Recording::new(recent);
        let mut follower = Follower { run, recording, answers, is_attended, joins };
        let result = thread::scope(|scope| {
            let board = scope.spawn(|| {
                let followed = follower.follow(to_oracle);
                halt.set();
                followed
            });
            let served = oracle.map_or(Ok(()), |oracle| {
                let served = self.serve(oracle, messages, &to_board, joins, tell);
                halt.set();
                dismiss(oracle, &mut self.journal).and(served)
            });
            board.join().unwrap_or_else(|reason| panic::resume_unwind(reason)).and(served)
        });
        let result = follower.take_last_answer(result);
        let Follower { mut run, mut recording, .. } = follower;
        run.notes.drain(..).for_each(tell);
        recording.backlog.give_up();
        recording.backlog.write(&mut run.outcomes)?;
        let Recording { readings, missing, .. } = recording;
        Ok(Recorded { readings, missing, ..run.finish(result, &terms)? })
    }

    /// Puts each question to the oracle, until that quits or the board's thread ends.
    fn serve(
        &mut self,
        oracle: &mut dyn Oracle,
        messages: Receiver<Message>,
        to_board: &Sender<Answer>,
        joins: bool,
        tell: &mut dyn FnMut(Note),
    ) -> Result<()> {
        let (mut asked, mut last_answer) = (0, None);
        for message in messages {
            let (heard, classes) = match message {
                Message::Ask { question, classes } => (question, classes),
                Message::Tell(note) => {
                    tell(note);
                    continue;
                }
            };
            let question = Question {
                live: Some(Live { near: &heard.near, joins }),
                last_answer: last_answer.as_deref(),
                ..Question::new(&heard.row, &classes, Progress { asked, ..Progress::default() })
            };
            let label = match put(oracle, &mut self.journal, &question) {
                Ok(label) => label,
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::Back | Stop::Quit) => break,
            };
            let (row, fields) = (heard.row.number, heard.row.fields);
            let entry = Entry { row, label: label.clone(), log: String::new(), fields };
            let journalled = self.journal.append(&entry);
            (asked, last_answer) = (asked + 1, label.clone().or(last_answer));
            // The receiver outlives both threads.
            let _ = to_board.send((heard.ticket, label));
            journalled?;
        }
        Ok(())
    }
}

/// What the board's thread works with.
struct Follower<'r> {
    run: BoardRun<'r>,
    recording: Recording,
    answers: Receiver<Answer>,
    /// Whether the host answers, and not the buttons.
    is_attended: bool,
    joins: bool,
}

impl Follower<'_> {
    fn follow(&mut self, to_oracle: Sender<Message>) -> Result<()> {
        // An oracle that has gone has also halted the run.
        let send = |message| _ = to_oracle.send(message);
        let (patience, mut shown) = (self.run.plan.profile.settings.patience, None);
        while self.run.goes_on(self.recording.backlog.samples) {
            let is_behind = self.recording.poll(self.run.device, &mut self.run.outcomes)?;
            let backlog = &mut self.recording.backlog;
            backlog.expire(patience, shown);
            backlog.write(&mut self.run.outcomes)?;
            if self.is_attended {
                // Older firmware names a question that was left open only when a sample waits for it.
                for ticket in backlog.unheard.drain() {
                    self.run.reply(ticket, None)?;
                }
                if let Some(question) = backlog.next_question().filter(|_| shown.is_none()) {
                    let classes = self.run.outcomes.classes.names().to_vec();
                    shown = Some(question.ticket);
                    send(Message::Ask { question: Box::new(question.clone()), classes });
                }
            }
            let pause = if is_behind { Duration::ZERO } else { PAUSE };
            if let Ok(answer) = self.answers.recv_timeout(pause) {
                let (ticket, outcome) = self.write(answer)?;
                self.deliver(ticket, outcome)?;
                self.run.notes.drain(..).map(Message::Tell).for_each(send);
                shown = None;
            }
        }
        Ok(())
    }

    /// An answer may come as the run ends. A board that has failed does not hear of it.
    fn take_last_answer(&mut self, result: Result<()>) -> Result<()> {
        let Ok(answer) = self.answers.try_recv() else { return result };
        let written = self.write(answer);
        let (ticket, outcome) = result.and(written)?;
        self.deliver(ticket, outcome)
    }

    /// Writes an answer's own row, which depends on nothing that the board has yet to say.
    fn write(&mut self, (ticket, label): Answer) -> Result<(Ticket, Outcome)> {
        let class = label.map(|name| self.run.outcomes.classes.class(&name)).transpose()?;
        let outcome =
            class.map_or(Outcome::Unanswered, |class| Outcome::Answered { class, guess: None });
        self.recording.backlog.answer(ticket, outcome);
        self.recording.backlog.write(&mut self.run.outcomes)?;
        Ok((ticket, outcome))
    }

    /// Hands an answer to the board, which says whether the samples that wait may share it.
    fn deliver(&mut self, ticket: Ticket, outcome: Outcome) -> Result<()> {
        let (backlog, taken) =
            (&mut self.recording.backlog, self.run.reply(ticket, outcome.class())?);
        backlog.close(ticket, outcome, taken);
        if !taken && outcome.class().is_some() {
            let late = "recorded, but too late for the board; raise the profile's patience";
            self.run.notes.push(Note::info(late.into()));
        }
        // If it had expired, nobody has watched the questions after it from their start.
        while self.joins
            && let Some(ticket) = backlog.next_question().map(|it| it.ticket)
        {
            backlog.close(ticket, Outcome::Unanswered, false);
            self.run.reply(ticket, None)?;
        }
        Ok(())
    }
}
