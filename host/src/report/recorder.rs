//! What a report needs to know of a run, gathered in bounded memory.

use std::collections::BTreeMap;

use askless_core::Epsilon;

use crate::{log::ClassId, output::Origin};

/// The most stretches that a run is cut into: about one for each pixel of a chart's width.
const STRETCHES: usize = 1024;

/// What became of one sample.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub(crate) struct Entry {
    origin: Origin,
    assigned: Option<ClassId>,
    truth: Option<ClassId>,
    guess: Option<ClassId>,
    unanswered: bool,
}

impl Entry {
    /// A sample that came by the class `assigned`, if by any, through `origin`.
    pub(crate) fn new(origin: Origin, assigned: Option<ClassId>) -> Self {
        Self { origin, assigned, truth: None, guess: None, unanswered: false }
    }

    /// A sample that was asked and got no answer.
    pub(crate) fn unanswered() -> Self {
        Self { unanswered: true, ..Self::new(Origin::Unlabeled, None) }
    }

    /// Its true class, where a replay knows it.
    pub(crate) fn truth(self, truth: Option<ClassId>) -> Self {
        Self { truth, ..self }
    }

    /// What the predictor had guessed, if the sample was asked.
    pub(crate) fn guess(self, guess: Option<ClassId>) -> Self {
        Self { guess, ..self }
    }
}

/// Counts over some of a run's samples.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counts {
    pub(super) samples: u64,
    pub(super) questions: u64,
    /// The samples that the promise is about: those answered or inferred.
    pub(super) promised: u64,
    pub(super) inferred: u64,
    pub(super) given: u64,
    pub(super) wrong: u64,
    /// The answers that proved a guess wrong.
    pub(super) caught: u64,
}

impl Counts {
    fn of(entry: &Entry) -> Self {
        let differs = |class: Option<ClassId>| class.is_some() && class != entry.assigned;
        let (answered, inferred) =
            (entry.origin == Origin::Asked, entry.origin == Origin::Inferred);
        Self {
            samples: 1,
            questions: (answered || entry.unanswered).into(),
            promised: (answered || inferred).into(),
            inferred: inferred.into(),
            given: (entry.origin == Origin::Given).into(),
            wrong: (inferred && differs(entry.truth)).into(),
            caught: (answered && differs(entry.guess)).into(),
        }
    }

    pub(super) fn add(&mut self, more: Self) {
        self.samples += more.samples;
        self.questions += more.questions;
        self.promised += more.promised;
        self.inferred += more.inferred;
        self.given += more.given;
        self.wrong += more.wrong;
        self.caught += more.caught;
    }
}

/// Consecutive samples.
#[derive(Clone, Debug, Default)]
pub(super) struct Stretch {
    pub(super) counts: Counts,
    pub(super) classes: BTreeMap<u8, u64>,
}

/// How often the first class of a pair was taken for the second.
pub(super) type Confusion = BTreeMap<(u8, u8), u64>;

/// Takes a run's samples in order, and makes its report. Its memory does not grow with the run.
#[derive(Clone, Debug)]
pub(crate) struct Recorder {
    pub(super) epsilon: Epsilon,
    pub(super) total: Counts,
    /// By true class, or by assigned class where the truth is not known.
    pub(super) classes: BTreeMap<u8, Counts>,
    /// Each holds `stride` samples, but for the last.
    pub(super) stretches: Vec<Stretch>,
    stride: u64,
    /// True class against label.
    pub(super) labels: Confusion,
    /// Answer against guess.
    pub(super) guesses: Confusion,
    /// After how many of the samples the wrong labels were over budget.
    pub(super) over_budget: u64,
}

impl Recorder {
    /// A recorder for a run that may get a share `epsilon` of its labels wrong.
    pub(crate) fn new(epsilon: Epsilon) -> Self {
        Self {
            epsilon,
            total: Counts::default(),
            classes: BTreeMap::new(),
            stretches: Vec::new(),
            stride: 1,
            labels: Confusion::new(),
            guesses: Confusion::new(),
            over_budget: 0,
        }
    }

    /// Takes the next sample.
    pub(crate) fn record(&mut self, entry: Entry) {
        let counts = Counts::of(&entry);
        if self.total.samples == STRETCHES as u64 * self.stride {
            self.coarsen();
        }
        let at = (self.total.samples / self.stride) as usize;
        self.stretches.resize_with(at + 1, Stretch::default);
        self.stretches[at].counts.add(counts);
        self.total.add(counts);
        let allowed = u128::from(self.total.promised) * u128::from(self.epsilon.ppb());
        self.over_budget += u64::from(u128::from(self.total.wrong) * 1_000_000_000 > allowed);

        if let Some(class) = entry.truth.or(entry.assigned) {
            self.classes.entry(class.get()).or_default().add(counts);
            *self.stretches[at].classes.entry(class.get()).or_default() += 1;
        }
        let Some(assigned) = entry.assigned.filter(|_| counts.promised > 0) else { return };
        if let Some(truth) = entry.truth {
            *self.labels.entry((truth.get(), assigned.get())).or_default() += 1;
        }
        if let Some(guess) = entry.guess.filter(|_| entry.origin == Origin::Asked) {
            *self.guesses.entry((assigned.get(), guess.get())).or_default() += 1;
        }
    }

    /// Joins the stretches two by two.
    fn coarsen(&mut self) {
        let mut stretches = std::mem::take(&mut self.stretches).into_iter();
        while let (Some(mut first), Some(second)) = (stretches.next(), stretches.next()) {
            first.counts.add(second.counts);
            for (class, samples) in second.classes {
                *first.classes.entry(class).or_default() += samples;
            }
            self.stretches.push(first);
        }
        self.stride *= 2;
    }

    /// Whether every label was checked against the truth.
    pub(super) fn knows_truth(&self) -> bool {
        self.total.promised > 0 && self.labels.values().sum::<u64>() == self.total.promised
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
            recorder.record(Entry::new(Origin::Inferred, Some(ClassId::new(0))).truth(truth));
        }
        assert_eq!(recorder.stretches.len(), 5000 / 8);
        assert!(
            recorder.stretches[..500].iter().all(|s| s.counts.wrong == 0 && s.classes[&0] == 8)
        );
        assert!(
            recorder.stretches[500..].iter().all(|s| s.counts.wrong == 8 && s.classes[&1] == 8)
        );
        // 211 of 4,211 is the first count above 5%.
        assert_eq!(recorder.over_budget, 1000 - 210);
    }

    #[test]
    fn given_and_unlabeled_samples_are_outside_the_promise() {
        let (zero, one) = (Some(ClassId::new(0)), Some(ClassId::new(1)));
        let mut recorder = Recorder::new(Epsilon::DEFAULT);
        recorder.record(Entry::new(Origin::Given, zero));
        recorder.record(Entry::unanswered().truth(one));
        recorder.record(Entry::new(Origin::Asked, one).truth(one).guess(zero));
        let Counts { samples, questions, promised, given, wrong, caught, .. } = recorder.total;
        assert_eq!([samples, questions, promised, given, wrong, caught], [3, 2, 1, 1, 0, 1]);
        assert!(recorder.knows_truth());
        recorder.record(Entry::new(Origin::Inferred, one));
        assert!(!recorder.knows_truth());
    }
}
