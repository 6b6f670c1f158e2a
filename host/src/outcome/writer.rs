//! The input's rows, with the labels that a run gave them.

use std::{borrow::Cow, collections::VecDeque, io::Write, path::Path};

use askless_core::pipeline::WindowShape;

use crate::{
    Error, Result,
    file::AtomicFile,
    log::{Labels, Origin, Row},
    samples::{Place, Sample, Samples},
    text::csv_cell,
};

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
        let (file, columns) = (AtomicFile::create(path)?, samples.reader().columns());
        let keeps_given = samples.labels() == Labels::Given;
        Ok(Self { keeps_given, ..Self::start(file, columns, samples.window())? })
    }

    /// Writes the header, for rows of these `columns`.
    pub(crate) fn start(
        mut file: AtomicFile,
        columns: &[String],
        window: Option<WindowShape>,
    ) -> Result<Self> {
        let mut header = String::new();
        for name in columns {
            let clashes =
                ["assigned", "source"].iter().any(|added| name.eq_ignore_ascii_case(added));
            header += &csv_cell(&format!("{}{name}", if clashes { "input_" } else { "" }));
            header += ",";
        }
        writeln!(file, "{header}assigned,source").map_err(Error::io(file.name()))?;
        Ok(Self {
            file,
            keeps_given: false,
            reach: window.map_or(1, |window| window.length.into()),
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
        }
        self.hold_cells(row.cells(), row.class_name().filter(|_| self.keeps_given), place)
    }

    /// Takes the next row, with the label that it is to keep, if any.
    pub(crate) fn hold_cells<'c>(
        &mut self,
        cells: impl Iterator<Item = Cow<'c, str>>,
        given: Option<&str>,
        place: Place,
    ) -> Result<()> {
        if place != Place::Outside {
            self.close(self.reach - 1, Place::Outside);
        }
        if place == Place::Ends {
            self.close(0, Place::Within);
        }
        let before = self.text.len();
        for cell in cells {
            self.text.extend(csv_cell(&cell).as_bytes());
            self.text.push_back(b',');
        }
        let given = given.map(|name| csv_cell(name).into());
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

impl Samples<'_> {
    /// The next sample, with each row on the way handed to `out`, if there is one.
    #[doc(hidden)]
    pub fn next_into(
        &mut self,
        mut out: Option<&mut LabelledWriter>,
    ) -> Result<Option<Sample<'_>>> {
        self.next_seeing(|row, place| out.as_mut().map_or(Ok(()), |out| out.hold(row, place)))
    }
}
