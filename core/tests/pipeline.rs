//! The whole path from readings to decisions: switching kernels, warm starts and snapshots.

use askless_core::{
    ConfigError, Decision, InputError, Label, Method, Promise, Settings,
    kernel::{Family, KernelWriter, Kernels, Part},
    pairs::{CounterSettings, Sampling},
    pipeline::{Pipeline, Profile, Range, WindowShape},
    snapshot::{Restore, Snapshot, SnapshotError},
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

const FEATURES: usize = 8;
const RANGES: [Range; FEATURES] = [Range::new(0.0, 1.0); FEATURES];
/// The one feature that the labels depend on.
const GOOD: usize = 5;

/// A kernel for each feature, which all but ignores the others.
fn one_for_each_feature() -> Kernels<'static> {
    let mut writer = KernelWriter::new(vec![0; 256].leak(), FEATURES as u16);
    for feature in 0..FEATURES {
        let mut weights = [0.0001; FEATURES];
        weights[feature] = 1.0;
        writer.push(&[Part::new(Family::Linear, &weights)]).unwrap();
    }
    writer.finish().unwrap()
}

fn choosing(method: Method) -> Profile<'static> {
    let mut profile = Profile::new(Settings::new(FEATURES as u16), &RANGES);
    (profile.settings.method, profile.settings.adapt_weights) = (method, false);
    (profile.kernels, profile.counters) = (one_for_each_feature(), Some(CounterSettings::new()));
    profile
}

