//! Open questions, each with its point, and the tally of decisions.

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, must_cast_slice, must_cast_slice_mut};

use crate::{
    Answered, ConfigError, Decision, InputError, Label, Settings, StaleTicket, Tally, Ticket,
    arena::{Arena, pool_bytes},
};

const FREE: u8 = 0;
const GUESSED: u8 = 1;
const BLIND: u8 = 2;
/// Settled, but kept until its owner [releases](PendingQuestions::release) it.
const HELD: u8 = 3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    sample: u64,
    ticket: u32,
    status: u8,
    guess: u8,
    memo: [u8; 2],
}

impl Slot {
    fn is_open(&self) -> bool {
        matches!(self.status, GUESSED | BLIND)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    tally: Tally,
    next_ticket: u32,
    /// Slots that are not free.
    taken: u32,
}

/// A question, as its slot holds it.
pub(crate) struct Question<'a> {
    pub(crate) about: Answered<'a>,
    /// Two bytes for the owner of the question.
    pub(crate) memo: [u8; 2],
    /// The bytes that the predictor put by.
    pub(crate) note: &'a [u8],
    pub(crate) is_open: bool,
}

pub(crate) struct PendingQuestions<'m> {
    state: State,
    slots: &'m mut [Slot],
    /// For each slot, a point and then a note.
    papers: &'m mut [u8],
    features: u16,
    paper_bytes: u16,
    patience: u32,
    /// No question expires before this many more samples. Zero is always safe, so it is not saved.
    quiet: u32,
}

impl<'m> PendingQuestions<'m> {
    pub(crate) const fn bytes(settings: &Settings, note_bytes: u8) -> usize {
        let tickets = settings.tickets as usize;
        let paper = settings.features as usize + note_bytes as usize;
        pool_bytes::<Slot>(tickets) + pool_bytes::<u8>(tickets.saturating_mul(paper))
    }

    pub(crate) const fn ticket_bytes(settings: &Settings, note_bytes: u8) -> usize {
        size_of::<Slot>() + settings.features as usize + note_bytes as usize
    }

    pub(crate) fn new(
        settings: &Settings,
        note_bytes: u8,
        arena: &mut Arena<'m>,
        seed: u64,
    ) -> Result<Self, ConfigError> {
        settings.check()?;
        let tickets = usize::from(settings.tickets);
        let paper_bytes = settings.features + u16::from(note_bytes);
        let mut pending = Self {
            state: State::zeroed(),
            slots: arena.take(tickets)?,
            papers: arena.take(tickets * usize::from(paper_bytes))?,
            features: settings.features,
            paper_bytes,
            patience: settings.patience,
            quiet: 0,
        };
        pending.renumber(seed);
        Ok(pending)
    }

    /// Numbers tickets from a new start, so that answers meant for another boot are stale.
    pub(crate) fn renumber(&mut self, seed: u64) {
        const GOLDEN_RATIO: u32 = 0x9e37_79b9;
        self.state.next_ticket = (seed as u32 ^ (seed >> 32) as u32).wrapping_mul(GOLDEN_RATIO);
    }

    pub(crate) fn tally(&self) -> Tally {
        self.state.tally
    }

    pub(crate) fn check(&self, point: &[u8]) -> Result<(), InputError> {
        InputError::check_width(self.features.into(), point.len())
    }

    pub(crate) fn has_room(&self) -> bool {
        (self.state.taken as usize) < self.slots.len()
    }

    pub(crate) fn infer(&mut self, label: Label) -> Decision {
        count(&mut self.state.tally.inferred);
        self.pass();
        Decision::Infer(label)
    }

    pub(crate) fn leave(&mut self, guess: Option<Label>) -> Decision {
        count(&mut self.state.tally.unlabeled);
        self.pass();
        Decision::Unlabeled { guess }
    }

    /// Opens a question, or leaves the sample if no slot is free.
    pub(crate) fn ask(
        &mut self,
        point: &[u8],
        guess: Option<Label>,
        memo: [u8; 2],
        write_note: impl FnOnce(&mut [u8]),
    ) -> Decision {
        let free = self.slots.iter_mut().enumerate().find(|(_, slot)| slot.status == FREE);
        let Some((index, slot)) = free else { return self.leave(guess) };
        let (sample, ticket) = (self.state.tally.samples, self.state.next_ticket);
        let (status, guess) = guess.map_or((BLIND, 0), |label| (GUESSED, label.get()));
        *slot = Slot { sample, ticket, status, guess, memo };
        let size = usize::from(self.paper_bytes);
        let paper = self.papers.get_mut(index * size..(index + 1) * size).unwrap_or_default();
        if let Some((copy, note)) = paper.split_at_mut_checked(point.len()) {
            copy.copy_from_slice(point);
            write_note(note);
        }
        self.state.next_ticket = ticket.wrapping_add(1);
        self.state.taken = self.state.taken.saturating_add(1);
        count(&mut self.state.tally.asked);
        self.pass();
        self.quiet = self.quiet.min(self.patience);
        Decision::Ask(Ticket::new(ticket))
    }

