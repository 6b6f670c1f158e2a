//! A user who does everything that the interface allows, in random order, and keeps books of their
//! own to hold the labeler to.

use askless_core::{
    Action, AnswerRate, Budget, Delta, Epsilon, InputError, Label, Labeler, Method, Promise,
    Protection, Settings, StaleTicket, Tally, Ticket,
    kernel::{Family, KernelWriter, Kernels, Part},
};
use rand::{RngExt, seq::IndexedRandom};

use crate::support::{Random, memory, random, settings};

/// Settings from all over their ranges, with a bias for the ends.
pub(crate) fn any_settings(method: Method, random: &mut Random) -> Settings {
    let mut settings = settings(method, *[1, 2, 3, 5, 16, 64, 255, 256].choose(random).unwrap());
    settings.promise = *[Promise::Sure, Promise::Average].choose(random).unwrap();
    settings.epsilon = Epsilon::new(*[0.0001, 0.05, 0.2, 0.5].choose(random).unwrap()).unwrap();
    settings.delta = Delta::new(*[1e-9, 0.05, 0.5].choose(random).unwrap()).unwrap();
    settings.answer_rate = AnswerRate::new(*[0.0, 0.01, 0.9, 1.0].choose(random).unwrap()).ok();
    settings.tickets = random.random_range(1..6);
    settings.patience = *[0, 3, 40, u32::MAX].choose(random).unwrap();
    settings.memory = 1400 + 28 * u32::from(settings.features) + random.random_range(0..2000);
    settings.adapt_weights = random.random_bool(0.8);
    if method != Method::Plal && random.random() {
        settings.horizon = *[0, 1, 1000, u32::MAX].choose(random).unwrap();
        settings.follow = random.random();
        settings.join = !settings.follow && settings.answer_rate.is_none() && random.random();
        let (questions, samples) =
            *[(0, 0), (1, 3), (9, 20), (u32::MAX, u32::MAX)].choose(random).unwrap();
        settings.budget = Budget::new(questions, samples).ok();
        for class in [0, 255, 9, 10]
            .into_iter()
            .take(random.random_range(0..8) / 2 * random.random_range(0..3))
        {
            let mut protection = Protection::new(Label::new(class), settings.epsilon);
            protection.horizon = *[0, 100, u32::MAX].choose(random).unwrap();
            settings.protect = settings.protect.with(protection).unwrap();
        }
        settings.memory += 700 + u32::from(settings.features);
    }
    settings
}

/// A labeler with a kernel that only weighs the features, and one that takes the general path.
pub(crate) fn with_kernels(settings: &Settings, seed: u64) -> Labeler<'static> {
    let weights: Vec<_> = (1..=settings.features).map(|place| 1.0 / f64::from(place)).collect();
    let mut writer = KernelWriter::new(vec![0; 4 * weights.len() + 64].leak(), settings.features);
    for family in [Family::Linear, Family::Laplacian] {
        writer.push(&[Part::new(family, &weights)]).unwrap();
    }
    let kernels: Kernels<'static> = writer.finish().unwrap();
    Labeler::new(settings, kernels, memory(settings), seed).unwrap()
}

#[derive(Clone)]
struct Question {
    ticket: Ticket,
    sample: u64,
    point: Vec<u8>,
    /// The samples that follow it, or have joined it.
    waiting: u32,
}

#[derive(Clone)]
pub(crate) struct User {
    settings: Settings,
    random: Random,
    /// The chance of an arbitrary label, and of each rare action.
    noise: f64,
    /// Whether the labeler started as the books did, so that they can be held against it.
    strict: bool,
    open: Vec<Question>,
    closed: Vec<Ticket>,
    tally: Tally,
}

impl User {
    pub(crate) fn new(settings: &Settings, seed: u64) -> Self {
        let mut random = random(seed);
        let noise = *[0.0, 0.002, 0.02, 0.3].choose(&mut random).unwrap();
        let (open, closed, tally) = (Vec::new(), vec![Ticket::new(0)], Tally::default());
        Self { settings: *settings, random, noise, strict: true, open, closed, tally }
    }

    /// A user of a labeler in an unknown state, who minds only that it does not panic.
    pub(crate) fn lenient(settings: &Settings, seed: u64) -> Self {
        Self { strict: false, ..Self::new(settings, seed) }
    }

    /// Presents a sample, then perhaps answers, errs or meddles.
    pub(crate) fn step(&mut self, labeler: &mut Labeler<'_>) -> Action {
        let decision = self.observe(labeler);
        while !self.open.is_empty() && self.random.random_bool(0.7) {
            self.settle(labeler);
        }
        if self.random.random_bool(self.noise) {
            self.meddle(labeler);
        }
        assert!(!self.strict || labeler.tally() == self.tally, "{:?}", self.settings);
        decision
    }

