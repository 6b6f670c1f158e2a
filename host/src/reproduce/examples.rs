//! The worked examples behind Pentina and Ben-David's Theorems 7 and 10, corrected.

use rand::RngExt;
use serde::Serialize;

use super::{
    Rng, Seeds, Study, Writeup,
    statistics::{Estimate, exponent},
};
use crate::{
    Result,
    reference::lipschitz,
    report::{Axis, Plot, Series, Table},
    text::rounded,
};

/// The closed forms of the atoms hold at these powers of two.
const LAMBDAS: [f64; 3] = [0.5, 0.25, 0.125];
/// The λ at which every example's pairs are common enough to be counted.
const TABULATED: usize = 0;
const TASKS: usize = 50;
const POINTS: usize = 200;

/// A distribution on -1 to 1, whose class is the sign.
#[derive(Clone, Copy)]
pub(super) enum Density {
    Peaked,
    Lopsided,
    Atoms,
}

impl Density {
    fn name(self) -> &'static str {
        match self {
            Self::Peaked => "density |x|",
            Self::Lopsided => "density 1/2 and 2.5x⁴",
            Self::Atoms => "atoms at ±2⁻ʲ",
        }
    }

    pub(super) fn task(self, points: usize, rng: &mut Rng) -> Vec<(f64, bool)> {
        let draw = |_| {
            let (positive, uniform) = (rng.random::<bool>(), 1.0 - rng.random::<f64>());
            // Each atom has a 16th of the mass of the one before on the right, and a 4th on the left.
            let atom = |bits: f64| (uniform.log2() / bits).ceil().exp2();
            let size = match (self, positive) {
                (Self::Peaked, _) => uniform.sqrt(),
                (Self::Lopsided, true) => uniform.powf(0.2),
                (Self::Lopsided, false) => uniform,
                (Self::Atoms, true) => atom(4.0),
                (Self::Atoms, false) => atom(2.0),
            };
            (if positive { size } else { -size }, positive)
        };
        (0..points).map(draw).collect()
    }

    pub(super) fn pairwise(self, lambda: f64) -> f64 {
        match self {
            Self::Peaked => lambda.powi(4) / 12.0,
            Self::Lopsided => lambda.powi(6) / 12.0,
            Self::Atoms => 19.0 * lambda.powi(6) / 8192.0,
        }
    }

    fn unary(self, lambda: f64) -> f64 {
        match self {
            Self::Peaked => lambda.powi(2),
            Self::Lopsided => (lambda + lambda.powi(5)) / 2.0,
            Self::Atoms => ((lambda / 2.0).powi(2) + (lambda / 2.0).powi(4)) / 2.0,
        }
    }

    /// The chance that two points are close, where it is worked out.
    fn close(self, lambda: f64) -> Option<f64> {
        match self {
            Self::Peaked => Some(4.0 * lambda / 3.0 - lambda.powi(2) + lambda.powi(4) / 4.0),
            Self::Lopsided => None,
            Self::Atoms => {
                let sizes = (0..30).map(|j| 0.5f64.powi(j));
                let atoms =
                    sizes.flat_map(|x| [(x, 15.0 / 32.0 * x.powi(4)), (-x, 3.0 / 8.0 * x * x)]);
                let pairs = atoms.clone().flat_map(|a| atoms.clone().map(move |b| (a, b)));
                Some(pairs.filter(|(a, b)| gap(&a.0, &b.0) < lambda).map(|(a, b)| a.1 * b.1).sum())
            }
        }
    }
}

