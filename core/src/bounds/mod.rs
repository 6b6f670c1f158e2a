//! The papers' intervals and bounds.
//!
//! Probabilistic Lipschitzness (PL) at a scale λ is the chance that two points lie closer than λ
//! and differ in class (pairwise, Φ), or that a point has such a neighbour at all (unary, φ).
//! [`Confidence`] says how far a counted PL may be from the truth; the functions say what a known
//! PL guarantees. Theorems are those of Pentina and Ben-David, *Multi-task Kernel Learning Based on
//! Probabilistic Lipschitzness*, unless they are said to be PLAL's (Urner, Wulff and Ben-David).
//!
//! At practical sizes many of these bounds say nothing, and a [`Bound`] tells when:
//!
//! ```
//! use askless_core::{Delta, bounds};
//!
//! let alpha = |samples| bounds::alpha(samples, 10, 1.0, 3, Delta::DEFAULT);
//! assert!(alpha(1_000).is_vacuous());
//! assert_eq!(format!("{:.1}", alpha(1_000)), "2.6 (vacuous)");
//! assert_eq!(format!("{:.2}", alpha(1_000_000)), "0.11");
//! ```

mod interval;
mod neighbour;
mod queries;

use core::fmt;

pub use interval::{Confidence, Evidence, Interval, alpha};
pub use neighbour::{
    nearest_error, nearest_failure_pairwise, nearest_failure_unary, nearest_in_cell_samples,
    passive_samples,
};
pub use queries::{dyadic_diameter, kub_queries, kub_samples, plal_queries};

/// An upper bound on a share, a chance or a number of questions.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Bound {
    value: f64,
    /// What holds without any theorem: 1, or the number of samples.
    trivial: f64,
}

impl Bound {
    /// The least of `candidates`. Arguments out of range give NaN or a negative, which bound nothing.
    fn least(candidates: impl IntoIterator<Item = f64>, trivial: f64) -> Self {
        let sound = candidates.into_iter().filter(|&value| value >= 0.0);
        Self { value: sound.fold(f64::INFINITY, f64::min), trivial }
    }

    /// The formula's value, however large. It is infinite if the formula does not apply.
    pub fn value(self) -> f64 {
        self.value
    }

    /// Whether it says no more than that a share is at most 1, or that all samples may be asked.
    pub fn is_vacuous(self) -> bool {
        self.value >= self.trivial
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)?;
        if self.is_vacuous() { f.write_str(" (vacuous)") } else { Ok(()) }
    }
}
