//! What a replay found: as text, as JSON and as a page.

use std::fmt::{self, Display};

use askless_core::{Budget, Method};
use serde::Serialize;

use super::{Baselines, ClassScore, Plan, Protected, Score, advice, player::Player, sweep::JOINED};
use crate::{
    Result,
    log::Note,
    outcome::{LabelledWriter, Overview, RowLabel, RowLabels, RowScore, Tested},
    profile::{Horizon, Profile},
    run::{Labelers, Switch, out_of_order},
    samples::Log,
    text::{Table, bytes, count, excerpt, printable, rounded, several, share},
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

impl Storage {
    fn of(labelers: &Labelers, profile: &Profile) -> Self {
        let (labeler, kernels) = (labelers.pipeline().labeler(), profile.kernels.as_slice().len());
        let (stored, capacity) = labeler.occupancy();
        let words = profile.counters.map_or(0, |it| it.words(kernels, profile.ranges.len()));
        let filled_at = labeler.starved_at().map(|at| at + 1);
        Self { stored, capacity, counter_bytes: words * size_of::<u64>(), filled_at }
    }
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
    /// The horizon, as it was given.
    pub horizon: Horizon,
    /// Whether samples could follow an open question.
    pub follow: bool,
    /// Whether samples joined the open question.
    pub join: bool,
    /// The limit on questions.
    pub budget: Option<Budget>,
    /// The seed.
    pub seed: u64,
    /// The counts over all samples.
    #[serde(flatten)]
    pub total: Score,
    /// The wrong labels that the promise allows: ε max(n, N), summed over the labelers.
    pub allowance: u64,
    /// How each protected class fared.
    pub protected: Vec<Protected>,
    /// With a window: the rows that get a label, and have a true one to compare it with.
    pub scored_rows: Option<u64>,
    /// Those of them whose label is wrong. The promise counts windows, and does not bound this.
    pub wrong_rows: Option<u64>,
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
    /// Each row's label, if no file was to have them.
    #[doc(hidden)]
    #[serde(skip)]
    pub rows: Vec<RowLabel>,
    #[serde(skip)]
    pub(crate) overview: Overview,
    #[serde(skip)]
    out: Option<LabelledWriter>,
}

impl Summary {
    pub(super) fn new(
        plan: &Plan,
        log: &Log,
        Player { engine, outcomes, repeats, .. }: Player,
        rows: Option<RowScore>,
        test: Option<Tested>,
        mut notes: Vec<Note>,
    ) -> Self {
        let (profile, settings, labelers) =
            (&plan.profile, plan.profile.settings, engine.labelers());
        let is_plal = labelers.is_some() && settings.method == Method::Plal;
        notes.extend((is_plal && repeats.are_many()).then(out_of_order));
        for note in engine.notes() {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        let overview =
            Overview { rows, ..Overview::new(&settings, log, plan.seed, &engine, &outcomes) };
        notes.extend(advice::notes(plan, &overview, &repeats));
        let protected = overview.recorder.protected.iter().map(|it| Protected {
            name: overview.classes[it.class.index()].clone(),
            epsilon: it.protection.epsilon.get(),
            horizon: it.protection.horizon,
            score: it.score(),
        });
        let class = |(name, totals)| ClassScore { name, score: Score::of(totals) };
        let points = engine.whole_file().map(|whole| whole.points.as_bytes().len());
        let kernel = labelers.map_or(0, |labelers| labelers.pipeline().labeler().kernel());
        let (switches, switched) = labelers.map(Labelers::switches).unwrap_or_default();
        let mut summary = Self {
            file: log.source().name().to_owned(),
            method: overview.method,
            promise: overview.promise,
            epsilon: settings.epsilon.get(),
            delta: settings.delta.get(),
            horizon: profile.horizon(),
            follow: settings.follow,
            join: settings.join,
            budget: settings.budget,
            seed: plan.seed,
            allowance: overview.recorder.allowance.labels(),
            protected: protected.collect(),
            total: Score::of_run(&overview.recorder),
            scored_rows: rows.map(|rows| rows.scored),
            wrong_rows: rows.map(|rows| rows.wrong),
            state_bytes: points.unwrap_or(settings.memory as usize),
            storage: labelers.map(|labelers| Storage::of(labelers, profile)),
            clipped: engine.clipped(),
            features: profile.feature_names(),
            classes: overview.by_class().map(class).collect(),
            baselines: Baselines { every_kth_wrong: 0, random_nearest_wrong: 0 },
            kernel: profile.kernels.as_slice().get(kernel).map(|kernel| kernel.name().into()),
            switches,
            switched: switched.to_vec(),
            growth_rate: engine.growth_rate(),
            test,
            notes,
            rows: outcomes.list.map_or(Vec::new(), RowLabels::finish),
            overview,
            out: outcomes.out,
        };
        summary.overview.facts.extend(summary.facts());
        summary.overview.add_results(summary.growth_rate, summary.test.as_ref());
        summary
    }

    /// Puts the labelled rows in place, if there are any. Until then an old file stays as it is.
    pub fn commit(&mut self) -> Result<()> {
        self.out.take().map_or(Ok(()), LabelledWriter::finish)
    }

    pub(crate) fn comparison(&self) -> Table {
        let Score { samples, asked, wrong, .. } = self.total;
        let step = rounded(samples as f64 / asked.max(1) as f64, 3);
        let Baselines { every_kth_wrong, random_nearest_wrong } = self.baselines;
        let rows = [
            (format!("askless, {}", self.method), wrong, self.total.labels()),
            (format!("ask one in {step}, repeat the answer"), every_kth_wrong, samples),
            ("ask at random, nearest neighbour".into(), random_nearest_wrong, samples),
        ];
        // The baselines label every sample, and it is easier to be right about fewer.
        let columns = if self.total.labels() < samples { 4 } else { 3 };
        let row = |(name, wrong, labels)| {
            [name, count(wrong), share(wrong, labels), share(labels, samples)]
                .into_iter()
                .take(columns)
        };
        Table::new(&["with as many questions", "wrong", "share", "labelled"][..columns])
            .rows(rows.map(row))
    }

    /// What makes the [`comparison`](Self::comparison) uneven, if anything.
    pub(crate) fn caveat(&self) -> Option<&'static str> {
        (self.total.joined > 0).then_some(JOINED)
    }

    /// The lines on the memory and the kernels.
    fn facts(&self) -> Vec<(&'static str, String)> {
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
        let mut facts = vec![("memory", memory)];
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
        facts
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, samples) = (printable(&self.file), several(self.total.samples, "sample"));
        let features = several(self.features.len() as u64, "feature");
        let met = self.classes.iter().filter(|class| class.score.samples > 0).count();
        let classes = if met == 1 { "class" } else { "classes" };
        writeln!(f, "{file}: {samples}, {features}, {met} {classes}\n")?;
        write!(f, "{}\n\n{}", self.overview, self.comparison())?;
        self.caveat().iter().try_for_each(|caveat| write!(f, "\n\n{caveat}"))
    }
}