pub(super) fn gap(a: &f64, b: &f64) -> f64 {
    (a - b).abs()
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct WorkedExamples(Vec<Example>);

#[derive(Serialize)]
struct Example {
    name: &'static str,
    /// The powers of λ with which the closed forms fall.
    unary_exponent: f64,
    pairwise_exponent: f64,
    scales: Vec<AtScale>,
}

#[derive(Serialize)]
struct AtScale {
    lambda: f64,
    unary: Check,
    pairwise: Check,
    close: Option<Check>,
}

#[derive(Clone, Copy, Serialize)]
struct Check {
    closed_form: f64,
    measured: Estimate,
}

impl Example {
    fn measure(seeds: Seeds, line: Density) -> Self {
        let tasks = seeds.times(TASKS).repeat(line.name(), |rng| {
            let task = line.task(POINTS, rng);
            LAMBDAS.map(|lambda| {
                // The other class has mass arbitrarily near 0, which no sample could show.
                let exposed = task.iter().filter(|(x, _)| x.abs() < lambda).count();
                let pairs = lipschitz::pairs(&task, lambda, gap);
                let share = |part: u64| part as f64 / pairs.all as f64;
                [exposed as f64 / POINTS as f64, share(pairs.mixed), share(pairs.close)]
            })
        });
        let at_scale = |(scale, lambda): (usize, f64)| {
            let check = |quantity: usize, closed_form| {
                let measured = Estimate::of(tasks.iter().map(|task| task[scale][quantity]));
                Check { closed_form, measured }
            };
            AtScale {
                lambda,
                unary: check(0, line.unary(lambda)),
                pairwise: check(1, line.pairwise(lambda)),
                close: line.close(lambda).map(|exact| check(2, exact)),
            }
        };
        let power =
            |form: fn(Density, f64) -> f64| exponent([1e-6, 2e-6].map(|l| (l, form(line, l))));
        Self {
            name: line.name(),
            unary_exponent: power(Density::unary),
            pairwise_exponent: power(Density::pairwise),
            scales: LAMBDAS.into_iter().enumerate().map(at_scale).collect(),
        }
    }

    fn checks(&self) -> impl Iterator<Item = (&'static str, Check)> {
        let AtScale { unary, pairwise, close, .. } = self.scales[TABULATED];
        let close = close.map(|close| ("close pairs", close));
        [("unary PL", unary), ("pairwise PL", pairwise)].into_iter().chain(close)
    }
}

impl WorkedExamples {
    fn plot(&self, title: &str, check: fn(&AtScale) -> Check) -> Plot {
        let y = Axis::log("lines are closed forms, dots are measured");
        let plot = Plot::new(title, Axis::log("λ").ticks(LAMBDAS), y);
        self.0.iter().enumerate().fold(plot, |plot, (colour, example)| {
            let checks = example.scales.iter().map(|at| (at.lambda, check(at)));
            let exact = Series::new(example.name, checks.clone().map(|(l, c)| (l, c.closed_form)));
            let measured = Series::new("", checks.map(|(l, c)| (l, c.measured.mean)));
            plot.series(exact.dashed().colour(colour)).series(measured.dots().colour(colour))
        })
    }

    /// The powers of 1/ε in the labels that each theorem asks for, on a line (d = κ = 1).
    fn label_exponents(&self) -> Table {
        let header = [
            "power of 1/ε in the labels",
            "1-NN: unary",
            "1-NN: pairwise",
            "active: unary",
            "active: pairwise",
        ];
        Table::new(header).rows(self.0.iter().map(|example| {
            let (a, m) = (example.unary_exponent, example.pairwise_exponent);
            let powers = [
                (a + 1.0) / a,
                (m + 1.0) / (m - 1.0),
                (a + 2.0) / (a + 1.0),
                (m + 4.0) / (m + 1.0),
            ];
            [example.name.to_owned()].into_iter().chain(powers.map(|power| format!("{power:.3}")))
        }))
    }
}

impl Study for WorkedExamples {
    const NAME: &str = "examples";

    fn run(seeds: Seeds) -> Result<Self> {
        let lines = [Density::Peaked, Density::Lopsided, Density::Atoms];
        Ok(Self(lines.into_iter().map(|line| Example::measure(seeds, line)).collect()))
    }

    fn writeup(&self) -> Writeup {
        let checks =
            || self.0.iter().flat_map(|e| e.checks().map(|(what, check)| (e.name, what, check)));
        let errors = |c: Check| (c.measured.mean - c.closed_form).abs() / c.measured.standard_error;
        let rows = checks().map(|(name, what, check)| {
            [name.to_owned(), what.to_owned(), rounded(check.closed_form, 3), check.measured.text()]
        });
        let at = format!("at λ = {}", LAMBDAS[TABULATED]);
        Writeup {
            heading: "The worked examples of Theorems 7 and 10",
            outcome: format!(
                "All {} measurements {at} lie within {:.1} standard errors of their closed forms.",
                checks().count(),
                checks().map(|check| errors(check.2)).fold(0.0, f64::max)
            ),
            method: "Points lie between -1 and 1, and the class is the sign. Each repeat counts the \
                     pairs of 50 tasks of 200 points; a dot is missing where no pair was found. The \
                     closed forms are corrected ones: the paper has five times this pairwise PL for \
                     the density |x|, and far too few close pairs for the atoms. The last table \
                     shows the theorems' point, that neither kind of PL always promises fewer labels.",
            plots: vec![
                self.plot("Unary PL", |at| at.unary),
                self.plot("Pairwise PL", |at| at.pairwise),
            ],
            tables: vec![
                Table::new(["example", &at, "closed form", "measured"]).rows(rows),
                self.label_exponents(),
            ],
        }
    }
}
