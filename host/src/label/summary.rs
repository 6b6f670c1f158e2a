//! What a run did: as text, as JSON and as a page.

use std::fmt::{self, Display};

use askless_core::Budget;
use serde::Serialize;

use super::{Protected, Wrong, wrong};
use crate::{
    log::{Note, list, near_twins},
    outcome::{Engine, Outcomes, Overview, RowLabel, Tested, Totals},
    profile::{Horizon, Profile},
    samples::Log,
    text::{count, excerpt, printable, several},
};

/// How many samples came by their labels in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// All of them.
    pub samples: u64,
    /// Those that the oracle labelled.
    pub asked: u64,
    /// Those that the labeler did.
    pub inferred: u64,
    /// Those that had a label in the log.
    pub given: u64,
    /// Those left without.
    pub unlabeled: u64,
}

impl Counts {
    fn of(totals: Totals) -> Self {
        let Totals { samples, answered, inferred, given, .. } = totals;
        Self { samples, asked: answered, inferred, given, unlabeled: totals.without_label() }
    }
}

/// The samples that were given one class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ClassCounts {
    /// The class's name.
    pub name: String,
    /// How its samples came by it.
    #[serde(flatten)]
    pub counts: Counts,
}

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
    /// The horizon, as it was given.
    pub horizon: Horizon,
    /// The limit on questions.
    pub budget: Option<Budget>,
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
    /// The wrong labels that the promise allows: ε max(n, N), summed over the labelers.
    pub allowance: u64,
    /// What the ledger says of the wrong labels, if the method is audited.
    pub wrong_labels: Option<Wrong>,
    /// The same for each protected class.
    pub protected: Vec<Protected>,
    /// The counts over each class that was assigned.
    pub classes: Vec<ClassCounts>,
    /// The growth rate, if the procedure measures it.
    pub growth_rate: Option<f64>,
    /// How a model learnt from the result did.
    pub test: Option<Tested>,
    /// What the reader and the labeler have to tell.
    #[serde(skip)]
    pub notes: Vec<Note>,
    /// Each row's label, if no file was to have them.
    #[doc(hidden)]
    #[serde(skip)]
    pub rows: Vec<RowLabel>,
    #[serde(skip)]
    pub(crate) overview: Overview,
}

/// How a pass ended.
pub(super) struct Ending {
    /// Whether a question found nobody to answer it.
    pub(super) partial: bool,
    /// What the reader has to tell.
    pub(super) notes: Vec<Note>,
}

impl Summary {
    pub(super) fn new(
        profile: &Profile,
        log: &Log,
        seed: u64,
        engine: &Engine,
        outcomes: &Outcomes,
        test: Option<Tested>,
        Ending { partial, mut notes }: Ending,
    ) -> Self {
        let settings = &profile.settings;
        let mut overview = Overview::new(settings, log, seed, engine, outcomes);
        overview.add_results(engine.growth_rate(), test.as_ref());
        let ledgers = engine.labelers().map(|labelers| wrong::read(labelers, &mut overview));
        let ((wrong_labels, protected), total) =
            (ledgers.unwrap_or_default(), overview.recorder.total);
        notes.extend(engine.notes());
        notes.extend(near_twins(outcomes.classes.names()).filter(|note| !notes.contains(note)));
        notes.extend((total.kept > 0).then(|| {
            Note::info(format!(
                "this run did not need {} of the journal's answers; they stand in the output all \
                 the same",
                count(total.kept)
            ))
        }));
        let remain = "questions remain, so some rows are unlabeled for now";
        notes.extend(partial.then(|| Note::warning(remain.into())));
        notes.extend((total.given == total.samples).then(|| {
            Note::info("every sample had a label already; to label them anew, name that column in --ignore".into())
        }));
        notes.extend(protected.iter().filter_map(|it| never_given(&it.name, &overview)));
        let class = |(name, totals)| ClassCounts { name, counts: Counts::of(totals) };
        Self {
            file: log.source().name().to_owned(),
            method: overview.method,
            promise: overview.promise,
            epsilon: settings.epsilon.get(),
            delta: settings.delta.get(),
            horizon: profile.horizon(),
            budget: settings.budget,
            seed,
            total: Counts::of(total),
            unanswered: total.unanswered,
            kept: total.kept,
            partial,
            allowance: overview.recorder.allowance.labels(),
            wrong_labels,
            protected,
            classes: overview.by_class().map(class).collect(),
            growth_rate: engine.growth_rate(),
            test,
            notes,
            rows: Vec::new(),
            overview,
        }
    }
}

/// A warning if no sample has this protected class, whose promise then protects nothing.
fn never_given(class: &str, overview: &Overview) -> Option<Note> {
    let used = overview.by_class().filter(|(_, totals)| totals.samples > 0);
    let used: Vec<_> = used.map(|(name, _)| name).collect();
    (!used.is_empty() && used.iter().all(|name| name != class)).then(|| {
        Note::warning(format!(
            "no sample got the protected class \"{}\", and the labels are {}; if it is misspelt, \
             correct it and add --keep-answers",
            excerpt(class),
            list(&used),
        ))
    })
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, samples) = (printable(&self.file), several(self.total.samples, "sample"));
        write!(f, "{file}: {samples}\n\n{}", self.overview)
    }
}
