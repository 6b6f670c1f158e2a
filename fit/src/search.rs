//! Minimises the objective by CMA-ES, with each constant's range scaled to 0 to 1.

use std::sync::{
    OnceLock,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use anyhow::{Result, anyhow};
use askless_core::adjustable::{CONSTANTS, Constant, Values};
use cmaes::{CMAESOptions, DVector};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::objective::Objective;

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
    /// The candidates' first standard deviation, in per cent of each constant's range
    #[arg(long, value_name = "PERCENT", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=50))]
    step: u8,
    /// Governs every random choice of the search
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

impl Search {
    /// Varies the constants at the indices `free`, and returns the last generation's mean: the best
    /// candidate seen would be the one with the luckiest coins. `progress` is told each generation's
    /// number, and how far its best candidate's loss is above the start's.
    pub fn run(
        &self,
        objective: &Objective<'_>,
        start: &Values,
        free: &[usize],
        mut progress: impl FnMut(u32, f64),
    ) -> Result<Values> {
        let values_at = |point: &DVector<f64>| {
            let mut values = *start;
            free.iter().zip(point).for_each(|(&it, &x)| values[it] = from_unit(&CONSTANTS[it], x));
            values
        };
        let (replay_seed, failure) = (AtomicU64::new(0), OnceLock::new());
        let loss = |values: &Values| {
            objective.runs(values, replay_seed.load(Relaxed)).map(|runs| objective.loss(&runs))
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
        for generation in 1..=self.generations {
            // A generation shares its coins, so that its ranking is less noisy.
            replay_seed.store(random.random::<u64>() | SEARCH_SEEDS, Relaxed);
            let stop = strategy.next_parallel();
            if let Some(best) = strategy.current_best_individual() {
                progress(generation, best.value - loss(start)?);
            }
            if stop.is_some() {
                break;
            }
        }
        let found = values_at(strategy.mean());
        failure.into_inner().map_or(Ok(found), Err)
    }
}

fn to_unit(constant: &Constant, value: i32) -> f64 {
    f64::from(value - constant.least) / f64::from((constant.most - constant.least).max(1))
}

fn from_unit(constant: &Constant, x: f64) -> i32 {
    constant.least + (x.clamp(0.0, 1.0) * f64::from(constant.most - constant.least)).round() as i32
}
