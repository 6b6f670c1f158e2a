//! Features of a sliding window of readings, in floating point and without storing the readings.
//!
//! The stream is cut into panes of one hop. A window is some whole panes and the start of the
//! next, so a reading updates one pane, and a window merges a few.

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, must_cast_slice, must_cast_slice_mut};

use crate::{
    ConfigError, InputError, MAX_FEATURES,
    arena::{Arena, WORD, pool_bytes},
    snapshot::{CRC, Persist},
};

/// Readings are clipped to this size, so that no sum of squares can overflow.
const LARGEST: f32 = 1e15;

/// How readings are grouped into windows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct WindowShape {
    /// The readings in a window.
    pub length: u16,
    /// The readings from the start of one window to the start of the next.
    pub hop: u16,
}

impl WindowShape {
    /// The statistics of a window. Its features are the first for every axis, then the second, and
    /// so on. The deviation divides by the length.
    pub const STATISTICS: [&'static str; 4] = ["mean", "std", "min", "max"];

    /// The features that readings of `axes` values give.
    pub const fn features(axes: usize) -> usize {
        axes.saturating_mul(Self::STATISTICS.len())
    }

    /// The words of memory that a [`Window`] needs for readings of `axes` values.
    pub const fn words(&self, axes: usize) -> usize {
        let panes = pool_bytes::<Moments>(self.panes().saturating_mul(axes));
        panes / WORD + pool_bytes::<f32>(Self::features(axes)) / WORD
    }

    pub(super) fn check(&self) -> Result<(), ConfigError> {
        match self.length == 0 || self.hop == 0 {
            true => Err(ConfigError::Invalid("a window's length and hop must be at least 1")),
            false => Ok(()),
        }
    }

    /// The panes of one hop that a window touches.
    pub(super) const fn panes(&self) -> usize {
        if self.hop == 0 { 0 } else { self.length.div_ceil(self.hop) as usize }
    }
}

/// What is kept of one axis over one pane.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Moments {
    mean: f32,
    /// The sum of squared deviations from the mean.
    squares: f32,
    min: f32,
    max: f32,
}

impl Moments {
    fn of(value: f32) -> Self {
        Self { mean: value, squares: 0.0, min: value, max: value }
    }

    /// Merges `other`, which holds the share `part` of the readings, into `count` readings (Chan,
    /// Golub and LeVeque's update, which a large offset does not harm).
    fn merge(&mut self, other: &Self, count: f32, part: f32) {
        let gap = other.mean - self.mean;
        let step = gap * part;
        self.mean += step;
        self.squares += other.squares + gap * step * count;
        // `f32::min` may give either zero, and not the same one on every target.
        self.min = if other.min < self.min { other.min } else { self.min };
        self.max = if other.max > self.max { other.max } else { self.max };
    }
}

/// Where the stream stands.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct Cursor {
    /// The panes that have been started and are still held.
    panes: u16,
    /// The readings in the newest pane, or 0 if the next reading starts one.
    readings: u16,
}

/// The mean, deviation, minimum and maximum of each axis over a sliding window, in floating point.
///
/// An [`IntegerWindow`](super::IntegerWindow) gives the same for far less work, but must be told the
/// range of the readings.
///
/// ```
/// use askless_core::pipeline::{Window, WindowShape};
///
/// const SHAPE: WindowShape = WindowShape { length: 2, hop: 1 };
/// let mut memory = [0; SHAPE.words(1)];
/// let mut window = Window::new(SHAPE, 1, &mut memory)?;
/// assert_eq!(window.push(&[1.0])?, None);
/// assert_eq!(window.push(&[5.0])?, Some(&[3.0, 2.0, 1.0, 5.0][..]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Window<'m> {
    shape: WindowShape,
    axes: usize,
    cursor: Cursor,
    /// For each axis its panes, the newest first.
    panes: &'m mut [Moments],
    pub(super) features: &'m mut [f32],
}

