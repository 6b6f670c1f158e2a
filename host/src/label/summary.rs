//! What a run did: as text, as JSON and as a page.

use std::fmt::{self, Display};

use askless_core::Method;
use serde::Serialize;

use super::{ClassCounts, Counts, Plan, results::Results};
use crate::{
    Result,
    log::Note,
    replay::Tested,
    report::{Page, Recorder, Table},
    run::{self, PROMISES, name_in},
    text::{count, excerpt, percent, rounded, several},
};

/// A run that has written its output.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The log's name.
    pub file: String,
    /// The method's name.
    pub method: &'static str,
    /// The promise's name, if the method is audited.
    pub promise: Option<&'static str>,
    /// The share of labels that may be wrong.
    pub epsilon: f64,
    /// The chance that the promise fails.
    pub delta: f64,
    /// The seed.
    pub seed: u64,
    /// The counts over all samples.
    #[serde(flatten)]
    pub total: Counts,
    /// The questions that got no answer. Their samples are among the unlabeled.
    pub unanswered: u64,
    /// The journal's answers about samples that this run did not ask about. They count as asked.
    pub kept: u64,
    /// Whether questions were left open for want of an oracle.
    pub partial: bool,
    /// The counts over each class that was assigned.
    pub classes: Vec<ClassCounts>,
    /// The growth rate, if the procedure measures it.
    pub growth_rate: Option<f64>,
    /// How a model learnt from the result did.
    pub test: Option<Tested>,
    /// What the reader and the labeler have to tell.
    #[serde(skip)]
    pub notes: Vec<Note>,
    #[serde(skip)]
    sentence: String,
    #[serde(skip)]
    weights: Vec<(String, u16)>,
    #[serde(skip)]
    recorder: Recorder,
}

impl Summary {
    pub(super) fn new(plan: &Plan, file: &str, seed: u64, results: Results) -> Self {
        let settings = &plan.profile.settings;
        let is_audited = plan.procedure.is_none() && settings.method != Method::Plal;
        let mut notes = results.notes;
        notes.extend((results.kept > 0).then(|| {
            Note::info(format!(
                "this run did not need {} of the journal's answers; they stand in the output all \
                 the same",
                count(results.kept)
            ))
        }));
        notes.extend(
            results.is_partial.then(|| {
                Note::warning("questions remain, so some rows are unlabeled for now".into())
            }),
        );
        notes.extend((results.total.given == results.total.samples).then(|| {
            Note::info("every sample had a label already; to label them anew, name that column in --ignore".into())
        }));
        Self {
            file: file.to_owned(),
            method: plan.method(),
            promise: is_audited.then(|| name_in(PROMISES, settings.promise)),
            epsilon: settings.epsilon.get(),
            delta: settings.delta.get(),
            seed,
            total: results.total,
            unanswered: results.unanswered,
            kept: results.kept,
            partial: results.is_partial,
            classes: results.classes,
            growth_rate: results.labeling.and_then(|labeling| labeling.growth_rate()),
            test: None,
            notes,
            sentence: plan
                .procedure
                .map_or(run::promise(settings), |_| run::whole_file_promise(settings)),
            weights: results.weights,
            recorder: results.recorder,
        }
    }

    /// The run's report.
    pub fn page(&self) -> Result<Page> {
        let names: Vec<String> = self.classes.iter().map(|class| class.name.clone()).collect();
        let page = self.recorder.page(&self.file, &self.sentence, &names, &self.weights)?;
        let page = page.section("The labeler").text(format!("Method {}.", self.labeler()));
        let page = self.tested().into_iter().fold(page, |page, it| page.text(format!("{it}.")));
        let warnings = self.notes.iter().filter(|note| note.is_warning());
        Ok(warnings.fold(page, Page::warning))
    }

    fn tested(&self) -> Option<String> {
        let &Tested { ref learner, samples, wrong } = self.test.as_ref()?;
        let (share, samples) =
            (percent(wrong as f64 / samples.max(1) as f64), several(samples, "test sample"));
        Some(format!("{learner} gets {} of {samples} wrong ({share})", count(wrong)))
    }

    fn labeler(&self) -> String {
        let promise = self.promise.map_or(String::new(), |promise| format!(", {promise}"));
        let growth = |rate| format!(", growth rate {}", rounded(rate, 3));
        let growth = self.growth_rate.map_or(String::new(), growth);
        format!("{}{promise}, seed {}{growth}", self.method, self.seed)
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counts { samples, asked, inferred, given, unlabeled } = self.total;
        writeln!(f, "{}: {}\n", self.file, several(samples, "sample"))?;
        let parts =
            [("asked", asked), ("inferred", inferred), ("given", given), ("no label", unlabeled)];
        for (name, part) in parts.into_iter().filter(|&(_, part)| part > 0) {
            writeln!(f, "{name:<10}{} ({})", count(part), percent(part as f64 / samples as f64))?;
        }
        writeln!(f, "{:<10}{}\n{:<10}{}", "promise", self.sentence, "method", self.labeler())?;
        self.tested().into_iter().try_for_each(|test| writeln!(f, "{:<10}{test}", "test"))?;

        let header = ["class", "samples", "asked", "inferred", "given"];
        let rows = self.classes.iter().map(|ClassCounts { name, counts }| {
            let counts = [counts.samples, counts.asked, counts.inferred, counts.given];
            [excerpt(name)].into_iter().chain(counts.map(count))
        });
        write!(f, "\n{}", Table::new(&header[..if given > 0 { 5 } else { 4 }]).rows(rows))
    }
}
