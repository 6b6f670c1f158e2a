//! Spatial trees (Verma, Kpotufe and Dasgupta's k-d, random-projection and PCA trees, and dyadic).
//!
//! A cut depends on a cell's points and never on their labels or their order.

use std::ops::Range;

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::Metric;
use crate::{samples::Points, vectors};

/// Enough to find a direction of nearly the most variance, which is all that a cut needs.
const POWER_ITERATIONS: usize = 12;

#[derive(Clone, Copy)]
pub(super) enum CutRule {
    Dyadic,
    KdTree,
    RandomProjection,
    Pca,
}

/// A plane. A point on it counts as above it.
#[derive(Clone, Debug)]
pub(super) struct Cut {
    normal: Normal,
    threshold: f64,
}

#[derive(Clone, Debug)]
enum Normal {
    Axis(usize),
    Slanted(Vec<f64>),
}

impl Normal {
    fn height(&self, point: &[u8]) -> f64 {
        match self {
            Self::Axis(axis) => f64::from(point[*axis]),
            Self::Slanted(normal) => point.iter().zip(normal).map(|(&x, n)| f64::from(x) * n).sum(),
        }
    }
}

impl Cut {
    fn is_above(&self, point: &[u8]) -> bool {
        self.normal.height(point) >= self.threshold
    }
}

/// Cuts the cells of one file by one rule.
pub(super) struct Cutter<'a> {
    rule: CutRule,
    points: &'a Points,
    /// How far a step along each axis counts.
    stretch: Vec<f64>,
    /// The axes by falling weight.
    order: Vec<usize>,
}

impl<'a> Cutter<'a> {
    pub(super) fn new(rule: CutRule, points: &'a Points, metric: Metric<'_>) -> Self {
        let stretch: Vec<f64> = (0..points.width()).map(|a| metric.weight(a).sqrt()).collect();
        let mut order: Vec<usize> = (0..points.width()).collect();
        order.sort_by(|&a, &b| stretch[b].total_cmp(&stretch[a]));
        Self { rule, points, stretch, order }
    }

    /// The cut of a cell at `level` that holds `rows`, unless no cut can part them.
    pub(super) fn cut(&self, rows: &[usize], level: usize, rng: &mut impl Rng) -> Option<Cut> {
        let normal = match self.rule {
            CutRule::Dyadic => return self.dyadic_cut(*rows.first()?, level),
            CutRule::KdTree => Normal::Axis(self.widest_axis(rows)?),
            CutRule::RandomProjection => self.stretched(self.random_direction(rng)),
            CutRule::Pca => self.stretched(self.principal_direction(rows, rng)),
        };
        let mut heights: Vec<f64> =
            rows.iter().map(|&r| normal.height(self.points.get(r))).collect();
        Some(Cut { threshold: median_gap(&mut heights)?, normal })
    }

    /// The rows above `cut` and those below it, each in the order that they had.
    pub(super) fn halves(&self, cut: &Cut, rows: &[usize]) -> (Vec<usize>, Vec<usize>) {
        rows.iter().partition(|&&row| cut.is_above(self.points.get(row)))
    }

    /// All points of a dyadic cell share their leading bits, so any one of them places the cut.
    fn dyadic_cut(&self, row: usize, level: usize) -> Option<Cut> {
        let (round, axis) = (level / self.order.len(), self.order[level % self.order.len()]);
        let bit = 128u8.checked_shr(round as u32)?;
        let middle = (self.points.get(row)[axis] | bit) & !(bit - 1);
        Some(Cut { normal: Normal::Axis(axis), threshold: f64::from(middle) })
    }

    fn widest_axis(&self, rows: &[usize]) -> Option<usize> {
        let spread = |axis: usize| {
            let values = rows.iter().map(|&row| u64::from(self.points.get(row)[axis]));
            let (sum, squares) = values.fold((0, 0), |(sum, sq), x| (sum + x, sq + x * x));
            let scatter = rows.len() as u128 * u128::from(squares) - u128::from(sum).pow(2);
            (scatter as f64).sqrt() * self.stretch[axis]
        };
        let spreads = (0..self.stretch.len()).map(|axis| (axis, spread(axis)));
        spreads.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(axis, _)| axis)
    }

    fn random_direction(&self, rng: &mut impl Rng) -> Vec<f64> {
        self.stretch.iter().map(|_| rng.sample(StandardNormal)).collect()
    }

    /// Among the stretched points.
    fn principal_direction(&self, rows: &[usize], rng: &mut impl Rng) -> Vec<f64> {
        // In a fixed order, so that not even rounding depends on the shuffle.
        let mut rows = rows.to_vec();
        rows.sort_unstable();
        let points = || rows.iter().map(|&row| self.points.get(row));
        let mean: Vec<f64> = (0..self.stretch.len())
            .map(|axis| points().map(|p| f64::from(p[axis])).sum::<f64>() / rows.len() as f64)
            .collect();
        let centred = |index: usize, centred: &mut [f64]| {
            let point = self.points.get(rows[index]);
            for (axis, x) in centred.iter_mut().enumerate() {
                *x = (f64::from(point[axis]) - mean[axis]) * self.stretch[axis];
            }
        };
        vectors::principal_direction(
            self.random_direction(rng),
            POWER_ITERATIONS,
            rows.len(),
            centred,
        )
    }

    /// The normal that measures height along `direction` among the stretched points.
    fn stretched(&self, direction: Vec<f64>) -> Normal {
        Normal::Slanted(direction.into_iter().zip(&self.stretch).map(|(d, s)| d * s).collect())
    }
}

/// A threshold just above or just below the median, whichever parts `heights` more evenly.
fn median_gap(heights: &mut [f64]) -> Option<f64> {
    let count = heights.len();
    let median = *heights.select_nth_unstable_by(count / 2, f64::total_cmp).1;
    let below = heights.iter().copied().filter(|&height| height < median);
    let above = heights.iter().copied().filter(|&height| height > median);
    let (lo, hi) = if below.clone().count() >= above.clone().count() {
        (below.reduce(f64::max)?, median)
    } else {
        (median, above.reduce(f64::min)?)
    };
    // Between neighbouring floats the midpoint may round down, which would part nothing.
    Some(lo.midpoint(hi).max(lo.next_up()))
}

/// A tree's cells, numbered depth first: a cell, then its lower half's cells, then its upper's.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cells {
    cuts: Vec<Option<Cut>>,
    uppers: Vec<usize>,
}

impl Cells {
    /// Numbers the next cell.
    pub(super) fn push(&mut self, above_cut_of: Option<usize>) -> usize {
        let cell = self.cuts.len();
        if let Some(parent) = above_cut_of {
            self.uppers[parent] = cell;
        }
        self.cuts.push(None);
        self.uppers.push(cell);
        cell
    }

    pub(super) fn cut(&mut self, cell: usize, cut: Cut) {
        self.cuts[cell] = Some(cut);
    }

    /// The cells that hold `point`, from the root down, each as the numbers of all within it.
    pub(crate) fn around(&self, point: &[u8]) -> impl Iterator<Item = Range<usize>> {
        std::iter::successors(Some(0..self.cuts.len()), move |within| {
            let (cut, upper) = (self.cuts[within.start].as_ref()?, self.uppers[within.start]);
            Some(if cut.is_above(point) { upper..within.end } else { within.start + 1..upper })
        })
    }
}
