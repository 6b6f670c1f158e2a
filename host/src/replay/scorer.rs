//! Holds each sample's fate against its true class.

use askless_core::Epsilon;
use serde::Serialize;

use crate::{
    Error, Result,
    log::{ClassId, Names},
    output::{LabelledWriter, Origin},
    report::{Entry, Recorder},
    run::Repeats,
};

/// Counts over a replay. Every sample is asked, inferred or unlabeled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// All samples.
    pub samples: u64,
    /// The questions put, answered or not.
    pub asked: u64,
    /// The labels inferred.
    pub inferred: u64,
    /// The inferred labels that are wrong.
    pub wrong: u64,
    /// The questions that got no answer.
    pub unanswered: u64,
    /// The samples that passed while every ticket was in use.
    pub unlabeled: u64,
}

impl Score {
    /// The share of the samples that were asked.
    pub fn share_asked(&self) -> f64 {
        self.asked as f64 / self.samples.max(1) as f64
    }

    /// The share of the labels, answered or inferred, that are wrong.
    pub fn share_wrong(&self) -> f64 {
        self.wrong as f64 / (self.asked - self.unanswered + self.inferred).max(1) as f64
    }

    fn add(&mut self, fate: Fate, truth: ClassId) {
        self.samples += 1;
        self.asked += u64::from(matches!(fate, Fate::Answered { .. } | Fate::Unanswered));
        match fate {
            Fate::Answered { .. } => {}
            Fate::Unanswered => self.unanswered += 1,
            Fate::Unlabeled => self.unlabeled += 1,
            Fate::Inferred(class) => {
                self.inferred += 1;
                self.wrong += u64::from(class != truth);
            }
        }
    }
}

/// The counts over one true class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ClassScore {
    /// The class.
    pub name: String,
    /// What became of its samples.
    #[serde(flatten)]
    pub score: Score,
}

/// What became of a sample. Classes go by the scorer's numbers.
#[derive(Clone, Copy)]
pub(super) enum Fate {
    Answered { guess: Option<ClassId> },
    Inferred(ClassId),
    Unanswered,
    Unlabeled,
}

/// Numbers classes itself, since a profile may infer one that the log does not have.
pub(super) struct Scorer {
    pub(super) total: Score,
    by_class: Vec<Score>,
    names: Names,
    /// The scorer's number for each of the log's classes.
    of_log: Vec<Option<ClassId>>,
    pub(super) repeats: Repeats,
    pub(super) recorder: Option<Recorder>,
    pub(super) out: Option<LabelledWriter>,
    /// Each sample's label, if a learner wants them.
    pub(super) assigned: Option<Vec<Option<ClassId>>>,
}

impl Scorer {
    /// With `epsilon`, it also gathers what a report needs.
    pub(super) fn new(epsilon: Option<Epsilon>) -> Self {
        Self {
            total: Score::default(),
            by_class: Vec::new(),
            names: Names::classes(),
            of_log: vec![None; usize::from(u8::MAX) + 1],
            repeats: Repeats::default(),
            recorder: epsilon.map(Recorder::new),
            out: None,
            assigned: None,
        }
    }

    /// The scorer's number for a class of the log.
    pub(super) fn truth(&mut self, class: ClassId, name: &str) -> Result<ClassId> {
        if let Some(known) = self.of_log[class.index()] {
            return Ok(known);
        }
        let number = self.class(name)?;
        Ok(*self.of_log[class.index()].insert(number))
    }

    pub(super) fn class(&mut self, name: &str) -> Result<ClassId> {
        let class = self.names.class(name).map_err(Error::input)?;
        self.by_class.resize(self.names.as_slice().len(), Score::default());
        Ok(class)
    }

    pub(super) fn names(&self) -> &Names {
        &self.names
    }

    pub(super) fn name(&self, class: ClassId) -> &str {
        &self.names.as_slice()[class.index()]
    }

    /// Takes the next sample, and writes its rows.
    pub(super) fn record(&mut self, fate: Fate, truth: ClassId) -> Result<()> {
        self.total.add(fate, truth);
        self.by_class[truth.index()].add(fate, truth);
        self.repeats.add(truth);
        let (origin, class, guess) = match fate {
            Fate::Answered { guess } => (Origin::Asked, Some(truth), guess),
            Fate::Inferred(class) => (Origin::Inferred, Some(class), None),
            Fate::Unanswered | Fate::Unlabeled => (Origin::Unlabeled, None, None),
        };
        if let Some(recorder) = &mut self.recorder {
            let entry = match fate {
                Fate::Unanswered => Entry::unanswered(),
                _ => Entry::new(origin, class).guess(guess),
            };
            recorder.record(entry.truth(Some(truth)));
        }
        self.assigned.iter_mut().for_each(|assigned| assigned.push(class));
        let name = class.map(|class| self.names.as_slice()[class.index()].as_str());
        self.out.as_mut().map_or(Ok(()), |out| out.assign(name, origin))
    }

    pub(super) fn classes(&self) -> Vec<ClassScore> {
        let named = self.names.as_slice().iter().cloned().zip(self.by_class.iter().copied());
        named.map(|(name, score)| ClassScore { name, score }).collect()
    }
}
