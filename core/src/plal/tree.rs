//! PLAL's tree, which grows as answers arrive.

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, must_cast_slice, must_cast_slice_mut};

use super::{
    Quota,
    node::Node,
    paths::{self, Cell, MAX_DEPTH, Path, Store},
};
use crate::{
    ConfigError, Label, Settings,
    arena::{Arena, WORD, pool_bytes},
    kernel::Kernel,
};

/// Room for a few levels and for the root's answers.
const LEAST_BYTES: usize = 256;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    /// One more than the first sample whose answer found a pool full, or zero.
    first_full: u64,
    /// Nodes in use besides the root.
    children: u32,
    stored: u32,
}

pub(super) struct Tree<'m> {
    state: State,
    nodes: &'m mut [u32],
    paths: &'m mut [Path],
    /// The axes in the order in which they are halved.
    order: &'m mut [u8],
    quota: Quota,
}

impl<'m> Tree<'m> {
    pub(super) fn new(
        settings: &Settings,
        kernel: Option<Kernel<'_>>,
        used_bytes: usize,
        arena: &mut Arena<'m>,
    ) -> Result<Self, ConfigError> {
        let features = usize::from(settings.features);
        let words = settings.room(used_bytes + pool_bytes::<u8>(features), LEAST_BYTES)? / WORD;
        let tree = Self {
            state: State::zeroed(),
            nodes: arena.take(words / 4 * 2),
            paths: arena.take(words - words / 4),
            order: arena.take(features),
            quota: Quota::new(settings.epsilon, settings.delta),
        };
        tree.order.iter_mut().zip(0..=u8::MAX).for_each(|(slot, axis)| *slot = axis);
        if let Some(kernel) = kernel {
            crate::sort::by_key(tree.order, |&axis| !kernel.axis_weight(axis.into()));
        }
        Ok(tree)
    }

    pub(super) fn occupancy(&self) -> (usize, usize) {
        ((self.state.children as usize).saturating_add(1), self.nodes.len())
    }

    pub(super) fn starved_at(&self) -> Option<u64> {
        self.state.first_full.checked_sub(1)
    }

    /// The label of the point's cell, if that is certified.
    pub(super) fn label(&self, point: &[u8]) -> Option<Label> {
        match self.leaf(point) {
            (_, _, Node::Certified(label)) => Some(label),
            _ => None,
        }
    }

    /// Takes the outcome of a question. Outcomes must come in the order in which they were asked.
    pub(super) fn record(&mut self, point: &[u8], answer: Option<Label>, sample: u64) {
        let (mut index, mut cell, mut node) = self.leaf(point);
        while let Node::Open { label, count, restarted } = node {
            let complete = self.store().count(cell) == count;
            if let Some(answer) = answer.filter(|&answer| count == 0 || answer == label) {
                if count + 1 >= self.quota.at(cell.depth, restarted) {
                    self.store().remove(cell);
                    return self.set(index, Node::Certified(answer));
                }
                if complete && self.can_split(cell) && !self.store().insert(cell.path) {
                    // Its children need all of a cell's points or none, so free those that it has.
                    self.store().remove(cell);
                    self.record_full_pool(sample);
                }
                return self.set(index, Node::Open { label: answer, count: count + 1, restarted });
            }
            let Some(first) = self.split(index, cell, sample) else { return };
            if !complete {
                self.store().remove(cell);
                self.set(first, Node::RESTARTED);
                return self.set(first + 1, Node::RESTARTED);
            }
            let near = self.store().count(cell.child());
            let far = Node::Open { label, count: count.saturating_sub(near), restarted };
            self.set(first + 1 - cell.side(), far);
            (index, cell) = (first + cell.side(), cell.child());
            if answer.is_none() {
                // An answer that never came may have been any label, so its side's count restarts.
                self.store().remove(cell);
                return self.set(index, Node::RESTARTED);
            }
            node = Node::Open { label, count: near, restarted };
        }
    }

    /// Makes a leaf a branch and returns its first child, or else makes it ask for ever.
    fn split(&mut self, index: usize, cell: Cell, sample: u64) -> Option<usize> {
        let first = self.state.children.saturating_add(1);
        if self.can_split(cell) {
            if (first as usize) < self.nodes.len() - 1 {
                self.state.children += 2;
                self.set(index, Node::Branch { first });
                return Some(first as usize);
            }
            self.record_full_pool(sample);
        }
        self.store().remove(cell);
        self.set(index, Node::Mixed);
        None
    }

    fn can_split(&self, cell: Cell) -> bool {
        cell.depth < MAX_DEPTH.min(u8::BITS * self.order.len() as u32)
    }

    fn leaf(&self, point: &[u8]) -> (usize, Cell, Node) {
        let (mut index, mut cell) = (0, Cell { path: paths::path(point, self.order), depth: 0 });
        loop {
            match self.nodes.get(index).map_or(Node::Mixed, |&word| Node::unpack(word)) {
                Node::Branch { first } if self.can_split(cell) => {
                    (index, cell) = (first as usize + cell.side(), cell.child());
                }
                node => return (index, cell, node),
            }
        }
    }

    fn set(&mut self, index: usize, node: Node) {
        if let Some(word) = self.nodes.get_mut(index) {
            *word = node.pack();
        }
    }

    fn store(&mut self) -> Store<'_> {
        Store { pool: self.paths, len: &mut self.state.stored }
    }

    fn record_full_pool(&mut self, sample: u64) {
        if self.state.first_full == 0 {
            self.state.first_full = sample.saturating_add(1);
        }
    }

    pub(super) fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.state));
        visit(must_cast_slice(self.nodes));
        visit(must_cast_slice(self.paths));
    }

    pub(super) fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.state));
        visit(must_cast_slice_mut(self.nodes));
        visit(must_cast_slice_mut(self.paths));
    }
}
