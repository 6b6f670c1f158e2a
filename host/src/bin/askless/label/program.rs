//! An oracle that is a program, with a progress bar for whoever watches.

use askless::{
    Result,
    label::{Oracle, Program, Progress, Question, Reply},
};
use indicatif::ProgressBar;

use crate::{input, terminal};

pub(super) struct ProgramWithBar {
    program: Program,
    bar: ProgressBar,
}

impl ProgramWithBar {
    /// `shows_progress` is false where a bar would get among the rows.
    pub(super) fn new(command: &str, shows_progress: bool) -> Self {
        let bar =
            if shows_progress { terminal::progress("labeling", 1) } else { ProgressBar::hidden() };
        let behind = bar.clone();
        Self {
            program: Program::new(command, move |note| behind.suspend(|| input::tell([note]))),
            bar,
        }
    }
}

impl Oracle for ProgramWithBar {
    fn ask(&mut self, question: &Question) -> Result<Reply> {
        self.hear(&question.progress);
        self.program.ask(question)
    }

    fn hear(&mut self, progress: &Progress) {
        if let Some(total) = progress.total {
            self.bar.set_length(total);
            self.bar.set_position(progress.settled);
            self.bar.set_message(format!("labeling, {} asked", progress.asked));
        }
    }
}
