//! Pentina and Ben-David's Theorem 5: the estimate of PL improves with the total sample.

use askless_core::{
    Delta,
    bounds::{self, Confidence, Evidence},
};
use serde::Serialize;

use super::{
    Seeds, Study, Writeup,
    examples::{Density, gap},
    statistics::{Estimate, exponent},
};
use crate::{
    Result,
    reference::lipschitz,
    report::{Axis, Plot, Series, Table},
    text::{count, percent, rounded},
};

const TASK_SIZES: [usize; 3] = [5, 20, 80];
const TOTALS: [usize; 5] = [160, 640, 2560, 10_240, 40_960];
/// The tasks take these in turn.
const LINES: [Density; 2] = [Density::Peaked, Density::Lopsided];
/// Theorem 5 speaks of the estimate at 2^-(k-1).
const K: u32 = 2;
const LAMBDA: f64 = 1.0 / (1 << (K - 1)) as f64;

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Estimation(Vec<TaskSplit>);

/// One way to split a total into tasks.
#[derive(Serialize)]
struct TaskSplit {
    task_size: usize,
    fitted_exponent: f64,
    totals: Vec<Total>,
}

#[derive(Serialize)]
struct Total {
    samples: usize,
    rms_error: f64,
    /// How far the KL interval reaches above the estimate, on average, and how often it holds.
    kl_reach: f64,
    kl_coverage: f64,
    alpha: f64,
}

fn measure(seeds: Seeds, task_size: usize) -> TaskSplit {
    let trials = seeds.times(10).repeat(&format!("estimation {task_size}"), |rng| {
        let lines = LINES.iter().cycle().take(TOTALS[TOTALS.len() - 1] / task_size);
        let tasks: Vec<_> = lines.map(|line| line.task(task_size, rng)).collect();
        TOTALS.map(|total| {
            lipschitz::multi_task(&tasks[..total / task_size], LAMBDA, gap).unwrap_or(0.0)
        })
    });
    let truth = Estimate::of(LINES.map(|line| line.pairwise(LAMBDA))).mean;
    let total = |(index, samples): (usize, usize)| {
        let tasks = vec![Evidence::all_pairs(task_size as u64); samples / task_size];
        let evidence = Evidence::mean(tasks);
        let kl = |estimate| Confidence::new(Delta::DEFAULT, 1).kl(estimate, evidence);
        let mean = |of: &dyn Fn(f64) -> f64| Estimate::of(trials.iter().map(|t| of(t[index]))).mean;
        Total {
            samples,
            rms_error: mean(&|estimate| (estimate - truth).powi(2)).sqrt(),
            kl_reach: mean(&|estimate| kl(estimate).hi - estimate),
            kl_coverage: mean(&|estimate| f64::from(kl(estimate).contains(truth))),
            alpha: bounds::alpha(samples as u64, 1, 1.0, K, Delta::DEFAULT).value(),
        }
    };
    let totals: Vec<Total> = TOTALS.into_iter().enumerate().map(total).collect();
    let fitted_exponent = exponent(totals.iter().map(|t| (t.samples as f64, t.rms_error)));
    TaskSplit { task_size, fitted_exponent, totals }
}

impl Study for Estimation {
    const NAME: &str = "estimation";

    fn run(seeds: Seeds) -> Result<Self> {
        Ok(Self(TASK_SIZES.into_iter().map(|size| measure(seeds, size)).collect()))
    }

    fn writeup(&self) -> Writeup {
        let line = |name: &str, split: &TaskSplit, y: fn(&Total) -> f64| {
            Series::new(name, split.totals.iter().map(|total| (total.samples as f64, y(total))))
        };
        let name = |split: &TaskSplit| format!("tasks of {}", split.task_size);
        let largest = &self.0[self.0.len() - 1];
        let plot = Plot::new(
            "The error of the estimate",
            Axis::log("tasks × samples"),
            Axis::log("root mean square error"),
        );
        let plot =
            self.0.iter().fold(plot, |plot, s| plot.series(line(&name(s), s, |t| t.rms_error)));
        let plot = plot
            .series(line("KL interval's upper reach", largest, |total| total.kl_reach).dashed())
            .series(line("Theorem 5's α", largest, |total| total.alpha).dashed().colour(6));

        let header = ["tasks × samples".to_owned()].into_iter().chain(self.0.iter().map(name));
        let header = header.chain(["KL reach", "α"].map(String::from));
        let rows = largest.totals.iter().enumerate().map(|(index, total)| {
            let errors = self.0.iter().map(move |split| rounded(split.totals[index].rms_error, 2));
            let alpha = rounded(total.alpha, 2) + if total.alpha < 1.0 { "" } else { " (vacuous)" };
            [count(total.samples as u64)]
                .into_iter()
                .chain(errors)
                .chain([rounded(total.kl_reach, 2), alpha])
        });
        let exponents: Vec<_> =
            self.0.iter().map(|s| format!("{:.2}", s.fitted_exponent)).collect();
        let coverage = self.0.iter().flat_map(|split| &split.totals).map(|total| total.kl_coverage);
        Writeup {
            heading: "Estimating PL from many small tasks",
            outcome: format!(
                "The error fell as tasks × samples to the powers {}, where the theory has -0.5, and \
                 the 95% interval held in {} of the runs at its worst setting.",
                exponents.join(", "),
                percent(coverage.fold(1.0, f64::min))
            ),
            method: "The tasks alternate between the two densities of the worked examples, and their \
                     mean pairwise PL is estimated at λ = 0.5, in ten runs for each repeat. α is for \
                     a pseudodimension of 1 and δ = 0.05. The KL interval is for one kernel at one \
                     scale, and its reach is shown for the largest tasks.",
            plots: vec![plot.wide()],
            tables: vec![Table::new(header).rows(rows)],
        }
    }
}
