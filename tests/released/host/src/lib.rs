//! Code that a new variant or required method in `askless`, or a lost trait, would break.

pub mod paths;

use std::io::Write;

use askless::{
    Result,
    board::Board,
    label::{Oracle, Progress, Question, Reply},
    log::{ClassId, Decimal, Missing, Separator},
    output::AtomicFile,
    reproduce::Experiment,
    run::{self, Step},
};

pub fn step(step: Step) -> Result<Option<ClassId>, run::Question> {
    match step {
        Step::Infer(class) => Ok(Some(class)),
        Step::Ask(question) => Err(question),
        Step::Unlabeled => Ok(None),
    }
}

/// Has only the method that was required.
pub struct Least;

impl Oracle for Least {
    fn ask(&mut self, _question: &Question) -> Result<Reply> {
        Ok(Reply::Skip)
    }
}

/// Overrides the method that had a default.
pub struct Most;

impl Oracle for Most {
    fn ask(&mut self, _question: &Question) -> Result<Reply> {
        Ok(Reply::Skip)
    }

    fn hear(&mut self, _progress: &Progress) {}
}

pub fn oracles() -> [Box<dyn Oracle>; 2] {
    [Box::new(Least), Box::new(Most)]
}

pub fn writer(file: AtomicFile) -> impl Write + Send {
    file
}

/// Each of these types implemented `clap::ValueEnum`.
#[derive(clap::Parser)]
pub struct Arguments {
    #[arg(value_enum)]
    pub board: Board,
    #[arg(value_enum)]
    pub decimal: Decimal,
    #[arg(value_enum)]
    pub experiment: Experiment,
    #[arg(value_enum)]
    pub missing: Missing,
    #[arg(value_enum)]
    pub separator: Separator,
}
