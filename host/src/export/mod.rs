//! A labelled log in the forms that other tools read. `docs/export.md` defines each.
//!
//! ```text
//! rows -> timeline -> segments -> table | label_studio | edge_impulse
//!                  -> features
//! ```

mod edge_impulse;
mod features;
mod folder;
mod label_studio;
mod names;
mod pace;
mod recordings;
mod segments;
mod table;
mod timeline;

use std::{
    fmt::{self, Display},
    path::{Path, PathBuf},
};

pub(crate) use self::recordings::BOUNDARY_COLUMNS;
use self::{
    edge_impulse::EdgeImpulse, label_studio::LabelStudio, table::SegmentTable, timeline::Timeline,
};
use crate::{
    Error, Result,
    file::{AtomicFile, STDOUT, is_stdout},
    log::Note,
    samples::Log,
    text::{path_name, several},
};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// A CSV file with the rows and times of each run of one class
    Segments,
    /// A JSON file of time-series tasks with annotations, and PATH.xml, their labeling configuration
    LabelStudio,
    /// A new folder with a CSV file for each segment, and info.labels
    EdgeImpulse,
    /// A CSV file with the features and the label of each window
    Features,
}

impl Format {
    /// The single files that an export to `out` replaces.
    pub(crate) fn files(self, out: &Path) -> Vec<PathBuf> {
        match self {
            Self::Segments | Self::Features => vec![out.into()],
            Self::LabelStudio => vec![out.into(), label_studio::config_path(out)],
            Self::EdgeImpulse => Vec::new(),
        }
    }

    /// Writes `out`, whole or not at all. A `rate`, in rows a second, overrules the log's clock.
    pub(crate) fn export(
        self,
        log: &mut Log,
        rate: Option<f64>,
        out: &Path,
        progress: &dyn Fn(f64),
    ) -> Result<Summary> {
        let mut timeline = Timeline::new(log, rate)?;
        let line = &mut timeline;
        let written = match self {
            Self::Segments => segments::write(SegmentTable::create, log, line, out, progress),
            Self::LabelStudio => segments::write(LabelStudio::create, log, line, out, progress),
            Self::EdgeImpulse => segments::write(EdgeImpulse::create, log, line, out, progress),
            Self::Features => features::write(log, line, out, progress),
        };
        written.map(|mut summary| {
            summary.notes.extend(timeline.notes());
            summary
        })
    }
}

/// What was written.
pub(crate) struct Summary {
    text: String,
    pub(crate) notes: Vec<Note>,
}

impl Summary {
    /// `written` segments or samples went to `out`, and `unlabeled` rows or samples had no label.
    fn new(out: &Path, written: (u64, &str), unlabeled: (u64, &str)) -> Self {
        let out = if is_stdout(out) { STDOUT.into() } else { path_name(out) };
        let mut text = format!("Wrote {} to {out}.", several(written.0, written.1));
        if unlabeled.0 > 0 {
            text += &format!(" {} had no label.", several(unlabeled.0, unlabeled.1));
        }
        Self { text, notes: Vec::new() }
    }

    /// Adds what the user does next.
    fn advise(&mut self, line: impl Display) {
        self.text += &format!("\n{line}");
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

fn nothing_labelled(log: &str, what: &str) -> Error {
    Error::input(format!(
        "{log}: no {what} has a label; label them with `askless label`, or name the column in --label"
    ))
}

/// Writes text to a file that an error names.
fn put(file: &mut AtomicFile, text: impl Display) -> Result<()> {
    use std::io::Write;
    write!(file, "{text}").map_err(|error| Error::io(file.name())(error))
}
