//! All that defines a pipeline, borrowed.

use super::{AnyWindow, Range, Scaler, WindowFeatures, WindowShape};
use crate::{
    ConfigError, Label, Settings,
    arena::{WORD, pool_bytes},
    kernel::Kernels,
    pairs::CounterSettings,
    snapshot::checksum,
};

pub(super) const WARM_WIDTH: ConfigError =
    ConfigError::Invalid("a warm point needs a class and a coordinate for each feature");
pub(super) const WINDOW_WIDTH: ConfigError =
    ConfigError::Invalid("there must be one range for each of the window's features");

/// All that defines a [`Pipeline`](super::Pipeline). `askless tune --rust` writes one as a `const`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Profile<'a> {
    /// The labeler's settings.
    pub settings: Settings,
    /// The range of each feature.
    pub ranges: &'a [Range],
    /// How raw readings become features, unless they are features already.
    pub window: Option<WindowShape>,
    /// With these the window is an [`IntegerWindow`](super::IntegerWindow), and without them a
    /// [`Window`](super::Window).
    pub window_features: Option<WindowFeatures<'a>>,
    /// The candidate kernels. The labeler starts with the first.
    pub kernels: Kernels<'a>,
    /// The counters that choose among the kernels. Without them the first one stays.
    pub counters: Option<CounterSettings>,
    /// Points of earlier tasks to start from: for each, its class's number and its coordinates.
    pub warm: &'a [u8],
}

impl<'a> Profile<'a> {
    /// A profile with no window, kernels, counters or warm points.
    pub const fn new(settings: Settings, ranges: &'a [Range]) -> Self {
        Self {
            settings,
            ranges,
            window: None,
            window_features: None,
            kernels: Kernels::NONE,
            counters: None,
            warm: &[],
        }
    }

    /// The words of memory that a pipeline needs.
    #[inline(never)]
    pub const fn words(&self) -> usize {
        let counters = match &self.counters {
            Some(counters) => counters.words(self.kernels.len(), self.ranges.len()),
            None => 0,
        };
        let window = match self.window {
            Some(shape) => AnyWindow::words(shape, self.window_features, self.axes()),
            None => 0,
        };
        let (labeler, point) = (self.settings.words(), pool_bytes::<u8>(self.ranges.len()) / WORD);
        labeler.saturating_add(counters).saturating_add(window).saturating_add(point)
    }

    /// The values in a reading that [`push`](super::Pipeline::push) takes.
    pub const fn axes(&self) -> usize {
        match (self.window, self.window_features) {
            (None, _) => self.ranges.len(),
            (Some(_), None) => self.ranges.len() / WindowShape::STATISTICS.len(),
            (Some(_), Some(features)) => features.axes.len(),
        }
    }

    /// A checksum of the way in which readings become points, for
    /// [`Counters::new`](crate::pairs::Counters::new).
    pub fn scaling(&self) -> u32 {
        let window = self.window.map_or([0; 2], |shape| [shape.length, shape.hop]);
        let digest =
            checksum(&[bytemuck::bytes_of(&window), bytemuck::must_cast_slice(self.ranges)]);
        self.window_features.map_or(digest, |features| features.extend_digest(digest))
    }

    /// Checks that the parts suit each other. The labeler checks its own settings when it is made.
    pub fn check(&self) -> Result<(), ConfigError> {
        let features = usize::from(self.settings.features);
        Scaler::new(self.ranges)?;
        self.counters.as_ref().map_or(Ok(()), CounterSettings::check)?;
        self.window_features.as_ref().map_or(Ok(()), WindowFeatures::check)?;
        let made = self.window_features.map_or(WindowShape::features(self.axes()), |it| it.count());
        if self.ranges.len() != features {
            Err(ConfigError::Invalid("there must be one range for each feature"))
        } else if self.window.is_none() && self.window_features.is_some() {
            Err(ConfigError::Invalid("a window's features need a window"))
        } else if self.window.is_some() && made != features {
            Err(match self.window_features {
                Some(_) => WINDOW_WIDTH,
                None => ConfigError::Invalid("a window gives four features for each axis"),
            })
        } else if !self.kernels.is_empty() && self.kernels.features() != features {
            Err(ConfigError::Invalid("the kernels are for another number of features"))
        } else if !self.warm.len().is_multiple_of(features + 1) {
            Err(WARM_WIDTH)
        } else {
            Ok(())
        }
    }

    /// The warm points with their classes.
    pub fn warm_points(&self) -> impl Iterator<Item = (&'a [u8], Label)> + use<'a> {
        let records = self.warm.chunks_exact(usize::from(self.settings.features) + 1);
        records.filter_map(<[u8]>::split_first).map(|(&class, point)| (point, Label::new(class)))
    }
}
