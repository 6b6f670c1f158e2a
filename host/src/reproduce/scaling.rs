//! PLAL's questions against the sample size under polynomial PL, beside its Theorem 4.

use askless_core::{Delta, Epsilon, bounds};
use rand::RngExt;
use serde::Serialize;

use super::{
    Rng, Seeds, Study, Writeup,
    statistics::{Estimate, exponent, series},
};
use crate::{
    Result,
    reference::plal,
    report::{Axis, Plot, Series, Table},
    text::{count, percent},
};

/// Dimensions (d) and the PL's exponent (n).
const CASES: [(u32, i32); 4] = [(2, 1), (2, 2), (3, 1), (3, 3)];
const SIZES: [u64; 5] = [1 << 14, 1 << 15, 1 << 16, 1 << 17, 1 << 18];
/// Where the class changes along the first axis. No dyadic cut falls there.
const BORDER: f64 = 1.0 / 3.0;

/// Half of the mass lies on each side of the border, thinning out towards it.
fn draw(dimensions: u32, n: i32, rng: &mut Rng) -> Vec<f64> {
    let mut point: Vec<f64> = (0..dimensions).map(|_| rng.random()).collect();
    let side = if rng.random() { -BORDER } else { 1.0 - BORDER };
    point[0] = BORDER + side * point[0].powf(1.0 / f64::from(n));
    point
}

/// The mass within `lambda` of the border.
fn unary_pl(n: i32, lambda: f64) -> f64 {
    [BORDER, 1.0 - BORDER].iter().map(|side| (lambda / side).min(1.0).powi(n) / 2.0).sum()
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Scaling(Vec<Case>);

#[derive(Serialize)]
struct Case {
    dimensions: u32,
    pl_exponent: i32,
    fitted_exponent: f64,
    /// d / (n + d), which the bound approaches but for a logarithm.
    bound_exponent: f64,
    sizes: Vec<Size>,
}

#[derive(Serialize)]
struct Size {
    samples: u64,
    questions: Estimate,
    bound: f64,
    vacuous: bool,
}

impl Case {
    fn measure(seeds: Seeds, (dimensions, n): (u32, i32)) -> Self {
        let (epsilon, delta) = (Epsilon::DEFAULT, Delta::DEFAULT);
        let trials = seeds.repeat(&format!("scaling {dimensions} {n}"), |rng| {
            let points: Vec<_> =
                (0..SIZES[SIZES.len() - 1]).map(|_| draw(dimensions, n, rng)).collect();
            let class = |row: usize| points[row][0] > BORDER;
            let labels = plal::label(&points, epsilon.get(), delta.get(), usize::MAX, class);
            // Whether a row is asked depends on the earlier rows alone, so one run serves all sizes.
            SIZES.map(|size| labels[..size as usize].iter().filter(|label| label.1).count() as f64)
        });
        let size = |(index, samples): (usize, u64)| {
            let pl = |level| unary_pl(n, bounds::dyadic_diameter(dimensions, level));
            let bound = bounds::plal_queries(samples, epsilon, delta, pl);
            let questions = Estimate::of(trials.iter().map(|trial| trial[index]));
            Size { samples, questions, bound: bound.value(), vacuous: bound.is_vacuous() }
        };
        let sizes: Vec<Size> = SIZES.into_iter().enumerate().map(size).collect();
        Self {
            dimensions,
            pl_exponent: n,
            fitted_exponent: exponent(sizes.iter().map(|s| (s.samples as f64, s.questions.mean))),
            bound_exponent: f64::from(dimensions) / (f64::from(dimensions) + f64::from(n)),
            sizes,
        }
    }

    fn name(&self) -> String {
        format!("d = {}, n = {}", self.dimensions, self.pl_exponent)
    }

    fn plot(&self) -> Plot {
        let line = |y: fn(&Size) -> f64| self.sizes.iter().map(move |s| (s.samples as f64, y(s)));
        let fitted = format!("PLAL: exponent {:.2}", self.fitted_exponent);
        Plot::new(self.name(), Axis::log("samples"), Axis::log("questions"))
            .series(series(&fitted, self.sizes.iter().map(|s| (s.samples as f64, s.questions))))
            .series(Series::new("Theorem 4", line(|s| s.bound)).dashed())
            .series(Series::new("all", line(|s| s.samples as f64)).dashed().colour(6))
    }
}

impl Study for Scaling {
    const NAME: &str = "scaling";

    fn run(seeds: Seeds) -> Result<Self> {
        Ok(Self(CASES.into_iter().map(|case| Case::measure(seeds, case)).collect()))
    }

    fn writeup(&self) -> Writeup {
        let sizes = self.0.iter().flat_map(|case| &case.sizes);
        let closest = sizes.map(|size| size.questions.mean / size.bound).fold(0.0, f64::max);
        let exponents = self.0.iter().map(|case| case.fitted_exponent);
        let rows = self.0.iter().flat_map(|case| {
            case.sizes.iter().step_by(2).map(move |size| {
                let bound = count(size.bound as u64) + if size.vacuous { " (vacuous)" } else { "" };
                [case.name(), count(size.samples), size.questions.text(), bound]
            })
        });
        let fits = self.0.iter().map(|case| {
            [
                case.name(),
                format!("{:.2}", case.fitted_exponent),
                format!("{:.2}", case.bound_exponent),
            ]
        });
        Writeup {
            heading: "Questions against the sample size",
            outcome: format!(
                "Questions grew as the sample size to a power of {:.2} to {:.2}, and reached at most \
                 {} of Theorem 4's bound.",
                exponents.clone().fold(f64::MAX, f64::min),
                exponents.fold(0.0, f64::max),
                percent(closest)
            ),
            method: "The class changes at a plane in the unit cube of d dimensions, and the mass \
                     within λ of that plane goes as λ to the power n. PLAL runs on a dyadic tree at \
                     ε = δ = 0.05. The bound's exponent d/(n + d) holds in the limit and leaves out \
                     a logarithm, so a fit over small samples can be above it.",
            plots: self.0.iter().map(Case::plot).collect(),
            tables: vec![
                Table::new(["case", "samples", "questions", "Theorem 4"]).rows(rows),
                Table::new(["case", "fitted exponent", "d/(n + d)"]).rows(fits),
            ],
        }
    }
}
