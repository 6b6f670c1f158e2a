//! A dyadic tree whose leaves split where they miss and merge where they are not visited.

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, must_cast_slice, must_cast_slice_mut};

use super::{BuiltIn, Guess, Lesson, Predictor, Risk};
use crate::{
    ConfigError, Label, Settings,
    arena::{Arena, pool_bytes},
    code::KernelCode,
    fitted::fitted,
    fixed::{self, Log2Q8, OCTAVE, scale},
    kernel::Kernels,
    snapshot::{CRC, Persist},
};

const LEAST_NODES: usize = 15;
/// No path is longer, whatever a restored state holds.
const MAX_DEPTH: usize = 128;
/// How many nodes one search for leaves to merge looks at.
const MERGE_WINDOW: usize = 16;
/// What an answer adds to a leaf's hits or misses.
const ANSWER_WEIGHT: i32 = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Node {
    /// A branch's children are the nodes `first` and `first + 1`. Zero in a leaf.
    first: u16,
    /// A branch sends a point up if its coordinate on `axis` has the bit `mask`. A leaf keeps its
    /// label in `axis`, and in `mask` whether it was visited since the last search for a merge.
    axis: u8,
    mask: u8,
    hits: u16,
    misses: u16,
}

impl Node {
    fn leaf(label: Label, hits: i32, misses: i32) -> Self {
        Self { first: 0, axis: label.get(), mask: 1, hits: hits as u16, misses: misses as u16 }
    }

    fn label(&self) -> Label {
        Label::new(self.axis)
    }

    fn child(&self, point: &[u8]) -> Option<usize> {
        let is_up = point.get(usize::from(self.axis))? & self.mask != 0;
        Some(usize::from(self.first) + usize::from(is_up))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Axis {
    /// −log₂ of the kernel's weight, in eighths.
    neg_log_weight: u8,
    /// How often the path being split halves this axis. Zero outside `longest_side`.
    cuts: u8,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    /// Nodes in use, which is zero until the first answer.
    len: u16,
    /// Where the next search for leaves to merge starts.
    cursor: u16,
    kernel: u16,
}

/// The predictor of [`Method::Dyadic`](crate::Method::Dyadic), made by
/// [`Auditor::dyadic`](crate::Auditor::dyadic).
///
/// A prediction walks one path of the tree. Learning from an answer walks it at most twice, and looks
/// at each axis and at a few dozen nodes.
pub struct Dyadic<'m> {
    state: State,
    nodes: &'m mut [Node],
    axes: &'m mut [Axis],
    kernels: Kernels<'m>,
    /// The latest sample's leaf, until the tree changes. It only saves a walk, so it is not saved.
    latest: Option<u16>,
}

impl<'m> BuiltIn<'m> for Dyadic<'m> {
    fn new(
        settings: &Settings,
        kernels: Kernels<'m>,
        used_bytes: usize,
        arena: &mut Arena<'m>,
    ) -> Result<Self, ConfigError> {
        let features = usize::from(settings.features);
        let fixed = used_bytes + pool_bytes::<Axis>(features);
        let room = settings.room(fixed, pool_bytes::<Node>(LEAST_NODES))?;
        Ok(Self {
            state: State::zeroed(),
            nodes: arena.take((room / size_of::<Node>()).min(u16::MAX.into())),
            axes: arena.take(features),
            kernels,
            latest: None,
        })
    }

    fn use_first_kernel(&mut self, code: &KernelCode) -> Result<(), ConfigError> {
        (code.dyadic)(self, 0)
    }
}

