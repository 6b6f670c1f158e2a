//! The nearest-neighbour bounds against the errors that they bound.

use askless::{
    batch::{Batch, Procedure},
    learn::{Examples, Learner},
    reference::lipschitz,
    samples::Points,
};
use askless_core::{Delta, Epsilon, Label, bounds};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

type Labelled = (f64, bool);

fn gap(a: &f64, b: &f64) -> f64 {
    (a - b).abs()
}

/// The error of the nearest neighbour among `samples` draws, on 1,000 more.
fn nearest_error(samples: usize, rng: &mut Rng, draw: fn(&mut Rng) -> Labelled) -> f64 {
    let mut known: Vec<Labelled> = (0..samples).map(|_| draw(rng)).collect();
    known.sort_by(|a, b| a.0.total_cmp(&b.0));
    let is_wrong = |&(x, class): &Labelled| {
        let above = known.partition_point(|example| example.0 < x);
        let around = &known[above.saturating_sub(1)..samples.min(above + 1)];
        around.iter().min_by(|a, b| gap(&a.0, &x).total_cmp(&gap(&b.0, &x))).unwrap().1 != class
    };
    (0..1000).map(|_| draw(rng)).filter(is_wrong).count() as f64 / 1000.0
}

/// Uniform on 0 to 1, in four stripes. Up to λ = 1/8, Φ is 3λ² and the unary PL is 6λ.
fn striped(rng: &mut Rng) -> Labelled {
    let x: f64 = rng.random();
    (x, (x * 2.0).fract() < 0.5)
}

#[test]
fn theorems_6_14_and_16_hold_where_they_are_not_vacuous() {
    let mut rng = Rng::seed_from_u64(1);
    let errors: Vec<f64> = (0..100).map(|_| nearest_error(2000, &mut rng, striped)).collect();
    let scales = || (3..20).map(|k| 0.5f64.powi(k)).map(|lambda| (lambda, 3.0 * lambda * lambda));

    let expected = bounds::nearest_error(2000, scales().map(|(lambda, pl)| (1.0 / lambda, pl)));
    let mean = errors.iter().sum::<f64>() / 100.0;
    assert!(mean > 0.0 && mean <= expected.value() && !expected.is_vacuous());

    let epsilon = Epsilon::new(0.2).unwrap();
    let failures = errors.iter().filter(|&&error| error > epsilon.get()).count() as f64 / 100.0;
    let unary = bounds::nearest_failure_unary(2000, 1, epsilon, epsilon.get() / 12.0);
    for bound in [unary, bounds::nearest_failure_pairwise(2000, 1, epsilon, scales())] {
        assert!(failures <= bound.value() && !bound.is_vacuous(), "{bound}");
    }
}

#[test]
fn theorem_6_fails_if_a_covers_sets_may_be_as_wide_as_the_scale() {
    let two_points = |rng: &mut Rng| if rng.random() { (0.0, false) } else { (1.0, true) };
    let mut rng = Rng::seed_from_u64(1);
    let error = (0..400).map(|_| nearest_error(2, &mut rng, two_points)).sum::<f64>() / 400.0;
    // At λ = 1 no pair of different classes is close, and one set of diameter 1 covers both points.
    assert!(error > bounds::nearest_error(2, [(1.0, 0.0)]).value());
    let cover = lipschitz::cover_number(&[0.0, 1.0], 1.0, gap) as f64;
    assert!(error < bounds::nearest_error(2, [(cover, 0.0)]).value());
}

#[test]
fn theorem_15_is_false() {
    // Nearly all close pairs lie on the atom, and hide how mixed the other half of the mass is.
    let draw = |rng: &mut Rng| {
        let x: f64 = rng.random();
        if x < 0.5 { (0.0, false) } else { (x, (x * 5e8).fract() < 0.5) }
    };
    let (samples, epsilon, lambda) = (10_000, 0.2, 0.004);
    let mut rng = Rng::seed_from_u64(1);
    let task: Vec<Labelled> = (0..3000).map(|_| draw(&mut rng)).collect();
    let conditional = lipschitz::conditional(&task, lambda, gap).unwrap();
    let claimed = (1.0 / (samples as f64 * std::f64::consts::E * lambda) + conditional) / epsilon;
    assert!(claimed < 0.1);
    assert!((0..20).all(|_| nearest_error(samples, &mut rng, draw) > epsilon));
}

#[test]
fn lemma_15s_sample_is_enough_for_nn_plal() {
    let (epsilon, class) = (Epsilon::DEFAULT, |point: &[u8]| Label::new(point[0] / 50 % 2));
    // Five borders give a unary PL of at most 10λ.
    let samples = bounds::nearest_in_cell_samples(1, epsilon, Delta::DEFAULT, epsilon.get() / 10.0);
    let domain = Points::new((0..=255).collect(), 1).unwrap();
    let truth: Vec<Label> = domain.iter().map(class).collect();
    for seed in 0..5 {
        let mut rng = Rng::seed_from_u64(seed);
        let points = Points::new((0..samples as usize).map(|_| rng.random()).collect(), 1).unwrap();
        let batch = Batch::new(Procedure::Dyadic, epsilon, Delta::DEFAULT, seed);
        let labeling = batch.label(&points, &[], |q| Ok(Some(class(points.get(q.row))))).unwrap();
        let examples = Examples::from_labeling(&points, &labeling).unwrap();
        let model = Learner::NearestInCell.fit(examples, None).unwrap();
        assert!(model.score(&domain, &truth).unwrap().error() <= 3.0 * epsilon.get());
        assert!(labeling.asked() < points.len() / 10);
    }
}
