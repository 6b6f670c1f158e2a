//! The online counters: known answers, merging, sampling, intervals and the choice of a kernel.
//! The host's tests compare them with the batch reference.

use askless_core::{
    Delta, Epsilon, Label,
    bounds::Confidence,
    kernel::{Family, KernelWriter, Kernels, Part},
    pairs::{CounterSettings, Counters, MergeError, Rule, Sampling},
};
use proptest::{prelude::*, test_runner::RngSeed};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

type Task = Vec<(Vec<u8>, u8)>;

fn linear(weights: &[&[f64]]) -> Kernels<'static> {
    let mut writer = KernelWriter::new(vec![0; 1024].leak(), weights[0].len() as u16);
    for weights in weights {
        writer.push(&[Part::new(Family::Linear, weights)]).unwrap();
    }
    writer.finish().unwrap()
}

fn settings(points: u16, sampling: Sampling) -> CounterSettings {
    let mut settings = CounterSettings::new();
    (settings.points, settings.sampling, settings.across_tasks) = (points, sampling, true);
    settings
}

fn counted(
    settings: &CounterSettings,
    kernels: Kernels<'static>,
    task: &Task,
    seed: u64,
) -> Counters<'static> {
    let memory = vec![u64::MAX; settings.words(kernels.len(), kernels.features())].leak();
    let mut counters = Counters::new(settings, kernels, 0, memory, seed).unwrap();
    for (time, (point, class)) in (0..).zip(task) {
        counters.record(point, Label::new(*class), time).unwrap();
    }
    counters
}

fn encoded(counters: &Counters<'_>) -> Vec<u8> {
    let (mut bytes, mut chunk) = (Vec::new(), [0; 61]);
    while let length @ 1.. = counters.encode_at(bytes.len(), &mut chunk) {
        bytes.extend(&chunk[..length]);
    }
    assert_eq!(bytes.len(), counters.encoded_len());
    bytes
}

/// Φ̂ of the first kernel at the scale whose square is given.
fn phi(counters: &Counters<'_>, squared: f64) -> f64 {
    counters.shares(0).find(|share| share.scale.squared() == squared).unwrap().different
}

fn line(points: &[(u8, u8)]) -> Task {
    points.iter().map(|&(x, class)| (vec![x], class)).collect()
}

#[test]
fn the_known_answers_hold_and_a_pair_at_exactly_the_scale_is_not_close() {
    // Under this weight 32 steps are a distance of 1.
    let kernel = linear(&[&[64.0]]);
    let task = line(&[(0, 0), (32, 1), (64, 0), (128, 1)]);
    let mut counters = counted(&settings(4, Sampling::Window), kernel, &task, 0);
    let sixths = [1.0, 2.0, 4.0, 6.0, 24.0].map(|squared| (phi(&counters, squared) * 6.0).round());
    assert_eq!(sixths, [0.0, 2.0, 2.0, 3.0, 4.0]);

    counters.end_task().unwrap();
    counters.record(&[0], Label::new(0), 0).unwrap();
    assert_eq!(counters.tasks(), 1, "a lone point is no task yet");
    counters.record(&[32], Label::new(1), 1).unwrap();
    assert!((phi(&counters, 2.0) - 2.0 / 3.0).abs() < 1e-9);
}

#[test]
fn pairs_within_the_gap_are_left_out() {
    let mut settings = settings(8, Sampling::Window);
    settings.gap = 3;
    let mut counters = counted(&settings, linear(&[&[1.0]]), &Vec::new(), 0);
    // Answers come out of order, and time passes 2³².
    for offset in [4, 0, 1, 2, 7] {
        counters.record(&[0], Label::new(0), u64::from(u32::MAX) - 2 + offset).unwrap();
    }
    assert_eq!((counters.pairs(), counters.evidence()), (6, None));
}

