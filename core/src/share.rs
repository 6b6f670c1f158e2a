//! The three probabilities that define a promise, each checked once.

use crate::ConfigError;

const BILLION: u32 = 1_000_000_000;

macro_rules! share {
    ($(#[$doc:meta])* $name:ident, $what:literal, $least:literal ..= $most:literal) => {
        $(#[$doc])*
        ///
        /// It is held in parts per billion, so a decimal is exact and the same on every target.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[cfg_attr(
            feature = "serde",
            derive(serde::Serialize, serde::Deserialize),
            serde(try_from = "u32", into = "u32")
        )]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        pub struct $name(u32);

        impl $name {
            /// Rounds `share` to nine decimals and checks its range.
            pub const fn new(share: f64) -> Result<Self, ConfigError> {
                // The cast saturates and takes NaN to 0, both of which are out of range.
                Self::from_ppb((share * BILLION as f64 + 0.5) as u32)
            }

            /// Checks a share given in parts per billion.
            pub const fn from_ppb(ppb: u32) -> Result<Self, ConfigError> {
                if $least <= ppb && ppb <= $most {
                    Ok(Self(ppb))
                } else {
                    Err(ConfigError::Invalid($what))
                }
            }

            /// The share in parts per billion.
            pub const fn ppb(self) -> u32 {
                self.0
            }

            /// The share as a number.
            pub const fn get(self) -> f64 {
                self.0 as f64 / BILLION as f64
            }
        }

        impl TryFrom<u32> for $name {
            type Error = ConfigError;

            fn try_from(ppb: u32) -> Result<Self, ConfigError> {
                Self::from_ppb(ppb)
            }
        }

        impl From<$name> for u32 {
            fn from(share: $name) -> u32 {
                share.0
            }
        }
    };
}

share! {
    /// The share of all labels that may be wrong (ε), from 0.0001 to 0.5.
    Epsilon, "epsilon must be from 0.0001 to 0.5", 100_000..=500_000_000
}

share! {
    /// The chance that a promise fails (δ), from 0.000000001 to 0.5.
    Delta, "delta must be from 0.000000001 to 0.5", 1..=500_000_000
}

share! {
    /// The least chance with which every question is answered in time (R), from 0.01 to 1.
    ///
    /// It must hold whatever the guess, the past and the fate of other questions. An oracle that is
    /// away for hours at a time breaks it.
    AnswerRate, "the answer rate must be from 0.01 to 1", 10_000_000..=1_000_000_000
}

impl Epsilon {
    /// 5% of the labels.
    pub const DEFAULT: Self = Self(BILLION / 20);
}

impl Delta {
    /// One run in 20.
    pub const DEFAULT: Self = Self(BILLION / 20);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_exact() {
        assert_eq!(Epsilon::new(0.05), Ok(Epsilon::DEFAULT));
        assert_eq!(Delta::new(1e-9).map(Delta::ppb), Ok(1));
        assert_eq!(AnswerRate::new(0.9).map(AnswerRate::get), Ok(0.9));
    }

    #[test]
    fn shares_out_of_range_are_refused() {
        for share in [0.0, -0.1, 0.51, 7.0, f64::NAN, f64::INFINITY] {
            assert!(Epsilon::new(share).is_err(), "{share}");
            assert!(Delta::new(share).is_err(), "{share}");
        }
    }
}