fn start(profile: &Profile<'static>, seed: u64) -> Pipeline<'static> {
    Pipeline::new(profile, vec![u64::MAX; profile.words()].leak(), seed).unwrap()
}

/// Streams samples whose class is the quarter that `feature` lies in. Gives the wrong labels, and
/// the most by which they ever passed 5% of the labels.
fn stream(pipeline: &mut Pipeline<'_>, feature: usize, samples: u32, random: &mut Random) -> f64 {
    let (mut wrong, mut excess) = (0.0, f64::MIN);
    for seen in 1..=samples {
        let sample: [f32; FEATURES] = random.random();
        let truth = Label::new((sample[feature] * 4.0) as u8);
        match pipeline.observe(&sample).unwrap() {
            Decision::Ask(ticket) => assert!(pipeline.answer(ticket, truth).is_ok()),
            decision => wrong += f64::from(u8::from(decision != Decision::Infer(truth))),
        }
        excess = excess.max(wrong - 0.05 * f64::from(seen));
    }
    excess
}

#[test]
fn counters_hand_the_good_kernel_to_both_audited_methods_and_save_questions() {
    for method in [Method::Nearest, Method::Dyadic] {
        let run = |counters| {
            let mut profile = choosing(method);
            profile.counters = counters;
            let mut pipeline = start(&profile, 1);
            assert!(stream(&mut pipeline, GOOD, 6_000, &mut Random::seed_from_u64(1)) <= 0.0);
            (pipeline.labeler().kernel(), pipeline.switches(), pipeline.labeler().tally().asked)
        };
        let (fixed, chosen) = (run(None), run(Some(CounterSettings::new())));
        assert_eq!((fixed.0, fixed.1, chosen.0), (0, 0, GOOD), "{method:?}");
        assert!(chosen.1 <= 4 && 2 * chosen.2 < fixed.2, "{method:?}: {chosen:?} {fixed:?}");
    }
}

#[test]
fn plal_keeps_its_first_kernel_while_the_counters_go_on() {
    let mut pipeline = start(&choosing(Method::Plal), 1);
    stream(&mut pipeline, GOOD, 300, &mut Random::seed_from_u64(2));
    let counters = pipeline.counters().unwrap();
    assert_eq!(counters.choose(counters.settings().rule, None), Some(GOOD));
    assert_eq!((pipeline.labeler().kernel(), pipeline.switches()), (0, 0));
}

#[test]
fn a_switch_loses_no_stored_answer_and_no_open_question() {
    let mut profile = choosing(Method::Nearest);
    profile.counters.as_mut().unwrap().across_tasks = true;
    let (mut other, mut random) = (start(&profile, 1), Random::seed_from_u64(3));
    stream(&mut other, GOOD, 300, &mut random);
    let mut encoded = vec![0; other.counters().unwrap().encoded_len()];
    other.counters().unwrap().encode_at(0, &mut encoded);

    let mut pipeline = start(&profile, 2);
    for step in 0..40u8 {
        pipeline.teach_point(&[6 * step; FEATURES], Label::new(step)).unwrap();
    }
    let Ok(Decision::Ask(open)) = pipeline.observe(&[0.5; FEATURES]) else {
        panic!("it starts by asking")
    };
    let (stored, ledger) = (pipeline.labeler().occupancy(), pipeline.labeler().save_ledger());
    pipeline.merge_counters(&encoded).unwrap();
    assert_eq!((pipeline.labeler().kernel(), pipeline.switches()), (GOOD, 1));
    assert_eq!((pipeline.labeler().occupancy(), stored.0), (stored, 40));
    assert_eq!(pipeline.labeler().save_ledger().unwrap().as_bytes(), ledger.unwrap().as_bytes());

    pipeline.set_attended(false);
    for step in 0..40u8 {
        let guess = Some(Label::new(step));
        let sample = [f32::from(6 * step) / 256.0; FEATURES];
        assert_eq!(pipeline.observe(&sample), Ok(Decision::Unlabeled { guess }));
    }
    assert_eq!(pipeline.answer(open, Label::new(21)), Ok(0));
}

#[test]
fn the_promise_holds_while_the_best_kernel_keeps_changing() {
    let (mut broken, mut switches) = (0, 0);
    for seed in 0..20 {
        let (mut pipeline, mut random) =
            (start(&choosing(Method::Nearest), seed), Random::seed_from_u64(seed));
        let mut wrong = 0;
        let mut held = true;
        // Each phase is long enough for its counts to outweigh all before it.
        let phases = [(1, 150), (2, 1_200), (3, 6_000)].into_iter();
        for (seen, feature) in (1..).zip(phases.flat_map(|(f, n)| std::iter::repeat_n(f, n))) {
            let sample: [f32; FEATURES] = random.random();
            let truth = Label::new((sample[feature] * 4.0) as u8);
            match pipeline.observe(&sample).unwrap() {
                Decision::Ask(ticket) => assert!(pipeline.answer(ticket, truth).is_ok()),
                decision => wrong += u32::from(decision != Decision::Infer(truth)),
            }
            held &= 20 * wrong <= seen;
        }
        (broken, switches) = (broken + u32::from(!held), switches + pipeline.switches());
        assert_eq!(pipeline.labeler().kernel(), 3);
    }
    assert!(broken <= 1 && switches >= 60, "{broken} {switches}");
}

#[test]
fn warm_points_save_questions_and_count_towards_nothing() {
    let mut cold = choosing(Method::Nearest);
    (cold.settings.promise, cold.kernels, cold.counters) = (Promise::Average, Kernels::NONE, None);
    // Sixty classes, each at a spot of its own.
    let mut random = Random::seed_from_u64(4);
    let spots: Vec<[u8; FEATURES]> = (0..60).map(|_| random.random()).collect();
    let mut warm = cold;
    warm.warm = (0..)
        .zip(&spots)
        .flat_map(|(class, spot)| [&[class], &spot[..]].concat())
        .collect::<Vec<u8>>()
        .leak();
    assert_eq!(start(&warm, 0).labeler().tally(), start(&cold, 0).labeler().tally());

    let asked = |profile, seed| {
        let (mut pipeline, mut random) = (start(profile, seed), Random::seed_from_u64(seed));
        for _ in 0..1_000 {
            let class = random.random_range(0..60u8);
            let sample = spots[usize::from(class)].map(|x| f32::from(x) / 256.0);
            if let Ok(Decision::Ask(ticket)) = pipeline.observe(&sample) {
                pipeline.answer(ticket, Label::new(class)).unwrap();
            }
        }
        pipeline.labeler().tally().asked
    };
    let [cold, warm] =
        [&cold, &warm].map(|profile| (0..10).map(|seed| asked(profile, seed)).sum::<u64>());
    assert!(4 * warm < 3 * cold, "{warm} {cold}");
}

fn windowed() -> Profile<'static> {
    let mut profile = choosing(Method::Nearest);
    profile.window = Some(WindowShape { length: 7, hop: 3 });
    let counters = profile.counters.as_mut().unwrap();
    (counters.sampling, counters.gap, counters.across_tasks) = (Sampling::Reservoir, 3, true);
    profile
}

