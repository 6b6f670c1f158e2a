//! Coordinates in which a box gives a lower bound on a metric's distance.
//!
//! Each term of a kernel has its own axes: the weighted features, or a projection's rows. Along them
//! its sum is one of squared gaps, or for a Laplacian term of plain gaps.

use askless_core::kernel::{Family, Kernel};

/// Ranks are whole numbers, so farther points can tie with or pass nearer ones. They do so only
/// within this share of the distance, from a mixture's exponentials,
const RELATIVE_SLACK: f64 = 1e-3;
/// plus this share of the greatest distance, from the shift into 32 bits.
const ABSOLUTE_SLACK: f64 = 1e-9;
/// From this squared diameter on, a mixture's ranks may saturate, and nothing bounds them.
const SATURATING: f64 = 6e4;

#[derive(Clone, Debug)]
pub(super) struct Space {
    /// For each axis, the features that it reads, and their factors.
    axes: Vec<Vec<(usize, f64)>>,
    /// Each term's family, share and number of axes.
    terms: Vec<(Family, f64, usize)>,
    slack: f64,
}

impl Space {
    pub(super) fn new(kernel: Option<Kernel<'_>>, features: usize) -> Self {
        let mut space = Self { axes: Vec::new(), terms: Vec::new(), slack: 0.0 };
        let Some(kernel) = kernel else {
            space.add(Family::Linear, 1.0, &vec![1.0; features], features);
            return space;
        };
        for term in kernel.terms() {
            space.add(term.family(), term.share(), &Vec::from_iter(term.coefficients()), features);
        }
        let span = |axis: &Vec<(usize, f64)>| axis.iter().map(|it| 255.0 * it.1.abs()).sum();
        let (origin, far) = (vec![0.0; space.len()], Vec::from_iter(space.axes.iter().map(span)));
        let diameter = space.gap(&origin, &far, &far);
        space.slack = match space.terms.len() {
            1 => ABSOLUTE_SLACK * diameter,
            _ if diameter < SATURATING => ABSOLUTE_SLACK * (diameter + 16.0),
            _ => f64::INFINITY,
        };
        space
    }

    fn add(&mut self, family: Family, share: f64, coefficients: &[f64], features: usize) {
        let factor = |weight: f64| match family {
            Family::Linear | Family::Gaussian => weight.sqrt() / 256.0,
            _ => weight / 256.0,
        };
        let before = self.len();
        for row in coefficients.chunks(features) {
            let factors = row.iter().map(|&it| factor(it)).enumerate().filter(|it| it.1 != 0.0);
            match family {
                Family::Projection => self.axes.push(factors.collect()),
                _ => self.axes.extend(factors.map(|factor| vec![factor])),
            }
        }
        self.terms.push((family, share, self.len() - before));
    }

    pub(super) fn len(&self) -> usize {
        self.axes.len()
    }

    pub(super) fn coordinate(&self, point: &[u8], axis: usize) -> f64 {
        self.axes[axis].iter().map(|&(feature, factor)| f64::from(point[feature]) * factor).sum()
    }

    pub(super) fn place(&self, point: &[u8]) -> Vec<f64> {
        (0..self.len()).map(|axis| self.coordinate(point, axis)).collect()
    }

    /// A number that rises with the least distance from `place` to the box from `low` to `high`.
    pub(super) fn gap(&self, place: &[f64], low: &[f64], high: &[f64]) -> f64 {
        let (mut start, mut total) = (0, 0.0);
        for &(family, share, axes) in &self.terms {
            let [place, low, high] = [place, low, high].map(|it| &it[start..start + axes]);
            let gaps = (0..axes).map(|it| (low[it] - place[it]).max(place[it] - high[it]).max(0.0));
            let sum: f64 = match family {
                Family::Laplacian => gaps.sum(),
                _ => gaps.map(|gap| gap * gap).sum(),
            };
            let saturates =
                self.terms.len() > 1 && matches!(family, Family::Gaussian | Family::Laplacian);
            total += share * if saturates { -2.0 * (-sum).exp_m1() } else { sum };
            start += axes;
        }
        total
    }

    /// The [`gap`](Self::gap) from `place` beyond which every point ranks after this one.
    pub(super) fn reach(&self, place: &[f64], point: &[u8]) -> f64 {
        let other = self.place(point);
        self.gap(place, &other, &other) * (1.0 + RELATIVE_SLACK) + self.slack
    }
}
