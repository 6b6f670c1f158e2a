//! What defines a labeler.

mod budget;
mod protect;
#[cfg_attr(not(feature = "wire"), allow(dead_code, unreachable_pub, reason = "images read them"))]
pub mod tagged;
mod values;

pub use budget::Budget;
pub use protect::{Protection, Protections};

use self::tagged::{Tagged, Value};
#[cfg(feature = "serde")]
use self::values::later;
use crate::{
    AnswerRate, ConfigError, Delta, Epsilon, MAX_FEATURES,
    arena::WORD,
    auditor,
    kernel::Kernels,
    predictor::{Nearest, Predictor},
    snapshot::checksum,
};

/// How labels are inferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Method {
    /// A memory of nearest neighbours, audited. It asks least.
    Nearest,
    /// A dyadic tree, audited. It computes least, and suits a handful of features.
    Dyadic,
    /// PLAL as published. Its bound holds only if samples come in random order.
    Plal,
}

/// What an auditor promises of the W wrong labels among the n given so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Promise {
    /// With probability 1 − δ, W ≤ εn at every moment, for ever.
    Sure,
    /// E\[W\] ≤ ε E\[n\] at every moment. One run can exceed ε, and far fewer questions are asked.
    Average,
}

/// A labeler's settings. Start from [`Settings::new`] and change what you need.
///
/// ```
/// use askless_core::{Promise, Settings};
///
/// const SETTINGS: Settings = {
///     let mut settings = Settings::new(6);
///     settings.promise = Promise::Average;
///     settings.memory = 4096;
///     settings
/// };
/// let memory = [0u64; SETTINGS.words()];
/// assert!(size_of_val(&memory) < 4096);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Settings {
    /// The number of coordinates in a point, from 1 to [`MAX_FEATURES`].
    pub features: u16,
    /// How labels are inferred. The default is [`Method::Nearest`].
    pub method: Method,
    /// The auditor's promise, which PLAL ignores. The default is [`Promise::Sure`].
    pub promise: Promise,
    /// The share of labels that may be wrong. The default is 0.05.
    pub epsilon: Epsilon,
    /// The chance that [`Promise::Sure`], or PLAL's bound, fails. The default is 0.05.
    pub delta: Delta,
    /// Without a rate, which is the default, an audit that gets no answer counts as a catch.
    pub answer_rate: Option<AnswerRate>,
    /// Bytes for all of the labeler's state: the value itself and the memory lent to it.
    /// The default is 8 KiB.
    pub memory: u32,
    /// How many questions can be open at once. Each holds its point. The default is 4.
    pub tickets: u16,
    /// How many more samples may pass before a question expires. The default is 1,000.
    pub patience: u32,
    /// Whether the nearest-neighbour memory learns a weight for each feature. It does by default.
    pub adapt_weights: bool,
    /// The number N of labels that you will record at least, or 0, the default. The promise becomes
    /// W ≤ ε max(n, N), which takes far fewer questions. If you stop early, more than a share ε may
    /// be wrong.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "later::is_default", with = "later")
    )]
    pub horizon: u32,
    /// Whether a sample may take an open question's answer, under audit, as
    /// [`Action::Follow`](crate::Action::Follow). It saves questions when answers come late.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "later::is_default", with = "later")
    )]
    pub follow: bool,
    /// Whether one question is open at a time, whatever `tickets` says, and the samples that pass
    /// meanwhile join it, as [`Action::Join`](crate::Action::Join). It suits a person.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "later::is_default", with = "later")
    )]
    pub join: bool,
    /// A limit on questions. When it binds, samples are left unlabeled and the promise stays.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "later::is_default", with = "later")
    )]
    pub budget: Option<Budget>,
    /// The classes that have a promise of their own. A class rarer than ε needs one, or it may be
    /// missed altogether.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "later::is_default", with = "later")
    )]
    pub protect: Protections,
}

/// The part of [`Settings::memory`] that is set aside for the labeler's own value. It is the same
/// on every target, so that capacities are too.
pub(crate) const HEADER_BYTES: usize = 448;

impl Settings {
    /// The defaults for points of `features` coordinates.
    pub const fn new(features: u16) -> Self {
        Self {
            features,
            method: Method::Nearest,
            promise: Promise::Sure,
            epsilon: Epsilon::DEFAULT,
            delta: Delta::DEFAULT,
            answer_rate: None,
            memory: 8192,
            tickets: 4,
            patience: 1000,
            adapt_weights: true,
            horizon: 0,
            follow: false,
            join: false,
            budget: None,
            protect: Protections::NONE,
        }
    }

