//! From stored bytes to text: gzip and UTF-16 are undone, and other formats are turned away.

use std::{
    io::{self, Cursor, Read},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::{source::SourceFile, spool::Bytes};
use crate::{Error, Result};

const GZIP: &[u8] = b"\x1f\x8b";
const FOREIGN: [(&[u8], &str); 10] = [
    (b"PK\x03\x04", "a spreadsheet or a zip archive; save it as CSV, or unpack it"),
    (b"\xd0\xcf\x11\xe0", "a spreadsheet; save it as CSV"),
    (b"PAR1\x15", "a Parquet file; save it as CSV"),
    (b"\x93NUMPY", "a NumPy array; save it as CSV"),
    (b"\x89HDF", "an HDF5 file; save it as CSV"),
    (b"\xfd7zXZ", "compressed with xz; unpack it first"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"),
    (b"BZh91AY", "compressed with bzip2; unpack it first"),
    (b"\xff\xfe\0\0", "UTF-32 text; save it as UTF-8"),
    (b"{\"", "JSON; save it as CSV"),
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
    let failed = || Error::io(&file.name);
    let stored = CountingReader { inner: file.open().map_err(failed())?, total: progress.clone() };
    let (mut start, mut bytes) = peek(Box::new(stored)).map_err(failed())?;
    if start.starts_with(GZIP) {
        (start, bytes) = peek(Box::new(MultiGzDecoder::new(bytes))).map_err(failed())?;
    }
    if let Some((_, what)) = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(Error::input(format!("{}: this is {what}", file.name)));
    }
    let mut decoder = DecodeReaderBytesBuilder::new();
    // What is not UTF-16 passes unchanged, since `decode_line` decides for each line.
    decoder.encoding(unmarked_utf16(&start)).bom_override(true).utf8_passthru(true);
    Ok(Text { bytes: Box::new(decoder.build(bytes)), made_header: None })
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
