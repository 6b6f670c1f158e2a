//! The labelled points that a new point is paired with.

use super::CounterSettings;
use crate::{
    Label,
    arena::{Arena, WORD, pool_bytes},
};

#[derive(Debug)]
pub(super) struct PairStore<'m> {
    /// For each point its label and then its coordinates.
    pub(super) records: &'m mut [u8],
    /// The low bits of each point's time. Empty if there is no gap to keep.
    pub(super) times: &'m mut [u32],
    features: u16,
    gap: u32,
}

impl<'m> PairStore<'m> {
    const fn lengths(settings: &CounterSettings, features: usize) -> (usize, usize) {
        let points = settings.points as usize;
        let times = if settings.gap == 0 { 0 } else { points };
        (points.saturating_mul(features.saturating_add(1)), times)
    }

    pub(super) const fn words(settings: &CounterSettings, features: usize) -> usize {
        let (records, times) = Self::lengths(settings, features);
        pool_bytes::<u8>(records) / WORD + pool_bytes::<u32>(times) / WORD
    }

    pub(super) fn new(settings: &CounterSettings, features: usize, arena: &mut Arena<'m>) -> Self {
        let (records, times) = Self::lengths(settings, features);
        let (records, times) = (arena.take(records), arena.take(times));
        Self { records, times, features: features as u16, gap: settings.gap }
    }

    /// Those of the first `held` points that lie at least the gap away from `time`.
    pub(super) fn partners(&self, held: usize, time: u64) -> impl Iterator<Item = (&[u8], Label)> {
        let records = self.records.chunks_exact(usize::from(self.features) + 1).take(held);
        records.enumerate().filter_map(move |(slot, record)| {
            let apart = |&then: &u32| ((time as u32).wrapping_sub(then) as i32).unsigned_abs();
            let (&label, point) = record.split_first()?;
            let far_enough = self.times.get(slot).is_none_or(|then| apart(then) >= self.gap);
            far_enough.then_some((point, Label::new(label)))
        })
    }

    pub(super) fn put(&mut self, slot: usize, point: &[u8], label: Label, time: u64) {
        let mut records = self.records.chunks_exact_mut(usize::from(self.features) + 1);
        if let Some([stored_label, stored @ ..]) = records.nth(slot) {
            *stored_label = label.get();
            stored.iter_mut().zip(point).for_each(|(stored, &new)| *stored = new);
        }
        if let Some(stored) = self.times.get_mut(slot) {
            *stored = time as u32;
        }
    }
}
