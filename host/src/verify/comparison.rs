//! Gives a board and the core the same inputs, and compares their responses.

use askless_core::{
    Action,
    pipeline::Pipeline,
    wire::{Footprint, Refusal, Reply, Request, Setup, Values},
};
use serde::Serialize;

use super::{
    Findings, Trial,
    findings::{checksum, describe},
    oracle::{Answer, LateOracle},
    rows::Rows,
};
use crate::{Result, board::Device};

/// How far the core runs ahead of the board, so that frames can be filled.
const EXCHANGES_AHEAD: usize = 240;

/// How a board compared with the core, and what its labeler costs.
///
/// Times are for a sample and the answer that comes after it, and but for the pipeline's are those
/// of the labeler alone.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BoardCheck {
    /// The name that the board gives itself.
    pub board: String,
    /// How they differed.
    #[serde(rename = "device")]
    pub findings: Findings,
    /// The mean time, in the ticks of the board's own stopwatch.
    pub ticks_per_sample: f64,
    /// The longest time.
    pub worst_ticks: u64,
    /// The mean in instructions, where an emulator counts them.
    pub instructions_per_sample: Option<u64>,
    /// The most instructions.
    pub worst_instructions: Option<u64>,
    /// The mean time of the whole pipeline: the window on all of a sample's readings, the scaling,
    /// the labeler and the counters. The first release's firmware does not tell it.
    pub pipeline_ticks_per_sample: Option<f64>,
    /// The same in instructions.
    pub pipeline_instructions_per_sample: Option<u64>,
    /// The firmware's code and constants.
    pub flash_bytes: u32,
    /// Its statics, all the memory for profiles among them, and its peak stack.
    pub ram_bytes: u32,
    /// Its peak stack.
    pub stack_bytes: u32,
    /// The frames that had to be sent again.
    pub retries: u64,
}

enum BoardInput {
    Reading(Vec<f32>),
    Answer(Answer),
}

/// What came of an input.
#[derive(Clone, Copy, PartialEq)]
enum Response {
    Decided(Option<Action>),
    Settled,
    Stale,
    Refused,
}

impl Response {
    fn describe(self) -> String {
        match self {
            Self::Decided(action) => describe(action),
            Self::Settled => "takes its answer".into(),
            Self::Stale => "finds its question closed".into(),
            Self::Refused => "refuses it".into(),
        }
    }
}

struct Exchange {
    /// From 1.
    sample: u64,
    input: BoardInput,
    expected: Response,
}

/// The board gets an answer only under the core's ticket, so one that did not ask refuses it.
pub(super) fn check(trial: &Trial<'_>, device: &mut Device) -> Result<BoardCheck> {
    let profile = trial.profile.core()?;
    let mut memory = vec![0; profile.words()];
    let mut core = Pipeline::new(&profile, &mut memory, trial.seed)?;
    device.configure(&profile, Setup::TETHERED, Some(trial.seed))?;

    let (mut rows, mut exchanges, mut comparison) =
        (Rows::new(trial, "on the board")?, vec![], BoardComparison::default());
    let mut oracle = LateOracle::new(trial.delay);
    while let Some(reading) = rows.next_reading()? {
        let (sample, verdict) = (core.labeler().tally().samples + 1, core.decide_reading(reading)?);
        let input = BoardInput::Reading(reading.to_vec());
        let expected = Response::Decided(verdict.map(|it| it.action));
        exchanges.push(Exchange { sample, input, expected });
        if let Some(answer) = oracle.step(verdict, &mut rows)? {
            let expected = answer.give(&mut core).map_or(Response::Stale, |()| Response::Settled);
            exchanges.push(Exchange { sample, input: BoardInput::Answer(answer), expected });
        }
        if exchanges.len() >= EXCHANGES_AHEAD {
            comparison.compare(device, &std::mem::take(&mut exchanges))?;
        }
    }
    comparison.compare(device, &exchanges)?;
    comparison.finish(device, &core)
}

/// What the board has shown so far.
#[derive(Default)]
struct BoardComparison {
    findings: Findings,
    /// The latest sample that it has reported on, its ticks, and whether it has differed on it.
    sample: u64,
    ticks: u64,
    has_differed: bool,
    total_ticks: u64,
    worst_ticks: u64,
}

impl BoardComparison {
    fn compare(&mut self, device: &mut Device, exchanges: &[Exchange]) -> Result<()> {
        let requests = exchanges.iter().map(|exchange| match exchange.input {
            BoardInput::Reading(ref reading) => Request::Push(Values::new(reading)),
            BoardInput::Answer(Answer { ticket, label }) => {
                label.map_or(Request::Decline(ticket), |label| Request::Answer(ticket, label))
            }
        });
        let responses = device.call(&requests.collect::<Vec<_>>(), |reply| match reply {
            Reply::Decided { decision, ticks } => {
                Some((Response::Decided(decision.map(Action::from)), ticks))
            }
            Reply::Waiting { verdict, ticks } => {
                Some((Response::Decided(Some(verdict.action)), ticks))
            }
            Reply::Settled { ticks } => Some((Response::Settled, ticks)),
            Reply::Refused(Refusal::Stale) => Some((Response::Stale, 0)),
            Reply::Refused(Refusal::Sample(_)) => Some((Response::Refused, 0)),
            _ => None,
        })?;
        for (&Exchange { sample, expected, .. }, (found, ticks)) in exchanges.iter().zip(responses)
        {
            if sample != self.sample {
                (self.sample, self.ticks, self.has_differed) = (sample, 0, false);
            }
            self.ticks += u64::from(ticks);
            self.total_ticks += u64::from(ticks);
            self.worst_ticks = self.worst_ticks.max(self.ticks);
            if found != expected && !std::mem::replace(&mut self.has_differed, true) {
                let (found, expected) = (found.describe(), expected.describe());
                self.findings
                    .add(|| format!("sample {sample}: the board {found}, the core {expected}"));
            }
        }
        Ok(())
    }

    /// Compares the final states.
    fn finish(mut self, device: &mut Device, core: &Pipeline<'_>) -> Result<BoardCheck> {
        let (tally, expected) = (core.labeler().tally(), checksum(core));
        match device.status()? {
            None => self.findings.add(|| "the final state: the board runs no labeler".into()),
            Some(status) if status.state_checksum != expected => self.findings.add(|| {
                let found = status.state_checksum;
                format!("the final state: its checksum is {found:08x} on the board, {expected:08x} in the core")
            }),
            Some(status) if status.tally != tally => self.findings.add(|| {
                format!("the final counts: the board has {:?}, the core {tally:?}", status.tally)
            }),
            Some(_) => {}
        }

        let Footprint { flash, statics, stack } = device.footprint()?;
        let per_sample = |ticks: u64| ticks as f64 / tally.samples.max(1) as f64;
        let ticks_per_sample = per_sample(self.total_ticks);
        let pipeline_ticks_per_sample = device.pipeline_ticks()?.map(per_sample);
        let instructions =
            |ticks: f64| device.ticks_per_instruction().map(|rate| (ticks / rate).round() as u64);
        Ok(BoardCheck {
            board: device.name().to_owned(),
            findings: self.findings,
            ticks_per_sample,
            worst_ticks: self.worst_ticks,
            instructions_per_sample: instructions(ticks_per_sample),
            worst_instructions: instructions(self.worst_ticks as f64),
            pipeline_ticks_per_sample,
            pipeline_instructions_per_sample: pipeline_ticks_per_sample.and_then(instructions),
            flash_bytes: flash,
            ram_bytes: statics.saturating_add(stack),
            stack_bytes: stack,
            retries: device.retries(),
        })
    }
}
