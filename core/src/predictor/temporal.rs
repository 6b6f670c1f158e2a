//! Features of a sample that come from the samples, guesses and answers before it.
//!
//! A change of class is modelled as an event with a hazard for each step from one sample to the
//! next. The hazard is high where the step is much longer than usual. A change between classes that
//! look alike makes no such step, so the evidence against the last answer is added up as well.

use bytemuck::{Pod, Zeroable};

use crate::{
    Label,
    fitted::fitted,
    fixed::{self, Log2Q8, OCTAVE, scale},
};

/// Running means cover about 2⁷ samples.
const MEAN_BITS: i32 = 7;
/// The share of answers that differ from the one before covers about this many.
const RECENT_ANSWERS: u8 = 8;
/// The last answer always counts this much, in 256ths, so that its weights can go on learning.
const LEAST_PERSISTENCE: i32 = 32;

/// One sample's temporal features. Chances are in 256ths.
pub(crate) struct TemporalFeatures {
    /// The log of how much further than usual the nearest point is.
    pub(crate) novelty: Log2Q8,
    /// The log of how much longer than usual the step to this sample was.
    pub(crate) jump: Log2Q8,
    /// The chance that no step since the last answered sample has changed the class.
    pub(crate) same_class: i32,
    /// One for an answer just given, and less as time passes.
    pub(crate) recency: i32,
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
    /// Never read. Version 1 of the snapshot has its last guess here.
    unused: [u8; 4],
    last_answer: u8,
    /// The neighbours' evidence against that class since, as in a CUSUM test, in sixteenths of a bit.
    evidence: u8,
    /// A running mean of the chance of a wrong guess, in 256ths.
    doubt: u8,
    /// A running mean of how often an answer differs from the one before, in 256ths.
    changes: u8,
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

    /// The class of the last answer. Before there is one, [`Self::answer_inputs`] give it no weight.
    pub(crate) fn last_answer(&self) -> Label {
        Label::new(self.last_answer)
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
        TemporalFeatures {
            novelty,
            jump,
            same_class: fixed::chance(-Log2Q8::from(self.hazard_since_answer)),
            recency: fixed::chance(since(0) - since(self.since_answer)),
        }
    }

    /// Three signs that the class is still the last answer's, in 256ths: that nothing has changed,
    /// that the answer is recent, and that the sample has strayed no further than noise would take
    /// it. `from_answer` is the log of its squared distance from the answered point.
    #[inline(always)]
    pub(crate) fn answer_inputs(
        &self,
        features: &TemporalFeatures,
        from_answer: Log2Q8,
    ) -> [i32; 3] {
        let unopposed = fixed::chance(-4 * Log2Q8::from(self.evidence));
        let distance = (from_answer - self.usual_step()).clamp(-3 * OCTAVE, 7 * OCTAVE);
        let within_noise = features.jump.min(fitted!(TEMPORAL_NOISE_MAX_JUMP))
            + fitted!(TEMPORAL_NOISE_BIAS)
            - scale(distance, fitted!(TEMPORAL_NOISE_DISTANCE))
            - scale(features.novelty, fitted!(TEMPORAL_NOISE_NOVELTY))
            - scale(unopposed, fitted!(TEMPORAL_NOISE_UNOPPOSED));
        // Where answers often differ, the last one says little, whatever the weights have learnt.
        let persistence = match self.since_answer {
            u16::MAX => 0,
            _ => (fitted!(TEMPORAL_PERSISTENCE)
                - scale(self.changes.into(), fitted!(TEMPORAL_PERSISTENCE_SLOPE)))
            .max(LEAST_PERSISTENCE),
        };
        [features.same_class + unopposed, 2 * features.recency + unopposed / 2, within_noise]
            .map(|input| scale(input, persistence))
    }

    /// Records the log of the neighbours' odds `against` the last answer, and the chance that the
    /// present guess is `wrong`. Returns the log of the earlier guesses' mean chance, over 1/16.
    pub(crate) fn record_guess(&mut self, against: Log2Q8, wrong: i32) -> Log2Q8 {
        let most = fitted!(TEMPORAL_MAX_EVIDENCE);
        let evidence = i32::from(self.evidence) + (against.max(-most).min(most) >> 4);
        self.evidence = evidence.clamp(0, u8::MAX.into()) as u8;
        let doubt = i32::from(self.doubt);
        self.doubt = (doubt + scale(wrong - doubt, fitted!(TEMPORAL_DOUBT_RATE))) as u8;
        fixed::log2(2 * doubt as u32 + 1) - 5 * OCTAVE
    }

    /// Records the answer for the sample of `age` samples ago, when the cumulative hazard was `then`.
    /// Returns whether it is now the last answer, which it is not if a later sample has one.
    pub(crate) fn record_answer(&mut self, label: Label, age: u32, then: u16) -> bool {
        let is_latest = age < self.since_answer.into() || age == 0;
        if is_latest {
            let changed =
                if label.get() == self.last_answer { 0 } else { u8::MAX / RECENT_ANSWERS };
            self.changes = self.changes - self.changes.div_ceil(RECENT_ANSWERS) + changed;
            (self.last_answer, self.since_answer, self.evidence) = (label.get(), age as u16, 0);
            self.hazard_since_answer =
                self.cumulative_hazard.wrapping_sub(then).min(self.hazard_since_answer);
        }
        is_latest
    }
}
