//! Plays the oracle from a log's labels: truthfully, but some answers come late or never.

use std::collections::VecDeque;

use askless_core::Decision;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Plan;
use crate::{
    Error, Result,
    log::{ClassId, Names},
    outcome::{Classes, Engine, Outcomes, Recorder, WholeFile},
    run::{Labelers, Repeats},
    samples::{SampleView, Table},
};

/// Decides which answers never come, apart from every other draw.
struct AnswerLoss {
    chance: f64,
    random: Xoshiro256PlusPlus,
}

impl AnswerLoss {
    fn new(plan: &Plan) -> Self {
        let seed = plan.seed ^ u64::from_le_bytes(*b"silences");
        Self { chance: plan.drop, random: Xoshiro256PlusPlus::seed_from_u64(seed) }
    }

    fn drops(&mut self) -> bool {
        self.random.random_bool(self.chance)
    }
}

pub(super) struct Player {
    pub(super) engine: Engine,
    pub(super) outcomes: Outcomes,
    pub(super) repeats: Repeats,
    delay: usize,
    loss: AnswerLoss,
    /// The samples whose answers are not yet due, each with its task and its true class.
    waiting: VecDeque<(Decision, usize, ClassId)>,
}

impl Player {
    /// A whole-file procedure needs the log as a `table`, and puts all of its questions here.
    pub(super) fn new(plan: &Plan, table: Option<&Table>, recorder: Recorder) -> Result<Self> {
        let Plan { profile, seed, .. } = plan;
        let labels = plan.procedure.map_or_else(|| profile.class_names(), |_| Ok(Names::classes()));
        let (mut classes, mut loss) = (Classes::new(labels?, [])?, AnswerLoss::new(plan));
        let engine = if let Some((procedure, table)) = plan.procedure.zip(table) {
            let truths = (0..table.len()).map(|index| true_class(table.view(index), &mut classes));
            let truths = truths.collect::<Result<Vec<_>>>()?;
            let points = table.points(&profile.ranges)?;
            let whole =
                WholeFile::label(points, &[], profile, procedure, *seed, &mut classes, |it, _| {
                    Ok((!loss.drops()).then_some(truths[it.row]))
                });
            Engine::WholeFile(whole?)
        } else {
            Engine::Streaming(Labelers::new(profile, *seed, plan.per_task)?)
        };
        Ok(Self {
            engine,
            outcomes: Outcomes::new(classes, recorder),
            repeats: Repeats::default(),
            delay: plan.delay as usize,
            loss,
            waiting: VecDeque::new(),
        })
    }

    pub(super) fn play(&mut self, sample: SampleView) -> Result<()> {
        let outcomes = &mut self.outcomes;
        let truth = true_class(sample, &mut outcomes.classes)?;
        self.repeats.add(truth);
        match &mut self.engine {
            Engine::Streaming(labelers) => {
                let decision = labelers.observe(sample.features, sample.task)?;
                self.waiting.push_back((decision, sample.task, truth));
                self.settle(self.delay)
            }
            Engine::WholeFile(whole) => {
                let index = outcomes.recorder.total.samples as usize;
                let outcome = whole.outcome(index, &mut outcomes.classes)?;
                outcomes.record(outcome, Some(truth))
            }
        }
    }

    /// Hands in the answers that are still due.
    pub(super) fn finish(&mut self) -> Result<()> {
        self.settle(0)
    }

    /// Settles all but the latest `keep` samples. Only here does a streaming labeler get a label.
    fn settle(&mut self, keep: usize) -> Result<()> {
        while self.waiting.len() > keep
            && let Some((decision, task, truth)) = self.waiting.pop_front()
            && let Engine::Streaming(labelers) = &mut self.engine
        {
            let outcome = if let Decision::Ask(ticket) = decision {
                let answer = (!self.loss.drops()).then_some(truth);
                self.outcomes.replied(labelers, task, ticket, answer)?
            } else {
                self.outcomes.decided(decision)?
            };
            self.outcomes.record(outcome, Some(truth))?;
        }
        Ok(())
    }
}

/// A sample's class: its number in the log, and its name.
pub(super) fn truth_of(SampleView { class, row, .. }: SampleView<'_>) -> Result<(ClassId, &str)> {
    class
        .ok_or_else(|| Error::input(format!("row {row} has no label, and a replay needs them all")))
}

fn true_class(sample: SampleView, classes: &mut Classes) -> Result<ClassId> {
    truth_of(sample).and_then(|(number, name)| classes.class_in_log(number, name))
}
