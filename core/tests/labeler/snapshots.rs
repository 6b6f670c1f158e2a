//! Whole snapshots, sound and damaged.

use askless_core::{
    AnswerRate, Delta, Epsilon, Labeler, Method, Promise, Settings,
    snapshot::{LayoutVersion, Persist, Restore, Snapshot, SnapshotError},
};
use rand::RngExt;

use crate::{
    support::{METHODS, random, restored, saved, settings, start, trained},
    user::{User, any_settings, with_kernels},
};

const HEADER: usize = 16;

/// Copies one labeler into another through a buffer of `chunk` bytes.
fn copy<'m>(from: &Labeler<'_>, to: Labeler<'m>, chunk: usize) -> Labeler<'m> {
    let (snapshot, mut restore) = (Snapshot::new(from), Restore::new(to));
    let mut buffer = vec![0; chunk];
    for offset in (0..snapshot.size()).step_by(chunk) {
        let length = snapshot.read_at(offset, &mut buffer);
        assert_eq!(length, chunk.min(snapshot.size() - offset));
        restore.write(&buffer[..length]).unwrap();
    }
    restore.finish().unwrap()
}

#[test]
fn a_run_resumed_again_and_again_equals_an_unbroken_one() {
    for method in METHODS {
        for seed in 0..40 {
            let mut random = random(seed);
            let settings = any_settings(method, &mut random);
            let (mut unbroken, mut resumed) =
                (with_kernels(&settings, seed), with_kernels(&settings, seed));
            let (mut user, mut same_user) =
                (User::new(&settings, seed), User::new(&settings, seed));
            for chunk in [1, 3, 16, 17, 64, 1000, 100_000] {
                resumed = copy(&resumed, with_kernels(&settings, random.random()), chunk);
                for _ in 0..random.random_range(1..400) {
                    assert_eq!(
                        same_user.step(&mut resumed),
                        user.step(&mut unbroken),
                        "{settings:?}"
                    );
                }
            }
            assert!(saved(&resumed) == saved(&unbroken), "{settings:?}");
        }
    }
}

#[test]
fn a_labeler_that_has_run_can_be_rolled_back() {
    for method in METHODS {
        let settings = settings(method, 2);
        let (mut labeler, mut user) = (with_kernels(&settings, 1), User::new(&settings, 1));
        let steps = |user: &mut User, labeler: &mut Labeler<'_>| -> Vec<_> {
            (0..1000).map(|_| user.step(labeler)).collect()
        };
        steps(&mut user, &mut labeler);
        let (bytes, mut same_user) = (saved(&labeler), user.clone());
        let first = steps(&mut user, &mut labeler);
        restored(&mut labeler, &bytes).unwrap();
        assert_eq!(steps(&mut same_user, &mut labeler), first);
    }
}

#[test]
fn the_layout_is_as_documented() {
    for method in METHODS {
        let settings = settings(method, 2);
        let labeler = trained(&settings, 1);
        let (snapshot, bytes) = (Snapshot::new(&labeler), saved(&labeler));
        let (body, checksum) = bytes.split_last_chunk().unwrap();
        let LayoutVersion { library, own } = labeler.layout_version();
        assert_eq!(body[..8], [&b"ASKS"[..], &library.to_le_bytes(), &own.to_le_bytes()].concat());
        assert_eq!(body[12..HEADER], ((body.len() - HEADER) as u32).to_le_bytes());
        let crc = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(body);
        assert_eq!((u32::from_le_bytes(*checksum), snapshot.checksum()), (crc, crc));

        assert_eq!(bytes.len(), saved(&start(&settings, 2)).len());
        assert!(bytes.len() <= settings.memory as usize);
        for offset in [bytes.len(), bytes.len() + 1, usize::MAX] {
            assert_eq!(snapshot.read_at(offset, &mut [0; 8]), 0);
        }
    }
}

fn small(method: Method) -> Settings {
    let mut settings = settings(method, 2);
    settings.memory = 1400;
    settings
}

#[test]
fn every_changed_byte_and_every_other_length_is_refused() {
    for settings in METHODS.map(small) {
        let (bytes, mut labeler) = (saved(&trained(&settings, 1)), start(&settings, 2));
        let mut refusal = |bytes: &[u8]| restored(&mut labeler, bytes).err();
        for place in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[place] ^= 2 << (place % 7);
            let expected = match place {
                4..8 => {
                    SnapshotError::Version(u32::from_le_bytes(changed[4..8].try_into().unwrap()))
                }
                8..HEADER => SnapshotError::Settings,
                _ => SnapshotError::Damaged,
            };
            assert_eq!(refusal(&changed), Some(expected), "byte {place}");
            assert_eq!(refusal(&bytes[..place]), Some(SnapshotError::Damaged), "{place} bytes");
        }
        assert_eq!(refusal(&[&bytes[..], &[0]].concat()), Some(SnapshotError::Damaged));
        assert_eq!(refusal(&bytes), None);
    }
}

#[test]
fn mangled_snapshots_are_refused_even_if_errors_on_the_way_are_ignored() {
    let mut random = random(3);
    for settings in METHODS.map(small) {
        let (bytes, mut labeler) = (saved(&trained(&settings, 1)), start(&settings, 2));
        for _ in 0..1000 {
            let mut mangled = bytes.clone();
            let start = random.random_range(0..bytes.len());
            let end = random.random_range(start..=bytes.len());
            match random.random_range(0..5) {
                0 => mangled[start..end].fill(0xff),
                1 => mangled[start..end].fill_with(|| random.random()),
                2 => mangled[start..end].reverse(),
                3 => drop(mangled.drain(start..end)),
                _ => mangled.extend_from_within(start..end),
            }
            let mut restore = Restore::new(&mut labeler);
            for chunk in mangled.chunks(random.random_range(1..200)) {
                let _ = restore.write(chunk);
            }
            assert_eq!(restore.finish().is_ok(), mangled == bytes);
        }
    }
}

#[test]
fn a_snapshot_of_other_settings_or_kernels_is_refused_and_touches_nothing() {
    let changes: [fn(&mut Settings); 9] = [
        |settings| settings.features = 3,
        |settings| settings.promise = Promise::Average,
        |settings| settings.epsilon = Epsilon::new(0.051).unwrap(),
        |settings| settings.delta = Delta::new(0.051).unwrap(),
        |settings| settings.answer_rate = AnswerRate::new(1.0).ok(),
        |settings| settings.memory += 8,
        |settings| settings.tickets += 1,
        |settings| settings.patience += 1,
        |settings| settings.adapt_weights = false,
    ];
    for ours in METHODS.map(small) {
        let changed = changes.map(|change| {
            let mut theirs = ours;
            change(&mut theirs);
            theirs
        });
        let others = changed.into_iter().chain(METHODS.map(small)).filter(|theirs| *theirs != ours);
        let mut labeler = trained(&ours, 1);
        let before = saved(&labeler);
        for other in others.map(|theirs| start(&theirs, 1)).chain([with_kernels(&ours, 1)]) {
            let refusal = restored(&mut labeler, &saved(&other)).err();
            assert_eq!(refusal, Some(SnapshotError::Settings));
        }
        assert!(saved(&labeler) == before);
    }
}
