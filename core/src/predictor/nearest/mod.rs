//! A bounded memory of answered points, and a vote of the nearest.

mod judge;
mod logistic;
mod metric;
mod neighbours;
mod past;
mod search;
mod sieve;
mod store;

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut};

use self::{
    judge::{Judge, Note},
    metric::Metric,
    neighbours::{Neighbour, Neighbours},
    sieve::Sieve,
    store::Store,
};
use super::{Guess, Lesson, Predictor};
use crate::{
    ConfigError, Settings,
    arena::{Arena, WORD, pool_bytes},
    fixed::{self, q8},
    kernel::{Kernel, Kernels},
    snapshot::{CRC, Persist},
};

const LEAST_POINTS: usize = 8;
/// An answer that was guessed right is still stored if the memory is less than this full, if the log
/// of its novelty is above this, or if the log of its friend's distance over its foe's is.
const STORE_FILL: i32 = q8(0.34);
const STORE_NOVELTY: i32 = q8(2.24);
const STORE_DOUBT: i32 = q8(0.45);
/// A label that was given unasked has no known novelty, so it is stored until the memory is this full.
const GIVEN_FILL: i32 = q8(0.75);
/// Otherwise its friend moves this share of the way to it.
const DRIFT: i32 = q8(0.29);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    judge: Judge,
    /// The latest sample's neighbours.
    near: Neighbours,
    /// Whether nothing has changed since `near` was found.
    fresh: u16,
    kernel: u16,
}

/// A kernel that the metric cannot stand in for. Its distance is called through a pointer, so that
/// firmware with no kernels links none of their code.
#[derive(Clone, Copy)]
struct General<'m> {
    kernel: Kernel<'m>,
    distance: fn(&Kernel<'_>, &[u8], &[u8]) -> u32,
}

/// The predictor of [`Method::Nearest`](crate::Method::Nearest), made by
/// [`Auditor::nearest`](crate::Auditor::nearest).
///
/// It stores the answers that surprised it, learns a weight for each feature, and learns how far to
/// trust its neighbours against the recent past. At worst, a prediction passes over the stored points
/// three times, and a lesson five.
pub struct Nearest<'m> {
    /// In the lent memory, since building a large value would take several times its size in stack.
    state: &'m mut State,
    store: Store<'m>,
    metric: Metric<'m>,
    /// The sample before the present one.
    previous: &'m mut [u8],
    general: Option<General<'m>>,
    kernels: Kernels<'m>,
    adapts: bool,
    sieve: Sieve<'m>,
}

impl<'m> Nearest<'m> {
    pub(crate) fn new(
        settings: &Settings,
        kernels: Kernels<'m>,
        spent: usize,
        arena: &mut Arena<'m>,
    ) -> Result<Self, ConfigError> {
        settings.check_kernels(&kernels)?;
        let features = usize::from(settings.features);
        let padded = features + Store::SLACK;
        let slack = Store::SLACK + Sieve::SLACK + 2 * WORD;
        let fixed = spent
            + pool_bytes::<State>(1)
            + Metric::bytes(features)
            + pool_bytes::<u8>(padded)
            + slack;
        let point = Store::point_bytes(features) + Sieve::POINT_BYTES;
        let capacity = (settings.room(fixed, LEAST_POINTS * point)? / point).min(u16::MAX.into());
        let state: &mut State = arena.take_one()?;
        state.judge = Judge::new();
        let mut nearest = Self {
            state,
            store: Store::new(features, capacity, arena)?,
            metric: Metric::new(features, arena)?,
            previous: arena.take(padded)?,
            general: None,
            kernels,
            adapts: settings.adapt_weights,
            sieve: Sieve::new(capacity, arena)?,
        };
        if !kernels.is_empty() {
            nearest.use_kernel(0)?;
        }
        Ok(nearest)
    }

    /// Measures distance by this one of the kernels from now on. Every stored answer stays.
    ///
    /// A weighted Euclidean kernel sets the weights, which go on adapting if the settings say so.
    /// Any other is used as it is, on every stored point, and is many times slower.
    pub fn use_kernel(&mut self, index: usize) -> Result<(), ConfigError> {
        let kernel = self.kernels.get(index).ok_or(ConfigError::NO_SUCH_KERNEL)?;
        self.metric.set_weights(|axis| kernel.axis_weight(axis));
        (self.state.kernel, self.state.fresh) = (index as u16, 0);
        self.look_up_kernel();
        Ok(())
    }

