//! Which of a window's rows its label belongs to.

use askless_core::pipeline::WindowShape;

/// The row of a window whose label is the window's.
///
/// ```
/// use askless::{log::{ReadOptions, Source}, samples::{LabelAt, Log}};
/// use askless_core::pipeline::WindowShape;
///
/// let source = Source::bytes("door.csv", "tilt,label\n2,shut\n40,ajar\n85,open\n".as_bytes());
/// let log = Log::new(source, ReadOptions::default(), Some(WindowShape { length: 3, hop: 1 }));
/// assert_eq!(log.with_label_at(LabelAt::Centre).samples()?.table()?.row(0), 2);
/// # Ok::<(), askless::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum LabelAt {
    /// The middle row, or the later of two
    #[cfg_attr(feature = "cli", value(alias = "center"))]
    Centre,
    /// The last row
    End,
}

impl LabelAt {
    /// Every spelling, with the usual one first.
    pub(crate) const NAMES: &[(&str, Self)] =
        &[("centre", Self::Centre), ("center", Self::Centre), ("end", Self::End)];

    /// How many of a window's readings come after the one that has its label.
    #[doc(hidden)]
    pub fn lag(self, window: Option<WindowShape>) -> u16 {
        match (self, window) {
            (Self::Centre, Some(window)) => window.length.saturating_sub(1) / 2,
            _ => 0,
        }
    }
}
