//! A labeler's settings.

use askless_core::{
    AnswerRate, Budget, ConfigError, Delta, Epsilon, Label, Method, Promise, Protection,
    Protections, Settings,
};

use crate::{
    pointer::{self, Growable},
    status::Refusal,
};

/// A memory of nearest neighbours, audited. It asks least.
pub const ASKLESS_METHOD_NEAREST: u8 = 0;
/// A dyadic tree, audited. It computes least.
pub const ASKLESS_METHOD_DYADIC: u8 = 1;
/// PLAL as published. Its bound holds only if samples come in random order.
pub const ASKLESS_METHOD_PLAL: u8 = 2;

/// With probability 1 - delta, at most a share epsilon of the labels are wrong, at every moment.
pub const ASKLESS_PROMISE_SURE: u8 = 0;
/// At most a share epsilon are wrong on average over runs. It asks far less.
pub const ASKLESS_PROMISE_AVERAGE: u8 = 1;

/// A class with a promise of its own: its false and missed cases together are at most epsilon times
/// its labels, or times `horizon` while it has fewer.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct askless_protection {
    /// The class.
    pub label: u8,
    /// Its epsilon, in parts per billion.
    pub epsilon_ppb: u32,
    /// Its horizon. The command's default is 100.
    pub horizon: u32,
}

/// A labeler's settings. `ASKLESS_SETTINGS_INIT` has the defaults.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct askless_settings {
    /// The size of this structure.
    pub size: u32,
    /// One of `ASKLESS_METHOD_*`. An auditor ignores it, and `memory` and `adapt_weights` too.
    pub method: u8,
    /// One of `ASKLESS_PROMISE_*`.
    pub promise: u8,
    /// How many questions can be open at once.
    pub tickets: u16,
    /// The share of labels that may be wrong, in parts per billion: see `ASKLESS_PPB`.
    pub epsilon_ppb: u32,
    /// The chance that the sure promise fails.
    pub delta_ppb: u32,
    /// The least chance that a question is answered. With 0, an unanswered audit counts as wrong.
    pub answer_rate_ppb: u32,
    /// The bytes of the labeler's own state, which set how much it can learn.
    pub memory: u32,
    /// How many more samples may pass before a question expires.
    pub patience: u32,
    /// N, if epsilon times N labels may be wrong while there are fewer than N; or 0.
    pub horizon: u32,
    /// At most so many questions for each `budget_samples`. With both 0 there is no limit.
    pub budget_questions: u32,
    /// See `budget_questions`.
    pub budget_samples: u32,
    /// Nonzero if `nearest` learns a weight for each feature.
    pub adapt_weights: u8,
    /// Nonzero if a sample may take an open question's answer, under audit.
    pub follow: u8,
    /// Nonzero if one question is open at a time, and the samples that pass meanwhile join it.
    pub join: u8,
    /// The length of `protect`, which is at most 4.
    pub protect_count: u8,
    /// The protected classes.
    pub protect: *const askless_protection,
}

// SAFETY: it starts with its size, and has only integers and pointers.
unsafe impl Growable for askless_settings {}

impl askless_settings {
    pub(crate) fn has_budget(&self) -> bool {
        self.budget_questions | self.budget_samples != 0
    }
}

/// Sets all but the budget and the protected classes.
#[inline(always)]
pub(crate) fn read(from: &askless_settings, to: &mut Settings) -> Result<(), ConfigError> {
    const UNKNOWN: ConfigError = ConfigError::Invalid("there is no such method or promise");
    let methods = [Method::Nearest, Method::Dyadic, Method::Plal];
    to.method = *methods.get(usize::from(from.method)).ok_or(UNKNOWN)?;
    to.promise =
        *[Promise::Sure, Promise::Average].get(usize::from(from.promise)).ok_or(UNKNOWN)?;
    to.epsilon = Epsilon::from_ppb(from.epsilon_ppb)?;
    to.delta = Delta::from_ppb(from.delta_ppb)?;
    if from.answer_rate_ppb != 0 {
        to.answer_rate = Some(AnswerRate::from_ppb(from.answer_rate_ppb)?);
    }
    (to.memory, to.tickets, to.patience) = (from.memory, from.tickets, from.patience);
    (to.adapt_weights, to.horizon) = (from.adapt_weights != 0, from.horizon);
    (to.follow, to.join) = (from.follow != 0, from.join != 0);
    Ok(())
}

/// Sets those two.
pub(crate) unsafe fn read_extras(
    from: &askless_settings,
    to: &mut Settings,
) -> Result<(), Refusal> {
    if from.has_budget() {
        to.budget = Some(Budget::new(from.budget_questions, from.budget_samples)?);
    }
    to.protect = Protections::NONE;
    // SAFETY: the contract is the same.
    for class in unsafe { pointer::optional_array(from.protect, from.protect_count.into())? } {
        let epsilon = Epsilon::from_ppb(class.epsilon_ppb)?;
        let mut protection = Protection::new(Label::new(class.label), epsilon);
        protection.horizon = class.horizon;
        to.protect = to.protect.with(protection)?;
    }
    Ok(())
}
