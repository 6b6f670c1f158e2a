//! The files that a command writes: refused early if they would destroy something.

use std::{
    fmt::Display,
    path::{self, Path, PathBuf},
};

use serde::Serialize;

use super::terminal;
use crate::{Error, Result, log::Source, output::is_stdout};

/// Linux gives up on a chain of so many links.
const MOST_LINKS: usize = 40;

/// Where a command's summary goes.
#[derive(Clone, Copy)]
pub(crate) enum Printer {
    Text,
    Json,
    /// Standard output carries a file, so the summary is a note.
    Aside,
}

impl Printer {
    pub(crate) fn print(self, text: impl Display, json: &impl Serialize) -> Result<()> {
        match self {
            Self::Text => terminal::print(text)?,
            Self::Json => terminal::print_json(json)?,
            Self::Aside => terminal::note(text),
        }
        Ok(())
    }
}

/// Refuses `outputs` that would overwrite each other, the `log` or one of the `other` inputs. From
/// now on, an interrupt deletes their drafts.
pub(crate) fn check<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    log: Option<&Source>,
    other: impl IntoIterator<Item = &'a PathBuf>,
    json: bool,
) -> Result<Printer> {
    let inputs: Vec<PathBuf> = other.into_iter().map(|path| resolved(path)).collect();
    let (mut taken, mut is_piped) = (Vec::new(), false);
    for path in outputs {
        let (place, name) = (resolved(path), path.display());
        if inputs.contains(&place) || log.is_some_and(|log| log.holds(path)) {
            return Err(Error::input(format!("{name} is an input; name another output")));
        }
        if !is_stdout(path) && path.is_dir() {
            return Err(Error::input(format!("{name} is a directory; name a file")));
        }
        if taken.contains(&place) {
            return Err(Error::input(format!("{name} is named for two outputs")));
        }
        taken.push(place);
        is_piped |= is_stdout(path);
    }
    match (is_piped, json) {
        (true, true) => {
            Err(Error::input("--json needs standard output to itself; name a file in place of -"))
        }
        (true, false) => Ok(Printer::Aside),
        (false, true) => Ok(Printer::Json),
        (false, false) => Ok(Printer::Text),
    }
}

/// Whether standard output or standard error is redirected to this file.
pub(crate) fn is_redirected_to(path: &Path) -> bool {
    let streams = ["/dev/stdout", "/dev/stderr"];
    path.is_file() && streams.iter().any(|stream| resolved(Path::new(stream)) == resolved(path))
}

/// Where a file is, or would be once it is made, with every link followed.
fn resolved(path: &Path) -> PathBuf {
    let mut path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { break };
        path.pop();
        path.push(target);
    }
    let in_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or(path)
}
