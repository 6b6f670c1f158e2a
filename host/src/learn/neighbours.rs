//! Nearest-neighbour classifiers.

use std::collections::BinaryHeap;

use askless_core::Label;

use super::{Examples, Learner};
use crate::{
    Result,
    batch::{Cells, Metric},
};

/// k-NN.
#[derive(Clone, Debug)]
pub(super) struct Neighbours<'a> {
    pub(super) examples: Examples<'a>,
    pub(super) metric: Metric<'a>,
    pub(super) k: usize,
}

impl Neighbours<'_> {
    pub(super) fn predict(&self, point: &[u8]) -> Label {
        nearest(&self.examples.labelled, self.metric, self.k, point)
    }
}

/// NN∘PLAL.
#[derive(Clone, Debug)]
pub(super) struct CellNeighbours<'a> {
    cells: &'a Cells,
    metric: Metric<'a>,
    /// Sorted by leaf, so that those within any cell stand together.
    examples: Vec<(&'a [u8], Label)>,
    leaves: Vec<usize>,
}

impl<'a> CellNeighbours<'a> {
    pub(super) fn new(examples: Examples<'a>, metric: Metric<'a>) -> Result<Self> {
        let cells = examples.cells.ok_or_else(Learner::needs_cells)?;
        let leaf = |point| cells.around(point).last().map_or(0, |within| within.start);
        let mut placed: Vec<_> = examples.labelled.into_iter().map(|e| (leaf(e.0), e)).collect();
        placed.sort_by_key(|&(leaf, _)| leaf);
        let (leaves, examples) = placed.into_iter().unzip();
        Ok(Self { cells, metric, examples, leaves })
    }

    pub(super) fn predict(&self, point: &[u8]) -> Label {
        let before = |cell: usize| self.leaves.partition_point(|&leaf| leaf < cell);
        let held = self.cells.around(point).map(|c| &self.examples[before(c.start)..before(c.end)]);
        let smallest = held.take_while(|examples| !examples.is_empty()).last();
        nearest(smallest.unwrap_or(&self.examples), self.metric, 1, point)
    }
}

/// The vote of the `k` nearest of `examples`, of which there is at least one.
fn nearest(examples: &[(&[u8], Label)], metric: Metric<'_>, k: usize, point: &[u8]) -> Label {
    let mut best = BinaryHeap::new();
    for (index, (example, _)) in examples.iter().enumerate() {
        let candidate = (metric.rank(example, point), index);
        if best.len() < k {
            best.push(candidate);
        } else if let Some(mut worst) = best.peek_mut()
            && candidate < *worst
        {
            *worst = candidate;
        }
    }
    let labels: Vec<Label> = best.into_sorted_vec().iter().map(|&(_, i)| examples[i].1).collect();
    vote(&labels).unwrap_or(examples[0].1)
}

/// The commonest of `labels`. A tie goes to the one that comes first.
pub(crate) fn vote(labels: &[Label]) -> Option<Label> {
    let mut votes = [0u32; Label::COUNT];
    labels.iter().for_each(|label| votes[label.index()] += 1);
    labels.iter().copied().rev().max_by_key(|label| votes[label.index()])
}
