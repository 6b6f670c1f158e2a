//! The statistical-query oracle (Definition 10 of the PLAL paper).

use askless_core::{Delta, Epsilon, Label};

use super::Examples;
use crate::{Error, Result};

/// Tells a hypothesis's true error to within a tolerance, from labels that may be slightly wrong.
///
/// If the examples are independent draws and at most a share ε of their labels are wrong, then with
/// probability 1 - δ every answer is within its tolerance. A query may depend on earlier answers.
/// The paper draws a new sample for each; this oracle has one, so its tolerance grows with use.
#[derive(Clone, Debug)]
pub struct StatisticalOracle<'a> {
    examples: Examples<'a>,
    epsilon: Epsilon,
    delta: Delta,
    answered: u32,
}

impl<'a> StatisticalOracle<'a> {
    /// An oracle over `examples` that were labelled with the promise `epsilon`.
    pub fn new(examples: Examples<'a>, epsilon: Epsilon, delta: Delta) -> Self {
        Self { examples, epsilon, delta, answered: 0 }
    }

    /// The least tolerance (τ) with which the next query can be answered.
    pub fn tolerance(&self) -> f64 {
        let (m, earlier) = (self.examples.labelled.len() as f64, f64::from(self.answered));
        // Each answer is one of m + 1 values, which bounds how many queries the next could be.
        // Query k gets the share 1/(k(k+1)) of δ, and Hoeffding's inequality does the rest.
        let log_odds = (2.0 * (earlier + 1.0) * (earlier + 2.0) / self.delta.get()).ln();
        self.epsilon.get() + ((earlier * (m + 1.0).ln() + log_odds) / (2.0 * m)).sqrt()
    }

    /// The error of `hypothesis`, or a refusal if the examples are too few for `tolerance`.
    pub fn query(&mut self, hypothesis: impl Fn(&[u8]) -> Label, tolerance: f64) -> Result<f64> {
        let least = self.tolerance();
        if tolerance.is_nan() || tolerance < least {
            return Err(Error::input(format!(
                "a tolerance of {tolerance} needs more examples or a smaller epsilon; \
                 these allow {least:.4}"
            )));
        }
        self.answered = self.answered.saturating_add(1);
        let examples = &self.examples.labelled;
        let wrong = examples.iter().filter(|&&(point, label)| hypothesis(point) != label).count();
        Ok(wrong as f64 / examples.len() as f64)
    }
}
