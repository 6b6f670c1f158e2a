//! What an [`Auditor`](crate::Auditor) audits: anything that guesses a label and says how unsure it is.

mod dyadic;
pub(crate) mod logistic;
mod nearest;
pub(crate) mod temporal;

pub use dyadic::Dyadic;
pub use nearest::Nearest;

use crate::{
    ConfigError, Label, Settings,
    arena::Arena,
    auditor::{Advisor, Rules},
    code::KernelCode,
    fixed::{self, Log2Q8, OCTAVE},
    kernel::Kernels,
};

/// A classifier that may learn from answers.
///
/// Nothing that it does can break the promise. Good guesses with calibrated risks only save questions.
///
/// ```
/// use askless_core::{Label, predictor::{Guess, Predictor, Risk}};
///
/// struct Threshold;
///
/// impl Predictor for Threshold {
///     fn predict(&mut self, point: &[u8]) -> Option<Guess> {
///         let x = *point.first()?;
///         let risk = Risk::from_counts(1, 2 + u32::from(x.abs_diff(128)).pow(2));
///         Some(Guess::new(Label::new(u8::from(x >= 128)), risk))
///     }
/// }
/// ```
pub trait Predictor {
    /// How many bytes to keep with each open question, for [`write_note`](Self::write_note).
    const NOTE_BYTES: u8 = 0;

    /// Guesses the label of the stream's next sample. Without a guess, the sample is asked.
    fn predict(&mut self, point: &[u8]) -> Option<Guess>;

    /// The sample just predicted is being asked. What is written here comes back in its [`Lesson`].
    fn write_note(&self, note: &mut [u8]) {
        let _ = note;
    }

    /// How unlike `other` is to `point`, the sample just predicted, in any unit that stays the same.
    /// It helps to choose the question to [follow](crate::Settings::follow). The default is Euclidean.
    fn squared_distance(&self, point: &[u8], other: &[u8]) -> u32 {
        // The one keeps the ratios of tiny distances finite.
        let terms = point.iter().zip(other).map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2) + 1);
        terms.fold(0, u32::saturating_add)
    }

    /// The same from the sample just predicted to the nearest one whose label is known, if the
    /// predictor keeps any.
    fn nearest_squared_distance(&self) -> Option<u32> {
        None
    }

    /// The chance that the sample just predicted is of a [protected](crate::Settings::protect)
    /// `class`, which is not that of its `guess`. The default is the guess's whole risk.
    fn risk_of_class(&self, guess: Guess, class: Label) -> Risk {
        let _ = class;
        guess.risk
    }

    /// Takes a true label. Answers may come late and out of order.
    fn learn(&mut self, lesson: &Lesson<'_>) {
        let _ = lesson;
    }
}

/// A predictor of this crate.
pub(crate) trait BuiltIn<'m>: Predictor + Sized {
    /// It has what is left of the `arena` after the auditor's `used_bytes`, and uses no kernel yet.
    fn new(
        settings: &Settings,
        kernels: Kernels<'m>,
        used_bytes: usize,
        arena: &mut Arena<'m>,
    ) -> Result<Self, ConfigError>;

    fn use_first_kernel(&mut self, code: &KernelCode) -> Result<(), ConfigError>;

    fn advisor(&self, _: &Rules) -> &dyn Advisor {
        self
    }
}

/// A label and the chance that it is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Guess {
    /// The likeliest class.
    pub label: Label,
    /// The chance that the oracle would say otherwise.
    pub risk: Risk,
}

impl Guess {
    /// A guess of `label`.
    pub const fn new(label: Label, risk: Risk) -> Self {
        Self { label, risk }
    }
}

/// The estimated chance that a guess is wrong (ρ), from 2⁻¹⁶ to 1, held as a logarithm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Risk(i16);

impl Risk {
    /// The risk of having no guess.
    pub(crate) const CERTAIN: Self = Self(0);

    /// The risk nearest to `chance`. NaN counts as 1.
    pub fn new(chance: f32) -> Self {
        let chance = if chance < 1.0 { chance } else { 1.0 };
        Self::from_log(fixed::log2_q16((chance * fixed::ONE as f32) as u32))
    }

    /// `misses` out of `total`, without floating point.
    pub fn from_counts(misses: u32, total: u32) -> Self {
        match (misses, total) {
            (0, 1..) => Self::from_log(Log2Q8::MIN),
            _ => Self::from_log(fixed::log2(misses) - fixed::log2(total)),
        }
    }

    pub(crate) fn from_log(log: Log2Q8) -> Self {
        Self(log.clamp(-16 * OCTAVE, 0) as i16)
    }

    pub(crate) fn log(self) -> Log2Q8 {
        self.0.into()
    }
}

/// A sample with its true label.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Lesson<'a> {
    /// The sample.
    pub point: &'a [u8],
    /// Its label.
    pub label: Label,
    /// What was guessed when it was asked.
    pub guess: Option<Label>,
    /// How many samples have been predicted since, or `None` if the label was given unasked.
    pub age: Option<u32>,
    /// How many of those [joined](crate::Settings::join) its question, and so have its label too.
    pub joined: u32,
    /// What [`Predictor::write_note`] wrote. Empty if the label was given unasked.
    pub note: &'a [u8],
}
