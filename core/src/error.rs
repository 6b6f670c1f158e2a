//! What can go wrong. No error changes any state.

/// Why something could not be set up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[repr(u32)] // A tag of one byte would be moved byte by byte wherever this is passed on.
pub enum ConfigError {
    /// The memory given is too small.
    #[error("needs {needed} bytes, has {available}")]
    Memory {
        /// The least that would do, in bytes.
        needed: usize,
        /// What was given, in bytes.
        available: usize,
    },
    /// A setting is out of range; the text says which, and its range.
    #[error("{0}")]
    Invalid(&'static str),
    /// A stored profile has a setting of a later release, with this tag.
    #[error("the profile has a setting (tag {0}) that is newer than this release")]
    UnknownSetting(u8),
}

impl ConfigError {
    pub(crate) const NO_SUCH_KERNEL: Self = Self::Invalid("there is no kernel with that index");
}

/// Why a sample was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum InputError {
    /// The sample has the wrong number of values.
    #[error("expected {expected} values, got {found}")]
    Width {
        /// The number of values in a sample.
        expected: usize,
        /// The number given.
        found: usize,
    },
    /// A value is NaN or infinite.
    #[error("value {index} is not a finite number")]
    NotFinite {
        /// The value's position, from 0.
        index: usize,
    },
}

impl InputError {
    pub(crate) fn check_width(expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Width { expected, found }) }
    }

    pub(crate) fn check_finite(values: &[f32]) -> Result<(), Self> {
        // By the exponent alone, which takes a Cortex-M0 half the instructions of `is_finite`.
        match values.iter().position(|value| (value.to_bits() >> 23) as u8 == u8::MAX) {
            Some(index) => Err(Self::NotFinite { index }),
            None => Ok(()),
        }
    }
}
