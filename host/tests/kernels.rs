//! The online counters and the fast exact counter against the plain reference.

use askless::{
    curve,
    profile::{Candidate, Candidates},
    reference::lipschitz,
    samples::Table,
};
use askless_core::{
    Label,
    kernel::{Family, Kernel},
    pairs::{CounterSettings, Counters, Sampling},
};
use proptest::{prelude::*, test_runner::RngSeed};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

/// Every family over three features, with weights under which many pairs lie exactly on a scale.
const KERNELS: [&str; 9] = [
    "linear",
    "linear:1,0,0.5",
    "linear:0.37,91,2.2",
    "projection:1,-1,0;0.5,0.5,1",
    "gaussian:3",
    "gaussian:0.001,0,0.002",
    "laplacian:1,2,0",
    "linear+projection:0,1,1",
    "0.2*linear:1,2,3+0.3*gaussian:9+0.5*laplacian:0.5",
];

fn kernels(texts: &[&str], features: usize) -> Candidates {
    Candidates::new(texts.iter().map(|text| text.parse::<Candidate>().unwrap()), features).unwrap()
}

/// The induced distance, from the definitions.
fn distance(kernel: &Kernel<'_>, a: &[f32], b: &[f32]) -> f64 {
    let term = |term: askless_core::kernel::Term<'_>| {
        let weights: Vec<f64> = term.coefficients().collect();
        let dot =
            |row: &[f64], x: &[f32]| (0..x.len()).map(|k| row[k] * f64::from(x[k])).sum::<f64>();
        let norm = |power| -> f64 {
            (0..a.len())
                .map(|k| weights[k] * (f64::from(a[k]) - f64::from(b[k])).abs().powi(power))
                .sum()
        };
        term.share()
            * match term.family() {
                Family::Linear => norm(2),
                Family::Gaussian => -2.0 * (-norm(2)).exp_m1(),
                Family::Laplacian => -2.0 * (-norm(1)).exp_m1(),
                _ => weights.chunks(a.len()).map(|row| (dot(row, a) - dot(row, b)).powi(2)).sum(),
            }
    };
    kernel.terms().map(term).sum::<f64>().sqrt()
}

/// A point, its class and its task. Half of the coordinates are on a coarse grid, to make ties.
fn records() -> impl Strategy<Value = Vec<([u8; 3], u8, usize)>> {
    let coordinate = prop_oneof![any::<u8>(), (0..4u8).prop_map(|step| step * 64)];
    prop::collection::vec((prop::array::uniform3(coordinate), 0..3u8, 0..3usize), 0..30)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn online_counts_equal_batch_counts_in_any_order_and_split(
        (records, shuffled) in records().prop_flat_map(|all| (Just(all.clone()), Just(all).prop_shuffle())),
        reservoir: bool,
    ) {
        let kernels = kernels(&KERNELS, 3);
        let mut settings = CounterSettings::new();
        (settings.points, settings.scales, settings.across_tasks) = (30, 40, true);
        settings.sampling = if reservoir { Sampling::Reservoir } else { Sampling::Window };
        let mut memory = vec![0; 4 * settings.words(KERNELS.len(), 3)];
        let new = |memory| Counters::new(&settings, kernels.core(), 0, memory, 0).unwrap();
        let mut online: Vec<_> = memory.chunks_mut(settings.words(KERNELS.len(), 3)).map(new).collect();
        let mut merged = online.pop().unwrap();
        for (point, class, task) in shuffled {
            online[task].record(&point, Label::new(class), 0).unwrap();
        }
        online.iter().for_each(|task| merged.merge(task).unwrap());

        let mut tasks = [vec![], vec![], vec![]];
        for (point, class, task) in records {
            tasks[task].push((point.map(|x| f32::from(x) / 256.0), class));
        }
        for (index, kernel) in kernels.core().iter().enumerate() {
            let distance = |a: &[f32; 3], b: &[f32; 3]| distance(&kernel, a, b);
            for (counters, task) in online.iter().zip(&tasks) {
                for count in counters.counts(index) {
                    let batch = lipschitz::pairs(task, count.scale.lambda(), distance);
                    let found = [counters.pairs(), count.close, count.different].map(u64::from);
                    prop_assert_eq!(found, [batch.all, batch.close, batch.mixed], "{}", KERNELS[index]);
                }
                prop_assert_eq!(counters.counts(index).last().unwrap().close, counters.pairs());
            }
            for share in merged.shares(index) {
                let batch = lipschitz::multi_task(&tasks, share.scale.lambda(), distance);
                prop_assert!((share.different - batch.unwrap_or(0.0)).abs() < 1e-9);
            }
        }
    }
}

