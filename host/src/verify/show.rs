//! A verdict for people to read.

use std::fmt::{self, Display, Formatter};

use super::{BoardCheck, Findings, Verdict};
use crate::{
    output::printable,
    report::number::{bytes, count},
};

const INDENT: &str = "          ";

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { plal, ample_plal, counters, resume, .. } = self;
        let [samples, asked] = [self.samples, self.asked].map(count);
        writeln!(f, "{samples} samples, {asked} asked, seed {}\n", self.seed)?;

        for plal in [plal].into_iter().chain(ample_plal) {
            let [samples, asked] = [plal.samples, plal.asked].map(count);
            let memory = bytes(plal.memory.into());
            head(f, "PLAL", &plal.findings)?;
            writeln!(f, "batch PLAL on {samples} samples, {asked} asked, in {memory}")?;
            if let Some(at) = plal.filled_at {
                writeln!(f, "{INDENT}a pool filled at sample {}", count(at))?;
            } else if plal.samples < self.samples {
                writeln!(f, "{INDENT}the batch reference holds no more samples")?;
            }
        }
        let [counts, points] = [counters.counts, counters.points].map(count);
        head(f, "counters", &counters.findings)?;
        writeln!(f, "a count of all pairs of {points} points, in {counts} counts")?;
        if let Some(at) = counters.filled_at {
            writeln!(f, "{INDENT}their store filled at sample {}", count(at))?;
        }
        head(f, "resuming", &resume.findings)?;
        writeln!(f, "an unbroken run, over {} stops", resume.stops)?;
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
