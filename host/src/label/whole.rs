//! One pass of a whole-file procedure, which asks about rows in any order.

use super::{
    Plan,
    digest::Digest,
    journaled::{JournaledOracle, Stop, unasked},
    oracle::{Legend, Moment, RowFields},
    readings::Readings,
};
use crate::{
    Error,
    batch::{Procedure, Question},
    log::Note,
    outcome::{Classes, Engine, Outcome, Outcomes, Output, WholeFile},
    samples::Log,
};

/// What is kept of a sample, in case it is asked about.
struct HeldSample {
    row: u64,
    /// The journal's reply, and once it has been asked the outcome of that.
    reply: Option<Outcome>,
    /// Its fields as JSON, which takes a tenth of their memory.
    fields: String,
    moment: Moment,
    /// Where its window ends among the readings.
    end: usize,
    digest: String,
}

/// Gives the procedure's result, and the reader's notes.
pub(super) fn pass(
    log: &mut Log,
    plan: &Plan,
    procedure: Procedure,
    seed: u64,
    oracle: &mut JournaledOracle,
    outcomes: &mut Outcomes,
    out: Output,
) -> Result<(Engine, Vec<Note>), Stop> {
    let points = log.samples()?.table()?.points(&plan.profile.ranges)?;
    let mut samples = log.samples()?;
    outcomes.start(out, &samples)?;
    let (legend, mut digest) = (Legend::of(&samples), Digest::new());
    let (mut rows, mut given, mut readings) = (vec![], vec![], Readings::new(plan, &samples));
    while let Some(sample) =
        digest.next_seeing(&mut samples, Some(&mut readings), |row, place| {
            outcomes.hold(row, place)
        })?
    {
        let (row, digest, classes) = (sample.row.number(), digest.value(), &mut outcomes.classes);
        given.push(sample.row.class_name().map(|it| classes.class_of_row(it, row)).transpose()?);
        let reply = oracle.recall(row, classes, || digest.clone())?;
        let described = legend.describe(&sample, &readings);
        let fields = serde_json::to_string(&described).map_err(Error::input)?;
        rows.push(HeldSample {
            row,
            reply,
            fields,
            moment: described.moment,
            end: readings.end(),
            digest,
        });
    }
    oracle.end()?;

    let (givens, mut stop) = (given.iter().flatten().count(), None);
    let ask = |question: Question, classes: &mut Classes| {
        let HeldSample { row, reply, fields, moment, end, digest } = &mut rows[question.row];
        let settled = question.settled.saturating_sub(givens) as u64;
        let describe = || {
            let fields = serde_json::from_str(fields).map_err(Error::input)?;
            let (readings, moment) = (readings.by_column(*end), moment.clone());
            Ok((RowFields { readings, moment, ..fields }, digest.clone()))
        };
        let asked = oracle.ask(*row, *reply, settled, classes, describe);
        asked.map(|asked| reply.insert(asked).class()).map_err(|reason| {
            stop = Some(reason);
            Error::input("stopped")
        })
    };
    let classes = &mut outcomes.classes;
    let whole = WholeFile::label(points, &given, &plan.profile, procedure, seed, classes, ask);
    let whole = whole.map_err(|error| stop.unwrap_or(Stop::Failed(error)))?;

    for (index, row) in rows.into_iter().enumerate() {
        let outcome = match whole.outcome(index, &mut outcomes.classes)? {
            Outcome::Unanswered if row.reply == Some(Outcome::Unlabeled) => Outcome::Unlabeled,
            inferred @ Outcome::Inferred(_) => unasked(row.reply, inferred),
            outcome => outcome,
        };
        outcomes.record(outcome, None)?;
    }
    Ok((Engine::WholeFile(whole), samples.notes()))
}
