//! Turns a sample's neighbours and the recent past into a guess and its risk.
//!
//! One small regression scores the classes in question, and a second gives the risk of the winner.
//! Both learn from the answers, so a stream in time order comes to lean on the last answer and a
//! shuffled one learns to ignore it.

use bytemuck::{Pod, Zeroable};

use super::{
    logistic::{self, Weight},
    neighbours::{Neighbours, VOTERS},
    past::{Outlook, Past},
    store::Store,
};
use crate::{
    Label,
    fixed::{self, Log2Q8, OCTAVE, q8, scale},
    predictor::{Guess, Lesson, Risk},
};

/// Starting weights of the evidence for a class: its nearest point against the nearest of all; its
/// votes; being the last answer, with no jump since; being a recent answer; being the last guess.
const FOR_NEARNESS: i32 = q8(0.73);
const FOR_VOTES: i32 = q8(0.46);
const FOR_UNBROKEN: i32 = q8(0.81);
const FOR_RECENT: i32 = q8(1.43);
const FOR_HELD: i32 = q8(0.2);
const CHOICE_PACE: i32 = q8(0.25);
const CHOICE_INERTIA: i32 = q8(0.54);

/// Starting weights of the signs of risk: a constant; the odds of the other classes; an unusually
/// far neighbour; a guess that has not changed; a long time since an answer; a jump since then.
const RISK_BASE: i32 = q8(0.03);
const RISK_RIVALS: i32 = q8(1.38);
const RISK_NOVELTY: i32 = q8(0.62);
const RISK_STEADY: i32 = q8(0.27);
const RISK_SILENCE: i32 = q8(0.28);
const RISK_BROKEN: i32 = q8(0.85);
const RISK_PACE: i32 = q8(0.07);
const RISK_INERTIA: i32 = q8(2.72);

/// A vote falls with this power of the squared distance.
const VOTE_FALLOFF: i32 = q8(1.2);
/// The log of the votes that every class has to begin with.
const VOTE_PRIOR: i32 = q8(-4.2);

/// The least score with which the past alone puts a class on the ballot.
const LEAST_CLAIM: i32 = q8(0.1);

const EVIDENCE: usize = 5;
const SIGNS: usize = 6;
/// Where novelty stands among the signs.
const NOVELTY: usize = 2;

/// What was known of a sample when it was asked. Inputs are cut to sixteenths.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Note {
    lead: [i8; EVIDENCE],
    signs: [i8; SIGNS],
    wear: [u8; 2],
}

/// A class with a neighbour, or with a claim from the past.
struct Candidate {
    label: Label,
    /// The log of the nearest point's squared distance over that of the nearest of this class.
    nearness: Log2Q8,
    /// In units of 2⁻¹⁶.
    votes: u32,
}

/// Each voter's class, the last answer and the last guess.
type Ballot = heapless::Vec<Candidate, { VOTERS + 2 }>;

/// A candidate with its score. It is scored on `inputs` and on the claims that it has.
#[derive(Clone, Copy)]
struct Standing {
    score: Log2Q8,
    inputs: [Log2Q8; 2],
    label: Option<Label>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Judge {
    pub(super) past: Past,
    choice: [Weight; EVIDENCE],
    risk: [Weight; SIGNS],
    /// The latest sample's evidence for the guess, less that for the runner-up.
    lead: [i16; EVIDENCE],
    /// Its signs of risk.
    signs: [i16; SIGNS],
    padding: u16,
}

impl Judge {
    pub(super) fn new() -> Self {
        let choice = [FOR_NEARNESS, FOR_VOTES, FOR_UNBROKEN, FOR_RECENT, FOR_HELD];
        let risk = [RISK_BASE, RISK_RIVALS, RISK_NOVELTY, RISK_STEADY, RISK_SILENCE, RISK_BROKEN];
        Self {
            past: Past::new(),
            choice: choice.map(|value| Weight::new(value, CHOICE_INERTIA)),
            risk: risk.map(|value| Weight::new(value, RISK_INERTIA)),
            ..Self::zeroed()
        }
    }

