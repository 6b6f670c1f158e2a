//! The core's streaming PLAL against the batch reference, and its bound when it is starved.

use askless::reference::plal;
use askless_core::{
    ConfigError, Decision, Delta, Epsilon, Label, Labeler, Method, Settings, kernel::Kernels,
};
use proptest::{prelude::*, test_runner::RngSeed};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

const AMPLE: u32 = 256 * 1024;

type Sample = (Vec<u8>, u8);

/// `spare` is the memory beyond the least that works.
fn settings(features: usize, epsilon: f64, delta: f64, spare: u32) -> Settings {
    let mut settings = Settings::new(features as u16);
    (settings.method, settings.memory) = (Method::Plal, 0);
    settings.epsilon = Epsilon::new(epsilon).unwrap();
    settings.delta = Delta::new(delta).unwrap();
    let Err(ConfigError::Memory { needed, .. }) =
        Labeler::new(&settings, Kernels::NONE, &mut [], 0)
    else {
        panic!("a labeler needs memory");
    };
    settings.memory = needed as u32 + spare;
    settings
}

fn max_depth(settings: &Settings) -> usize {
    (8 * usize::from(settings.features)).min(64)
}

/// Each sample's class and whether it was asked, and where memory first ran out.
fn streamed(settings: &Settings, samples: &[Sample]) -> (Vec<(u8, bool)>, Option<u64>) {
    let mut memory = vec![0; settings.words()];
    let mut labeler = Labeler::new(settings, Kernels::NONE, &mut memory, 0).unwrap();
    let label = |(point, class): &Sample| match labeler.observe(point).unwrap() {
        Decision::Infer(label) => (label.get(), false),
        Decision::Ask(ticket) => {
            labeler.answer(ticket, Label::new(*class)).unwrap();
            (*class, true)
        }
        Decision::Unlabeled { .. } => panic!("no ticket is free"),
    };
    (samples.iter().map(label).collect(), labeler.starved_at())
}

fn batch(settings: &Settings, samples: &[Sample]) -> Vec<(u8, bool)> {
    let unit = |(point, _): &Sample| point.iter().map(|&x| f64::from(x) / 256.0).collect();
    let points: Vec<_> = samples.iter().map(unit).collect();
    let (epsilon, delta) = (settings.epsilon.get(), settings.delta.get());
    plal::label(&points, epsilon, delta, max_depth(settings), |row| samples[row].1)
}

prop_compose! {
    /// Clusters that are cut by a threshold, from single points to the whole cube, with some noise.
    fn streams(spare: std::ops::Range<u32>)(
        features in prop::sample::select(vec![1, 2, 3, 8, 9, 70]),
        epsilon in 0.05..0.5,
        delta in 0.01..0.5,
        spare in spare,
        clusters in 1..6usize,
        spread in prop::sample::select(vec![0u8, 1, 20, 255]),
        noise in prop::sample::select(vec![0.0, 0.002, 0.03, 0.5]),
        length in 0..2000usize,
        seed: u64,
    ) -> (Settings, Vec<Sample>) {
        let mut random = Random::seed_from_u64(seed);
        let corners: Vec<Vec<u8>> =
            (0..clusters).map(|_| (0..features).map(|_| random.random()).collect()).collect();
        let cut = random.random();
        let draw = |_| {
            let cluster = random.random_range(0..clusters);
            let near = |x: &u8| x.wrapping_add(random.random_range(0..=spread));
            let point: Vec<u8> = corners[cluster].iter().map(near).collect();
            let class = if spread == 255 { 0 } else { 50 * cluster as u8 } + u8::from(point[0] > cut);
            (point, if random.random_bool(noise) { random.random() } else { class })
        };
        (settings(features, epsilon, delta, spare), (0..length).map(draw).collect())
    }
}

/// A question, by its sample's side at each level, and its answer once that has come.
type Question = (Vec<u8>, Option<u8>);

fn sides(point: &[u8], depth: usize) -> Vec<u8> {
    (0..depth).map(|level| (point[level % point.len()] >> (7 - level / point.len())) & 1).collect()
}

