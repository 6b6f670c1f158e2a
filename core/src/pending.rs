//! Open questions, each with its point, and the tally of decisions.

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, must_cast_slice, must_cast_slice_mut};

use crate::{
    Answered, Decision, InputError, Label, Settings, StaleTicket, Tally, Ticket,
    arena::{Arena, pool_bytes},
};

const FREE: u8 = 0;
const OPEN_WITH_GUESS: u8 = 1;
const OPEN_WITHOUT_GUESS: u8 = 2;
/// Answered or given up, but kept until its owner [releases](PendingQuestions::release) it.
const SETTLED: u8 = 3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    sample: u64,
    ticket: u32,
    status: u8,
    guess: u8,
    tag: [u8; 2],
}

impl Slot {
    fn is_open(&self) -> bool {
        matches!(self.status, OPEN_WITH_GUESS | OPEN_WITHOUT_GUESS)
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
pub(crate) struct PendingQuestion<'a> {
    /// The sample, and the guess while the question is open.
    pub(crate) asked: Answered<'a>,
    /// Two bytes for the caller: the auditor keeps the audit here, and PLAL the answer.
    pub(crate) tag: [u8; 2],
    /// What [`Predictor::write_note`](crate::predictor::Predictor::write_note) wrote.
    pub(crate) note: &'a [u8],
    pub(crate) is_open: bool,
}

/// A fixed number of slots for the questions that await an answer.
pub(crate) struct PendingQuestions<'m> {
    state: State,
    slots: &'m mut [Slot],
    /// For each slot, a point and then a note.
    payloads: &'m mut [u8],
    features: u16,
    payload_bytes: u16,
    patience: u32,
    /// No question expires before this many more samples. Zero is always safe, so it is not saved.
    until_expiry: u32,
}

impl<'m> PendingQuestions<'m> {
    #[inline(always)]
    pub(crate) const fn bytes(settings: &Settings, note_bytes: u8) -> usize {
        let tickets = settings.usable_tickets() as usize;
        let payload = settings.features as usize + note_bytes as usize;
        pool_bytes::<Slot>(tickets) + pool_bytes::<u8>(tickets.saturating_mul(payload))
    }

    pub(crate) const fn ticket_bytes(settings: &Settings, note_bytes: u8) -> usize {
        size_of::<Slot>() + settings.features as usize + note_bytes as usize
    }

    pub(crate) fn new(
        settings: &Settings,
        note_bytes: u8,
        arena: &mut Arena<'m>,
        seed: u64,
    ) -> Self {
        let tickets = usize::from(settings.usable_tickets());
        let payload_bytes = settings.features + u16::from(note_bytes);
        let mut pending = Self {
            state: State::zeroed(),
            slots: arena.take(tickets),
            payloads: arena.take(tickets * usize::from(payload_bytes)),
            features: settings.features,
            payload_bytes,
            patience: settings.patience,
            until_expiry: 0,
        };
        pending.renumber(seed);
        pending
    }

    /// Numbers tickets from a new start, so that answers meant for another boot are stale.
    pub(crate) fn renumber(&mut self, seed: u64) {
        const GOLDEN_RATIO: u32 = 0x9e37_79b9;
        self.state.next_ticket = (seed as u32 ^ (seed >> 32) as u32).wrapping_mul(GOLDEN_RATIO);
    }

    pub(crate) fn tally(&self) -> &Tally {
        &self.state.tally
    }

    pub(crate) fn check(&self, point: &[u8]) -> Result<(), InputError> {
        InputError::check_width(self.features.into(), point.len())
    }

    pub(crate) fn has_room(&self) -> bool {
        (self.state.taken as usize) < self.slots.len()
    }

    /// The slot that the next question will take.
    pub(crate) fn free_slot(&self) -> Option<usize> {
        self.slots.iter().position(|slot| slot.status == FREE)
    }

    /// Counts a sample among those `waiting` for the question in a slot, and gives its ticket.
    pub(crate) fn wait_for(&mut self, index: usize, waiting: &mut [u32]) -> Ticket {
        waiting.get_mut(index).into_iter().for_each(|count| *count = count.saturating_add(1));
        let _ = self.leave_unlabeled(None);
        Ticket::new(self.slots.get(index).map_or(0, |slot| slot.ticket))
    }

    /// Samples that waited now have their labels.
    pub(crate) fn label_waiting(&mut self, followers: u32, joined: u32) {
        let tally = &mut self.state.tally;
        tally.unlabeled = tally.unlabeled.wrapping_sub(u64::from(followers) + u64::from(joined));
        tally.inferred = tally.inferred.wrapping_add(followers.into());
    }

    pub(crate) fn infer(&mut self, label: Label) -> Decision {
        count(&mut self.state.tally.inferred);
        self.count_sample();
        Decision::Infer(label)
    }

    pub(crate) fn leave_unlabeled(&mut self, guess: Option<Label>) -> Decision {
        count(&mut self.state.tally.unlabeled);
        self.count_sample();
        Decision::Unlabeled { guess }
    }

