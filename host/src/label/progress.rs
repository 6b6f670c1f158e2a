//! How far a run is, and how many questions are still to come.

use std::collections::VecDeque;

/// The recent questions from which the rate of asking is taken.
const RECENT: usize = 300;

/// How far a run is. Samples with a given label do not count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The samples that have been dealt with.
    pub settled: u64,
    /// All samples, unless the log is a stream.
    pub total: Option<u64>,
    /// The questions so far.
    pub asked: u64,
    /// An estimate of those still to come.
    pub questions_left: Option<u64>,
}

/// Estimates the questions left from those so far.
pub(super) struct Forecast {
    total: Option<u64>,
    asked: u64,
    /// The samples that were settled at each recent question.
    recent: VecDeque<u64>,
}

impl Forecast {
    pub(super) fn new(total: Option<u64>) -> Self {
        Self { total, asked: 0, recent: VecDeque::new() }
    }

    pub(super) fn count_question(&mut self, settled: u64) {
        self.asked += 1;
        self.recent.push_back(settled);
        if self.recent.len() > RECENT.min(self.asked.div_ceil(2) as usize) {
            self.recent.pop_front();
        }
    }

    /// Questions thin out as the labeler learns and gains credit, roughly as a power of the samples.
    /// The recent rate over the overall rate is that power.
    pub(super) fn progress(&self, settled: u64) -> Progress {
        let estimate = |total: u64| {
            let remaining = total.saturating_sub(settled);
            let Some(&since) = self.recent.front().filter(|_| settled > self.asked) else {
                return remaining;
            };
            let (asked, settled_f) = (self.asked as f64, settled as f64);
            let rate = self.recent.len() as f64 / (settled - since).max(1) as f64;
            let power = (rate * settled_f / asked).min(1.0);
            ((asked * ((total as f64 / settled_f).powf(power) - 1.0)).ceil() as u64).min(remaining)
        };
        Progress {
            settled,
            total: self.total,
            asked: self.asked,
            questions_left: self.total.map(estimate),
        }
    }
}
