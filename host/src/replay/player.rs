//! Plays the oracle to a streaming labeler: late, forgetful and truthful.

use std::collections::VecDeque;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{
    Plan,
    scorer::{Fate, Scorer},
};
use crate::{
    Result,
    log::ClassId,
    run::{Run, Step},
};

/// Decides which answers never come, apart from every other draw.
pub(super) struct Forgetfulness(f64, Xoshiro256PlusPlus);

impl Forgetfulness {
    pub(super) fn new(plan: &Plan) -> Self {
        Self(
            plan.drop,
            Xoshiro256PlusPlus::seed_from_u64(plan.seed ^ u64::from_le_bytes(*b"silences")),
        )
    }

    pub(super) fn strikes(&mut self) -> bool {
        self.1.random_bool(self.0)
    }
}

pub(super) struct Player {
    run: Run,
    delay: usize,
    forgetfulness: Forgetfulness,
    /// The samples whose answers are not yet due, with their true classes.
    waiting: VecDeque<(Step, ClassId)>,
    /// The scorer's number for each of the run's classes.
    of_run: Vec<ClassId>,
}

impl Player {
    pub(super) fn new(plan: &Plan) -> Result<Self> {
        Ok(Self {
            run: Run::new(&plan.profile, plan.seed, plan.per_task)?,
            delay: plan.delay as usize,
            forgetfulness: Forgetfulness::new(plan),
            waiting: VecDeque::new(),
            of_run: Vec::new(),
        })
    }

    pub(super) fn play(
        &mut self,
        features: &[f32],
        task: usize,
        truth: ClassId,
        scorer: &mut Scorer,
    ) -> Result<()> {
        self.waiting.push_back((self.run.observe(features, task)?, truth));
        self.settle(self.delay, scorer)
    }

    /// Hands in the answers that are still due.
    pub(super) fn finish(mut self, scorer: &mut Scorer) -> Result<Run> {
        self.settle(0, scorer)?;
        Ok(self.run)
    }

    /// Settles all but the latest `keep` samples. This is the only place where a label is read.
    fn settle(&mut self, keep: usize, scorer: &mut Scorer) -> Result<()> {
        while self.waiting.len() > keep
            && let Some((step, truth)) = self.waiting.pop_front()
        {
            let fate = match step {
                Step::Infer(class) => Fate::Inferred(self.scored(class, scorer)?),
                Step::Unlabeled => Fate::Unlabeled,
                Step::Ask(question) if self.forgetfulness.strikes() => {
                    self.run.decline(question);
                    Fate::Unanswered
                }
                Step::Ask(question) => match self.run.answer(question, scorer.name(truth))? {
                    Some(reply) => {
                        let guess = reply.guess.map(|guess| self.scored(guess, scorer));
                        Fate::Answered { guess: guess.transpose()? }
                    }
                    None => Fate::Unanswered,
                },
            };
            scorer.record(fate, truth)?;
        }
        Ok(())
    }

    fn scored(&mut self, class: ClassId, scorer: &mut Scorer) -> Result<ClassId> {
        for name in &self.run.classes()[self.of_run.len()..] {
            self.of_run.push(scorer.class(name)?);
        }
        Ok(self.of_run[class.index()])
    }
}
