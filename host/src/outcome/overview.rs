//! What every summary says of a finished run.

use std::fmt::{self, Display};

use askless_core::Settings;

use super::{Engine, Outcomes, Recorder, Tally, Tested, terms};
use crate::text::{Table, count, excerpt, rounded, several, share};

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
    pub(crate) recorder: Recorder,
    /// The name of each class.
    pub(crate) classes: Vec<String>,
    /// Each feature's name and weight, if the method has weights.
    pub(crate) weights: Vec<(String, u16)>,
}

impl Overview {
    pub(crate) fn new(
        settings: &Settings,
        seed: u64,
        engine: &Engine,
        outcomes: &Outcomes,
    ) -> Self {
        let procedure = engine.whole_file().map(|whole| whole.procedure);
        let method = terms::method_name(settings, procedure);
        let promise = terms::promise_name(settings, procedure);
        let audit = promise.map_or(String::new(), |promise| format!(", {promise}"));
        let growth = |rate| format!(", growth rate {}", rounded(rate, 3));
        let growth = engine.growth_rate().map_or(String::new(), growth);
        Self {
            method,
            promise,
            sentence: terms::promise(settings, procedure),
            facts: vec![("method", format!("{method}{audit}, seed {seed}{growth}"))],
            recorder: outcomes.recorder.clone(),
            classes: outcomes.classes.names().to_vec(),
            weights: engine.labelers().map_or(Vec::new(), |labelers| labelers.weights()),
        }
    }

    pub(crate) fn add_test(&mut self, test: Option<&Tested>) {
        self.facts.extend(test.map(|&Tested { ref learner, samples, wrong }| {
            let (all, part) = (several(samples, "sample"), share(wrong, samples));
            ("test", format!("{learner} gets {} of {all} wrong ({part})", count(wrong)))
        }));
    }

    /// Each class's name and counts.
    pub(crate) fn by_class(&self) -> impl Iterator<Item = (String, Tally)> {
        let tally = |class| self.recorder.classes.get(&class).copied().unwrap_or_default();
        self.classes.iter().cloned().zip((0..=u8::MAX).map(tally))
    }
}

impl Display for Overview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (total, is_scored) = (self.recorder.total, self.recorder.is_scored());
        // As in their JSON: only a replay counts the questions that got no answer as asked.
        let asked = |tally: &Tally| if is_scored { tally.questions() } else { tally.answered };
        let share_wrong = |tally: &Tally| share(tally.wrong, tally.promised());

        let part = |part| format!("{} ({})", count(part), share(part, total.samples));
        let wrong = format!("{} ({} of the labels)", count(total.wrong), share_wrong(&total));
        let mut lines = vec![("asked", part(asked(&total))), ("inferred", part(total.inferred))];
        lines.extend((total.given > 0).then(|| ("given", part(total.given))));
        lines.extend(is_scored.then_some(("wrong", wrong)));
        lines
            .extend((total.without_label() > 0).then(|| ("no label", part(total.without_label()))));
        lines.push(("promise", self.sentence.clone()));
        for (name, value) in lines.iter().chain(&self.facts) {
            writeln!(f, "{name:<10}{value}")?;
        }

        let last: &[&str] = match is_scored {
            true => &["wrong", "share"],
            false if total.given > 0 => &["given"],
            false => &[],
        };
        let rows = self.by_class().filter(|(_, tally)| tally.samples > 0).map(|(name, tally)| {
            let last = if is_scored { tally.wrong } else { tally.given };
            let counts = [tally.samples, asked(&tally), tally.inferred, last].map(count);
            [excerpt(&name)].into_iter().chain(counts).chain([share_wrong(&tally)])
        });
        let header = ["class", "samples", "asked", "inferred"].iter().chain(last);
        write!(f, "\n{}", Table::new(header).rows(rows))
    }
}
