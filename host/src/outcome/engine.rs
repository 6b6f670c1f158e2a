//! What labels a log on the host: the core's labelers, or a whole-file procedure.

use askless_core::Label;

use super::{Classes, Outcome};
use crate::{
    Error, Result,
    batch::{self, Batch, Labeling, Procedure},
    log::{ClassId, Note},
    profile::Profile,
    run::Labelers,
    samples::{Points, clipping},
};

pub(crate) enum Engine {
    Streaming(Labelers),
    WholeFile(WholeFile),
}

impl Engine {
    pub(crate) fn whole_file(&self) -> Option<&WholeFile> {
        if let Self::WholeFile(whole) = self { Some(whole) } else { None }
    }

    pub(crate) fn labelers(&self) -> Option<&Labelers> {
        if let Self::Streaming(labelers) = self { Some(labelers) } else { None }
    }

    pub(crate) fn growth_rate(&self) -> Option<f64> {
        self.whole_file()?.labeling.growth_rate()
    }

    /// How many values were out of their range.
    pub(crate) fn clipped(&self) -> u64 {
        match self {
            Self::Streaming(labelers) => labelers.clipped(),
            Self::WholeFile(whole) => whole.points.clipped(),
        }
    }

    /// Warnings about what has cost questions or may void the promise.
    pub(crate) fn notes(&self) -> Vec<Note> {
        match self {
            Self::Streaming(labelers) => labelers.notes(),
            Self::WholeFile(WholeFile { points, .. }) => {
                Vec::from_iter(clipping(points.clipped(), points.len() as u64, points.width()))
            }
        }
    }
}

/// A table after a whole-file procedure.
pub(crate) struct WholeFile {
    pub(super) procedure: Procedure,
    pub(crate) points: Points,
    pub(super) labeling: Labeling,
}

impl WholeFile {
    /// `given` is empty, or has an entry for each sample.
    pub(crate) fn label(
        points: Points,
        given: &[Option<ClassId>],
        profile: &Profile,
        procedure: Procedure,
        seed: u64,
        classes: &mut Classes,
        mut oracle: impl FnMut(batch::Question, &mut Classes) -> Result<Option<ClassId>>,
    ) -> Result<Self> {
        let settings = profile.settings;
        let given = given.iter().map(|class| class.map(|it| classes.label(it)).transpose());
        let given = given.collect::<Result<Vec<_>>>()?;
        let batch = Batch::new(procedure, settings.epsilon, settings.delta, seed);
        let ask = |question| oracle(question, classes)?.map(|it| classes.label(it)).transpose();
        let labeling = batch.kernel(profile.kernels.core().get(0)).label(&points, &given, ask)?;
        Ok(Self { procedure, points, labeling })
    }

    /// What became of the sample at `index`.
    pub(crate) fn outcome(&self, index: usize, classes: &mut Classes) -> Result<Outcome> {
        let mut class = |label: &Label| classes.class_of(*label);
        Ok(match self.labeling.outcomes().get(index) {
            None => return Err(Error::input("the log grew while it was being read")),
            Some(batch::Outcome::Given(it)) => Outcome::Given(class(it)?),
            Some(batch::Outcome::Asked(it)) => Outcome::Answered { class: class(it)?, guess: None },
            Some(batch::Outcome::Inferred(it)) => Outcome::Inferred(class(it)?),
            Some(batch::Outcome::Unlabeled) => Outcome::Unanswered,
        })
    }
}
