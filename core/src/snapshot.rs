//! Saving and restoring state in chunks of any size, with no second copy in RAM.
//!
//! ```
//! use askless_core::{Labeler, Settings, kernel::Kernels, snapshot::{Restore, Snapshot}};
//!
//! const SETTINGS: Settings = Settings::new(2);
//! let (mut memory, mut later) = ([0; SETTINGS.words()], [0; SETTINGS.words()]);
//! let mut labeler = Labeler::new(&SETTINGS, Kernels::NONE, &mut memory, 7)?;
//! let _ = labeler.observe(&[10, 20])?;
//!
//! let snapshot = Snapshot::new(&labeler);
//! let mut restore = Restore::new(Labeler::new(&SETTINGS, Kernels::NONE, &mut later, 0)?);
//! let mut page = [0; 64];
//! for offset in (0..snapshot.size()).step_by(page.len()) {
//!     let length = snapshot.read_at(offset, &mut page);
//!     restore.write(&page[..length])?;
//! }
//! assert_eq!(restore.finish()?.tally(), labeler.tally());
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! A snapshot holds credit, which must be spent only once. Resume from it only if the run stopped
//! right after it was taken, and mark it as used before the first inference. Otherwise call
//! [`Labeler::reopen`](crate::Labeler::reopen) after restoring it.

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut};
use crc::{CRC_32_ISO_HDLC, Crc, NoTable};

const _: () = assert!(cfg!(target_endian = "little"), "saved state is little-endian");

/// Without a table: a kilobyte of flash matters more than the speed of a save.
pub(crate) static CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

const MAGIC: [u8; 4] = *b"ASKS";
const VERSION: u32 = 1;

/// State that can be saved: a fixed sequence of byte strings, any content of which is harmless.
///
/// Implement it for your own predictor, and its [`Auditor`](crate::Auditor) can be saved too.
///
/// ```
/// use askless_core::snapshot::{Persist, Snapshot};
///
/// struct Thresholds([u8; 4]);
///
/// impl Persist for Thresholds {
///     fn fingerprint(&self) -> u32 {
///         1 // Change it whenever the bytes change their meaning.
///     }
///
///     fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
///         visit(&self.0);
///     }
///
///     fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
///         visit(&mut self.0);
///     }
/// }
///
/// // A header, the parts and a checksum.
/// assert_eq!(Snapshot::new(&Thresholds([9, 40, 90, 200])).size(), 16 + 4 + 4);
/// ```
pub trait Persist {
    /// A digest of the settings. State is restored only where this is the same.
    fn fingerprint(&self) -> u32;

    /// Shows each part in turn.
    fn parts(&self, visit: &mut dyn FnMut(&[u8]));

    /// Lends the same parts, in the same order, to be overwritten.
    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8]));
}

impl<T: Persist + ?Sized> Persist for &mut T {
    fn fingerprint(&self) -> u32 {
        (**self).fingerprint()
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        (**self).parts(visit);
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        (**self).parts_mut(visit);
    }
}

/// Why saved state was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SnapshotError {
    /// The bytes are cut, too long, changed, or something else altogether.
    #[error("the saved state is damaged")]
    Damaged,
    /// A later release wrote it.
    #[error("the saved state has version {0}, which is newer than this release")]
    Version(u32),
    /// It belongs to other settings or other kernels.
    #[error("the state was saved with other settings")]
    Settings,
}

/// What stands before saved state, which a CRC-32 of both follows.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    magic: [u8; 4],
    version: u32,
    fingerprint: u32,
    state_bytes: u32,
}

impl Header {
    pub(crate) fn new(magic: [u8; 4], fingerprint: u32, state_bytes: usize) -> Self {
        Self { magic, version: VERSION, fingerprint, state_bytes: state_bytes as u32 }
    }

    fn of(state: &dyn Persist) -> Self {
        let mut bytes = 0;
        state.parts(&mut |part| bytes += part.len());
        Self::new(MAGIC, state.fingerprint(), bytes)
    }

    pub(crate) fn check(&self, expected: &Self) -> Result<(), SnapshotError> {
        if self.magic != expected.magic || self.version == 0 {
            Err(SnapshotError::Damaged)
        } else if self.version > VERSION {
            Err(SnapshotError::Version(self.version))
        } else if (self.fingerprint, self.state_bytes)
            != (expected.fingerprint, expected.state_bytes)
        {
            Err(SnapshotError::Settings)
        } else {
            Ok(())
        }
    }

    fn snapshot_bytes(&self) -> usize {
        size_of::<Self>() + self.state_bytes as usize + size_of::<u32>()
    }
}

