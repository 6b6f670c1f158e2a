//! The state that a horizon, following, joining, a budget and protected classes need. It lies in
//! the lent memory, and a setting that is off has none.

use bytemuck::{Pod, Zeroable, must_cast, must_cast_slice, must_cast_slice_mut};

use super::{
    bucket::Bucket,
    follow::{FollowModel, FollowRecord, FollowScorer},
    ledger::Parameters,
    link::Link,
    protect::{ClassLedger, ClassSteps},
};
use crate::{
    Settings,
    arena::{Arena, WORD, carve, pool_bytes},
};

/// How many items each pool has. It is the first word of the memory, and is never saved.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Layout {
    tickets: u16,
    features: u16,
    classes: u8,
    buckets: u8,
    follows: u8,
    joins: u8,
}

impl Layout {
    const fn of(settings: &Settings) -> Self {
        Self {
            tickets: settings.usable_tickets(),
            features: settings.features,
            classes: settings.protect.as_slice().len() as u8,
            buckets: settings.budget.is_some() as u8,
            follows: settings.follow as u8,
            joins: settings.join as u8,
        }
    }

    /// The length of a pool that has an item for each ticket if it `is_used`.
    const fn per_ticket(self, is_used: bool) -> usize {
        if is_used { self.tickets as usize } else { 0 }
    }

    /// The pools that a saved ledger holds too. They come first.
    const fn ledger_bytes(self) -> usize {
        pool_bytes::<ClassLedger>(self.classes as usize)
            + pool_bytes::<Bucket>(self.buckets as usize)
    }

    const fn bytes(self) -> usize {
        let links = self.per_ticket(self.follows != 0);
        size_of::<Self>()
            + self.ledger_bytes()
            + pool_bytes::<ClassSteps>(self.per_ticket(self.classes != 0))
            + pool_bytes::<u32>(self.per_ticket(self.follows | self.joins != 0))
            + pool_bytes::<Link>(links)
            + pool_bytes::<FollowRecord>(links)
            + pool_bytes::<FollowModel>(self.follows as usize)
            + pool_bytes::<u8>(self.follows as usize * self.features as usize)
    }
}

/// The pools, typed. Those of a setting that is off are empty.
#[derive(Default)]
pub(super) struct Extras<'a> {
    pub(super) classes: &'a mut [ClassLedger],
    pub(super) bucket: Option<&'a mut Bucket>,
    /// For each ticket, the rest of its audit.
    pub(super) class_steps: &'a mut [ClassSteps],
    /// For each ticket, the samples that follow or have joined it.
    pub(super) waiting: &'a mut [u32],
    pub(super) links: &'a mut [Link],
    pub(super) scorer: Option<FollowScorer<'a>>,
    pub(super) joins: bool,
}

/// The words that hold a [`Layout`] and its pools. With every setting off there are none.
pub(super) struct ExtraMemory<'m>(&'m mut [u64]);

impl<'m> ExtraMemory<'m> {
    pub(super) const fn bytes(settings: &Settings) -> usize {
        if settings.has_extras() { Layout::of(settings).bytes() } else { 0 }
    }

    /// How many of those [`bytes`](Self::bytes) each ticket takes.
    pub(super) const fn ticket_bytes(settings: &Settings) -> usize {
        // Eight items of any size fill whole words.
        let layout = Layout { tickets: 0, ..Layout::of(settings) };
        (Layout { tickets: 8, ..layout }.bytes() - layout.bytes()) / 8
    }

    /// How many of them a saved ledger holds.
    pub(super) const fn ledger_bytes(settings: &Settings) -> usize {
        Layout::of(settings).ledger_bytes()
    }

    pub(super) fn none() -> Self {
        Self(&mut [])
    }

    pub(super) fn new(settings: &Settings, parameters: &Parameters, arena: &mut Arena<'m>) -> Self {
        let mut memory = Self(arena.take(Self::bytes(settings) / WORD));
        if let Some(first) = memory.0.first_mut() {
            *first = must_cast(Layout::of(settings));
        }
        let extras = memory.pools();
        for (class, protection) in extras.classes.iter_mut().zip(settings.protect.as_slice()) {
            *class = ClassLedger::new(protection, parameters);
        }
        if let (Some(bucket), Some(budget)) = (extras.bucket, settings.budget) {
            *bucket = Bucket::full(budget);
        }
        if let Some(scorer) = extras.scorer {
            *scorer.model = FollowModel::new();
        }
        memory
    }

    fn layout(&self) -> Layout {
        must_cast(self.0.first().copied().unwrap_or(0))
    }

    pub(super) fn pools(&mut self) -> Extras<'_> {
        let layout = self.layout();
        let words = &mut self.0.get_mut(1..).unwrap_or_default();
        let (follows, joins) = (layout.follows != 0, layout.joins != 0);
        let classes = carve(words, layout.classes.into());
        let bucket = carve(words, layout.buckets.into()).first_mut();
        let class_steps = carve(words, layout.per_ticket(layout.classes != 0));
        let waiting = carve(words, layout.per_ticket(follows || joins));
        let links = carve(words, layout.per_ticket(follows));
        let records = carve(words, links.len());
        let scorer = carve(words, layout.follows.into()).first_mut().map(|model| FollowScorer {
            model,
            previous: carve(words, layout.features.into()),
            records,
        });
        Extras { classes, bucket, class_steps, waiting, links, scorer, joins }
    }

    pub(super) fn classes(&self) -> &[ClassLedger] {
        let words = usize::from(self.layout().classes) * size_of::<ClassLedger>() / WORD;
        bytemuck::try_cast_slice(self.0.get(1..=words).unwrap_or_default()).unwrap_or_default()
    }

    /// All that a snapshot holds.
    pub(super) fn state(&self) -> &[u8] {
        must_cast_slice(self.0.get(1..).unwrap_or_default())
    }

    pub(super) fn state_mut(&mut self) -> &mut [u8] {
        must_cast_slice_mut(self.0.get_mut(1..).unwrap_or_default())
    }

    /// The start of that state: what a saved ledger holds.
    pub(super) fn ledgers(&self) -> &[u8] {
        self.state().get(..self.layout().ledger_bytes()).unwrap_or_default()
    }

    pub(super) fn ledgers_mut(&mut self) -> &mut [u8] {
        let length = self.layout().ledger_bytes();
        self.state_mut().get_mut(..length).unwrap_or_default()
    }
}
