//! Means with their standard errors, and fitted exponents.

use serde::Serialize;

use crate::{report::Series, text::rounded};

#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Estimate {
    pub(super) mean: f64,
    pub(super) standard_error: f64,
}

impl Estimate {
    /// From two or more independent values.
    pub(super) fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let scatter: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self { mean, standard_error: (scatter / (count - 1.0) / count).sqrt() }
    }

    /// The mean, to the digit at which its error begins.
    pub(super) fn text(self) -> String {
        let place = |value: f64| value.log10().floor();
        let digits = (place(self.mean) - place(self.standard_error) + 1.0) as usize;
        format!("{} ± {}", rounded(self.mean, digits.clamp(1, 6)), rounded(self.standard_error, 1))
    }

    pub(super) fn percent(self) -> String {
        format!("{:.1} ± {:.1}%", 100.0 * self.mean, 100.0 * self.standard_error)
    }
}

/// A line through means of what cannot be negative, within a band of one standard error.
pub(super) fn series(name: &str, points: impl Iterator<Item = (f64, Estimate)> + Clone) -> Series {
    let band = |(x, y): (f64, Estimate)| {
        (x, (y.mean - y.standard_error).max(0.0), y.mean + y.standard_error)
    };
    Series::new(name, points.clone().map(|(x, y)| (x, y.mean))).band(points.map(band))
}

/// The b of the power law y = a x^b that fits `points` best on logarithmic axes.
pub(super) fn exponent(points: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let logs: Vec<(f64, f64)> = points.into_iter().map(|(x, y)| (x.ln(), y.ln())).collect();
    let centre = logs.iter().map(|(x, _)| x).sum::<f64>() / logs.len() as f64;
    let covariance: f64 = logs.iter().map(|(x, y)| (x - centre) * y).sum();
    covariance / logs.iter().map(|(x, _)| (x - centre).powi(2)).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn estimates_and_exponents_give_the_known_answers() {
        let estimate = Estimate::of([1.0, 3.0]);
        assert_eq!((estimate.mean, estimate.standard_error), (2.0, 1.0));
        assert!((exponent([1.0, 4.0, 9.0].map(|x: f64| (x, 7.0 / x.sqrt()))) + 0.5).abs() < 1e-12);
    }
}
