//! Features of a sample that come from the samples, guesses and answers before it.
//!
//! A change of class is modelled as an event with a hazard for each step from one sample to the
//! next. The hazard is high where the step is much longer than usual.

use bytemuck::{Pod, Zeroable};

use crate::{
    Label,
    fitted::fitted,
    fixed::{self, Log2Q8, OCTAVE, scale},
};

/// Running means cover about 2⁷ samples.
const MEAN_BITS: i32 = 7;

/// One sample's temporal features. Chances are in 256ths.
pub(crate) struct TemporalFeatures {
    /// The log of how much further than usual the nearest point is.
    pub(crate) novelty: Log2Q8,
    /// The log of the time since the last answered sample.
    pub(crate) log_since_answer: Log2Q8,
    /// The chance that no step since then has changed the class.
    pub(crate) same_class: i32,
    /// One for an answer just given, and less as time passes.
    pub(crate) recency: i32,
    /// The chance that the last guess was right, and that the class has stayed.
    pub(crate) guess_holds: i32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TemporalState {
    /// Running means of the logs of a step and of the nearest distance, with `MEAN_BITS` more bits.
    usual_step: i32,
    usual_distance: i32,
    /// Samples seen, up to the length of the running means.
    seen: u16,
    /// Adds up −log of the chance that each step kept the class, and wraps.
    cumulative_hazard: u16,
    /// The same since the last answered sample, and the number of samples since. Both saturate.
    hazard_since_answer: u16,
    since_answer: u16,
    /// For how many samples the guess has been the same, and its chance, in 256ths.
    streak: u16,
    confidence: u8,
    last_guess: u8,
    last_answer: u8,
    padding: [u8; 3],
}

impl TemporalState {
    pub(crate) fn new() -> Self {
        Self { hazard_since_answer: u16::MAX, since_answer: u16::MAX, ..Self::zeroed() }
    }

    /// The log of the squared distance at which the nearest point usually lies.
    pub(crate) fn usual_distance(&self) -> Log2Q8 {
        (self.usual_distance >> MEAN_BITS).clamp(0, 32 * OCTAVE)
    }

    /// The log of the usual squared distance from one sample to the next.
    pub(crate) fn usual_step(&self) -> Log2Q8 {
        (self.usual_step >> MEAN_BITS).clamp(0, 32 * OCTAVE)
    }

    /// The classes of the last answer and of the last guess. Before there are any, the
    /// [`TemporalFeatures`] give them no weight.
    pub(crate) fn last_labels(&self) -> [Label; 2] {
        [Label::new(self.last_answer), Label::new(self.last_guess)]
    }

    /// The hazard of all steps so far. Its rise by the time of a late answer is the hazard since.
    pub(crate) fn cumulative_hazard(&self) -> u16 {
        self.cumulative_hazard
    }

    /// Moves on by a sample, given the logs of its squared distances from the sample before and from
    /// the nearest stored point.
    pub(crate) fn advance(&mut self, step: Log2Q8, nearest: Log2Q8) -> TemporalFeatures {
        let mut shift = MEAN_BITS;
        if self.seen < 1 << MEAN_BITS {
            self.seen += 1;
            shift = fixed::log2(self.seen.into()) / OCTAVE;
        }
        let deviation = |mean: &mut i32, value: Log2Q8| {
            *mean = mean.wrapping_add((value << MEAN_BITS).wrapping_sub(*mean) >> shift);
            (value - (*mean >> MEAN_BITS)).clamp(-7 * OCTAVE, 7 * OCTAVE)
        };
        let jump = deviation(&mut self.usual_step, step);
        let novelty = deviation(&mut self.usual_distance, nearest);
        let hazard =
            1 + scale(jump - fitted!(TEMPORAL_HAZARD_ONSET), fitted!(TEMPORAL_HAZARD_SLOPE)).max(0);
        self.cumulative_hazard = self.cumulative_hazard.wrapping_add(hazard as u16);
        self.hazard_since_answer = self.hazard_since_answer.saturating_add(hazard as u16);
        self.since_answer = self.since_answer.saturating_add(1);

        let since =
            |samples: u16| fixed::log2(u32::from(samples) + fitted!(TEMPORAL_RECENCY_SCALE) as u32);
        let log_since_answer = since(self.since_answer) - since(0);
        TemporalFeatures {
            novelty,
            log_since_answer,
            same_class: fixed::chance(-Log2Q8::from(self.hazard_since_answer)),
            recency: fixed::chance(-log_since_answer),
            guess_holds: scale(self.confidence.into(), fixed::chance(-hazard)),
        }
    }

    /// Records the present guess and its chance. Returns the log of how long it has been the same.
    pub(crate) fn record_guess(&mut self, label: Label, chance: i32) -> Log2Q8 {
        let is_same = core::mem::replace(&mut self.last_guess, label.get()) == label.get();
        self.streak = if is_same { self.streak.saturating_add(1) } else { 0 };
        self.confidence = chance.min(u8::MAX.into()) as u8;
        fixed::log2(u32::from(self.streak) + 1)
    }

    /// Records the answer for the sample of `age` samples ago, when the cumulative hazard was `then`.
    pub(crate) fn record_answer(&mut self, label: Label, age: u32, then: u16) {
        if age < self.since_answer.into() || age == 0 {
            (self.last_answer, self.since_answer) = (label.get(), age as u16);
            self.hazard_since_answer =
                self.cumulative_hazard.wrapping_sub(then).min(self.hazard_since_answer);
        }
        if age == 0 {
            self.record_guess(label, 256);
        }
    }
}
