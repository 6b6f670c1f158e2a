//! Learning from the labels that a run gave, and scoring the model on a second log.

use askless_core::Label;

use super::{Plan, results::Results};
use crate::{
    Error, Result,
    batch::Procedure,
    learn::{Examples, Learner},
    log::key,
    replay::Tested,
    samples::Log,
};

/// Refuses a test that could not be made, before anyone has been asked.
pub(super) fn check(plan: &Plan, log: &Log) -> Result<()> {
    let has_cells = plan.procedure.is_some_and(|procedure| procedure != Procedure::Kub);
    match plan.test {
        Some(_) if log.source().is_stream() => {
            Err(Error::input("a model learns from the whole log, so not from a live pipe"))
        }
        Some(_) if plan.learner == Learner::NearestInCell && !has_cells => {
            Err(Learner::needs_cells())
        }
        _ => Ok(()),
    }
}

/// How the plan's learner does on its test, unless there is no test or no label to learn from.
pub(super) fn examine(plan: &Plan, log: &mut Log, results: &Results) -> Result<Option<Tested>> {
    let (Some(test), Some(assigned)) = (&plan.test, &results.assigned) else { return Ok(None) };
    if assigned.iter().all(Option::is_none) {
        return Ok(None);
    }
    let (ranges, kernel) = (&plan.profile.ranges, plan.profile.core()?.kernels.get(0));
    let points = log.samples()?.table()?.points(ranges)?;
    let examples = Examples::new(&points, assigned.iter().copied())?;
    let model = plan.learner.fit(examples.in_cells_of(results.labeling.as_ref()), kernel)?;
    let score = model.score_by_name(test, ranges, |name| {
        let number = results.classes.iter().position(|class| key(&class.name) == key(name))?;
        Some(Label::new(number as u8))
    })?;
    let (samples, wrong) = (score.samples as u64, score.wrong as u64);
    Ok(Some(Tested { learner: plan.learner.to_string(), samples, wrong }))
}
