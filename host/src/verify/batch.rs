//! Streaming PLAL and the pair counters, beside the batch reference on the same quantised points.

use std::cmp::Reverse;

use askless_core::{
    Action, Decision, Labeler, Method, Settings,
    pipeline::{Pipeline, Profile},
};
use serde::Serialize;

use super::{
    CountersCheck, Findings, Trial, counters,
    findings::describe,
    rows::{LabelledPoint, Rows},
};
use crate::{Result, reference::plal};

/// The reference holds all of its points as `f64`, so it gets only this many bytes of a long log.
const REFERENCE_BYTES: usize = 256 << 20;
/// About what a point takes there beyond its coordinates.
const POINT_OVERHEAD: usize = 128;

/// Enough for PLAL to store about a hundred thousand answers.
const AMPLE_MEMORY: u32 = 1 << 20;

/// How streaming PLAL, with the profile's ε and δ, compared with batch PLAL.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PlalCheck {
    /// The bytes that it had.
    pub memory: u32,
    /// The samples compared, from the first on.
    pub samples: u64,
    /// Those of them that it asked about.
    pub asked: u64,
    /// The sample, from 1, at which a pool filled. After it streaming PLAL may ask more.
    pub filled_at: Option<u64>,
    /// How they differed.
    #[serde(flatten)]
    pub findings: Findings,
}

/// Gives PLAL's check in the profile's memory, then in ample memory if that fills, and the counters'.
pub(super) fn check(trial: &Trial<'_>) -> Result<(PlalCheck, Option<PlalCheck>, CountersCheck)> {
    let mut profile = trial.profile.core()?;
    // PLAL refuses the settings that only an auditor has.
    let Settings { features, epsilon, delta, memory, tickets, .. } = profile.settings;
    let mut plain = Settings::new(features);
    (plain.method, plain.epsilon, plain.delta) = (Method::Plal, epsilon, delta);
    (plain.memory, plain.tickets) = (memory, tickets);
    profile.settings = plain;
    let samples = quantise(trial, profile)?;
    let own = check_plal(&profile, &samples)?;
    // A board's memory often fills before any cell is certified, which leaves little to compare.
    let needs_room = own.filled_at.is_some() && own.memory < AMPLE_MEMORY;
    profile.settings.memory = AMPLE_MEMORY;
    let ample = needs_room.then(|| check_plal(&profile, &samples)).transpose()?;
    Ok((own, ample, counters::check(&profile, &samples)?))
}

fn quantise(trial: &Trial<'_>, profile: Profile<'_>) -> Result<Vec<LabelledPoint>> {
    let most = REFERENCE_BYTES / (profile.ranges.len() * size_of::<f64>() + POINT_OVERHEAD);
    let mut memory = vec![0; profile.words()];
    let mut pipeline = Pipeline::new(&profile, &mut memory, 0)?;
    pipeline.set_attended(false);
    let (mut rows, mut samples) = (Rows::new(trial, "batch reference")?, Vec::new());
    while samples.len() < most
        && let Some(reading) = rows.next_reading()?
    {
        if pipeline.push(reading)?.is_some() {
            let label = rows.class().and_then(|class| rows.label_of(class))?;
            samples.push(LabelledPoint { point: pipeline.point().to_vec(), label });
        }
    }
    Ok(samples)
}

fn check_plal(profile: &Profile<'_>, samples: &[LabelledPoint]) -> Result<PlalCheck> {
    let mut memory = vec![0; profile.settings.words()];
    let mut labeler = Labeler::new(&profile.settings, profile.kernels, &mut memory, 0)?;
    let mut decisions = Vec::new();
    for LabelledPoint { point, label } in samples {
        let decision = labeler.observe(point)?;
        decisions.push(decision);
        if let Decision::Ask(ticket) = decision {
            // An answer that was lost would show as a difference from the reference.
            let _ = labeler.answer(ticket, *label);
        }
        if labeler.starved_at().is_some() {
            break;
        }
    }
    Ok(PlalCheck {
        memory: profile.settings.memory,
        samples: labeler.tally().samples,
        asked: labeler.tally().asked,
        filled_at: labeler.starved_at().map(|sample| sample + 1),
        findings: differences(profile, &samples[..decisions.len()], &decisions),
    })
}

fn differences(
    profile: &Profile<'_>,
    samples: &[LabelledPoint],
    decisions: &[Decision],
) -> Findings {
    // The tree halves the first kernel's heaviest axis first, and a path down it has 64 bits.
    let mut axes: Vec<usize> = (0..profile.ranges.len()).collect();
    axes.sort_by_key(|&axis| Reverse(profile.kernels.get(0).map(|first| first.axis_weight(axis))));
    let depth = (8 * axes.len()).min(64);

    let unit = |point: &[u8]| axes.iter().map(|&axis| f64::from(point[axis]) / 256.0).collect();
    let points: Vec<Vec<f64>> = samples.iter().map(|sample| unit(&sample.point)).collect();
    let (epsilon, delta) = (profile.settings.epsilon.get(), profile.settings.delta.get());
    let batch = plal::label(&points, epsilon, delta, depth, |row| samples[row].label);

    let mut findings = Findings::default();
    for (sample, (&found, (label, is_asked))) in (1..).zip(decisions.iter().zip(batch)) {
        let expected = match found {
            Decision::Ask(_) if is_asked => continue,
            _ if is_asked => "asks".into(),
            _ if found == Decision::Infer(label) => continue,
            _ => describe(Some(Action::Infer(label))),
        };
        let found = describe(Some(found.into()));
        findings.add(|| format!("sample {sample}: streaming PLAL {found}, batch PLAL {expected}"));
    }
    findings
}

#[cfg(test)]
mod tests {
    use askless_core::{Label, Ticket, pipeline::Range};

    use super::*;

    #[test]
    fn a_cell_that_is_certified_one_answer_early_is_caught() {
        const RANGES: [Range; 1] = [Range::new(0.0, 1.0)];
        let (profile, label) = (Profile::new(Settings::new(1), &RANGES), Label::new(3));
        let asking = |questions: u32| {
            let decide = |number| match number < questions {
                true => Decision::Ask(Ticket::new(number)),
                false => Decision::Infer(label),
            };
            let samples = [(); 100].map(|()| LabelledPoint { point: vec![9], label });
            differences(&profile, &samples, &(0..100).map(decide).collect::<Vec<_>>())
        };
        assert_eq!(asking(74), Findings::default());
        let words = "sample 74: streaming PLAL infers class 3, batch PLAL asks";
        assert_eq!(asking(73), Findings { mismatches: 1, first_difference: Some(words.into()) });
    }
}
