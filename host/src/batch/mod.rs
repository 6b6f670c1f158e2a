//! Procedures that label a whole file at once.
//!
//! Each one picks its questions at random, so its promise holds for any order of the rows: with
//! probability 1 - δ, at most a share ε of the labels that it assigns are wrong. A run is fixed by
//! its seed and its answers, and asks no row twice, so an interrupted one can be replayed.
//!
//! ```
//! use askless::{batch::{Batch, Procedure}, samples::Points};
//! use askless_core::{Delta, Epsilon, Label};
//!
//! // Sorted by class, which no streaming PLAL could survive.
//! let points = Points::new((0..=255).flat_map(|x| [x; 40]).collect(), 1)?;
//! let batch = Batch::new(Procedure::Dyadic, Epsilon::DEFAULT, Delta::DEFAULT, 1);
//! let labeling = batch.label(&points, &[], |question| {
//!     Ok(Some(Label::new(points.get(question.row)[0] / 128)))
//! })?;
//! assert_eq!(labeling.asked(), 204);
//! assert_eq!(labeling.outcomes()[10_000].label(), Some(Label::new(1)));
//! # Ok::<(), askless::Error>(())
//! ```

mod kub;
mod metric;
mod partition;
mod plal;
mod rows;
mod tree;

use std::{fmt, str::FromStr};

use askless_core::{Delta, Epsilon, Label, kernel::Kernel};

pub(crate) use metric::Metric;
use rows::RowOutcomes;
pub(crate) use tree::Cells;
use tree::CutRule;

use crate::{Error, Result, samples::Points};

/// A way to label a whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Procedure {
    /// PLAL on a dyadic tree, which halves the axes in turn.
    Dyadic,
    /// PLAL on a k-d tree, which cuts the axis of most variance at its median.
    KdTree,
    /// PLAL on a random-projection tree, which cuts a random direction at its median.
    RandomProjection,
    /// PLAL on a PCA tree, which cuts the direction of most variance at its median.
    Pca,
    /// The labeler of Kpotufe, Urner and Ben-David, which bears a little noise in a cell.
    Kub,
}

impl Procedure {
    /// Every procedure.
    pub const ALL: &[Self] =
        &[Self::Dyadic, Self::KdTree, Self::RandomProjection, Self::Pca, Self::Kub];

    /// Its name after `--method`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Dyadic => "batch-dyadic",
            Self::KdTree => "batch-kd",
            Self::RandomProjection => "batch-rp",
            Self::Pca => "batch-pca",
            Self::Kub => "kub",
        }
    }
}

impl fmt::Display for Procedure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Procedure {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|procedure| procedure.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|procedure| procedure.name()).collect();
            Error::input(format!("{name:?} is not one of {}", names.join(", ")))
        })
    }
}

/// A procedure with its settings.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Batch<'k> {
    procedure: Procedure,
    epsilon: Epsilon,
    delta: Delta,
    seed: u64,
    kernel: Option<Kernel<'k>>,
}

impl<'k> Batch<'k> {
    /// The procedure under the Euclidean distance. `seed` governs every random choice.
    pub fn new(procedure: Procedure, epsilon: Epsilon, delta: Delta, seed: u64) -> Self {
        Self { procedure, epsilon, delta, seed, kernel: None }
    }

    /// Works under `kernel`, if any: its distance for [`Procedure::Kub`], its axis weights for PLAL.
    pub fn kernel(self, kernel: Option<Kernel<'k>>) -> Self {
        Self { kernel, ..self }
    }

    /// Labels `points`, asking `oracle`, whose first error ends the run.
    ///
    /// `given` is empty, or has an entry for each row. Rows with a given label keep it and take no
    /// other part, so the promise is about the rest. A row that the oracle leaves unanswered stays
    /// unlabeled, and is feared to be of another class than its neighbours.
    pub fn label(
        &self,
        points: &Points,
        given: &[Option<Label>],
        mut oracle: impl FnMut(Question) -> Result<Option<Label>>,
    ) -> Result<Labeling> {
        let metric = Metric::new(self.kernel, points.width())?;
        let mut known = RowOutcomes::new(points.len(), given, &mut oracle)?;
        let rule = match self.procedure {
            Procedure::Dyadic => CutRule::Dyadic,
            Procedure::KdTree => CutRule::KdTree,
            Procedure::RandomProjection => CutRule::RandomProjection,
            Procedure::Pca => CutRule::Pca,
            Procedure::Kub => {
                let growth = kub::label(self, points, metric, &mut known)?;
                return Ok(Labeling {
                    outcomes: known.finish(),
                    cells: None,
                    growth: Some(growth),
                });
            }
        };
        let cells = plal::label(self, &tree::Cutter::new(rule, points, metric), &mut known)?;
        Ok(Labeling { outcomes: known.finish(), cells: Some(cells), growth: None })
    }
}

/// What the oracle is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Question {
    /// The row whose class is wanted, from 0.
    pub row: usize,
    /// How many rows have an [`Outcome`] so far, as a measure of progress.
    pub settled: usize,
}

/// What became of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It came with this label.
    Given(Label),
    /// The oracle gave it this label.
    Asked(Label),
    /// It took the label of its cell.
    Inferred(Label),
    /// It was asked, and the oracle gave no answer.
    Unlabeled,
}

impl Outcome {
    /// The row's label, if it has one.
    pub fn label(self) -> Option<Label> {
        match self {
            Self::Given(label) | Self::Asked(label) | Self::Inferred(label) => Some(label),
            Self::Unlabeled => None,
        }
    }
}

/// The result of [`Batch::label`].
#[derive(Clone, Debug)]
pub struct Labeling {
    outcomes: Vec<Outcome>,
    cells: Option<Cells>,
    growth: Option<f64>,
}

impl Labeling {
    /// What became of each row, in their order.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// How many rows were asked, answered or not.
    pub fn asked(&self) -> usize {
        self.outcomes.iter().filter(|o| matches!(o, Outcome::Asked(_) | Outcome::Unlabeled)).count()
    }

    /// For [`Procedure::Kub`], the least κ ≥ 1 such that no level l has more than 2^(κl) cells.
    pub fn growth_rate(&self) -> Option<f64> {
        self.growth
    }

    /// For PLAL, the cells that it ended with.
    pub(crate) fn cells(&self) -> Option<&Cells> {
        self.cells.as_ref()
    }
}
