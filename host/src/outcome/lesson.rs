//! Learning from the labels that a run gave, and scoring the model on a second log.

use askless_core::Label;
use serde::Serialize;

use super::{Engine, Outcomes};
use crate::{
    Result,
    learn::{Examples, Learner},
    profile::Profile,
    samples::Table,
};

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

    /// `outcomes` has kept the labels that `engine` gave to `table`.
    pub(crate) fn examine(
        self,
        profile: &Profile,
        table: &Table,
        engine: &Engine,
        outcomes: &Outcomes,
    ) -> Result<Tested> {
        let points = table.points(&profile.ranges)?;
        let examples = Examples::new(&points, outcomes.assigned.iter().flatten().copied())?
            .in_cells_of(engine.whole_file().map(|whole| &whole.labeling));
        let model = self.learner.fit(examples, profile.core()?.kernels.get(0))?;
        let label_of = |name: &str| Some(Label::new(outcomes.classes.find(name)?.get()));
        let score = model.score_by_name(self.test, &profile.ranges, label_of)?;
        let (samples, wrong) = (score.samples as u64, score.wrong as u64);
        Ok(Tested { learner: self.learner.to_string(), samples, wrong })
    }
}