fn tasks() -> impl Strategy<Value = Task> {
    prop::collection::vec((prop::collection::vec(any::<u8>(), 2), 0..3u8), 0..14)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn merging_is_associative_and_commutative(a in tasks(), b in tasks(), c in tasks(), reservoir: bool) {
        let settings = settings(8, if reservoir { Sampling::Reservoir } else { Sampling::Window });
        let kernels = linear(&[&[1.0, 1.0], &[1.0, 0.1]]);
        let of = |task| counted(&settings, kernels, task, 9);
        let merge = |mut left: Counters<'static>, right: Counters<'static>| {
            left.merge(&right).unwrap();
            left
        };
        let all = encoded(&merge(merge(of(&a), of(&b)), of(&c)));
        prop_assert_eq!(&all, &encoded(&merge(of(&a), merge(of(&b), of(&c)))));
        prop_assert_eq!(&all, &encoded(&merge(merge(of(&c), of(&a)), of(&b))));

        let mut through_bytes = of(&b);
        through_bytes.end_task().unwrap();
        through_bytes.merge_encoded(&encoded(&merge(of(&c), of(&a)))).unwrap();
        prop_assert_eq!(&all, &encoded(&through_bytes));
    }
}

#[test]
fn counters_of_another_profile_refuse_to_merge() {
    let (own, kernel, task) =
        (settings(8, Sampling::Window), linear(&[&[1.0]]), line(&[(0, 0), (9, 1)]));
    let mut counters = counted(&own, kernel, &task, 0);
    let before = encoded(&counters);
    let mut with_gap = own;
    with_gap.gap = 2;
    let others = [
        counted(&own, linear(&[&[2.0]]), &task, 0),
        counted(&with_gap, kernel, &task, 0),
        counted(&settings(8, Sampling::Reservoir), kernel, &task, 0),
        Counters::new(&own, kernel, 1, vec![0; own.words(1, 1)].leak(), 0).unwrap(),
    ];
    for other in others {
        assert_eq!(counters.merge(&other), Err(MergeError::OtherProfile));
        assert_eq!(counters.merge_encoded(&encoded(&other)), Err(MergeError::OtherProfile));
    }
    assert_eq!(encoded(&counters), before);

    let mut one_task = own;
    one_task.across_tasks = false;
    assert_eq!(counted(&one_task, kernel, &task, 0).merge(&counters), Err(MergeError::OneTask));
}

#[test]
fn sums_over_billions_of_tasks_refuse_before_they_overflow() {
    let task = line(&[(0, 0), (0, 1)]);
    let mut counters = counted(&settings(2, Sampling::Window), linear(&[&[1.0]]), &task, 0);
    counters.end_task().unwrap();
    for _ in 0..31 {
        counters.merge_encoded(&encoded(&counters)).unwrap();
    }
    assert_eq!(counters.merge_encoded(&encoded(&counters)), Err(MergeError::Full));
    assert_eq!((counters.tasks(), phi(&counters, 1.0)), (1 << 31, 1.0));
    assert_eq!(counters.disagreement(0), Some(1.0));
}

#[test]
fn counters_of_a_later_version_are_refused_by_it_whatever_their_length() {
    let task = line(&[(0, 0), (9, 1), (200, 1)]);
    let mut counters = counted(&settings(8, Sampling::Window), linear(&[&[1.0]]), &task, 0);
    let before = encoded(&counters);
    let mut later = [&before[..], &[0; 20]].concat();
    later[4] += 1;
    later.extend(crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&later).to_le_bytes());
    assert_eq!(counters.merge_encoded(&later), Err(MergeError::Version(before[4] + 1)));
    assert_eq!(encoded(&counters), before);
}

