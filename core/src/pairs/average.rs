//! The average over tasks.
//!
//! Each task's counts become fixed-point shares of its pairs, and those are summed. Integer sums do
//! not depend on their order, so neither does a merge.

use bytemuck::{Pod, Zeroable};

use super::{Counters, Sampling, Scale, Task};
use crate::bounds::Evidence;

/// A share of one.
pub(super) const WHOLE: u64 = 1 << 32;

/// Why counts could not be added. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum MergeError {
    /// The bytes are not counters, or are cut short or altered.
    #[error("these are not pair counters, or they are damaged")]
    Damaged,
    /// The bytes are in a later format.
    #[error("the counters are in format {0}, which needs a later version of askless")]
    Version(u8),
    /// The kernels, the scaling or the counter settings differ.
    #[error("the counters were made with another profile")]
    OtherProfile,
    /// [`across_tasks`](super::CounterSettings::across_tasks) is off.
    #[error("these counters hold one task only")]
    OneTask,
    /// The sums are full.
    #[error("counters hold at most 4294967294 tasks")]
    Full,
}

/// For one kernel and scale, the sum over tasks of the shares of pairs within that scale.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sums {
    pub(super) close: u64,
    pub(super) different: u64,
}

impl Sums {
    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            close: self.close.saturating_add(other.close),
            different: self.different.saturating_add(other.different),
        }
    }
}

/// The totals of some tasks.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Tasks {
    pub(super) points: u64,
    pub(super) count: u32,
    /// The fewest independent pairs that any of the tasks is worth; 0 if one gives no interval.
    pub(super) least_pairs: u32,
}

impl Tasks {
    pub(super) fn plus(self, other: Self) -> Self {
        match (self.count, other.count) {
            (0, _) => other,
            (_, 0) => self,
            _ => Self {
                points: self.points.saturating_add(other.points),
                count: self.count.saturating_add(other.count),
                least_pairs: self.least_pairs.min(other.least_pairs),
            },
        }
    }
}

/// The shares of pairs within one scale, averaged over tasks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Share {
    /// The scale λ.
    pub scale: Scale,
    /// The share of pairs closer than λ.
    pub close: f64,
    /// The share of pairs that are closer than λ and differ in label: the paper's Φ̂(λ).
    pub different: f64,
}

impl Counters<'_> {
    /// The tasks in the average: the earlier ones, and the current one if it has a pair.
    pub fn tasks(&self) -> u32 {
        self.all_tasks().count
    }

    /// The points recorded in all those tasks.
    pub fn all_points(&self) -> u64 {
        self.all_tasks().points
    }

    /// A kernel's curve, from the smallest scale to the largest. Every task has the same weight,
    /// and its shares are within 2⁻³¹ of the true ones.
    pub fn shares(&self, kernel: usize) -> impl Iterator<Item = Share> {
        let whole = WHOLE as f64 * f64::from(self.tasks().max(1));
        self.all_sums(kernel).map(move |(scale, sums)| Share {
            scale,
            close: sums.close as f64 / whole,
            different: sums.different as f64 / whole,
        })
    }

    /// What the [`shares`](Self::shares) are worth to an interval, if each task's points are
    /// independent draws.
    ///
    /// `None` if a labeler chose some points, the gap left out a pair, a reservoir overflowed or
    /// the counts had to be halved.
    pub fn evidence(&self) -> Option<Evidence> {
        let tasks = self.all_tasks();
        let pairs = u64::from(tasks.count) * u64::from(tasks.least_pairs);
        (pairs > 0).then(|| Evidence::all_pairs(pairs.saturating_mul(2)))
    }

    /// Adds the current task to the earlier ones and starts the next.
    pub fn end_task(&mut self) -> Result<(), MergeError> {
        self.make_room(self.current_task())?;
        let sums = core::mem::take(&mut self.sums);
        let shares = (0..self.kernels.len()).flat_map(|kernel| self.current_sums(kernel));
        sums.iter_mut().zip(shares).for_each(|(sum, (_, share))| *sum = sum.plus(share));
        self.sums = sums;
        self.state.earlier = self.all_tasks();
        self.state.task = Task::zeroed();
        self.bins.fill(Zeroable::zeroed());
        Ok(())
    }

    /// Adds all of `other`'s tasks, its current one included, to the earlier tasks of these
    /// counters. The order and grouping of merges make no difference.
    pub fn merge(&mut self, other: &Counters<'_>) -> Result<(), MergeError> {
        if other.identity != self.identity {
            return Err(MergeError::OtherProfile);
        }
        let sums = (0..other.kernels.len()).flat_map(|kernel| other.all_sums(kernel));
        self.add(other.all_tasks(), sums.map(|(_, sums)| sums))
    }

    pub(super) fn add(
        &mut self,
        tasks: Tasks,
        sums: impl Iterator<Item = Sums>,
    ) -> Result<(), MergeError> {
        self.make_room(tasks)?;
        self.state.earlier = self.state.earlier.plus(tasks);
        self.sums.iter_mut().zip(sums).for_each(|(sum, more)| *sum = sum.plus(more));
        Ok(())
    }

    /// A place stays free for the current task, so that no sum of shares passes 2⁶⁴.
    fn make_room(&self, more: Tasks) -> Result<(), MergeError> {
        if !self.settings.across_tasks {
            Err(MergeError::OneTask)
        } else if self.state.earlier.plus(more).count == u32::MAX {
            Err(MergeError::Full)
        } else {
            Ok(())
        }
    }

    fn current_task(&self) -> Tasks {
        let task = &self.state.task;
        // The pairs at each lag of a window fall into two sets of disjoint pairs.
        let independent = match self.sampling() {
            _ if task.skewed != 0 => 0,
            None => (task.points / 2) as u32,
            Some(Sampling::Window) => task.pairs / (2 * u32::from(self.settings.points)).max(1),
            Some(Sampling::Reservoir) => 0,
        };
        match task.pairs {
            0 => Tasks::zeroed(),
            _ => Tasks { points: task.points, count: 1, least_pairs: independent },
        }
    }

    pub(super) fn all_tasks(&self) -> Tasks {
        self.state.earlier.plus(self.current_task())
    }

    fn current_sums(&self, kernel: usize) -> impl Iterator<Item = (Scale, Sums)> {
        // One division serves every bin. Rounding up keeps a single pair from vanishing.
        let pairs = self.pairs();
        let reciprocal = (1u64 << 63).checked_div(pairs.into()).unwrap_or(0);
        let share = move |count: u32| (u64::from(count.min(pairs)) * reciprocal).div_ceil(1 << 31);
        self.counts(kernel).map(move |count| {
            (count.scale, Sums { close: share(count.close), different: share(count.different) })
        })
    }

    pub(super) fn all_sums(&self, kernel: usize) -> impl Iterator<Item = (Scale, Sums)> {
        let earlier = self.sums.chunks_exact(self.settings.row()).nth(kernel).unwrap_or_default();
        self.current_sums(kernel).enumerate().map(move |(index, (scale, sums))| {
            (scale, earlier.get(index).map_or(sums, |&earlier| sums.plus(earlier)))
        })
    }
}