fn assert_exact(points: &[([f32; 3], u8)], texts: &[&str], gap: u64, scales: &[f64]) {
    let table = Table::from_samples(points.iter().copied()).unwrap();
    let plain: Vec<(usize, u8)> = points.iter().map(|point| point.1).enumerate().collect();
    for (kernel, text) in kernels(texts, 3).core().iter().zip(texts) {
        let between = |a: usize, b: usize| match a.abs_diff(b) as u64 >= gap {
            true => distance(&kernel, &points[a].0, &points[b].0),
            false => f64::NAN,
        };
        let all = || 0..points.len();
        let matrix: Vec<Vec<f64>> = all().map(|a| all().map(|b| between(a, b)).collect()).collect();
        // Some pairs' own distances, and the next numbers up, are the hardest scales.
        let own = [matrix[0][20], matrix[3][40]].into_iter().flat_map(|at| [at, at.next_up()]);
        let scales: Vec<f64> = scales.iter().copied().chain(own).collect();
        let mut options = curve::Options::default();
        (options.scales, options.gap) = (scales.clone(), gap);
        let fast = curve::measure(&table, &kernels(&[text], 3), &options, &|_| ()).unwrap();
        let distance = |&a: &usize, &b: &usize| matrix[a][b];
        assert_eq!(fast.pairs, lipschitz::pairs(&plain, f64::INFINITY, distance).close);
        for (at, &scale) in scales.iter().enumerate() {
            let slow = lipschitz::pairs(&plain, scale, distance);
            let (curve, share) = (&fast.kernels[0], |pairs: u64| pairs as f64 / fast.pairs as f64);
            assert_eq!(
                [curve.close[at], curve.pairwise[at], curve.unary[at]],
                [
                    share(slow.close),
                    share(slow.mixed),
                    lipschitz::unary(&plain, scale, distance).unwrap()
                ],
                "{text} at {scale} with gap {gap}"
            );
        }
    }
}

#[test]
fn the_fast_counter_equals_the_plain_one_ties_included() {
    let mut random = Random::seed_from_u64(3);
    let scales = [2.0, 0.0, 0.05, 0.25, 0.5, 1.0, 2f64.sqrt(), 1e9];
    // One class fills a stripe and spills over, and one has a single point.
    let class = |index: usize| [0, 0, 0, 0, 1][index % 5] + 2 * u8::from(index == 77);
    for (gap, grid) in [(0, true), (0, false), (7, true)] {
        let mut value =
            || if grid { f32::from(random.random_range(0..5u8)) / 4.0 } else { random.random() };
        let points: Vec<_> =
            (0..340).map(|index| ([(); 3].map(|()| value()), class(index))).collect();
        assert_exact(&points, &KERNELS, gap, &scales);
    }
}

#[test]
fn the_fast_counter_is_exact_where_single_precision_overflows_and_underflows() {
    let mut random = Random::seed_from_u64(4);
    for size in [1e-40, 1e-22, 1e19, 3e38f32] {
        let mut point = || [(); 3].map(|()| size * random.random_range(-1.0..1.0f32));
        let points: Vec<_> = (0..60).map(|index| (point(), index % 2)).collect();
        assert_exact(&points, &KERNELS, 0, &[1e-300, size.into(), 1.0, 1e300]);
    }
}

/// Density |x| on [−1, 1] with the label sign x.
fn example(points: usize, random: &mut Random) -> Vec<([f32; 1], u8)> {
    let draw = |_| {
        let class = random.random_range(0..2u8);
        ([random.random::<f32>().sqrt() * if class == 0 { -1.0 } else { 1.0 }], class)
    };
    (0..points).map(draw).collect()
}

fn measured(table: &Table, scales: &[f64], gap: u64) -> curve::Curve {
    let mut options = curve::Options::default();
    (options.scales, options.gap) = (scales.to_vec(), gap);
    curve::measure(table, &kernels(&["linear"], 1), &options, &|_| ()).unwrap().kernels.remove(0)
}

#[test]
fn the_curve_of_the_papers_example_has_its_closed_forms() {
    let table = Table::from_samples(example(6_000, &mut Random::seed_from_u64(5))).unwrap();
    let curve = measured(&table, &[0.5, 1.0], 0);
    for (at, lambda) in [0.5, 1.0f64].into_iter().enumerate() {
        let close = 4.0 * lambda / 3.0 - lambda.powi(2) + lambda.powi(4) / 4.0;
        assert!((curve.pairwise[at] / (lambda.powi(4) / 12.0) - 1.0).abs() < 0.1);
        assert!((curve.close[at] / close - 1.0).abs() < 0.02);
        assert!((curve.unary[at] / lambda.powi(2) - 1.0).abs() < 0.12);
    }
}

#[test]
fn the_curves_intervals_cover_the_truth_with_unequal_tasks_and_a_gap() {
    let (mut random, scales) = (Random::seed_from_u64(6), [0.25, 0.5, 0.75, 1.0f64]);
    for gap in [0, 5] {
        let mut misses = 0;
        for _ in 0..100 {
            let table = Table::from_tasks([20, 50, 200].map(|size| example(size, &mut random)));
            let curve = measured(&table.unwrap(), &scales, gap);
            let holds =
                |at: usize| (curve.low[at]..=curve.high[at]).contains(&(scales[at].powi(4) / 12.0));
            misses += usize::from(!(0..4).all(holds));
            assert!(curve.high[0] < 0.3);
        }
        assert!(misses <= 5, "{misses}");
    }
}