#[test]
fn damaged_encodings_are_refused_or_harmless() {
    let (mut random, task) = (Random::seed_from_u64(4), line(&[(0, 0), (9, 1), (200, 1)]));
    let new = || counted(&settings(8, Sampling::Window), linear(&[&[1.0]]), &task, 0);
    let sound = encoded(&new());
    let mut accepted = 0;
    for _ in 0..5_000 {
        let (mut bytes, mut counters) = (sound.clone(), new());
        bytes[random.random_range(0..sound.len())] ^= random.random_range(1..=255);
        bytes.resize(sound.len() + [0, 0, 0, 0, 16][random.random_range(0..5)], 0);
        assert_eq!(counters.merge_encoded(&bytes), Err(MergeError::Damaged));
        assert!(counters.merge_encoded(&sound[..random.random_range(0..sound.len())]).is_err());

        // With its checksum mended, the damage reaches the fields.
        let (body, checksum) = bytes.split_last_chunk_mut::<4>().unwrap();
        *checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(body).to_le_bytes();
        accepted += usize::from(counters.merge_encoded(&bytes).is_ok());
        assert!(
            counters.shares(0).all(|share| share.different <= share.close && share.close <= 1.0)
        );
        assert!(counters.disagreement(0).is_none_or(|share| share <= 1.0));
    }
    assert!(accepted > 100, "{accepted}");
}

/// The paper's example with density |x| on [−1, 1] and the label sign x, for which
/// Φ(λ) = λ⁴/12. Its kernel makes the 256 coordinates span that interval.
fn example(points: usize, random: &mut Random) -> Task {
    let draw = |_| {
        let (class, size) =
            (random.random::<bool>(), (random.random::<f64>().sqrt() * 128.0) as u8);
        (vec![if class { 128 + size } else { 127 - size }], class.into())
    };
    (0..points).map(draw).collect()
}

/// The example's Φ on the grid of coordinates.
fn example_phi(squared: f64) -> f64 {
    let mass = |size: u32| f64::from(2 * size + 1) / 128.0 / 128.0;
    let pairs = (0..128).flat_map(|a| (0..128).map(move |b| (a, b)));
    let close = pairs.filter(|(a, b)| (f64::from(a + b + 1) / 128.0).powi(2) < squared);
    close.map(|(a, b)| mass(a) * mass(b) / 2.0).sum()
}

#[test]
fn a_window_converges_to_the_closed_form() {
    assert!((example_phi(0.25) * 192.0 - 1.0).abs() < 0.04);
    let task = example(60_000, &mut Random::seed_from_u64(5));
    let counters = counted(&settings(32, Sampling::Window), linear(&[&[4.0]]), &task, 0);
    assert_eq!(counters.sampling(), Some(Sampling::Window));
    assert_eq!(counters.pairs(), 60_000 * 32 - 32 * 33 / 2);
    for (squared, closed_form) in [(0.25, 1.0 / 192.0), (1.0, 1.0 / 12.0)] {
        assert!((phi(&counters, squared) / closed_form - 1.0).abs() < 0.1);
    }
}

#[test]
fn a_reservoir_is_unbiased_in_a_sorted_stream_where_a_window_is_not() {
    let mut task = example(600, &mut Random::seed_from_u64(6));
    task.sort_by_key(|(point, _)| point[0].abs_diff(128));
    let estimate = |points, sampling, seed| {
        phi(&counted(&settings(points, sampling), linear(&[&[4.0]]), &task, seed), 1.0)
    };
    let truth = estimate(600, Sampling::Window, 0);
    let mean = (0..300).map(|seed| estimate(24, Sampling::Reservoir, seed)).sum::<f64>() / 300.0;
    assert!((mean / truth - 1.0).abs() < 0.04, "{mean} {truth}");
    assert!(estimate(24, Sampling::Window, 0) > 1.3 * truth);
}

#[test]
fn intervals_cover_the_truth_in_a_window_and_across_unequal_tasks() {
    let (mut random, kernel) = (Random::seed_from_u64(7), linear(&[&[4.0]]));
    let scales = [0.25, 0.5, 1.0, 2.0].map(|squared| (squared, example_phi(squared)));
    let confidence = Confidence::new(Delta::DEFAULT, scales.len());
    for sizes in [&[600][..], &[20, 30, 100, 300]] {
        let (mut misses, mut widest) = (0, 0.0f64);
        for _ in 0..200 {
            let of = |task: &Task| counted(&settings(32, Sampling::Window), kernel, task, 0);
            let mut counters = of(&Vec::new());
            for &size in sizes {
                counters.merge(&of(&example(size, &mut random))).unwrap();
            }
            let interval =
                |squared| confidence.kl(phi(&counters, squared), counters.evidence().unwrap());
            misses += usize::from(scales.iter().any(|&(at, truth)| !interval(at).contains(truth)));
            widest = widest.max(interval(0.25).hi);
        }
        assert!(misses <= 10 && widest < 0.2, "{sizes:?}: {misses} misses, up to {widest}");
    }
}

