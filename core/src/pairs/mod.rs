//! Probabilistic Lipschitzness, counted as labelled points arrive, and the choice of a kernel.
//!
//! Pentina and Ben-David (*Multi-task Kernel Learning Based on Probabilistic Lipschitzness*) judge
//! a kernel by Φ(λ): the share of a task's pairs that lie closer than λ and carry different labels,
//! averaged over tasks. [`Counters`] keeps that share for each candidate kernel at each scale.
//!
//! ```
//! use askless_core::kernel::{Family, KernelWriter, Part};
//! use askless_core::pairs::{CounterSettings, Counters, Rule};
//! use askless_core::Label;
//!
//! let mut bytes = [0; 32];
//! let mut writer = KernelWriter::new(&mut bytes, 2);
//! writer.push(&[Part::new(Family::Linear, &[1.0, 0.0])])?;
//! writer.push(&[Part::new(Family::Linear, &[0.0, 1.0])])?;
//!
//! const SETTINGS: CounterSettings = CounterSettings::new();
//! let mut memory = [0; SETTINGS.words(2, 2)];
//! let mut counters = Counters::new(&SETTINGS, writer.finish()?, 0, &mut memory, 1)?;
//! for time in 0..40u8 {
//!     let point = [time.wrapping_mul(101), time.wrapping_mul(59)];
//!     counters.record(&point, Label::new(point[1] / 128), time.into())?;
//! }
//! // The label depends on the second feature alone.
//! assert_eq!(counters.choose(Rule::EqualShare, None), Some(1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod average;
mod choose;
mod encode;
mod scale;
mod settings;
mod store;

use bytemuck::{Pod, Zeroable};

pub use average::{MergeError, Share};
pub use choose::Rule;
pub use scale::Scale;
pub use settings::{CounterSettings, Sampling};

use crate::{
    ConfigError, InputError, Label,
    arena::{Arena, WORD},
    kernel::Kernels,
};
use average::{Sums, Tasks};
use store::PairStore;

/// The fraction bits of a pair's weight before it is rounded at random.
const WEIGHT_BITS: u32 = 20;

/// The pairs that lie within one scale and not within the next smaller one.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Bin {
    close: u32,
    different: u32,
}

/// The totals of the current task.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Task {
    points: u64,
    /// The weight of all pairs compared. No kernel's bins add up to more.
    pairs: u32,
    /// How often the counts were halved to make room. Later pairs weigh as much less.
    halvings: u16,
    /// Whether the pairs are other than a blind sample, so that no interval holds.
    skewed: u16,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct CounterState {
    task: Task,
    earlier: Tasks,
    random: u64,
}

/// The current task's pairs within one scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Count {
    /// The scale λ.
    pub scale: Scale,
    /// The pairs closer than λ.
    pub close: u32,
    /// Those of them whose labels differ.
    pub different: u32,
}

/// Counts of close pairs for a list of kernels, in fixed memory.
#[derive(Debug)]
pub struct Counters<'m> {
    settings: CounterSettings,
    kernels: Kernels<'m>,
    /// Stands for everything that gives the counts their meaning.
    identity: u32,
    state: CounterState,
    /// For each kernel the largest scale, which no pair reaches.
    tops: &'m [Scale],
    /// For each kernel a bin for each scale, the smallest first.
    bins: &'m mut [Bin],
    /// The sums over earlier tasks, laid out as `bins`. Empty unless the settings ask for them.
    sums: &'m mut [Sums],
    store: PairStore<'m>,
}

