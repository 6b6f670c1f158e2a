//! What needs the whole log in memory: the whole-file procedures, and learning from the result.

use askless_core::Label;
use serde::Serialize;

use super::{
    Plan,
    player::Forgetfulness,
    scorer::{Fate, Scorer},
    unlabelled,
};
use crate::{
    Error, Result,
    batch::{Batch, Labeling, Outcome, Procedure},
    learn::{Examples, Learner},
    log::ClassId,
    profile::Profile,
    samples::{Points, Table},
};

/// A table after a whole-file procedure.
pub(super) struct Whole<'t> {
    table: &'t Table,
    pub(super) points: Points,
    pub(super) labeling: Labeling,
    /// The table's class for each label. Labels are numbered in the order of their first answers.
    classes: Vec<ClassId>,
}

pub(super) fn label<'t>(plan: &Plan, procedure: Procedure, table: &'t Table) -> Result<Whole<'t>> {
    let (settings, points) = (plan.profile.settings, table.points(&plan.profile.ranges)?);
    let (mut classes, mut forgetfulness) = (Vec::new(), Forgetfulness::new(plan));
    let batch = Batch::new(procedure, settings.epsilon, settings.delta, plan.seed);
    let labeling =
        batch.kernel(plan.profile.core()?.kernels.get(0)).label(&points, &[], |question| {
            if forgetfulness.strikes() {
                return Ok(None);
            }
            let class =
                table.class(question.row).ok_or_else(|| unlabelled(table.row(question.row)))?;
            let number = classes.iter().position(|&known| known == class).unwrap_or_else(|| {
                classes.push(class);
                classes.len() - 1
            });
            Ok(Some(Label::new(number as u8)))
        })?;
    Ok(Whole { table, points, labeling, classes })
}

impl Whole<'_> {
    /// What became of the sample at `index`.
    pub(super) fn fate(&self, index: usize, scorer: &mut Scorer) -> Result<Fate> {
        Ok(match self.labeling.outcomes().get(index) {
            None => return Err(Error::input("the log grew while it was being read")),
            Some(Outcome::Unlabeled) => Fate::Unanswered,
            Some(Outcome::Asked(_) | Outcome::Given(_)) => Fate::Answered { guess: None },
            Some(&Outcome::Inferred(label)) => Fate::Inferred(scorer.class(self.name(label))?),
        })
    }

    pub(super) fn score(&self, scorer: &mut Scorer) -> Result<()> {
        for (index, (_, class)) in self.table.iter().enumerate() {
            let class = class.ok_or_else(|| unlabelled(self.table.row(index)))?;
            let truth = scorer.truth(class, &self.table.class_names()[class.index()])?;
            let fate = self.fate(index, scorer)?;
            scorer.record(fate, truth)?;
        }
        Ok(())
    }

    fn name(&self, label: Label) -> &str {
        &self.table.class_names()[self.classes[usize::from(label.get())].index()]
    }
}

/// A learner to train on the labels that a replay assigns, right or wrong, and its test.
#[derive(Clone, Copy, Debug)]
pub struct Lesson<'a> {
    learner: Learner,
    test: &'a Table,
}

/// How the learnt model did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tested {
    /// The learner.
    pub learner: String,
    /// The labelled samples of the test.
    pub samples: u64,
    /// Those that the model got wrong.
    pub wrong: u64,
}

impl<'a> Lesson<'a> {
    /// `test` has the features of the log that is replayed. Its classes are matched by name.
    pub fn new(learner: Learner, test: &'a Table) -> Self {
        Self { learner, test }
    }

    pub(super) fn examine(
        self,
        profile: &Profile,
        table: &Table,
        whole: Option<&Whole<'_>>,
        scorer: &Scorer,
    ) -> Result<Tested> {
        let points = table.points(&profile.ranges)?;
        let assigned = scorer.assigned.iter().flatten();
        let examples = match whole {
            Some(whole) => Examples::from_labeling(&points, &whole.labeling)?,
            None => {
                Examples::new(&points, assigned.map(|class| class.map(|it| Label::new(it.get()))))?
            }
        };
        let model = self.learner.fit(examples, profile.core()?.kernels.get(0))?;

        let label_of = |name: &str| {
            let number = scorer.names().find(name)?;
            let is_it = |&label: &u8| {
                whole.is_some_and(|whole| {
                    scorer.names().find(whole.name(Label::new(label))) == Some(number)
                })
            };
            let label = whole.map_or(Some(number as u8), |whole| {
                (0..whole.classes.len()).map(|label| label as u8).find(is_it)
            });
            label.map(Label::new)
        };
        let score = model.score_by_name(self.test, &profile.ranges, label_of)?;
        let (samples, wrong) = (score.samples as u64, score.wrong as u64);
        Ok(Tested { learner: self.learner.to_string(), samples, wrong })
    }
}
