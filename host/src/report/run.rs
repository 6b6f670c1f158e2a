//! The page of a run.

use std::{cmp::Reverse, collections::BTreeSet};

use super::{Bars, Page, Table};
use crate::{
    Result, label,
    log::Note,
    outcome::{Overview, Recorder, RowScore, recorder::Confusion},
    replay,
    text::{count, excerpt, percent, share, table::Cell},
};

/// With more classes than this a matrix is unreadable, and the commonest confusions are listed.
const MATRIX_CLASSES: usize = 16;
/// If the names are longer than this together, the matrix's columns are numbered.
const MATRIX_CHARACTERS: usize = 80;
const LISTED_CONFUSIONS: usize = 20;

impl replay::Summary {
    /// The run as an SVG image.
    #[doc(hidden)]
    pub fn chart(&self) -> Result<String> {
        self.overview.recorder.chart(&self.overview.classes)
    }

    /// The run's report.
    pub fn page(&self) -> Result<Page> {
        let page = self.overview.page(&self.file, &self.notes)?;
        let page = page.section("With as many questions").table(self.comparison());
        Ok(self.caveat().into_iter().fold(page, Page::text))
    }
}

impl label::Summary {
    /// The run's report.
    pub fn page(&self) -> Result<Page> {
        self.overview.page(&self.file, &self.notes)
    }
}

impl Overview {
    /// The run's page, with the warnings among `notes`. The caller may add to it.
    pub(super) fn page(&self, title: &str, notes: &[Note]) -> Result<Page> {
        let Self { recorder, classes, .. } = self;
        let page = recorder.with_figures(Page::new(title, recorder.outcome()));
        let mut page = page.text(&self.sentence);
        if let Some(RowScore { scored, wrong }) = self.rows {
            let (wrong, all, part) = (count(wrong), count(scored), share(wrong, scored));
            page =
                page.text(format!("Wrong rows: {wrong} of the {all} that got a label ({part})."));
        }
        for (name, line) in &self.ledgers {
            let start = if *name == "wrong" { "Wrong labels:" } else { "The protected class" };
            page = page.text(format!("{start} {line}."));
        }
        if recorder.total.samples > 0 {
            page = recorder.with_caveats(page).section("The run").text(recorder.chart_guide());
            page = page.image("From the first sample to the last", recorder.chart(classes)?);
            page = recorder.with_protected(recorder.with_classes(page, classes), classes);
            page = recorder.with_confusion(page, classes);
            page = with_weights(page, &self.weights);
        }
        let facts = self.facts.iter().map(|(name, value)| [name, value.as_str()]);
        let page = page.section("The labeler").table(Table::new(["", ""]).rows(facts));
        Ok(notes.iter().filter(|note| note.is_warning()).fold(page, Page::warning))
    }
}

impl Recorder {
    /// Whether there are labels, and all were checked against the truth.
    pub(super) fn knows_truth(&self) -> bool {
        self.is_scored() && self.total.promised() > 0
    }

    pub(super) fn has_horizon(&self) -> bool {
        self.labeler.1 > 0
    }

    /// The outcome in one sentence.
    pub(super) fn outcome(&self) -> String {
        let total = self.total;
        if total.samples == 0 {
            return "There was nothing to label.".to_owned();
        }
        let (asked, allowed) =
            (share(total.questions(), total.samples), percent(self.share_allowed()));
        let start = format!("Asked for {asked} of {} samples", count(total.samples));
        if self.knows_truth() {
            let wrong = share(total.wrong, total.promised());
            format!("{start}; {wrong} of the labels are wrong, with {allowed} allowed.")
        } else {
            let inferred = share(total.inferred, total.samples);
            format!(
                "{start} and inferred {inferred}, with {allowed} of the labels allowed to be wrong."
            )
        }
    }

    fn with_figures(&self, page: Page) -> Page {
        let total = self.total;
        let unlabeled = total.without_label();
        let figures = [
            (total.samples, "samples", true),
            (total.questions(), "asked", true),
            (total.inferred, "inferred", true),
            (total.joined, "joined", total.joined > 0),
            (total.given, "given", total.given > 0),
            (unlabeled, "unlabeled", unlabeled > 0),
            (total.wrong, "wrong", self.knows_truth()),
            (total.caught, "wrong guesses caught", !self.knows_truth() && !self.guesses.is_empty()),
        ];
        let shown = figures.into_iter().filter(|figure| figure.2);
        shown.fold(page, |page, (value, caption, _)| page.figure(count(value), caption))
    }

    fn with_caveats(&self, mut page: Page) -> Page {
        let total = self.total;
        if self.knows_truth() && total.wrong > self.allowance.labels() {
            page = page.warning("This run ended with more wrong labels than its allowance.");
        }
        match total.unanswered {
            0 => page,
            unanswered => page.warning(format!(
                "Questions without an answer: {}. Those samples have no label, and may have caused \
                 more questions.",
                count(unanswered)
            )),
        }
    }

    fn chart_guide(&self) -> String {
        let lanes = "Each lane is filled by its share of the samples at that point.";
        if !self.knows_truth() {
            return format!(
                "{lanes} The classes are those assigned. Which inferred labels are wrong cannot be \
                 known without asking, so only the promise speaks for them."
            );
        }
        let verdict = match self.over_allowance {
            0 => "never exceeded it".to_owned(),
            over => format!("exceeded it for {} of the run", share(over, self.total.samples)),
        };
        let horizon = if self.has_horizon() { ", or of the horizon if that is more" } else { "" };
        format!(
            "{lanes} The classes are the true ones. The allowance is {} of the labels so far{horizon}, \
             and the wrong labels {verdict}.",
            percent(self.allowance.epsilon.get())
        )
    }

