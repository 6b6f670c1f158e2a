//! A bounded memory of answered points, and a vote of the nearest.

mod judge;
mod logistic;
mod metric;
mod search;
mod store;

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut};

use self::{
    judge::{Judge, Note},
    metric::Metric,
    search::{Neighbour, Neighbours},
    store::{Quad, Store},
};
use super::{Guess, Lesson, Predictor};
use crate::{
    ConfigError, Label, Settings,
    arena::Arena,
    fixed::{self, ONE, q8},
    kernel::{Kernel, Kernels},
    snapshot::{CRC, Persist},
};

const LEAST_POINTS: usize = 8;
/// Squared distances below that of about two steps on every axis are noise.
const BLUR: i32 = q8(4.5);
/// The search starts within this log of the usual nearest distance, and widens if it finds too few.
const FIRST_REACH: i32 = q8(3.0);
const FIRST_FINDS: i32 = 2;
/// An answer that was guessed right is still stored until the memory is this full, or if it was
/// this novel. Otherwise the nearest point of its class moves this share of the way to it.
const EAGER_FILL: i32 = q8(0.28);
const EAGER_NOVELTY: i32 = q8(2.15);
const EAGER_RATIO: i32 = q8(1.3);
const DRIFT: i32 = q8(0.25);
/// How many of the nearest points are graded by each answer.
const GRADED: usize = 3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    judge: Judge,
    /// The latest sample's neighbours.
    near: Neighbours,
    /// Whether `near` and the metric's query still belong to the latest sample.
    fresh: u16,
    kernel: u16,
}

/// The predictor of [`Method::Nearest`](crate::Method::Nearest), made by
/// [`Auditor::nearest`](crate::Auditor::nearest).
///
/// It stores the answers that surprised it, learns a weight for each feature, and learns how far to
/// trust its neighbours against the recent past. A prediction passes over the stored points at most
/// twice, and a lesson at most three times.
pub struct Nearest<'m> {
    state: State,
    store: Store<'m>,
    metric: Metric<'m>,
    kernels: Kernels<'m>,
    adapts: bool,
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
        let quads = features.div_ceil(4);
        let point = Store::point_bytes(quads);
        let room = settings.room(spent + Metric::bytes(features), LEAST_POINTS * point)?;
        // An even number of points fills whole words.
        let capacity = (room / point).min(u16::MAX.into()) & !1;
        let mut nearest = Self {
            state: State { judge: Judge::new(), ..State::zeroed() },
            store: Store::new(quads, capacity, arena)?,
            metric: Metric::new(features, arena)?,
            kernels,
            adapts: settings.adapt_weights,
        };
        if !kernels.is_empty() {
            nearest.use_kernel(0)?;
        }
        Ok(nearest)
    }

    /// Measures distance by this one of the kernels from now on. Every stored answer stays.
    ///
    /// A weighted Euclidean kernel sets the weights, which go on adapting if the settings say so.
    /// Any other is used as it is, and is several times slower.
    pub fn use_kernel(&mut self, index: usize) -> Result<(), ConfigError> {
        let kernel = self.kernels.get(index).ok_or(ConfigError::NO_SUCH_KERNEL)?;
        self.metric.set_weights(|axis| kernel.axis_weight(axis));
        if !kernel.is_weighted_euclidean() {
            self.metric.straighten(&mut self.store);
        }
        (self.state.kernel, self.state.fresh) = (index as u16, 0);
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

    /// The kernel in use, unless the metric stands in for it.
    fn general_kernel(&self) -> Option<Kernel<'m>> {
        self.kernels.get(self.kernel()).filter(|kernel| !kernel.is_weighted_euclidean())
    }

    /// The distance to `row` from `point`, at which the metric must be aimed.
    fn distance(&self, kernel: Option<&Kernel<'_>>, point: &[u8], row: &[Quad]) -> u32 {
        match kernel {
            Some(kernel) => {
                let row = row.as_flattened().get(..point.len()).unwrap_or_default();
                kernel.distance(point, row).min(u32::MAX - 1)
            }
            None => self.metric.distance(row),
        }
    }

    fn search(&mut self, kernel: Option<&Kernel<'_>>, point: &[u8]) {
        self.metric.aim(point);
        let usual = self.state.judge.usual_distance();
        // 2^x, by way of a function that stops at 2¹².
        let power = |x: i32| (fixed::exp2(x - 20 * 256)).saturating_mul(1 << 4);
        if kernel.is_some() {
            // Its unit is unknown, so the blur is set by what is usual.
            let blur = usual.map_or(0, |usual| power(usual) >> 6).max(1);
            self.state.near = Neighbours::within(u32::MAX, blur);
            for index in 0..self.store.len() {
                let distance = self.distance(kernel, point, self.store.row(index));
                self.state.near.offer(distance, index);
            }
            return;
        }
        let (near, blur) = (&mut self.state.near, BLUR as u32 * (ONE >> 8));
        if let Some(usual) = usual {
            *near = Neighbours::within(power(usual + FIRST_REACH), blur);
            let start = near.bound();
            near.scan(&self.metric, self.store.quads());
            if near.bound() < start || near.iter().count() >= FIRST_FINDS as usize {
                return;
            }
        }
        *near = Neighbours::within(u32::MAX, blur);
        near.scan(&self.metric, self.store.quads());
    }

    /// The nearest stored point of this class, which the metric's query has.
    fn friend(&self, kernel: Option<&Kernel<'_>>, point: &[u8], label: Label) -> Option<Neighbour> {
        let near = self.state.near.iter();
        near.copied().find(|n| self.store.mark(n.index as usize).label() == label).or_else(|| {
            let kin =
                self.store.marks().iter().enumerate().filter(|(_, mark)| mark.label() == label);
            kin.map(|(index, _)| Neighbour {
                distance: self.distance(kernel, point, self.store.row(index)),
                index: index as u32,
            })
            .min_by_key(|neighbour| neighbour.distance)
        })
    }
}

