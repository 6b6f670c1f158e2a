//! The features of an integer window, with their names.

use std::str::FromStr;

use askless_core::pipeline::{Axis, Feature, Range, WindowFeatures, WindowShape};

use crate::{Error, Result, text::rounded};

/// A band's range, if only that of the readings is known: the decibels from full scale to one count.
const DYNAMIC_RANGE: f32 = 92.0;

/// Which window a log is read with, as `--bands` says it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bands {
    /// The floating-point window, which has no bands.
    None,
    /// The integer window, with [a number](WindowFeatures::auto_bands) that suits its shape.
    Auto,
    /// The integer window with so many bands for each column, which may be 0.
    Count(u8),
}

impl Bands {
    /// The bands for each of so many columns, if this is the integer window.
    pub fn count(self, shape: WindowShape, columns: usize) -> Option<u8> {
        match self {
            Self::None => None,
            Self::Auto => Some(WindowFeatures::auto_bands(shape, columns)),
            Self::Count(bands) => Some(bands),
        }
    }
}

impl FromStr for Bands {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        const MOST: u8 = WindowFeatures::MOST_BANDS;
        match (text, text.parse()) {
            ("none", _) => Ok(Self::None),
            ("auto", _) => Ok(Self::Auto),
            (_, Ok(bands @ ..=MOST)) => Ok(Self::Count(bands)),
            _ => Err(Error::input(format!("give a number from 0 to {MOST}, auto or none"))),
        }
    }
}

/// [`WindowFeatures`] that own their axes, and can name themselves.
///
/// ```
/// use askless::samples::FeatureSet;
/// use askless_core::pipeline::{Axis, Feature, WindowShape};
///
/// let mut features = FeatureSet::new(vec![Axis::I16.without(Feature::Mean)], 2);
/// features.rate = Some(50.0);
/// let names = features.names(&["ax".into()], WindowShape { length: 100, hop: 10 });
/// assert_eq!(names, ["ax_std", "ax_min", "ax_max", "ax_0.997-7.38Hz", "ax_7.38-21.1Hz"]);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FeatureSet {
    /// One for each column.
    pub axes: Vec<Axis>,
    /// The bands of frequencies into which each is split.
    pub bands: u8,
    /// The readings in a second, if known. It only names the bands.
    pub rate: Option<f64>,
}

impl FeatureSet {
    /// The statistics of each axis, and so many bands of each.
    pub fn new(axes: Vec<Axis>, bands: u8) -> Self {
        Self { axes, bands, rate: None }
    }

    /// Refuses a rate that no sensor has.
    #[doc(hidden)]
    pub fn check_rate(rate: f64) -> Result<f64> {
        let refusal = || Error::input("the rate is the rows in a second: a number above 0");
        (rate.is_normal() && rate > 0.0).then_some(rate).ok_or_else(refusal)
    }

    /// The features as the core takes them.
    pub fn core(&self) -> WindowFeatures<'_> {
        WindowFeatures::new(&self.axes, self.bands)
    }

    /// The name of each feature, given that of each axis. A band is named by its frequencies, or
    /// without a rate by its periods in readings.
    pub fn names(&self, columns: &[String], shape: WindowShape) -> Vec<String> {
        let band = |band| {
            let [lo, hi] = self.core().band_edges(shape, band).map(f64::from);
            let digits = |value| rounded(value, 3).replace(',', "");
            match self.rate {
                Some(rate) => format!("{}-{}Hz", digits(lo * rate), digits(hi * rate)),
                None => format!("period_{}-{}", digits(1.0 / hi), digits(1.0 / lo)),
            }
        };
        let name = |(axis, feature): (usize, Feature)| {
            let own = if let Feature::Band(index) = feature { band(index) } else { key(feature) };
            Some(format!("{}_{own}", columns.get(axis)?))
        };
        self.core().iter().filter_map(name).collect()
    }

    /// The same set with only the features at these places.
    pub(crate) fn select(&self, kept: &[usize]) -> Self {
        let mut fewer = self.clone();
        for (_, (axis, feature)) in
            self.core().iter().enumerate().filter(|it| !kept.contains(&it.0))
        {
            fewer.axes[axis] = fewer.axes[axis].without(feature);
        }
        fewer
    }

    /// A range for each feature that follows from the ranges of the readings alone.
    pub fn ranges(&self) -> Vec<Range> {
        let range = |(axis, feature): (usize, Feature)| {
            let readings = self.axes[axis].range;
            let amplitude = (readings.hi - readings.lo) / 2.0;
            let full_scale = 20.0 * f64::from(amplitude.max(f32::MIN_POSITIVE)).log10();
            match feature {
                Feature::Std => Range::new(0.0, amplitude),
                // In whole decibels, so that no machine's logarithm gives another range.
                Feature::Band(_) => {
                    Range::new(full_scale.round() as f32 - DYNAMIC_RANGE, full_scale.round() as f32)
                }
                _ => readings,
            }
        };
        self.core().iter().map(range).collect()
    }
}

/// What a profile calls a feature of any column.
pub(crate) fn key(feature: Feature) -> String {
    match feature {
        Feature::Band(band) => format!("band{}", u32::from(band) + 1),
        statistic => format!("{statistic:?}").to_lowercase(),
    }
}

/// The name of each feature that comes of these columns: theirs, or with a window such as `ax_mean`.
pub(crate) fn feature_names(
    columns: &[String],
    window: Option<WindowShape>,
    features: Option<&FeatureSet>,
) -> Vec<String> {
    let of = |statistic| columns.iter().map(move |column| format!("{column}_{statistic}"));
    match (window, features) {
        (None, _) => columns.to_vec(),
        (Some(_), None) => WindowShape::STATISTICS.iter().flat_map(of).collect(),
        (Some(shape), Some(features)) => features.names(columns, shape),
    }
}
