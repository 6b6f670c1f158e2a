//! The runs whose state is in `tests/fixtures/pipeline/`, and the signal that they labelled.

use std::{fs, path::Path};

use askless_core::{
    Decision, Label, Ticket,
    pipeline::{Pipeline, Profile},
    snapshot::{Persist, Restore, Snapshot, SnapshotError},
    wire::Image,
};

/// The window of every run.
pub(crate) const LENGTH: u32 = 6;
pub(crate) const HOP: u32 = 4;

/// A run of the first release, stopped in the middle of a window with questions open.
pub(crate) struct Run {
    pub(crate) name: &'static str,
    /// The readings that it had taken.
    pub(crate) readings: u32,
    /// The ticket and the sample of each open question.
    pub(crate) open: [(u32, u64); 3],
    /// Its questions, answered or not, and its inferred labels.
    pub(crate) asked: u64,
    pub(crate) inferred: u64,
    /// The kernel in use.
    pub(crate) kernel: usize,
    /// The values that were out of range.
    pub(crate) clipped: u64,
}

pub(crate) const RUNS: [Run; 5] = [
    Run {
        name: "nearest-sure",
        readings: 8176,
        open: [(2654436275, 2038), (2654436276, 2041), (2654436277, 2042)],
        asked: 509,
        inferred: 1534,
        kernel: 1,
        clipped: 21,
    },
    Run {
        name: "nearest-average",
        readings: 8156,
        open: [(2654435891, 2034), (2654435892, 2036), (2654435893, 2037)],
        asked: 125,
        inferred: 1913,
        kernel: 1,
        clipped: 21,
    },
    Run {
        name: "dyadic-sure",
        readings: 8076,
        open: [(2654436289, 2010), (2654436290, 2016), (2654436291, 2017)],
        asked: 523,
        inferred: 1495,
        kernel: 1,
        clipped: 21,
    },
    Run {
        name: "dyadic-average",
        readings: 8020,
        open: [(2654435971, 2000), (2654435972, 2002), (2654435973, 2003)],
        asked: 205,
        inferred: 1799,
        kernel: 1,
        clipped: 21,
    },
    Run {
        name: "plal",
        readings: 8404,
        open: [(2654436455, 1999), (2654436456, 2049), (2654436457, 2099)],
        asked: 689,
        inferred: 1411,
        kernel: 0,
        clipped: 23,
    },
];

impl Run {
    pub(crate) fn image(&self) -> &'static [u8] {
        fixture(&format!("pipeline/{}-v1.image", self.name))
    }

    pub(crate) fn snapshot(&self) -> &'static [u8] {
        fixture(&format!("pipeline/{}-v1.snapshot", self.name))
    }

    pub(crate) fn profile(&self) -> Profile<'static> {
        Image::parse(self.image()).unwrap().profile
    }

    pub(crate) fn open_questions(&self) -> [(Ticket, u64); 3] {
        self.open.map(|(ticket, sample)| (Ticket::new(ticket), sample))
    }
}

/// A fixture's bytes, aligned as an image needs.
pub(crate) fn fixture(name: &str) -> &'static [u8] {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures");
    aligned(&fs::read(folder.join(name)).unwrap())
}

pub(crate) fn aligned(bytes: &[u8]) -> &'static [u8] {
    let words = vec![0_u32; bytes.len().div_ceil(4)].leak();
    let copy = &mut bytemuck::cast_slice_mut(words)[..bytes.len()];
    copy.copy_from_slice(bytes);
    copy
}

pub(crate) fn start(profile: &Profile<'static>, seed: u64) -> Pipeline<'static> {
    Pipeline::new(profile, vec![0; profile.words()].leak(), seed).unwrap()
}

pub(crate) fn saved(state: &dyn Persist) -> Vec<u8> {
    let snapshot = Snapshot::new(state);
    let mut bytes = vec![0; snapshot.size()];
    snapshot.read_at(0, &mut bytes);
    bytes
}

pub(crate) fn restored<T: Persist>(
    state: T,
    bytes: &[u8],
    chunk: usize,
) -> Result<T, SnapshotError> {
    let mut restore = Restore::new(state);
    bytes.chunks(chunk).try_for_each(|chunk| restore.write(chunk))?;
    restore.finish()
}

/// The class at a reading: three take turns.
fn class(reading: u32) -> u8 {
    (reading / 200 % 3) as u8
}

/// A level for each class, with noise.
pub(crate) fn value(reading: u32) -> f32 {
    let noise = (reading.wrapping_mul(reading).wrapping_mul(0x9e37_79b9) >> 28) as f32;
    f32::from(class(reading)) * 32.0 + noise
}

/// The class of a window: that of its last reading.
pub(crate) fn truth(sample: u64) -> Label {
    Label::new(class(sample as u32 * HOP + LENGTH - 1))
}

/// Pushes these readings and answers every question. Gives the decisions and the wrong labels.
pub(crate) fn label(
    pipeline: &mut Pipeline<'_>,
    readings: impl Iterator<Item = u32>,
) -> (Vec<Decision>, usize) {
    let (mut decisions, mut wrong) = (Vec::new(), 0);
    for reading in readings {
        let truth = truth(pipeline.labeler().tally().samples);
        let decision = pipeline.push(&[value(reading)]).unwrap();
        match decision {
            Some(Decision::Ask(ticket)) => _ = pipeline.answer(ticket, truth).unwrap(),
            Some(Decision::Infer(label)) => wrong += usize::from(label != truth),
            _ => {}
        }
        decisions.extend(decision);
    }
    (decisions, wrong)
}

/// Makes a run anew, up to its snapshot. Gives it with its readings and its open questions.
pub(crate) fn repeat(profile: &Profile<'static>) -> (Pipeline<'static>, u32, Vec<(u32, u64)>) {
    let (mut pipeline, mut readings, mut open) = (start(profile, 1), 8000, Vec::new());
    label(&mut pipeline, 0..readings);
    while (open.len() < 3 || readings % HOP != 0) && readings < 9000 {
        let sample = pipeline.labeler().tally().samples;
        if let Some(Decision::Ask(ticket)) = pipeline.push(&[value(readings)]).unwrap() {
            open.push((ticket.get(), sample));
        }
        readings += 1;
    }
    (pipeline, readings, open)
}