    /// `step` is the squared distance from the sample before.
    #[inline(never)]
    pub(super) fn decide(
        &mut self,
        near: &Neighbours,
        step: u32,
        store: &Store<'_>,
    ) -> Option<Guess> {
        let nearest = fixed::log2(near.as_slice().first()?.distance);
        let outlook = self.past.advance(fixed::log2(near.blurred(step)), nearest);
        let mut ballot = Ballot::new();
        for neighbour in near.as_slice() {
            let mark = store.mark(neighbour.index());
            let nearness = nearest - fixed::log2(neighbour.distance);
            let vote = (scale(nearness, VOTE_FALLOFF) + mark.trust()).min(6 * OCTAVE);
            nominate(&mut ballot, mark.label(), nearness, fixed::exp2(vote));
        }
        let beyond = nearest - fixed::log2(near.bound());
        let (label, rivals) = self.elect(&mut ballot, beyond, &outlook)?;

        let steady = self.past.guessed(label, fixed::sigmoid(-rivals));
        let signs =
            [256, rivals, outlook.novelty, steady / 2, outlook.silence / 2, 256 - outlook.unbroken];
        self.signs = signs.map(|sign| sign as i16);
        let odds = logistic::score(&self.risk, &signs);
        Some(Guess::new(label, Risk::from_log(-fixed::log2_1p(-odds))))
    }

    /// The class with the best score, and the log of the odds of all the others against it.
    /// `beyond` is the nearness of a class with no neighbour.
    fn elect(
        &mut self,
        ballot: &mut Ballot,
        beyond: Log2Q8,
        outlook: &Outlook,
    ) -> Option<(Label, Log2Q8)> {
        let [nearness, votes, unbroken, recent, held] = self.choice;
        let past = [2 * outlook.unbroken, 2 * outlook.recent, 2 * outlook.held];
        let [answer, guess] = self.past.claims();
        let for_answer = logistic::score(&[unbroken, recent], &[past[0], past[1]]);
        let for_guess = logistic::score(&[held], &[past[2]]);
        if for_answer > LEAST_CLAIM {
            nominate(ballot, answer, beyond, 0);
        }
        if for_guess > LEAST_CLAIM {
            nominate(ballot, guess, beyond, 0);
        }

        // One standing serves for all the classes that nothing speaks for.
        let inputs = [beyond, VOTE_PRIOR];
        let mut second =
            Standing { score: logistic::score(&[nearness, votes], &inputs), inputs, label: None };
        let mut best = second;
        let mut rivals = second.score;
        for candidate in &*ballot {
            let inputs = [candidate.nearness, fixed::log2_q16(candidate.votes)];
            let mut score = logistic::score(&[nearness, votes], &inputs);
            score += if candidate.label == answer { for_answer } else { 0 };
            score += if candidate.label == guess { for_guess } else { 0 };
            let mut loser = Standing { score, inputs, label: Some(candidate.label) };
            if best.label.is_none() {
                best = loser;
                continue;
            }
            if score > best.score {
                core::mem::swap(&mut best, &mut loser);
            }
            rivals += fixed::log2_1p(loser.score - rivals);
            if loser.score > second.score {
                second = loser;
            }
        }
        let edge =
            |claim| i32::from(best.label == Some(claim)) - i32::from(second.label == Some(claim));
        let (answered, guessed) = (edge(answer), edge(guess));
        let ([a, b], [c, d]) = (best.inputs, second.inputs);
        self.lead = [a - c, b - d, answered * past[0], answered * past[1], guessed * past[2]]
            .map(|x| x as i16);
        Some((best.label?, (rivals - best.score).clamp(-10 * OCTAVE, 4 * OCTAVE)))
    }

    pub(super) fn note(&self) -> Note {
        let cut = |input: i16| ((i32::from(input) + 8) >> 4).clamp(-128, 127) as i8;
        let wear = self.past.wear().to_le_bytes();
        Note { lead: self.lead.map(cut), signs: self.signs.map(cut), wear }
    }

    /// Learns from the answer to a question. Gives how novel its sample was.
    pub(super) fn learn(&mut self, lesson: &Lesson<'_>) -> Log2Q8 {
        let (Some(age), Ok(note)) = (lesson.age, bytemuck::try_from_bytes::<Note>(lesson.note))
        else {
            return 0;
        };
        if let Some(guess) = lesson.guess {
            let right = guess == lesson.label;
            logistic::learn(&mut self.choice, &note.lead, right, CHOICE_PACE);
            logistic::learn(&mut self.risk, &note.signs, !right, RISK_PACE);
        }
        self.past.answered(lesson.label, age, u16::from_le_bytes(note.wear));
        Log2Q8::from(note.signs[NOVELTY]) << 4
    }
}

/// Adds votes for a class. The first to do so sets its nearness.
fn nominate(ballot: &mut Ballot, label: Label, nearness: Log2Q8, votes: u32) {
    match ballot.iter_mut().find(|candidate| candidate.label == label) {
        Some(candidate) => candidate.votes += votes,
        // There is room for every caller.
        None => {
            drop(ballot.push(Candidate { label, nearness, votes: votes + fixed::exp2(VOTE_PRIOR) }))
        }
    }
}
