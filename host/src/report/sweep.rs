//! The page of a sweep: what each ε and each size of memory costs.

use super::{Axis, Page, Plot, Series, Table};
use crate::{
    replay::sweep::{BASELINES, GridPoint, Shares, Sweep},
    text::{bytes, percent},
};

impl Sweep {
    /// The sweep's report.
    pub fn page(&self, title: &str) -> Page {
        let mut page = Page::new(title, self.headline());
        if let points @ [first, ..] = &self.by_epsilon[..] {
            page = page.section("Choosing ε").text(format!(
                "ε is the share of the labels that may be wrong. Memory is held at {}. \
                 Dashed lines are baselines: tuned in hindsight, they use up all of ε and promise nothing.",
                bytes(first.memory.into())
            ));
            page =
                self.with_curves(page, points, Axis::log("ε").percent(), |it| it.epsilon, percent);
        }
        if let points @ [first, ..] = &self.by_memory[..] {
            page = page.section("Choosing memory").text(format!(
                "Too little memory costs questions, and never the promise. ε is held at {}.",
                percent(first.epsilon)
            ));
            let axis = Axis::log("memory").bytes();
            page = self.with_curves(page, points, axis, |it| it.memory.into(), bytes);
        }
        page.text(self.caveats())
    }

    fn headline(&self) -> String {
        let mut sentence = match self.by_epsilon[..] {
            [tight, .., loose] => format!(
                "Questions go from {} of the samples at ε = {} to {} at ε = {}",
                percent(tight.labeler.asked),
                percent(tight.epsilon),
                percent(loose.labeler.asked),
                percent(loose.epsilon)
            ),
            _ => "Questions depend on the settings".to_owned(),
        };
        // Under a budget, every size may ask as much, and the better ones label more.
        let cost = |it: &GridPoint| it.labeler.asked + it.unlabeled;
        let fewest = self.by_memory.iter().map(cost).fold(f64::INFINITY, f64::min);
        if let Some(enough) = self.by_memory.iter().find(|it| cost(it) <= 1.1 * fewest) {
            let size = bytes(enough.memory.into());
            sentence += &format!("; of the sizes tried, {size} comes within a tenth of the best");
        }
        sentence + "."
    }

    /// Adds the questions and the wrong labels along one `setting`, as two plots and a table.
    fn with_curves(
        &self,
        page: Page,
        points: &[GridPoint],
        axis: Axis,
        setting: fn(&GridPoint) -> f64,
        text: fn(f64) -> String,
    ) -> Page {
        let names = [self.method, BASELINES[0], BASELINES[1]];
        let shares = |it: &GridPoint| [it.labeler, it.every_kth, it.random_nearest];
        let axis = axis.ticks(points.iter().map(setting));
        let plot = |title: &str, y: &str, value: fn(Shares) -> f64| {
            let curves = names.iter().enumerate().map(|(curve, &name)| {
                let line = points.iter().map(|it| (setting(it), value(shares(it)[curve])));
                let series = Series::new(name, line);
                if curve == 0 { series } else { series.dashed() }
            });
            curves.fold(Plot::new(title, axis.clone(), Axis::linear(y).percent()), Plot::series)
        };
        let allowed = Series::new("allowed", points.iter().map(|it| (setting(it), it.allowed)));
        let wrong = plot("Wrong labels", "share of the labels", |it| it.wrong);

        let header = names.map(|name| ["asked", "wrong"].map(|what| format!("{name}: {what}")));
        let rows = points.iter().map(|point| {
            let cells = shares(point).map(|it| [percent(it.asked), percent(it.wrong)]);
            [text(setting(point))].into_iter().chain(cells.concat())
        });
        let mut page = page
            .plot(plot("Questions", "share of the samples", |it| it.asked))
            .plot(wrong.series(allowed.dashed().colour(6)));
        if self.leaves_gaps() {
            let line = Series::new(self.method, points.iter().map(|it| (setting(it), it.labelled)));
            let y = Axis::linear("share of the samples").percent();
            page = page.plot(Plot::new("Samples labelled", axis.clone(), y).series(line));
        }
        page.table(Table::new([axis.label.clone()].into_iter().chain(header.concat())).rows(rows))
    }
}
