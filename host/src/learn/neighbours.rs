//! Nearest-neighbour classifiers.

use askless_core::{Label, kernel::Kernel};

use super::{
    Examples,
    space::Space,
    tree::{Example, Tree, nearest},
};
use crate::{
    Result,
    batch::{Cells, Metric},
};

/// k-NN, or with cells NN∘PLAL.
#[derive(Clone, Debug)]
pub(super) struct Neighbours<'a> {
    cells: Option<&'a Cells>,
    metric: Metric<'a>,
    space: Space,
    k: usize,
    /// The leaves that hold examples, in order, so that those within any cell stand together.
    leaves: Vec<usize>,
    /// The examples of each.
    trees: Vec<Tree>,
}

impl<'a> Neighbours<'a> {
    pub(super) fn new(
        examples: Examples<'a>,
        cells: Option<&'a Cells>,
        kernel: Option<Kernel<'a>>,
        k: usize,
    ) -> Result<Self> {
        let features = examples.points.width();
        let (metric, space) = (Metric::new(kernel, features)?, Space::new(kernel, features));
        let leaf = |point| cells.and_then(|it| it.around(point).last()).map_or(0, |it| it.start);
        let mut placed: Vec<_> = examples.labelled.into_iter().map(|e| (leaf(e.0), e)).collect();
        placed.sort_by_key(|&(leaf, _)| leaf);
        let (mut leaves, mut numbered): (Vec<usize>, Vec<Example>) = (placed.into_iter().zip(0..))
            .map(|((leaf, (point, label)), number)| (leaf, (number, label, point)))
            .unzip();
        let (mut trees, mut start) = (Vec::new(), 0);
        for same in leaves.chunk_by(|a, b| a == b) {
            trees.push(Tree::new(&mut numbered[start..start + same.len()], &space, k));
            start += same.len();
        }
        leaves.dedup();
        Ok(Self { cells, metric, space, k, leaves, trees })
    }

    pub(super) fn predict(&self, point: &[u8]) -> Label {
        let before = |cell: usize| self.leaves.partition_point(|&leaf| leaf < cell);
        let around = self.cells.into_iter().flat_map(|cells| cells.around(point));
        let held = around.map(|cell| &self.trees[before(cell.start)..before(cell.end)]);
        let smallest = held.take_while(|trees| !trees.is_empty()).last().unwrap_or(&self.trees);
        vote(&nearest(smallest, (self.metric, &self.space), self.k, point))
            .expect("there is at least one example")
    }
}

/// The commonest of `labels`. A tie goes to the one that comes first.
pub(crate) fn vote(labels: &[Label]) -> Option<Label> {
    let mut votes = [0u32; Label::COUNT];
    labels.iter().for_each(|label| votes[label.index()] += 1);
    labels.iter().copied().rev().max_by_key(|label| votes[label.index()])
}
