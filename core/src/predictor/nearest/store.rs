//! The stored points, and which of them to evict.

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, must_cast_slice, must_cast_slice_mut};

use crate::{
    Label,
    arena::Arena,
    fitted::fitted,
    fixed::{Log2Q8, scale},
};

/// How many points are considered for each eviction.
const EVICTION_WINDOW: usize = 32;
/// The bits of a [`Log2Q8`] that are dropped from a stored vote weight.
const DROPPED_BITS: u32 = 4;

/// What is known of a stored point.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PointInfo {
    label: u8,
    log_weight: i8,
    /// The clock when it was last a sample's nearest point.
    used: u16,
}

impl PointInfo {
    pub(super) fn label(self) -> Label {
        Label::new(self.label)
    }

    /// The log of the weight of its vote.
    pub(super) fn log_weight(self) -> Log2Q8 {
        Log2Q8::from(self.log_weight) << DROPPED_BITS
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    len: u16,
    /// Counts answers, and wraps.
    clock: u16,
    /// Where the next eviction starts to look.
    cursor: u16,
}

pub(super) struct Store<'m> {
    state: State,
    /// Row after row, and then [`SLACK`](Self::SLACK).
    rows: &'m mut [u8],
    infos: &'m mut [PointInfo],
    width: u16,
}

impl<'m> Store<'m> {
    /// The bytes after the last row, so that any row can be read four coordinates at a time.
    pub(super) const SLACK: usize = 3;

    /// The bytes that each point takes.
    pub(super) const fn point_bytes(features: usize) -> usize {
        features + size_of::<PointInfo>()
    }

    pub(super) fn new(features: usize, capacity: usize, arena: &mut Arena<'m>) -> Self {
        Self {
            state: State::zeroed(),
            rows: arena.take(capacity * features + Self::SLACK),
            infos: arena.take(capacity),
            width: features as u16,
        }
    }

    pub(super) fn len(&self) -> usize {
        usize::from(self.state.len).min(self.capacity())
    }

    pub(super) fn capacity(&self) -> usize {
        self.infos.len()
    }

    pub(super) fn clock(&self) -> u16 {
        self.state.clock
    }

    pub(super) fn tick(&mut self) {
        self.state.clock = self.state.clock.wrapping_add(1);
    }

    pub(super) fn info(&self, index: usize) -> PointInfo {
        self.infos.get(index).copied().unwrap_or(PointInfo::zeroed())
    }

    /// The coordinates of this point, followed by those of all later ones.
    pub(super) fn row(&self, index: usize) -> &[u8] {
        self.rows.get(index * usize::from(self.width)..).unwrap_or_default()
    }

    /// The coordinates of this point alone, if it is stored.
    pub(super) fn point(&self, index: usize) -> Option<&[u8]> {
        (index < self.len()).then(|| self.row(index).get(..self.width.into()))?
    }

    /// The same as [`row`](Self::row), to change.
    pub(super) fn row_mut(&mut self, index: usize) -> &mut [u8] {
        self.rows.get_mut(index * usize::from(self.width)..).unwrap_or_default()
    }

    pub(super) fn touch(&mut self, index: usize) {
        if let Some(info) = self.infos.get_mut(index) {
            info.used = self.state.clock;
        }
    }

    /// Raises this point's vote weight if it has the class `label`, and otherwise lowers it.
    pub(super) fn update_weight(&mut self, index: usize, label: Label) {
        if let Some(info) = self.infos.get_mut(index) {
            let limit = if info.label() == label {
                fitted!(POINT_WEIGHT_MAX)
            } else {
                fitted!(POINT_WEIGHT_MIN)
            };
            let log_weight = info.log_weight()
                + scale(limit - info.log_weight(), fitted!(POINT_WEIGHT_LEARNING_RATE));
            info.log_weight = ((log_weight + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS) as i8;
        }
    }

    /// The index for a new point of this class. If none is free, the least useful point is evicted.
    pub(super) fn allocate(&mut self, label: Label) -> usize {
        let mut index = self.len();
        if index < self.capacity() {
            self.state.len += 1;
        } else {
            index = self.least_useful();
        }
        if let Some(info) = self.infos.get_mut(index) {
            *info = PointInfo { label: label.get(), log_weight: 0, used: self.state.clock };
        }
        index
    }

    fn least_useful(&mut self) -> usize {
        let last_start = self.capacity().saturating_sub(EVICTION_WINDOW);
        let start = usize::from(self.state.cursor).min(last_start);
        let end = self.capacity().min(start + EVICTION_WINDOW);
        self.state.cursor = if end < self.capacity() { end as u16 } else { 0 };
        let mut best = (i32::MIN, 0);
        for index in start..end {
            let info = self.info(index);
            let score = i32::from(self.state.clock.wrapping_sub(info.used))
                - scale(info.log_weight(), fitted!(STORE_EVICTION_BONUS));
            if score >= best.0 {
                best = (score, index);
            }
        }
        best.1
    }

    pub(super) fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.state));
        visit(self.rows);
        visit(must_cast_slice(self.infos));
    }

    pub(super) fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.state));
        visit(self.rows);
        visit(must_cast_slice_mut(self.infos));
    }
}
