//! Turns a sample's neighbours and its temporal features into a guess and its risk.
//!
//! One small regression scores the candidate classes, and a second gives the risk of the best.
//! Both learn from the answers, so a stream in time order comes to rely on the last answer and a
//! shuffled one learns to ignore it.

use bytemuck::{Pod, Zeroable};

use super::{
    neighbours::{MAX_NEIGHBOURS, Neighbour, Neighbours},
    store::Store,
};
use crate::{
    Label,
    fitted::fitted,
    fixed::{self, Log2Q8, OCTAVE, scale},
    predictor::{
        Guess, Lesson, Risk,
        logistic::{self, Weight},
        temporal::{TemporalFeatures, TemporalState},
    },
};

const CLASS_INPUTS: usize = 5;
const RISK_INPUTS: usize = 6;
/// The index of novelty among the risk model's inputs.
const NOVELTY: usize = 2;

/// Both models' inputs when a sample was asked, rounded to sixteenths, to learn from its answer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Note {
    class_inputs: [i8; CLASS_INPUTS],
    risk_inputs: [i8; RISK_INPUTS],
    cumulative_hazard: [u8; 2],
}

/// A class that has a neighbour, or is that of the last answer or guess.
struct Candidate {
    label: Label,
    /// The log of the nearest point's squared distance over that of the nearest of this class.
    nearness: Log2Q8,
    /// In units of 2⁻¹⁶.
    votes: u32,
}

/// Each neighbour's class, the last answer and the last guess.
type Candidates = heapless::Vec<Candidate, { MAX_NEIGHBOURS + 2 }>;

/// A candidate with its score. The temporal features add to the score that `inputs` give.
#[derive(Clone, Copy)]
struct Scored {
    score: Log2Q8,
    inputs: [Log2Q8; 2],
    label: Option<Label>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct VoteModel {
    pub(super) temporal: TemporalState,
    class_weights: [Weight; CLASS_INPUTS],
    risk_weights: [Weight; RISK_INPUTS],
    /// The class model's inputs for the latest guess, less those for the runner-up.
    class_inputs: [i16; CLASS_INPUTS],
    /// The risk model's inputs for the latest guess.
    risk_inputs: [i16; RISK_INPUTS],
    padding: u16,
}

impl VoteModel {
    pub(super) fn new() -> Self {
        let class_weights = [
            fitted!(CLASS_NEARNESS),
            fitted!(CLASS_VOTES),
            fitted!(CLASS_LAST_ANSWER),
            fitted!(CLASS_RECENCY),
            fitted!(CLASS_LAST_GUESS),
        ];
        let risk = [
            fitted!(RISK_BIAS),
            fitted!(RISK_OTHER_CLASSES),
            fitted!(RISK_NOVELTY),
            fitted!(RISK_STREAK),
            fitted!(RISK_SINCE_ANSWER),
            fitted!(RISK_CLASS_CHANGE),
        ];
        Self {
            temporal: TemporalState::new(),
            class_weights: class_weights
                .map(|value| Weight::new(value, fitted!(CLASS_INITIAL_ACCUMULATOR))),
            risk_weights: risk.map(|value| Weight::new(value, fitted!(RISK_INITIAL_ACCUMULATOR))),
            ..Self::zeroed()
        }
    }

    /// `step` is the squared distance from the sample before.
    #[inline(never)]
    pub(super) fn predict(
        &mut self,
        near: &Neighbours,
        step: u32,
        store: &Store<'_>,
    ) -> Option<Guess> {
        let nearest = fixed::log2(near.as_slice().first()?.distance);
        let features = self.temporal.advance(fixed::log2(near.smoothed(step)), nearest);
        let mut candidates = Candidates::new();
        for neighbour in near.as_slice() {
            let Candidate { label, nearness, votes } = vote(neighbour, nearest, store);
            add_votes(&mut candidates, label, nearness, votes);
        }
        let beyond = nearest - fixed::log2(near.bound());
        let (label, log_odds_wrong) = self.best_class(&mut candidates, beyond, &features)?;

        let streak = self.temporal.record_guess(label, fixed::sigmoid(-log_odds_wrong));
        let risk_inputs = [
            256,
            log_odds_wrong,
            features.novelty,
            streak / 2,
            features.log_since_answer / 2,
            256 - features.same_class,
        ];
        self.risk_inputs = risk_inputs.map(|input| input as i16);
        let odds = logistic::score(&self.risk_weights, &risk_inputs);
        Some(Guess::new(label, Risk::from_log(-fixed::log2_1p(-odds))))
    }

