//! One pass of a streaming labeler, which asks about rows in their order.

use askless_core::Decision;

use super::{
    Plan,
    digest::Digest,
    journaled::{JournaledOracle, Stop, unasked},
    oracle::{Legend, RowFields},
    readings::Readings,
    survey::Survey,
};
use crate::{
    Result,
    log::{ClassId, Note},
    outcome::{Engine, LabelledWriter, Outcome, Outcomes, Output},
    run::Labelers,
    samples::{Log, Sample},
};

/// The samples between two reports of progress.
const REPORT_EVERY: u64 = 1024;

/// Gives the labelers, and the reader's notes. A stream has no `survey`.
pub(super) fn pass(
    log: &mut Log,
    plan: &Plan,
    survey: Option<&Survey>,
    seed: u64,
    oracle: &mut JournaledOracle,
    outcomes: &mut Outcomes,
    out: Output,
) -> Result<(Engine, Vec<Note>), Stop> {
    let to_label = || Ok(survey.map_or(Vec::new(), |survey| survey.to_label.clone()));
    let mut labelers = Labelers::counting(&plan.profile, seed, plan.per_task, to_label)?;
    labelers.foresee(log)?;
    // A task's own labeler does not exist until the task begins.
    if survey.is_some_and(|survey| survey.given > 0) && !plan.per_task {
        let mut samples = log.samples()?;
        while let Some(sample) = samples.next_sample()? {
            teach(&mut labelers, &sample, outcomes)?;
        }
    }

    let (is_live, is_repeatable) = (log.source().is_stream(), log.source().is_repeatable());
    let mut samples = log.samples()?;
    outcomes.start(out, &samples)?;
    let is_direct = outcomes.out.as_ref().is_some_and(LabelledWriter::is_direct);
    if is_direct || !is_repeatable {
        oracle.make_final();
    }
    let (legend, readings) = (Legend::of(&samples), Readings::new(plan, &samples));
    let mut pass = Pass { labelers, oracle, legend, readings, digest: Digest::new(), settled: 0 };
    while let Some(sample) =
        pass.digest.next_seeing(&mut samples, Some(&mut pass.readings), |row, place| {
            outcomes.hold(row, place)
        })?
    {
        let outcome = match pass.oracle.is_partial() {
            true => pass.skim(&sample, outcomes)?,
            false => pass.settle(&sample, outcomes)?,
        };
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
    let Some(class) = given(sample, outcomes)? else { return Ok(None) };
    labelers.teach(sample.features, sample.task, outcomes.classes.label(class)?)?;
    Ok(Some(class))
}

fn given(sample: &Sample, outcomes: &mut Outcomes) -> Result<Option<ClassId>> {
    let class = |name| outcomes.classes.class_of_row(name, sample.row.number());
    sample.row.class_name().map(class).transpose()
}

struct Pass<'p, 'j> {
    labelers: Labelers,
    oracle: &'p mut JournaledOracle<'j>,
    legend: Legend,
    readings: Readings,
    digest: Digest,
    /// The samples so far that came without a label.
    settled: u64,
}

impl Pass<'_, '_> {
    fn settle(&mut self, sample: &Sample, outcomes: &mut Outcomes) -> Result<Outcome, Stop> {
        let Self { labelers, oracle, legend, readings, digest, settled } = self;
        outcomes.enter(labelers, sample.task)?;
        // Even if it was learnt beforehand: a small memory may have lost it, and now it is apt.
        if let Some(class) = teach(labelers, sample, outcomes)? {
            return Ok(Outcome::Given(class));
        }
        let row = sample.row.number();
        let recalled = oracle.recall(row, &mut outcomes.classes, || digest.value())?;
        let decision = labelers.observe(sample.features, sample.task)?;
        // Answers come at once, so a ticket is always free.
        if let Decision::Unlabeled { .. } = decision {
            oracle.forecast.count_over_budget(*settled);
        }
        let outcome = if let Decision::Ask(ticket) = decision {
            let describe = || {
                let (row, end) = (legend.describe(sample, readings), readings.end());
                Ok((RowFields { readings: readings.by_column(end), ..row }, digest.value()))
            };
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

    /// The labelers stop at the first question that nobody was there to answer. After that only the
    /// log and the journal give labels, and no later task's horizon adds to the allowance.
    fn skim(&mut self, sample: &Sample, outcomes: &mut Outcomes) -> Result<Outcome> {
        if let Some(class) = given(sample, outcomes)? {
            return Ok(Outcome::Given(class));
        }
        let (row, log) = (sample.row.number(), || self.digest.value());
        Ok(unasked(self.oracle.recall(row, &mut outcomes.classes, log)?, Outcome::Unlabeled))
    }
}
