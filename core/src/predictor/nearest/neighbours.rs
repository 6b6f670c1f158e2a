//! The few stored points that are nearest to a sample.

use bytemuck::{Pod, Zeroable};

use crate::fitted::fitted;

/// The most neighbours that vote.
pub(super) const MAX_NEIGHBOURS: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Neighbour {
    /// The squared distance, with the smoothing added.
    pub(super) distance: u32,
    pub(super) index: u32,
}

impl Neighbour {
    pub(super) fn index(&self) -> usize {
        usize::from(self.index as u16)
    }
}

/// The nearest points found, nearest first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Neighbours {
    list: [Neighbour; MAX_NEIGHBOURS],
    len: u32,
    /// No point beyond this distance is a neighbour.
    bound: u32,
    /// What is added to every distance, so that ratios of tiny ones mean something.
    smoothing: u32,
    /// The index of the latest point that was offered and was too far, or else all ones.
    false_positive: u32,
}

impl Neighbours {
    /// Forgets them all. Points at `bound` or beyond will be rejected.
    pub(super) fn clear(&mut self, bound: u32, smoothing: u32) {
        (self.len, self.bound, self.smoothing, self.false_positive) =
            (0, bound, smoothing, u32::MAX);
    }

    pub(super) fn as_slice(&self) -> &[Neighbour] {
        self.list.get(..self.len as usize).unwrap_or_default()
    }

    pub(super) fn bound(&self) -> u32 {
        self.bound
    }

    /// A point that passed the prefilter although it is far: the last rejected, or the last neighbour.
    pub(super) fn false_positive(&self) -> usize {
        let last = self.as_slice().last().map_or(0, Neighbour::index);
        if self.false_positive == u32::MAX { last } else { usize::from(self.false_positive as u16) }
    }

    pub(super) fn smoothed(&self, distance: u32) -> u32 {
        distance.saturating_add(self.smoothing)
    }

    /// Adds a point if it is within the bound.
    pub(super) fn offer(&mut self, distance: u32, index: usize) {
        let distance = self.smoothed(distance);
        if distance >= self.bound {
            self.false_positive = index as u32;
            return;
        }
        let len = (self.len as usize).min(MAX_NEIGHBOURS - 1) + 1;
        let Some([nearer @ .., last]) = self.list.get_mut(..len) else { return };
        let mut hole = last;
        for neighbour in nearer.iter_mut().rev().take_while(|other| other.distance > distance) {
            *hole = *neighbour;
            hole = neighbour;
        }
        *hole = Neighbour { distance, index: index as u32 };
        self.len = len as u32;
        if len == MAX_NEIGHBOURS {
            self.bound = self.list[MAX_NEIGHBOURS - 1].distance;
        }
    }

    /// Drops those that are much further than the nearest.
    pub(super) fn trim(&mut self) {
        let ratio = fitted!(VOTE_MAX_DISTANCE_RATIO) as u32;
        let reach = self.list[0].distance.min(u32::MAX / ratio) * ratio;
        self.bound = self.bound.min(reach.max(self.list[0].distance));
        while self.as_slice().last().is_some_and(|last| last.distance > self.bound) {
            self.len -= 1;
        }
    }
}
