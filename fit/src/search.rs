//! Minimises the objective by CMA-ES, with each constant's range scaled to 0 to 1.

use std::sync::{OnceLock, PoisonError, RwLock};

use anyhow::{Result, anyhow};
use askless_core::adjustable::{CONSTANTS, Constant, Values};
use cmaes::{CMAESOptions, DVector};
use rand::{RngExt, SeedableRng, distr::weighted::WeightedIndex};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::objective::{Objective, Run, weighted_mean};

/// Set in the seed of every replay of the search. Scores use the seeds without it.
const SEARCH_SEEDS: u64 = 1 << 63;

/// How long and how widely to search.
#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Search")]
pub struct Search {
    /// The generations of the evolution strategy; 0 only scores the starting values
    #[arg(long, value_name = "N", default_value_t = 200)]
    pub generations: u32,
    /// The candidates in each generation
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = clap::value_parser!(u16).range(4..))]
    population: u16,
    /// The replays for each candidate, drawn anew by their weights in each generation [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    batch: Option<u16>,
    /// The candidates' first standard deviation, in per cent of each constant's range
    #[arg(long, value_name = "PERCENT", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=50))]
    step: u8,
    /// Governs every random choice of the search
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

impl Search {
    /// Varies the constants at the indices `free`, and returns the mean of the last third of the
    /// generations: the best candidate seen would be the one with the luckiest coins. `typical` is
    /// each case's cost at the start. `progress` is told each generation's number, and how far its
    /// best candidate's loss is above the start's.
    pub fn run(
        &self,
        objective: &Objective<'_>,
        typical: &[f64],
        start: &Values,
        free: &[usize],
        mut progress: impl FnMut(u32, f64),
    ) -> Result<Values> {
        let values_at = |point: &DVector<f64>| {
            let mut values = *start;
            free.iter().zip(point).for_each(|(&it, &x)| values[it] = from_unit(&CONSTANTS[it], x));
            values
        };
        // The present generation's seed and cases. Its candidates share them, to be ranked with less noise.
        let (trial, failure) = (RwLock::new((0, Vec::new())), OnceLock::new());
        let loss = |values: &Values| {
            let (seed, cases) = trial.read().unwrap_or_else(PoisonError::into_inner).clone();
            // A batch was drawn by the weights already.
            let weight = |run: &Run| self.batch.map_or(objective.weight(run.case), |_| 1.0);
            let runs = objective.runs(values, seed, &cases)?;
            anyhow::Ok(weighted_mean(
                runs.iter().map(|it| (objective.run_loss(it, typical), weight(it))),
            ))
        };
        let fitness = |point: &DVector<f64>| match loss(&values_at(point)) {
            // Beyond a range the loss is flat, and this penalty leads back.
            Ok(loss) => loss + point.iter().map(|x| (x - x.clamp(0.0, 1.0)).powi(2)).sum::<f64>(),
            Err(error) => {
                failure.get_or_init(|| error);
                f64::NAN
            }
        };

        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mean: Vec<_> = free.iter().map(|&it| to_unit(&CONSTANTS[it], start[it])).collect();
        let mut strategy = CMAESOptions::new(mean, f64::from(self.step) / 100.0)
            .population_size(self.population.into())
            .seed(random.random())
            .build(fitness)
            .map_err(|error| anyhow!("the search cannot start: {error:?}"))?;
        let by_weight = WeightedIndex::new((0..objective.cases()).map(|it| objective.weight(it)))?;
        let mut means = Vec::new();
        for generation in 1..=self.generations {
            let cases = match self.batch {
                Some(batch) => (&mut random).sample_iter(&by_weight).take(batch.into()).collect(),
                None => (0..objective.cases()).collect(),
            };
            let seed = random.random::<u64>() | SEARCH_SEEDS;
            *trial.write().unwrap_or_else(PoisonError::into_inner) = (seed, cases);
            let stop = strategy.next_parallel();
            means.push(strategy.mean().map(|x| x.clamp(0.0, 1.0)));
            if let Some(best) = strategy.current_best_individual() {
                progress(generation, best.value - loss(start)?);
            }
            if stop.is_some() {
                break;
            }
        }
        let last = &means[means.len() * 2 / 3..];
        let found = values_at(&(last.iter().sum::<DVector<f64>>() / last.len() as f64));
        failure.into_inner().map_or(Ok(found), Err)
    }
}

fn to_unit(constant: &Constant, value: i32) -> f64 {
    f64::from(value - constant.least) / f64::from((constant.most - constant.least).max(1))
}

fn from_unit(constant: &Constant, x: f64) -> i32 {
    constant.least + (x.clamp(0.0, 1.0) * f64::from(constant.most - constant.least)).round() as i32
}
