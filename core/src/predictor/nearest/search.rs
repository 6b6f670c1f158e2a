//! Finding a sample's nearest stored points. This is where nearly all the time goes.

use bytemuck::{Pod, Zeroable};

use super::{
    metric::{Metric, quad_distance},
    store::Quad,
};

/// The most neighbours that vote.
pub(super) const VOTERS: usize = 6;
/// A point whose squared distance is more than this many times the nearest's has no vote.
const REACH: u32 = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Neighbour {
    /// The squared distance.
    pub(super) distance: u32,
    pub(super) index: u32,
}

/// The nearest points found, nearest first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Neighbours {
    list: [Neighbour; VOTERS],
    /// No point at this distance or beyond is a neighbour.
    bound: u32,
    /// What counts as no distance at all: a few steps of a coordinate.
    blur: u32,
}

impl Neighbours {
    /// None yet, and none to be had from `bound` on.
    pub(super) fn within(bound: u32, blur: u32) -> Self {
        Self { list: [Neighbour { distance: u32::MAX, index: 0 }; VOTERS], bound, blur }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Neighbour> {
        let limit = self.bound.min(u32::MAX - 1);
        self.list.iter().take_while(move |neighbour| neighbour.distance <= limit)
    }

    pub(super) fn bound(&self) -> u32 {
        self.bound
    }

    /// A distance with the blur added, so that ratios of tiny ones mean something.
    pub(super) fn blurred(&self, distance: u32) -> u32 {
        distance.saturating_add(self.blur)
    }

    /// Takes a point in if it is within the bound.
    #[inline(never)]
    pub(super) fn offer(&mut self, distance: u32, index: usize) {
        if distance >= self.bound {
            return;
        }
        let [nearer @ .., last] = &mut self.list;
        let mut hole = last;
        for neighbour in nearer.iter_mut().rev().take_while(|other| other.distance > distance) {
            *hole = *neighbour;
            hole = neighbour;
        }
        *hole = Neighbour { distance, index: index as u32 };
        let [nearest, .., furthest] = self.list;
        let reach = self.blurred(nearest.distance).min(u32::MAX / REACH) * REACH;
        self.bound = self.bound.min(furthest.distance).min(reach);
    }

    /// Offers each of `rows` that may be near the metric's query.
    ///
    /// A row is dropped as soon as its distance passes the bound, or if its first four columns alone
    /// make that all but certain. The rare neighbour lost that way costs a question at most.
    #[inline(never)]
    pub(super) fn scan(&mut self, metric: &Metric<'_>, rows: &[Quad]) {
        let Some((&head, tail)) = metric.lanes().split_first() else { return };
        let share = metric.head_share();
        let head_bound = |bound: u32| (bound >> 8) * share + 255;
        let mut limit = head_bound(self.bound);
        'rows: for (index, row) in rows.chunks_exact(tail.len() + 1).enumerate() {
            let Some((first, rest)) = row.split_first() else { return };
            let mut distance = quad_distance(&head, first);
            if distance > limit {
                continue;
            }
            for (lanes, quad) in tail.iter().zip(rest) {
                distance = distance.wrapping_add(quad_distance(lanes, quad));
                if distance >= self.bound {
                    continue 'rows;
                }
            }
            self.offer(distance, index);
            limit = head_bound(self.bound);
        }
    }
}
