//! What state must offer to be saved, and to be opened again after its layout has changed.

use bytemuck::{Pod, Zeroable};

/// Which layout saved state has. The layouts of this crate and your own are counted apart.
///
/// ```
/// use askless_core::snapshot::LayoutVersion;
///
/// const MINE: LayoutVersion = LayoutVersion { own: 1, ..LayoutVersion::FIRST };
/// assert_eq!(LayoutVersion::FIRST.latest(MINE), MINE);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct LayoutVersion {
    /// For this crate's types, from 1. They share one count: each change takes the next number.
    pub library: u16,
    /// For your own types, from 0.
    pub own: u16,
}

impl LayoutVersion {
    /// The version of a layout that has never changed.
    pub const FIRST: Self = Self { library: 1, own: 0 };

    /// The version of state that holds state of both these versions.
    #[must_use]
    pub fn latest(self, other: Self) -> Self {
        Self { library: self.library.max(other.library), own: self.own.max(other.own) }
    }
}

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
///         1 // Change it to refuse all that was saved before.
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
///
/// The three provided methods let a layout change, as [`migrate`](Self::migrate) shows. A type that
/// holds other `Persist` values, such as a labeler, must pass all three on to them.
pub trait Persist {
    /// A digest of the settings. State is restored only where this is the same.
    fn fingerprint(&self) -> u32;

    /// Shows each part in turn.
    fn parts(&self, visit: &mut dyn FnMut(&[u8]));

    /// Lends the same parts, in the same order, to be overwritten.
    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8]));

    /// The version in which the parts last changed. For a type that holds others, it is the
    /// [`latest`](LayoutVersion::latest) of theirs and its own.
    fn layout_version(&self) -> LayoutVersion {
        LayoutVersion::FIRST
    }

    /// Lends a place for each byte that `version` saved, in order. Bytes that are no longer wanted
    /// go to [`discard`].
    ///
    /// It is called once for each chunk and once to measure, so it must convert nothing, and the
    /// lengths must depend only on the settings. `version` is that of the whole snapshot: compare
    /// it with `<`, since it may be later than this type's own.
    fn parts_mut_at(&mut self, version: LayoutVersion, visit: &mut dyn FnMut(&mut [u8])) {
        let _ = version;
        self.parts_mut(visit);
    }

    /// Converts in place what [`parts_mut_at`](Self::parts_mut_at) took in, and resets the parts
    /// that `from` lacked. It is called once, after the checksum has passed, if any layout in the
    /// snapshot is an earlier one: this type's may not be.
    ///
    /// ```
    /// use askless_core::snapshot::{LayoutVersion, Persist, Restore, Snapshot};
    /// # struct OneByte([u8; 1]);
    /// # impl Persist for OneByte {
    /// #     fn fingerprint(&self) -> u32 { 1 }
    /// #     fn parts(&self, visit: &mut dyn FnMut(&[u8])) { visit(&self.0) }
    /// #     fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) { visit(&mut self.0) }
    /// # }
    ///
    /// /// One threshold used to serve both ways.
    /// struct UpAndDown([u8; 2]);
    ///
    /// impl Persist for UpAndDown {
    /// #   fn fingerprint(&self) -> u32 { 1 }
    /// #   fn parts(&self, visit: &mut dyn FnMut(&[u8])) { visit(&self.0) }
    /// #   fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) { visit(&mut self.0) }
    ///     fn layout_version(&self) -> LayoutVersion {
    ///         LayoutVersion { own: 1, ..LayoutVersion::FIRST }
    ///     }
    ///
    ///     fn parts_mut_at(&mut self, version: LayoutVersion, visit: &mut dyn FnMut(&mut [u8])) {
    ///         visit(if version.own < 1 { &mut self.0[..1] } else { &mut self.0 });
    ///     }
    ///
    ///     fn migrate(&mut self, from: LayoutVersion) {
    ///         if from.own < 1 {
    ///             self.0[1] = self.0[0];
    ///         }
    ///     }
    /// }
    ///
    /// let mut old = [0; 21];
    /// Snapshot::new(&OneByte([90])).read_at(0, &mut old);
    /// let mut restore = Restore::new(UpAndDown([0; 2]));
    /// restore.write(&old)?;
    /// assert_eq!(restore.finish()?.0, [90, 90]);
    /// # Ok::<(), askless_core::snapshot::SnapshotError>(())
    /// ```
    fn migrate(&mut self, from: LayoutVersion) {
        let _ = from;
    }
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

    fn layout_version(&self) -> LayoutVersion {
        (**self).layout_version()
    }

    fn parts_mut_at(&mut self, version: LayoutVersion, visit: &mut dyn FnMut(&mut [u8])) {
        (**self).parts_mut_at(version, visit);
    }

    fn migrate(&mut self, from: LayoutVersion) {
        (**self).migrate(from);
    }
}

/// For [`Persist::parts_mut_at`]: takes in so many saved `bytes`, and keeps none of them.
///
/// ```
/// let mut taken = 0;
/// askless_core::snapshot::discard(100, &mut |part| taken += part.len());
/// assert_eq!(taken, 100);
/// ```
pub fn discard(mut bytes: usize, visit: &mut dyn FnMut(&mut [u8])) {
    let mut scratch = [0; 32];
    while bytes > 0 {
        let length = bytes.min(scratch.len());
        visit(scratch.get_mut(..length).unwrap_or_default());
        bytes -= length;
    }
}
