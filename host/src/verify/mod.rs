//! Checks the core against the batch reference, and a board against the core.
//!
//! ```
//! use askless::{log::{ReadOptions, Source}, profile::Profile, samples::Log, verify::Trial};
//!
//! let rows: String = (0..2000).map(|n| format!("{},{}\n", n * 37 % 100, n * 37 % 100 < 50)).collect();
//! let source = Source::bytes("tank.csv", format!("depth,label\n{rows}").into_bytes());
//! let mut log = Log::new(source, ReadOptions::default(), None);
//! let profile = Profile::new(vec!["depth".into()], log.samples()?.ranges()?);
//!
//! let verdict = Trial::new(&profile, &log, 1).run(None)?;
//! assert_eq!((verdict.samples, verdict.findings.mismatches), (2000, 0));
//! # Ok::<(), askless::Error>(())
//! ```

mod batch;
mod comparison;
mod counters;
mod findings;
mod oracle;
mod resume;
mod rows;
mod show;

use serde::Serialize;

pub use batch::PlalCheck;
pub use comparison::BoardCheck;
pub use counters::CountersCheck;
pub use findings::Findings;
pub use resume::ResumeCheck;

use crate::{Result, board::Device, profile::Profile, samples::Log};

/// A labeler and a labelled log to check it on.
///
/// The log is one stream, as a board would see it: tasks end neither a window nor a count.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    profile: &'a Profile,
    log: &'a Log,
    seed: u64,
    delay: u32,
    progress: &'a dyn Fn(&'static str, u64),
}

/// What a [`Trial`] found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The samples in the log.
    pub samples: u64,
    /// Those that the profile's labeler asked about.
    pub asked: u64,
    /// The seed of its coin.
    pub seed: u64,
    /// Those of all the checks below together.
    #[serde(flatten)]
    pub findings: Findings,
    /// Streaming PLAL against batch PLAL.
    pub plal: PlalCheck,
    /// The same in ample memory, if the profile's fills.
    pub ample_plal: Option<PlalCheck>,
    /// The pair counters against a count of all pairs.
    pub counters: CountersCheck,
    /// A run that is saved and restored against an unbroken one.
    pub resume: ResumeCheck,
    /// A board against the core.
    #[serde(flatten)]
    pub board: Option<BoardCheck>,
}

impl<'a> Trial<'a> {
    /// `log` must give the profile's columns. Rows without a label are passed over.
    pub fn new(profile: &'a Profile, log: &'a Log, seed: u64) -> Self {
        Self { profile, log, seed, delay: 0, progress: &|_, _| {} }
    }

    /// Lets each answer come `delay` samples late. A question that samples of another class have
    /// joined by then is declined. The profile's tickets and patience stay as they are.
    pub fn with_delay(self, delay: u32) -> Self {
        Self { delay, ..self }
    }

    /// Tells `progress` what each pass over the log is doing, and how many bytes it has read.
    pub fn reporting(self, progress: &'a dyn Fn(&'static str, u64)) -> Self {
        Self { progress, ..self }
    }

    /// Runs every check. A `device` gets the profile's labeler in place of its own, in RAM only.
    pub fn run(&self, device: Option<&mut Device>) -> Result<Verdict> {
        // This reads every row, so a bad one is found before the device is touched.
        let (resume, tally) = resume::check(self)?;
        let board = device.map(|device| comparison::check(self, device)).transpose()?;
        let (plal, ample_plal, counters) = batch::check(self)?;

        let parts = [
            Some(&plal.findings),
            ample_plal.as_ref().map(|check| &check.findings),
            Some(&counters.findings),
            Some(&resume.findings),
            board.as_ref().map(|check| &check.findings),
        ];
        let mut findings = Findings::default();
        for part in parts.into_iter().flatten() {
            findings.merge(part.mismatches, part.first_difference.clone());
        }
        let (samples, asked, seed) = (tally.samples, tally.asked, self.seed);
        Ok(Verdict { samples, asked, seed, findings, plal, ample_plal, counters, resume, board })
    }
}
