//! An oracle that is the person at the terminal.

use std::io;

use console::{Key, Term, measure_text_width, style, truncate_str};

use super::{
    keyboard::Keyboard,
    keys::{Draft, class_keys},
    time::{Timing, clock_face},
    view::{View, flow},
};
use crate::{
    Error, Result,
    label::{Halt, Oracle, Progress, Question, Reply, Surroundings},
    output::{excerpt, printable},
    profile::Profile,
    samples::Log,
};

const HELP: [&str; 10] = [
    "1 2 3 …      answer with the class on that key",
    "name, Enter  answer with any class, known or new; Tab completes a known one",
    "Enter        give the last answer again",
    "+            start a name whose first character is a key",
    "> or →       skip: the row stays unlabeled, at the cost of more questions",
    "< or ←       take back the last answer, and answer that row again",
    "↑ ↓          zoom the plot in and out",
    "Tab          plot the next features",
    "Esc, Ctrl-C  quit; every answer is saved",
    "?            back to the row",
];

const JOINS: &str = "The answer is for all the time until you give it. If the class changes, skip.";

/// Draws each question below the earlier answers, and wipes it once it is answered.
pub(crate) struct Prompt {
    term: Term,
    halt: Halt,
    timing: Timing,
    /// Those of a log. A question about a sensor brings its own.
    surroundings: Option<Surroundings>,
    view: View,
    /// The lines of the question that are on the screen, above the one with the cursor.
    drawn: usize,
}

impl Prompt {
    /// The terminal on which to ask, if there is one.
    pub(crate) fn terminal() -> Option<Term> {
        [Term::buffered_stderr(), Term::buffered_stdout()].into_iter().find(Term::is_term)
    }

    /// A prompt about the `log`, or without one about a sensor. It quits at `halt`.
    pub(crate) fn new(
        term: Term,
        log: Option<&Log>,
        profile: &Profile,
        timing: Timing,
        halt: Halt,
    ) -> Result<Self> {
        let surroundings = log.map(|log| Surroundings::new(log, 0)).transpose()?;
        let view = match surroundings.as_ref().map(Surroundings::reader) {
            Some(reader) => View::new(reader.columns(), reader.features(), profile),
            None => View::new(&profile.features, &profile.features, profile),
        };
        Ok(Self { term, halt, timing, surroundings, view, drawn: 0 })
    }

    /// All that stands above the line on which the answer is typed.
    fn lines(&mut self, question: &Question, draft: &Draft) -> Result<Vec<String>> {
        let (height, width) = self.size();
        let keyed =
            class_keys(question.classes).into_iter().zip(question.classes).map(|(key, class)| {
                let key = key.map_or(String::new(), |key| format!("[{key}] "));
                format!("{}{}", style(key).cyan().bold().for_stderr(), excerpt(class))
            });
        let again = question.last_answer.map(|class| {
            format!("{}{}", style("[Enter] ").cyan().bold().for_stderr(), excerpt(class))
        });
        let mut foot = flow(again.into_iter().chain(keyed), width, height / 5);
        let back = if question.can_go_back { "< back   " } else { "" };
        let keys =
            format!("type a new class and Enter   > skip   {back}↑↓ zoom   Esc quit   ? help");
        foot.push(style(keys).dim().for_stderr().to_string());

        let heading = heading(question, self.timing.seconds(&question.row.moment));
        let mut lines = vec![String::new(), style(heading).bold().for_stderr().to_string()];
        lines.extend(question.live.filter(|live| live.joins).map(|_| JOINS.into()));
        if draft.wants_help {
            let applies = |line: &&str| question.can_go_back || !line.starts_with('<');
            lines.extend(HELP.into_iter().filter(applies).map(String::from));
        } else {
            let near = match &mut self.surroundings {
                Some(log) => {
                    log.set_reach(self.view.reach());
                    log.around(question.row.number)?
                }
                None => question.live.map_or(&[][..], |live| live.near),
            };
            let room = height.saturating_sub(lines.len() + foot.len() + 2);
            lines.extend(self.view.draw(question.row.number, near, (room, width)));
        }
        lines.append(&mut foot);
        Ok(lines)
    }

    /// No line may wrap, or wiping by the count of lines would leave some behind.
    fn fitted(&self, line: &str) -> String {
        truncate_str(line, self.size().1 - 1, "…").into_owned()
    }

    fn size(&self) -> (usize, usize) {
        let (height, width) = self.term.size();
        (height.into(), usize::from(width).max(20))
    }

    fn replace(&mut self, lines: &[String]) -> io::Result<()> {
        self.term.clear_line()?;
        self.term.clear_last_lines(self.drawn)?;
        self.drawn = lines.len();
        lines.iter().try_for_each(|line| self.term.write_line(&self.fitted(line)))
    }

