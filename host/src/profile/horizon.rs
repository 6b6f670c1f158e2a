//! The horizon, which a profile may leave to each log.

use std::{
    fmt::{self, Display},
    str::FromStr,
};

use serde::{Serialize, Serializer};

use super::Profile;
use crate::{Error, Result, samples::Log};

/// The N of the promise W ≤ ε max(n, N). As text it is a number, `all` or `none`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Horizon {
    /// The promise holds from the first label.
    None,
    /// At least so many labels will be recorded.
    Labels(u32),
    /// The number of samples to label in the log, or in the task if each has its own labeler.
    All,
}

impl FromStr for Horizon {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match (text.trim(), text.trim().parse()) {
            ("none", _) => Ok(Self::None),
            ("all", _) => Ok(Self::All),
            (_, Ok(labels @ 1..)) => Ok(Self::Labels(labels)),
            _ => Err(Error::input(
                "a horizon is a whole number of labels from 1 to 4294967295, `all` or `none`",
            )),
        }
    }
}

impl Display for Horizon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Labels(labels) => labels.fmt(f),
            Self::All => f.write_str("all"),
        }
    }
}

impl Serialize for Horizon {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::None => serializer.serialize_none(),
            Self::Labels(labels) => serializer.serialize_u32(labels),
            Self::All => serializer.serialize_str("all"),
        }
    }
}

impl Profile {
    /// The horizon.
    pub fn horizon(&self) -> Horizon {
        match self.settings.horizon {
            _ if self.horizon_is_all => Horizon::All,
            0 => Horizon::None,
            labels => Horizon::Labels(labels),
        }
    }

    /// Whether it has a horizon, or was told to have none.
    #[doc(hidden)]
    pub fn states_horizon(&self) -> bool {
        self.declines_horizon || self.horizon() != Horizon::None
    }

    /// Sets the horizon. Replaying and labelling count [`Horizon::All`] themselves; for any other
    /// use, call [`for_log`](Self::for_log) first.
    pub fn set_horizon(&mut self, horizon: Horizon) {
        self.horizon_is_all = horizon == Horizon::All;
        self.declines_horizon = horizon == Horizon::None;
        self.settings.horizon = if let Horizon::Labels(labels) = horizon { labels } else { 0 };
    }

    /// The profile for one labeler of `log`, with [`Horizon::All`] replaced by its number.
    pub fn for_log(mut self, log: &mut Log) -> Result<Self> {
        if self.horizon_is_all {
            self.set_horizon(Horizon::Labels(horizon_of(log.census()?.to_label.iter().sum())));
        }
        Ok(self)
    }
}

/// The horizon for so many samples. A shorter one only makes the promise stronger.
pub(crate) fn horizon_of(samples: u64) -> u32 {
    u32::try_from(samples).unwrap_or(u32::MAX)
}
