//! What a board has decided about a log's samples, so that it need not see any of them twice.
//!
//! `docs/device.md` defines the file. No answer depends on it: if it is lost or damaged, the log is
//! sent again. So it is never synced.

use std::{
    collections::VecDeque,
    fs::{self, File},
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use askless_core::{
    Label, Ticket,
    wire::{Origin, Status},
};
use serde::{Deserialize, Serialize};

use super::Terms;
use crate::{Error, Result};

/// What the board made of one sample.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Decided {
    Infer(Label),
    Ask(Ticket),
    Unlabeled,
    /// The board took the sample, and the host was killed before it had the reply.
    Lost,
}

/// A line after the first.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    /// The names of the board's class numbers, whenever there are more of them.
    Classes(Vec<String>),
    #[serde(untagged)]
    Decided(Decided),
}

/// The log, and the board as it was before the first sample.
#[derive(Serialize, Deserialize)]
struct Header {
    askless_trail: u32,
    log: String,
    image: u32,
    samples: u64,
    inferred: u64,
    is_reopened: bool,
    terms: Terms,
}

/// The decisions of earlier runs.
pub(super) struct Trail {
    header: Header,
    pub(super) decided: VecDeque<Decided>,
    classes: Vec<String>,
    /// Where its sound lines end.
    end: u64,
}

impl Trail {
    pub(super) fn beside(journal: &Path) -> PathBuf {
        journal.with_added_extension("board")
    }

    /// No decision yet about the log with this digest.
    pub(super) fn new(log: &str, board: &Status, terms: Terms) -> Self {
        let header = Header {
            askless_trail: 1,
            log: log.into(),
            image: board.image_checksum,
            samples: board.tally.samples,
            inferred: board.tally.inferred,
            is_reopened: board.origin == Origin::Reopened,
            terms,
        };
        Self::empty(header, 0)
    }

    fn empty(header: Header, end: u64) -> Self {
        Self { header, decided: VecDeque::new(), classes: Vec::new(), end }
    }

    /// The file's lines up to the first that is not sound, if it is a trail.
    pub(super) fn read(path: &Path) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        let mut lines = bytes.split_inclusive(|&it| it == b'\n').filter(|it| it.ends_with(b"\n"));
        let first = lines.next()?;
        let header = serde_json::from_slice(first).ok().filter(|it: &Header| it.askless_trail == 1);
        let mut trail = Self::empty(header?, first.len() as u64);
        for line in lines {
            match serde_json::from_slice(line) {
                Ok(Line::Classes(classes)) => trail.classes = classes,
                Ok(Line::Decided(decided)) => trail.decided.push_back(decided),
                Err(_) => break,
            }
            trail.end += line.len() as u64;
        }
        Some(trail)
    }

    pub(super) fn log(&self) -> &str {
        &self.header.log
    }

    pub(super) fn terms(&self) -> &Terms {
        &self.header.terms
    }

    /// Whether a journal with so many `answers` can be the one that was written with this trail.
    /// The last question may still be open.
    pub(super) fn suits(&self, answers: u64) -> bool {
        let closed = self.decided.iter().rev().skip(1).filter(|it| matches!(it, Decided::Ask(_)));
        closed.count() as u64 <= answers
    }

    /// The names that the class numbers had, unless `classes` keeps them all.
    pub(super) fn other_classes(&self, classes: &[String]) -> Option<&[String]> {
        (!classes.starts_with(&self.classes)).then_some(&self.classes)
    }

    pub(super) fn is_of_image(&self, board: &Status) -> bool {
        board.image_checksum == self.header.image
    }

    /// If the `board` has the ledger that made these decisions, and has done nothing since but take
    /// the next sample: whether it took that sample.
    pub(super) fn is_behind(&self, board: &Status) -> Option<bool> {
        let Header { samples, inferred, is_reopened, .. } = self.header;
        let count = |is: fn(&&Decided) -> bool| self.decided.iter().filter(is).count() as u64;
        let ahead = board.tally.samples.checked_sub(samples)?.checked_sub(count(|_| true))?;
        let unseen = board.tally.inferred.checked_sub(inferred)?;
        let unseen = unseen.checked_sub(count(|it| matches!(it, Decided::Infer(_))))?;
        let is_same = self.is_of_image(board)
            && (is_reopened || board.origin != Origin::Reopened)
            && ahead <= 1
            && unseen <= ahead + count(|it| **it == Decided::Lost);
        is_same.then_some(ahead == 1)
    }

    /// Makes the file hold this trail, and opens it for more.
    pub(super) fn writer(&self, path: &Path) -> Result<TrailWriter> {
        // Windows would refuse to truncate a file that is opened for appending.
        let file = File::options().write(true).create(true).truncate(false).open(path);
        let file = file.and_then(|mut file| {
            file.set_len(self.end).and_then(|()| file.seek(SeekFrom::End(0))).map(|_| file)
        });
        let (file, classes) = (file.map_err(Error::file(path))?, self.classes.len());
        let mut writer = TrailWriter { file, path: path.into(), classes };
        if self.end == 0 {
            writer.line(&self.header)?;
        }
        Ok(writer)
    }
}

pub(super) struct TrailWriter {
    file: File,
    path: PathBuf,
    /// How many classes the file names.
    classes: usize,
}

impl TrailWriter {
    /// `classes` are the profile's.
    pub(super) fn push(&mut self, decided: Decided, classes: &[String]) -> Result<()> {
        if classes.len() > self.classes {
            self.line(&Line::Classes(classes.into()))?;
            self.classes = classes.len();
        }
        self.line(&decided)
    }

    fn line(&mut self, value: &impl Serialize) -> Result<()> {
        let line = serde_json::to_string(value).map_err(io::Error::from);
        let written = line.and_then(|line| self.file.write_all((line + "\n").as_bytes()));
        written.map_err(Error::file(&self.path))
    }
}