    fn with_classes(&self, page: Page, names: &[String]) -> Page {
        let scored = self.knows_truth();
        let last: &[&str] = if scored { &["wrong", "share wrong"] } else { &["inferred"] };
        let mut table = Table::new(["class", "samples", "asked", "share asked"].iter().chain(last));
        for (&class, counts) in &self.classes {
            let mut row = [name(names, class), count(counts.samples), count(counts.questions())]
                .into_iter()
                .chain([share(counts.questions(), counts.samples)])
                .chain([count(if scored { counts.wrong } else { counts.inferred })])
                .map(Cell::plain)
                .collect::<Vec<_>>();
            let wrong = counts.wrong as f64 / counts.promised().max(1) as f64;
            row.push(match percent(wrong) {
                text if wrong > self.allowance.epsilon.get() => Cell::shaded(text, false, wrong),
                text => Cell::plain(text),
            });
            table = table.cells(row);
        }
        page.section("Classes")
            .text("The promise covers all labels together. A rare class can fare far worse within it, unless it is protected.")
            .table(table)
    }

    fn with_protected(&self, mut page: Page, names: &[String]) -> Page {
        if self.protected.is_empty() || !self.knows_truth() {
            return page;
        }
        let mut table =
            Table::new(["class", "samples", "unlabeled", "labels", "false", "missed", "allowance"]);
        page = page.section("Protected classes").text(
            "Each is promised that its false and missed labels together stay within its allowance. \
             A sample without a label is neither.",
        );
        for protected in &self.protected {
            let (name, it) = (name(names, protected.class.get()), protected.score());
            if it.false_labels + it.missed > it.allowance {
                page = page.warning(format!("{name} ended with more than its allowance."));
            }
            let counts =
                [it.samples, it.unlabeled, it.labels, it.false_labels, it.missed, it.allowance];
            table = table.row([name].into_iter().chain(counts.map(count)));
        }
        page.table(table)
    }

    fn with_confusion(&self, page: Page, names: &[String]) -> Page {
        let (confusion, heads, guide) = if self.knows_truth() {
            (
                &self.labels,
                ["true class", "label"],
                "Which label the samples of each true class got.",
            )
        } else {
            let guide = "What was guessed for the samples that were then answered. Doubtful samples \
                         are asked more often, so this is no estimate of the error.";
            (&self.guesses, ["answer", "guess"], guide)
        };
        if confusion.is_empty() {
            return page;
        }
        let page = page.section("Confusion").text(guide);
        let classes: BTreeSet<u8> = confusion.keys().flat_map(|&(a, b)| [a, b]).collect();
        if classes.len() <= MATRIX_CLASSES {
            return page.table(matrix(confusion, &classes, heads, names));
        }
        let mut mistakes: Vec<_> = confusion.iter().filter(|((a, b), _)| a != b).collect();
        mistakes.sort_by_key(|&(_, &samples)| Reverse(samples));
        let rows = mistakes.iter().take(LISTED_CONFUSIONS);
        let rows =
            rows.map(|&(&(a, b), &samples)| [name(names, a), name(names, b), count(samples)]);
        page.text("There are too many classes for a matrix. These are the commonest mistakes.")
            .table(Table::new([heads[0], heads[1], "samples"]).rows(rows))
    }
}

fn matrix(
    confusion: &Confusion,
    classes: &BTreeSet<u8>,
    heads: [&str; 2],
    names: &[String],
) -> Table {
    let mut rows: Vec<String> = classes.iter().map(|&class| name(names, class)).collect();
    let mut columns = rows.clone();
    if columns.iter().map(|name| name.chars().count() + 2).sum::<usize>() > MATRIX_CHARACTERS {
        columns = (1..=rows.len()).map(|number| number.to_string()).collect();
        rows = columns.iter().zip(rows).map(|(number, name)| format!("{number}. {name}")).collect();
    }
    let header = [format!("{} ↓ {} →", heads[0], heads[1])].into_iter().chain(columns);
    classes.iter().zip(rows).fold(Table::new(header), |table, (&row, name)| {
        let whole: u64 = confusion.range((row, 0)..=(row, u8::MAX)).map(|entry| entry.1).sum();
        let cells = classes.iter().map(|&column| match confusion.get(&(row, column)) {
            Some(&part) => Cell::shaded(count(part), row == column, part as f64 / whole as f64),
            None => Cell::plain("·"),
        });
        table.cells([Cell::plain(name)].into_iter().chain(cells))
    })
}

fn with_weights(page: Page, weights: &[(String, u16)]) -> Page {
    let mut weights: Vec<_> = weights.iter().collect();
    weights.sort_by_key(|(_, weight)| Reverse(*weight));
    let Some(&&(_, largest)) = weights.first() else { return page };
    let bars = Bars::new("Weight in the squared distance at the end, against the largest");
    let bars = weights.into_iter().fold(bars, |bars, (feature, weight)| {
        bars.bar(excerpt(feature), f64::from(*weight), share((*weight).into(), largest.into()))
    });
    page.section("Feature weights").bars(bars)
}

/// A class's name, short enough to show.
pub(super) fn name(names: &[String], class: u8) -> String {
    names.get(usize::from(class)).map_or_else(|| format!("class {class}"), |name| excerpt(name))
}
