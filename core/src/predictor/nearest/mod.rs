//! A nearest-neighbour classifier over a bounded store of answered points.

mod metric;
mod neighbours;
mod prefilter;
mod search;
mod store;
mod vote;

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut};

use self::{
    metric::Metric,
    neighbours::{Neighbour, Neighbours},
    prefilter::Prefilter,
    store::Store,
    vote::{Note, VoteModel},
};
use super::{BuiltIn, Guess, Lesson, Predictor, Risk};
use crate::{
    ConfigError, Label, Settings,
    arena::{Arena, WORD, pool_bytes},
    auditor::{self, Rules},
    code::KernelCode,
    fitted::fitted,
    fixed,
    kernel::{Kernel, Kernels},
    snapshot::{CRC, LayoutVersion, Persist},
};

const LEAST_POINTS: usize = 8;
/// Version 1 has the same bytes, but its vote model's weights were learnt for other temporal inputs.
const LAYOUT: LayoutVersion = LayoutVersion { library: 2, own: 0 };

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    model: VoteModel,
    /// The latest sample's neighbours.
    near: Neighbours,
    /// Whether nothing has changed since `near` was found.
    near_is_current: u16,
    kernel: u16,
}

/// A kernel that is not a weighted Euclidean distance. It is found and used through pointers, so that
/// firmware with no kernels links none of their code.
#[derive(Clone, Copy)]
struct GeneralKernel<'m> {
    kernel: Kernel<'m>,
    distance: fn(&Kernel<'_>, &[u8], &[u8]) -> u32,
}

/// Finds the kernel with an index anew at each use, since the labeler's value has no room to keep it.
type FindKernel = for<'k> fn(&Kernels<'k>, usize) -> Option<GeneralKernel<'k>>;

/// The predictor of [`Method::Nearest`](crate::Method::Nearest), made by
/// [`Auditor::nearest`](crate::Auditor::nearest).
///
/// It stores the answered points that it got wrong, that are novel or that lie near a class border.
/// It learns a weight for each feature, and how to weigh the neighbours' votes against the latest
/// answer. At worst, a prediction passes over the stored points three times, and learning
/// from an answer five.
pub struct Nearest<'m> {
    /// In the lent memory, since building a large value would take several times its size in stack.
    state: &'m mut State,
    store: Store<'m>,
    metric: Metric<'m>,
    /// The sample before the present one.
    previous: &'m mut [u8],
    /// Set once a kernel is in use.
    find_kernel: Option<FindKernel>,
    /// Whether that one is a [`GeneralKernel`].
    is_general: bool,
    kernels: Kernels<'m>,
    adapts: bool,
    prefilter: Prefilter<'m>,
}

impl<'m> BuiltIn<'m> for Nearest<'m> {
    fn new(
        settings: &Settings,
        kernels: Kernels<'m>,
        used_bytes: usize,
        arena: &mut Arena<'m>,
    ) -> Result<Self, ConfigError> {
        let features = usize::from(settings.features);
        let padded = features + Store::SLACK;
        let slack = Store::SLACK + Prefilter::SLACK + 2 * WORD;
        let fixed = used_bytes
            + pool_bytes::<State>(1)
            + Metric::bytes(features)
            + pool_bytes::<u8>(padded)
            + slack;
        let point = Store::point_bytes(features) + Prefilter::POINT_BYTES;
        let capacity = (settings.room(fixed, LEAST_POINTS * point)? / point).min(u16::MAX.into());
        let state: &mut State = arena.take_one()?;
        state.model = VoteModel::new();
        Ok(Self {
            state,
            store: Store::new(features, capacity, arena),
            metric: Metric::new(features, arena),
            previous: arena.take(padded),
            find_kernel: None,
            is_general: false,
            kernels,
            adapts: settings.adapt_weights,
            prefilter: Prefilter::new(capacity, arena)?,
        })
    }

    fn use_first_kernel(&mut self, code: &KernelCode) -> Result<(), ConfigError> {
        (code.nearest)(self, 0)
    }

    fn advisor(&self, rules: &Rules) -> &dyn auditor::Advisor {
        (rules.advisor_of)(self)
    }
}

impl<'m> Nearest<'m> {
    /// Measures distance by this one of the kernels from now on. Every stored answer stays.
    ///
    /// A weighted Euclidean kernel sets the weights, which go on adapting if the settings say so.
    /// Any other is used as it is, on every stored point, and is many times slower.
    pub fn use_kernel(&mut self, index: usize) -> Result<(), ConfigError> {
        let kernel = self.kernels.get(index).ok_or(ConfigError::NO_SUCH_KERNEL)?;
        self.metric.set_weights(|axis| kernel.axis_weight(axis));
        (self.state.kernel, self.state.near_is_current) = (index as u16, 0);
        self.find_kernel = Some(|kernels, index| {
            let kernel = kernels.get(index).filter(|it| !it.is_weighted_euclidean())?;
            Some(GeneralKernel { kernel, distance: |it, a, b| it.distance(a, b) })
        });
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

    /// One of the stored points, which are numbered from 0, and its class.
    pub fn stored_point(&self, index: usize) -> Option<(&[u8], Label)> {
        Some((self.store.point(index)?, self.store.info(index).label()))
    }

    /// The class that the neighbours of `point` vote for, unless nothing is stored yet. It changes
    /// nothing and takes no account of the samples before. It measures every stored point once.
    pub fn classify(&self, point: &[u8]) -> Option<Label> {
        vote::winner(&self.scan(point), &self.store)
    }

    fn look_up_kernel(&mut self) {
        let find = self.find_kernel;
        self.is_general = find.is_some_and(|find| find(&self.kernels, self.kernel()).is_some());
    }

    #[inline]
    fn general_kernel(&self) -> Option<GeneralKernel<'m>> {
        self.find_kernel.filter(|_| self.is_general)?(&self.kernels, self.kernel())
    }

