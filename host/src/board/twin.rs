//! A device and the core, side by side.

use askless_core::{
    Decision, Label, Ticket,
    pipeline::Pipeline,
    snapshot::Snapshot,
    wire::{Refusal, Reply, Request, Setup, Values},
};

use super::Device;
use crate::Result;

/// How far the core runs ahead of the device, so that frames can be filled.
const STEPS_AHEAD: usize = 240;

/// How a device compared with the core.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The samples that both saw.
    pub samples: u64,
    /// The samples on which they differed, and one more if their final states did.
    pub mismatches: u64,
    /// The first difference, in words.
    pub first_difference: Option<String>,
    /// The labeler's time on a sample and its answer, in the board's own unit.
    pub ticks: Cost,
    /// The same in instructions, where an emulator counts them.
    pub instructions: Option<Cost>,
    /// The firmware's code and constants.
    pub flash_bytes: u32,
    /// Its statics and its peak stack.
    pub ram_bytes: u32,
    /// Its peak stack.
    pub stack_bytes: u32,
    /// The frames that had to be sent again.
    pub retries: u64,
}

/// What a sample costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// Over all samples.
    pub mean: f64,
    /// On the dearest one.
    pub worst: f64,
}

enum Input {
    Features(Vec<f32>),
    Reading(Vec<f32>),
    Answer(Ticket, Label),
}

/// What came of an input.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Decided(Option<Decision>),
    Settled,
    Stale,
    Refused,
}

impl Outcome {
    fn describe(self) -> String {
        match self {
            Self::Decided(Some(Decision::Ask(ticket))) => {
                format!("asks with ticket {}", ticket.get())
            }
            Self::Decided(Some(Decision::Infer(label))) => format!("infers class {}", label.get()),
            Self::Decided(Some(Decision::Unlabeled { guess: None })) => {
                "leaves it unlabeled".into()
            }
            Self::Decided(Some(Decision::Unlabeled { guess: Some(label) })) => {
                format!("leaves it unlabeled, guessing class {}", label.get())
            }
            Self::Decided(None) => "waits for more readings".into(),
            Self::Settled => "takes its answer".into(),
            Self::Stale => "finds its question closed".into(),
            Self::Refused => "refuses it".into(),
        }
    }
}

struct Step {
    /// From 1.
    sample: u64,
    input: Input,
    expected: Outcome,
}

/// Gives a device all that it gives the core, and compares what comes back.
///
/// The decisions returned are the core's. The device gets an answer only under the core's ticket,
/// so one that did not ask refuses it.
pub struct Twin<'a, 'm> {
    device: &'a mut Device,
    pipeline: Pipeline<'m>,
    steps: Vec<Step>,
    found: Comparison,
    last_mismatch: u64,
    total_ticks: u64,
    /// The latest sample that the device has reported on, and its ticks so far.
    latest: (u64, u64),
}

impl<'a, 'm> Twin<'a, 'm> {
    /// Starts `profile` on the device, in RAM only, and on the host in `memory`.
    pub fn new(
        device: &'a mut Device,
        profile: &askless_core::pipeline::Profile<'m>,
        memory: &'m mut [u64],
        seed: u64,
    ) -> Result<Self> {
        let pipeline = Pipeline::new(profile, memory, seed)?;
        device.configure(profile, Setup::TETHERED, Some(seed))?;
        let (steps, found) = Default::default();
        Ok(Self {
            device,
            pipeline,
            steps,
            found,
            last_mismatch: 0,
            total_ticks: 0,
            latest: (0, 0),
        })
    }

    /// Gives both one sample's features.
    pub fn observe(&mut self, features: &[f32]) -> Result<Decision> {
        let decision = self.pipeline.observe(features)?;
        self.found.samples += 1;
        self.queue(
            self.found.samples,
            Input::Features(features.to_vec()),
            Outcome::Decided(Some(decision)),
        )?;
        Ok(decision)
    }

