//! Learning from a labelled result (section 5 of Urner, Wulff and Ben-David's PLAL paper).
//!
//! ```
//! use askless::{learn::{Examples, Learner}, samples::Points};
//! use askless_core::Label;
//!
//! let (low, high) = (Label::new(0), Label::new(1));
//! let points = Points::new(vec![10, 20, 200], 1)?;
//! let examples = Examples::new(&points, [Some(low), None, Some(high)])?;
//! let model = "knn".parse::<Learner>()?.fit(examples, None)?;
//! let score = model.score(&Points::new(vec![0, 90, 255], 1)?, &[low, high, high])?;
//! assert_eq!((score.samples, score.wrong), (3, 1));
//! # Ok::<(), askless::Error>(())
//! ```

mod minimiser;
mod neighbours;
mod space;
mod statistical;
mod tree;

use std::{fmt, str::FromStr};

use askless_core::{InputError, Label, kernel::Kernel};
use rayon::prelude::*;

use minimiser::DyadicClassifier;
use neighbours::Neighbours;
pub(crate) use neighbours::vote;
pub use statistical::StatisticalOracle;

use crate::{
    Error, Result,
    batch::{Cells, Labeling, Metric},
    samples::Points,
};

/// The deepest dyadic tree that a risk minimiser considers.
const MAX_DEPTH: usize = 64;

/// A way to learn a classifier.
///
/// As text it is `knn`, `nn-plal`, `erm` or `rlm`, with its number after a colon if it has one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Learner {
    /// The vote of this many nearest neighbours. A tie goes to the nearer.
    Nearest(usize),
    /// NN∘PLAL: the nearest neighbour within PLAL's cell, or else within its parent.
    NearestInCell,
    /// The exact empirical risk minimiser among the labelings of a dyadic tree of this depth.
    /// By default the tree has a leaf for every four to eight examples.
    Erm(Option<usize>),
    /// The exact minimiser of empirical risk plus this penalty for each leaf, among the prunings of
    /// the dyadic tree. By default a leaf costs as much as one wrong example.
    Rlm(Option<f64>),
}

impl Learner {
    /// Learns from `examples`. The neighbours are found under `kernel`, if there is one.
    pub fn fit<'a>(self, examples: Examples<'a>, kernel: Option<Kernel<'a>>) -> Result<Model<'a>> {
        let (count, features) = (examples.labelled.len(), examples.points.width());
        Metric::new(kernel, features)?;
        let classifier = match self.checked()? {
            Self::Nearest(k) => Classifier::Neighbours(Neighbours::new(examples, None, kernel, k)?),
            Self::NearestInCell => {
                let cells = examples.cells.ok_or_else(Self::needs_cells)?;
                Classifier::Neighbours(Neighbours::new(examples, Some(cells), kernel, 1)?)
            }
            Self::Erm(depth) => {
                let depth = depth.unwrap_or(count.ilog2().saturating_sub(2) as usize);
                Classifier::Dyadic(DyadicClassifier::fit(examples, depth, 0.0))
            }
            Self::Rlm(penalty) => {
                let leaf_cost = penalty.map_or(1.0, |penalty| penalty * count as f64);
                Classifier::Dyadic(DyadicClassifier::fit(examples, MAX_DEPTH, leaf_cost))
            }
        };
        Ok(Model { classifier, features })
    }

    pub(crate) fn needs_cells() -> Error {
        Error::input(
            "nn-plal needs PLAL's cells: use --method batch-dyadic, batch-kd, batch-rp or \
                 batch-pca, or learn with knn",
        )
    }

    fn checked(self) -> Result<Self> {
        match self {
            Self::Nearest(0) => Err(Error::input("knn needs at least one neighbour")),
            Self::Erm(Some(depth)) if depth > MAX_DEPTH => {
                Err(Error::input(format!("erm's depth must be at most {MAX_DEPTH}")))
            }
            Self::Rlm(Some(penalty)) if !(0.0..=1.0).contains(&penalty) => {
                Err(Error::input("rlm's penalty must be from 0 to 1"))
            }
            _ => Ok(self),
        }
    }
}

