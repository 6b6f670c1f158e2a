//! A run that is saved and restored again and again, beside one that never stops.

use askless_core::{
    Tally,
    pipeline::Pipeline,
    snapshot::{Restore, Snapshot, SnapshotError},
};
use serde::Serialize;

use super::{
    Findings, Trial,
    findings::{checksum, describe},
    oracle::LateOracle,
    rows::Rows,
};
use crate::Result;

/// Odd, so that chunks straddle the snapshot's parts.
const CHUNK_BYTES: usize = 1021;

/// How a run that was saved and restored compared with an unbroken one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ResumeCheck {
    /// How often it was stopped, with any question still open: after rows 1, 2, 4, 8 and so on,
    /// and likewise among the samples that follow or join a question.
    pub stops: u64,
    /// The stops that came just after such a sample.
    pub stops_while_waiting: u64,
    /// How they differed.
    #[serde(flatten)]
    pub findings: Findings,
}

/// Also gives the counts of the unbroken run.
pub(super) fn check(trial: &Trial<'_>) -> Result<(ResumeCheck, Tally)> {
    let profile = trial.profile.core()?;
    let [mut memory, mut wiped] = [(); 2].map(|()| vec![0; profile.words()]);
    let mut unbroken = Pipeline::new(&profile, &mut memory, trial.seed)?;
    let mut resumed = Pipeline::new(&profile, &mut wiped, trial.seed)?;
    let (mut rows, mut oracle) = (Rows::new(trial, "resuming")?, LateOracle::new(trial.delay));
    let (mut check, mut readings, mut waited) = (ResumeCheck::default(), 0_u64, 0_u64);
    let findings = &mut check.findings;

    while let Some(reading) = rows.next_reading()? {
        let sample = unbroken.labeler().tally().samples + 1;
        let (expected, found) =
            (unbroken.decide_reading(reading)?, resumed.decide_reading(reading)?);
        if found != expected {
            let [found, expected] = [found, expected].map(|it| describe(it.map(|it| it.action)));
            findings.add(|| {
                format!("sample {sample}: the resumed run {found}, the unbroken one {expected}")
            });
        }
        let waits = expected.is_some_and(|it| it.action.decision().is_none());
        (readings, waited) = (readings + 1, waited + u64::from(waits));
        if readings.is_power_of_two() || (waits && waited.is_power_of_two()) {
            // It starts over with another seed, so only the snapshot carries anything across.
            let saved = save(&resumed);
            wiped.fill(0);
            resumed = Pipeline::new(&profile, &mut wiped, !trial.seed)?;
            if let Err(error) = restore(&mut resumed, &saved) {
                findings.add(|| format!("sample {sample}: on resuming, {error}"));
            }
            check.stops += 1;
            check.stops_while_waiting += u64::from(waits);
        }
        if let Some(answer) = oracle.step(expected, &mut rows)?
            && answer.give(&mut unbroken) != answer.give(&mut resumed)
            && found == expected
        {
            findings.add(|| format!("sample {sample}: the resumed run has lost its question"));
        }
    }
    if checksum(&resumed) != checksum(&unbroken) {
        findings.add(|| "the final state: the resumed run's is not the unbroken one's".into());
    }
    Ok((check, unbroken.labeler().tally()))
}

fn save(pipeline: &Pipeline<'_>) -> Vec<u8> {
    let snapshot = Snapshot::new(pipeline);
    let mut bytes = vec![0; snapshot.size()];
    snapshot.read_at(0, &mut bytes);
    bytes
}

fn restore(pipeline: &mut Pipeline<'_>, saved: &[u8]) -> Result<(), SnapshotError> {
    let mut restore = Restore::new(pipeline);
    saved.chunks(CHUNK_BYTES).try_for_each(|chunk| restore.write(chunk))?;
    restore.finish().map(drop)
}
