//! A profile as a board holds it, in RAM and in flash.

use postcard::ser_flavors::Size;
use serde::{Deserialize, Serialize};

use super::{Abilities, Refusal, VERSION};
use crate::{
    ConfigError, Settings,
    arena::{WORD, pool_bytes},
    kernel::Kernels,
    pairs::CounterSettings,
    pipeline::{Profile, Range, WindowShape},
};

/// Where a board's samples come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Source {
    /// The host sends them.
    Link,
    /// The board reads its sensor.
    Sensor {
        /// The time from one reading to the next.
        period_millis: u32,
    },
}

/// Who answers a board's questions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Oracle {
    /// The host.
    Link,
    /// A person at the board, who sees an LED and presses the button of a class.
    Buttons {
        /// How long the LED stays lit.
        timeout_millis: u32,
    },
}

/// What a board does around its labeler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup {
    /// Where samples come from.
    pub source: Source,
    /// Who answers.
    pub oracle: Oracle,
    /// The least time between two saves that the board makes by itself. With none it makes none.
    pub save_seconds: Option<u32>,
}

impl Setup {
    /// The host sends samples and answers, and nothing is saved unasked.
    pub const TETHERED: Self =
        Self { source: Source::Link, oracle: Oracle::Link, save_seconds: None };
}

/// All that a board needs to start a labeler.
///
/// The profile's warm points are left out, since they would hold RAM for ever; a host sends them
/// afterwards with [`Request::Teach`](super::Request::Teach).
#[derive(Clone, Copy, Debug)]
pub struct Image<'a> {
    /// The labeler.
    pub profile: Profile<'a>,
    /// What goes on around it.
    pub setup: Setup,
}

/// What follows the ranges, which come first so that they are aligned and can be used in place.
#[derive(Serialize, Deserialize)]
struct Tail<'a> {
    settings: Settings,
    window: Option<WindowShape>,
    counters: Option<CounterSettings>,
    kernels: &'a [u8],
    setup: Setup,
}

const HEADER: usize = 4;

impl<'a> Image<'a> {
    /// The least room for events, beyond one reading's values, with a sensor or buttons.
    const EVENT_BYTES: usize = 128;

    /// Its length in bytes.
    pub fn size(&self) -> usize {
        let tail = postcard::serialize_with_flavor(&self.tail(), Size::default()).unwrap_or(0);
        HEADER + size_of_val(self.profile.ranges) + tail
    }

    /// The bytes of a board's memory that it takes to run: for the image, one sample, the
    /// pipeline and waiting events.
    pub fn memory(&self) -> usize {
        self.memory_at(self.size())
    }

    fn memory_at(&self, size: usize) -> usize {
        let is_tethered = (self.setup.source, self.setup.oracle) == (Source::Link, Oracle::Link);
        let sample = pool_bytes::<f32>(self.profile.settings.features.into());
        let events = if is_tethered { 0 } else { sample + Self::EVENT_BYTES };
        (pool_bytes::<u8>(size) + sample + events)
            .saturating_add(self.profile.words().saturating_mul(WORD))
    }

    /// Refuses an image that needs what a board lacks.
    ///
    /// It is told its [`size`](Self::size), which a board knows without linking the encoder.
    pub fn check(&self, size: usize, board: &Abilities) -> Result<(), Refusal<'static>> {
        let (needed, available) = (self.memory_at(size), board.memory as usize);
        let reason = match (self.setup.source, self.setup.oracle) {
            _ if needed > available => return Err(ConfigError::Memory { needed, available }.into()),
            (Source::Sensor { .. }, _) if board.sensor_axes == 0 => "it has no sensor",
            (Source::Sensor { .. }, _) if self.profile.axes() != board.sensor_axes.into() => {
                "the profile needs one column for each axis of the sensor"
            }
            (_, Oracle::Buttons { .. }) if board.buttons == 0 => "it has no buttons",
            _ if self.setup.save_seconds.is_some() && !board.flash => "it has no flash to save to",
            _ => return Ok(()),
        };
        Err(Refusal::Invalid(reason))
    }

    /// Writes it at the start of `buffer` and returns its length, if it fits.
    pub fn write(&self, buffer: &mut [u8]) -> Option<usize> {
        let [low, high] = u16::try_from(self.profile.ranges.len()).ok()?.to_le_bytes();
        let ranges: &[u8] = bytemuck::must_cast_slice(self.profile.ranges);
        let (header, rest) = buffer.split_first_chunk_mut::<HEADER>()?;
        let (middle, rest) = rest.split_at_mut_checked(ranges.len())?;
        *header = [VERSION, 0, low, high];
        middle.copy_from_slice(ranges);
        Some(HEADER + ranges.len() + super::put(&self.tail(), rest)?)
    }

    /// Borrows an image from `bytes`, which must be aligned to four.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ConfigError> {
        const UNSOUND: ConfigError = ConfigError::Invalid("the profile is cut short or unsound");

        let (&[version, _, low, high], rest) = bytes.split_first_chunk().ok_or(UNSOUND)?;
        if version != VERSION {
            return Err(ConfigError::Invalid("the profile is of another version"));
        }
        let range_bytes = usize::from(u16::from_le_bytes([low, high])) * size_of::<Range>();
        let (ranges, mut rest) = rest.split_at_checked(range_bytes).ok_or(UNSOUND)?;
        let ranges = bytemuck::try_cast_slice(ranges).map_err(|_| UNSOUND)?;
        let tail: Tail<'a> = super::take(&mut rest).filter(|_| rest.is_empty()).ok_or(UNSOUND)?;

        let mut profile = Profile::new(tail.settings, ranges);
        profile.window = tail.window;
        profile.counters = tail.counters;
        if !tail.kernels.is_empty() {
            profile.kernels = Kernels::from_bytes(tail.kernels, tail.settings.features)?;
        }
        Ok(Self { profile, setup: tail.setup })
    }

    fn tail(&self) -> Tail<'a> {
        let Profile { settings, window, counters, kernels, .. } = self.profile;
        Tail { settings, window, counters, kernels: kernels.as_bytes(), setup: self.setup }
    }
}
