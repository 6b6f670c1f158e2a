//! What defines a set of counters, and the memory that it takes.

use super::{Bin, PairStore, Rule, Scale, Sums};
use crate::{
    ConfigError,
    arena::{WORD, pool_bytes},
};

/// Which points stay once the store is full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Sampling {
    /// The latest. For independent samples the shares converge and have an interval; in a stream
    /// ordered by time they describe only pairs that are near in time.
    Window,
    /// A uniform sample, whose pairs are weighted. The shares are unbiased in any order, but they
    /// do not converge.
    Reservoir,
}

/// The settings of [`Counters`](super::Counters).
///
/// ```
/// use askless_core::pairs::CounterSettings;
///
/// // Eight kernels over twelve features.
/// assert_eq!(CounterSettings::new().words(8, 12) * 8, 2024);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct CounterSettings {
    /// How many points are stored. The counts are exact while a task's points fit.
    pub points: u16,
    /// How many scales each kernel has, from its diameter down, four to each halving of λ.
    pub scales: u8,
    /// Which points stay once the store is full.
    pub sampling: Sampling,
    /// Pairs fewer than this many samples apart are left out, as overlapping windows are alike
    /// under any kernel.
    pub gap: u32,
    /// Whether to keep sums over earlier tasks, which ending a task and merging need. They take 16
    /// bytes for each kernel and scale.
    pub across_tasks: bool,
    /// How a [`Pipeline`](crate::pipeline::Pipeline) chooses its kernel.
    pub rule: Rule,
}

impl CounterSettings {
    /// The most scales: enough to reach from any kernel's diameter to one step of a coordinate.
    pub const MAX_SCALES: u8 = 96;

    /// A window of 56 points and 20 scales for one task, with no gap, choosing by equal share.
    pub const fn new() -> Self {
        Self {
            points: 56,
            scales: 20,
            sampling: Sampling::Window,
            gap: 0,
            across_tasks: false,
            rule: Rule::EqualShare,
        }
    }

    /// The words of memory for counters of `kernels` kernels over `features` features.
    pub const fn words(&self, kernels: usize, features: usize) -> usize {
        pool_bytes::<Scale>(kernels) / WORD
            + pool_bytes::<Bin>(self.bins(kernels)) / WORD
            + pool_bytes::<Sums>(self.sums(kernels)) / WORD
            + PairStore::words(self, features)
    }

    /// Checks that each setting is within its range.
    pub const fn check(&self) -> Result<(), ConfigError> {
        if self.points == 0 {
            Err(ConfigError::Invalid("pair counters must store at least one point"))
        } else if self.scales < 2 || self.scales > Self::MAX_SCALES {
            Err(ConfigError::Invalid("pair counters need from 2 to 96 scales"))
        } else if self.gap > i32::MAX as u32 {
            Err(ConfigError::Invalid("the gap must be below 2147483648 samples"))
        } else {
            self.rule.check()
        }
    }

    /// The bins of one kernel. Never 0, which spares slicing a panic.
    pub(super) const fn row(&self) -> usize {
        if self.scales == 0 { 1 } else { self.scales as usize }
    }

    pub(super) const fn bins(&self, kernels: usize) -> usize {
        kernels.saturating_mul(self.row())
    }

    pub(super) const fn sums(&self, kernels: usize) -> usize {
        if self.across_tasks { self.bins(kernels) } else { 0 }
    }
}

impl Default for CounterSettings {
    fn default() -> Self {
        Self::new()
    }
}
