//! Learning from the labels that a run gave, and scoring the model on a second log.

use askless_core::Label;
use serde::Serialize;

use super::{Engine, Outcomes};
use crate::{
    Result,
    learn::{Examples, Learner},
    profile::Profile,
    samples::{Log, Table},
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

    /// `outcomes` has kept the labels that `engine` gave to `log`.
    pub(crate) fn examine(
        self,
        profile: &Profile,
        log: &mut Log,
        engine: &Engine,
        outcomes: &Outcomes,
    ) -> Result<Tested> {
        let whole = engine.whole_file();
        let points = match whole {
            Some(whole) => &whole.points,
            None => &log.table()?.points(&profile.ranges)?,
        };
        let examples = Examples::new(points, outcomes.assigned.iter().flatten().copied())?
            .in_cells_of(whole.map(|whole| &whole.labeling));
        let model = self.learner.fit(examples, profile.kernels.core().get(0))?;
        let (test, names) = (self.test.labelled(), self.test.class_names());
        let classes: Vec<_> = names.iter().map(|name| outcomes.classes.find(name)).collect();
        // A class that the run never met cannot be predicted, so its samples are wrong untried.
        let label = |index| Some((index, Label::new(classes[test.class(index)?.index()]?.get())));
        let (known, truth): (Vec<_>, Vec<_>) = (0..test.len()).filter_map(label).unzip();
        let tried = model.score(&test.subset(known).points(&profile.ranges)?, &truth)?;
        let [samples, right] = [test.len(), tried.samples - tried.wrong].map(|count| count as u64);
        Ok(Tested { learner: self.learner.to_string(), samples, wrong: samples - right })
    }
}