    /// Gives both one raw reading, for the window.
    pub fn push(&mut self, reading: &[f32]) -> Result<Option<Decision>> {
        let decision = self.pipeline.push(reading)?;
        let sample = self.found.samples + 1;
        self.found.samples += u64::from(decision.is_some());
        self.queue(sample, Input::Reading(reading.to_vec()), Outcome::Decided(decision))?;
        Ok(decision)
    }

    /// Gives both an answer.
    pub fn answer(&mut self, ticket: Ticket, label: Label) -> Result<()> {
        let expected =
            self.pipeline.answer(ticket, label).map_or(Outcome::Stale, |_| Outcome::Settled);
        self.queue(self.found.samples, Input::Answer(ticket, label), expected)
    }

    /// Compares the final states, and gives the verdict.
    pub fn finish(mut self) -> Result<Comparison> {
        self.catch_up()?;
        let ours = (self.pipeline.labeler().tally(), Snapshot::new(&self.pipeline).checksum());
        let theirs = self.device.status()?.map(|status| (status.tally, status.state_checksum));
        if theirs != Some(ours) {
            self.found.mismatches += 1;
            self.found.first_difference.get_or_insert_with(|| {
                let theirs =
                    theirs.map_or("none".into(), |(_, checksum)| format!("{checksum:08x}"));
                format!(
                    "the final state: its checksum is {theirs} on the device, {:08x} in the core",
                    ours.1
                )
            });
        }

        let footprint = self.device.footprint()?;
        let mean = self.total_ticks as f64 / self.found.samples.max(1) as f64;
        let ticks = Cost { mean, ..self.found.ticks };
        let scaled = |rate: f64| Cost {
            mean: (ticks.mean / rate).round(),
            worst: (ticks.worst / rate).round(),
        };
        Ok(Comparison {
            ticks,
            instructions: self.device.ticks_per_instruction().map(scaled),
            flash_bytes: footprint.flash,
            ram_bytes: footprint.statics.saturating_add(footprint.stack),
            stack_bytes: footprint.stack,
            retries: self.device.retries(),
            ..self.found
        })
    }

    fn queue(&mut self, sample: u64, input: Input, expected: Outcome) -> Result<()> {
        self.steps.push(Step { sample, input, expected });
        if self.steps.len() < STEPS_AHEAD { Ok(()) } else { self.catch_up() }
    }

    fn catch_up(&mut self) -> Result<()> {
        let steps = std::mem::take(&mut self.steps);
        let requests = steps.iter().map(|step| match &step.input {
            Input::Features(features) => Request::Observe(Values::new(features)),
            Input::Reading(reading) => Request::Push(Values::new(reading)),
            &Input::Answer(ticket, label) => Request::Answer(ticket, label),
        });
        let outcomes = self.device.call(&requests.collect::<Vec<_>>(), |reply| match reply {
            Reply::Decided { decision, ticks } => Some((Outcome::Decided(decision), ticks)),
            Reply::Settled { ticks } => Some((Outcome::Settled, ticks)),
            Reply::Refused(Refusal::Stale) => Some((Outcome::Stale, 0)),
            Reply::Refused(Refusal::Sample(_)) => Some((Outcome::Refused, 0)),
            _ => None,
        })?;
        for (Step { sample, expected, .. }, (outcome, ticks)) in steps.into_iter().zip(outcomes) {
            self.charge(sample, ticks.into());
            if outcome != expected && sample != self.last_mismatch {
                self.last_mismatch = sample;
                self.found.mismatches += 1;
                self.found.first_difference.get_or_insert_with(|| {
                    format!(
                        "sample {sample}: the device {}, the core {}",
                        outcome.describe(),
                        expected.describe()
                    )
                });
            }
        }
        Ok(())
    }

    fn charge(&mut self, sample: u64, ticks: u64) {
        let earlier = if self.latest.0 == sample { self.latest.1 } else { 0 };
        self.latest = (sample, earlier + ticks);
        self.total_ticks += ticks;
        self.found.ticks.worst = self.found.ticks.worst.max(self.latest.1 as f64);
    }
}
