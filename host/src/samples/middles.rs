//! Keeping a window's middle row until the window is complete.

use std::collections::VecDeque;

use askless_core::pipeline::WindowShape;

use crate::log::{KeptRow, Row};

/// The middle rows of the windows that are under way, oldest first. No other row is copied.
pub(super) struct Middles {
    /// The readings before a window's middle one.
    lead: u16,
    hop: u16,
    /// The readings still to pass before the next middle one.
    wait: u16,
    rows: VecDeque<KeptRow>,
}

impl Middles {
    /// For windows that end `lag` readings after their middle.
    pub(super) fn new(WindowShape { length, hop }: WindowShape, lag: u16) -> Self {
        let lead = length - 1 - lag;
        Self { lead, hop, wait: lead, rows: VecDeque::new() }
    }

    /// Takes the next reading. If it completes a window, gives that window's middle row.
    pub(super) fn push(&mut self, row: &Row, completes: bool) -> Option<KeptRow> {
        if row.starts_stretch() {
            self.rows.clear();
            self.wait = self.lead;
        }
        if self.wait == 0 {
            self.rows.push_back(row.keep());
            self.wait = self.hop;
        }
        self.wait -= 1;
        self.rows.pop_front_if(|_| completes)
    }
}