impl<'m> Counters<'m> {
    /// Empty counters in [`CounterSettings::words`] of memory.
    ///
    /// `scaling` stands for the way in which samples become points: counters merge only if it is
    /// the same. A [`Pipeline`](crate::pipeline::Pipeline) derives it from its ranges and window.
    pub fn new(
        settings: &CounterSettings,
        kernels: Kernels<'m>,
        scaling: u32,
        memory: &'m mut [u64],
        seed: u64,
    ) -> Result<Self, ConfigError> {
        settings.check()?;
        if kernels.is_empty() {
            return Err(ConfigError::Invalid("pair counters need at least one kernel"));
        }
        let words = settings.words(kernels.len(), kernels.features());
        let mut arena = Arena::new(memory, words * WORD)?;
        let tops: &mut [Scale] = arena.take(kernels.len());
        for (top, kernel) in tops.iter_mut().zip(kernels.iter()) {
            *top = Scale::above(kernel.squared_diameter());
        }
        Ok(Self {
            settings: *settings,
            kernels,
            identity: encode::identity(settings, kernels, scaling),
            state: CounterState { random: seed, ..CounterState::zeroed() },
            tops,
            bins: arena.take(settings.bins(kernels.len())),
            sums: arena.take(settings.sums(kernels.len())),
            store: PairStore::new(settings, kernels.features(), &mut arena),
        })
    }

    /// The settings that the counters were made with.
    pub const fn settings(&self) -> &CounterSettings {
        &self.settings
    }

