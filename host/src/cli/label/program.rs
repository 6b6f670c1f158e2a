//! An oracle that is a program, with a progress bar for whoever watches.

use indicatif::ProgressBar;

use crate::{
    Result,
    cli::{input, terminal},
    label::{Halt, Oracle, Program, Progress, Question, Reply},
};

pub(crate) struct ProgramWithBar {
    program: Program,
    bar: ProgressBar,
}

impl ProgramWithBar {
    /// `shows_progress` is false where a bar would get among the rows.
    pub(crate) fn new(command: &str, shows_progress: bool, halt: Halt) -> Self {
        let bar =
            if shows_progress { terminal::progress("labeling", 1) } else { ProgressBar::hidden() };
        Self { program: Program::new(command, |note| input::tell([note])).until(halt), bar }
    }
}

impl Oracle for ProgramWithBar {
    fn ask(&mut self, question: &Question) -> Result<Reply> {
        self.hear(&question.progress);
        self.program.ask(question)
    }

    fn dismiss(&mut self) -> Result<()> {
        self.program.dismiss()
    }

    fn hear(&mut self, progress: &Progress) {
        if let Some(total) = progress.total {
            self.bar.set_length(total);
            self.bar.set_position(progress.settled);
            self.bar.set_message(format!("labeling, {} asked", progress.asked));
        }
    }
}
