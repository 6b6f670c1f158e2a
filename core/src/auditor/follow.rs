//! Which open question a sample could follow, and the risk that their answers would differ.
//!
//! An online logistic regression scores each open question. It learns from every asked sample and
//! the question that it would have followed. The promise needs only that a parent is open.

use bytemuck::{Pod, Zeroable};

use super::advisor::Advisor;
use crate::{
    Label,
    fitted::fitted,
    fixed::{self, Log2Q8, OCTAVE},
    pending::PendingQuestions,
    predictor::{
        Risk,
        logistic::{self, Weight},
        temporal::TemporalState,
    },
};

const INPUTS: usize = 9;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FollowModel {
    temporal: TemporalState,
    weights: [Weight; INPUTS],
}

impl FollowModel {
    pub(super) fn new() -> Self {
        let weights = [
            fitted!(FOLLOW_BIAS),
            fitted!(FOLLOW_OVER_NEAREST),
            fitted!(FOLLOW_OVER_STEP),
            fitted!(FOLLOW_AGE),
            fitted!(FOLLOW_CLASS_CHANGE),
            fitted!(FOLLOW_OTHER_GUESS),
            fitted!(FOLLOW_RISK_NOW),
            fitted!(FOLLOW_RISK_THEN),
            fitted!(FOLLOW_CONFIDENT_CHANGE),
        ];
        Self {
            temporal: TemporalState::new(),
            weights: weights.map(|it| Weight::new(it, fitted!(FOLLOW_INITIAL_ACCUMULATOR))),
        }
    }
}

/// What the model keeps with each open question.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FollowRecord {
    cumulative_hazard: u16,
    /// The log of the risk of the predictor's guess, in eighths.
    log_risk: i8,
    /// The inputs for the question's own [`Parent`], in sixteenths.
    inputs: [i8; INPUTS],
}

/// The open question whose answer is likeliest to be the present sample's too.
#[derive(Clone, Copy)]
pub(super) struct Parent {
    pub(super) slot: usize,
    /// The log of the odds that the answers differ.
    odds: Log2Q8,
    inputs: [Log2Q8; INPUTS],
}

impl Parent {
    pub(super) fn risk(&self) -> Risk {
        Risk::from_log(-fixed::log2_1p(-self.odds))
    }

    /// Whether following is safer than a guess with this risk.
    pub(super) fn beats(&self, risk: Risk) -> bool {
        self.risk().log() + fitted!(FOLLOW_MARGIN) < risk.log()
    }
}

pub(super) struct FollowScorer<'a> {
    pub(super) model: &'a mut FollowModel,
    /// The sample before the present one.
    pub(super) previous: &'a mut [u8],
    /// One for each ticket.
    pub(super) records: &'a mut [FollowRecord],
}

impl FollowScorer<'_> {
    /// Moves on to `point`, which has just been predicted.
    pub(super) fn advance(&mut self, point: &[u8], advisor: &dyn Advisor) {
        let step = fixed::log2(advisor.squared_distance(point, self.previous));
        self.model.temporal.advance(step, step);
        self.previous.iter_mut().zip(point).for_each(|(previous, &x)| *previous = x);
    }

    /// Takes one distance for each open question.
    pub(super) fn best_parent(
        &self,
        point: &[u8],
        (guess, risk): (Option<Label>, Risk),
        pending: &PendingQuestions<'_>,
        advisor: &dyn Advisor,
    ) -> Option<Parent> {
        let FollowModel { temporal, weights } = &*self.model;
        let usual_step = temporal.usual_step();
        let nearest = advisor.nearest_squared_distance().map_or(usual_step, fixed::log2);
        let score = |(slot, record): (usize, &FollowRecord)| {
            let asked = pending.open_question(slot)?.asked;
            let distance = fixed::log2(advisor.squared_distance(point, asked.point));
            let hazard = temporal.cumulative_hazard().wrapping_sub(record.cumulative_hazard);
            let is_other = Log2Q8::from(asked.guess != guess);
            let inputs = [
                OCTAVE,
                (distance - nearest) / 2,
                (distance - usual_step) / 2,
                fixed::log2(pending.age(asked.sample).saturating_add(1)) / 4,
                2 * (OCTAVE - fixed::chance(-Log2Q8::from(hazard))),
                2 * OCTAVE * is_other,
                risk.log() / 4,
                Log2Q8::from(record.log_risk) * (OCTAVE / 8) / 4,
                -risk.log() / 2 * is_other,
            ]
            .map(|input| input.clamp(-7 * OCTAVE, 7 * OCTAVE));
            Some(Parent { slot, odds: logistic::score(weights, &inputs), inputs })
        };
        self.records.iter().enumerate().filter_map(score).min_by_key(|parent| parent.odds)
    }

    /// Learns whether the answer for `slot` differed from its parent's.
    pub(super) fn learn(&mut self, slot: usize, differed: bool) {
        if let Some(FollowRecord { inputs, .. }) = self.records.get(slot) {
            logistic::learn(
                &mut self.model.weights,
                inputs,
                differed,
                fitted!(FOLLOW_LEARNING_RATE),
            );
        }
    }

    /// The present sample, whose guess has this `risk`, is being asked in `slot`.
    pub(super) fn record(&mut self, slot: usize, risk: Risk, parent: Option<&Parent>) {
        if let Some(record) = self.records.get_mut(slot) {
            *record = FollowRecord {
                cumulative_hazard: self.model.temporal.cumulative_hazard(),
                log_risk: (risk.log() / (OCTAVE / 8)) as i8,
                inputs: parent.map_or([0; _], |it| it.inputs.map(logistic::to_sixteenths)),
            };
        }
    }
}

#[cfg(test)]
impl FollowModel {
    /// A model that trusts any open question.
    pub(super) fn overconfident() -> Self {
        let mut model = Self::zeroed();
        model.weights[0] = Weight::new(-8 * OCTAVE, OCTAVE);
        model
    }
}
