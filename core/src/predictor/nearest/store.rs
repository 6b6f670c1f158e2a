//! The stored points, and which of them to forget.

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, must_cast_slice, must_cast_slice_mut};

use crate::{
    ConfigError, Label,
    arena::Arena,
    fixed::{Log2Q8, q8, scale},
};

/// How many points are considered for each eviction.
const EVICTION_WINDOW: usize = 32;
/// Each answer moves the trust in its nearest point this share of the way to one of two limits.
const TRUST_PACE: i32 = q8(0.16);
const TRUST_MOST: i32 = q8(3.45);
const TRUST_LEAST: i32 = q8(-2.79);
/// How many answers of idleness are excused by twice the trust.
const TRUST_CREDIT: i32 = 147;
/// The bits of a [`Log2Q8`] that a mark does not keep of its trust.
const COARSE: u32 = 4;

/// What is known of a stored point.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Mark {
    label: u8,
    trust: i8,
    /// The clock when it was last anyone's nearest.
    used: u16,
}

impl Mark {
    pub(super) fn label(self) -> Label {
        Label::new(self.label)
    }

    /// The log of the weight of its vote.
    pub(super) fn trust(self) -> Log2Q8 {
        Log2Q8::from(self.trust) << COARSE
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    len: u16,
    /// Counts answers, and wraps.
    clock: u16,
    /// Where the next eviction starts to look.
    hand: u16,
}

pub(super) struct Store<'m> {
    state: State,
    /// Row after row, and then [`SLACK`](Self::SLACK).
    rows: &'m mut [u8],
    marks: &'m mut [Mark],
    width: u16,
}

impl<'m> Store<'m> {
    /// The bytes after the last row, so that any row can be read four coordinates at a time.
    pub(super) const SLACK: usize = 3;

    /// The bytes that each point takes.
    pub(super) const fn point_bytes(features: usize) -> usize {
        features + size_of::<Mark>()
    }

    pub(super) fn new(
        features: usize,
        capacity: usize,
        arena: &mut Arena<'m>,
    ) -> Result<Self, ConfigError> {
        Ok(Self {
            state: State::zeroed(),
            rows: arena.take(capacity * features + Self::SLACK)?,
            marks: arena.take(capacity)?,
            width: features as u16,
        })
    }

    pub(super) fn len(&self) -> usize {
        usize::from(self.state.len).min(self.capacity())
    }

    pub(super) fn capacity(&self) -> usize {
        self.marks.len()
    }

    pub(super) fn clock(&self) -> u16 {
        self.state.clock
    }

    pub(super) fn tick(&mut self) {
        self.state.clock = self.state.clock.wrapping_add(1);
    }

    pub(super) fn mark(&self, index: usize) -> Mark {
        self.marks.get(index).copied().unwrap_or(Mark::zeroed())
    }

    /// The coordinates of this point, followed by those of all later ones.
    pub(super) fn row(&self, index: usize) -> &[u8] {
        self.rows.get(index * usize::from(self.width)..).unwrap_or_default()
    }

    /// The same, to change.
    pub(super) fn row_mut(&mut self, index: usize) -> &mut [u8] {
        self.rows.get_mut(index * usize::from(self.width)..).unwrap_or_default()
    }

    pub(super) fn touch(&mut self, index: usize) {
        if let Some(mark) = self.marks.get_mut(index) {
            mark.used = self.state.clock;
        }
    }

    /// Counts an answer of `label`, to which this point was nearest, for or against it.
    pub(super) fn grade(&mut self, index: usize, label: Label) {
        if let Some(mark) = self.marks.get_mut(index) {
            let limit = if mark.label() == label { TRUST_MOST } else { TRUST_LEAST };
            let trust = mark.trust() + scale(limit - mark.trust(), TRUST_PACE);
            mark.trust = ((trust + (1 << (COARSE - 1))) >> COARSE) as i8;
        }
    }

    /// The index for a new point of this class. If none is free, the least useful point goes.
    pub(super) fn make_room(&mut self, label: Label) -> usize {
        let mut index = self.len();
        if index < self.capacity() {
            self.state.len += 1;
        } else {
            index = self.least_useful();
        }
        if let Some(mark) = self.marks.get_mut(index) {
            *mark = Mark { label: label.get(), trust: 0, used: self.state.clock };
        }
        index
    }

    fn least_useful(&mut self) -> usize {
        let last_start = self.capacity().saturating_sub(EVICTION_WINDOW);
        let start = usize::from(self.state.hand).min(last_start);
        let end = self.capacity().min(start + EVICTION_WINDOW);
        self.state.hand = if end < self.capacity() { end as u16 } else { 0 };
        let idleness = |&index: &usize| {
            let mark = self.mark(index);
            i32::from(self.state.clock.wrapping_sub(mark.used)) - scale(mark.trust(), TRUST_CREDIT)
        };
        (start..end).max_by_key(idleness).unwrap_or(0)
    }

    pub(super) fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.state));
        visit(self.rows);
        visit(must_cast_slice(self.marks));
    }

    pub(super) fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.state));
        visit(self.rows);
        visit(must_cast_slice_mut(self.marks));
    }
}
