//! The window within a pipeline, and its saved state.

use askless_core::{
    Action, Label, Settings, Verdict,
    pipeline::{Axis, Feature, Pipeline, Profile, Range, WindowFeatures},
    snapshot::{Persist, Restore, Snapshot, SnapshotError},
};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::{shape, window};

const AXES: [Axis; 2] = [Axis::I16, Axis::new(Range::new(0.0, 4095.0)).without(Feature::Band(0))];
const FEATURES: WindowFeatures<'_> = WindowFeatures::new(&AXES, 3);

fn profile(features: Option<WindowFeatures<'static>>) -> Profile<'static> {
    let count = features.map_or(8, |features| features.count());
    let ranges = [Range::new(-100.0, 200.0)].repeat(count).leak();
    let mut profile = Profile::new(Settings::new(count as u16), ranges);
    (profile.window, profile.window_features) = (Some(shape(23, 2)), features);
    profile
}

fn start(profile: &Profile<'static>) -> Pipeline<'static> {
    Pipeline::new(profile, vec![0; profile.words()].leak(), 1).unwrap()
}

/// Two sawtooth waves, whose speed and class change now and then.
fn reading(n: i32) -> ([i16; 2], Label) {
    let class = n / 300 % 2;
    ([(n * (7 + 30 * class) % 101) as i16, (n * n % 173) as i16], Label::new(class as u8))
}

fn run(
    pipeline: &mut Pipeline<'_>,
    readings: std::ops::Range<i32>,
    as_floats: bool,
) -> Vec<Verdict> {
    let step = |(reading, label): ([i16; 2], Label)| {
        let verdict = match as_floats {
            true => pipeline.decide_reading(&reading.map(f32::from)).unwrap()?,
            false => pipeline.decide_reading_i16(&reading).unwrap()?,
        };
        if let Action::Ask(ticket) = verdict.action {
            pipeline.answer(ticket, label).unwrap();
        }
        Some(verdict)
    };
    readings.map(reading).filter_map(step).collect()
}

fn saved(state: &dyn Persist) -> Vec<u8> {
    let snapshot = Snapshot::new(state);
    let mut bytes = vec![0; snapshot.size()];
    snapshot.read_at(0, &mut bytes);
    bytes
}

fn restored<T: Persist>(state: T, bytes: &[u8]) -> Result<T, SnapshotError> {
    let mut restore = Restore::new(state);
    restore.write(bytes)?;
    restore.finish()
}

#[test]
fn every_kind_of_pipeline_takes_integers_as_it_takes_floats() {
    let unwindowed = Profile::new(Settings::new(2), &[Range { lo: 0.0, hi: 150.0 }; 2]);
    for profile in [profile(Some(FEATURES)), profile(None), unwindowed] {
        let [mut integers, mut floats] = [(); 2].map(|()| start(&profile));
        assert_eq!(run(&mut integers, 0..1500, false), run(&mut floats, 0..1500, true));
        assert!(saved(&integers) == saved(&floats) && integers.labeler().tally().inferred > 0);
        assert!(integers.decide_reading_i16(&[1]).is_err());
    }
}

#[test]
fn a_snapshot_at_any_reading_resumes_exactly() {
    let profile = profile(Some(FEATURES));
    let mut unbroken = start(&profile);
    let (expected, mut found) = (run(&mut unbroken, 0..900, false), Vec::new());
    let mut pipeline = start(&profile);
    for n in 0..900 {
        pipeline = restored(start(&profile), &saved(&pipeline)).unwrap();
        found.extend(run(&mut pipeline, n..n + 1, false));
    }
    assert!(found == expected && saved(&pipeline) == saved(&unbroken));
}

#[test]
fn state_of_other_features_is_refused_even_if_it_is_as_long() {
    static SWAPPED: [Axis; 2] = [AXES[1], AXES[0]];
    static WIDER: [Axis; 2] = [Axis::new(Range::new(-4e4, 4e4)), AXES[1]];
    let bytes = saved(&start(&profile(Some(FEATURES))));
    for axes in [&SWAPPED, &WIDER] {
        let other = start(&profile(Some(WindowFeatures::new(axes, 3))));
        assert_eq!(saved(&other).len(), bytes.len());
        assert_eq!(restored(other, &bytes).err(), Some(SnapshotError::Settings));
    }
}

#[test]
fn a_profile_needs_a_window_and_a_range_for_each_of_its_features() {
    let (mut unwindowed, mut wider) = (profile(Some(FEATURES)), profile(Some(FEATURES)));
    unwindowed.window = None;
    wider.window_features = Some(WindowFeatures::new(&AXES, 4));
    for (profile, cause) in [(unwindowed, "need a window"), (wider, "one range for each")] {
        assert!(profile.check().unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn forged_state_gives_finite_features_and_a_reset_mends_it() {
    let mut random = Random::seed_from_u64(1);
    for _ in 0..300 {
        let [mut forged, mut fresh] = [(); 2].map(|()| window(shape(23, 2), FEATURES));
        forged.parts_mut(&mut |part| random.fill_bytes(part));
        for (reading, _) in (0..60).map(reading) {
            assert!(
                forged.push_i16(&reading).unwrap().into_iter().flatten().all(|it| it.is_finite())
            );
        }
        forged.reset();
        for (reading, _) in (0..60).map(reading) {
            assert_eq!(forged.push_i16(&reading), fresh.push_i16(&reading));
        }
    }
}

/// Profiles hold ranges and points of these very features, and boards hold this state.
#[test]
fn the_features_and_the_saved_bytes_never_change() {
    let (mut window, mut features) = (window(shape(23, 2), FEATURES), Vec::new());
    for (reading, _) in (0..500).map(reading) {
        features.extend_from_slice(window.push_i16(&reading).unwrap().unwrap_or_default());
    }
    let digest =
        features.iter().fold(0_u32, |sum, it| sum.wrapping_mul(31).wrapping_add(it.to_bits()));
    let snapshot = Snapshot::new(&window);
    assert_eq!((digest, snapshot.size(), snapshot.checksum()), (1_359_858_176, 796, 3_524_757_519));
}
