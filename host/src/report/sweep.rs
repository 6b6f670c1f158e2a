//! The page of a sweep: what each ε and each size of memory costs.

use askless_core::Epsilon;

use super::{Axis, Page, Plot, Series, Table};
use crate::text::{bytes, percent};

/// One method's results along one setting.
#[derive(Clone, Debug)]
#[must_use]
pub(crate) struct Curve {
    name: String,
    results: Vec<(f64, f64, f64)>,
    is_baseline: bool,
}

impl Curve {
    /// From each (setting, share asked, share wrong). The setting is ε, or bytes of memory.
    pub(crate) fn new(
        name: impl Into<String>,
        results: impl IntoIterator<Item = (f64, f64, f64)>,
    ) -> Self {
        let mut results: Vec<_> = results.into_iter().collect();
        results.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { name: name.into(), results, is_baseline: false }
    }

    /// Marks it as there for comparison.
    pub(crate) fn baseline(self) -> Self {
        Self { is_baseline: true, ..self }
    }
}

/// Curves against ε and against memory. The first of each kind is the one that the page is about.
#[derive(Clone, Debug)]
#[must_use]
pub(crate) struct Sweep {
    epsilon: Epsilon,
    memory: u32,
    by_epsilon: Vec<Curve>,
    by_memory: Vec<Curve>,
}

impl Sweep {
    /// A sweep that holds `memory` bytes while ε varies, and `epsilon` while memory varies.
    pub(crate) fn new(epsilon: Epsilon, memory: u32) -> Self {
        Self { epsilon, memory, by_epsilon: Vec::new(), by_memory: Vec::new() }
    }

    /// Adds a curve whose setting is ε.
    pub(crate) fn against_epsilon(mut self, curve: Curve) -> Self {
        self.by_epsilon.push(curve);
        self
    }

    /// Adds a curve whose setting is memory.
    pub(crate) fn against_memory(mut self, curve: Curve) -> Self {
        self.by_memory.push(curve);
        self
    }

    /// The sweep's page, to which the caller may add.
    pub(crate) fn page(&self, title: &str) -> Page {
        let epsilon = self.epsilon.get();
        let mut page = Page::new(title, self.outcome());
        if !self.by_epsilon.is_empty() {
            page = page.section("Choosing ε").text(format!(
                "ε is the share of the labels that may be wrong. Memory is held at {}. \
                 Dashed lines are baselines: tuned in hindsight, they use up all of ε and promise nothing.",
                bytes(self.memory.into())
            ));
            page = with_curves(page, &self.by_epsilon, Axis::log("ε").percent(), percent, |e| e);
        }
        if !self.by_memory.is_empty() {
            page = page.section("Choosing memory").text(format!(
                "Too little memory costs questions, and never the promise. ε is held at {}.",
                percent(epsilon)
            ));
            page =
                with_curves(page, &self.by_memory, Axis::log("memory").bytes(), bytes, |_| epsilon);
        }
        page
    }

    fn outcome(&self) -> String {
        let main = |curves: &[Curve]| curves.first().map(|c| c.results.clone()).unwrap_or_default();
        let mut sentence = match main(&self.by_epsilon)[..] {
            [tight, .., loose] => format!(
                "Questions go from {} of the samples at ε = {} to {} at ε = {}",
                percent(tight.1),
                percent(tight.0),
                percent(loose.1),
                percent(loose.0)
            ),
            _ => "Questions depend on the settings".to_owned(),
        };
        let by_memory = main(&self.by_memory);
        let fewest = by_memory.iter().map(|result| result.1).fold(f64::INFINITY, f64::min);
        if let Some(enough) = by_memory.iter().find(|result| result.1 <= 1.1 * fewest) {
            sentence += &format!(
                "; of the sizes tried, {} comes within a tenth of the best",
                bytes(enough.0)
            );
        }
        sentence + "."
    }
}

/// Adds the questions and the wrong labels of `curves`, as two plots and a table.
fn with_curves(
    page: Page,
    curves: &[Curve],
    axis: Axis,
    text: fn(f64) -> String,
    allowed: impl Fn(f64) -> f64,
) -> Page {
    let mut settings: Vec<f64> = curves.iter().flat_map(|c| &c.results).map(|r| r.0).collect();
    settings.sort_by(f64::total_cmp);
    settings.dedup();
    let axis = axis.ticks(settings.iter().copied());

    let plot = |title: &str, y: &str, value: fn(&(f64, f64, f64)) -> f64| {
        curves.iter().fold(
            Plot::new(title, axis.clone(), Axis::linear(y).percent()),
            |plot, curve| {
                let series =
                    Series::new(&curve.name, curve.results.iter().map(|r| (r.0, value(r))));
                plot.series(if curve.is_baseline { series.dashed() } else { series })
            },
        )
    };
    let budget =
        Series::new("allowed", settings.iter().map(|&s| (s, allowed(s)))).dashed().colour(6);

    let names =
        curves.iter().flat_map(|c| ["asked", "wrong"].map(|what| format!("{}: {what}", c.name)));
    let rows = settings.iter().map(|&setting| {
        let results = curves.iter().map(|curve| curve.results.iter().find(|r| r.0 == setting));
        let cells =
            results.flat_map(|r| r.map(|r| [percent(r.1), percent(r.2)]).unwrap_or_default());
        [text(setting)].into_iter().chain(cells).collect::<Vec<_>>()
    });
    page.plot(plot("Questions", "share of the samples", |result| result.1))
        .plot(plot("Wrong labels", "share of the labels", |result| result.2).series(budget))
        .table(Table::new([axis.label.clone()].into_iter().chain(names)).rows(rows))
}