    fn point(&mut self) -> Vec<u8> {
        let features = self.settings.features.into();
        match self.random.random_range(0..10) {
            3..7 if let Some(question) = self.open.last() => question.point.clone(),
            0 => vec![0; features],
            1 => vec![u8::MAX; features],
            2 => (0..features).map(|_| u8::from(self.random.random::<bool>()) * u8::MAX).collect(),
            _ => (0..features).map(|_| self.random.random()).collect(),
        }
    }

    fn label(&mut self, point: &[u8]) -> Label {
        let noisy = self.random.random_bool(self.noise);
        Label::new(if noisy { self.random.random() } else { point[0] / 128 * u8::MAX })
    }

    fn observe(&mut self, labeler: &mut Labeler<'_>) -> Action {
        let (point, sample) = (self.point(), self.tally.samples);
        let patience = self.settings.patience.into();
        for question in self.open.extract_if(.., |question| sample - question.sample > patience) {
            self.closed.push(question.ticket);
            self.tally.missing += 1;
        }
        let away = self.random.random_bool(self.noise);
        let may_wait = !away && !self.random.random_bool(self.noise);
        let decision = if may_wait {
            let verdict = labeler.decide(&point).unwrap();
            assert!(verdict.sample == sample || !self.strict);
            verdict.action
        } else {
            let decision =
                if away { labeler.observe_unattended(&point) } else { labeler.observe(&point) };
            decision.unwrap().into()
        };

        let Settings { follow, join, budget, tickets, .. } = self.settings;
        let can_ask = !away && self.open.len() < if join { 1 } else { tickets.into() };
        let must_join = may_wait && join && !self.open.is_empty();
        assert!(matches!(decision, Action::Join(_)) == must_join || !self.strict);
        // PLAL's certified cells need no audit, and an answer out of turn still holds its ticket.
        let exempt = !self.strict || self.settings.method == Method::Plal;
        self.tally.samples += 1;
        match decision {
            Action::Infer(_) => {
                assert!(can_ask || exempt);
                self.tally.inferred += 1;
            }
            Action::Ask(ticket) => {
                assert!(can_ask || !self.strict);
                self.open.push(Question { ticket, sample, point, waiting: 0 });
                self.tally.asked += 1;
            }
            Action::Unlabeled { .. } => {
                // A follower's audit holds its ticket until its parent is closed.
                assert!(!can_ask || exempt || follow || budget.is_some());
                self.tally.unlabeled += 1;
            }
            Action::Follow(ticket) | Action::Join(ticket) if self.strict => {
                assert!(must_join || can_ask && follow);
                self.open.iter_mut().find(|it| it.ticket == ticket).unwrap().waiting += 1;
                self.tally.unlabeled += 1;
            }
            _ => assert!(!self.strict),
        }
        decision
    }

    fn settle(&mut self, labeler: &mut Labeler<'_>) {
        let question = self.open.swap_remove(self.random.random_range(0..self.open.len()));
        self.closed.push(question.ticket);
        if self.random.random_bool(self.noise) {
            assert!(labeler.decline(question.ticket).is_ok() || !self.strict);
            self.tally.missing += 1;
            return;
        }
        let label = self.label(&question.point);
        let answered = labeler.answer(question.ticket, label);
        if self.strict {
            let answered = answered.unwrap();
            assert_eq!((answered.point, answered.sample), (&question.point[..], question.sample));
            assert_eq!(answered.waiting, question.waiting);
            self.tally.unlabeled -= u64::from(question.waiting);
            self.tally.inferred += if self.settings.join { 0 } else { question.waiting.into() };
            self.tally.answered += 1;
            self.tally.caught += u64::from(answered.guess.is_some_and(|guess| guess != label));
        }
    }

    fn meddle(&mut self, labeler: &mut Labeler<'_>) {
        let point = self.point();
        let label = self.label(&point);
        match self.random.random_range(0..41) {
            0..10 => labeler.teach(&point, label).unwrap(),
            10..20 => {
                let ticket = *self.closed.choose(&mut self.random).unwrap();
                let results = [labeler.answer(ticket, label).map(drop), labeler.decline(ticket)];
                assert!(results == [Err(StaleTicket); 2] || !self.strict);
            }
            20..30 => {
                let (expected, found) = (point.len(), point.len() - 1);
                let refusal = labeler.observe(&point[1..]);
                assert_eq!(refusal, Err(InputError::Width { expected, found }));
            }
            30..40 => {
                let index = self.random.random_range(0..3);
                let possible = index < 2 && self.settings.method != Method::Plal;
                assert_eq!(labeler.use_kernel(index).is_ok(), possible);
            }
            _ => {
                labeler.reopen(self.random.random());
                self.tally.missing += self.open.len() as u64;
                self.closed.extend(self.open.drain(..).map(|question| question.ticket));
            }
        }
    }
}