#[test]
fn chosen_points_and_a_full_reservoir_claim_no_interval() {
    let (task, kernel) = (example(20, &mut Random::seed_from_u64(8)), linear(&[&[4.0]]));
    assert_eq!(counted(&settings(8, Sampling::Reservoir), kernel, &task, 0).evidence(), None);
    let mut counters = counted(&settings(32, Sampling::Reservoir), kernel, &task, 0);
    assert_eq!((counters.sampling(), counters.evidence().unwrap().pairs()), (None, 10.0));
    counters.record_answer(&[0], Label::new(0), 20).unwrap();
    assert_eq!(counters.evidence(), None);
}

/// Four overlapping classes in the first six features, and noise in the other six.
fn real_and_noise(seed: u64) -> Task {
    let mut random = Random::seed_from_u64(seed);
    let draw = |_| {
        let class = random.random_range(0..4u8);
        let coordinate = |axis: u8| match axis {
            0..6 => (class >> (axis % 2) & 1) * 70 + random.random_range(0..150),
            _ => random.random(),
        };
        ((0..12).map(coordinate).collect(), class)
    };
    (0..200).map(draw).collect()
}

fn paper_rules() -> [Rule; 3] {
    let (epsilon, delta) = (Epsilon::new(0.1).unwrap(), Delta::DEFAULT);
    [
        Rule::Nearest { epsilon, delta, dimension: 6 },
        Rule::KnownExponent { epsilon, growth: 6, exponent: 18 },
        Rule::UnknownExponent { epsilon, growth: 6 },
    ]
}

fn wide() -> CounterSettings {
    let mut settings = settings(200, Sampling::Window);
    settings.scales = 48;
    settings
}

#[test]
fn equal_share_prefers_real_features_to_noise_scaled_by_ten_and_the_papers_rules_do_not() {
    let (real, noise) = ([[1.0; 6], [0.0; 6]].concat(), [[0.0; 6], [100.0; 6]].concat());
    for seed in 0..5 {
        let counters = counted(&wide(), linear(&[&real, &noise]), &real_and_noise(seed), 0);
        assert_eq!(counters.choose(Rule::EqualShare, Some(1)), Some(0));
        assert_eq!(paper_rules().map(|rule| counters.choose(rule, None)), [Some(1); 3]);
    }
}

#[test]
fn stretching_a_kernel_does_not_change_its_equal_share() {
    let kernels = linear(&[&[1.0; 12], &[100.0; 12], &[0.003; 12]]);
    let counters = counted(&wide(), kernels, &real_and_noise(0), 0);
    let scores = [0, 1, 2].map(|kernel| counters.disagreement(kernel).unwrap());
    assert!(scores.iter().all(|score| (score / scores[0] - 1.0).abs() < 0.06), "{scores:?}");
    for in_use in 0..3 {
        assert_eq!(counters.choose(Rule::EqualShare, Some(in_use)), Some(in_use));
    }
}

#[test]
fn at_one_scale_the_papers_rules_find_the_feature_that_parts_the_classes() {
    let mut random = Random::seed_from_u64(9);
    let draw = |i: u8| (vec![random.random(), i % 2 * 200 + random.random_range(0..50)], i % 2);
    let task: Task = (0..100).map(draw).collect();
    let counters = counted(&wide(), linear(&[&[1.0, 0.0], &[0.0, 1.0], &[0.0, 0.01]]), &task, 0);
    assert_eq!(paper_rules().map(|rule| counters.choose(rule, None)), [Some(1); 3]);
    let hopeless = counted(&wide(), linear(&[&[1.0]]), &line(&[(5, 0), (5, 1)]), 0);
    assert_eq!(paper_rules().map(|rule| hopeless.choose(rule, None)), [None; 3]);
}
