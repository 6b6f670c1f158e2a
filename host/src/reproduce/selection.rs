//! Pentina and Ben-David's sections 4.1 and 5.1: choose a kernel on earlier tasks, then use it.

use askless_core::{
    Delta, Epsilon, Label,
    kernel::{Family, Kernel, KernelWriter, Kernels, Part},
    pairs::{CounterSettings, Counters, Rule},
};
use rand::RngExt;
use serde::Serialize;

use super::{
    Rng, Seeds, Study, Writeup,
    statistics::{Estimate, series},
};
use crate::{
    Error, Result,
    batch::{Batch, Procedure},
    learn::{Examples, Learner},
    report::{Axis, Plot, Series, Table},
    samples::Points,
    text::percent,
};

/// Only the last two matter. Their kernel comes last, so that no tie falls to it.
const FEATURES: usize = 8;
const EARLIER_TASKS: [usize; 6] = [1, 2, 4, 8, 16, 32];
const LABELS_PER_EARLIER_TASK: usize = 6;
/// The nearest neighbour learns from the first of the new task's points, and is tested on the rest.
const NEW_LABELS: usize = 16;
const NEW_POINTS: usize = 10_000;
const EPSILON: f64 = 0.1;

/// Four clusters near the corners of the last two features, with classes that each task draws anew.
fn task(points: usize, rng: &mut Rng) -> Result<(Points, Vec<Label>)> {
    let classes: u8 = rng.random_range(1..15);
    let mut coordinates = vec![0; points * FEATURES];
    let place = |point: &mut [u8]| {
        rng.fill(point);
        let [.., x, y] = point else { unreachable!() };
        let corner = (*x >> 7) * 2 + (*y >> 7);
        for coordinate in [x, y] {
            *coordinate = (*coordinate >> 7) * 208 + (*coordinate & 63) * 3 / 4;
        }
        Label::new((classes >> corner) & 1)
    };
    let labels = coordinates.chunks_mut(FEATURES).map(place).collect();
    Ok((Points::new(coordinates, FEATURES)?, labels))
}

/// A linear kernel on each pair of features: all of one scale, as the paper's rules assume.
fn candidates(buffer: &mut [u8]) -> Result<Kernels<'_>> {
    let mut writer = KernelWriter::new(buffer, FEATURES as u16);
    for (a, b) in (0..FEATURES).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let mut weights = [0.0; FEATURES];
        (weights[a], weights[b]) = (1.0, 1.0);
        writer.push(&[Part::new(Family::Linear, &weights)])?;
    }
    Ok(writer.finish()?)
}