impl FromStr for Learner {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let learner = match text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b))) {
            ("knn", k) => k.map_or(Ok(1), str::parse).ok().map(Self::Nearest),
            ("nn-plal", None) => Some(Self::NearestInCell),
            ("erm", depth) => depth.map(str::parse).transpose().ok().map(Self::Erm),
            ("rlm", penalty) => penalty.map(str::parse).transpose().ok().map(Self::Rlm),
            _ => None,
        };
        let choices = "knn[:NEIGHBOURS], nn-plal, erm[:DEPTH], rlm[:PENALTY]";
        learner.ok_or_else(|| Error::input(format!("{text:?} is not one of {choices}")))?.checked()
    }
}

impl fmt::Display for Learner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nearest(k) => write!(f, "knn:{k}"),
            Self::NearestInCell => f.write_str("nn-plal"),
            Self::Erm(None) => f.write_str("erm"),
            Self::Erm(Some(depth)) => write!(f, "erm:{depth}"),
            Self::Rlm(None) => f.write_str("rlm"),
            Self::Rlm(Some(penalty)) => write!(f, "rlm:{penalty}"),
        }
    }
}

/// Labelled points to learn from: at least one.
#[derive(Clone, Debug)]
pub struct Examples<'a> {
    points: &'a Points,
    labelled: Vec<(&'a [u8], Label)>,
    cells: Option<&'a Cells>,
}

impl<'a> Examples<'a> {
    /// Those of `points` that have a label in `labels`.
    pub fn new(
        points: &'a Points,
        labels: impl IntoIterator<Item = Option<Label>>,
    ) -> Result<Self> {
        let labels: Vec<_> = labels.into_iter().collect();
        check_count(labels.len(), points)?;
        let rows = labels.into_iter().enumerate();
        let labelled: Vec<_> = rows.filter_map(|(row, l)| Some((points.get(row), l?))).collect();
        if labelled.is_empty() {
            return Err(Error::input("no row has a label to learn from"));
        }
        Ok(Self { points, labelled, cells: None })
    }

    /// What a whole-file procedure made of `points`, with the cells that NN∘PLAL needs.
    pub fn from_labeling(points: &'a Points, labeling: &'a Labeling) -> Result<Self> {
        let labels = labeling.outcomes().iter().map(|outcome| outcome.label());
        Ok(Self::new(points, labels)?.in_cells_of(Some(labeling)))
    }

    pub(crate) fn in_cells_of(self, labeling: Option<&'a Labeling>) -> Self {
        Self { cells: labeling.and_then(Labeling::cells), ..self }
    }
}

/// A learnt classifier.
#[derive(Clone, Debug)]
pub struct Model<'a> {
    classifier: Classifier<'a>,
    features: usize,
}

#[derive(Clone, Debug)]
enum Classifier<'a> {
    Neighbours(Neighbours<'a>),
    Dyadic(DyadicClassifier),
}

impl Model<'_> {
    /// The class of `point`.
    pub fn predict(&self, point: &[u8]) -> Result<Label> {
        if point.len() != self.features {
            return Err(InputError::Width { expected: self.features, found: point.len() }.into());
        }
        Ok(match &self.classifier {
            Classifier::Neighbours(classifier) => classifier.predict(point),
            Classifier::Dyadic(classifier) => classifier.predict(point),
        })
    }

    /// Counts its mistakes on `points`, whose classes are `truth`.
    pub fn score(&self, points: &Points, truth: &[Label]) -> Result<Score> {
        check_count(truth.len(), points)?;
        let is_wrong = |(row, &class)| Ok(usize::from(self.predict(points.get(row))? != class));
        let wrong = truth.par_iter().enumerate().map(is_wrong).sum::<Result<usize>>()?;
        Ok(Score { samples: truth.len(), wrong })
    }

    /// The number of leaves, if it came from a risk minimiser.
    pub fn leaves(&self) -> Option<usize> {
        match &self.classifier {
            Classifier::Dyadic(classifier) => Some(classifier.leaves()),
            _ => None,
        }
    }
}

/// How a [`Model`] did on a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The points tested.
    pub samples: usize,
    /// Those that it got wrong.
    pub wrong: usize,
}

impl Score {
    /// The share that it got wrong, or 0 if there was nothing to test.
    pub fn error(self) -> f64 {
        self.wrong as f64 / self.samples.max(1) as f64
    }
}

fn check_count(labels: usize, points: &Points) -> Result<()> {
    if labels == points.len() {
        return Ok(());
    }
    Err(Error::input(format!("{labels} labels for {} rows", points.len())))
}
