//! Synthetic streams whose decisions depend on every fitted constant.
//!
//! This crate needs only the core, so the tests can cheaply build it a second time without
//! `--cfg askless_fit`.

use std::collections::VecDeque;

use askless_core::{
    Action, Budget, Epsilon, Label, Labeler, Method, Promise, Protection, Settings, kernel::Kernels,
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const CLASSES: usize = 5;

/// Noisy clusters, one for each class, and the labeler that they pass through.
struct Stream {
    samples: usize,
    features: u16,
    /// How far a coordinate may be from its class's centre. Every third is noise alone.
    spread: i16,
    /// The chance that the class is drawn anew for a sample.
    change: f64,
    /// The share of the samples whose label is drawn at random.
    label_noise: f64,
    /// How many labels are given unasked before the first sample.
    taught: usize,
    /// How many samples late each answer comes.
    delay: usize,
    /// One in so many questions is declined.
    decline_every: u64,
    epsilon: f64,
    memory: u32,
    /// Sets the rest.
    configure: fn(&mut Settings),
}

const SHUFFLED: Stream = Stream {
    samples: 3000,
    features: 6,
    spread: 70,
    change: 1.0,
    label_noise: 0.02,
    taught: 0,
    delay: 0,
    decline_every: u64::MAX,
    epsilon: 0.1,
    memory: 2048,
    configure: |_| (),
};

const STREAMS: [Stream; 11] = [
    SHUFFLED,
    Stream { features: 2, spread: 3, change: 0.02, taught: 200, epsilon: 0.5, ..SHUFFLED },
    Stream { features: 12, change: 0.05, delay: 3, memory: 8192, ..SHUFFLED },
    Stream { samples: 300, features: 256, spread: 255, memory: 16384, epsilon: 0.5, ..SHUFFLED },
    Stream { samples: 7000, features: 1, spread: 0, label_noise: 0.0, epsilon: 1e-4, ..SHUFFLED },
    Stream { configure: |it| it.horizon = 2500, ..SHUFFLED },
    Stream { samples: 1500, decline_every: 40, configure: |it| it.horizon = 5000, ..SHUFFLED },
    Stream {
        samples: 1500,
        change: 0.03,
        delay: 6,
        memory: 3072,
        configure: |it| (it.follow, it.tickets) = (true, 7),
        ..SHUFFLED
    },
    Stream { samples: 500, configure: |it| it.horizon = u32::MAX, ..SHUFFLED },
    Stream {
        samples: 1500,
        configure: |it| (it.budget, it.horizon) = (Budget::new(20, 200).ok(), 1500),
        ..SHUFFLED
    },
    Stream { samples: 2000, epsilon: 0.5, delay: 1, configure: protect, ..SHUFFLED },
];

fn protect(settings: &mut Settings) {
    let protection = Protection::new(Label::new(1), Epsilon::new(0.2).expect("ε is in range"));
    settings.protect = settings.protect.with(protection).expect("there is room");
}

/// A byte for each decision, on each stream under each audited method and promise.
pub fn decisions() -> Vec<u8> {
    let mut decisions = Vec::new();
    for (seed, stream) in (0..).zip(&STREAMS) {
        for method in [Method::Nearest, Method::Dyadic] {
            for promise in [Promise::Sure, Promise::Average] {
                let mut settings = Settings::new(stream.features);
                (settings.method, settings.promise) = (method, promise);
                settings.memory = stream.memory;
                settings.epsilon = Epsilon::new(stream.epsilon).expect("ε is in range");
                (stream.configure)(&mut settings);
                stream.play(&settings, seed, &mut decisions);
            }
        }
    }
    decisions
}

impl Stream {
    fn samples(&self, seed: u64) -> impl Iterator<Item = (Vec<u8>, Label)> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let centres: [[u8; 256]; CLASSES] = random.random();
        let mut class = 0;
        std::iter::repeat_with(move || {
            if random.random_bool(self.change) {
                class = random.random_range(0..CLASSES);
            }
            let coordinate = |axis: usize| {
                let centre = if axis % 3 == 2 { 128 } else { centres[class][axis].into() };
                (centre + random.random_range(-self.spread..=self.spread)).clamp(0, 255) as u8
            };
            let point = (0..self.features.into()).map(coordinate).collect();
            let is_noise = random.random_bool(self.label_noise);
            let label = if is_noise { random.random_range(0..CLASSES) } else { class };
            (point, Label::new(label as u8))
        })
    }

    fn play(&self, settings: &Settings, seed: u64, decisions: &mut Vec<u8>) {
        let mut memory = vec![0; settings.words()];
        let mut labeler =
            Labeler::new(settings, Kernels::NONE, &mut memory, seed).expect("the memory suffices");
        let (mut samples, mut due) = (self.samples(seed), VecDeque::new());
        for (point, label) in samples.by_ref().take(self.taught) {
            labeler.teach(&point, label).expect("the width is right");
        }
        for (time, (point, label)) in samples.take(self.samples).enumerate() {
            decisions.push(match labeler.decide(&point).expect("the width is right").action {
                Action::Infer(label) => b'0' + label.get(),
                Action::Unlabeled { .. } => b'-',
                Action::Ask(ticket) => {
                    due.push_back((time + self.delay, ticket, label));
                    b'?'
                }
                _ => b'=',
            });
            if let Some((_, ticket, label)) = due.pop_front_if(|(when, ..)| *when == time) {
                let closed = match labeler.tally().asked.is_multiple_of(self.decline_every) {
                    true => labeler.decline(ticket),
                    false => labeler.answer(ticket, label).map(drop),
                };
                closed.expect("the question is open");
            }
        }
    }
}