    /// Opens a question, or leaves the sample unlabeled if no slot is free.
    pub(crate) fn ask(
        &mut self,
        point: &[u8],
        guess: Option<Label>,
        tag: [u8; 2],
        write_note: impl FnOnce(&mut [u8]),
    ) -> Decision {
        let free = self.free_slot().and_then(|index| Some((index, self.slots.get_mut(index)?)));
        let Some((index, slot)) = free else { return self.leave_unlabeled(guess) };
        let (sample, ticket) = (self.state.tally.samples, self.state.next_ticket);
        let (status, guess) =
            guess.map_or((OPEN_WITHOUT_GUESS, 0), |label| (OPEN_WITH_GUESS, label.get()));
        *slot = Slot { sample, ticket, status, guess, tag };
        let size = usize::from(self.payload_bytes);
        let payload = self.payloads.get_mut(index * size..(index + 1) * size).unwrap_or_default();
        if let Some((copy, note)) = payload.split_at_mut_checked(point.len()) {
            copy.copy_from_slice(point);
            write_note(note);
        }
        self.state.next_ticket = ticket.wrapping_add(1);
        self.state.taken = self.state.taken.saturating_add(1);
        count(&mut self.state.tally.asked);
        self.count_sample();
        self.until_expiry = self.until_expiry.min(self.patience);
        Decision::Ask(Ticket::new(ticket))
    }

    fn count_sample(&mut self) {
        count(&mut self.state.tally.samples);
        self.until_expiry = self.until_expiry.saturating_sub(1);
    }

    /// The slot of an open question.
    pub(crate) fn find(&self, ticket: Ticket) -> Result<usize, StaleTicket> {
        let is_it = |slot: &Slot| slot.ticket == ticket.get() && slot.is_open();
        self.slots.iter().position(is_it).ok_or(StaleTicket)
    }

    /// The guess behind an open question.
    pub(crate) fn guess(&self, ticket: Ticket) -> Option<Label> {
        self.question(self.find(ticket).ok()?)?.asked.guess
    }

    /// The slot of an open question that the next sample would make too old.
    pub(crate) fn expired(&mut self) -> Option<usize> {
        if self.until_expiry > 0 {
            return None;
        }
        let mut until_expiry = u32::MAX;
        for (index, slot) in self.slots.iter().enumerate().filter(|(_, slot)| slot.is_open()) {
            let age = self.state.tally.samples.wrapping_sub(slot.sample);
            match u64::from(self.patience).checked_sub(age) {
                Some(left) => until_expiry = until_expiry.min(left as u32),
                None => return Some(index),
            }
        }
        self.until_expiry = until_expiry;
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

    /// The ticket of any open question.
    pub(crate) fn open_ticket(&self) -> Option<Ticket> {
        Some(Ticket::new(self.slots.get(self.any_open()?)?.ticket))
    }

    /// The slot that was taken longest ago.
    pub(crate) fn oldest(&self) -> Option<usize> {
        let taken = self.slots.iter().enumerate().filter(|(_, slot)| slot.status != FREE);
        taken.min_by_key(|(_, slot)| slot.sample).map(|(index, _)| index)
    }

    /// What a slot holds, or last held.
    pub(crate) fn question(&self, index: usize) -> Option<PendingQuestion<'_>> {
        let (slot, size) = (self.slots.get(index)?, usize::from(self.payload_bytes));
        let payload = self.payloads.get(index * size..(index + 1) * size)?;
        let (point, note) = payload.split_at_checked(self.features.into())?;
        let guess = (slot.status == OPEN_WITH_GUESS).then_some(Label::new(slot.guess));
        let asked = Answered { point, sample: slot.sample, guess, waiting: 0 };
        Some(PendingQuestion { asked, tag: slot.tag, note, is_open: slot.is_open() })
    }

    /// What a slot holds, if its question is open.
    pub(crate) fn open_question(&self, index: usize) -> Option<PendingQuestion<'_>> {
        self.slots.get(index).filter(|slot| slot.is_open()).and_then(|_| self.question(index))
    }

    pub(crate) fn tag(&self, index: usize) -> [u8; 2] {
        self.slots.get(index).map_or([0; 2], |slot| slot.tag)
    }

    /// The tag of each slot that is taken.
    pub(crate) fn tags(&self) -> impl Iterator<Item = [u8; 2]> {
        self.slots.iter().filter(|slot| slot.status != FREE).map(|slot| slot.tag)
    }

    /// Tallies an open question's outcome, and keeps its slot with a new tag. Returns the guess.
    pub(crate) fn settle(
        &mut self,
        index: usize,
        answer: Option<Label>,
        tag: [u8; 2],
    ) -> Option<Label> {
        let (slot, tally) = (self.slots.get_mut(index)?, &mut self.state.tally);
        let guess = (slot.status == OPEN_WITH_GUESS).then_some(Label::new(slot.guess));
        count(if answer.is_some() { &mut tally.answered } else { &mut tally.missing });
        if answer.is_some() && guess.is_some() && answer != guess {
            count(&mut tally.caught);
        }
        (slot.status, slot.tag) = (SETTLED, tag);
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

    /// Starts again from what [`closing`](Self::closing) returned, with no question open.
    pub(crate) fn resume(&mut self, tally: Tally, next_ticket: u32) {
        self.slots.iter_mut().for_each(|slot| slot.status = FREE);
        self.state = State { tally, next_ticket, taken: 0 };
    }

    pub(crate) fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.state));
        visit(must_cast_slice(self.slots));
        visit(self.payloads);
    }

    pub(crate) fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.state));
        visit(must_cast_slice_mut(self.slots));
        visit(self.payloads);
        self.until_expiry = 0;
    }
}

/// Counters wrap, which takes 584 years at a billion samples a second.
fn count(counter: &mut u64) {
    *counter = counter.wrapping_add(1);
}