/// The saved form of some state, readable in pieces while that state stands still.
///
/// ```
/// # use askless_core::{Labeler, Settings, kernel::Kernels, snapshot::Snapshot};
/// # const SETTINGS: Settings = Settings::new(2);
/// # let mut memory = [0; SETTINGS.words()];
/// # let labeler = Labeler::new(&SETTINGS, Kernels::NONE, &mut memory, 7)?;
/// let snapshot = Snapshot::new(&labeler);
/// let mut page = [0; 256];
/// assert_eq!(snapshot.read_at(0, &mut page), 256);
/// assert_eq!(snapshot.read_at(snapshot.size() - 4, &mut page), 4);
/// assert_eq!(page[..4], snapshot.checksum().to_le_bytes());
/// # Ok::<(), askless_core::ConfigError>(())
/// ```
pub struct Snapshot<'a> {
    state: &'a dyn Persist,
    header: Header,
    checksum: u32,
}

impl<'a> Snapshot<'a> {
    /// Passes over the state once, for the checksum.
    pub fn new(state: &'a dyn Persist) -> Self {
        let header = Header::of(state);
        let mut digest = CRC.digest();
        digest.update(bytes_of(&header));
        state.parts(&mut |part| digest.update(part));
        Self { state, header, checksum: digest.finalize() }
    }

    /// The length in bytes, which depends only on the settings.
    pub fn size(&self) -> usize {
        self.header.snapshot_bytes()
    }

    /// The checksum, which is the same wherever the same state is.
    pub fn checksum(&self) -> u32 {
        self.checksum
    }

    /// Copies bytes from `offset` on, and says how many: fewer than fit only at the end.
    pub fn read_at(&self, offset: usize, buffer: &mut [u8]) -> usize {
        let (mut skip, mut filled) = (offset, 0);
        let mut copy = |part: &[u8]| {
            let free = buffer.iter_mut().skip(filled);
            filled += part.iter().skip(skip).zip(free).map(|(from, to)| *to = *from).count();
            skip = skip.saturating_sub(part.len());
        };
        copy(bytes_of(&self.header));
        self.state.parts(&mut copy);
        copy(bytes_of(&self.checksum));
        filled
    }
}

/// Overwrites a value with a snapshot as it arrives, and gives it back only if that was whole.
///
/// If the value is a `&mut` and restoring fails, what it points to holds part of the snapshot and
/// must be built anew.
///
/// ```
/// # use askless_core::{Labeler, Settings, kernel::Kernels};
/// # use askless_core::snapshot::{Restore, SnapshotError};
/// # const SETTINGS: Settings = Settings::new(2);
/// # let mut memory = [0; SETTINGS.words()];
/// let mut restore = Restore::new(Labeler::new(&SETTINGS, Kernels::NONE, &mut memory, 7)?);
/// let erased_flash = [0xff; 256];
/// assert_eq!(restore.write(&erased_flash), Err(SnapshotError::Damaged));
/// assert!(restore.finish().is_err());
/// # Ok::<(), askless_core::ConfigError>(())
/// ```
pub struct Restore<T> {
    state: T,
    expected: Header,
    header: Header,
    checksum: u32,
    written: usize,
}

impl<T: Persist> Restore<T> {
    /// `state` must have been built with the settings that the snapshot was taken under.
    pub fn new(state: T) -> Self {
        let expected = Header::of(&state);
        Self { state, expected, header: Header::zeroed(), checksum: 0, written: 0 }
    }

    /// Takes the next bytes of the snapshot. The value is untouched until the header has passed.
    pub fn write(&mut self, mut chunk: &[u8]) -> Result<(), SnapshotError> {
        let mut skip = self.written;
        self.written = self.written.saturating_add(chunk.len());
        let mut fill = |part: &mut [u8]| {
            let taken = part.iter_mut().skip(skip).zip(chunk).map(|(to, from)| *to = *from).count();
            chunk = chunk.get(taken..).unwrap_or_default();
            skip = skip.saturating_sub(part.len());
        };
        fill(bytes_of_mut(&mut self.header));
        if self.written >= size_of::<Header>() {
            self.header.check(&self.expected)?;
            self.state.parts_mut(&mut fill);
            fill(bytes_of_mut(&mut self.checksum));
        }
        if chunk.is_empty() { Ok(()) } else { Err(SnapshotError::Damaged) }
    }

    /// The restored value, if every byte arrived as it was saved.
    pub fn finish(self) -> Result<T, SnapshotError> {
        if self.written >= size_of::<Header>() {
            self.header.check(&self.expected)?;
        }
        let whole = self.written == self.expected.snapshot_bytes()
            && Snapshot::new(&self.state).checksum == self.checksum;
        if whole { Ok(self.state) } else { Err(SnapshotError::Damaged) }
    }
}
