//! Finding a sample's neighbours, which is where most of the time goes.

use super::{
    Nearest,
    neighbours::Neighbour,
    sieve::{BATCH, CUTS},
};
use crate::{
    Label,
    fixed::{self, Log2Q8, OCTAVE, ONE, q8},
};

/// What is added to every squared distance, in squared steps on every axis. Within these limits it is
/// half of what is usual, which smooths noisy classes, yet keeps the detail in a narrow range.
const LEAST_BLUR: u32 = 1;
const MOST_BLUR: u32 = 10;
/// The first search expects the nearest point at the usual squared distance. Relative to that, as
/// logs: the sieve's mesh, the bound on neighbours, and how near the nearest must be to end the search.
const MESH: i32 = q8(-0.7);
const BOUND: i32 = q8(3.77);
const CONTENT: i32 = q8(1.61);
/// The less work it would be to measure every point, the wider the mesh: by this power of the ratio
/// to `WORK`, which is the log of points times coordinates.
const THRIFT: i32 = q8(0.52);
const WORK: Log2Q8 = q8(12.5);
/// The second search expects it this much further away. The third looks everywhere.
const WIDEN: i32 = q8(1.48);
/// Each of the first answers moves a cut of the sieve, and after that one in so many does.
const RECUT_FIRST: usize = 4 * CUTS;
const RECUT_EVERY: usize = 16;

impl Nearest<'_> {
    /// Finds the neighbours of `point`. The sieve may lose one, which the promise does not mind.
    #[inline(never)]
    pub(super) fn search(&mut self, point: &[u8]) {
        let usual = self.state.judge.past.usual_distance();
        if self.general.is_some() {
            // Its unit is unknown, so the blur is set by what is usual.
            self.state.near.clear(u32::MAX, (root(usual).pow(2) >> 6).max(1));
            for index in 0..self.store.len() {
                let distance = self.distance(point, self.store.row(index));
                self.state.near.offer(distance.min(u32::MAX / 2), index);
            }
        } else {
            let blur = root(usual - OCTAVE).pow(2).clamp(LEAST_BLUR * ONE, MOST_BLUR * ONE);
            for expected in [usual, usual + WIDEN, 64 * OCTAVE] {
                self.sift(expected, blur);
                let nearest = self.state.near.as_slice().first();
                if nearest.is_some_and(|it| it.distance < root(expected + CONTENT).pow(2)) {
                    break;
                }
            }
        }
        self.state.near.trim();
    }

    /// Looks for neighbours as if the log of the nearest's squared distance were `expected`.
    #[inline(never)]
    fn sift(&mut self, expected: Log2Q8, blur: u32) {
        let Self { state, store, metric, sieve, .. } = self;
        let near = &mut state.near;
        near.clear(root(expected + BOUND).pow(2), blur);
        let len = store.len();
        // Apart from its coordinates, a point costs about as much as eight of them.
        let work = fixed::log2((len * (metric.lanes().len() + 8)) as u32);
        let radius = root(expected + MESH + fixed::scale(WORK - work, THRIFT)) as i32;
        for first in (0..len).step_by(BATCH) {
            let batch = sieve.sift(metric.lanes(), radius, first);
            for (word, &(mut left)) in batch.iter().enumerate() {
                while left != 0 {
                    let index = first + 32 * word + left.trailing_zeros() as usize;
                    if index >= len {
                        return;
                    }
                    near.offer(metric.distance(store.row(index)), index);
                    left &= left - 1;
                }
            }
        }
    }

    /// The nearest stored point of this class.
    pub(super) fn friend(&self, point: &[u8], label: Label) -> Option<Neighbour> {
        let is_kin = |index: usize| self.store.mark(index).label() == label;
        let near = &self.state.near;
        near.as_slice().iter().copied().find(|it| is_kin(it.index())).or_else(|| {
            let kin = (0..self.store.len()).filter(|&index| is_kin(index)).map(|index| Neighbour {
                distance: near.blurred(self.distance(point, self.store.row(index))),
                index: index as u32,
            });
            kin.min_by_key(|neighbour| neighbour.distance)
        })
    }

    /// Moves the next cut, if that is due. `point` is the query.
    pub(super) fn tend_sieve(&mut self, point: &[u8]) {
        let turn = match usize::from(self.store.clock()) {
            clock @ ..RECUT_FIRST => clock,
            clock if clock % RECUT_EVERY == 0 => clock / RECUT_EVERY,
            _ => return,
        };
        let between = (point, self.state.near.stray());
        self.sieve.recut(turn % CUTS, self.metric.lanes(), between, &self.store);
    }
}

/// The distance whose square has this log, as far as 16 bits go.
fn root(log: Log2Q8) -> u32 {
    fixed::exp2(log / 2 - 16 * OCTAVE).min(u16::MAX.into())
}
