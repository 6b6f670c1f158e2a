//! Curves as text, JSON, CSV and a report.

use std::fmt::{self, Display, Formatter};

use serde_json::{Value, json};

use super::{Curve, Curves};
use crate::{
    report::{Axis, Page, Plot, Series, Table},
    text::{count, csv_cell, percent, printable, rounded, several},
};

const HEADER: [&str; 7] = ["λ", "pairwise", "interval", "close", "conditional", "unary", "cover"];
const LEGEND: &str = "pairwise: share of pairs that are closer than λ and differ in label. \
    close: share of pairs closer than λ. conditional: the first over the second. \
    unary: share of points with another class within λ.";
const NOT_INDEPENDENT: &str = "The labels come in runs, so the samples are not independent and \
    the intervals are too narrow. With --gap N, curve leaves out pairs that are near in time.";

impl Curve {
    fn table(&self) -> Table {
        Table::new(HEADER).rows((0..self.lambda.len()).map(|at| {
            [
                rounded(self.lambda[at], 4),
                rounded(self.pairwise[at], 3),
                format!("{} to {}", rounded(self.low[at], 2), rounded(self.high[at], 2)),
                rounded(self.close[at], 3),
                self.conditional[at].map_or("-".into(), |share| rounded(share, 3)),
                rounded(self.unary[at], 3),
                format!("{:.0}", self.cover[at]),
            ]
        }))
    }

    fn bound(&self, points: usize) -> String {
        let lead = format!("Theorem 6's bound on 1-NN error with {points} labels a task");
        match self.nearest_bound_vacuous {
            true => format!("{lead} is vacuous."),
            false => format!("{lead}, by the measured cover: {}.", percent(self.nearest_bound)),
        }
    }
}

impl Curves {
    /// The first kernel's outcome at the least scale that takes in a hundredth of the pairs.
    fn headline(&self) -> String {
        let outcome = self.kernels.first().and_then(|curve| {
            let scales = curve.close.iter().zip(&curve.conditional).filter(|at| *at.0 >= 0.01);
            let (&close, &mixed) = scales.min_by(|a, b| a.0.total_cmp(b.0))?;
            let (close, mixed, name) = (percent(close), percent(mixed?), &curve.name);
            Some(format!("Of the closest {close} of pairs under {name}, {mixed} differ in label."))
        });
        outcome.unwrap_or("Hardly any pair is close at these scales.".into())
    }

    fn extent(&self) -> String {
        format!(
            "{} among {} samples in {}, with features {}. Seed {}.",
            several(self.pairs, "pair"),
            count(self.counted as u64),
            several(self.tasks as u64, "task"),
            if self.raw { "as they are" } else { "scaled to the unit cube" },
            self.seed,
        )
    }

    fn legend(&self) -> String {
        format!(
            "{LEGEND} cover: sets of diameter below λ that hold {} points of a task. All intervals \
             hold together with probability {} if each task's samples are independent.",
            self.covered,
            rounded(1.0 - self.delta, 9),
        )
    }

    /// What the reader should know before trusting the intervals.
    pub fn warning(&self) -> Option<&'static str> {
        self.time_ordered.then_some(NOT_INDEPENDENT)
    }

    /// Every field, and at the top level the first kernel's `lambda` and `pairwise`.
    pub fn json(&self) -> Value {
        let mut value = json!(self);
        if let Some(first) = self.kernels.first() {
            value["lambda"] = json!(first.lambda);
            value["pairwise"] = json!(first.pairwise);
        }
        value
    }

    /// A header, and a row for each kernel and scale.
    pub fn csv(&self) -> String {
        let mut text = "kernel,lambda,pairwise,low,high,close,conditional,unary,cover".to_owned();
        for curve in &self.kernels {
            for at in 0..curve.lambda.len() {
                let Curve { lambda, pairwise, low, high, close, conditional, unary, cover, .. } =
                    curve;
                let before = [lambda, pairwise, low, high, close].map(|list| Some(list[at]));
                text += &format!("\n{}", csv_cell(&curve.name));
                for number in
                    before.into_iter().chain([conditional[at], Some(unary[at]), Some(cover[at])])
                {
                    text += &number.map_or(",".into(), |number| format!(",{number}"));
                }
            }
        }
        text
    }

    /// A report on the log called `name`.
    pub fn page(&self, name: &str) -> Page {
        let title = "Pairs that are close and differ in label";
        let mut pairwise = Plot::new(title, Axis::log("distance λ"), Axis::log("pairwise PL"));
        let mut equal = Plot::new(
            "Different labels at an equal share of close pairs",
            Axis::log("close pairs").percent(),
            Axis::linear("differ in label").percent(),
        );
        for curve in &self.kernels {
            let scales = || 0..curve.lambda.len();
            let line = scales().map(|at| (curve.lambda[at], curve.pairwise[at]));
            let band = scales().map(|at| (curve.lambda[at], curve.low[at], curve.high[at]));
            pairwise = pairwise.series(Series::new(&curve.name, line).band(band));
            let line = scales().filter_map(|at| Some((curve.close[at], curve.conditional[at]?)));
            equal = equal.series(Series::new(&curve.name, line));
        }
        let mut page = Page::new(format!("Probabilistic Lipschitzness of {name}"), self.headline())
            .text(self.extent())
            .section("Curves")
            .text(
                "Lower is better. A kernel can lower the first curve just by stretching its \
                 distances, so compare kernels on the second.",
            )
            .plot(pairwise)
            .plot(equal);
        if let Some(warning) = self.warning() {
            page = page.warning(warning);
        }
        page = page.text(self.legend());
        self.kernels.iter().fold(page, |page, curve| {
            page.section(&curve.name).table(curve.table()).text(curve.bound(self.covered))
        })
    }
}

impl Display for Curves {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.extent())?;
        for curve in &self.kernels {
            let (name, bound) = (printable(&curve.name), curve.bound(self.covered));
            writeln!(f, "\n{name}\n{}\n{bound}", curve.table())?;
        }
        write!(f, "\n{}", self.legend().replace(". ", ".\n"))
    }
}