    fn show(&self, draft: &Draft, classes: &[String]) -> io::Result<()> {
        let typed =
            format!("class> {}{}", if draft.is_literal { "+" } else { "" }, printable(&draft.text));
        let hint = match (draft.reply(classes), draft.completions(classes).next()) {
            (None, _) if draft.was_refused => "  (no answer can be taken back)".into(),
            (None, _) => String::new(),
            (Some(Reply::Label(_)), _) if draft.is_known(classes) => String::new(),
            (Some(Reply::Label(_)), Some(class)) => {
                format!("  (a new class; Tab for {})", excerpt(class))
            }
            (Some(Reply::Label(_)), None) => "  (a new class)".into(),
            (Some(_), _) => "  (a command; start with + for a class of this name)".into(),
        };
        let line = self.fitted(&format!("{typed}{}", style(hint).dim().for_stderr()));
        self.term.clear_line()?;
        self.term.write_str(&line)?;
        self.term.move_cursor_left(
            measure_text_width(&line).saturating_sub(measure_text_width(&typed)),
        )?;
        self.term.flush()
    }

    /// Leaves one line in the question's place.
    fn conclude(&mut self, row: u64, reply: &Reply) -> io::Result<()> {
        let record = match reply {
            Reply::Label(_) | Reply::Skip => vec![format!("row {row}: {}", describe(reply))],
            _ => vec![],
        };
        self.replace(&record)?;
        self.drawn = 0;
        self.term.flush()
    }
}

impl Oracle for Prompt {
    fn ask(&mut self, question: &Question) -> Result<Reply> {
        let failed = || Error::io("the terminal");
        let (mut draft, mut shown) = (Draft::default(), None);
        // A sensor's question comes at a time of the board's choosing, so no earlier key was meant for it.
        let mut keyboard = Keyboard::open(&self.term, question.live.is_none()).map_err(failed())?;
        loop {
            let state = Some((draft.wants_help, self.size()));
            if shown.take() != state {
                let lines = self.lines(question, &draft)?;
                self.replace(&lines).map_err(failed())?;
            }
            self.show(&draft, question.classes).map_err(failed())?;
            let key = keyboard.read(&self.halt).map_err(failed())?;
            match key {
                Key::ArrowUp => self.view.zoom_in(),
                Key::ArrowDown => self.view.zoom_out(),
                Key::Tab if draft.is_blank() => self.view.next_features(),
                _ => shown = state,
            }
            if shown.is_none() {
                continue;
            }
            match draft.press(&key, question.classes, question.last_answer) {
                Some(Reply::Back) if !question.can_go_back => {
                    draft = Draft { was_refused: true, ..Draft::default() }
                }
                Some(reply) => {
                    self.conclude(question.row.number, &reply).map_err(failed())?;
                    return Ok(reply);
                }
                None => {}
            }
        }
    }
}

fn heading(question: &Question, seconds: Option<f64>) -> String {
    let row = match &question.withdrawn {
        Some(reply) => format!("Row {} again (was: {})", question.row.number, describe(reply)),
        None if question.live.is_some() => format!("Reading {}", question.row.number),
        None => format!("Row {}", question.row.number),
    };
    let time = seconds.map_or(String::new(), |seconds| format!(" at {}", clock_face(seconds)));
    let (number, progress) = (question.progress.asked + 1, progress_text(&question.progress));
    format!("{row}{time} · question {number}{progress}")
}

/// " · 12% done · about 340 left", as far as that is known.
///
/// The ledger's numbers stay off the screen: a jump in them would show that the last question was
/// an audit of a wrong guess, while its answer can still be taken back.
fn progress_text(progress: &Progress) -> String {
    let Some(total) = progress.total else { return String::new() };
    let done = progress.settled * 100 / total.max(1);
    // An estimate is not worth more than two digits, and early on not even one.
    let round = |left: u64| left.next_multiple_of(10_u64.pow(left.max(10).ilog10() - 1));
    let left = match (progress.questions_left, total.saturating_sub(progress.settled)) {
        (Some(left), samples) if done < 10 => {
            format!(" · about {} to {} left", round(left / 2), round(left * 2).min(samples))
        }
        (Some(left), _) => format!(" · about {} left", round(left)),
        // The number of samples left is a bound, but only a small one is near the truth.
        (None, samples @ ..=100) => format!(" · at most {samples} left"),
        (None, _) => String::new(),
    };
    format!(" · {done}% done{left}")
}

fn describe(reply: &Reply) -> String {
    if let Reply::Label(class) = reply { excerpt(class) } else { "skipped".into() }
}
