//! Where a journal's bytes are.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

/// A journal's bytes in memory, which its clones share. Only one run at a time may have it.
#[derive(Clone, Debug, Default)]
pub struct MemoryJournal(Arc<Mutex<Vec<u8>>>);

impl MemoryJournal {
    /// A journal that starts with what a journal's file would hold.
    pub fn new(bytes: Vec<u8>) -> Self {
        Self(Arc::new(Mutex::new(bytes)))
    }

    /// What its file would hold.
    pub fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone)]
pub(super) enum Store {
    /// Not opened for appending, since Windows would then refuse to truncate it.
    File(Arc<File>),
    Memory(MemoryJournal),
}

impl Store {
    pub(super) fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => {
                (&**file).seek(SeekFrom::Start(offset))?;
                (&**file).read(buffer)
            }
            Self::Memory(memory) => {
                memory.bytes().get(offset as usize..).unwrap_or_default().read(buffer)
            }
        }
    }

    /// When this returns, a file has the bytes on the disk.
    pub(super) fn append(&self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::File(file) => {
                (&**file).seek(SeekFrom::End(0))?;
                (&**file).write_all(bytes).and_then(|()| file.sync_data())
            }
            Self::Memory(memory) => memory.bytes().write_all(bytes),
        }
    }

    /// Likewise.
    pub(super) fn truncate(&self, length: u64) -> io::Result<()> {
        match self {
            Self::File(file) => file.set_len(length).and_then(|()| file.sync_data()),
            Self::Memory(memory) => {
                memory.bytes().truncate(length as usize);
                Ok(())
            }
        }
    }
}
