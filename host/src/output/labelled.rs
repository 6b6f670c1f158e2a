//! The input's rows, with the labels that a run gave them.

use std::{collections::VecDeque, io::Write, path::Path};

use crate::{
    Error, Result,
    log::{Labels, Row},
    samples::Samples,
};
use crate::{file::AtomicFile, text::csv_cell};

/// How a row came by its label: the `source` column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// The oracle answered.
    Asked,
    /// The labeler decided.
    Inferred,
    /// The log had the label.
    Given,
    /// The row has none.
    Unlabeled,
}

impl Origin {
    /// The word in the `source` column.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Asked => "asked",
            Self::Inferred => "inferred",
            Self::Given => "given",
            Self::Unlabeled => "unlabeled",
        }
    }

    pub(crate) fn parse(word: &str) -> Option<Self> {
        let all = [Self::Asked, Self::Inferred, Self::Given, Self::Unlabeled];
        all.into_iter().find(|origin| origin.as_str() == word)
    }
}

/// What a row is to the samples.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// It is a sample, or the last reading of one.
    Ends,
    /// It is a reading, which a later sample may cover.
    Open,
    /// A sample covers it.
    Within,
    /// No sample does.
    Outside,
}

struct Held {
    bytes: usize,
    place: Place,
    /// The label that the log gave it, as a cell.
    given: Option<String>,
}

/// Writes every row of a log, in order, as UTF-8 CSV with the columns `assigned` and `source` added.
///
/// Rows come in through [`Samples::next_into`] and wait until [`assign`](Self::assign) has been
/// called for their sample, which may be any number of samples later. With a window, a reading takes
/// the label of the first sample that covers it, and counts as inferred unless it is that sample's last.
pub struct LabelledWriter {
    file: AtomicFile,
    keeps_given: bool,
    /// The most readings in a sample.
    reach: usize,
    text: VecDeque<u8>,
    held: VecDeque<Held>,
    /// The rows at the back of `held` from the oldest that is [`Place::Open`] on, and how many are open.
    tail: usize,
    open: usize,
}

impl LabelledWriter {
    /// Starts the file, which is an [`AtomicFile`], with the header for these samples' log.
    pub fn create(path: &Path, samples: &Samples) -> Result<Self> {
        let mut file = AtomicFile::create(path)?;
        let mut header = String::new();
        for name in samples.reader().columns() {
            let clashes =
                ["assigned", "source"].iter().any(|added| name.eq_ignore_ascii_case(added));
            header += &csv_cell(&format!("{}{name}", if clashes { "input_" } else { "" }));
            header += ",";
        }
        writeln!(file, "{header}assigned,source").map_err(Error::io(file.name()))?;
        Ok(Self {
            file,
            keeps_given: samples.labels() == Labels::Given,
            reach: samples.window().map_or(1, |window| window.length.into()),
            text: VecDeque::new(),
            held: VecDeque::new(),
            tail: 0,
            open: 0,
        })
    }

    /// Gives the oldest waiting sample its label, and writes its rows.
    pub fn assign(&mut self, label: Option<&str>, origin: Origin) -> Result<()> {
        let label = csv_cell(label.unwrap_or_default());
        let spread = if origin == Origin::Unlabeled { origin } else { Origin::Inferred };
        while let Some(place) = self.held.front().map(|row| row.place) {
            match place {
                Place::Ends => {
                    self.release(&label, origin)?;
                    return self.release_outsiders();
                }
                Place::Within => self.release(&label, spread)?,
                Place::Outside => self.release("", Origin::Unlabeled)?,
                Place::Open => break,
            }
        }
        Err(Error::input("a label was assigned while no sample was waiting for one"))
    }

    /// Whether rows go out as they are written, and so cannot be taken back.
    pub(crate) fn is_direct(&self) -> bool {
        self.file.is_direct()
    }

    /// Passes on what has been written, for whoever reads the other end of a pipe.
    pub fn flush(&mut self) -> Result<()> {
        self.file.flush().map_err(Error::io(self.file.name()))
    }

    /// Writes the rows that still wait as unlabeled, and puts the file in place.
    pub fn finish(mut self) -> Result<()> {
        while !self.held.is_empty() {
            self.release("", Origin::Unlabeled)?;
        }
        self.file.commit()
    }

    pub(crate) fn hold(&mut self, row: &Row, place: Place) -> Result<()> {
        if row.starts_stretch() {
            self.close(0, Place::Outside);
        } else if place != Place::Outside {
            self.close(self.reach - 1, Place::Outside);
        }
        if place == Place::Ends {
            self.close(0, Place::Within);
        }
        let before = self.text.len();
        for cell in row.cells() {
            self.text.extend(csv_cell(&cell).as_bytes());
            self.text.push_back(b',');
        }
        let given = row.class_name().filter(|_| self.keeps_given).map(|name| csv_cell(name).into());
        self.held.push_back(Held { bytes: self.text.len() - before, place, given });
        self.open += usize::from(place == Place::Open);
        self.tail += usize::from(self.open > 0);
        self.release_outsiders()
    }

    /// Settles the place of the oldest open rows, until only `keep` are open.
    fn close(&mut self, keep: usize, place: Place) {
        while self.tail > 0 {
            let index = self.held.len() - self.tail;
            if self.held[index].place == Place::Open {
                if self.open <= keep {
                    break;
                }
                self.held[index].place = place;
                self.open -= 1;
            }
            self.tail -= 1;
        }
    }

    fn release_outsiders(&mut self) -> Result<()> {
        while self.held.front().is_some_and(|row| row.place == Place::Outside) {
            self.release("", Origin::Unlabeled)?;
        }
        Ok(())
    }

    /// Writes the oldest row.
    fn release(&mut self, label: &str, origin: Origin) -> Result<()> {
        let Some(row) = self.held.pop_front() else { return Ok(()) };
        let (label, origin) =
            row.given.as_deref().map_or((label, origin), |given| (given, Origin::Given));
        let (front, back) = self.text.as_slices();
        let split = row.bytes.min(front.len());
        let added = [label, ",", origin.as_str(), "\n"].map(str::as_bytes);
        for bytes in [&front[..split], &back[..row.bytes - split]].into_iter().chain(added) {
            self.file.write_all(bytes).map_err(|source| Error::io(self.file.name())(source))?;
        }
        self.text.drain(..row.bytes);
        Ok(())
    }
}
