//! The `source` column of a labelled log.

/// How a row came by its label: the `source` column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// The oracle answered.
    Asked,
    /// The labeler decided.
    Inferred,
    /// The log had the label.
    Given,
    /// The row has none.
    Unlabeled,
    /// The oracle answered a question that the row had joined.
    Joined,
}

impl Origin {
    /// The word in the `source` column.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Asked => "asked",
            Self::Inferred => "inferred",
            Self::Given => "given",
            Self::Unlabeled => "unlabeled",
            Self::Joined => "joined",
        }
    }

    pub(crate) fn parse(word: &str) -> Option<Self> {
        let all = [Self::Asked, Self::Inferred, Self::Given, Self::Unlabeled, Self::Joined];
        all.into_iter().find(|origin| origin.as_str() == word)
    }
}