impl Predictor for Nearest<'_> {
    const NOTE_BYTES: u8 = size_of::<Note>() as u8;

    fn predict(&mut self, point: &[u8]) -> Option<Guess> {
        let kernel = self.general_kernel();
        self.search(kernel.as_ref(), point);
        let step = self.distance(kernel.as_ref(), point, self.metric.previous());
        self.metric.set_previous(point);
        self.state.fresh = 1;
        self.store.touch(self.state.near.iter().next()?.index as usize);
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
        let kernel = self.general_kernel();
        if lesson.age != Some(0) || self.state.fresh == 0 {
            self.search(kernel.as_ref(), point);
        }
        self.state.fresh = 0;
        self.store.tick();

        let near = self.state.near;
        let friend = self.friend(kernel.as_ref(), point, label);
        let foe = near.iter().find(|n| self.store.mark(n.index as usize).label() != label);
        for neighbour in near.iter().take(GRADED) {
            self.store.grade(neighbour.index as usize, label);
        }
        if let (Some(friend), Some(foe), None, true) = (friend, foe, kernel, self.adapts) {
            let side = |n: &Neighbour| (self.store.row(n.index as usize), near.blurred(n.distance));
            self.metric.adapt(side(&friend), side(foe));
        }

        let outdone = |friend: &Neighbour| {
            foe.is_some_and(|foe| {
                (near.blurred(friend.distance) >> 8) / 4 * 256 / 4
                    > (near.blurred(foe.distance) >> 8) / 4 * EAGER_RATIO as u32 / 4
            })
        };
        let eager = lesson.guess.is_some_and(|guess| guess != label)
            || novelty > EAGER_NOVELTY
            || self.store.len() * 256 < self.store.capacity() * EAGER_FILL as usize;
        let coordinates = self.metric.arranged(point);
        match friend.filter(|friend| !eager && !outdone(friend)) {
            Some(friend) => {
                for (stored, x) in
                    self.store.row_mut(friend.index as usize).iter_mut().zip(coordinates)
                {
                    let shift = ((i32::from(x) - i32::from(*stored)) * DRIFT + 128) >> 8;
                    *stored = (i32::from(*stored) + shift) as u8;
                }
            }
            None => self
                .store
                .make_room(label)
                .iter_mut()
                .zip(coordinates)
                .for_each(|(slot, x)| *slot = x),
        }
        if kernel.is_none() {
            self.metric.survey(point, &mut self.store);
        }
    }
}

impl Persist for Nearest<'_> {
    fn fingerprint(&self) -> u32 {
        CRC.checksum(self.kernels.as_bytes())
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.state));
        self.metric.parts(visit);
        self.store.parts(visit);
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.state));
        self.metric.parts_mut(visit);
        self.store.parts_mut(visit);
    }
}
