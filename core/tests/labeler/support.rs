//! Labelers and streams for the tests.

use askless_core::{
    Decision, Label, Labeler, Method, Settings, Ticket,
    kernel::Kernels,
    snapshot::{Persist, Restore, Snapshot, SnapshotError},
};
use rand::{RngExt, SeedableRng};
pub(crate) use rand_xoshiro::Xoshiro256PlusPlus as Random;

pub(crate) const AUDITED: [Method; 2] = [Method::Nearest, Method::Dyadic];
pub(crate) const METHODS: [Method; 3] = [Method::Nearest, Method::Dyadic, Method::Plal];

pub(crate) fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub(crate) fn settings(method: Method, features: u16) -> Settings {
    let mut settings = Settings::new(features);
    settings.method = method;
    settings
}

/// Memory that is not zero to begin with, as on a device.
pub(crate) fn memory(settings: &Settings) -> &'static mut [u64] {
    vec![0xdead_beef_dead_beef; settings.words()].leak()
}

pub(crate) fn start(settings: &Settings, seed: u64) -> Labeler<'static> {
    Labeler::new(settings, Kernels::NONE, memory(settings), seed).unwrap()
}

pub(crate) fn saved(state: &dyn Persist) -> Vec<u8> {
    let snapshot = Snapshot::new(state);
    let mut bytes = vec![0; snapshot.size()];
    assert_eq!(snapshot.read_at(0, &mut bytes), bytes.len());
    bytes
}

pub(crate) fn restored<T: Persist>(state: T, bytes: &[u8]) -> Result<T, SnapshotError> {
    let mut restore = Restore::new(state);
    restore.write(bytes)?;
    restore.finish()
}

/// A point of the square, in the class of its quarter.
pub(crate) fn quarters(random: &mut Random) -> (Vec<u8>, Label) {
    let [x, y]: [u8; 2] = random.random();
    (vec![x, y], Label::new(x / 128 * 2 + y / 128))
}

/// What became of a stretch of samples.
#[derive(Debug, Default)]
pub(crate) struct Score {
    pub(crate) asked: u32,
    pub(crate) wrong: u32,
}

/// Labels `samples` draws, with every question answered at once.
pub(crate) fn run(
    labeler: &mut Labeler<'_>,
    samples: u32,
    mut draw: impl FnMut() -> (Vec<u8>, Label),
) -> Score {
    let mut score = Score::default();
    for _ in 0..samples {
        let (point, truth) = draw();
        match labeler.observe(&point).unwrap() {
            Decision::Infer(label) => score.wrong += u32::from(label != truth),
            Decision::Ask(ticket) => {
                labeler.answer(ticket, truth).unwrap();
                score.asked += 1;
            }
            Decision::Unlabeled { .. } => panic!("no ticket is free"),
        }
    }
    score
}

/// A labeler of two features that has learnt the [`quarters`] and has credit to spend.
pub(crate) fn trained(settings: &Settings, seed: u64) -> Labeler<'static> {
    let (mut labeler, mut random) = (start(settings, seed), random(seed));
    run(&mut labeler, 5000, || quarters(&mut random));
    labeler
}

/// Observes a point that must be asked.
#[track_caller]
pub(crate) fn ask(labeler: &mut Labeler<'_>, point: &[u8]) -> Ticket {
    match labeler.observe(point).unwrap() {
        Decision::Ask(ticket) => ticket,
        other => panic!("{other:?} is not a question"),
    }
}
