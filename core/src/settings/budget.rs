//! A limit on questions.

use crate::ConfigError;

/// Q questions for each N samples: any t samples in a row see at most Q + tQ/N questions.
///
/// ```
/// use askless_core::{Budget, Settings};
///
/// // Twenty questions an hour, at one sample a second.
/// let mut settings = Settings::new(6);
/// settings.budget = Some(Budget::new(20, 3600)?);
/// # Ok::<(), askless_core::ConfigError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "[u32; 2]", into = "[u32; 2]")
)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Budget {
    questions: u32,
    samples: u32,
}

impl Budget {
    /// Checks that there are from one question to one for each sample.
    pub const fn new(questions: u32, samples: u32) -> Result<Self, ConfigError> {
        if 0 < questions && questions <= samples {
            Ok(Self { questions, samples })
        } else {
            Err(ConfigError::Invalid("a budget must have from one question to one for each sample"))
        }
    }

    /// Q, which is also the most questions that can be saved up.
    pub const fn questions(self) -> u32 {
        self.questions
    }

    /// N.
    pub const fn samples(self) -> u32 {
        self.samples
    }
}

impl TryFrom<[u32; 2]> for Budget {
    type Error = ConfigError;

    fn try_from([questions, samples]: [u32; 2]) -> Result<Self, ConfigError> {
        Self::new(questions, samples)
    }
}

impl From<Budget> for [u32; 2] {
    fn from(budget: Budget) -> Self {
        [budget.questions, budget.samples]
    }
}
