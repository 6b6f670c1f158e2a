//! Which features an integer window makes.

use bytemuck::{Pod, Zeroable};

use super::{
    filter::{self, Filter},
    quantiser::Quantiser,
    statistics::Pane,
};
use crate::{
    ConfigError, MAX_FEATURES,
    arena::{WORD, pool_bytes},
    pipeline::{Range, WindowShape},
    snapshot::checksum,
};

const STATISTICS: usize = WindowShape::STATISTICS.len();

/// One feature of one axis. All but the bands are in the readings' own unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Feature {
    /// The mean.
    Mean,
    /// The standard deviation, which divides by the window's length.
    Std,
    /// The least reading.
    Min,
    /// The greatest reading.
    Max,
    /// The mean square of a band of frequencies, in decibels above one unit squared. The lowest
    /// band is 0.
    Band(u8),
}

impl Feature {
    /// The features of an axis with so many bands.
    pub fn all(bands: u8) -> impl Iterator<Item = Self> + Clone {
        [Self::Mean, Self::Std, Self::Min, Self::Max].into_iter().chain((0..bands).map(Self::Band))
    }

    pub(super) const fn bit(self) -> u32 {
        1_u32.unbounded_shl(match self {
            Self::Mean => 0,
            Self::Std => 1,
            Self::Min => 2,
            Self::Max => 3,
            Self::Band(band) => STATISTICS as u32 + band as u32,
        })
    }
}

/// One of the values in a reading.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Axis {
    /// The values that it can have. They are rounded to the finest power of two at which this
    /// range fits 16 bits, and values far beyond it are clipped.
    pub range: Range,
    /// A bit for each feature that is left out.
    dropped: u32,
}

impl Axis {
    /// An axis whose readings are `i16`s, which are taken as they are.
    pub const I16: Self = Self::new(Range::new(i16::MIN as f32, i16::MAX as f32));

    /// No end of a range may be further from zero than this.
    pub const LARGEST: f32 = 1e30;

    /// An axis with every feature.
    pub const fn new(range: Range) -> Self {
        Self { range, dropped: 0 }
    }

    /// The same without one of its features. A band that is left out takes no time or memory.
    #[must_use]
    pub const fn without(self, feature: Feature) -> Self {
        Self { dropped: self.dropped | feature.bit(), ..self }
    }

    /// Whether it has not been made [`without`](Self::without) this feature.
    pub const fn keeps(&self, feature: Feature) -> bool {
        self.dropped & feature.bit() == 0
    }

    /// The bits of its features.
    pub(super) const fn kept(&self, bands: u8) -> u32 {
        !self.dropped & Feature::Band(bands).bit().wrapping_sub(1)
    }
}

/// The features of an [`IntegerWindow`](super::IntegerWindow): every axis's mean, then every
/// deviation, minimum and maximum, as a [`Window`](crate::pipeline::Window) has them. The first
/// axis's bands follow, then the second's, and so on.
///
/// ```
/// use askless_core::pipeline::{Axis, Feature, WindowFeatures};
///
/// let axes = [Axis::I16, Axis::I16.without(Feature::Mean)];
/// let features = WindowFeatures::new(&axes, 2);
/// assert_eq!(features.count(), 6 + 5);
/// assert_eq!(features.iter().nth(2), Some((1, Feature::Std)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WindowFeatures<'a> {
    /// The values in a reading.
    pub axes: &'a [Axis],
    /// The bands of frequencies into which each axis is split.
    pub bands: u8,
}

impl<'a> WindowFeatures<'a> {
    /// The most values in a reading.
    pub const MOST_AXES: usize = MAX_FEATURES / STATISTICS;
    /// The most bands.
    pub const MOST_BANDS: u8 = (u32::BITS as usize - STATISTICS) as u8;

    /// The statistics of each axis, and so many bands of each.
    pub const fn new(axes: &'a [Axis], bands: u8) -> Self {
        Self { axes, bands }
    }

    /// A number of bands that suits most signals: about 32 features in all, and no band much too
    /// narrow for the window.
    pub fn auto_bands(shape: WindowShape, axes: usize) -> u8 {
        let each = |features: usize| (features / axes.max(1)).saturating_sub(STATISTICS);
        each(32).clamp(2, 24).min(each(MAX_FEATURES)).min(usize::from(shape.length) / 8) as u8
    }

    /// The number of features.
    pub const fn count(&self) -> usize {
        self.count_from(0)
    }

    /// Each feature, with the index of its axis.
    pub fn iter(&self) -> impl Iterator<Item = (usize, Feature)> + use<'a> {
        let (axes, bands) = (self.axes.iter().enumerate(), (0..self.bands).map(Feature::Band));
        let each_axis = axes.clone();
        let statistics =
            Feature::all(0).flat_map(move |it| each_axis.clone().map(move |axis| (axis, it)));
        let bands = axes.flat_map(move |axis| bands.clone().map(move |it| (axis, it)));
        let all = statistics.chain(bands);
        all.filter_map(|((index, axis), it)| axis.keeps(it).then_some((index, it)))
    }

    /// The frequencies at which a band passes half of the power, in cycles for each reading.
    pub fn band_edges(&self, shape: WindowShape, band: u8) -> [f32; 2] {
        filter::warped_edges(shape.length, self.bands, band)
            .map(|warped| libm::atanf(warped) / core::f32::consts::PI)
    }

    /// The words of memory that a window of this shape needs.
    pub const fn words(&self, shape: WindowShape) -> usize {
        let (axes, filters, panes) = (self.axes.len(), self.filters(), shape.panes());
        (pool_bytes::<super::Channel>(axes) / WORD)
            .saturating_add(pool_bytes::<Pane>(panes.saturating_mul(axes)) / WORD)
            .saturating_add(pool_bytes::<Filter>(filters) / WORD)
            .saturating_add(pool_bytes::<u32>(panes.saturating_mul(filters)) / WORD)
            .saturating_add(pool_bytes::<f32>(self.count()) / WORD)
    }

    /// Checks the numbers of axes, bands and features, and the ranges.
    pub fn check(&self) -> Result<(), ConfigError> {
        Err(ConfigError::Invalid(if !(1..=Self::MOST_AXES).contains(&self.axes.len()) {
            "a window takes readings of 1 to 64 values"
        } else if self.bands > Self::MOST_BANDS {
            "a window has at most 28 bands"
        } else if !(1..=MAX_FEATURES).contains(&self.count()) {
            "a window must give from 1 to 256 features"
        } else if !self.axes.iter().all(|axis| Quantiser::suits(axis.range)) {
            "the range of a reading needs ends within ±1e30, the lower one first"
        } else {
            return Ok(());
        }))
    }

    /// `digest`, changed by all that is here.
    pub(in crate::pipeline) fn extend_digest(&self, digest: u32) -> u32 {
        checksum(&[
            bytemuck::bytes_of(&[digest, self.bands.into()]),
            bytemuck::must_cast_slice(self.axes),
        ])
    }

    /// The bands that are kept, over all axes.
    pub(super) const fn filters(&self) -> usize {
        self.count_from(STATISTICS)
    }

    /// Counts the features, but for so many of the first of each axis.
    #[inline(never)] // Its loop is unrolled, and every size and check needs it.
    const fn count_from(&self, first: usize) -> usize {
        let (mut count, mut rest) = (0_usize, self.axes);
        while let [axis, tail @ ..] = rest {
            let own = (axis.kept(self.bands) >> first).count_ones() as usize;
            (count, rest) = (count.saturating_add(own), tail);
        }
        count
    }
}
