//! A run that is saved and restored again and again, beside one that never stops.

use askless_core::{
    Decision, Tally,
    pipeline::Pipeline,
    snapshot::{Restore, Snapshot, SnapshotError},
};
use serde::Serialize;

use super::{
    Findings, Trial,
    findings::{checksum, describe},
    rows::Rows,
};
use crate::Result;

/// Odd, so that chunks straddle the snapshot's parts.
const CHUNK_BYTES: usize = 1021;

/// How a run that was saved and restored compared with an unbroken one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ResumeCheck {
    /// How often it was stopped: after rows 1, 2, 4, 8 and so on, with any question still open.
    pub stops: u64,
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
    let (mut rows, mut readings) = (Rows::new(trial, "resuming")?, 0_u64);
    let (mut stops, mut findings) = (0, Findings::default());

    while let Some(reading) = rows.next_reading()? {
        let sample = unbroken.labeler().tally().samples + 1;
        let (expected, found) = (unbroken.push(reading)?, resumed.push(reading)?);
        if found != expected {
            let (found, expected) = (describe(found), describe(expected));
            findings.add(|| {
                format!("sample {sample}: the resumed run {found}, the unbroken one {expected}")
            });
        }
        readings += 1;
        if readings.is_power_of_two() {
            // It starts over with another seed, so only the snapshot carries anything across.
            let saved = save(&resumed);
            wiped.fill(0);
            resumed = Pipeline::new(&profile, &mut wiped, !trial.seed)?;
            if let Err(error) = restore(&mut resumed, &saved) {
                findings.add(|| format!("sample {sample}: on resuming, {error}"));
            }
            stops += 1;
        }
        if let Some(Decision::Ask(ticket)) = expected {
            let label = rows.label()?;
            if unbroken.answer(ticket, label) != resumed.answer(ticket, label) && found == expected
            {
                findings.add(|| format!("sample {sample}: the resumed run has lost its question"));
            }
        }
    }
    if checksum(&resumed) != checksum(&unbroken) {
        findings.add(|| "the final state: the resumed run's is not the unbroken one's".into());
    }
    Ok((ResumeCheck { stops, findings }, unbroken.labeler().tally()))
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
