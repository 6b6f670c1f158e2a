//! Events that wait for the host to fetch them.

use core::cell::Cell;

use askless_core::wire::{self, Event, Reply};

use crate::link::Replies;

/// A host that has not polled for this long is taken to be gone.
const LISTENING_MILLIS: u64 = 3_000;

/// The most bytes that a reading's event takes beyond its values, and that a button's takes.
const READING_OVERHEAD: usize = 24;
const BUTTON_BYTES: usize = 7;

/// More would only make the host's view of the board older.
const MOST_BYTES: usize = 4096;

/// A queue of encoded events, in whatever memory the labeler left over.
pub(crate) struct Outbox<'m> {
    bytes: &'m mut [u8],
    length: usize,
    listening_until: u64,
}

impl<'m> Outbox<'m> {
    pub(crate) fn new(spare: &'m mut [u8]) -> Self {
        let bytes = spare.chunks_mut(MOST_BYTES).next().unwrap_or_default();
        Self { bytes, length: 0, listening_until: 0 }
    }

    /// Whether a reading of `axes` values would reach a host. It leaves room for a button's event.
    pub(crate) fn can_deliver(&self, axes: usize, now: u64) -> bool {
        let needed = axes * size_of::<f32>() + READING_OVERHEAD + BUTTON_BYTES;
        now < self.listening_until && self.length + needed <= self.bytes.len()
    }

    /// Queues an event, unless nobody listens or there is no room.
    pub(crate) fn push(&mut self, event: &Event<'_>, now: u64) {
        if now < self.listening_until {
            let free = self.bytes.get_mut(self.length..).unwrap_or_default();
            self.length += wire::put(event, free).unwrap_or(0);
        }
    }

    /// Forgets the events that were meant for an earlier host.
    pub(crate) fn clear(&mut self) {
        self.length = 0;
        self.listening_until = 0;
    }

    /// Replies with the oldest event.
    pub(crate) fn pop(&mut self, replies: &mut Replies, now: u64) {
        self.listening_until = now + LISTENING_MILLIS;
        let queued = self.bytes.get_mut(..self.length).unwrap_or_default();
        let mut rest = &*queued;
        replies.push(&Reply::Event(wire::take(&mut rest)));
        self.length = rest.len();
        // `copy_within` would link a kilobyte of `memmove`.
        let queued = Cell::from_mut(queued).as_slice_of_cells();
        let kept = queued.iter().skip(queued.len() - self.length);
        queued.iter().zip(kept).for_each(|(to, from)| to.set(from.take()));
    }
}
