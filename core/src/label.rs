//! Class labels.

/// One of up to [`Label::COUNT`] classes. A new class may turn up at any time.
///
/// ```
/// use askless_core::Label;
///
/// const WALKING: Label = Label::new(0);
/// assert_eq!(WALKING.get(), 0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Label(u8);

impl Label {
    /// How many classes there can be.
    pub const COUNT: usize = 256;

    /// The class with this number.
    pub const fn new(number: u8) -> Self {
        Self(number)
    }

    /// The class's number.
    pub const fn get(self) -> u8 {
        self.0
    }

    /// The class's number, for indexing a table of classes.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}