impl Dyadic<'_> {
    /// From now on, splits the side that is longest under this one of the kernels. The tree stays.
    pub fn use_kernel(&mut self, index: usize) -> Result<(), ConfigError> {
        let kernel = self.kernels.get(index).ok_or(ConfigError::NO_SUCH_KERNEL)?;
        for (feature, axis) in self.axes.iter_mut().enumerate() {
            let weight = u32::from(kernel.axis_weight(feature)) + 1;
            axis.neg_log_weight = (-fixed::log2_q16(weight) / (OCTAVE / 8)) as u8;
        }
        self.state.kernel = index as u16;
        Ok(())
    }

    /// The index of the kernel in use.
    pub fn kernel(&self) -> usize {
        self.state.kernel.into()
    }

    /// A feature's weight in the squared distance, roughly, the largest being 65535.
    pub fn weight(&self, feature: usize) -> u16 {
        let weight = |axis: &Axis| fixed::exp2(-Log2Q8::from(axis.neg_log_weight) * (OCTAVE / 8));
        self.axes.get(feature).map_or(0, |axis| weight(axis).saturating_sub(1) as u16)
    }

    /// How many nodes are in use, and how many can be.
    pub fn occupancy(&self) -> (usize, usize) {
        (self.state.len.into(), self.nodes.len())
    }

    /// The label of the point's leaf, unless nothing is learnt yet. It changes nothing.
    pub fn classify(&self, point: &[u8]) -> Option<Label> {
        let leaf = self.nodes.get(Self::leaf_of(self.nodes, point)?)?;
        (self.state.len > 0).then(|| leaf.label())
    }

    /// The index of the point's leaf. `visit` is called for each branch on the way.
    #[inline(never)]
    fn walk(nodes: &[Node], point: &[u8], mut visit: impl FnMut(&Node)) -> Option<usize> {
        let (mut index, mut steps_left) = (0, MAX_DEPTH);
        loop {
            let node = nodes.get(index)?;
            if node.first == 0 {
                return Some(index);
            }
            visit(node);
            (index, steps_left) = (node.child(point)?, steps_left.checked_sub(1)?);
        }
    }

    fn leaf_of(nodes: &[Node], point: &[u8]) -> Option<usize> {
        Self::walk(nodes, point, |_| ())
    }

    /// The axis and bit that halve the longest side of the point's leaf, if it can be halved.
    fn longest_side(&mut self, point: &[u8]) -> Option<(u8, u8)> {
        let mut depth = 0;
        Self::walk(self.nodes, point, |branch| {
            depth += 1;
            if let Some(axis) = self.axes.get_mut(usize::from(branch.axis)) {
                axis.cuts = axis.cuts.saturating_add(1);
            }
        });
        let mut longest = (u32::MAX, None);
        for (index, axis) in self.axes.iter_mut().enumerate() {
            let cuts = u32::from(core::mem::take(&mut axis.cuts));
            // Each cut quarters the squared side.
            let neg_log_side = u32::from(axis.neg_log_weight) + 16 * cuts;
            if neg_log_side < longest.0 && cuts < u8::BITS {
                longest = (neg_log_side, Some((index as u8, 0x80 >> cuts)));
            }
        }
        longest.1.filter(|_| depth < MAX_DEPTH)
    }

    /// The first of two free nodes. When the pool is full, two sibling leaves that were not visited
    /// since the last search are merged. The leaf being split was, so it stays.
    fn free_pair(&mut self) -> Option<u16> {
        let len = self.state.len;
        if usize::from(len) + 2 <= self.nodes.len() {
            self.state.len += 2;
            return Some(len);
        }
        for _ in 0..MERGE_WINDOW {
            let index = if self.state.cursor < len { self.state.cursor } else { 0 };
            self.state.cursor = index + 1;
            let first = self.nodes.get(usize::from(index))?.first;
            let children =
                self.nodes.get_mut(usize::from(first)..).and_then(<[_]>::first_chunk_mut);
            let Some([low, high]) = children.filter(|[a, b]| first != 0 && a.first | b.first == 0)
            else {
                continue;
            };
            if core::mem::take(&mut low.mask) | core::mem::take(&mut high.mask) != 0 {
                continue;
            }
            let (mut major, minor) =
                if low.hits >= high.hits { (*low, *high) } else { (*high, *low) };
            let agree = major.label() == minor.label();
            major.misses =
                major.misses.saturating_add(if agree { minor.misses } else { minor.hits });
            *self.nodes.get_mut(usize::from(index))? = major;
            return Some(first);
        }
        None
    }

    fn try_learn(&mut self, lesson: &Lesson<'_>) -> Option<()> {
        let Lesson { point, label, age, .. } = *lesson;
        let known = self.latest.take().filter(|_| age == Some(0));
        let index = known.map(usize::from).or_else(|| Self::leaf_of(self.nodes, point))?;
        let leaf = self.nodes.get_mut(index)?;
        if self.state.len == 0 {
            (*leaf, self.state.len) = (Node::leaf(label, 0, 0), 1);
        }
        let old = leaf.label();
        let (hits, misses) = (
            scale(leaf.hits.into(), fitted!(DYADIC_DECAY)),
            scale(leaf.misses.into(), fitted!(DYADIC_DECAY)),
        );
        if old == label {
            *leaf = Node::leaf(old, hits + ANSWER_WEIGHT, misses);
            return Some(());
        }
        let misses = misses + ANSWER_WEIGHT;
        *leaf = if misses > hits {
            Node::leaf(label, misses, hits)
        } else {
            Node::leaf(old, hits, misses)
        };
        let (axis, mask) = self.longest_side(point)?;
        let branch = Node { first: self.free_pair()?, axis, mask, hits: 0, misses: 0 };
        let (inherited, taken) = (scale(hits, fitted!(DYADIC_INHERITANCE)), branch.child(point)?);
        *self.nodes.get_mut(index)? = branch;
        *self.nodes.get_mut(taken)? = if inherited > ANSWER_WEIGHT {
            Node::leaf(old, inherited, ANSWER_WEIGHT)
        } else {
            Node::leaf(label, ANSWER_WEIGHT, inherited)
        };
        // The other child is the other of `first` and `first + 1`.
        let other = 2 * usize::from(branch.first) + 1 - taken;
        *self.nodes.get_mut(other)? =
            Node::leaf(old, inherited, scale(misses - ANSWER_WEIGHT, fitted!(DYADIC_INHERITANCE)));
        Some(())
    }
}

impl Predictor for Dyadic<'_> {
    fn predict(&mut self, point: &[u8]) -> Option<Guess> {
        self.latest = Self::leaf_of(self.nodes, point).map(|index| index as u16);
        let leaf = self.nodes.get_mut(usize::from(self.latest?)).filter(|_| self.state.len > 0)?;
        leaf.mask = 1;
        let misses = u32::from(leaf.misses) + fitted!(DYADIC_PRIOR_MISSES) as u32;
        let total = misses + u32::from(leaf.hits) + fitted!(DYADIC_PRIOR_HITS) as u32;
        let risk = scale(fixed::log2(misses) - fixed::log2(total), fitted!(DYADIC_RISK_EXPONENT));
        Some(Guess::new(leaf.label(), Risk::from_log(risk)))
    }

    fn learn(&mut self, lesson: &Lesson<'_>) {
        // A leaf that cannot split has still counted the answer.
        let _ = self.try_learn(lesson);
    }
}

impl Persist for Dyadic<'_> {
    fn fingerprint(&self) -> u32 {
        CRC.checksum(self.kernels.as_bytes())
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.state));
        visit(must_cast_slice(self.axes));
        visit(must_cast_slice(self.nodes));
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.state));
        visit(must_cast_slice_mut(self.axes));
        visit(must_cast_slice_mut(self.nodes));
        self.latest = None;
    }
}