impl<'m> Window<'m> {
    /// A window over readings of `axes` values, in [`WindowShape::words`] of memory.
    pub fn new(
        shape: WindowShape,
        axes: usize,
        memory: &'m mut [u64],
    ) -> Result<Self, ConfigError> {
        shape.check()?;
        if !(1..=MAX_FEATURES).contains(&WindowShape::features(axes)) {
            return Err(ConfigError::Invalid("a window takes readings of 1 to 64 values"));
        }
        let mut arena = Arena::new(memory, shape.words(axes) * WORD)?;
        let panes = arena.take(shape.panes() * axes);
        let features = arena.take(WindowShape::features(axes));
        Ok(Self { shape, axes, cursor: Cursor::default(), panes, features })
    }

    /// Takes one reading, and gives the features of the window that it ends, if any. The work is
    /// bounded by the number of axes times `length / hop`. An error changes nothing.
    pub fn push(&mut self, reading: &[f32]) -> Result<Option<&[f32]>, InputError> {
        InputError::check_width(self.axes, reading.len())?;
        InputError::check_finite(reading)?;
        Ok(self.take(reading))
    }

    pub(super) fn push_i16(&mut self, reading: &[i16]) -> Result<Option<&[f32]>, InputError> {
        InputError::check_width(self.axes, reading.len())?;
        Ok(self.take(reading))
    }

    fn take(&mut self, reading: &[impl Copy + Into<f32>]) -> Option<&[f32]> {
        self.take_values(&mut reading.iter().map(|&value| value.into()))
    }

    /// One copy serves floats and integers.
    #[inline(never)]
    fn take_values(&mut self, reading: &mut dyn Iterator<Item = f32>) -> Option<&[f32]> {
        let held = self.shape.panes().max(1);
        let before = self.cursor.readings;
        let readings = before.saturating_add(1);
        let (count, part) = (f32::from(before), 1.0 / f32::from(readings));
        for (panes, value) in self.panes.chunks_exact_mut(held).zip(reading) {
            let mut moments = Moments::of(value.clamp(-LARGEST, LARGEST));
            if before == 0 {
                panes.iter_mut().for_each(|pane| core::mem::swap(pane, &mut moments));
            } else if let Some(newest) = panes.first_mut() {
                newest.merge(&moments, count, part);
            }
        }
        let panes = self.cursor.panes.saturating_add((before == 0).into()).min(held as u16);
        let covered = u32::from(panes.saturating_sub(1)) * u32::from(self.shape.hop);
        let ends_a_window = covered + u32::from(readings) == u32::from(self.shape.length);
        self.cursor =
            Cursor { panes, readings: if readings < self.shape.hop { readings } else { 0 } };
        ends_a_window.then(|| self.summarise(readings))
    }

    /// Forgets the readings so far, as after a gap in the recording.
    pub fn reset(&mut self) {
        self.cursor = Cursor::default();
    }

    fn summarise(&mut self, newest: u16) -> &[f32] {
        let hop = f32::from(self.shape.hop);
        for (axis, panes) in self.panes.chunks_exact(self.shape.panes().max(1)).enumerate() {
            let Some((&(mut all), older)) = panes.split_first() else { continue };
            let mut count = f32::from(newest);
            for pane in older {
                all.merge(pane, count, hop / (count + hop));
                count += hop;
            }
            let statistics = [all.mean, libm::sqrtf(all.squares / count), all.min, all.max];
            for (index, value) in statistics.into_iter().enumerate() {
                if let Some(slot) = self.features.get_mut(index * self.axes + axis) {
                    *slot = value;
                }
            }
        }
        self.features
    }
}

impl Persist for Window<'_> {
    fn fingerprint(&self) -> u32 {
        CRC.checksum(bytes_of(&[self.shape.length, self.shape.hop, self.axes as u16]))
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.cursor));
        visit(must_cast_slice(self.panes));
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.cursor));
        visit(must_cast_slice_mut(self.panes));
    }
}
