//! Signs that a stream is not in random order, which PLAL's bound needs.

use crate::log::{ClassId, Note};

/// How many standard errors from chance a stream must be. Shuffled logs never come near.
const SIGNIFICANT: f64 = 6.0;
/// The least correlation between neighbours that is worth a warning.
const NOTABLE: f64 = 0.1;

pub(crate) fn out_of_order() -> Note {
    Note::warning(
        "the rows look time-ordered or sorted, and plal's bound holds only for a random order; use \
         --method nearest, or --method batch-dyadic, which shuffles"
            .into(),
    )
}

/// Compares each coordinate's steps from sample to sample with its spread (von Neumann's ratio).
pub(super) struct Smoothness {
    samples: u64,
    coordinates: Vec<Sums>,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    last: u8,
    values: u64,
    squares: u64,
    squared_steps: u64,
}

impl Smoothness {
    pub(super) fn new(features: usize) -> Self {
        Self { samples: 0, coordinates: vec![Sums::default(); features] }
    }

    pub(super) fn add(&mut self, point: &[u8]) {
        for (sums, &value) in self.coordinates.iter_mut().zip(point) {
            let step = if self.samples == 0 { 0 } else { value.abs_diff(sums.last) };
            sums.last = value;
            sums.values += u64::from(value);
            sums.squares += u64::from(value).pow(2);
            sums.squared_steps += u64::from(step).pow(2);
        }
        self.samples += 1;
    }

    pub(super) fn are_short(&self) -> bool {
        let samples = self.samples as f64;
        self.coordinates.iter().any(|sums| {
            let spread = sums.squares as f64 - (sums.values as f64).powi(2) / samples;
            // A coordinate that is nearly constant has too few steps to judge by.
            let is_telling = spread > samples;
            is_telling && stands_out(1.0 - sums.squared_steps as f64 / (2.0 * spread), samples)
        })
    }
}

/// Compares how often a class follows itself with how often it would by chance.
#[derive(Default)]
pub(crate) struct Repeats {
    last: Option<ClassId>,
    repeats: u64,
    counts: Vec<u64>,
}

impl Repeats {
    pub(crate) fn add(&mut self, class: ClassId) {
        self.repeats += u64::from(self.last.replace(class) == Some(class));
        self.counts.resize(self.counts.len().max(class.index() + 1), 0);
        self.counts[class.index()] += 1;
    }

    /// The mean number of samples in a row that have one class.
    pub(crate) fn mean_stretch(&self) -> u64 {
        let samples: u64 = self.counts.iter().sum();
        samples / (samples - self.repeats).max(1)
    }

    pub(crate) fn are_many(&self) -> bool {
        let samples = self.counts.iter().sum::<u64>() as f64;
        let chance: f64 = self.counts.iter().map(|&count| (count as f64 / samples).powi(2)).sum();
        let share = (self.repeats + 1) as f64 / samples;
        chance < 1.0 && stands_out((share - chance) / (1.0 - chance), samples)
    }
}

fn stands_out(correlation: f64, samples: f64) -> bool {
    correlation > NOTABLE && correlation * samples.sqrt() > SIGNIFICANT
}