    /// The index of the kernel in use.
    pub fn kernel(&self) -> usize {
        self.state.kernel.into()
    }

    /// A feature's weight in the squared distance, the largest being 65535.
    pub fn weight(&self, feature: usize) -> u16 {
        self.metric.weight(feature)
    }

    /// How many points are stored, and how many can be.
    pub fn occupancy(&self) -> (usize, usize) {
        (self.store.len(), self.store.capacity())
    }

    fn look_up_kernel(&mut self) {
        let kernel = self.kernels.get(self.kernel()).filter(|it| !it.is_weighted_euclidean());
        self.general =
            kernel.map(|kernel| General { kernel, distance: |it, a, b| it.distance(a, b) });
    }

    /// The distance to the start of `row` from `point`, at which the metric must be aimed.
    fn distance(&self, point: &[u8], row: &[u8]) -> u32 {
        match &self.general {
            Some(General { kernel, distance }) => {
                distance(kernel, point, row.get(..point.len()).unwrap_or_default())
            }
            None => self.metric.distance(row),
        }
    }

    /// Moves a stored point a `share` of the way to `point`, in 256ths.
    fn shift(&mut self, index: usize, point: &[u8], share: i32) {
        for (stored, &x) in self.store.row_mut(index).iter_mut().zip(point) {
            let shift = ((i32::from(x) - i32::from(*stored)) * share + 128) >> 8;
            *stored = (i32::from(*stored) + shift) as u8;
        }
    }
}

impl Predictor for Nearest<'_> {
    const NOTE_BYTES: u8 = size_of::<Note>() as u8;

    fn predict(&mut self, point: &[u8]) -> Option<Guess> {
        self.metric.aim(point);
        self.search(point);
        let step = self.distance(point, self.previous);
        self.previous.iter_mut().zip(point).for_each(|(previous, &x)| *previous = x);
        self.state.fresh = 1;
        self.store.touch(self.state.near.as_slice().first()?.index());
        self.state.judge.decide(&self.state.near, step, &self.store)
    }

    fn write_note(&self, note: &mut [u8]) {
        if let Ok(note) = bytemuck::try_from_bytes_mut(note) {
            *note = self.state.judge.note();
        }
    }

    fn learn(&mut self, lesson: &Lesson<'_>) {
        let Lesson { point, label, .. } = *lesson;
        let novelty = self.state.judge.learn(lesson);
        self.metric.aim(point);
        if lesson.age != Some(0) || self.state.fresh == 0 {
            self.search(point);
        }
        self.state.fresh = 0;
        self.store.tick();

        let friend = self.friend(point, label);
        let near = self.state.near.as_slice();
        let foe = near.iter().copied().find(|it| self.store.mark(it.index()).label() != label);
        near.first().into_iter().for_each(|nearest| self.store.grade(nearest.index(), label));
        let guess = lesson.guess.or_else(|| Some(self.store.mark(near.first()?.index()).label()));
        self.tend_sieve(point);

        let fill = if lesson.age.is_some() { STORE_FILL } else { GIVEN_FILL };
        let mut is_news = guess != Some(label)
            || novelty > STORE_NOVELTY
            || self.store.len() * 256 < self.store.capacity() * fill as usize;
        if let (Some(friend), Some(foe)) = (friend, foe) {
            is_news |= fixed::log2(friend.distance) - fixed::log2(foe.distance) > STORE_DOUBT;
            if self.adapts && self.general.is_none() {
                let side = |it: Neighbour| (self.store.row(it.index()), it.distance);
                self.metric.adapt(side(friend), side(foe));
            }
        }
        let (index, share) = match friend {
            Some(friend) if !is_news => (friend.index(), DRIFT),
            _ => (self.store.make_room(label), 256),
        };
        self.shift(index, point, share);
        self.sieve.place(index, self.store.row(index));
    }
}

impl Persist for Nearest<'_> {
    fn fingerprint(&self) -> u32 {
        CRC.checksum(self.kernels.as_bytes())
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(self.state));
        visit(self.previous);
        self.metric.parts(visit);
        self.store.parts(visit);
        self.sieve.parts(visit);
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(self.state));
        visit(self.previous);
        self.metric.parts_mut(visit);
        self.store.parts_mut(visit);
        self.sieve.parts_mut(visit);
        self.look_up_kernel();
    }
}

#[cfg(test)]
mod tests;
