//! What the stream's recent past says of the present sample.

use bytemuck::{Pod, Zeroable};

use crate::{
    Label,
    fixed::{self, Log2Q8, OCTAVE, q8, scale},
};

/// A step whose log is this far above the usual one starts to break the link to the last answer.
const JUMP_ONSET: i32 = q8(3.3);
const JUMP_GAIN: i32 = q8(1.91);
/// An answer is half as recent after this many samples.
const RECENT: i32 = 6;
/// Running means cover about 2⁷ samples.
const MEMORY_BITS: i32 = 7;

/// The past, as it bears on one sample. Chances are in 256ths.
pub(super) struct Outlook {
    /// The log of how much further than usual the nearest point is.
    pub(super) novelty: Log2Q8,
    /// The log of the time since the last answered sample.
    pub(super) silence: Log2Q8,
    /// The chance that no step since then has changed the class.
    pub(super) unbroken: i32,
    /// One for an answer just given, and less as time passes.
    pub(super) recent: i32,
    /// The chance that the last guess was right, and that the class has stayed.
    pub(super) held: i32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Past {
    /// Running means of the logs of a step and of the nearest distance, with `MEMORY_BITS` more bits.
    usual_step: i32,
    usual_distance: i32,
    /// Samples seen, until the running means are mature.
    seen: u16,
    /// Adds up −log of the chance that each step kept the class, and wraps.
    wear: u16,
    /// The same since the last answered sample, and the number of samples since. Both saturate.
    broken: u16,
    silence: u16,
    /// For how many samples the guess has been the same, and its chance, in 256ths.
    steady: u16,
    confidence: u8,
    last_guess: u8,
    last_answer: u8,
    padding: [u8; 3],
}

impl Past {
    pub(super) fn new() -> Self {
        Self { broken: u16::MAX, silence: u16::MAX, ..Self::zeroed() }
    }

    /// The log of the squared distance at which the nearest point usually lies.
    pub(super) fn usual_distance(&self) -> Log2Q8 {
        (self.usual_distance >> MEMORY_BITS).clamp(0, 32 * OCTAVE)
    }

    /// The classes of the last answer and of the last guess. Before there are any, the [`Outlook`]
    /// gives them no chance.
    pub(super) fn claims(&self) -> [Label; 2] {
        [Label::new(self.last_answer), Label::new(self.last_guess)]
    }

    /// A mark in time, to hand back with a late answer.
    pub(super) fn wear(&self) -> u16 {
        self.wear
    }

    /// Moves on by a sample, given the logs of its squared distances from the sample before and from
    /// the nearest stored point.
    pub(super) fn advance(&mut self, step: Log2Q8, nearest: Log2Q8) -> Outlook {
        let mut inertia = MEMORY_BITS;
        if self.seen < 1 << MEMORY_BITS {
            self.seen += 1;
            inertia = fixed::log2(self.seen.into()) / OCTAVE;
        }
        let surprise = |mean: &mut i32, value: Log2Q8| {
            *mean = mean.wrapping_add((value << MEMORY_BITS).wrapping_sub(*mean) >> inertia);
            (value - (*mean >> MEMORY_BITS)).clamp(-7 * OCTAVE, 7 * OCTAVE)
        };
        let jump = surprise(&mut self.usual_step, step);
        let novelty = surprise(&mut self.usual_distance, nearest);
        let wear = 1 + scale(jump - JUMP_ONSET, JUMP_GAIN).max(0);
        self.wear = self.wear.wrapping_add(wear as u16);
        self.broken = self.broken.saturating_add(wear as u16);
        self.silence = self.silence.saturating_add(1);

        let since = |samples: u16| fixed::log2(u32::from(samples) + RECENT as u32);
        let silence = since(self.silence) - since(0);
        Outlook {
            novelty,
            silence,
            unbroken: fixed::chance(-Log2Q8::from(self.broken)),
            recent: fixed::chance(-silence),
            held: scale(self.confidence.into(), fixed::chance(-wear)),
        }
    }

    /// Notes the present sample's guess and its chance. Gives the log of how long it has been the same.
    pub(super) fn guessed(&mut self, label: Label, chance: i32) -> Log2Q8 {
        let is_same = core::mem::replace(&mut self.last_guess, label.get()) == label.get();
        self.steady = if is_same { self.steady.saturating_add(1) } else { 0 };
        self.confidence = chance.min(u8::MAX.into()) as u8;
        fixed::log2(u32::from(self.steady) + 1)
    }

    /// Notes the answer about a sample of `age` samples ago, when [`wear`](Self::wear) was `then`.
    pub(super) fn answered(&mut self, label: Label, age: u32, then: u16) {
        if age < self.silence.into() || age == 0 {
            (self.last_answer, self.silence) = (label.get(), age as u16);
            self.broken = self.wear.wrapping_sub(then).min(self.broken);
        }
        if age == 0 {
            self.guessed(label, 256);
        }
    }
}
