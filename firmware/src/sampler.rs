//! When to read the sensor.

/// Keeps readings on a fixed grid of times, and counts those that are missed.
pub(crate) struct Sampler {
    period_millis: u32,
    due: u64,
    /// The number of the reading that is due.
    index: u32,
    missed: u32,
}

impl Sampler {
    pub(crate) fn new(period_millis: u32, now: u64) -> Self {
        Self { period_millis: period_millis.max(1), due: now, index: 0, missed: 0 }
    }

    pub(crate) fn missed(&self) -> u32 {
        self.missed
    }

    pub(crate) fn miss(&mut self, readings: u32) {
        self.missed = self.missed.saturating_add(readings);
    }

    pub(crate) fn millis_until_due(&self, now: u64) -> u32 {
        u32::try_from(self.due.saturating_sub(now)).unwrap_or(u32::MAX)
    }

    /// The number of the reading to take now, if it is time. Late readings are not made up for.
    pub(crate) fn take(&mut self, now: u64) -> Option<u32> {
        if self.millis_until_due(now) > 0 {
            return None;
        }
        let skipped = u32::try_from(now - self.due).unwrap_or(u32::MAX) / self.period_millis;
        self.miss(skipped);
        let index = self.index.wrapping_add(skipped);
        self.index = index.wrapping_add(1);
        self.due += (u64::from(skipped) + 1) * u64::from(self.period_millis);
        Some(index)
    }
}
