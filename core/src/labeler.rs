//! One type for all three methods, chosen at run time.

use crate::{
    Action, Answered, Auditor, Code, ConfigError, Decision, InputError, Label, Method, SavedLedger,
    Settings, StaleTicket, Tally, Ticket, Verdict, WrongLabels,
    code::{cast, linked},
    decision::Allowed,
    kernel::Kernels,
    plal::Plal,
    predictor::{BuiltIn, Dyadic, Nearest},
    settings::HEADER_BYTES,
    snapshot::{LayoutVersion, Persist, SnapshotError},
};

const _: () = assert!(size_of::<Labeler<'_>>() <= HEADER_BYTES);

/// A labeler of the [`Method`] that its [`Settings`] name.
///
/// Firmware that needs only one audited method is smaller with [`Auditor::nearest`] or
/// [`Auditor::dyadic`], which decide the same.
///
/// ```
/// use askless_core::{Decision, Label, Labeler, Method, Settings, kernel::Kernels};
///
/// let mut settings = Settings::new(2);
/// settings.method = Method::Plal;
/// let mut memory = vec![0; settings.words()];
/// let mut labeler = Labeler::new(&settings, Kernels::NONE, &mut memory, 0)?;
///
/// while let Decision::Ask(ticket) = labeler.observe(&[3, 200])? {
///     labeler.answer(ticket, Label::new(4))?;
/// }
/// assert_eq!(labeler.observe(&[90, 17])?, Decision::Infer(Label::new(4)));
/// assert_eq!(labeler.tally().asked, 74);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
pub struct Labeler<'m>(Inner<'m>);

#[allow(
    clippy::large_enum_variant,
    reason = "there is no heap, and the header has room for the largest"
)]
enum Inner<'m> {
    Nearest(AuditedNearest<'m>, cast!(AuditedNearest<'_> => Labeling)),
    Dyadic(AuditedDyadic<'m>, cast!(AuditedDyadic<'_> => Labeling)),
    Plal(Plal<'m>, cast!(Plal<'_> => Labeling)),
}

type AuditedNearest<'m> = Auditor<'m, Nearest<'m>>;
type AuditedDyadic<'m> = Auditor<'m, Dyadic<'m>>;

/// The calls that run much of a method's own code, which a [`Code`] may leave out. They are linked
/// all together, so those that need little, or that few programs make, are not among them.
pub(crate) trait Labeling {
    fn act(&mut self, point: &[u8], allowed: Allowed) -> Result<Action, InputError>;
    fn answer(&mut self, ticket: Ticket, label: Label) -> Result<Answered<'_>, StaleTicket>;
    fn decline(&mut self, ticket: Ticket) -> Result<(), StaleTicket>;
    fn teach(&mut self, point: &[u8], label: Label) -> Result<(), InputError>;
}

impl<'m, P: BuiltIn<'m>> Labeling for Auditor<'m, P> {
    fn act(&mut self, point: &[u8], allowed: Allowed) -> Result<Action, InputError> {
        self.act_advised(point, allowed, P::advisor)
    }

    fn answer(&mut self, ticket: Ticket, label: Label) -> Result<Answered<'_>, StaleTicket> {
        self.answer(ticket, label)
    }

    fn decline(&mut self, ticket: Ticket) -> Result<(), StaleTicket> {
        self.decline(ticket)
    }

    fn teach(&mut self, point: &[u8], label: Label) -> Result<(), InputError> {
        self.teach(point, label)
    }
}

pub(crate) type NewLabeler = for<'m> fn(
    &Code,
    &Settings,
    Kernels<'m>,
    &'m mut [u64],
    u64,
) -> Result<Labeler<'m>, ConfigError>;

/// Defines a [`NewLabeler`].
macro_rules! constructor {
    ($name:ident, $variant:ident, $new:path) => {
        pub(crate) fn $name<'m>(
            code: &Code,
            settings: &Settings,
            kernels: Kernels<'m>,
            memory: &'m mut [u64],
            seed: u64,
        ) -> Result<Labeler<'m>, ConfigError> {
            // Unlike `?`, `map` builds the value in place, which halves the stack that this takes.
            let method = $new(code, settings, kernels, memory, seed);
            method.map(|it| Labeler(Inner::$variant(it, |it| it)))
        }
    };
}
constructor!(new_nearest, Nearest, Auditor::with_code);
constructor!(new_dyadic, Dyadic, Auditor::with_code);
constructor!(new_plal, Plal, Plal::new);

/// Evaluates one expression for both auditors and, unless it is the same, another for PLAL.
macro_rules! each {
    ($inner:expr, $any:ident => $all:expr) => {
        each!($inner, $any => $all, $any => $all)
    };
    ($inner:expr, $auditor:pat => $audited:expr, $plal:pat => $plain:expr) => {
        match $inner {
            Inner::Nearest($auditor, _) => $audited,
            Inner::Dyadic($auditor, _) => $audited,
            Inner::Plal($plal, _) => $plain,
        }
    };
}

