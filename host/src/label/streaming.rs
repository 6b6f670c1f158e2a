//! One pass of a streaming labeler, which asks about rows in their order.

use std::path::Path;

use askless_core::Decision;

use super::{
    Plan,
    digest::Digest,
    journaled::{JournaledOracle, Stop, unasked},
    oracle::Legend,
};
use crate::{
    Result,
    log::{ClassId, Note},
    outcome::{Engine, LabelledWriter, Outcome, Outcomes},
    run::Labelers,
    samples::{Log, Sample},
};

/// The samples between two reports of progress.
const REPORT_EVERY: u64 = 1024;

/// Gives the labelers, and the reader's notes. `has_given` says that the log is known to hold
/// labels, which can then be learnt beforehand.
pub(super) fn pass(
    log: &mut Log,
    plan: &Plan,
    has_given: bool,
    seed: u64,
    oracle: &mut JournaledOracle,
    outcomes: &mut Outcomes,
    out: &Path,
) -> Result<(Engine, Vec<Note>), Stop> {
    let mut labelers = Labelers::for_log(&plan.profile, seed, plan.per_task, log)?;
    // A task's own labeler does not exist until the task begins.
    if has_given && !plan.per_task {
        let mut samples = log.samples()?;
        while let Some(sample) = samples.next_sample()? {
            teach(&mut labelers, &sample, outcomes)?;
        }
    }

    let (is_live, is_repeatable) = (log.source().is_stream(), log.source().is_repeatable());
    let mut samples = log.samples()?;
    let is_direct = outcomes.out.insert(LabelledWriter::create(out, &samples)?).is_direct();
    if is_direct || !is_repeatable {
        oracle.make_final();
    }
    let legend = Legend::of(&samples);
    let mut pass = Pass { labelers, oracle, legend, digest: Digest::new(), settled: 0 };
    while let Some(sample) = pass.digest.next(&mut samples, outcomes.out.as_mut())? {
        let outcome = pass.settle(&sample, outcomes)?;
        outcomes.enter(&pass.labelers, sample.task)?;
        outcomes.record(outcome, None)?;
        if is_direct && (is_live || !matches!(outcome, Outcome::Inferred(_) | Outcome::Given(_))) {
            outcomes.flush()?;
        }
    }
    pass.oracle.end()?;
    Ok((Engine::Streaming(pass.labelers), samples.notes()))
}

/// Trains on the sample's label, and gives its class, if the log has one.
fn teach(
    labelers: &mut Labelers,
    sample: &Sample,
    outcomes: &mut Outcomes,
) -> Result<Option<ClassId>> {
    let Some(name) = sample.row.class_name() else { return Ok(None) };
    let class = outcomes.classes.class_of_row(name, sample.row.number())?;
    labelers.teach(sample.features, sample.task, outcomes.classes.label(class)?)?;
    Ok(Some(class))
}

struct Pass<'p, 'j> {
    labelers: Labelers,
    oracle: &'p mut JournaledOracle<'j>,
    legend: Legend,
    digest: Digest,
    /// The samples so far that came without a label.
    settled: u64,
}

impl Pass<'_, '_> {
    fn settle(&mut self, sample: &Sample, outcomes: &mut Outcomes) -> Result<Outcome, Stop> {
        let Self { labelers, oracle, legend, digest, settled } = self;
        // Even if it was learnt beforehand: a small memory may have lost it, and now it is apt.
        if let Some(class) = teach(labelers, sample, outcomes)? {
            return Ok(Outcome::Given(class));
        }
        let row = sample.row.number();
        let recalled = oracle.recall(row, &mut outcomes.classes, || digest.value())?;
        // The labeler stops at the first question that nobody was there to answer.
        let decision = match outcomes.recorder.total.unlabeled {
            0 => labelers.observe(sample.features, sample.task)?,
            _ => Decision::Unlabeled { guess: None },
        };
        let outcome = if let Decision::Ask(ticket) = decision {
            let describe = || Ok((legend.describe(sample), digest.value()));
            match oracle.ask(row, recalled, *settled, &mut outcomes.classes, describe)? {
                Outcome::Unlabeled => Outcome::Unlabeled,
                reply => outcomes.replied(labelers, sample.task, ticket, reply.class())?,
            }
        } else {
            unasked(recalled, outcomes.decided(decision)?)
        };
        *settled += 1;
        if settled.is_multiple_of(REPORT_EVERY) {
            oracle.report(*settled);
        }
        Ok(outcome)
    }
}
