//! A verdict for people to read.

use std::fmt::{self, Display, Formatter};

use super::{BoardCheck, Findings, Verdict};
use crate::text::{bytes, count, printable, several};

const INDENT: &str = "          ";

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { plal, ample_plal, counters, resume, .. } = self;
        let (samples, asked) = (several(self.samples, "sample"), count(self.asked));
        writeln!(f, "{samples}, {asked} asked, seed {}\n", self.seed)?;

        for plal in [plal].into_iter().chain(ample_plal) {
            let (samples, asked) = (several(plal.samples, "sample"), count(plal.asked));
            let memory = bytes(plal.memory.into());
            head(f, "PLAL", &plal.findings)?;
            writeln!(f, "batch PLAL on {samples}, {asked} asked, in {memory}")?;
            if let Some(at) = plal.filled_at {
                writeln!(f, "{INDENT}a pool filled at sample {}", count(at))?;
            } else if plal.samples < self.samples {
                writeln!(f, "{INDENT}the batch reference holds no more samples")?;
            }
        }
        let (points, counts) = (several(counters.points, "point"), count(counters.counts));
        head(f, "counters", &counters.findings)?;
        writeln!(f, "the batch reference in {counts} counts over {points}")?;
        if let Some(at) = counters.filled_at {
            writeln!(f, "{INDENT}their store filled at sample {}", count(at))?;
        }
        head(f, "resuming", &resume.findings)?;
        writeln!(f, "an unbroken run, over {}", several(resume.stops, "stop"))?;
        if resume.stops_while_waiting > 0 {
            let stops = count(resume.stops_while_waiting);
            writeln!(
                f,
                "{INDENT}{stops} of them just after a sample followed or joined a question"
            )?;
        }
        self.board.iter().try_for_each(|board| board.show(f))?;

        match (self.findings.mismatches, &self.findings.first_difference) {
            (_, None) => write!(f, "\n0 mismatches"),
            (1, Some(only)) => write!(f, "\n1 mismatch: {only}"),
            (many, Some(first)) => write!(f, "\n{} mismatches; the first: {first}", count(many)),
        }
    }
}

impl BoardCheck {
    fn show(&self, f: &mut Formatter<'_>) -> fmt::Result {
        head(f, &printable(&self.board), &self.findings)?;
        writeln!(f, "the core, in its decisions and its final state")?;
        let ticks = [self.ticks_per_sample.round() as u64, self.worst_ticks];
        let (cost, unit) = match self.instructions_per_sample.zip(self.worst_instructions) {
            Some((mean, worst)) => ([mean, worst], "instructions"),
            None => (ticks, "ticks of its stopwatch"),
        };
        let [mean, worst] = cost.map(count);
        writeln!(f, "{INDENT}{mean} {unit} a sample, {worst} at worst")?;
        let ticks = self.pipeline_ticks_per_sample.map(|ticks| ticks.round() as u64);
        if let Some(whole) = self.pipeline_instructions_per_sample.or(ticks).map(count) {
            writeln!(f, "{INDENT}{whole} with the scaling, and any window and counters")?;
        }
        let [flash, ram, stack] =
            [self.flash_bytes, self.ram_bytes, self.stack_bytes].map(|bytes| count(bytes.into()));
        writeln!(f, "{INDENT}{flash} bytes of flash; {ram} of RAM, with a peak stack of {stack}")?;
        if self.retries > 0 {
            writeln!(f, "{INDENT}frames sent again: {}", count(self.retries))?;
        }
        Ok(())
    }
}

/// Starts a check's line, which goes on with what it was compared with.
fn head(f: &mut Formatter<'_>, name: &str, findings: &Findings) -> fmt::Result {
    let verb = if findings.mismatches == 0 { "same as" } else { "DIFFERENT from" };
    write!(f, "{name:<9} {verb} ")
}
