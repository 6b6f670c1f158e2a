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
        temporal::TemporalState,
    },
};

const CLASS_INPUTS: usize = 5;
const RISK_INPUTS: usize = 6;
/// The index of novelty among the risk model's inputs.
const NOVELTY: usize = 2;
/// The index of its running mean, which is kept nowhere else.
const RECENT_NOVELTY: usize = 4;

/// Both models' inputs when a sample was asked, rounded to sixteenths, to learn from its answer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Note {
    class_inputs: [i8; CLASS_INPUTS],
    risk_inputs: [i8; RISK_INPUTS],
    cumulative_hazard: [u8; 2],
}

/// A class that has a neighbour, or is that of the last answer.
struct Candidate {
    label: Label,
    /// The log of the nearest point's squared distance over that of the nearest of this class.
    nearness: Log2Q8,
    /// In units of 2⁻¹⁶.
    votes: u32,
}

/// Each neighbour's class, and the last answer.
type Candidates = heapless::Vec<Candidate, { MAX_NEIGHBOURS + 1 }>;

/// A candidate with its score. The temporal features add to the score that `inputs` give.
#[derive(Clone, Copy)]
struct Scored {
    score: Log2Q8,
    inputs: [Log2Q8; 2],
    label: Option<Label>,
}

/// The class with the best score.
struct Choice {
    label: Label,
    /// The log of the odds of all the others against it.
    log_odds_wrong: Log2Q8,
    /// The log of the odds that the neighbours alone give against the last answer. If that class is
    /// not among the best two, it is a lower bound.
    against_answer: Log2Q8,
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
    /// The index of the stored point that the last answer made or moved, which stands for its sample.
    pub(super) answered_point: u16,
}

impl VoteModel {
    pub(super) fn new() -> Self {
        let class_weights = [
            fitted!(CLASS_NEARNESS),
            fitted!(CLASS_VOTES),
            fitted!(CLASS_LAST_ANSWER),
            fitted!(CLASS_RECENCY),
            fitted!(CLASS_WITHIN_NOISE),
        ];
        let risk = [
            fitted!(RISK_BIAS),
            fitted!(RISK_OTHER_CLASSES),
            fitted!(RISK_NOVELTY),
            fitted!(RISK_DOUBT),
            fitted!(RISK_RECENT_NOVELTY),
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

    /// Returns the weights of the last answer's inputs and of the running means to their initial values.
    pub(super) fn restart_temporal_weights(&mut self) {
        let Self { class_weights: [.., a, b, c], risk_weights: [.., doubt, novelty, _], .. } =
            Self::new();
        let ([nearness, votes, ..], [bias, odds, own, .., change]) =
            (self.class_weights, self.risk_weights);
        self.class_weights = [nearness, votes, a, b, c];
        self.risk_weights = [bias, odds, own, doubt, novelty, change];
        self.risk_inputs[RECENT_NOVELTY] = 0;
    }

    /// Takes the squared distances from the sample before, and from the last answered point.
    pub(super) fn predict(
        &mut self,
        near: &Neighbours,
        [step, from_answer]: [u32; 2],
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
        let from_answer = fixed::log2(near.smoothed(from_answer));
        let answer_inputs = self.temporal.answer_inputs(&features, from_answer);
        let choice = self.best_class(&mut candidates, beyond, answer_inputs)?;

        let wrong = fixed::sigmoid(choice.log_odds_wrong);
        let doubt = self.temporal.record_guess(choice.against_answer, wrong);
        let recent_novelty = Log2Q8::from(self.risk_inputs[RECENT_NOVELTY]);
        let risk_inputs = [
            256,
            choice.log_odds_wrong,
            features.novelty,
            doubt / 2,
            recent_novelty
                + scale(features.novelty - recent_novelty, fitted!(TEMPORAL_NOVELTY_RATE)),
            256 - features.same_class,
        ];
        self.risk_inputs = risk_inputs.map(|input| input as i16);
        let odds = logistic::score(&self.risk_weights, &risk_inputs);
        Some(Guess::new(choice.label, Risk::from_log(-fixed::log2_1p(-odds))))
    }

    /// `beyond` is the nearness of a class with no neighbour. `answer_inputs` count for the last
    /// answer's class alone.
    fn best_class(
        &mut self,
        candidates: &mut Candidates,
        beyond: Log2Q8,
        answer_inputs: [i32; 3],
    ) -> Option<Choice> {
        let [nearness, votes, answer_weights @ ..] = self.class_weights;
        let answer = self.temporal.last_answer();
        let for_answer = logistic::score(&answer_weights, &answer_inputs);
        if for_answer > fitted!(CLASS_MIN_TEMPORAL_SCORE) {
            add_votes(candidates, answer, beyond, 0);
        }

        // One score stands for all the classes that are not candidates.
        let inputs = [beyond, fitted!(VOTE_PRIOR)];
        let score = logistic::score(&[nearness, votes], &inputs) + fitted!(CLASS_OTHERS);
        let mut second = Scored { score, inputs, label: None };
        let mut best = second;
        let mut log_odds_wrong = second.score;
        for candidate in &*candidates {
            let inputs = [candidate.nearness, fixed::log2_q16(candidate.votes)];
            let mut score = logistic::score(&[nearness, votes], &inputs);
            score += if candidate.label == answer { for_answer } else { 0 };
            let mut other = Scored { score, inputs, label: Some(candidate.label) };
            if best.label.is_none() {
                best = other;
                continue;
            }
            if score > best.score {
                (best, other) = (other, best);
            }
            log_odds_wrong += fixed::log2_1p(other.score - log_odds_wrong);
            if other.score > second.score {
                second = other;
            }
        }
        let answered =
            i32::from(best.label == Some(answer)) - i32::from(second.label == Some(answer));
        let ([a, b], [c, d], [x, y, z]) = (best.inputs, second.inputs, answer_inputs);
        self.class_inputs =
            [a - c, b - d, answered * x, answered * y, answered * z].map(|x| x as i16);
        Some(Choice {
            label: best.label?,
            log_odds_wrong: (log_odds_wrong - best.score).clamp(-10 * OCTAVE, 4 * OCTAVE),
            against_answer: for_answer - answered * (best.score - second.score),
        })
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

    /// Learns from the answer to a question. Returns the novelty of its sample, and whether it is
    /// now the last answer.
    pub(super) fn learn(&mut self, lesson: &Lesson<'_>) -> (Log2Q8, bool) {
        let (Some(age), Ok(note)) = (lesson.age, bytemuck::try_from_bytes::<Note>(lesson.note))
        else {
            return (0, false);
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
        let is_latest = self.temporal.record_answer(lesson.label, age, then);
        (Log2Q8::from(note.risk_inputs[NOVELTY]) << 4, is_latest)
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

/// The class with the most votes. Of equals, it is the one with the nearest point.
pub(super) fn winner(near: &Neighbours, store: &Store<'_>) -> Option<Label> {
    let nearest = fixed::log2(near.as_slice().first()?.distance);
    let ballots = || near.as_slice().iter().map(|neighbour| vote(neighbour, nearest, store));
    let total = |&label: &Label| {
        ballots().filter(|it| it.label == label).fold(0, |sum, it| it.votes.saturating_add(sum))
    };
    ballots().rev().map(|it| it.label).max_by_key(total)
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
        // The capacity covers every neighbour and the last answer.
        None => drop(candidates.push(Candidate {
            label,
            nearness,
            votes: votes + fixed::exp2(fitted!(VOTE_PRIOR)),
        })),
    }
}
