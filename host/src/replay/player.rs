//! Plays the oracle from a log's labels: truthfully, but some answers come late or never.

use std::collections::VecDeque;

use askless_core::{Action, Ticket};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Plan;
use crate::{
    Error, Result,
    log::{ClassId, Names},
    outcome::{Classes, Engine, Outcome, Outcomes, Recorder, Waiting, WholeFile},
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

/// A question that the oracle has yet to reply to.
struct OpenQuestion {
    labeler: usize,
    ticket: Ticket,
    /// The reply comes once so many samples have been played.
    due: u64,
    /// The class of its samples, unless one that joined has another.
    class: Option<ClassId>,
}

pub(super) struct Player {
    pub(super) engine: Engine,
    pub(super) outcomes: Outcomes,
    pub(super) repeats: Repeats,
    delay: u64,
    loss: AnswerLoss,
    played: u64,
    questions: VecDeque<OpenQuestion>,
    /// Each sample is kept with its task and its true class.
    waiting: Waiting<(usize, ClassId)>,
}

impl Player {
    /// A whole-file procedure needs the log as a `table`, and puts all of its questions here.
    /// `to_label` counts each task's samples.
    pub(super) fn new(
        plan: &Plan,
        table: Option<&Table>,
        to_label: impl FnOnce() -> Result<Vec<u64>>,
        recorder: Recorder,
    ) -> Result<Self> {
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
            Engine::Streaming(Labelers::counting(profile, *seed, plan.per_task, to_label)?)
        };
        Ok(Self {
            engine,
            outcomes: Outcomes::new(classes, recorder),
            repeats: Repeats::default(),
            delay: plan.delay.into(),
            loss,
            played: 0,
            questions: VecDeque::new(),
            waiting: Waiting::default(),
        })
    }

    pub(super) fn play(&mut self, sample: SampleView) -> Result<()> {
        let outcomes = &mut self.outcomes;
        let truth = true_class(sample, &mut outcomes.classes)?;
        self.repeats.add(truth);
        match &mut self.engine {
            Engine::Streaming(labelers) => {
                let action = labelers.decide(sample.features, sample.task)?;
                self.played += 1;
                // Most samples are inferred while no question is open, so nothing has to wait.
                if let (Action::Infer(label), true) = (action, self.questions.is_empty()) {
                    let outcome = Outcome::Inferred(outcomes.classes.class_of(label)?);
                    outcomes.enter(labelers, sample.task)?;
                    return outcomes.record(outcome, Some(truth));
                }
                let labeler = labelers.serving(sample.task);
                self.waiting.push(labeler, action, &mut outcomes.classes, (sample.task, truth))?;
                self.tell_oracle(labeler, action, truth);
                self.settle(self.played)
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
        self.settle(u64::MAX)
    }

    fn tell_oracle(&mut self, labeler: usize, action: Action, truth: ClassId) {
        match action {
            Action::Ask(ticket) => {
                let due = self.played + self.delay;
                self.questions.push_back(OpenQuestion { labeler, ticket, due, class: Some(truth) });
            }
            Action::Join(ticket) => {
                let is_it = |it: &&mut OpenQuestion| (it.labeler, it.ticket) == (labeler, ticket);
                if let Some(question) = self.questions.iter_mut().rfind(is_it) {
                    question.class.take_if(|class| *class != truth);
                }
            }
            _ => {}
        }
    }

    /// Hands in the replies that are due by `now`, and records the samples that this settles. Only
    /// here does a streaming labeler get a label.
    fn settle(&mut self, now: u64) -> Result<()> {
        let Engine::Streaming(labelers) = &mut self.engine else { return Ok(()) };
        while let Some(question) = self.questions.pop_front_if(|it| it.due <= now) {
            let OpenQuestion { labeler, ticket, class, .. } = question;
            let answer = if self.loss.drops() { None } else { class };
            let outcome = self.outcomes.replied(labelers, labeler, ticket, answer)?;
            self.waiting.close(labeler, ticket, outcome);
        }
        while let Some((outcome, (task, truth))) = self.waiting.pop() {
            self.outcomes.enter(labelers, task)?;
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
