//! The page of Probabilistic Lipschitzness curves.

use super::{Axis, Page, Plot, Series};
use crate::{curve::Curves, text::percent};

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