    fn pass(&mut self) {
        count(&mut self.state.tally.samples);
        self.quiet = self.quiet.saturating_sub(1);
    }

    /// The slot of an open question.
    pub(crate) fn find(&self, ticket: Ticket) -> Result<usize, StaleTicket> {
        let is_it = |slot: &Slot| slot.ticket == ticket.get() && slot.is_open();
        self.slots.iter().position(is_it).ok_or(StaleTicket)
    }

    /// The guess behind an open question.
    pub(crate) fn guess(&self, ticket: Ticket) -> Option<Label> {
        self.question(self.find(ticket).ok()?)?.about.guess
    }

    /// The slot of an open question that the next sample would make too old.
    pub(crate) fn expired(&mut self) -> Option<usize> {
        if self.quiet > 0 {
            return None;
        }
        let mut quiet = u32::MAX;
        for (index, slot) in self.slots.iter().enumerate().filter(|(_, slot)| slot.is_open()) {
            let age = self.state.tally.samples.wrapping_sub(slot.sample);
            match u64::from(self.patience).checked_sub(age) {
                Some(left) => quiet = quiet.min(left as u32),
                None => return Some(index),
            }
        }
        self.quiet = quiet;
        None
    }

    /// How many samples have passed since this one.
    pub(crate) fn age(&self, sample: u64) -> u32 {
        let age = self.state.tally.samples.wrapping_sub(sample).wrapping_sub(1);
        u32::try_from(age).unwrap_or(u32::MAX)
    }

    /// The slot of any open question.
    pub(crate) fn any_open(&self) -> Option<usize> {
        self.slots.iter().position(Slot::is_open)
    }

    /// The slot that was taken longest ago.
    pub(crate) fn oldest(&self) -> Option<usize> {
        let taken = self.slots.iter().enumerate().filter(|(_, slot)| slot.status != FREE);
        taken.min_by_key(|(_, slot)| slot.sample).map(|(index, _)| index)
    }

    /// What a slot holds, or last held.
    pub(crate) fn question(&self, index: usize) -> Option<Question<'_>> {
        let (slot, size) = (self.slots.get(index)?, usize::from(self.paper_bytes));
        let paper = self.papers.get(index * size..(index + 1) * size)?;
        let (point, note) = paper.split_at_checked(self.features.into())?;
        let guess = (slot.status == GUESSED).then_some(Label::new(slot.guess));
        let about = Answered { point, sample: slot.sample, guess };
        Some(Question { about, memo: slot.memo, note, is_open: slot.is_open() })
    }

    /// Tallies an open question's outcome and holds its slot with a new memo. Gives the guess.
    pub(crate) fn settle(
        &mut self,
        index: usize,
        answer: Option<Label>,
        memo: [u8; 2],
    ) -> Option<Label> {
        let (slot, tally) = (self.slots.get_mut(index)?, &mut self.state.tally);
        let guess = (slot.status == GUESSED).then_some(Label::new(slot.guess));
        count(if answer.is_some() { &mut tally.answered } else { &mut tally.missing });
        if answer.is_some() && guess.is_some() && answer != guess {
            count(&mut tally.caught);
        }
        (slot.status, slot.memo) = (HELD, memo);
        guess
    }

    pub(crate) fn release(&mut self, index: usize) {
        if let Some(slot) = self.slots.get_mut(index) {
            slot.status = FREE;
            self.state.taken = self.state.taken.saturating_sub(1);
        }
    }

    /// The tally and the next ticket, as they would be if no open question were ever answered.
    pub(crate) fn closing(&self) -> (Tally, u32) {
        let mut tally = self.state.tally;
        tally.missing = tally.asked.wrapping_sub(tally.answered);
        (tally, self.state.next_ticket)
    }

    /// Starts again from a [`closing`](Self::closing), with no question open.
    pub(crate) fn resume(&mut self, tally: Tally, next_ticket: u32) {
        self.slots.iter_mut().for_each(|slot| slot.status = FREE);
        self.state = State { tally, next_ticket, taken: 0 };
    }

    pub(crate) fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.state));
        visit(must_cast_slice(self.slots));
        visit(self.papers);
    }

    pub(crate) fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.state));
        visit(must_cast_slice_mut(self.slots));
        visit(self.papers);
        self.quiet = 0;
    }
}

/// Counters wrap, which takes 584 years at a billion samples a second.
fn count(counter: &mut u64) {
    *counter = counter.wrapping_add(1);
}
