//! A cell's state, packed in four bytes.

use crate::Label;

const BRANCH: u32 = 1 << 31;
const CERTIFIED: u32 = 1 << 30;
const MIXED: u32 = 1 << 29;
/// Shares its bit with `MIXED`, and is told from it by `CERTIFIED`.
const RESTARTED: u32 = MIXED;
const COUNT_BITS: u32 = 21;

/// More agreeing answers than any cell needs, even at the least ε and δ.
pub(super) const MAX_COUNT: u32 = (1 << COUNT_BITS) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Node {
    /// A leaf whose `count` answers so far all say `label`. It is `restarted` if they are not the
    /// first that fell in the cell.
    Open { label: Label, count: u32, restarted: bool },
    /// A leaf that gives its label without asking.
    Certified(Label),
    /// A leaf that has seen two labels and cannot split. It always asks.
    Mixed,
    /// The children are the nodes `first` and `first + 1`.
    Branch { first: u32 },
}

impl Node {
    /// A leaf that has lost the answers that fell in it.
    pub(super) const RESTARTED: Self =
        Self::Open { label: Label::new(0), count: 0, restarted: true };

    /// Zero is an open leaf with no answer, and every word is some node.
    pub(super) fn unpack(word: u32) -> Self {
        let label = Label::new((word >> COUNT_BITS) as u8);
        match (word & BRANCH != 0, word & CERTIFIED != 0, word & MIXED != 0) {
            (true, ..) => Self::Branch { first: word & !BRANCH },
            (_, true, true) => Self::Mixed,
            (_, true, false) => Self::Certified(label),
            (_, false, restarted) => Self::Open { label, count: word & MAX_COUNT, restarted },
        }
    }

    pub(super) fn pack(self) -> u32 {
        let place = |label: Label| u32::from(label.get()) << COUNT_BITS;
        match self {
            Self::Open { label, count, restarted } => {
                place(label) | count.min(MAX_COUNT) | if restarted { RESTARTED } else { 0 }
            }
            Self::Certified(label) => CERTIFIED | place(label),
            Self::Mixed => CERTIFIED | MIXED,
            Self::Branch { first } => BRANCH | first,
        }
    }
}
