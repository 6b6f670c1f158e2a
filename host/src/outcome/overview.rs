//! What every summary says of a finished run.

use std::fmt::{self, Display};

use askless_core::Settings;

use super::{Engine, Outcomes, Recorder, RowScore, Tested, Totals, terms};
use crate::{
    samples::{LabelAt, Log},
    text::{Table, count, excerpt, rounded, several, share},
};

/// A finished run. It displays as the body of a summary, and a report draws it.
#[derive(Clone, Debug)]
pub(crate) struct Overview {
    pub(crate) method: &'static str,
    /// The promise's name, if the method is audited.
    pub(crate) promise: Option<&'static str>,
    /// The promise that was made, in words.
    pub(crate) sentence: String,
    /// What else there is to say of the labeler, line by line. A command adds its own.
    pub(crate) facts: Vec<(&'static str, String)>,
    /// The lines on the wrong labels that the ledgers give, where the truth is not known.
    pub(crate) ledgers: Vec<(&'static str, String)>,
    pub(crate) recorder: Recorder,
    /// How the rows fared, in a replay with a window.
    pub(crate) rows: Option<RowScore>,
    /// The name of each class.
    pub(crate) classes: Vec<String>,
    /// Each feature's name and weight, if the method has weights.
    pub(crate) weights: Vec<(String, u16)>,
}

impl Overview {
    pub(crate) fn new(
        settings: &Settings,
        log: &Log,
        seed: u64,
        engine: &Engine,
        outcomes: &Outcomes,
    ) -> Self {
        let procedure = engine.whole_file().map(|whole| whole.procedure);
        let method = terms::method_name(settings, procedure);
        let promise = terms::promise_name(settings, procedure);
        let audit = promise.map_or(String::new(), |promise| format!(", {promise}"));
        let mut sentence = terms::promise_made(settings, engine, &outcomes.recorder);
        let mut facts = vec![("method", format!("{method}{audit}, seed {seed}"))];
        facts.extend(settings.budget.map(|budget| {
            let questions = several(budget.questions().into(), "question");
            (
                "budget",
                format!("{questions} for each {}", several(budget.samples().into(), "sample")),
            )
        }));
        if let Some(window) = log.window() {
            sentence = format!("{sentence} {}", terms::COUNTS_WINDOWS);
            let (length, hop) = (several(window.length.into(), "row"), count(window.hop.into()));
            let row = if log.label_at() == LabelAt::End { "last" } else { "middle" };
            let bands = log.window_features().map(|it| several(it.bands.into(), "band"));
            let bands = bands.map_or(String::new(), |bands| format!(", with {bands}"));
            facts.push((
                "window",
                format!("{length} every {hop}, labelled at the {row} row{bands}"),
            ));
        }
        Self {
            method,
            promise,
            sentence,
            facts,
            ledgers: Vec::new(),
            rows: None,
            recorder: outcomes.recorder.clone(),
            classes: outcomes.classes.names().to_vec(),
            weights: engine.labelers().map_or(Vec::new(), |labelers| labelers.weights()),
        }
    }

    pub(crate) fn add_results(&mut self, growth_rate: Option<f64>, test: Option<&Tested>) {
        self.facts.extend(growth_rate.map(|rate| ("growth", rounded(rate, 3))));
        self.facts.extend(test.map(|&Tested { ref learner, samples, wrong }| {
            let (all, part) = (several(samples, "sample"), share(wrong, samples));
            ("test", format!("{learner} gets {} of {all} wrong ({part})", count(wrong)))
        }));
    }

    /// How each protected class fared against its allowance, where the truth is known.
    fn protected(&self) -> impl Iterator<Item = String> {
        self.recorder.protected.iter().map(|it| {
            let (name, score) = (excerpt(&self.classes[it.class.index()]), it.score());
            let [false_labels, missed, allowance] =
                [score.false_labels, score.missed, score.allowance].map(count);
            let (labels, samples) =
                (several(score.labels, "label"), several(score.samples, "sample"));
            let unlabeled = match score.unlabeled {
                0 => String::new(),
                unlabeled => format!("; {} of its samples got no label", count(unlabeled)),
            };
            format!(
                "{name}: {false_labels} false of {labels} and {missed} missed of {samples}, with \
                 {allowance} allowed together{unlabeled}"
            )
        })
    }

    /// Each class's name and counts.
    pub(crate) fn by_class(&self) -> impl Iterator<Item = (String, Totals)> {
        let totals = |class| self.recorder.classes.get(&class).copied().unwrap_or_default();
        self.classes.iter().cloned().zip((0..=u8::MAX).map(totals))
    }
}

impl Display for Overview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (total, is_scored) = (self.recorder.total, self.recorder.is_scored());
        // As in their JSON: only a replay counts the questions that got no answer as asked.
        let asked = |totals: &Totals| if is_scored { totals.questions() } else { totals.answered };
        let share_wrong = |totals: &Totals| share(totals.wrong, totals.promised());

        let part = |part| format!("{} ({})", count(part), share(part, total.samples));
        let wrong = format!("{} ({} of the labels)", count(total.wrong), share_wrong(&total));
        let mut lines = vec![("asked", part(asked(&total))), ("inferred", part(total.inferred))];
        lines.extend((total.joined > 0).then(|| ("joined", part(total.joined))));
        lines.extend((total.given > 0).then(|| ("given", part(total.given))));
        lines.extend(is_scored.then_some(("wrong", wrong)));
        lines.extend(self.rows.map(|RowScore { scored, wrong }| {
            let (all, part) = (several(scored, "labelled row"), share(wrong, scored));
            ("rows", format!("{} wrong ({part} of {all})", count(wrong)))
        }));
        lines
            .extend((total.without_label() > 0).then(|| ("no label", part(total.without_label()))));
        lines.extend(self.protected().filter(|_| is_scored).map(|line| ("protected", line)));
        lines.extend(self.ledgers.iter().cloned());
        lines.push(("promise", self.sentence.clone()));
        for (name, value) in lines.iter().chain(&self.facts) {
            writeln!(f, "{name:<10}{value}")?;
        }

        let last: &[&str] = match is_scored {
            true => &["wrong", "share"],
            false if total.given > 0 => &["given"],
            false => &[],
        };
        let has_joined = total.joined > 0;
        let rows =
            self.by_class().filter(|(_, totals)| totals.samples > 0).map(|(name, totals)| {
                let last = if is_scored { totals.wrong } else { totals.given };
                let counts = [totals.samples, asked(&totals), totals.inferred].into_iter();
                let counts = counts.chain(has_joined.then_some(totals.joined)).chain([last]);
                [excerpt(&name)].into_iter().chain(counts.map(count)).chain([share_wrong(&totals)])
            });
        let header = ["class", "samples", "asked", "inferred"].iter();
        let header = header.chain(has_joined.then_some(&"joined")).chain(last);
        write!(f, "\n{}", Table::new(header).rows(rows))
    }
}
