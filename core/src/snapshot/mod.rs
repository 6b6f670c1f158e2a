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
//!
//! State of an earlier [`LayoutVersion`] is converted as it is restored.

mod persist;

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut};
use crc::{CRC_32_ISO_HDLC, Crc, Digest, NoTable};
pub use persist::{LayoutVersion, Persist, discard};

const _: () = assert!(cfg!(target_endian = "little"), "saved state is little-endian");

/// Without a table: a kilobyte of flash matters more than the speed of a save.
pub(crate) static CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

/// The CRC of these parts, one after another.
#[inline(never)]
pub(crate) fn checksum(parts: &[&[u8]]) -> u32 {
    let mut digest = CRC.digest();
    parts.iter().for_each(|part| digest.update(part));
    digest.finalize()
}

/// The CRC of any bytes that end in their own CRC.
pub(crate) const CRC_OF_INTACT: u32 = CRC_32_ISO_HDLC.residue ^ CRC_32_ISO_HDLC.xorout;

/// The bytes that saved state takes beyond its parts: the header and the checksum.
pub(crate) const OVERHEAD: usize = size_of::<Header>() + size_of::<u32>();

const MAGIC: [u8; 4] = *b"ASKS";

/// Why saved state was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SnapshotError {
    /// The bytes are cut, too long, changed, or something else altogether.
    #[error("the saved state is damaged")]
    Damaged,
    /// A later release wrote it. The number is its [`LayoutVersion`], with `own` in the high half.
    #[error("the saved state has version {0}, which is newer than this release")]
    Version(u32),
    /// It belongs to other settings or other kernels.
    #[error("the state was saved with other settings")]
    Settings,
}

/// What stands before saved state, which a CRC-32 of both follows.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 4],
    version: LayoutVersion,
    fingerprint: u32,
    state_bytes: u32,
}

impl Header {
    fn of(magic: [u8; 4], state: &dyn Persist) -> Self {
        let (version, fingerprint) = (state.layout_version(), state.fingerprint());
        let mut bytes = 0;
        state.parts(&mut |part| bytes += part.len());
        Self { magic, version, fingerprint, state_bytes: bytes as u32 }
    }

    /// Checks that what follows can be restored into `state`.
    fn check(&self, magic: [u8; 4], state: &mut dyn Persist) -> Result<(), SnapshotError> {
        let mut expected = Self::of(magic, state);
        if self.magic != magic || self.version.library == 0 {
            return Err(SnapshotError::Damaged);
        }
        // Before the version, since state of other settings may have a later one in this release.
        if self.fingerprint != expected.fingerprint {
            return Err(SnapshotError::Settings);
        }
        if self.version.latest(expected.version) != expected.version {
            return Err(SnapshotError::Version(bytemuck::must_cast(self.version)));
        }
        if self.version != expected.version {
            let mut bytes = 0;
            state.parts_mut_at(self.version, &mut |part| bytes += part.len());
            expected.state_bytes = bytes as u32;
        }
        if self.state_bytes == expected.state_bytes { Ok(()) } else { Err(SnapshotError::Settings) }
    }

    fn snapshot_bytes(&self) -> usize {
        (self.state_bytes as usize).saturating_add(OVERHEAD)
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
        Self::with_magic(MAGIC, state)
    }

    pub(crate) fn with_magic(magic: [u8; 4], state: &'a dyn Persist) -> Self {
        let header = Header::of(magic, state);
        let mut digest = CRC.digest();
        digest.update(bytes_of(&header));
        state.parts(&mut |part| digest.update(part));
        Self { state, header, checksum: digest.finalize() }
    }

    /// Goes on with an earlier snapshot of state that has not changed since, without that pass.
    #[doc(hidden)]
    pub fn resume(state: &'a dyn Persist, checksum: u32) -> Self {
        Self { state, header: Header::of(MAGIC, state), checksum }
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
    progress: RestoreProgress,
}

impl<T: Persist> Restore<T> {
    /// `state` must have been built with the settings that the snapshot was taken under.
    pub fn new(state: T) -> Self {
        Self::with_magic(MAGIC, state)
    }

    pub(crate) fn with_magic(magic: [u8; 4], state: T) -> Self {
        Self { state, progress: RestoreProgress { magic, ..RestoreProgress::default() } }
    }

    /// Takes the next bytes of the snapshot. The value is untouched until the header has passed.
    pub fn write(&mut self, chunk: &[u8]) -> Result<(), SnapshotError> {
        self.progress.write(&mut self.state, chunk)
    }

    /// The restored value, in the present layout, if every byte arrived as it was saved.
    pub fn finish(mut self) -> Result<T, SnapshotError> {
        self.progress.finish(&mut self.state).map(|()| self.state)
    }
}

/// A [`Restore`] without its value, for a binding that cannot hold on to one between calls. Each
/// call must be given the same value.
#[doc(hidden)]
pub struct RestoreProgress {
    magic: [u8; 4],
    header: Header,
    /// What the header's check gave. It is `Damaged` until the whole header has arrived.
    accepted: Result<(), SnapshotError>,
    checksum: u32,
    /// Over the bytes as they arrive, since those of an earlier layout cannot be read back.
    digest: Digest<'static, u32, NoTable>,
    written: usize,
}

impl Default for RestoreProgress {
    fn default() -> Self {
        Self {
            magic: MAGIC,
            header: Header::zeroed(),
            accepted: Err(SnapshotError::Damaged),
            checksum: 0,
            digest: CRC.digest(),
            written: 0,
        }
    }
}

impl RestoreProgress {
    pub fn written(&self) -> usize {
        self.written
    }

    /// Whether the header has passed, so that the value may no longer be what it was.
    pub fn has_begun(&self) -> bool {
        self.accepted.is_ok()
    }

    pub fn write(
        &mut self,
        state: &mut dyn Persist,
        mut chunk: &[u8],
    ) -> Result<(), SnapshotError> {
        let (mut skip, lacked_header) = (self.written, self.written < size_of::<Header>());
        self.written = self.written.saturating_add(chunk.len());
        self.digest.update(chunk);
        let mut fill = |part: &mut [u8]| {
            let taken = part.iter_mut().skip(skip).zip(chunk).map(|(to, from)| *to = *from).count();
            chunk = chunk.get(taken..).unwrap_or_default();
            skip = skip.saturating_sub(part.len());
        };
        fill(bytes_of_mut(&mut self.header));
        if self.written >= size_of::<Header>() {
            if lacked_header {
                self.accepted = self.header.check(self.magic, state);
            }
            self.accepted?;
            state.parts_mut_at(self.header.version, &mut fill);
            fill(bytes_of_mut(&mut self.checksum));
        }
        if chunk.is_empty() { Ok(()) } else { Err(SnapshotError::Damaged) }
    }

    pub fn finish(self, state: &mut dyn Persist) -> Result<(), SnapshotError> {
        self.accepted?;
        if self.written != self.header.snapshot_bytes() || self.digest.finalize() != CRC_OF_INTACT {
            return Err(SnapshotError::Damaged);
        }
        if self.header.version != state.layout_version() {
            state.migrate(self.header.version);
        } else if Snapshot::with_magic(self.magic, state).checksum != self.checksum {
            // The value did not keep what it was given, as a coin does not keep all zeros.
            return Err(SnapshotError::Damaged);
        }
        Ok(())
    }
}