fn rules(epsilon: Epsilon) -> [(&'static str, Rule); 4] {
    [
        ("rule (18)", Rule::Nearest { epsilon, delta: Delta::DEFAULT, dimension: 2 }),
        ("rule (24)", Rule::KnownExponent { epsilon, growth: 2, exponent: 6 }),
        ("rule (27)", Rule::UnknownExponent { epsilon, growth: 2 }),
        ("equal share", Rule::EqualShare),
    ]
}

/// How a kernel does on the new task.
#[derive(Clone, Copy, Serialize)]
struct KernelScores<T> {
    nearest_error: T,
    kub_asked: T,
    kub_wrong: T,
}

impl KernelScores<f64> {
    fn measure(task: &(Points, Vec<Label>), kernel: Option<Kernel<'_>>, seed: u64) -> Result<Self> {
        let (points, truth) = task;
        let known = (0..NEW_POINTS).map(|row| (row < NEW_LABELS).then_some(truth[row]));
        let model = Learner::Nearest(1).fit(Examples::new(points, known)?, kernel)?;
        let score = model.score(points, truth)?;

        let batch = Batch::new(Procedure::Kub, Epsilon::new(EPSILON)?, Delta::DEFAULT, seed);
        let labeling = batch.kernel(kernel).label(points, &[], |q| Ok(Some(truth[q.row])))?;
        let wrong = labeling.outcomes().iter().zip(truth).filter(|(o, t)| o.label() != Some(**t));
        Ok(Self {
            // The points that it learnt from are no test, and add no mistake.
            nearest_error: score.wrong as f64 / (NEW_POINTS - NEW_LABELS) as f64,
            kub_asked: labeling.asked() as f64 / NEW_POINTS as f64,
            kub_wrong: wrong.count() as f64 / NEW_POINTS as f64,
        })
    }
}

impl KernelScores<Estimate> {
    fn mean(runs: impl Iterator<Item = KernelScores<f64>> + Clone) -> Self {
        Self {
            nearest_error: Estimate::of(runs.clone().map(|run| run.nearest_error)),
            kub_asked: Estimate::of(runs.clone().map(|run| run.kub_asked)),
            kub_wrong: Estimate::of(runs.map(|run| run.kub_wrong)),
        }
    }
}

struct SelectionDraw {
    /// For each number of earlier tasks, and for each rule.
    chosen: Vec<Vec<KernelScores<f64>>>,
    best: KernelScores<f64>,
    all_features: KernelScores<f64>,
}

fn trial(kernels: Kernels<'_>, rng: &mut Rng) -> Result<SelectionDraw> {
    let (new_task, seed) = (task(NEW_POINTS, rng)?, rng.random());
    let all_features = KernelScores::measure(&new_task, None, seed)?;
    let mut outcomes = vec![None; kernels.len()];
    let mut outcome = |kernel: usize| match outcomes[kernel] {
        Some(known) => Ok(known),
        None => KernelScores::measure(&new_task, kernels.get(kernel), seed)
            .inspect(|&o| outcomes[kernel] = Some(o)),
    };

    let mut settings = CounterSettings::new();
    (settings.across_tasks, settings.scales) = (true, 40);
    let mut memory = vec![0; settings.words(kernels.len(), FEATURES)];
    let mut counters = Counters::new(&settings, kernels, 0, &mut memory, seed)?;
    let mut chosen = Vec::new();
    for tasks in 1..=EARLIER_TASKS[EARLIER_TASKS.len() - 1] {
        let (points, labels) = task(LABELS_PER_EARLIER_TASK, rng)?;
        for (time, (point, label)) in (0..).zip(points.iter().zip(labels)) {
            counters.record(point, label, time)?;
        }
        counters.end_task().map_err(Error::input)?;
        if EARLIER_TASKS.contains(&tasks) {
            let choices =
                rules(Epsilon::new(EPSILON)?).map(|(_, rule)| counters.choose(rule, None));
            let outcomes =
                choices.into_iter().map(|choice| choice.map_or(Ok(all_features), &mut outcome));
            chosen.push(outcomes.collect::<Result<_>>()?);
        }
    }
    Ok(SelectionDraw { chosen, best: outcome(kernels.len() - 1)?, all_features })
}

#[derive(Serialize)]
pub(super) struct Selection {
    tasks: [usize; EARLIER_TASKS.len()],
    rules: Vec<ByRule>,
    best: KernelScores<Estimate>,
    all_features: KernelScores<Estimate>,
}

#[derive(Serialize)]
struct ByRule {
    rule: &'static str,
    /// For each number of earlier tasks.
    chosen: Vec<KernelScores<Estimate>>,
}

type Measure = fn(&KernelScores<Estimate>) -> Estimate;

impl Selection {
    fn plot(&self, title: &str, y: &str, measure: Measure) -> Plot {
        let tasks = self.tasks.map(|tasks| tasks as f64);
        let plot =
            Plot::new(title, Axis::log("earlier tasks").ticks(tasks), Axis::linear(y).percent());
        let plot = self.rules.iter().fold(plot, |plot, ByRule { rule, chosen }| {
            plot.series(series(rule, tasks.into_iter().zip(chosen.iter().map(measure))))
        });
        let level =
            |name, outcome| Series::new(name, tasks.map(|t| (t, measure(outcome).mean))).dashed();
        plot.series(level("all features", &self.all_features))
            .series(level("the right kernel", &self.best).colour(6))
    }

    fn table(&self, what: &str, measure: Measure) -> Table {
        let header =
            [what.to_owned()].into_iter().chain(self.tasks.map(|tasks| format!("T = {tasks}")));
        let row = |name: &str, outcomes: &[KernelScores<Estimate>]| -> Vec<String> {
            [name.to_owned()]
                .into_iter()
                .chain(outcomes.iter().map(|o| measure(o).percent()))
                .collect()
        };
        Table::new(header)
            .rows(self.rules.iter().map(|by_rule| row(by_rule.rule, &by_rule.chosen)))
            .row(row("the right kernel", &self.tasks.map(|_| self.best)))
            .row(row("all features", &self.tasks.map(|_| self.all_features)))
    }
}

impl Study for Selection {
    const NAME: &str = "selection";

    fn run(seeds: Seeds) -> Result<Self> {
        let mut buffer = [0; 1024];
        let kernels = candidates(&mut buffer)?;
        let trials = seeds.times(3).repeat(Self::NAME, |rng| trial(kernels, rng));
        let trials = trials.into_iter().collect::<Result<Vec<SelectionDraw>>>()?;
        let by_rule = |(index, (rule, _)): (usize, (&'static str, Rule))| {
            let after =
                |step: usize| KernelScores::mean(trials.iter().map(|t| t.chosen[step][index]));
            ByRule { rule, chosen: (0..EARLIER_TASKS.len()).map(after).collect() }
        };
        Ok(Self {
            tasks: EARLIER_TASKS,
            rules: rules(Epsilon::new(EPSILON)?).into_iter().enumerate().map(by_rule).collect(),
            best: KernelScores::mean(trials.iter().map(|trial| trial.best)),
            all_features: KernelScores::mean(trials.iter().map(|trial| trial.all_features)),
        })
    }

    fn writeup(&self) -> Writeup {
        let last = self.tasks.len() - 1;
        let [nearest, active] = [0, 2].map(|rule| self.rules[rule].chosen[last]);
        let (error, asked): (Measure, Measure) = (|o| o.nearest_error, |o| o.kub_asked);
        Writeup {
            heading: "Choosing a kernel, then using it",
            outcome: format!(
                "After {} earlier tasks, rule (18) took the nearest neighbour's error from {} to {}, \
                 and rule (27) took the active labeler's questions from {} to {}.",
                self.tasks[last],
                percent(self.all_features.nearest_error.mean),
                percent(nearest.nearest_error.mean),
                percent(self.all_features.kub_asked.mean),
                percent(active.kub_asked.mean)
            ),
            method: "Each task gives its own two classes to four clusters, which lie apart in two of \
                     eight features. The pair counters choose among the 28 pairs of features from T \
                     earlier tasks of six labels each. On a new task, the nearest neighbour learns \
                     from 16 labels, and the labeler of Kpotufe, Urner and Ben-David labels 10,000 \
                     points at ε = 0.1. There are three runs for each repeat.",
            plots: vec![
                self.plot("Then the nearest neighbour", "error on a new task", error),
                self.plot("Then active labelling", "share of a new task asked", asked),
            ],
            tables: vec![self.table("1-NN error", error), self.table("asked", asked)],
        }
    }
}