    /// The length of the `[u64]` to lend to a labeler with these settings.
    pub const fn words(&self) -> usize {
        (self.memory as usize).saturating_sub(HEADER_BYTES) / WORD
    }

    /// The most bytes of [`memory`](Self::memory) that each of the [`tickets`](Self::tickets) takes.
    pub const fn ticket_bytes(&self) -> u32 {
        auditor::ticket_bytes(self, Nearest::NOTE_BYTES) as u32
    }

    /// How many questions can be open at once.
    pub(crate) const fn usable_tickets(&self) -> u16 {
        if self.join { 1 } else { self.tickets }
    }

    /// Whether any of the settings from `horizon` on is in use.
    #[inline(always)]
    #[doc(hidden)]
    pub const fn has_extras(&self) -> bool {
        self.horizon != 0
            || self.follow
            || self.join
            || self.budget.is_some()
            || !self.protect.is_empty()
    }

    /// Checks the settings against each other, as making a labeler does. That also checks `memory`.
    #[inline(always)] // Constant settings then leave none of these texts in a firmware.
    pub const fn check(&self) -> Result<(), ConfigError> {
        if let Err(error) = self.check_plain() {
            Err(error)
        } else if matches!(self.method, Method::Plal) && self.has_extras() {
            Err(ConfigError::Invalid(
                "plal has no auditor, so it takes no horizon, follow, join, budget or protect",
            ))
        } else if self.join && self.follow {
            Err(ConfigError::Invalid(
                "join excludes follow: while a question is open every sample joins it, and none is left to follow",
            ))
        } else if self.join && self.answer_rate.is_some() {
            Err(ConfigError::Invalid(
                "join excludes an answer rate: whether a joined question is answered depends on the labels",
            ))
        } else {
            Ok(())
        }
    }

    /// The part of that check that settings without extras need.
    #[inline(always)]
    pub(crate) const fn check_plain(&self) -> Result<(), ConfigError> {
        if self.features == 0 || self.features as usize > MAX_FEATURES {
            Err(ConfigError::Invalid("there must be from 1 to 256 features"))
        } else if self.tickets == 0 {
            Err(ConfigError::Invalid("there must be at least one ticket"))
        } else {
            Ok(())
        }
    }

    pub(crate) const fn check_kernels(&self, kernels: &Kernels<'_>) -> Result<(), ConfigError> {
        if kernels.is_empty() || kernels.features() == self.features as usize {
            Ok(())
        } else {
            Err(ConfigError::Invalid("the kernels are for another number of features"))
        }
    }

    /// The bytes left for pools after `fixed` more are spent, if that is `least` or more.
    pub(crate) const fn room(&self, fixed: usize, least: usize) -> Result<usize, ConfigError> {
        let lent = self.words() * WORD;
        if fixed + least <= lent {
            Ok(lent - fixed)
        } else {
            let needed = HEADER_BYTES + (fixed + least).next_multiple_of(WORD);
            Err(ConfigError::Memory { needed, available: self.memory as usize })
        }
    }

    /// Tells apart settings whose saved states must not be mixed up. It covers those of the first
    /// release; later ones [extend](Tagged::extend_fingerprint) it only when they are in use.
    #[inline(always)]
    pub(crate) fn plain_fingerprint(&self) -> u32 {
        let fields = [
            self.features.into(),
            self.method as u32,
            self.promise as u32,
            self.epsilon.ppb(),
            self.delta.ppb(),
            self.answer_rate.map_or(0, AnswerRate::ppb),
            self.memory,
            self.tickets.into(),
            self.patience,
            self.adapt_weights.into(),
        ];
        checksum(&[bytemuck::bytes_of(&fields)])
    }
}

impl Tagged for Settings {
    /// Every field after `adapt_weights` is listed here, and in `has_extras`.
    fn tagged(&mut self, visit: &mut impl FnMut(u8, &'static str, &mut dyn Value)) {
        visit(0, "horizon", &mut self.horizon);
        visit(1, "follow", &mut self.follow);
        visit(2, "join", &mut self.join);
        visit(3, "budget", &mut self.budget);
        visit(4, "protect", &mut self.protect);
    }
}
