//! One pass of a whole-file procedure, which asks about rows in any order.

use std::path::Path;

use askless_core::Label;

use super::{
    Plan,
    digest::Digest,
    interview::{Interview, Known, Stop},
    oracle::Legend,
    results::{Results, Verdict},
};
use crate::{
    Error,
    batch::{Batch, Outcome, Procedure},
    log::ClassId,
    output::LabelledWriter,
    samples::{Log, clipping},
};

/// What is kept of a sample, in case it is asked about.
struct Candidate {
    row: u64,
    known: Known,
    /// Its fields as JSON, which takes a tenth of their memory.
    fields: String,
    digest: String,
    was_unreached: bool,
}

pub(super) fn pass(
    log: &mut Log,
    plan: &Plan,
    procedure: Procedure,
    seed: u64,
    interview: &mut Interview,
    out: &Path,
) -> Result<Results, Stop> {
    let (profile, settings) = (&plan.profile, plan.profile.settings);
    let points = log.samples()?.table()?.points(&profile.ranges)?;
    let mut samples = log.samples()?;
    let mut out = LabelledWriter::create(out, &samples)?;
    let (legend, mut digest) = (Legend::of(&samples), Digest::new());
    let (mut rows, mut given) = (Vec::new(), Vec::new());
    while let Some(sample) = digest.next(&mut samples, Some(&mut out))? {
        let (row, digest) = (sample.row.number(), digest.value());
        let class = sample.row.class_name().map(|name| interview.class(name, row));
        given.push(class.transpose()?.map(|class| Label::new(class.get())));
        let known = interview.recall(row, || digest.clone())?;
        let fields = serde_json::to_string(&legend.describe(&sample)).map_err(Error::input)?;
        rows.push(Candidate { row, known, fields, digest, was_unreached: false });
    }
    interview.end()?;

    let givens = given.iter().flatten().count();
    let batch = Batch::new(procedure, settings.epsilon, settings.delta, seed);
    let mut stop = None;
    let labeling =
        batch.kernel(profile.core()?.kernels.get(0)).label(&points, &given, |question| {
            let Candidate { row, known, fields, digest, was_unreached } = &mut rows[question.row];
            let settled = question.settled.saturating_sub(givens) as u64;
            let describe =
                || Ok((serde_json::from_str(fields).map_err(Error::input)?, digest.clone()));
            let class = interview.ask(*row, *known, settled, describe);
            *was_unreached = interview.ran_out() && matches!(known, Known::Nothing);
            class.map(|class| class.map(|class| Label::new(class.get()))).map_err(|reason| {
                stop = Some(reason);
                Error::input("stopped")
            })
        });
    let labeling = labeling.map_err(|error| stop.unwrap_or(Stop::Failed(error)))?;

    let mut results = Results::new(plan);
    let id = |label: Label| ClassId::new(label.get());
    for (&outcome, row) in labeling.outcomes().iter().zip(rows) {
        let verdict = match outcome {
            Outcome::Given(label) => Verdict::Given(id(label)),
            Outcome::Asked(label) => Verdict::Answered { class: id(label), guess: None },
            Outcome::Inferred(label) => Verdict::Inferred(id(label)).or_known(row.known),
            Outcome::Unlabeled if row.was_unreached => Verdict::Unreached,
            Outcome::Unlabeled => Verdict::Unanswered,
        };
        results.record(verdict, interview.classes(), &mut out)?;
    }
    results.labeling = Some(labeling);
    results.notes.extend(clipping(points.clipped(), points.len() as u64, points.width()));
    out.finish()?;
    Ok(results)
}