/// Whether some cell on the `path` has the evidence for `class` that the proof counts on: its first
/// questions all agree, or a longer run of later ones does.
fn is_justified(settings: &Settings, questions: &[Question], path: &[u8], class: u8) -> bool {
    let (epsilon, delta) = (settings.epsilon.get(), settings.delta.get());
    let mut inside: Vec<_> = questions.iter().collect();
    (0..=path.len()).any(|depth| {
        inside.retain(|(other, _)| depth == 0 || other[depth - 1] == path[depth - 1]);
        let mut runs = inside.split(|(_, answer)| *answer != Some(class)).map(<[_]>::len);
        runs.next().is_some_and(|first| first >= plal::quota(depth, epsilon, delta))
            || runs.any(|later| later >= plal::quota(depth, epsilon, delta * epsilon / 32.0))
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn with_memory_enough_it_asks_and_labels_exactly_as_the_reference(
        (settings, samples) in streams(AMPLE..AMPLE + 1),
    ) {
        prop_assert_eq!(streamed(&settings, &samples), (batch(&settings, &samples), None));
    }

    #[test]
    fn it_is_the_reference_until_it_starves((settings, samples) in streams(0..2000)) {
        let (labels, starved_at) = streamed(&settings, &samples);
        let exact = starved_at.map_or(samples.len(), |sample| sample as usize + 1);
        prop_assert_eq!(&labels[..exact], &batch(&settings, &samples)[..exact]);
    }

    #[test]
    fn starved_and_with_answers_late_or_missing_it_infers_only_on_a_full_count(
        (settings, samples) in streams(0..1000),
        missing in prop::sample::select(vec![0.0, 0.003, 0.03]),
        seed: u64,
    ) {
        let (mut memory, mut random) = (vec![0; settings.words()], Random::seed_from_u64(seed));
        let mut labeler = Labeler::new(&settings, Kernels::NONE, &mut memory, 0).unwrap();
        let (mut questions, mut open) = (Vec::new(), Vec::new());
        for (point, class) in &samples {
            let path = sides(point, max_depth(&settings));
            match labeler.observe(point).unwrap() {
                Decision::Infer(label) => {
                    prop_assert!(is_justified(&settings, &questions, &path, label.get()));
                }
                Decision::Ask(ticket) => {
                    open.push((ticket, questions.len(), *class));
                    questions.push((path, None));
                }
                Decision::Unlabeled { .. } => (),
            }
            while !open.is_empty() && random.random_bool(0.6) {
                let (ticket, index, class) = open.swap_remove(random.random_range(0..open.len()));
                if random.random_bool(missing) {
                    labeler.decline(ticket).unwrap();
                } else {
                    labeler.answer(ticket, Label::new(class)).unwrap();
                    questions[index].1 = Some(class);
                }
            }
        }
    }
}

/// Samples asked and samples wrong, at ε = 0.1 and the paper's δ = 0.05.
fn asked_and_wrong(samples: &[Sample]) -> (usize, usize) {
    let (labels, _) = streamed(&settings(1, 0.1, 0.1, AMPLE), samples);
    let wrong = labels.iter().zip(samples).filter(|((given, _), (_, class))| given != class);
    (labels.iter().filter(|(_, asked)| *asked).count(), wrong.count())
}

/// The midpoints of 1,024 equal steps, spread evenly, in class 1 from `cut` on.
fn spread(cut: f64) -> Vec<Sample> {
    let xs = (0..1024).map(|i| (f64::from(389 * i % 1024) + 0.5) / 1024.0);
    xs.map(|x| (vec![(256.0 * x) as u8], u8::from(x >= cut))).collect()
}

#[test]
fn the_known_answers_hold() {
    assert_eq!(asked_and_wrong(&spread(0.0)), (30, 0));
    assert_eq!(asked_and_wrong(&spread(0.5)), (88, 0));
    assert_eq!(asked_and_wrong(&spread(1.0 / 3.0)), (302, 0));

    let mut sorted = spread(0.5);
    sorted.sort();
    assert_eq!(asked_and_wrong(&sorted), (30, 512));
    let alternating: Vec<_> = (0..200).map(|row| (vec![76], row % 2)).collect();
    assert_eq!(asked_and_wrong(&alternating), (200, 0));
}

#[test]
fn a_count_that_lost_its_points_starts_again_and_needs_more() {
    // The least store holds fewer than these 29 points, and the 30th splits the root.
    let mut samples = vec![(vec![0], 0); 500];
    samples[29] = (vec![255], 1);
    let asked = |spare| {
        let (labels, _) = streamed(&settings(1, 0.1, 0.1, spare), &samples);
        labels.iter().filter(|(_, asked)| *asked).count()
    };
    assert_eq!(asked(AMPLE), 1 + 44);
    assert_eq!(asked(0), 30 + plal::quota(1, 0.1, 0.1 * 0.1 / 32.0));
}

#[test]
fn a_missing_answer_restarts_only_the_half_that_it_fell_in() {
    let settings = settings(1, 0.1, 0.1, AMPLE);
    let mut memory = vec![0; settings.words()];
    let mut labeler = Labeler::new(&settings, Kernels::NONE, &mut memory, 0).unwrap();
    let mut asked = [0; 2];
    for row in 0..1000 {
        if let Decision::Ask(ticket) = labeler.observe(&[[0, 255][row % 2]]).unwrap() {
            asked[row % 2] += 1;
            match row {
                19 => labeler.decline(ticket).unwrap(),
                _ => _ = labeler.answer(ticket, Label::new(0)).unwrap(),
            }
        }
    }
    assert_eq!(asked, [44, 10 + plal::quota(1, 0.1, 0.1 * 0.1 / 32.0)]);
}

/// Every cell is just too mixed, so a run fails as soon as it infers anything.
#[test]
fn the_bound_holds_and_is_nearly_tight_with_any_memory() {
    const RUNS: u64 = 1500;
    let (epsilon, delta) = (0.05, 0.2);
    for (spare, least) in [(0, 0.4), (600, 0.4), (AMPLE, 0.6)] {
        let settings = settings(2, epsilon, delta, spare);
        let (mut failed, mut starved) = (0.0, false);
        for seed in 0..RUNS {
            let mut random = Random::seed_from_u64(seed);
            let draw = |_| {
                (vec![random.random(), random.random()], random.random_bool(1.001 * epsilon).into())
            };
            let (labels, starved_at) =
                streamed(&settings, &(0..1000).map(draw).collect::<Vec<_>>());
            failed += f64::from(labels.iter().any(|(_, asked)| !asked)) / RUNS as f64;
            starved |= starved_at.is_some();
        }
        assert_eq!(starved, spare < AMPLE);
        assert!(least * delta < failed && failed <= delta, "{spare}: {failed}");
    }
}
