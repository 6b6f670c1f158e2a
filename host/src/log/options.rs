//! What the user, or the command, has settled about a log.

use crate::text::number::Decimal;

/// How to read a log. By default everything is worked out from the file.
///
/// A column is given by its name, whatever its letter case and spacing, or by its number from 1.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Whether rows must have labels.
    pub labels: Labels,
    /// The column of labels, if it is not named `label`.
    pub label: Option<String>,
    /// Takes each file's class from its name, up to the first dot.
    pub label_from_name: bool,
    /// The column of tasks, if it is not named `task`.
    pub task: Option<String>,
    /// Columns that are not features.
    pub ignore: Vec<String>,
    /// The feature columns, in the order wanted. Empty means every column of measurements.
    pub features: Vec<String>,
    /// What to do about a row that lacks a number.
    pub missing: Missing,
    /// What stands between cells.
    pub separator: Option<Separator>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The line that names the columns, from 1; 0 means that none does.
    pub header_line: Option<u64>,
}

impl ReadOptions {
    /// The defaults, with this need for labels.
    pub fn new(labels: Labels) -> Self {
        Self { labels, ..Self::default() }
    }
}

/// What a command needs of a log's labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Labels {
    /// Every row has a label, but for those that askless wrote as `unlabeled`. They give no sample.
    Required,
    /// The log has labels, but a row may lack one.
    Sparse,
    /// The log need not have any.
    #[default]
    Optional,
    /// As `Optional`, but only labels that somebody gave count: neither those that askless
    /// inferred nor the file's name.
    Given,
}

/// What to do about a feature's cell that is empty or not a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Missing {
    /// Stop, naming the line and the column
    #[default]
    Error,
    /// Leave the row out
    Skip,
    /// Use the column's last value
    Hold,
}

/// What stands between cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Separator {
    /// One tab
    #[cfg_attr(feature = "cli", value(alias = "\t", alias = "\\t"))]
    Tab,
    /// ;
    #[cfg_attr(feature = "cli", value(alias = ";"))]
    Semicolon,
    /// ,
    #[cfg_attr(feature = "cli", value(alias = ","))]
    Comma,
    /// |
    #[cfg_attr(feature = "cli", value(alias = "|"))]
    Bar,
    /// Any run of spaces and tabs
    #[cfg_attr(feature = "cli", value(alias = " "))]
    Space,
    /// Whatever stands between the numbers of a line
    #[doc(hidden)]
    #[cfg_attr(feature = "cli", value(skip))]
    None,
}

impl Separator {
    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Tab => b'\t',
            Self::Semicolon => b';',
            Self::Comma => b',',
            Self::Bar => b'|',
            Self::Space => b' ',
            Self::None => b'\n',
        }
    }
}
