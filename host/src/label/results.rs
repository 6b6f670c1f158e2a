//! Counting what becomes of each sample.

use askless_core::Label;
use serde::Serialize;

use super::{Plan, interview::Known};
use crate::{
    Result,
    batch::Labeling,
    log::{ClassId, Note},
    output::{LabelledWriter, Origin},
    report::{Entry, Recorder},
};

/// How many samples came by their labels in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// All of them.
    pub samples: u64,
    /// Those that the oracle labelled.
    pub asked: u64,
    /// Those that the labeler did.
    pub inferred: u64,
    /// Those that had a label in the log.
    pub given: u64,
    /// Those left without.
    pub unlabeled: u64,
}

impl Counts {
    fn add(&mut self, origin: Origin) {
        self.samples += 1;
        *match origin {
            Origin::Asked => &mut self.asked,
            Origin::Inferred => &mut self.inferred,
            Origin::Given => &mut self.given,
            Origin::Unlabeled => &mut self.unlabeled,
        } += 1;
    }
}

/// The samples that were given one class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ClassCounts {
    /// The class's name.
    pub name: String,
    /// How its samples came by it.
    #[serde(flatten)]
    pub counts: Counts,
}

/// What became of one sample. Classes go by their numbers in the interview.
#[derive(Clone, Copy)]
pub(super) enum Verdict {
    Given(ClassId),
    Answered {
        class: ClassId,
        guess: Option<ClassId>,
    },
    /// The labeler did not ask, but the journal had an answer.
    Kept(ClassId),
    Inferred(ClassId),
    Unanswered,
    Unreached,
}

impl Verdict {
    /// For a sample that was not asked: an answer in the journal beats whatever the labeler says.
    ///
    /// The labeler must not learn that answer. Which rows have one depends on the coins, which
    /// it may not know in advance. So it runs as it would with no journal, and its promise holds.
    pub(super) fn or_known(self, known: Known) -> Self {
        if let Known::Answer(class) = known { Self::Kept(class) } else { self }
    }
}

/// What a pass has done so far.
#[derive(Clone, Debug)]
pub(super) struct Results {
    pub(super) total: Counts,
    pub(super) classes: Vec<ClassCounts>,
    pub(super) unanswered: u64,
    pub(super) kept: u64,
    pub(super) is_partial: bool,
    pub(super) weights: Vec<(String, u16)>,
    /// What a whole-file procedure made of the log.
    pub(super) labeling: Option<Labeling>,
    /// Each sample's label, if a model is to learn from them.
    pub(super) assigned: Option<Vec<Option<Label>>>,
    pub(super) notes: Vec<Note>,
    pub(super) recorder: Recorder,
}

impl Results {
    pub(super) fn new(plan: &Plan) -> Self {
        Self {
            total: Counts::default(),
            classes: Vec::new(),
            unanswered: 0,
            kept: 0,
            is_partial: false,
            weights: Vec::new(),
            labeling: None,
            assigned: plan.test.is_some().then(Vec::new),
            notes: Vec::new(),
            recorder: Recorder::new(plan.profile.settings.epsilon),
        }
    }

    /// Counts the next sample, and writes its rows.
    pub(super) fn record(
        &mut self,
        verdict: Verdict,
        names: &[String],
        out: &mut LabelledWriter,
    ) -> Result<()> {
        let (origin, class, guess) = match verdict {
            Verdict::Given(class) => (Origin::Given, Some(class), None),
            Verdict::Answered { class, guess } => (Origin::Asked, Some(class), guess),
            Verdict::Kept(class) => (Origin::Asked, Some(class), None),
            Verdict::Inferred(class) => (Origin::Inferred, Some(class), None),
            Verdict::Unanswered | Verdict::Unreached => (Origin::Unlabeled, None, None),
        };
        if matches!(verdict, Verdict::Unanswered) {
            self.unanswered += 1;
            self.recorder.record(Entry::unanswered());
        } else {
            self.recorder.record(Entry::new(origin, class).guess(guess));
        }
        self.kept += u64::from(matches!(verdict, Verdict::Kept(_)));
        self.is_partial |= matches!(verdict, Verdict::Unreached);
        self.total.add(origin);
        if let Some(assigned) = &mut self.assigned {
            assigned.push(class.map(|class| Label::new(class.get())));
        }
        let new = names[self.classes.len()..]
            .iter()
            .map(|name| ClassCounts { name: name.clone(), counts: Counts::default() });
        self.classes.extend(new);
        if let Some(class) = class {
            self.classes[class.index()].counts.add(origin);
        }
        out.assign(class.map(|class| names[class.index()].as_str()), origin)
    }
}
