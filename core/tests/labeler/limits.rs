//! No setting, input or saved state makes a labeler panic or overflow.

use askless_core::{ConfigError, Label, Labeler, Settings, kernel::Kernels, snapshot::Persist};
use rand::{RngExt, seq::IndexedRandom};

use crate::{
    support::{METHODS, Random, memory, quarters, random, run, settings, start},
    user::{User, any_settings, with_kernels},
};

fn refusal(settings: &Settings) -> Option<ConfigError> {
    Labeler::new(settings, Kernels::NONE, memory(settings), 0).err()
}

#[test]
fn any_use_under_any_settings_keeps_the_tally_true() {
    for method in METHODS {
        let mut inferred = 0;
        for seed in 0..100 {
            let settings = any_settings(method, &mut random(seed));
            let (mut labeler, mut user) =
                (with_kernels(&settings, seed), User::new(&settings, seed));
            for _ in 0..1500 {
                let _ = user.step(&mut labeler);
            }
            let (used, capacity) = labeler.occupancy();
            assert!(used <= capacity);
            inferred += labeler.tally().inferred;
        }
        assert!(inferred > 10_000, "{method:?} inferred only {inferred}");
    }
}

#[test]
fn settings_out_of_range_are_refused() {
    for method in METHODS {
        let mut no_ticket = settings(method, 1);
        no_ticket.tickets = 0;
        let widths = [0, 257, u16::MAX].map(|features| settings(method, features));
        for settings in widths.into_iter().chain([no_ticket]) {
            assert!(matches!(refusal(&settings), Some(ConfigError::Invalid(_))), "{settings:?}");
        }
    }
}

#[test]
fn too_little_memory_is_refused_with_the_least_that_would_do() {
    for method in METHODS {
        for (features, tickets) in [(1, 1), (2, 4), (7, 3), (64, 4), (256, u16::MAX)] {
            let mut settings = settings(method, features);
            (settings.tickets, settings.memory) = (tickets, 0);
            let Some(ConfigError::Memory { needed, available: 0 }) = refusal(&settings) else {
                panic!("{settings:?}: {:?}", refusal(&settings));
            };
            settings.memory = needed as u32 - 1;
            let available = needed - 1;
            assert_eq!(refusal(&settings), Some(ConfigError::Memory { needed, available }));

            settings.memory = needed as u32;
            let (mut labeler, mut user) = (with_kernels(&settings, 1), User::new(&settings, 1));
            for _ in 0..300 {
                let _ = user.step(&mut labeler);
            }
        }
    }
}

#[test]
fn a_slice_shorter_than_the_settings_say_is_refused() {
    for settings in METHODS.map(|method| settings(method, 2)) {
        let (needed, short) = (8 * settings.words(), &mut memory(&settings)[1..]);
        let error = Labeler::new(&settings, Kernels::NONE, short, 0).err();
        assert_eq!(error, Some(ConfigError::Memory { needed, available: needed - 8 }));
    }
}

#[test]
fn a_labeler_and_its_memory_fit_the_memory_setting() {
    let settings = Settings::new(16);
    assert!(size_of::<Labeler<'_>>() + size_of_val(memory(&settings)) <= 8192);
}

#[test]
fn more_memory_than_the_pools_can_index_is_harmless() {
    for method in METHODS {
        let mut settings = settings(method, 2);
        settings.memory = 4 << 20;
        let mut random = random(1);
        let score = run(&mut start(&settings, 1), 3000, || quarters(&mut random));
        assert!(score.asked < 2000 && score.wrong <= 150, "{method:?}: {score:?}");
    }
}

/// Overwrites some or all of a part with random bytes, or with those that make extreme numbers.
fn spoil(part: &mut [u8], share: f64, random: &mut Random) {
    let extremes: &[u8] = match random.random_range(0..4) {
        0 => &[0xff],
        1 => &[0, 0xff, 0x7f, 0x80],
        _ => &[],
    };
    for byte in part {
        if random.random_bool(share) {
            *byte = extremes.choose(random).copied().unwrap_or_else(|| random.random());
        }
    }
}

/// A checksum keeps out accidents, but anyone can compute one. This also starts every counter at
/// its limit.
#[test]
fn any_saved_state_is_harmless() {
    for method in METHODS {
        for seed in 0..600 {
            let mut random = random(seed);
            let settings = any_settings(method, &mut random);
            let (mut labeler, mut user) =
                (with_kernels(&settings, 1), User::lenient(&settings, seed));
            for share in [0.0, 0.02, 0.2, 1.0] {
                labeler.parts_mut(&mut |part| {
                    if random.random() {
                        spoil(part, share, &mut random);
                    }
                });
                let before = labeler.tally().samples;
                for _ in 0..30 {
                    let _ = user.step(&mut labeler);
                }
                assert_eq!(labeler.tally().samples.wrapping_sub(before), 30);
                let _ = (labeler.occupancy(), labeler.weight(0), labeler.starved_at());
                let _ = (labeler.wrong_labels(), labeler.wrong_labels_of(Label::new(0)));
            }
        }
    }
}
