//! Classes that have a promise of their own.

use crate::{ConfigError, Epsilon, Label};

/// The promise for one class c: false c + missed c ≤ ε max(m, M), where m labels are c.
///
/// Once m ≥ M, its precision and its recall are both at least 1 − ε. It is of the same kind as the
/// labeler's [`Promise`](crate::Promise), and has a δ of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Protection {
    /// The class.
    pub class: Label,
    /// Its ε.
    pub epsilon: Epsilon,
    /// Its horizon M. Without one, every sample would be asked until the class had shown.
    pub horizon: u32,
}

impl Protection {
    /// The [`horizon`](Self::horizon) that [`new`](Self::new) sets.
    pub const DEFAULT_HORIZON: u32 = 100;

    /// Protects `class`.
    pub const fn new(class: Label, epsilon: Epsilon) -> Self {
        Self { class, epsilon, horizon: Self::DEFAULT_HORIZON }
    }
}

/// The [`Protection`]s of up to [`MOST`](Self::MOST) different classes.
///
/// ```
/// use askless_core::{Epsilon, Label, Protection, Settings};
///
/// const FALL: Label = Label::new(1);
/// let mut settings = Settings::new(6);
/// settings.protect = settings.protect.with(Protection::new(FALL, Epsilon::new(0.2)?))?;
/// assert_eq!(settings.protect.as_slice()[0].horizon, 100);
/// # Ok::<(), askless_core::ConfigError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(try_from = "List"))]
pub struct Protections {
    list: [Protection; Self::MOST],
    len: u8,
}

#[cfg(feature = "serde")]
type List = heapless::Vec<Protection, { Protections::MOST }>;

impl Protections {
    /// How many classes can be protected at once.
    pub const MOST: usize = 4;

    /// No class is protected.
    pub const NONE: Self =
        Self { list: [Protection::new(Label::new(0), Epsilon::DEFAULT); Self::MOST], len: 0 };

    /// These and one more, if there is room and its class is not among them.
    pub const fn with(mut self, protection: Protection) -> Result<Self, ConfigError> {
        let Some((mut earlier, [free, ..])) = self.list.split_at_mut_checked(self.len as usize)
        else {
            return Err(ConfigError::Invalid("at most four classes can be protected"));
        };
        while let [other, rest @ ..] = earlier {
            if other.class.get() == protection.class.get() {
                return Err(ConfigError::Invalid("a class can be protected only once"));
            }
            earlier = rest;
        }
        *free = protection;
        self.len += 1;
        Ok(self)
    }

    /// The protections, in the order in which they were added.
    pub const fn as_slice(&self) -> &[Protection] {
        match self.list.split_at_checked(self.len as usize) {
            Some((protections, _)) => protections,
            None => &[],
        }
    }

    /// Whether no class is protected.
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl Default for Protections {
    fn default() -> Self {
        Self::NONE
    }
}

impl core::fmt::Debug for Protections {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.as_slice().fmt(f)
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Protections {
    fn format(&self, f: defmt::Formatter<'_>) {
        self.as_slice().format(f);
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Protections {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_slice().serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl TryFrom<List> for Protections {
    type Error = ConfigError;

    fn try_from(list: List) -> Result<Self, ConfigError> {
        list.into_iter().try_fold(Self::NONE, Self::with)
    }
}