    /// The candidate kernels.
    pub const fn kernels(&self) -> Kernels<'m> {
        self.kernels
    }

    /// Counts the pairs of a point, picked without regard to its label or place, with the stored
    /// points. `time` is its sample's number, and matters only for the gap.
    ///
    /// The work is one distance for each kernel and stored point. An error changes nothing.
    pub fn record(&mut self, point: &[u8], label: Label, time: u64) -> Result<(), InputError> {
        InputError::check_width(self.kernels.features(), point.len())?;
        let seen = self.state.task.points;
        let held = self.held();
        let weight = self.weight(held);
        let partners = || self.store.partners(held.into(), time);
        let compared = partners().count() as u32;
        let rows = self.bins.chunks_exact_mut(self.settings.row());
        for ((kernel, top), bins) in self.kernels.iter().zip(self.tops).zip(rows) {
            let smallest = top.smaller(bins.len() - 1);
            for (other, other_label) in partners() {
                let index = Scale::around(&kernel, point, other).steps_above(smallest);
                if let Some(bin) = bins.get_mut(index) {
                    bin.close = bin.close.saturating_add(weight);
                    let different = if other_label == label { 0 } else { weight };
                    bin.different = bin.different.saturating_add(different);
                }
            }
        }
        let task = &mut self.state.task;
        task.pairs = task.pairs.saturating_add(weight.saturating_mul(compared));
        task.skewed |= u16::from(compared < held.into());
        task.points = seen.saturating_add(1);

        // A reservoir's draw often falls beyond the store, and then the point is dropped.
        let capacity = u64::from(self.settings.points.max(1));
        let slot = match self.settings.sampling {
            Sampling::Reservoir if seen >= capacity => self.draw() % seen.saturating_add(1).max(1),
            _ => seen % capacity,
        };
        if slot < capacity {
            self.store.put(slot as usize, point, label, time);
        }
        Ok(())
    }

    /// As [`record`](Self::record), for a point that a labeler chose to ask about. Such points
    /// crowd the borders between classes: they can rank kernels, but give no interval.
    pub fn record_answer(
        &mut self,
        point: &[u8],
        label: Label,
        time: u64,
    ) -> Result<(), InputError> {
        self.record(point, label, time)?;
        self.state.task.skewed = 1;
        Ok(())
    }

    /// The points recorded in the current task.
    pub const fn points(&self) -> u64 {
        self.state.task.points
    }

    /// The pairs compared in the current task: what its [`counts`](Self::counts) are shares of.
    pub const fn pairs(&self) -> u32 {
        self.state.task.pairs
    }

    /// `None` while the current task's counts are exact, and then how its pairs are sampled.
    pub fn sampling(&self) -> Option<Sampling> {
        // The point that finds the store full still meets every earlier one.
        (self.points() > u64::from(self.settings.points) + 1).then_some(self.settings.sampling)
    }

    /// The current task's counts for a kernel, from the smallest scale to the largest.
    pub fn counts(&self, kernel: usize) -> impl Iterator<Item = Count> {
        let bins = self.bins.chunks_exact(self.settings.row()).nth(kernel).unwrap_or_default();
        let top = self.tops.get(kernel).copied().unwrap_or(Scale::ONE);
        let (mut close, mut different) = (0u32, 0u32);
        bins.iter().zip((0..bins.len()).rev()).map(move |(bin, steps)| {
            close = close.saturating_add(bin.close);
            different = different.saturating_add(bin.different);
            Count { scale: top.smaller(steps), close, different }
        })
    }

    fn held(&self) -> u16 {
        self.points().min(self.settings.points.into()) as u16
    }

    /// The weight of each of the next point's `held` pairs, after making room for them.
    fn weight(&mut self, held: u16) -> u32 {
        // A point of the reservoir stands for `seen / held` of those that came before.
        let seen = self.points().min(1 << (63 - WEIGHT_BITS));
        let exact = match self.settings.sampling {
            Sampling::Reservoir => (seen << WEIGHT_BITS).checked_div(held.into()).unwrap_or(0),
            Sampling::Window => 1 << WEIGHT_BITS,
        };
        let dither = self.draw() >> (64 - WEIGHT_BITS);
        loop {
            let task = &mut self.state.task;
            let weight = (exact.unbounded_shr(task.halvings.into()) + dither) >> WEIGHT_BITS;
            if weight * u64::from(held) <= u64::from(u32::MAX - task.pairs) {
                return weight as u32;
            }
            task.halvings = task.halvings.saturating_add(1);
            task.pairs /= 2;
            task.skewed = 1;
            for bin in self.bins.iter_mut() {
                *bin = Bin { close: bin.close / 2, different: bin.different / 2 };
            }
        }
    }

    /// SplitMix64, whose whole state is a word that a snapshot can hold.
    fn draw(&mut self) -> u64 {
        self.state.random = self.state.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut z = self.state.random;
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{Family, KernelWriter, Part};

    /// Alternating labels on one spot: about half of all pairs differ, however they are sampled.
    fn soak(sampling: Sampling, start: impl FnOnce(&mut Counters<'_>)) -> (f64, u16) {
        let mut bytes = [0; 7];
        let mut writer = KernelWriter::new(&mut bytes, 1);
        writer.push(&[Part::new(Family::Linear, &[1.0])]).unwrap();
        let settings = CounterSettings { sampling, ..CounterSettings::new() };
        let mut memory = [0; 64];
        let mut counters =
            Counters::new(&settings, writer.finish().unwrap(), 0, &mut memory, 5).unwrap();
        let feed = |counters: &mut Counters<'_>, points| {
            (0..points).for_each(|i| counters.record(&[9], Label::new(i as u8 % 2), i).unwrap());
        };
        feed(&mut counters, 100);
        start(&mut counters);
        feed(&mut counters, 200_000);
        let all = counters.counts(0).last().unwrap();
        assert!(all.close <= counters.pairs() && all.close > u32::MAX / 4);
        assert_eq!(counters.evidence(), None);
        (f64::from(all.different) / f64::from(counters.pairs()), counters.state.task.halvings)
    }

    #[test]
    fn counts_near_their_limit_are_halved_and_keep_their_shares() {
        let (share, halvings) = soak(Sampling::Window, |counters| {
            counters.state.task.pairs = u32::MAX - 1000;
            counters.bins[0] = Bin { close: u32::MAX - 1000, different: u32::MAX / 2 };
        });
        assert!((share - 0.5).abs() < 1e-3 && halvings == 1, "{share} {halvings}");
    }

    #[test]
    fn a_reservoir_outlives_its_counts() {
        for points in [100, 1 << 40, u64::MAX - 5] {
            let (share, halvings) =
                soak(Sampling::Reservoir, |counters| counters.state.task.points = points);
            assert!((share - 0.5).abs() < 1e-2 && halvings > 1, "{share} {halvings}");
        }
    }
}