fn push(pipeline: &mut Pipeline<'_>, readings: &[[f32; 2]]) -> Vec<Option<Decision>> {
    let step = |reading: &[f32; 2]| {
        let decision = pipeline.push(reading).unwrap();
        if let Some(Decision::Ask(ticket)) = decision {
            pipeline.answer(ticket, Label::new(pipeline.point()[1] / 128)).unwrap();
        }
        decision
    };
    readings.iter().map(step).collect()
}

fn saved(pipeline: &Pipeline<'_>) -> Vec<u8> {
    let snapshot = Snapshot::new(pipeline);
    let mut bytes = vec![0; snapshot.size()];
    snapshot.read_at(0, &mut bytes);
    bytes
}

fn restored(profile: &Profile<'static>, bytes: &[u8]) -> Result<Pipeline<'static>, SnapshotError> {
    let mut restore = Restore::new(start(profile, 99));
    bytes.chunks(50).try_for_each(|chunk| restore.write(chunk))?;
    restore.finish()
}

#[test]
fn a_resumed_pipeline_equals_an_unbroken_one_and_bad_readings_change_nothing() {
    let mut random = Random::seed_from_u64(5);
    let readings: Vec<[f32; 2]> =
        (0..4_000).map(|_| [random.random::<f32>() * 1.1, random.random()]).collect();
    let mut unbroken = start(&windowed(), 1);
    assert_eq!(push(&mut unbroken, &readings[..2_000]).iter().flatten().count(), 665);
    let bytes = saved(&unbroken);
    assert_eq!(unbroken.push(&[0.0, f32::NAN]), Err(InputError::NotFinite { index: 1 }));
    assert_eq!(unbroken.observe(&[9.0]), Err(InputError::Width { expected: 8, found: 1 }));
    assert_eq!(saved(&unbroken), bytes);

    let mut resumed = restored(&windowed(), &bytes).unwrap();
    assert_eq!(push(&mut resumed, &readings[2_000..]), push(&mut unbroken, &readings[2_000..]));
    assert_eq!(saved(&resumed), saved(&unbroken));
    assert!(resumed.clipped() > 0 && resumed.switches() > 0);

    const WIDER: [Range; FEATURES] = [Range::new(0.0, 2.0); FEATURES];
    let mut other = windowed();
    other.ranges = &WIDER;
    assert_eq!(restored(&other, &bytes).err(), Some(SnapshotError::Settings));
}

#[test]
fn any_saved_state_is_harmless() {
    use askless_core::snapshot::Persist;
    let mut random = Random::seed_from_u64(6);
    for round in 0..200 {
        let mut pipeline = start(&windowed(), 1);
        let byte = |random: &mut Random| [random.random(), u8::MAX][round % 4 / 3];
        pipeline.parts_mut(&mut |part| part.fill_with(|| byte(&mut random)));
        let readings: Vec<[f32; 2]> = (0..60).map(|_| random.random()).collect();
        // The window's moments may be NaN until they have slid out.
        let refused =
            readings[..20].iter().filter(|reading| pipeline.push(*reading).is_err()).count();
        assert!(
            refused <= 3 && push(&mut pipeline, &readings[20..]).iter().flatten().count() >= 13
        );
        pipeline.teach(&[0.5; FEATURES], Label::new(1)).unwrap();
        assert!(pipeline.end_task().is_err() || pipeline.counters().unwrap().points() == 0);
    }
}

#[test]
fn a_profile_whose_parts_disagree_or_do_not_fit_is_refused() {
    let refusal = |change: fn(&mut Profile<'static>)| {
        let mut profile = choosing(Method::Nearest);
        change(&mut profile);
        Pipeline::new(&profile, &mut [0; 4096], 0).err()
    };
    assert!(refusal(|profile| profile.ranges = &RANGES[1..]).is_some());
    assert!(refusal(|profile| profile.warm = &[1, 2, 3]).is_some());
    assert!(refusal(|profile| profile.kernels = Kernels::NONE).is_some());
    assert!(refusal(|profile| profile.window = Some(WindowShape { length: 5, hop: 0 })).is_some());
    let profile = choosing(Method::Nearest);
    let error =
        ConfigError::Memory { needed: 8 * profile.words(), available: 8 * profile.words() - 8 };
    assert_eq!(Pipeline::new(&profile, &mut vec![0; profile.words() - 1], 0).err(), Some(error));
}
