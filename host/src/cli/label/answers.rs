//! Who answers, and where the answers are kept: what `label` and `device run` share.

use std::path::{Path, PathBuf};

use super::{show::Showing, time::Timing};
use crate::{
    Error, Result,
    cli::{outputs, terminal},
    label::{Oracle, Plan},
    output::{is_stdout, path_name},
};

#[derive(clap::Args)]
pub(crate) struct OracleArgs {
    /// A shell command that gets a JSON line for each question, and writes the label back
    #[arg(long = "oracle", id = "oracle", value_name = "CMD")]
    pub(crate) command: Option<String>,
    /// Send the program each question's raw readings, for all rows of its window
    #[arg(long, requires = "oracle")]
    readings: bool,
    /// Classes to put on keys from the start, with commas between them
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    classes: Vec<String>,
    /// A shell command to run at each question, as to seek a video; it gets ASKLESS_ROW and ASKLESS_SECONDS in its environment
    #[arg(long, value_name = "CMD")]
    show: Option<String>,
}

impl OracleArgs {
    pub(crate) fn apply(&self, plan: &mut Plan) {
        plan.classes.clone_from(&self.classes);
        plan.sends_readings = self.readings;
    }

    /// The oracle, with any command of `--show` beside it.
    pub(crate) fn showing(
        &self,
        oracle: Box<dyn Oracle>,
        timing: impl FnOnce() -> Result<Timing>,
    ) -> Result<Box<dyn Oracle>> {
        Ok(match &self.show {
            Some(command) => Box::new(Showing::new(oracle, command, timing()?)),
            None => oracle,
        })
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Stopping and resuming")]
pub(crate) struct JournalArgs {
    /// Where the answers are kept [default: the output's name with .journal added]
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,
    /// Go on with a journal from other settings, and ask none of its questions again
    #[arg(long)]
    pub(crate) keep_answers: bool,
}

impl JournalArgs {
    pub(crate) fn path(&self, out: &Path) -> Result<PathBuf> {
        let path = match &self.journal {
            Some(path) if is_stdout(path) => {
                return Err(Error::input("--journal must name a file"));
            }
            Some(path) => path.clone(),
            None if self.is_nameless(out) => "askless.journal".into(),
            None => out.with_added_extension("journal"),
        };
        if outputs::is_redirected_to(&path) {
            let name = path_name(&path);
            return Err(Error::input(format!("{name} is the journal; redirect to another file")));
        }
        Ok(path)
    }

    /// Whether neither the flag nor the output gives the journal a name of its own.
    pub(crate) fn is_nameless(&self, out: &Path) -> bool {
        let is_device = out.starts_with("/dev/fd")
            || out.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir());
        self.journal.is_none() && (is_stdout(out) || is_device)
    }
}

/// Says where a run on a log stands, with so many `answers` in its journal.
pub(crate) fn tell_start(journal: &Path, answers: u64) {
    let journal = path_name(journal);
    terminal::note(match answers {
        0 => format!("each answer is saved in {journal}; after a stop, the same command resumes"),
        1 => format!("resuming with the answer in {journal}"),
        answers => format!("resuming with the {answers} answers in {journal}"),
    });
}

/// What to say when such a run stops early.
pub(crate) fn saved(journal: &Path) -> String {
    format!("the answers so far are in {}, and the same command resumes", path_name(journal))
}

/// Adds that to the failure of an oracle or a board, if there are `answers`.
pub(crate) fn reassure(error: Error, journal: &Path, answers: u64) -> Error {
    match error {
        Error::Peer(what) if answers > 0 => Error::Peer(format!("{what}; {}", saved(journal))),
        Error::OutOfStep { what, first_suspect } if answers > 0 => {
            Error::OutOfStep { what: format!("{what}; {}", saved(journal)), first_suspect }
        }
        error => error,
    }
}
