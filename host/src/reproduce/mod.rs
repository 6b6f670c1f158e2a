//! The papers' experiments, on data drawn afresh from a seed.
//!
//! ```
//! use askless::reproduce::{Experiment, Reproduction};
//!
//! let mut reproduction = Reproduction::new(1, 2)?;
//! reproduction.run(Experiment::Examples)?;
//! assert!(reproduction.to_string().contains("closed form"));
//! # Ok::<(), askless::Error>(())
//! ```

mod appendix;
mod estimation;
mod examples;
mod mixture;
mod scaling;
mod selection;
mod statistics;

use std::fmt;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    Error, Result,
    report::{Page, Plot, Table},
};

/// One experiment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Experiment {
    /// PLAL's appendix: Gaussian mixtures, and k-NN on PLAL's questions against random ones
    Appendix,
    /// PLAL's questions against the sample size, beside its Theorem 4
    Scaling,
    /// The worked examples of Theorems 7 and 10 against their closed forms
    Examples,
    /// The error of the estimate of PL against tasks times samples
    Estimation,
    /// Choosing a kernel, then the nearest neighbour or active labelling under it
    Selection,
}

impl Experiment {
    /// Every experiment.
    pub const ALL: &[Self] =
        &[Self::Appendix, Self::Scaling, Self::Examples, Self::Estimation, Self::Selection];
}

/// The results of the experiments run so far.
///
/// They display as tables, and serialise with a field for each experiment. The same seed gives the
/// same results, whatever else is run and on however many threads.
#[derive(Clone, Debug, Serialize)]
pub struct Reproduction {
    #[serde(flatten)]
    seeds: Seeds,
    #[serde(flatten)]
    results: serde_json::Map<String, serde_json::Value>,
    #[serde(skip)]
    writeups: Vec<Writeup>,
}

impl Reproduction {
    /// The most repeats.
    const MAX_REPEATS: usize = 1000;

    /// No results yet. Each figure will be a mean of `repeats` runs, or of a multiple of that.
    pub fn new(seed: u64, repeats: usize) -> Result<Self> {
        if !(2..=Self::MAX_REPEATS).contains(&repeats) {
            return Err(Error::input(format!("--repeats must be from 2 to {}", Self::MAX_REPEATS)));
        }
        Ok(Self {
            seeds: Seeds { seed, repeats },
            results: serde_json::Map::new(),
            writeups: Vec::new(),
        })
    }

    /// Runs `experiment`, unless it has been run.
    pub fn run(&mut self, experiment: Experiment) -> Result<()> {
        match experiment {
            Experiment::Appendix => self.add::<appendix::Appendix>(),
            Experiment::Scaling => self.add::<scaling::Scaling>(),
            Experiment::Examples => self.add::<examples::WorkedExamples>(),
            Experiment::Estimation => self.add::<estimation::Estimation>(),
            Experiment::Selection => self.add::<selection::Selection>(),
        }
    }

    fn add<S: Study>(&mut self) -> Result<()> {
        if !self.results.contains_key(S::NAME) {
            let study = S::run(self.seeds)?;
            self.results
                .insert(S::NAME.into(), serde_json::to_value(&study).map_err(Error::input)?);
            self.writeups.push(study.writeup());
        }
        Ok(())
    }

    /// The results as a page of plots and tables.
    pub fn page(&self) -> Page {
        let first = self.writeups.first().map_or("Nothing was run.", |writeup| &writeup.outcome);
        let page = Page::new("The papers' experiments", first).text(format!(
            "The papers are PLAL: Cluster-based Active Learning, by Urner, Wulff and Ben-David, and \
             Multi-task Kernel Learning Based on Probabilistic Lipschitzness, by Pentina and \
             Ben-David. Probabilistic Lipschitzness (PL) is how often close points differ in class. \
             All data come from seed {}, with {} repeats. A band or a ± is one standard error.",
            self.seeds.seed, self.seeds.repeats
        ));
        self.writeups.iter().cloned().fold(page, |page, writeup| {
            let page = page.section(writeup.heading);
            let page = if writeup.outcome == first { page } else { page.text(writeup.outcome) };
            let page = page.text(writeup.method);
            let page = writeup.plots.into_iter().fold(page, Page::plot);
            writeup.tables.into_iter().fold(page, Page::table)
        })
    }
}

impl fmt::Display for Reproduction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Seed {}, {} repeats. A ± is one standard error.",
            self.seeds.seed, self.seeds.repeats
        )?;
        for Writeup { heading, outcome, tables, .. } in &self.writeups {
            write!(f, "\n\n{heading}\n{}\n{outcome}", "-".repeat(heading.chars().count()))?;
            tables.iter().try_for_each(|table| write!(f, "\n\n{table}"))?;
        }
        Ok(())
    }
}

/// An experiment's numbers.
trait Study: Serialize + Sized {
    /// Its field in the serialised results.
    const NAME: &str;

    fn run(seeds: Seeds) -> Result<Self>;

    fn writeup(&self) -> Writeup;
}

/// An experiment's numbers, as a reader sees them.
#[derive(Clone, Debug)]
struct Writeup {
    heading: &'static str,
    /// What was measured, in one sentence.
    outcome: String,
    method: &'static str,
    plots: Vec<Plot>,
    tables: Vec<Table>,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Seeds {
    seed: u64,
    repeats: usize,
}

impl Seeds {
    /// The same seed with `factor` times the repeats, for what is cheap and noisy.
    fn times(self, factor: usize) -> Self {
        Self { repeats: self.repeats * factor, ..self }
    }

    /// Runs `trial` once for each repeat, with random numbers that depend on the name of the `case`.
    fn repeat<T: Send>(self, case: &str, trial: impl Fn(&mut Rng) -> T + Sync) -> Vec<T> {
        const HASH: crc::Crc<u64> = crc::Crc::<u64>::new(&crc::CRC_64_XZ);
        let seed = |repeat| HASH.checksum(format!("{} {case} {repeat}", self.seed).as_bytes());
        (0..self.repeats).into_par_iter().map(|r| trial(&mut Rng::seed_from_u64(seed(r)))).collect()
    }
}
