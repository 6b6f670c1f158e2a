//! The input's rows, with the labels that a run gave them.

use std::{borrow::Cow, collections::VecDeque, io::Write, path::Path};

use askless_core::pipeline::WindowShape;

use super::spread::Spread;
use crate::{
    Error, Result,
    file::AtomicFile,
    log::{Labels, Origin, Row},
    samples::{LabelAt, Place, Sample, Samples},
    text::csv_cell,
};

struct Held {
    bytes: usize,
    /// The label that the log gave it, as a cell.
    given: Option<String>,
}

/// Writes every row of a log, in order, as UTF-8 CSV with the columns `assigned` and `source` added.
///
/// Rows come in through [`Samples::next_into`] and wait until [`assign`](Self::assign) has been
/// called for their sample, which may be any number of samples later. With a window, a reading takes
/// the label of the nearest sample that covers it, and counts as inferred unless it is that sample's own.
pub struct LabelledWriter {
    file: AtomicFile,
    keeps_given: bool,
    text: VecDeque<u8>,
    /// The rows, and each sample's label as a cell.
    spread: Spread<Held, (String, Origin)>,
}

impl LabelledWriter {
    /// Starts the file, which is an [`AtomicFile`], with the header for these samples' log.
    pub fn create(path: &Path, samples: &Samples) -> Result<Self> {
        let (file, columns) = (AtomicFile::create(path)?, samples.reader().columns());
        let keeps_given = samples.labels() == Labels::Given;
        Ok(Self {
            keeps_given,
            ..Self::start(file, columns, samples.window(), samples.label_at())?
        })
    }

    /// Writes the header, for rows of these `columns`.
    pub(crate) fn start(
        mut file: AtomicFile,
        columns: &[String],
        window: Option<WindowShape>,
        label_at: LabelAt,
    ) -> Result<Self> {
        let mut header = String::new();
        for name in columns {
            let clashes =
                ["assigned", "source"].iter().any(|added| name.eq_ignore_ascii_case(added));
            header += &csv_cell(&format!("{}{name}", if clashes { "input_" } else { "" }));
            header += ",";
        }
        writeln!(file, "{header}assigned,source").map_err(Error::io(file.name()))?;
        let spread = Spread::new(window, label_at);
        Ok(Self { file, keeps_given: false, text: VecDeque::new(), spread })
    }

    /// Gives the oldest waiting sample its label, and writes the rows that this settles.
    pub fn assign(&mut self, label: Option<&str>, origin: Origin) -> Result<()> {
        self.spread.assign((csv_cell(label.unwrap_or_default()).into(), origin))?;
        self.release()
    }

    /// Whether rows go out as they are written, and so cannot be taken back.
    pub(crate) fn is_direct(&self) -> bool {
        self.file.is_direct()
    }

    /// Passes on what has been written, for whoever reads the other end of a pipe.
    pub fn flush(&mut self) -> Result<()> {
        self.file.flush().map_err(Error::io(self.file.name()))
    }

    /// Writes the last rows, with the samples that still wait as unlabeled, and puts the file in place.
    pub fn finish(mut self) -> Result<()> {
        while self.spread.is_waiting() {
            self.assign(None, Origin::Unlabeled)?;
        }
        self.spread.cut();
        self.release()?;
        self.file.commit()
    }

    pub(crate) fn hold(&mut self, row: &Row, place: Place) -> Result<()> {
        if row.starts_stretch() {
            self.spread.cut();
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
        let before = self.text.len();
        for cell in cells {
            self.text.extend(csv_cell(&cell).as_bytes());
            self.text.push_back(b',');
        }
        let given = given.map(|name| csv_cell(name).into());
        self.spread.push(Held { bytes: self.text.len() - before, given }, place);
        self.release()
    }

    /// Writes the rows that are settled.
    fn release(&mut self) -> Result<()> {
        while let Some((row, share)) = self.spread.pop() {
            let (label, origin) = share.label(row.given.as_ref());
            let label = label.map_or("", String::as_str);
            let (front, back) = self.text.as_slices();
            let split = row.bytes.min(front.len());
            let added = [label, ",", origin.as_str(), "\n"].map(str::as_bytes);
            for bytes in [&front[..split], &back[..row.bytes - split]].into_iter().chain(added) {
                self.file.write_all(bytes).map_err(|source| Error::io(self.file.name())(source))?;
            }
            self.text.drain(..row.bytes);
        }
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
