//! Turns a sample's neighbours and the recent past into a guess and its risk.
//!
//! One small regression scores the classes in question, and a second gives the risk of the winner.
//! Both learn from the answers, so a stream in time order comes to lean on the last answer and a
//! shuffled one learns to ignore it. The starting weights were fitted to a dozen data sets at once.

use bytemuck::{Pod, Zeroable};

use super::{
    logistic::{self, Weight},
    search::{Neighbours, VOTERS},
    store::Store,
};
use crate::{
    Label,
    fixed::{self, Log, OCTAVE, ONE, q8, scale},
    predictor::{Guess, Lesson, Risk},
};

/// Starting weights of the evidence for a class: its nearest point against the nearest of all; its
/// votes; being the last answer, with no jump since; being a recent answer; being the last guess.
const FOR_NEARNESS: i32 = q8(0.9);
const FOR_VOTES: i32 = q8(0.46);
const FOR_UNBROKEN: i32 = q8(1.0);
const FOR_RECENT: i32 = q8(1.18);
const FOR_HELD: i32 = q8(0.23);
const CHOICE_PACE: i32 = q8(0.25);
const CHOICE_INERTIA: i32 = q8(0.41);

/// Starting weights of the signs of risk: a constant; the odds of the other classes; an unusually
/// far neighbour; a guess that has just changed; a long time since an answer; a jump since then.
const RISK_BASE: i32 = q8(0.06);
const RISK_RIVALS: i32 = q8(1.16);
const RISK_NOVELTY: i32 = q8(0.28);
const RISK_STEADY: i32 = q8(0.22);
const RISK_SILENCE: i32 = q8(0.15);
const RISK_BROKEN: i32 = q8(0.72);
const RISK_PACE: i32 = q8(0.075);
const RISK_INERTIA: i32 = q8(2.8);

/// A vote falls with this power of the squared distance.
const VOTE_FALLOFF: i32 = q8(1.07);
/// What a hit adds to a point's vote, and a miss to its divisor.
const VOTE_HIT: i32 = q8(0.53);
const VOTE_MISS: i32 = q8(0.31);
/// The votes that every class has to begin with.
const VOTE_PRIOR: i32 = q8(0.07);
/// A step whose log is this far above the usual one starts to break the link to the last answer.
const JUMP_ONSET: i32 = q8(2.9);
const JUMP_GAIN: i32 = q8(2.0);
/// An answer is half as recent after this many samples.
const RECENT: i32 = q8(6.0);
/// Running means cover about 2⁷ samples.
const MEMORY_BITS: u32 = 7;

const EVIDENCE: usize = 5;
const SIGNS: usize = 6;

