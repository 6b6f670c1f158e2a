//! How far a counted pairwise PL may be from the distribution's.

use core::f64::consts::E;

use libm::{exp2, log, log1p, sqrt};

use super::Bound;
use crate::Delta;

/// Theorem 5's α(k), which holds for a whole family of kernels at once.
///
/// With probability 1 - 2δ, Φ(λ) - α ≤ Φ̂(2λ) ≤ Φ(3λ) + α for every kernel and every λ = 2^-`k`.
/// `samples` is the total over tasks of equal size (Tn), and every kernel is at most `radius`
/// squared (B²). Three scales appear, so for an interval at one scale use [`Confidence`].
pub fn alpha(samples: u64, pseudodimension: u32, radius: f64, k: u32, delta: Delta) -> Bound {
    let (n, p, k) = (samples as f64, f64::from(pseudodimension), f64::from(k));
    // A cover holds at least one kernel, though the formula may say less for a tiny radius.
    let cover = 30.0 * E * n * n * radius * radius * exp2(2.0 * k) / p;
    let log_cover = if pseudodimension == 0 || cover < 1.0 { 0.0 } else { p * log(cover) };
    Bound::least([sqrt(32.0 / n * (log_cover + log(2.0 / delta.get()) + k))], 1.0)
}

/// A range of shares, within 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Interval {
    /// The lower end.
    pub lo: f64,
    /// The upper end.
    pub hi: f64,
}

impl Interval {
    const ALL: Self = Self { lo: 0.0, hi: 1.0 };

    /// Whether `share` lies within it, ends included.
    pub fn contains(self, share: f64) -> bool {
        (self.lo..=self.hi).contains(&share)
    }

    /// Whether it rules out nothing.
    pub fn is_vacuous(self) -> bool {
        self == Self::ALL
    }
}

/// How many independent pairs a count of overlapping pairs is worth (N).
///
/// Each kind needs a task's points to be independent draws, chosen blindly. A time-ordered stream
/// is not that, nor are the points that a labeler chose to ask.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Evidence {
    /// For the KL interval, which the weakest task decides.
    least: f64,
    /// For Hoeffding's interval, in which the tasks' variances add.
    pooled: f64,
}

impl Evidence {
    /// All pairs among `points` points of one task.
    pub fn all_pairs(points: u64) -> Self {
        Self::worth((points / 2) as f64)
    }

    /// The `pairs` compared in a sliding window, where a point meets at most `lags` earlier ones.
    pub fn window(pairs: u64, lags: u64) -> Self {
        // The pairs at one lag fall into two sets, within which no point is used twice.
        Self::worth(if lags == 0 { 0.0 } else { pairs as f64 / (2.0 * lags as f64) })
    }

    /// The `pairs` compared in an unweighted reservoir, no point being in more than `most` of them.
    pub fn reservoir(pairs: u64, most: u64) -> Self {
        Self::worth(pairs as f64 / (most as f64 + 1.0))
    }

    /// The mean of independent tasks' shares, with equal weights. Tasks without a pair are left out.
    pub fn mean(tasks: impl IntoIterator<Item = Self>) -> Self {
        Self::weighted(tasks.into_iter().map(|task| (task, 1.0)))
    }

    /// The mean of independent tasks' shares, with weights fixed before the data were seen.
    pub fn weighted(tasks: impl IntoIterator<Item = (Self, f64)>) -> Self {
        let (mut total, mut least, mut variance) = (0.0, f64::INFINITY, 0.0);
        for (task, weight) in tasks {
            if task.least > 0.0 && weight > 0.0 {
                total += weight;
                least = least.min(task.least / weight);
                variance += weight * weight / task.pooled;
            }
        }
        let evidence = Self { least: least * total, pooled: total * total / variance };
        let sound = evidence.least.is_finite() && evidence.pooled.is_finite();
        if sound { evidence } else { Self::worth(0.0) }
    }

    /// The number of independent pairs behind the KL interval.
    pub fn pairs(self) -> f64 {
        self.least
    }

    fn worth(pairs: f64) -> Self {
        Self { least: pairs, pooled: pairs }
    }
}

/// Intervals that all hold at once with probability 1 - δ, for a list fixed in advance.
///
/// ```
/// use askless_core::{Delta, bounds::{Confidence, Evidence}};
///
/// let confidence = Confidence::new(Delta::DEFAULT, 20 * 10); // 20 kernels at 10 scales
/// let tasks = Evidence::mean([400, 400, 200].map(Evidence::all_pairs));
/// let interval = confidence.kl(0.01, tasks);
/// assert!(interval.contains(0.01) && interval.hi < 0.06);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Confidence {
    /// Minus the logarithm of the chance allowed to each end of each interval (c).
    exponent: f64,
}

impl Confidence {
    /// Shares δ among `intervals` intervals: kernels times scales.
    pub fn new(delta: Delta, intervals: usize) -> Self {
        Self { exponent: log(2.0 * intervals.max(1) as f64 / delta.get()) }
    }

    /// The share of δ for look number `look`, from 1, so that a growing count may be read for ever.
    pub fn at_look(self, look: u64) -> Self {
        let look = look.max(1) as f64;
        Self { exponent: self.exponent + log(look * (look + 1.0)) }
    }

    /// The shares within the allowed Kullback-Leibler divergence of `estimate`.
    ///
    /// Near 0, where PL matters, it is far narrower than [`Confidence::hoeffding`].
    pub fn kl(self, estimate: f64, evidence: Evidence) -> Interval {
        if evidence.least == 0.0 || !Interval::ALL.contains(estimate) {
            return Interval::ALL;
        }
        let allowed = self.exponent / evidence.least;
        // Bisection keeps `outside` outside, so stopping early only widens the interval.
        let end = |mut outside: f64| {
            let mut inside = estimate;
            for _ in 0..64 {
                let middle = inside.midpoint(outside);
                if divergence(estimate, middle) <= allowed {
                    inside = middle;
                } else {
                    outside = middle;
                }
            }
            outside
        };
        Interval { lo: end(0.0), hi: end(1.0) }
    }

    /// Hoeffding's interval around `estimate`. One small task harms it less than it harms KL's.
    pub fn hoeffding(self, estimate: f64, evidence: Evidence) -> Interval {
        if !Interval::ALL.contains(estimate) {
            return Interval::ALL;
        }
        let half = sqrt(self.exponent / (2.0 * evidence.pooled));
        Interval { lo: (estimate - half).max(0.0), hi: (estimate + half).min(1.0) }
    }

    /// What the two intervals have in common, each being given half of δ.
    pub fn both(self, estimate: f64, evidence: Evidence) -> Interval {
        let half = Self { exponent: self.exponent + log(2.0) };
        let (kl, hoeffding) = (half.kl(estimate, evidence), half.hoeffding(estimate, evidence));
        Interval { lo: kl.lo.max(hoeffding.lo), hi: kl.hi.min(hoeffding.hi) }
    }
}

/// kl(a, b) between two coins, with 0 ln 0 = 0.
fn divergence(a: f64, b: f64) -> f64 {
    let heads = if a > 0.0 { a * log(a / b) } else { 0.0 };
    let tails = if a < 1.0 { (1.0 - a) * (log1p(-a) - log1p(-b)) } else { 0.0 };
    heads + tails
}
