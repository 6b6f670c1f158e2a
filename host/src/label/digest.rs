//! Fingerprints, by which a journal knows its own log and settings.

use crc::{CRC_64_XZ, Crc, Table};

use super::readings::Readings;
use crate::{
    Result,
    log::Row,
    outcome::LabelledWriter,
    samples::{Place, Sample, Samples},
};

static CRC: Crc<u64, Table<16>> = Crc::<u64, Table<16>>::new(&CRC_64_XZ);

pub(super) fn of_bytes(bytes: &[u8]) -> String {
    format!("{:016x}", CRC.checksum(bytes))
}

/// A running digest of rows. It takes in what was read, not how it was written.
pub(crate) struct Digest {
    state: crc::Digest<'static, u64, Table<16>>,
    row: Vec<u8>,
}

impl Digest {
    pub(crate) fn new() -> Self {
        Self { state: CRC.digest(), row: Vec::new() }
    }

    /// The next sample, with every row on the way taken in and handed to `out` and `readings`.
    pub(crate) fn next<'a>(
        &mut self,
        samples: &'a mut Samples,
        mut out: Option<&mut LabelledWriter>,
        readings: Option<&mut Readings>,
    ) -> Result<Option<Sample<'a>>> {
        self.next_seeing(samples, readings, |row, place| {
            out.as_mut().map_or(Ok(()), |out| out.hold(row, place))
        })
    }

    /// The same for any taker of rows.
    pub(super) fn next_seeing<'a>(
        &mut self,
        samples: &'a mut Samples,
        mut readings: Option<&mut Readings>,
        mut see: impl FnMut(&Row, Place) -> Result<()>,
    ) -> Result<Option<Sample<'a>>> {
        samples.next_seeing(|row, place| {
            self.add(row);
            readings.iter_mut().for_each(|readings| readings.add(row));
            see(row, place)
        })
    }

    pub(crate) fn value(&self) -> String {
        format!("{:016x}", self.state.clone().finalize())
    }

    fn add(&mut self, row: &Row) {
        self.row.clear();
        for text in row.written_cells().chain([row.class_name().unwrap_or_default().into()]) {
            self.row.extend(text.as_bytes());
            // No UTF-8 has this byte.
            self.row.push(0xff);
        }
        self.row.extend(row.values().into_iter().flatten().flat_map(|value| value.to_le_bytes()));
        self.row.push(row.starts_stretch().into());
        self.state.update(&self.row);
    }
}