impl<'m> Labeler<'m> {
    /// A labeler in [`Settings::words`] of `memory`, starting with the first of the `kernels`, if
    /// any. `seed` governs every coin: give each task and each boot a fresh one.
    pub fn new(
        settings: &Settings,
        kernels: Kernels<'m>,
        memory: &'m mut [u64],
        seed: u64,
    ) -> Result<Self, ConfigError> {
        Self::with_code(&Code::ALL, settings, kernels, memory, seed)
    }

    pub(crate) fn with_code(
        code: &Code,
        settings: &Settings,
        kernels: Kernels<'m>,
        memory: &'m mut [u64],
        seed: u64,
    ) -> Result<Self, ConfigError> {
        let new = match settings.method {
            Method::Nearest => code.nearest,
            Method::Dyadic => code.dyadic,
            Method::Plal => code.plal,
        };
        linked(new)?(code, settings, kernels, memory, seed)
    }

    fn method(&mut self) -> &mut dyn Labeling {
        match &mut self.0 {
            Inner::Nearest(method, cast) => cast(method),
            Inner::Dyadic(method, cast) => cast(method),
            Inner::Plal(method, cast) => cast(method),
        }
    }

    /// Decides about the next sample at once, in bounded work. See [`Auditor::decide`].
    pub fn decide(&mut self, point: &[u8]) -> Result<Verdict, InputError> {
        let sample = self.tally().samples;
        Ok(Verdict { sample, action: self.act(point, Allowed::AskingOrWaiting)? })
    }

    /// Like [`decide`](Self::decide), but the sample never follows or joins a question.
    pub fn observe(&mut self, point: &[u8]) -> Result<Decision, InputError> {
        self.act(point, Allowed::Asking).map(Action::immediate)
    }

    /// Like [`observe`](Self::observe), while the oracle is known to be away. It never asks, and
    /// only PLAL's certified cells infer.
    pub fn observe_unattended(&mut self, point: &[u8]) -> Result<Decision, InputError> {
        self.act(point, Allowed::Neither).map(Action::immediate)
    }

    pub(crate) fn act(&mut self, point: &[u8], allowed: Allowed) -> Result<Action, InputError> {
        self.method().act(point, allowed)
    }

