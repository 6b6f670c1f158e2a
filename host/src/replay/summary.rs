//! What a replay found: as text, as JSON and as a page.

use std::fmt::{self, Display};

use askless_core::Method;
use serde::Serialize;

use super::{Baselines, ClassScore, Plan, Score, Tested, scorer::Scorer, whole::Whole};
use crate::{
    Result,
    log::Note,
    output::LabelledWriter,
    profile::Profile,
    report::{Page, Recorder, Table},
    run::{self, METHODS, PROMISES, Run, Switch, name_in},
    samples::clipping,
    text::{bytes, count, excerpt, percent, printable, rounded, several},
};

/// How many of the kernel switches are shown as text.
const SHOWN_SWITCHES: usize = 8;

/// How full a streaming labeler's memory ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Storage {
    /// The points or nodes stored.
    pub stored: usize,
    /// How many fit.
    pub capacity: usize,
    /// The bytes of the pair counters, which come on top of the labeler's.
    pub counter_bytes: usize,
    /// The first sample, from 1, at which one of PLAL's pools was full.
    pub filled_at: Option<u64>,
}

/// A finished replay. Its labelled rows take their place on disk with [`commit`](Self::commit).
#[derive(Serialize)]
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
    pub total: Score,
    /// The bytes of one labeler's state, or of the points that a whole-file procedure holds.
    pub state_bytes: usize,
    /// How full that ended, for a streaming method.
    pub storage: Option<Storage>,
    /// How many values were out of their range.
    pub clipped: u64,
    /// The names of the features.
    pub features: Vec<String>,
    /// The counts over each true class.
    pub classes: Vec<ClassScore>,
    /// What the baselines get wrong.
    pub baselines: Baselines,
    /// The name of the kernel in use at the end, if the profile has any.
    pub kernel: Option<String>,
    /// How often the counters chose another kernel.
    pub switches: u64,
    /// The first thousand of those choices.
    pub switched: Vec<Switch>,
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
    #[serde(skip)]
    out: Option<LabelledWriter>,
}

impl Summary {
    pub(super) fn new(
        plan: &Plan,
        file: &str,
        scorer: Scorer,
        baselines: Baselines,
        mut notes: Vec<Note>,
    ) -> Self {
        let settings = plan.profile.settings;
        let (method, sentence) = match plan.procedure {
            Some(procedure) => (procedure.name(), run::whole_file_promise(&settings)),
            None => (name_in(METHODS, settings.method), run::promise(&settings)),
        };
        let is_plal = plan.procedure.is_none() && settings.method == Method::Plal;
        let is_audited = plan.procedure.is_none() && !is_plal;
        notes.extend((is_plal && scorer.repeats.are_many()).then(run::out_of_order));
        Self {
            file: file.to_owned(),
            method,
            promise: is_audited.then(|| name_in(PROMISES, settings.promise)),
            epsilon: settings.epsilon.get(),
            delta: settings.delta.get(),
            seed: plan.seed,
            total: scorer.total,
            state_bytes: settings.memory as usize,
            storage: None,
            clipped: 0,
            features: plan.profile.feature_names(),
            classes: scorer.classes(),
            baselines,
            kernel: plan.profile.kernels.as_slice().first().map(|kernel| kernel.name().into()),
            switches: 0,
            switched: Vec::new(),
            growth_rate: None,
            test: None,
            notes,
            sentence,
            weights: Vec::new(),
            recorder: scorer.recorder.unwrap_or_else(|| Recorder::new(settings.epsilon)),
            out: scorer.out,
        }
    }

