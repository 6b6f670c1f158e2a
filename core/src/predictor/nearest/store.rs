//! The stored points, and which of them to forget.

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, must_cast_slice, must_cast_slice_mut};

use crate::{ConfigError, Label, arena::Arena};

/// Four coordinates. A point is padded with zeros to a whole number of these.
pub(super) type Quad = [u8; 4];

/// How many points are considered for each eviction.
const EVICTION_WINDOW: usize = 32;
/// How many answers of idleness each hit excuses, and each miss adds.
const HIT_CREDIT: i32 = 64;
const MISS_DEBIT: i32 = 16;

/// What is known of a stored point.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Mark {
    label: u8,
    /// How often it agreed with an answer nearby, in the high four bits, and disagreed, in the low.
    record: u8,
    /// The clock when it was last anyone's nearest.
    used: u16,
}

impl Mark {
    pub(super) fn label(self) -> Label {
        Label::new(self.label)
    }

    pub(super) fn hits(self) -> u8 {
        self.record >> 4
    }

    pub(super) fn misses(self) -> u8 {
        self.record & 15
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
    rows: &'m mut [Quad],
    marks: &'m mut [Mark],
    quads: u8,
}

impl<'m> Store<'m> {
    /// The bytes that each point takes.
    pub(super) const fn point_bytes(quads: usize) -> usize {
        quads * size_of::<Quad>() + size_of::<Mark>()
    }

    pub(super) fn new(
        quads: usize,
        capacity: usize,
        arena: &mut Arena<'m>,
    ) -> Result<Self, ConfigError> {
        Ok(Self {
            state: State::zeroed(),
            rows: arena.take(capacity * quads)?,
            marks: arena.take(capacity)?,
            quads: quads as u8,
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

    /// Every stored coordinate, row after row.
    pub(super) fn quads(&self) -> &[Quad] {
        self.rows.get(..self.len() * usize::from(self.quads)).unwrap_or_default()
    }

    pub(super) fn marks(&self) -> &[Mark] {
        self.marks.get(..self.len()).unwrap_or_default()
    }

    pub(super) fn mark(&self, index: usize) -> Mark {
        self.marks.get(index).copied().unwrap_or(Mark::zeroed())
    }

    pub(super) fn row(&self, index: usize) -> &[Quad] {
        let quads = usize::from(self.quads);
        self.rows.get(index * quads..(index + 1) * quads).unwrap_or_default()
    }

    pub(super) fn row_mut(&mut self, index: usize) -> &mut [u8] {
        let quads = usize::from(self.quads);
        self.rows.get_mut(index * quads..(index + 1) * quads).unwrap_or_default().as_flattened_mut()
    }

    pub(super) fn touch(&mut self, index: usize) {
        if let Some(mark) = self.marks.get_mut(index) {
            mark.used = self.state.clock;
        }
    }

    /// Counts an answer of `label` near this point for or against it.
    pub(super) fn grade(&mut self, index: usize, label: Label) {
        if let Some(mark) = self.marks.get_mut(index) {
            let hit = mark.label() == label;
            let (hits, misses) = (mark.hits() + u8::from(hit), mark.misses() + u8::from(!hit));
            mark.record = hits.min(15) << 4 | misses.min(15);
        }
    }

    /// The row for a new point of this class. If none is free, the least useful point goes.
    pub(super) fn make_room(&mut self, label: Label) -> &mut [u8] {
        let mut index = self.len();
        if index < self.capacity() {
            self.state.len += 1;
        } else {
            index = self.least_useful();
        }
        if let Some(mark) = self.marks.get_mut(index) {
            *mark = Mark { label: label.get(), record: 0, used: self.state.clock };
        }
        self.row_mut(index)
    }

    fn least_useful(&mut self) -> usize {
        let start =
            usize::from(self.state.hand).min(self.capacity().saturating_sub(EVICTION_WINDOW));
        let end = start + EVICTION_WINDOW;
        self.state.hand = if end < self.capacity() { end as u16 } else { 0 };
        let idleness = |mark: &Mark| {
            i32::from(self.state.clock.wrapping_sub(mark.used))
                + MISS_DEBIT * i32::from(mark.misses())
                - HIT_CREDIT * i32::from(mark.hits())
        };
        let window = self.marks.iter().enumerate().skip(start).take(EVICTION_WINDOW);
        window.max_by_key(|(_, mark)| idleness(mark)).map_or(0, |(index, _)| index)
    }

    pub(super) fn swap_columns(&mut self, a: usize, b: usize) {
        for index in 0..self.len() {
            swap(self.row_mut(index), a, b);
        }
    }

    pub(super) fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.state));
        visit(self.rows.as_flattened());
        visit(must_cast_slice(self.marks));
    }

    pub(super) fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.state));
        visit(self.rows.as_flattened_mut());
        visit(must_cast_slice_mut(self.marks));
    }
}

/// Swaps two items, if both are there.
pub(super) fn swap<T>(items: &mut [T], a: usize, b: usize) {
    if let Ok([a, b]) = items.get_disjoint_mut([a, b]) {
        core::mem::swap(a, b);
    }
}