    /// Takes the oracle's answer to an open question, whenever it comes.
    pub fn answer(&mut self, ticket: Ticket, label: Label) -> Result<Answered<'_>, StaleTicket> {
        self.method().answer(ticket, label)
    }

    /// See [`Auditor::guess`]. PLAL does not guess.
    pub fn guess(&self, ticket: Ticket) -> Option<Label> {
        each!(&self.0, auditor => auditor.guess(ticket), _ => None)
    }

    /// Whether the question still awaits its answer: it has not been settled, and has not expired.
    pub fn is_open(&self, ticket: Ticket) -> bool {
        each!(&self.0, any => any.is_open(ticket))
    }

    /// See [`Auditor::open_ticket`].
    pub fn open_ticket(&self) -> Option<Ticket> {
        each!(&self.0, any => any.open_ticket())
    }

    /// Gives up on an open question. Its sample stays without a label, as do those that wait for it.
    pub fn decline(&mut self, ticket: Ticket) -> Result<(), StaleTicket> {
        self.method().decline(ticket)
    }

    /// Trains on a label that was given unasked. It counts towards no promise, and PLAL ignores it.
    pub fn teach(&mut self, point: &[u8], label: Label) -> Result<(), InputError> {
        self.method().teach(point, label)
    }

    /// The class that what has been learnt gives a point, if any: PLAL has one only in a certified
    /// cell. This changes nothing, the point is no sample, and no promise covers the result.
    ///
    /// ```
    /// use askless_core::{Label, Labeler, Settings, kernel::Kernels};
    ///
    /// let mut memory = [0; Settings::new(2).words()];
    /// let mut labeler = Labeler::new(&Settings::new(2), Kernels::NONE, &mut memory, 0)?;
    /// assert_eq!(labeler.classify(&[20, 30])?, None);
    /// labeler.teach(&[10, 10], Label::new(0))?;
    /// labeler.teach(&[200, 200], Label::new(1))?;
    /// assert_eq!(labeler.classify(&[20, 30])?, Some(Label::new(0)));
    /// assert_eq!(labeler.stored_point(1), Some((&[200, 200][..], Label::new(1))));
    /// # Ok::<(), Box<dyn core::error::Error>>(())
    /// ```
    pub fn classify(&self, point: &[u8]) -> Result<Option<Label>, InputError> {
        each!(
            &self.0,
            auditor => auditor.check(point).map(|()| auditor.predictor().classify(point)),
            plal => plal.classify(point)
        )
    }

    /// See [`Nearest::stored_point`]. The other methods keep a tree, and give none. To start another
    /// labeler from these points, [`teach`](Self::teach) them to it.
    pub fn stored_point(&self, index: usize) -> Option<(&[u8], Label)> {
        match &self.0 {
            Inner::Nearest(auditor, _) => auditor.predictor().stored_point(index),
            _ => None,
        }
    }

    /// Switches to another of the kernels, keeping every stored answer and the promise. PLAL's
    /// bound needs a tree that is fixed in advance, so it refuses.
    pub fn use_kernel(&mut self, index: usize) -> Result<(), ConfigError> {
        const FIXED: ConfigError = ConfigError::Invalid("plal fixes its kernel at the start");
        each!(&mut self.0, auditor => auditor.predictor_mut().use_kernel(index), _ => Err(FIXED))
    }

    /// The index of the kernel in use.
    pub fn kernel(&self) -> usize {
        each!(&self.0, auditor => auditor.predictor().kernel(), _ => 0)
    }

    /// A feature's weight in the squared distance, the largest being 65535. PLAL has none.
    pub fn weight(&self, feature: usize) -> Option<u16> {
        each!(&self.0, auditor => Some(auditor.predictor().weight(feature)), _ => None)
    }

    /// How many points or nodes are stored, and how many can be.
    pub fn occupancy(&self) -> (usize, usize) {
        each!(&self.0, auditor => auditor.predictor().occupancy(), plal => plal.occupancy())
    }

    /// What has happened so far.
    #[inline(never)]
    pub fn tally(&self) -> Tally {
        each!(&self.0, any => any.tally())
    }

    /// See [`Auditor::wrong_labels`]. PLAL has no ledger.
    pub fn wrong_labels(&self) -> Option<WrongLabels> {
        each!(&self.0, auditor => Some(auditor.wrong_labels()), _ => None)
    }

    /// The same for the false and the missed cases of `class`, if it is protected.
    pub fn wrong_labels_of(&self, class: Label) -> Option<WrongLabels> {
        each!(&self.0, auditor => auditor.wrong_labels_of(class), _ => None)
    }

    /// The first sample whose answer found one of PLAL's pools full. Up to and including it, PLAL
    /// has asked exactly what batch PLAL asks.
    pub fn starved_at(&self) -> Option<u64> {
        each!(&self.0, _ => None, plal => plal.starved_at())
    }

    /// After an unclean stop: keeps what was learnt, drops the open questions, and starts the
    /// promise afresh with a new `seed`. See [`Auditor::reopen`].
    pub fn reopen(&mut self, seed: u64) {
        self.reopen_ledgers(seed, false);
    }

    /// See [`Auditor::reopen_with_horizon`], and the weaker promise that it leaves.
    pub fn reopen_with_horizon(&mut self, seed: u64) {
        self.reopen_ledgers(seed, true);
    }

    fn reopen_ledgers(&mut self, seed: u64, with_horizon: bool) {
        // PLAL's tree must hear of each open question, and its code is behind `decline`.
        while let Inner::Plal(plal, cast) = &mut self.0
            && plal.open_ticket().is_some_and(|ticket| cast(plal).decline(ticket).is_ok())
        {}
        each!(&mut self.0, auditor => auditor.reopen_ledgers(seed, with_horizon), plal => plal.renumber(seed));
    }

    /// Saves what the promise needs, for a deep sleep. PLAL has no ledger: its tree is its promise.
    /// A budget or a protected class needs [`write_ledger`](Self::write_ledger).
    pub fn save_ledger(&self) -> Option<SavedLedger> {
        let mut bytes = [0; SavedLedger::BYTES];
        self.write_ledger(&mut bytes).map(|_| SavedLedger::from_bytes(bytes))
    }

    /// Carries on the promise of a [`save_ledger`](Self::save_ledger). Open questions are dropped.
    pub fn restore_ledger(&mut self, saved: &SavedLedger) -> Result<(), SnapshotError> {
        self.read_ledger(saved.as_bytes())
    }

    /// See [`Auditor::write_ledger`]. PLAL has none.
    pub fn write_ledger(&self, buffer: &mut [u8]) -> Option<usize> {
        each!(&self.0, auditor => auditor.write_ledger(buffer), _ => None)
    }

    /// See [`Auditor::read_ledger`].
    pub fn read_ledger(&mut self, saved: &[u8]) -> Result<(), SnapshotError> {
        each!(&mut self.0, auditor => auditor.read_ledger(saved), _ => Err(SnapshotError::Settings))
    }
}

impl Persist for Labeler<'_> {
    fn fingerprint(&self) -> u32 {
        each!(&self.0, any => any.fingerprint())
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        each!(&self.0, any => any.parts(visit));
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        each!(&mut self.0, any => any.parts_mut(visit));
    }

    fn layout_version(&self) -> LayoutVersion {
        each!(&self.0, any => any.layout_version())
    }

    fn parts_mut_at(&mut self, version: LayoutVersion, visit: &mut dyn FnMut(&mut [u8])) {
        each!(&mut self.0, any => any.parts_mut_at(version, visit));
    }

    fn migrate(&mut self, from: LayoutVersion) {
        each!(&mut self.0, any => any.migrate(from));
    }
}
