//! The bounds against known answers, and the intervals' coverage by simulation.

use askless_core::{
    Delta, Epsilon,
    bounds::{self, Confidence, Evidence},
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

const DELTA: Delta = Delta::DEFAULT;

fn epsilon(share: f64) -> Epsilon {
    Epsilon::new(share).unwrap()
}

#[track_caller]
fn assert_near(value: f64, expected: f64, relative: f64) {
    assert!((value / expected - 1.0).abs() <= relative, "{value} is not {expected}");
}

#[test]
fn alpha_gives_the_known_answers() {
    assert_near(bounds::alpha(1_000_000, 10, 1.0, 3, DELTA).value(), 0.105_158_781_9, 1e-9);
    let at_95_per_cent = Delta::new(0.025).unwrap();
    assert_near(bounds::alpha(1_000, 1, 1.0, 3, at_95_per_cent).value(), 0.976, 1e-3);
    assert!(bounds::alpha(1_000, 10, 1.0, 3, DELTA).is_vacuous());
    assert!(!bounds::alpha(10_000, 10, 1.0, 3, DELTA).is_vacuous());
}

#[test]
fn intervals_give_the_known_answers() {
    let confidence = Confidence::new(DELTA, 20 * 10);
    let evidence = Evidence::mean([100; 100].map(Evidence::all_pairs));
    assert_eq!(evidence.pairs(), 5000.0);
    let interval = confidence.kl(0.01, evidence);
    assert_near(interval.lo, 0.00515, 2e-3);
    assert_near(interval.hi, 0.0172, 3e-3);
    assert_near(confidence.hoeffding(0.5, evidence).hi - 0.5, 0.0300, 1e-3);

    let (none, all) = (confidence.kl(0.0, evidence), confidence.kl(1.0, evidence));
    assert_eq!((none.lo, all.hi), (0.0, 1.0));
    assert_near(none.hi, 1.0 - (-8000f64.ln() / 5000.0).exp(), 1e-9);
    assert_near(1.0 - all.lo, none.hi, 1e-9);
}

#[test]
fn the_smallest_task_decides_the_kl_interval_unless_weights_follow_size() {
    let sizes = [1, 4, 2001, 2000];
    let equal = Evidence::mean(sizes.map(Evidence::all_pairs));
    assert_eq!(equal.pairs(), 3.0 * 2.0);
    let by_size = Evidence::weighted(sizes.map(|n| (Evidence::all_pairs(n), (n / 2) as f64)));
    assert_eq!(by_size.pairs(), 2002.0);

    let confidence = Confidence::new(DELTA, 1);
    assert!(confidence.both(0.5, equal).hi < confidence.kl(0.5, equal).hi);
    assert!(confidence.both(0.0, by_size).hi < confidence.hoeffding(0.0, by_size).hi);
}

#[test]
fn later_looks_get_a_smaller_share_of_delta() {
    let evidence = Evidence::all_pairs(1000);
    let third_look = Confidence::new(DELTA, 1).at_look(3).kl(0.1, evidence);
    assert_near(third_look.hi, Confidence::new(DELTA, 12).kl(0.1, evidence).hi, 1e-12);
}

#[test]
fn nearest_neighbour_bounds_give_the_known_answers() {
    // At the best n, sqrt(r / (e Φ)), Theorem 6 is 2 sqrt(r Φ / e).
    let (cover, pl) = (100.0, 100.0 / (std::f64::consts::E * 1e8));
    let bound = bounds::nearest_error(10_000, [(1.0, 0.5), (cover, pl), (1e6, 0.0)]);
    assert_near(bound.value(), 2.0 * (cover * pl / std::f64::consts::E).sqrt(), 1e-12);

    let unary = bounds::nearest_failure_unary(100_000, 4, epsilon(0.1), 0.5);
    assert_near(unary.value(), 0.018_835_427, 1e-7);
    let pairwise = bounds::nearest_failure_pairwise(100_000, 4, epsilon(0.1), [(0.5, 1e-8)]);
    assert_near(pairwise.value(), unary.value() / 2.0 + 0.01, 1e-12);
    assert!(bounds::nearest_failure_unary(1_000, 4, epsilon(0.1), 0.5).is_vacuous());
}

#[test]
fn sample_sizes_give_the_known_answers() {
    // With φ(λ) = λ² in the square: (1/ε)² (2√2)² / (δe), and 2 / (32ε √(8ε)).
    let enough = bounds::nearest_in_cell_samples(2, epsilon(0.01), DELTA, 0.1);
    assert_near(enough, 1e4 * 8.0 / (0.05 * std::f64::consts::E), 1e-12);
    assert_near(bounds::passive_samples(2, epsilon(0.02), 0.4), 7.8125, 1e-12);
}

#[test]
fn theorem_9_gives_the_known_answers() {
    let delta = Delta::new(0.001).unwrap();
    let levels = [(0, 0.0), (3, 8f64.powi(-6) / 12.0)];
    let bound = bounds::kub_queries(10_000_000, epsilon(0.01), delta, 1.0, levels);
    assert_near(bound.value(), 4_800_000.0 + 70_000.0 + 1_435_292.196, 1e-9);
    assert!(!bound.is_vacuous());
    assert!(bounds::kub_queries(10_000_000, epsilon(0.1), delta, 1.0, levels).is_vacuous());
    assert_near(bounds::kub_samples(epsilon(0.1), DELTA, 1, 2) as f64, 4.17e6, 2e-3);
}

#[test]
fn theorem_4_takes_the_best_level() {
    let diameters = [0, 1, 2, 3].map(|level| bounds::dyadic_diameter(2, level));
    assert_eq!(diameters, [2.0, 1.25, 0.5, 0.3125].map(f64::sqrt));

    let delta = Delta::new(0.1).unwrap();
    let pl = |level| bounds::dyadic_diameter(1, level).powi(2);
    assert_eq!(bounds::plal_queries(25_600, epsilon(0.1), delta, pl).value(), 72.0 * 8.0 + 400.0);
    assert!(bounds::plal_queries(100, epsilon(0.1), delta, pl).is_vacuous());
    // Corollary 5 takes the first level at which the second term is the smaller, and doubles the first.
    assert!(bounds::plal_queries(25_600, epsilon(0.1), delta, pl).value() <= 2.0 * 72.0 * 8.0);
}

#[test]
fn arguments_out_of_range_give_vacuous_results() {
    let (confidence, some) = (Confidence::new(DELTA, 0), Evidence::all_pairs(100));
    for bad in [f64::NAN, f64::INFINITY, -1.0] {
        assert!(confidence.both(bad, some).is_vacuous());
        assert!(confidence.both(0.5, Evidence::weighted([(some, bad)])).is_vacuous());
        assert!(bounds::nearest_error(10, [(1.0, bad)]).is_vacuous());
        assert!(bounds::plal_queries(10, epsilon(0.1), DELTA, |_| bad).is_vacuous());
        assert!(bounds::kub_queries(10, epsilon(0.1), DELTA, 1.0, [(1, bad)]).is_vacuous());
    }
    for none in [Evidence::all_pairs(1), Evidence::window(0, 0), Evidence::mean([])] {
        assert!(confidence.both(0.5, none).is_vacuous());
    }
    assert!(bounds::alpha(0, 1, 1.0, 1, DELTA).is_vacuous());
    assert!(bounds::alpha(1 << 40, 1, f64::NAN, 1, DELTA).is_vacuous());
    assert!(bounds::nearest_failure_unary(1 << 40, 2, epsilon(0.1), -1.0).is_vacuous());
    assert!(bounds::nearest_error(10, []).is_vacuous());
}

const SCALES: [f64; 4] = [1.0, 0.75, 0.5, 0.25];

/// Points of density |x| on [-1, 1] if `peaked`, else uniform there. The class is the sign.
fn draw(rng: &mut Rng, points: usize, peaked: bool) -> Vec<f64> {
    let shape = |x: f64| if peaked { x.abs().sqrt().copysign(x) } else { x };
    (0..points).map(|_| shape(rng.random_range(-1.0..1.0))).collect()
}

fn true_pl(lambda: f64, peaked: bool) -> f64 {
    if peaked { lambda.powi(4) / 12.0 } else { lambda.powi(2) / 4.0 }
}

fn is_mixed(a: f64, b: f64, lambda: f64) -> bool {
    a * b < 0.0 && (a - b).abs() < lambda
}

/// The share of mixed close pairs among those at most `lags` apart, and how many those are.
fn counted_pl(xs: &[f64], lags: usize, lambda: f64) -> (f64, u64) {
    let (mut mixed, mut pairs) = (0, 0);
    for (i, &x) in xs.iter().enumerate() {
        let earlier = &xs[i.saturating_sub(lags)..i];
        pairs += earlier.len() as u64;
        mixed += earlier.iter().filter(|&&other| is_mixed(x, other, lambda)).count();
    }
    (mixed as f64 / pairs as f64, pairs)
}

/// In how many of 200 seeded runs `holds` is true.
fn coverage(mut holds: impl FnMut(&mut Rng) -> bool) -> usize {
    (0..200).filter(|&seed| holds(&mut Rng::seed_from_u64(seed))).count()
}

#[test]
fn finite_list_intervals_cover_tasks_of_unequal_size() {
    let kinds = [(20, true), (50, false), (100, true), (200, false)];
    let evidence = Evidence::mean(kinds.map(|(points, _)| Evidence::all_pairs(points as u64)));
    let confidence = Confidence::new(DELTA, SCALES.len());
    let covered = coverage(|rng| {
        let tasks = kinds.map(|(points, peaked)| draw(rng, points, peaked));
        SCALES.iter().all(|&lambda| {
            let truth = kinds.iter().map(|kind| true_pl(lambda, kind.1)).sum::<f64>() / 4.0;
            let counted = tasks.iter().map(|xs| counted_pl(xs, xs.len(), lambda).0 / 4.0).sum();
            [Confidence::kl, Confidence::hoeffding, Confidence::both]
                .iter()
                .all(|interval| interval(confidence, counted, evidence).contains(truth))
        })
    });
    assert!(covered >= 190, "{covered}");
}

#[test]
fn the_windows_interval_covers_and_would_not_if_its_pairs_were_taken_as_independent() {
    let confidence = Confidence::new(DELTA, SCALES.len());
    let covered = |evidence: fn(u64) -> Evidence| {
        coverage(|rng| {
            let xs = draw(rng, 1000, true);
            SCALES.iter().all(|&lambda| {
                let (counted, pairs) = counted_pl(&xs, 32, lambda);
                confidence.kl(counted, evidence(pairs)).contains(true_pl(lambda, true))
            })
        })
    };
    assert!(covered(|pairs| Evidence::window(pairs, 32)) >= 190);
    assert!(covered(|pairs| Evidence::all_pairs(2 * pairs)) < 150);
}

#[test]
fn the_reservoirs_interval_covers() {
    let covered = coverage(|rng| {
        let xs = draw(rng, 1000, false);
        let (mut kept, mut met, mut mixed) = (Vec::<usize>::new(), vec![0; xs.len()], 0);
        for (i, &x) in xs.iter().enumerate() {
            for &other in &kept {
                mixed += u32::from(is_mixed(x, xs[other], 1.0));
                met[other] += 1;
                met[i] += 1;
            }
            if kept.len() < 32 {
                kept.push(i);
            } else if let Some(slot) = kept.get_mut(rng.random_range(0..=i)) {
                *slot = i;
            }
        }
        let pairs = met.iter().sum::<u64>() / 2;
        let evidence = Evidence::reservoir(pairs, *met.iter().max().unwrap());
        let interval = Confidence::new(DELTA, 1).kl(f64::from(mixed) / pairs as f64, evidence);
        interval.hi < 0.7 && interval.contains(true_pl(1.0, false))
    });
    assert!(covered >= 190, "{covered}");
}