/// What was known of a sample when it was asked. Inputs are cut to sixteenths.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Note {
    /// The evidence for the guess less that for the runner-up.
    lead: [i8; EVIDENCE],
    signs: [i8; SIGNS],
    /// The low 16 bits of the judge's `wear`.
    wear: [u8; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Judge {
    choice: [Weight; EVIDENCE],
    risk: [Weight; SIGNS],
    /// Running means of the logs of a step and of the nearest distance, with `MEMORY_BITS` more bits.
    usual_step: i32,
    usual_distance: i32,
    /// The inputs of the latest sample.
    lead: [i16; EVIDENCE],
    signs: [i16; SIGNS],
    /// Samples seen, until the running means are mature.
    seen: u16,
    /// Adds up −log of the chance that each step kept the class, and wraps.
    wear: u16,
    /// The same since the last answered sample, and the number of samples since. Both saturate.
    broken: u16,
    silence: u16,
    /// For how many samples the guess has been the same, and its share of the odds, in 256ths.
    steady: u16,
    confidence: u16,
    last_answer: u8,
    last_guess: u8,
}

/// A class with a neighbour, or with a claim from the past.
#[derive(Clone, Copy)]
struct Candidate {
    label: Label,
    nearness: Log,
    votes: u32,
}

impl Judge {
    pub(super) fn new() -> Self {
        let choice = [FOR_NEARNESS, FOR_VOTES, FOR_UNBROKEN, FOR_RECENT, FOR_HELD];
        let risk = [RISK_BASE, RISK_RIVALS, RISK_NOVELTY, RISK_STEADY, RISK_SILENCE, RISK_BROKEN];
        Self {
            choice: choice.map(|value| Weight::new(value, CHOICE_INERTIA)),
            risk: risk.map(|value| Weight::new(value, RISK_INERTIA)),
            broken: u16::MAX,
            silence: u16::MAX,
            ..Self::zeroed()
        }
    }

    /// The log of the distance at which the nearest point usually lies, once that is known.
    pub(super) fn usual_distance(&self) -> Option<Log> {
        (self.seen > 0).then_some((self.usual_distance >> MEMORY_BITS).clamp(0, 32 * OCTAVE))
    }

    /// `step` is the squared distance from the sample before.
    pub(super) fn decide(
        &mut self,
        near: &Neighbours,
        step: u32,
        store: &Store<'_>,
    ) -> Option<Guess> {
        let nearest = fixed::log2(near.blurred(near.iter().next()?.distance));
        let (kept, novelty) = self.advance(fixed::log2(near.blurred(step)), nearest);
        let beyond = nearest - fixed::log2(near.blurred(near.bound()));
        let candidates = self.candidates(near, nearest, beyond, store);

        let unbroken = (fixed::exp2(-Log::from(self.broken)) >> 8) as i32;
        let silence = fixed::log2(self.silence.into());
        let recent =
            (fixed::exp2(-fixed::log2_1p(silence - fixed::log2(RECENT as u32) + 8 * OCTAVE)) >> 8)
                as i32;
        let held = scale(self.confidence.min(256).into(), kept);
        let evidence = |candidate: &Candidate| {
            let answered = i32::from(candidate.label.get() == self.last_answer);
            let guessed = i32::from(candidate.label.get() == self.last_guess);
            let votes = fixed::log2_q16(candidate.votes + ((VOTE_PRIOR as u32) << 8));
            [
                candidate.nearness,
                votes,
                2 * answered * unbroken,
                2 * answered * recent,
                2 * guessed * held,
            ]
            .map(|input| input as i16)
        };

        // The runner-up starts as a class that nothing speaks for.
        let unseen = [beyond as i16, fixed::log2_q16((VOTE_PRIOR as u32) << 8) as i16, 0, 0, 0];
        let mut second = (logistic::score(&self.choice, &unseen), unseen);
        let mut rivals = second.0;
        let mut best: Option<(Log, [i16; EVIDENCE], Label)> = None;
        for candidate in &candidates {
            let inputs = evidence(candidate);
            let mut loser = (logistic::score(&self.choice, &inputs), inputs, candidate.label);
            let leader = best.get_or_insert(loser);
            if leader.2 != loser.2 {
                if loser.0 > leader.0 {
                    core::mem::swap(leader, &mut loser);
                }
                rivals += fixed::log2_1p(loser.0 - rivals);
                if loser.0 > second.0 {
                    second = (loser.0, loser.1);
                }
            }
        }
        let (score, inputs, label) = best?;
        let rivals = (rivals - score).clamp(-10 * OCTAVE, 4 * OCTAVE);

        self.steady =
            if label.get() == self.last_guess { self.steady.saturating_add(1) } else { 0 };
        (self.last_guess, self.confidence) = (label.get(), fixed::sigmoid(-rivals) as u16);
        self.lead = inputs;
        self.lead.iter_mut().zip(second.1).for_each(|(lead, other)| *lead -= other);
        let steady = fixed::log2(u32::from(self.steady) + 1);
        self.signs =
            [256, rivals, novelty, steady / 2, silence / 2, 256 - unbroken].map(|x| x as i16);
        let odds = logistic::score(&self.risk, &self.signs);
        Some(Guess::new(label, Risk::from_log(-fixed::log2_1p(-odds))))
    }

    /// Moves time on by a sample. Gives the chance that the step kept the class, in 256ths, and how
    /// much further than usual the nearest point is.
    fn advance(&mut self, step: Log, nearest: Log) -> (i32, Log) {
        self.seen = self.seen.saturating_add(1).min(1 << MEMORY_BITS);
        let weight = (1..=MEMORY_BITS).rev().find(|bits| self.seen >> bits != 0).unwrap_or(0);
        let surprise = |mean: &mut i32, value: Log| {
            *mean = mean.wrapping_add((value << MEMORY_BITS).wrapping_sub(*mean) >> weight);
            (value - (*mean >> MEMORY_BITS)).clamp(-7 * OCTAVE, 7 * OCTAVE)
        };
        let jump = surprise(&mut self.usual_step, step);
        let novelty = surprise(&mut self.usual_distance, nearest);
        let wear = 1 + scale(jump - JUMP_ONSET, JUMP_GAIN).max(0);
        self.wear = self.wear.wrapping_add(wear as u16);
        self.broken = self.broken.saturating_add(wear as u16);
        self.silence = self.silence.saturating_add(1);
        ((fixed::exp2(-wear) >> 8) as i32, novelty)
    }

    /// The neighbours' classes, nearest first, then the last answer and the last guess.
    fn candidates(
        &self,
        near: &Neighbours,
        nearest: Log,
        beyond: Log,
        store: &Store<'_>,
    ) -> heapless::Vec<Candidate, { VOTERS + 2 }> {
        let mut candidates = heapless::Vec::<Candidate, { VOTERS + 2 }>::new();
        let mut add = |label, nearness, votes| {
            match candidates.iter_mut().find(|candidate| candidate.label == label) {
                Some(candidate) => candidate.votes += votes,
                // There is room for every caller.
                None => drop(candidates.push(Candidate { label, nearness, votes })),
            }
        };
        for neighbour in near.iter() {
            let mark = store.mark(neighbour.index as usize);
            let nearness = nearest - fixed::log2(near.blurred(neighbour.distance));
            let record = |count: u8, gain: i32| fixed::log2((256 + i32::from(count) * gain) as u32);
            let trust = record(mark.hits(), VOTE_HIT) - record(mark.misses(), VOTE_MISS);
            add(
                mark.label(),
                nearness,
                fixed::exp2(scale(nearness, VOTE_FALLOFF) + trust).min(64 * ONE),
            );
        }
        if self.seen > 1 {
            add(Label::new(self.last_guess), beyond, 0);
        }
        if self.silence < u16::MAX {
            add(Label::new(self.last_answer), beyond, 0);
        }
        candidates
    }

    pub(super) fn note(&self) -> Note {
        let cut = |input: i16| ((i32::from(input) + 8) >> 4).clamp(-128, 127) as i8;
        Note { lead: self.lead.map(cut), signs: self.signs.map(cut), wear: self.wear.to_le_bytes() }
    }

    /// Learns from the answer to a question. Gives how novel its sample was.
    pub(super) fn learn(&mut self, lesson: &Lesson<'_>) -> Log {
        let (Some(age), Ok(note)) = (lesson.age, bytemuck::try_from_bytes::<Note>(lesson.note))
        else {
            return 0;
        };
        let widen = |input: i8| i16::from(input) << 4;
        if let Some(guess) = lesson.guess {
            let right = guess == lesson.label;
            logistic::learn(&mut self.choice, &note.lead.map(widen), right, CHOICE_PACE);
            logistic::learn(&mut self.risk, &note.signs.map(widen), !right, RISK_PACE);
        }
        if age < self.silence.into() || age == 0 {
            (self.last_answer, self.silence) = (lesson.label.get(), age as u16);
            self.broken = self.wear.wrapping_sub(u16::from_le_bytes(note.wear)).min(self.broken);
        }
        if age == 0 {
            if self.last_guess != lesson.label.get() {
                self.steady = 0;
            }
            (self.last_guess, self.confidence) = (lesson.label.get(), 256);
        }
        widen(note.signs[2]).into()
    }
}
