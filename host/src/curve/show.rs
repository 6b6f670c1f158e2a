//! Curves as text, JSON and CSV.

use std::fmt::{self, Display, Formatter};

use serde_json::{Value, json};

use super::{Curve, Curves};
use crate::text::{Table, count, csv_cell, percent, printable, rounded, several};

const HEADER: [&str; 7] = ["λ", "pairwise", "interval", "close", "conditional", "unary", "cover"];
const LEGEND: &str = "pairwise: share of pairs that are closer than λ and differ in label. \
    close: share of pairs closer than λ. conditional: the first over the second. \
    unary: share of points with another class within λ.";
const NOT_INDEPENDENT: &str = "The labels come in runs, so the samples are not independent and \
    the intervals are too narrow. With --gap N, curve leaves out pairs that are near in time.";

impl Curve {
    pub(crate) fn table(&self) -> Table {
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

    pub(crate) fn bound(&self, points: usize) -> String {
        let lead = format!("Theorem 6's bound on 1-NN error with {points} labels a task");
        match self.nearest_bound_vacuous {
            true => format!("{lead} is vacuous."),
            false => format!("{lead}, by the measured cover: {}.", percent(self.nearest_bound)),
        }
    }
}

impl Curves {
    pub(crate) fn extent(&self) -> String {
        format!(
            "{} among {} samples in {}, with features {}. Seed {}.",
            several(self.pairs, "pair"),
            count(self.counted as u64),
            several(self.tasks as u64, "task"),
            if self.raw { "as they are" } else { "scaled to the unit cube" },
            self.seed,
        )
    }

    pub(crate) fn legend(&self) -> String {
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
