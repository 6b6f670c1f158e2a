//! Finding a sample's neighbours, which is where most of the time goes.

use bytemuck::Zeroable;

use super::{
    Nearest,
    metric::DISTANCE_OVERHEAD,
    neighbours::{Neighbour, Neighbours},
    prefilter::{BATCH, CUTS},
};
use crate::{
    Label,
    fitted::fitted,
    fixed::{self, Log2Q8, OCTAVE, ONE},
};

/// The least that is added to every squared distance, in squared steps on every axis. Within its
/// limits that is half the usual one, which smooths noisy classes yet keeps a narrow range's detail.
const MIN_SMOOTHING: u32 = 1;
/// Each of the first answers moves a cut of the prefilter, and after that one in so many does.
const MOVE_CUT_FIRST: usize = 4 * CUTS;
const MOVE_CUT_EVERY: usize = 16;

impl Nearest<'_> {
    /// Finds the neighbours of `point`. The prefilter may miss one, which cannot affect the promise.
    #[inline(never)]
    pub(super) fn search(&mut self, point: &[u8]) {
        let usual = self.state.model.temporal.usual_distance();
        if let general @ Some(_) = self.general_kernel() {
            self.state.near.clear(u32::MAX, general_smoothing(usual));
            for index in 0..self.store.len() {
                let distance = self.distance(&general, point, self.store.row(index));
                self.state.near.offer(distance.min(u32::MAX / 2), index);
            }
        } else {
            let smoothing = weighted_smoothing(usual);
            // The nearest point is expected at its usual distance, then further, then anywhere.
            for &expected in &[usual, usual + fitted!(SEARCH_WIDENING), 64 * OCTAVE] {
                self.search_within(expected, smoothing);
                let nearest = self.state.near.as_slice().first();
                let near_enough = expected + fitted!(SEARCH_EARLY_EXIT);
                if nearest.is_some_and(|it| it.distance < root(near_enough).pow(2)) {
                    break;
                }
            }
        }
        self.state.near.trim();
    }

    /// The neighbours of `point` among all the stored points, found without changing anything.
    pub(super) fn scan(&self, point: &[u8]) -> Neighbours {
        let (general, usual) = (self.general_kernel(), self.state.model.temporal.usual_distance());
        let smoothing = if general.is_some() { general_smoothing } else { weighted_smoothing };
        let mut near = Neighbours::zeroed();
        near.clear(u32::MAX, smoothing(usual));
        for index in 0..self.store.len() {
            let distance = match general {
                Some(_) => self.distance(&general, point, self.store.row(index)).min(u32::MAX / 2),
                None => self.metric.distance_between(point, self.store.row(index)),
            };
            near.offer(distance, index);
        }
        near.trim();
        near
    }

    /// Looks for neighbours as if the log of the nearest's squared distance were `expected`.
    #[inline(never)]
    fn search_within(&mut self, expected: Log2Q8, smoothing: u32) {
        let Self { state, store, metric, prefilter, .. } = self;
        let near = &mut state.near;
        near.clear(root(expected + fitted!(SEARCH_BOUND)).pow(2), smoothing);
        let len = store.len();
        let work = fixed::log2((len * (metric.axes().len() + DISTANCE_OVERHEAD)) as u32);
        let widening =
            fixed::scale(fitted!(SEARCH_REFERENCE_WORK) - work, fitted!(SEARCH_RADIUS_EXPONENT));
        let radius = root(expected + fitted!(SEARCH_RADIUS) + widening) as i32;
        for first in (0..len).step_by(BATCH) {
            let batch = prefilter.candidates(metric.axes(), radius, first);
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
    pub(super) fn near_hit(&self, point: &[u8], label: Label) -> Option<Neighbour> {
        let has_label = |index: usize| self.store.info(index).label() == label;
        let near = &self.state.near;
        near.as_slice().iter().copied().find(|it| has_label(it.index())).or_else(|| {
            let general = self.general_kernel();
            let same_class =
                (0..self.store.len()).filter(|&index| has_label(index)).map(|index| Neighbour {
                    distance: near.smoothed(self.distance(&general, point, self.store.row(index))),
                    index: index as u32,
                });
            // `min_by_key` would hold the code of the distance twice.
            same_class.fold(None, |best: Option<Neighbour>, it| match best {
                Some(best) if best.distance <= it.distance => Some(best),
                _ => Some(it),
            })
        })
    }

    /// Moves the next cut, if that is due. `point` is the query.
    pub(super) fn update_prefilter(&mut self, point: &[u8]) {
        let turn = match usize::from(self.store.clock()) {
            clock @ ..MOVE_CUT_FIRST => clock,
            clock if clock % MOVE_CUT_EVERY == 0 => clock / MOVE_CUT_EVERY,
            _ => return,
        };
        let between = (point, self.state.near.false_positive());
        self.prefilter.move_cut(turn % CUTS, self.metric.axes(), between, &self.store);
    }
}

/// What is added to every squared distance, if the log of the nearest's is usually `usual`.
#[inline(always)]
fn weighted_smoothing(usual: Log2Q8) -> u32 {
    let most = fitted!(SEARCH_MAX_SMOOTHING) as u32 * ONE;
    root(usual - OCTAVE).pow(2).clamp(MIN_SMOOTHING * ONE, most)
}

/// The same under a general kernel, whose unit is unknown.
#[inline(always)]
fn general_smoothing(usual: Log2Q8) -> u32 {
    (root(usual).pow(2) >> 6).max(1)
}

/// The distance whose square has this log, as far as 16 bits go.
fn root(log: Log2Q8) -> u32 {
    fixed::exp2(log / 2 - 16 * OCTAVE).min(u16::MAX.into())
}