    pub(super) fn add_run(&mut self, run: &Run, profile: &Profile) {
        let (labeler, kernels) = (run.pipeline().labeler(), profile.kernels.as_slice());
        let (stored, capacity) = labeler.occupancy();
        let words = profile.counters.map_or(0, |it| it.words(kernels.len(), profile.ranges.len()));
        let (counter_bytes, filled_at) =
            (words * size_of::<u64>(), labeler.starved_at().map(|at| at + 1));
        self.storage = Some(Storage { stored, capacity, counter_bytes, filled_at });
        self.kernel = kernels.get(labeler.kernel()).map(|kernel| kernel.name().into());
        let (switches, switched) = run.switches();
        (self.switches, self.switched) = (switches, switched.to_vec());
        (self.clipped, self.weights) = (run.clipped(), run.weights());
        for note in run.notes() {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
    }

    pub(super) fn add_whole(&mut self, whole: &Whole<'_>) {
        (self.state_bytes, self.clipped) = (whole.points.as_bytes().len(), whole.points.clipped());
        self.growth_rate = whole.labeling.growth_rate();
        self.notes.extend(clipping(self.clipped, self.total.samples, self.features.len()));
    }

    /// Puts the labelled rows in place, if there are any. Until then an old file stays as it is.
    pub fn commit(&mut self) -> Result<()> {
        self.out.take().map_or(Ok(()), LabelledWriter::finish)
    }

    /// The run as an SVG image.
    #[doc(hidden)]
    pub fn chart(&self) -> Result<String> {
        self.recorder.chart(&self.class_names())
    }

    /// The run's report.
    pub fn page(&self) -> Result<Page> {
        let page =
            self.recorder.page(&self.file, &self.sentence, &self.class_names(), &self.weights)?;
        let page = page.section("With as many questions").table(self.comparison());
        let facts = self.facts().into_iter().map(|(name, value)| [name.to_owned(), value]);
        let page = page.section("The labeler").table(Table::new(["", ""]).rows(facts));
        Ok(self
            .notes
            .iter()
            .filter(|note| note.is_warning())
            .fold(page, |page, note| page.warning(note.to_string())))
    }

    fn class_names(&self) -> Vec<String> {
        self.classes.iter().map(|class| class.name.clone()).collect()
    }

    fn comparison(&self) -> Table {
        let Score { samples, asked, wrong, .. } = self.total;
        let row = |name: String, wrong: u64| {
            [name, count(wrong), percent(wrong as f64 / samples.max(1) as f64)]
        };
        let step = rounded(samples as f64 / asked.max(1) as f64, 3);
        Table::new(["with as many questions", "wrong", "share"])
            .row([
                format!("askless, {}", self.method),
                count(wrong),
                percent(self.total.share_wrong()),
            ])
            .row(row(
                format!("ask one in {step}, repeat the answer"),
                self.baselines.every_kth_wrong,
            ))
            .row(row(
                "ask at random, nearest neighbour".into(),
                self.baselines.random_nearest_wrong,
            ))
    }

    /// The lines below the counts.
    fn facts(&self) -> Vec<(&'static str, String)> {
        let promise = self.promise.map_or(String::new(), |promise| format!(", {promise}"));
        let mut memory = bytes(self.state_bytes as f64);
        if let Some(Storage { stored, capacity, counter_bytes, filled_at }) = self.storage {
            let unit = if self.method == "nearest" { "points" } else { "nodes" };
            memory +=
                &format!(", holding {} of {} {unit}", count(stored as u64), count(capacity as u64));
            memory
                .extend(filled_at.map(|at| format!("; a pool was full from sample {}", count(at))));
            memory.extend(
                (counter_bytes > 0)
                    .then(|| format!("; {} of pair counters", bytes(counter_bytes as f64))),
            );
        }
        let mut facts = vec![
            ("method", format!("{}{promise}, seed {}", self.method, self.seed)),
            ("memory", memory),
        ];
        facts.extend(self.kernel.as_ref().map(|kernel| ("kernel", excerpt(kernel))));
        if self.switches > 0 {
            let shown = self.switched.iter().take(SHOWN_SWITCHES);
            let list: Vec<_> = shown
                .map(|it| format!("to {} at sample {}", excerpt(&it.kernel), count(it.sample)))
                .collect();
            let more = if self.switches > SHOWN_SWITCHES as u64 { ", and more" } else { "" };
            facts
                .push(("switches", format!("{}: {}{more}", count(self.switches), list.join(", "))));
        }
        facts.extend(self.growth_rate.map(|rate| ("growth", rounded(rate, 3))));
        facts.extend(self.test.as_ref().map(|Tested { learner, samples, wrong }| {
            let share = percent(*wrong as f64 / (*samples).max(1) as f64);
            (
                "test",
                format!(
                    "{learner} gets {} of {} samples wrong ({share})",
                    count(*wrong),
                    count(*samples)
                ),
            )
        }));
        facts
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = self.total;
        let classes = self.classes.iter().filter(|class| class.score.samples > 0);
        let samples = several(total.samples, "sample");
        let features = several(self.features.len() as u64, "feature");
        let met = classes.clone().count();
        let file = printable(&self.file);
        writeln!(
            f,
            "{file}: {samples}, {features}, {met} {}\n",
            if met == 1 { "class" } else { "classes" }
        )?;

        let missing = total.unanswered + total.unlabeled;
        let of_samples = |part: u64| {
            format!("{} ({})", count(part), percent(part as f64 / total.samples.max(1) as f64))
        };
        let mut lines = vec![
            ("asked", of_samples(total.asked)),
            ("inferred", of_samples(total.inferred)),
            (
                "wrong",
                format!("{} ({} of the labels)", count(total.wrong), percent(total.share_wrong())),
            ),
        ];
        lines.extend((missing > 0).then(|| ("no label", of_samples(missing))));
        lines.push(("promise", self.sentence.clone()));
        for (name, value) in lines.into_iter().chain(self.facts()) {
            writeln!(f, "{name:<10}{value}")?;
        }

        let rows = classes.map(|ClassScore { name, score }| {
            let counts = [score.samples, score.asked, score.inferred, score.wrong].map(count);
            [excerpt(name)].into_iter().chain(counts).chain([percent(score.share_wrong())])
        });
        let table =
            Table::new(["class", "samples", "asked", "inferred", "wrong", "share"]).rows(rows);
        write!(f, "\n{table}\n\n{}", self.comparison())
    }
}