    /// The class with the best score, and the log of the odds of all the others against it.
    /// `beyond` is the nearness of a class with no neighbour.
    fn best_class(
        &mut self,
        candidates: &mut Candidates,
        beyond: Log2Q8,
        features: &TemporalFeatures,
    ) -> Option<(Label, Log2Q8)> {
        let [nearness, votes, same_class, recency, guess_holds] = self.class_weights;
        let temporal_inputs =
            [2 * features.same_class, 2 * features.recency, 2 * features.guess_holds];
        let [answer, guess] = self.temporal.last_labels();
        let for_answer =
            logistic::score(&[same_class, recency], &[temporal_inputs[0], temporal_inputs[1]]);
        let for_guess = logistic::score(&[guess_holds], &[temporal_inputs[2]]);
        if for_answer > fitted!(CLASS_MIN_TEMPORAL_SCORE) {
            add_votes(candidates, answer, beyond, 0);
        }
        if for_guess > fitted!(CLASS_MIN_TEMPORAL_SCORE) {
            add_votes(candidates, guess, beyond, 0);
        }

        // One score stands for all the classes that are not candidates.
        let inputs = [beyond, fitted!(VOTE_PRIOR)];
        let mut second =
            Scored { score: logistic::score(&[nearness, votes], &inputs), inputs, label: None };
        let mut best = second;
        let mut log_odds_wrong = second.score;
        for candidate in &*candidates {
            let inputs = [candidate.nearness, fixed::log2_q16(candidate.votes)];
            let mut score = logistic::score(&[nearness, votes], &inputs);
            score += if candidate.label == answer { for_answer } else { 0 };
            score += if candidate.label == guess { for_guess } else { 0 };
            let mut other = Scored { score, inputs, label: Some(candidate.label) };
            if best.label.is_none() {
                best = other;
                continue;
            }
            if score > best.score {
                core::mem::swap(&mut best, &mut other);
            }
            log_odds_wrong += fixed::log2_1p(other.score - log_odds_wrong);
            if other.score > second.score {
                second = other;
            }
        }
        let difference =
            |label| i32::from(best.label == Some(label)) - i32::from(second.label == Some(label));
        let (answered, guessed) = (difference(answer), difference(guess));
        let ([a, b], [c, d]) = (best.inputs, second.inputs);
        self.class_inputs = [
            a - c,
            b - d,
            answered * temporal_inputs[0],
            answered * temporal_inputs[1],
            guessed * temporal_inputs[2],
        ]
        .map(|x| x as i16);
        Some((best.label?, (log_odds_wrong - best.score).clamp(-10 * OCTAVE, 4 * OCTAVE)))
    }

    pub(super) fn note(&self) -> Note {
        let round = |input: i16| logistic::to_sixteenths(input.into());
        let cumulative_hazard = self.temporal.cumulative_hazard().to_le_bytes();
        Note {
            class_inputs: self.class_inputs.map(round),
            risk_inputs: self.risk_inputs.map(round),
            cumulative_hazard,
        }
    }

    /// Learns from the answer to a question. Returns the novelty of its sample.
    pub(super) fn learn(&mut self, lesson: &Lesson<'_>) -> Log2Q8 {
        let (Some(age), Ok(note)) = (lesson.age, bytemuck::try_from_bytes::<Note>(lesson.note))
        else {
            return 0;
        };
        if let Some(guess) = lesson.guess {
            let right = guess == lesson.label;
            logistic::learn(
                &mut self.class_weights,
                &note.class_inputs,
                right,
                fitted!(CLASS_LEARNING_RATE),
            );
            logistic::learn(
                &mut self.risk_weights,
                &note.risk_inputs,
                !right,
                fitted!(RISK_LEARNING_RATE),
            );
        }
        // If every sample since has joined the question, the answer is also the latest sample's.
        let (age, then) = match lesson.joined == age {
            true => (0, self.temporal.cumulative_hazard()),
            false => (age, u16::from_le_bytes(note.cumulative_hazard)),
        };
        self.temporal.record_answer(lesson.label, age, then);
        Log2Q8::from(note.risk_inputs[NOVELTY]) << 4
    }
}

/// One neighbour's vote. `nearest` is the log of the nearest one's squared distance.
#[inline(always)]
fn vote(neighbour: &Neighbour, nearest: Log2Q8, store: &Store<'_>) -> Candidate {
    let info = store.info(neighbour.index());
    let nearness = nearest - fixed::log2(neighbour.distance);
    let log_votes = scale(nearness, fitted!(VOTE_DISTANCE_EXPONENT)) + info.log_weight();
    Candidate { label: info.label(), nearness, votes: fixed::exp2(log_votes.min(6 * OCTAVE)) }
}

/// The part of the risk of `guess` that falls on `class`: its share of the votes against the guess.
pub(super) fn risk_of_class(
    near: &Neighbours,
    store: &Store<'_>,
    guess: Guess,
    class: Label,
) -> Risk {
    let nearest = near.as_slice().first().map_or(0, |it| fixed::log2(it.distance));
    let prior = fixed::exp2(fitted!(VOTE_PRIOR));
    let (mut own, mut all) = (prior, prior);
    for Candidate { label, votes, .. } in near.as_slice().iter().map(|it| vote(it, nearest, store))
    {
        own += if label == class { votes } else { 0 };
        all += if label == guess.label { 0 } else { votes };
    }
    Risk::from_log(guess.risk.log() + fixed::log2(own) - fixed::log2(all))
}

/// Adds votes for a class. The first call for a class sets its nearness.
fn add_votes(candidates: &mut Candidates, label: Label, nearness: Log2Q8, votes: u32) {
    match candidates.iter_mut().find(|candidate| candidate.label == label) {
        Some(candidate) => candidate.votes += votes,
        // The capacity covers every neighbour and both temporal classes.
        None => drop(candidates.push(Candidate {
            label,
            nearness,
            votes: votes + fixed::exp2(fitted!(VOTE_PRIOR)),
        })),
    }
}
