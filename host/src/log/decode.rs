//! From stored bytes to text: gzip and UTF-16 are undone, and other formats are converted or refused.

use std::{
    io::{self, Cursor, ErrorKind, Read},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::{formats, source::SourceFile, spool::Bytes};
use crate::{Error, Result};

const GZIP: &[u8] = b"\x1f\x8b";
const FOREIGN: [(&[u8], &str); 17] = [
    (b"PK\x03\x04", "a spreadsheet or a zip archive; save it as CSV, or unpack it"),
    (b"\xd0\xcf\x11\xe0", "a spreadsheet; save it as CSV"),
    (b"PAR1\x15", "a Parquet file; save it as CSV"),
    (b"\x93NUMPY", "a NumPy array; save it as CSV"),
    (b"\x89HDF", "an HDF5 file; save it as CSV"),
    (b"\xfd7zXZ", "compressed with xz; unpack it first"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"),
    (b"BZh91AY", "compressed with bzip2; unpack it first"),
    (b"\xff\xfe\0\0", "UTF-32 text; save it as UTF-8"),
    (b"SQLite format 3", "an SQLite database; save its table as CSV"),
    (b"\xa3\x69protected", "Edge Impulse's CBOR; export it as JSON, CSV or WAV"),
    (b"RF64\xff", "an RF64 sound file; save it as WAV"),
    (b"fLaC", "a FLAC sound file; save it as WAV"),
    (b"OggS\0", "an Ogg file; save it as WAV"),
    (b"ID3\x03", "an MP3 file; save it as WAV"),
    (b"ID3\x04", "an MP3 file; save it as WAV"),
    (b"MATLAB 5.0 MAT", "a MATLAB file; save it as CSV"),
];

/// A file as lines of text.
pub(super) struct Text {
    /// In UTF-8 or a one-byte encoding.
    pub(super) bytes: Bytes,
    /// Set if the text was made from another format. It is then CSV whose first line is the header,
    /// and that line counts as this one of the file, which is 0 where the file has none for it.
    pub(super) made_header: Option<u64>,
}

/// Stored bytes are added to `progress`.
pub(super) fn text(file: &SourceFile, progress: &Arc<AtomicU64>) -> Result<Text> {
    decoded(file, progress).map_err(|error| match error.kind() {
        ErrorKind::InvalidData | ErrorKind::Unsupported => {
            Error::input(format!("{}: {error}", file.name))
        }
        _ => Error::io(&file.name)(error),
    })
}

/// Whether the file is JSON that is no log, such as a data set's description.
pub(super) fn is_other_json(file: &SourceFile) -> bool {
    decoded(file, &Arc::default()).is_err_and(|error| error.kind() == ErrorKind::Unsupported)
}

fn decoded(file: &SourceFile, progress: &Arc<AtomicU64>) -> io::Result<Text> {
    let stored = CountingReader { inner: file.open()?, total: progress.clone() };
    let (mut start, mut bytes) = peek(Box::new(stored))?;
    if start.starts_with(GZIP) {
        (start, bytes) = peek(Box::new(MultiGzDecoder::new(bytes)))?;
    }
    if let Some((_, what)) = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(io::Error::new(ErrorKind::InvalidData, format!("this is {what}")));
    } else if start.starts_with(b"RIFF") && start.get(8..12) == Some(b"WAVE") {
        return formats::sound(bytes);
    }
    let mut decoder = DecodeReaderBytesBuilder::new();
    // What is not UTF-16 passes unchanged, since `decode_line` decides for each line.
    decoder.encoding(unmarked_utf16(&start)).bom_override(true).utf8_passthru(true);
    formats::text(Box::new(decoder.build(bytes)), file.is_stream())
}

/// The first few bytes, and all of the bytes.
fn peek(mut bytes: Bytes) -> io::Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    bytes.by_ref().take(16).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

/// The decoder knows UTF-16 only by a byte order mark. Without one, every other byte is zero.
fn unmarked_utf16(start: &[u8]) -> Option<&'static Encoding> {
    let zeros = |parity| start.iter().skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    match (zeros(0), zeros(1)) {
        (0, 3..) => Some(UTF_16LE),
        (3.., 0) => Some(UTF_16BE),
        _ => None,
    }
}

struct CountingReader {
    inner: Bytes,
    total: Arc<AtomicU64>,
}

impl Read for CountingReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.total.fetch_add(length as u64, Ordering::Relaxed);
        Ok(length)
    }
}
