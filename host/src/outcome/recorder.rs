//! What a summary and a report need to know of a run, gathered in bounded memory.

use std::collections::BTreeMap;

use askless_core::Epsilon;

use super::{
    Outcome, Totals,
    allowance::{Allowance, ProtectedClass},
};
use crate::log::ClassId;

/// The most stretches that a run is cut into: about one for each pixel of a chart's width.
const STRETCHES: usize = 1024;

/// Consecutive samples.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stretch {
    pub(crate) counts: Totals,
    pub(crate) classes: BTreeMap<u8, u64>,
    /// The allowance's [`base`](Allowance::base) after the last of them.
    pub(crate) allowance_base: u64,
}

/// How often the first class of a pair was taken for the second.
pub(crate) type Confusion = BTreeMap<(u8, u8), u64>;

/// Counts a run's samples: in all, by class and over time. Its memory does not grow with the run.
#[derive(Clone, Debug)]
pub(crate) struct Recorder {
    pub(crate) allowance: Allowance,
    pub(crate) protected: Vec<ProtectedClass>,
    /// The number and the horizon of the labeler that the next sample belongs to.
    pub(crate) labeler: (usize, u32),
    pub(crate) total: Totals,
    /// By true class, or by assigned class where the truth is not known.
    pub(crate) classes: BTreeMap<u8, Totals>,
    /// Each holds `stride` samples, a power of two, but for the last.
    pub(crate) stretches: Vec<Stretch>,
    stride: u64,
    /// True class against label.
    pub(crate) labels: Confusion,
    /// Answer against guess.
    pub(crate) guesses: Confusion,
    /// After how many of the samples the wrong labels were over their allowance.
    pub(crate) over_allowance: u64,
    /// The samples whose true class was known.
    scored: u64,
    is_detailed: bool,
}

impl Recorder {
    /// A recorder for a run that may get a share `epsilon` of its labels wrong.
    pub(crate) fn new(epsilon: Epsilon) -> Self {
        Self {
            allowance: Allowance::new(epsilon),
            protected: Vec::new(),
            labeler: (0, 0),
            total: Totals::default(),
            classes: BTreeMap::new(),
            stretches: Vec::new(),
            stride: 1,
            labels: Confusion::new(),
            guesses: Confusion::new(),
            over_allowance: 0,
            scored: 0,
            is_detailed: true,
        }
    }

    /// A recorder that keeps only the total, which is much quicker.
    pub(crate) fn total_only() -> Self {
        Self::new(Epsilon::DEFAULT).without_detail()
    }

    pub(crate) fn without_detail(self) -> Self {
        Self { is_detailed: false, ..self }
    }

    /// Takes the next sample, with its true class if that is known.
    pub(crate) fn record(&mut self, outcome: Outcome, truth: Option<ClassId>) {
        let (before, counts) = (self.total.samples, Totals::of(outcome, truth));
        self.total.add(counts);
        if counts.given == 0 {
            let (labeler, horizon) = self.labeler;
            self.allowance.add(labeler, horizon, counts.promised() > 0);
            self.protected.iter_mut().for_each(|it| it.add(labeler, outcome.class(), truth));
        }
        if !self.is_detailed {
            return;
        }
        if before == STRETCHES as u64 * self.stride {
            self.coarsen();
        }
        let at = (before >> self.stride.ilog2()) as usize;
        if at == self.stretches.len() {
            self.stretches.push(Stretch::default());
        }
        self.stretches[at].counts.add(counts);
        self.stretches[at].allowance_base = self.allowance.base;
        self.over_allowance += u64::from(self.allowance.is_exceeded_by(self.total.wrong));
        self.scored += u64::from(truth.is_some());

        if let Some(class) = truth.or(outcome.class()) {
            self.classes.entry(class.get()).or_default().add(counts);
            *self.stretches[at].classes.entry(class.get()).or_default() += 1;
        }
        if let Some((truth, class)) = truth.zip(outcome.class()).filter(|_| counts.promised() > 0) {
            *self.labels.entry((truth.get(), class.get())).or_default() += 1;
        }
        if let Outcome::Answered { class, guess: Some(guess) } = outcome {
            *self.guesses.entry((class.get(), guess.get())).or_default() += 1;
        }
    }

    /// Joins the stretches two by two.
    fn coarsen(&mut self) {
        let mut stretches = std::mem::take(&mut self.stretches).into_iter();
        while let (Some(mut first), Some(second)) = (stretches.next(), stretches.next()) {
            first.counts.add(second.counts);
            first.allowance_base = second.allowance_base;
            for (class, samples) in second.classes {
                *first.classes.entry(class).or_default() += samples;
            }
            self.stretches.push(first);
        }
        self.stride *= 2;
    }

    /// The share of the labels that may be wrong.
    pub(crate) fn share_allowed(&self) -> f64 {
        self.allowance.share_of(self.total.promised())
    }

    /// Whether the labels fall short of a horizon, so that more than a share ε may be wrong.
    pub(crate) fn is_before_horizon(&self) -> bool {
        self.allowance.base > self.total.promised()
    }

    /// Whether the true class of every sample was known.
    pub(crate) fn is_scored(&self) -> bool {
        self.scored == self.total.samples
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coarsening_loses_no_count() {
        let mut recorder = Recorder::new(Epsilon::DEFAULT);
        for sample in 0..5000 {
            let truth = Some(ClassId::new(u8::from(sample >= 4000)));
            recorder.record(Outcome::Inferred(ClassId::new(0)), truth);
        }
        assert_eq!(recorder.stretches.len(), 5000 / 8);
        assert!(
            recorder.stretches[..500].iter().all(|s| s.counts.wrong == 0 && s.classes[&0] == 8)
        );
        assert!(
            recorder.stretches[500..].iter().all(|s| s.counts.wrong == 8 && s.classes[&1] == 8)
        );
        // 211 of 4,211 is the first count above 5%.
        assert_eq!(recorder.over_allowance, 1000 - 210);
    }

    #[test]
    fn given_and_unlabeled_samples_are_outside_the_promise() {
        let [zero, one] = [0, 1].map(ClassId::new);
        let mut recorder = Recorder::new(Epsilon::DEFAULT);
        recorder.record(Outcome::Given(zero), Some(zero));
        recorder.record(Outcome::Unanswered, Some(one));
        recorder.record(Outcome::Answered { class: one, guess: Some(zero) }, Some(one));
        let total @ Totals { samples, given, wrong, caught, .. } = recorder.total;
        let counts = [samples, total.questions(), total.promised(), given, wrong, caught];
        assert_eq!(counts, [3, 2, 1, 1, 0, 1]);
        assert!(recorder.is_scored());
        recorder.record(Outcome::Inferred(one), None);
        assert!(!recorder.is_scored());
    }
}
