//! The tie between an asked sample and its parent: the open question that it followed, or would
//! have. Their answers may come in either order, or never.

use bytemuck::{Pod, Zeroable};

use crate::Label;

const UNTIED: u8 = 0;
const BOTH_OPEN: u8 = 1;
const PARENT_ANSWERED: u8 = 2;
const PARENT_UNANSWERED: u8 = 3;
/// The child has its answer, and keeps its slot until the parent is closed.
const CHILD_ANSWERED: u8 = 4;

/// The parent's answer and the child's, if both came.
pub(super) type Answers = Option<[Label; 2]>;

/// One for each ticket, which is the child.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Link {
    parent: u16,
    state: u8,
    /// Whichever answer came first.
    answer: u8,
    /// Whether the guess under audit is the parent's answer, and not the predictor's.
    is_follower: u16,
}

impl Link {
    pub(super) fn new(parent: Option<usize>, is_follower: bool) -> Self {
        let (parent, state) = parent.map_or((0, UNTIED), |slot| (slot as u16, BOTH_OPEN));
        Self { parent, state, answer: 0, is_follower: is_follower.into() }
    }

    pub(super) fn is_follower(&self) -> bool {
        self.is_follower != 0
    }

    /// The question in `slot` is closed. Gives the answers if this child was waiting for it.
    pub(super) fn close_parent(&mut self, slot: usize, answer: Option<Label>) -> Option<Answers> {
        match (self.state, answer) {
            _ if usize::from(self.parent) != slot => (),
            (BOTH_OPEN, Some(label)) => (self.state, self.answer) = (PARENT_ANSWERED, label.get()),
            (BOTH_OPEN, None) => self.state = PARENT_UNANSWERED,
            (CHILD_ANSWERED, _) => {
                self.state = UNTIED;
                return Some(answer.map(|label| [label, Label::new(self.answer)]));
            }
            _ => (),
        }
        None
    }

    /// The child is closed. Gives the answers, unless its audit must wait for the parent's.
    pub(super) fn close_child(&mut self, answer: Option<Label>) -> Option<Answers> {
        match (core::mem::replace(&mut self.state, UNTIED), answer) {
            (BOTH_OPEN, Some(label)) if self.is_follower() => {
                (self.state, self.answer) = (CHILD_ANSWERED, label.get());
                None
            }
            (PARENT_ANSWERED, Some(label)) => Some(Some([Label::new(self.answer), label])),
            _ => Some(None),
        }
    }
}
