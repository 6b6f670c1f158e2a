//! Reading a pipe more than once.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use super::MAX_LINE_BYTES;

pub(super) type Bytes = Box<dyn Read + Send>;

/// A pipe's bytes, in a file without a name, which not even a kill leaves behind.
pub(super) struct Spool {
    file: File,
    length: u64,
    /// The pipe, if it is still read as the readers need it.
    pipe: Option<Bytes>,
    /// How many bytes have gone by since the recording stopped, if it has.
    unrecorded: Option<u64>,
}

impl Spool {
    /// Copies the whole pipe. An endless line ends the copy: the reader will refuse it.
    pub(super) fn filled(mut pipe: Bytes) -> io::Result<Self> {
        const CHUNK: u64 = 4 * MAX_LINE_BYTES as u64;
        let (mut spool, mut chunk) = (Self::new(None)?, Vec::new());
        loop {
            chunk.clear();
            let length = pipe.by_ref().take(CHUNK).read_to_end(&mut chunk)?;
            spool.append(&chunk)?;
            if (length as u64) < CHUNK || memchr::memchr2(b'\n', b'\r', &chunk).is_none() {
                return Ok(spool);
            }
        }
    }

    /// Copies only what is read.
    pub(super) fn live(pipe: Bytes) -> io::Result<Self> {
        Self::new(Some(pipe))
    }

    fn new(pipe: Option<Bytes>) -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile()?, length: 0, pipe, unrecorded: None })
    }

    pub(super) fn stop_recording(&mut self) {
        self.unrecorded.get_or_insert(0);
    }

    pub(super) fn is_repeatable(&self) -> bool {
        self.pipe.is_none() || self.unrecorded.is_none()
    }

    pub(super) fn is_live(&self) -> bool {
        self.pipe.is_some()
    }

    pub(super) fn size(&self) -> Option<u64> {
        self.pipe.is_none().then_some(self.length)
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(bytes)?;
        self.length += bytes.len() as u64;
        Ok(())
    }

    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(pipe) = self.pipe.as_mut().filter(|_| offset >= self.length) else {
            self.file.seek(SeekFrom::Start(offset))?;
            return self.file.read(buffer);
        };
        if offset - self.length != self.unrecorded.unwrap_or(0) {
            return Err(io::Error::other("a pipe can be read only once"));
        }
        let length = pipe.read(buffer)?;
        match &mut self.unrecorded {
            Some(unrecorded) => *unrecorded += length as u64,
            None => self.append(&buffer[..length])?,
        }
        Ok(length)
    }
}

/// Each reader keeps its own place in the one open file.
pub(super) struct SpoolReader {
    spool: Arc<Mutex<Spool>>,
    offset: u64,
}

impl SpoolReader {
    pub(super) fn new(spool: Arc<Mutex<Spool>>) -> Self {
        Self { spool, offset: 0 }
    }
}

impl Read for SpoolReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = lock(&self.spool).read_at(self.offset, buffer)?;
        self.offset += length as u64;
        Ok(length)
    }
}

/// A panic elsewhere leaves these values sound.
pub(super) fn lock<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().unwrap_or_else(PoisonError::into_inner)
}
