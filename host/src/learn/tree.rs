//! A k-d tree that finds exactly the neighbours that a scan of all examples would.

use std::collections::BinaryHeap;

use askless_core::Label;

use super::space::Space;
use crate::batch::Metric;

/// Scanning so many examples costs about as much as ruling them out by smaller boxes.
const LEAF: usize = 64;

/// Its number decides between equally near examples.
pub(super) type Example<'a> = (usize, Label, &'a [u8]);

#[derive(Clone, Debug)]
pub(super) struct Tree {
    /// The corners of the box around its examples.
    low: Vec<f64>,
    high: Vec<f64>,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Leaf { examples: Vec<(usize, Label)>, points: Vec<u8> },
    Halves(Box<[Tree; 2]>),
}

impl Tree {
    /// A tree in which up to `k` neighbours can be found.
    pub(super) fn new(mut examples: &mut [Example<'_>], space: &Space, k: usize) -> Self {
        let mut low = vec![f64::INFINITY; space.len()];
        let mut high = vec![f64::NEG_INFINITY; space.len()];
        for (_, _, point) in &*examples {
            for (axis, (low, high)) in low.iter_mut().zip(&mut high).enumerate() {
                let value = space.coordinate(point, axis);
                (*low, *high) = (low.min(value), high.max(value));
            }
        }
        let width = |axis: usize| high[axis] - low[axis];
        let widest = (0..space.len()).max_by(|&a, &b| width(a).total_cmp(&width(b)));
        match widest.filter(|&axis| width(axis) > 0.0) {
            Some(axis) if examples.len() > LEAF => {
                let (half, along) =
                    (examples.len() / 2, |it: &Example| space.coordinate(it.2, axis));
                examples.select_nth_unstable_by(half, |a, b| along(a).total_cmp(&along(b)));
                let halves = <[_; 2]>::from(examples.split_at_mut(half));
                let content = Content::Halves(Box::new(halves.map(|it| Self::new(it, space, k))));
                return Self { low, high, content };
            }
            // Of examples in one place, only the first can be chosen.
            None if examples.len() > k => examples = examples.select_nth_unstable(k).0,
            _ => {}
        }
        let points = examples.iter().flat_map(|it| it.2).copied().collect();
        let examples = examples.iter().map(|it| (it.0, it.1)).collect();
        Self { low, high, content: Content::Leaf { examples, points } }
    }
}

/// The labels of the `k` examples in the `trees` that are nearest to `point`, the nearest first.
pub(super) fn nearest<'t>(
    trees: &'t [Tree],
    (metric, space): (Metric<'_>, &Space),
    k: usize,
    point: &[u8],
) -> Vec<Label> {
    let place = space.place(point);
    let with_gap = |tree: &'t Tree| (space.gap(&place, &tree.low, &tree.high), tree);
    let mut stack: Vec<_> = trees.iter().map(with_gap).collect();
    stack.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut best, mut reach) = (BinaryHeap::<(u32, Example)>::new(), f64::INFINITY);
    while let Some((gap, tree)) = stack.pop() {
        match &tree.content {
            _ if gap > reach => {}
            Content::Halves(halves) => {
                let [a, b] = halves.each_ref().map(with_gap);
                stack.extend(if a.0 < b.0 { [b, a] } else { [a, b] });
            }
            Content::Leaf { examples, points } => {
                let mut has_changed = false;
                for (&(number, label), other) in examples.iter().zip(points.chunks(point.len())) {
                    let candidate = (metric.rank(other, point), (number, label, other));
                    if best.len() < k || best.peek().is_some_and(|worst| candidate < *worst) {
                        if best.len() == k {
                            best.pop();
                        }
                        best.push(candidate);
                        has_changed = true;
                    }
                }
                if let Some((_, worst)) = best.peek().filter(|_| has_changed && best.len() == k) {
                    reach = space.reach(&place, worst.2);
                }
            }
        }
    }
    best.into_sorted_vec().into_iter().map(|(_, (_, label, _))| label).collect()
}
