//! Exact risk minimisation over dyadic decision trees.
//!
//! Lemma 9 is about true minimisers of the 0-1 loss. For most classes of hypotheses finding one is
//! intractable; here the best tree is the better of a leaf and the best trees of the two halves.

use askless_core::Label;

use super::{Examples, vote};

#[derive(Clone, Debug)]
pub(super) enum DyadicClassifier {
    Leaf(Label),
    Cut(Box<[Self; 2]>),
}

/// The half of its cell at `level` in which `point` lies.
fn side(point: &[u8], level: usize) -> usize {
    usize::from(point[level % point.len()] >> (7 - level / point.len()) & 1)
}

impl DyadicClassifier {
    /// The tree of at most `depth` levels with the least of mistakes plus `leaf_cost` for each leaf.
    pub(super) fn fit(examples: Examples<'_>, depth: usize, leaf_cost: f64) -> Self {
        let search = Search { depth: depth.min(8 * examples.points.width()), leaf_cost };
        search.best(examples.labelled, 0, Label::new(0)).0
    }

    pub(super) fn predict(&self, point: &[u8]) -> Label {
        let (mut tree, mut level) = (self, 0);
        loop {
            match tree {
                Self::Leaf(label) => return *label,
                Self::Cut(halves) => (tree, level) = (&halves[side(point, level)], level + 1),
            }
        }
    }

    pub(super) fn leaves(&self) -> usize {
        match self {
            Self::Leaf(_) => 1,
            Self::Cut(halves) => halves.iter().map(Self::leaves).sum(),
        }
    }
}

struct Search {
    depth: usize,
    leaf_cost: f64,
}

impl Search {
    /// The best tree for a cell, and its cost. An empty cell takes its parent's class.
    fn best(
        &self,
        examples: Vec<(&[u8], Label)>,
        level: usize,
        parent: Label,
    ) -> (DyadicClassifier, f64) {
        let labels: Vec<Label> = examples.iter().map(|example| example.1).collect();
        let class = vote(&labels).unwrap_or(parent);
        let mistakes = labels.iter().filter(|&&label| label != class).count() as f64;
        let leaf = (DyadicClassifier::Leaf(class), mistakes + self.leaf_cost);
        // A cut adds a leaf, which cannot pay if it costs as much as all the mistakes.
        if level == self.depth || mistakes <= self.leaf_cost {
            return leaf;
        }
        let (lower, upper) = examples.into_iter().partition(|example| side(example.0, level) == 0);
        let [lower, upper] = [lower, upper].map(|half| self.best(half, level + 1, class));
        let cost = lower.1 + upper.1;
        if cost < leaf.1 {
            (DyadicClassifier::Cut(Box::new([lower.0, upper.0])), cost)
        } else {
            leaf
        }
    }
}