    /// The distance to the start of `row` from `point`, which must be the metric's query.
    fn distance(&self, general: &Option<GeneralKernel<'_>>, point: &[u8], row: &[u8]) -> u32 {
        match general {
            Some(GeneralKernel { kernel, distance }) => {
                distance(kernel, point, row.get(..point.len()).unwrap_or_default())
            }
            None => self.metric.distance(row),
        }
    }

    /// Moves a stored point a `share` of the way to `point`, in 256ths.
    fn move_towards(&mut self, index: usize, point: &[u8], share: i32) {
        for (stored, &x) in self.store.row_mut(index).iter_mut().zip(point) {
            let shift = ((i32::from(x) - i32::from(*stored)) * share + 128) >> 8;
            *stored = (i32::from(*stored) + shift) as u8;
        }
    }
}

impl Predictor for Nearest<'_> {
    const NOTE_BYTES: u8 = size_of::<Note>() as u8;

    #[inline(never)] // Inlined, its frame would lie on the stack under the auditor's.
    fn predict(&mut self, point: &[u8]) -> Option<Guess> {
        self.metric.set_query(point);
        self.search(point);
        let general = self.general_kernel();
        let answered = self.store.row(self.state.model.answered_point.into());
        let distances = [&*self.previous, answered].map(|row| self.distance(&general, point, row));
        self.previous.iter_mut().zip(point).for_each(|(previous, &x)| *previous = x);
        self.state.near_is_current = 1;
        self.store.touch(self.state.near.as_slice().first()?.index());
        self.state.model.predict(&self.state.near, distances, &self.store)
    }

    fn write_note(&self, note: &mut [u8]) {
        if let Ok(note) = bytemuck::try_from_bytes_mut(note) {
            *note = self.state.model.note();
        }
    }

    fn squared_distance(&self, point: &[u8], other: &[u8]) -> u32 {
        let general = self.general_kernel();
        let rest = if general.is_none() { self.metric.distance_beyond_fours(other) } else { 0 };
        self.state.near.smoothed(self.distance(&general, point, other).wrapping_add(rest))
    }

    fn nearest_squared_distance(&self) -> Option<u32> {
        self.state.near.as_slice().first().map(|nearest| nearest.distance)
    }

    fn risk_of_class(&self, guess: Guess, class: Label) -> Risk {
        vote::risk_of_class(&self.state.near, &self.store, guess, class)
    }

    fn learn(&mut self, lesson: &Lesson<'_>) {
        let Lesson { point, label, .. } = *lesson;
        let (novelty, is_latest) = self.state.model.learn(lesson);
        self.metric.set_query(point);
        if lesson.age != Some(0) || self.state.near_is_current == 0 {
            self.search(point);
        }
        self.state.near_is_current = 0;
        self.store.tick();

        // As in Relief: the nearest stored point of the same class, and the nearest of another.
        let near_hit = self.near_hit(point, label);
        let near = self.state.near.as_slice();
        let near_miss =
            near.iter().copied().find(|it| self.store.info(it.index()).label() != label);
        near.first()
            .into_iter()
            .for_each(|nearest| self.store.update_weight(nearest.index(), label));
        let guess = lesson.guess.or_else(|| Some(self.store.info(near.first()?.index()).label()));
        self.update_prefilter(point);

        let fill =
            if lesson.age.is_some() { fitted!(STORE_FILL) } else { fitted!(STORE_FILL_TAUGHT) };
        let mut is_informative = guess != Some(label)
            || novelty > fitted!(STORE_NOVELTY)
            || self.store.len() * 256 < self.store.capacity() * fill as usize;
        if let (Some(near_hit), Some(near_miss)) = (near_hit, near_miss) {
            is_informative |= fixed::log2(near_hit.distance) - fixed::log2(near_miss.distance)
                > fitted!(STORE_MARGIN);
            if self.adapts && !self.is_general {
                let side = |it: Neighbour| (self.store.row(it.index()), it.distance);
                self.metric.adapt(side(near_hit), side(near_miss));
            }
        }
        let (index, share) = match near_hit {
            Some(near_hit) if !is_informative => (near_hit.index(), fitted!(STORE_LEARNING_RATE)),
            _ => (self.store.allocate(label), 256),
        };
        if is_latest {
            self.state.model.answered_point = index as u16;
        }
        self.move_towards(index, point, share);
        self.prefilter.place(index, self.store.row(index));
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
        self.prefilter.parts(visit);
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(self.state));
        visit(self.previous);
        self.metric.parts_mut(visit);
        self.store.parts_mut(visit);
        self.prefilter.parts_mut(visit);
        self.look_up_kernel();
    }

    fn layout_version(&self) -> LayoutVersion {
        LAYOUT
    }

    fn migrate(&mut self, from: LayoutVersion) {
        if from.library < LAYOUT.library {
            self.state.model.restart_temporal_weights();
        }
    }
}

#[cfg(test)]
mod tests;
