//! The learners, and their robustness to a labeler's mistakes (Lemmas 7 and 9 of the PLAL paper).

use askless::{
    batch::{Batch, Procedure},
    learn::{Examples, Learner, Model, StatisticalOracle},
    profile::{Candidate, Candidates},
    samples::Points,
};
use askless_core::{Delta, Epsilon, Label};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn line(xs: &[u8]) -> Points {
    Points::new(xs.to_vec(), 1).unwrap()
}

fn fit<'a>(learner: Learner, points: &'a Points, classes: &[u8]) -> Model<'a> {
    let labels = classes.iter().map(|&class| Some(Label::new(class)));
    learner.fit(Examples::new(points, labels).unwrap(), None).unwrap()
}

fn slope(point: &[u8]) -> u8 {
    u8::from(u32::from(point[0]) + u32::from(point[1]) > 300)
}

/// The exact error under the uniform distribution on every fourth step of the square.
fn true_error(predict: impl Fn(&[u8]) -> Label) -> f64 {
    let grid = (0..64).flat_map(|x| (0..64).map(move |y| [4 * x, 4 * y]));
    grid.filter(|point| predict(point).get() != slope(point)).count() as f64 / 4096.0
}

fn error_of(model: &Model<'_>) -> f64 {
    true_error(|point| model.predict(point).unwrap())
}

/// Draws from the distribution of [`true_error`], with their classes.
fn sample(rows: usize, seed: u64) -> (Points, Vec<u8>) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let points = Points::new((0..2 * rows).map(|_| rng.random::<u8>() & !3).collect(), 2).unwrap();
    let classes = points.iter().map(slope).collect();
    (points, classes)
}

#[test]
fn neighbours_vote_and_a_tie_goes_to_the_nearer() {
    let predict =
        |k| fit(Learner::Nearest(k), &line(&[10, 20, 30, 40]), &[0, 1, 1, 0]).predict(&[0]);
    assert_eq!([1, 2, 3, 4, 99].map(|k| predict(k).unwrap().get()), [0, 0, 1, 0, 0]);
}

#[test]
fn neighbours_are_those_of_a_full_scan_under_every_kernel() {
    let kernels = [
        "linear",
        "linear:1,0,0.001",
        "gaussian:900,30,1",
        "laplacian:3,1,0.1",
        "projection:1,-1,0;0.01,0.3,-0.02",
        "projection:1,1,1",
        "0.3*projection:1,-2,0+0.5*gaussian:400+0.2*laplacian:0,9,1",
        "0.5*linear:0.0000001+0.5*gaussian:0.0000001",
        "0.5*projection:9000,9000,9000;9000,-9000,9000+0.5*linear",
    ];
    let kernels = Candidates::new(kernels.map(|it| it.parse::<Candidate>().unwrap()), 3).unwrap();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    // Few values make many ties, and many examples in one place.
    for mask in [0xff, 0xe0, 0x81] {
        let mut draw = |count| Vec::from_iter((0..count).map(|_| rng.random::<u8>() & mask));
        let (points, queries) = (Points::new(draw(3 * 1500), 3).unwrap(), draw(3 * 60));
        let classes = Vec::from_iter((0..1500).map(|_| rng.random_range(0..5)));
        for kernel in kernels.core().iter().map(Some).chain([None]) {
            let models = [1, 4, 100].map(|k| {
                let examples =
                    Examples::new(&points, classes.iter().map(|&it| Some(Label::new(it))));
                (k, Learner::Nearest(k).fit(examples.unwrap(), kernel).unwrap())
            });
            for query in queries.chunks(3) {
                let mut rows = Vec::from_iter(0..points.len());
                rows.sort_by_cached_key(|&row| {
                    let gaps = points.get(row).iter().zip(query).map(|(a, &b)| a.abs_diff(b));
                    let plain = || gaps.map(|gap| u32::from(gap).pow(2)).sum();
                    kernel.map_or_else(plain, |kernel| kernel.distance(points.get(row), query))
                });
                for (k, model) in &models {
                    let near = || rows[..*k].iter().map(|&row| classes[row]);
                    let votes = |class: &u8| near().filter(|it| it == class).count();
                    assert_eq!(
                        Some(model.predict(query).unwrap().get()),
                        near().rev().max_by_key(votes)
                    );
                }
            }
        }
    }
}

#[test]
fn nn_plal_looks_within_the_cell_and_in_the_parent_if_the_cell_is_empty() {
    // The root is cut at 128, and its upper half at 192 with nothing below that.
    let places = [(127, 0), (200, 1), (250, 2)];
    let coordinates: Vec<u8> = places.iter().flat_map(|&(x, _)| [x; 500]).collect();
    let points = &line(&coordinates);
    let batch = Batch::new(Procedure::Dyadic, Epsilon::DEFAULT, Delta::DEFAULT, 1);
    let labeling =
        batch.label(points, &[], |q| Ok(Some(Label::new(places[q.row / 500].1)))).unwrap();
    let predictions = |learner: Learner| {
        let model = learner.fit(Examples::from_labeling(points, &labeling).unwrap(), None).unwrap();
        [0, 130, 223, 224].map(|x| model.predict(&[x]).unwrap().get())
    };
    assert_eq!(predictions(Learner::NearestInCell), [0, 1, 1, 2]);
    assert_eq!(predictions(Learner::Nearest(1)), [0, 0, 1, 1]);
}

/// The cost of every pruning of the dyadic tree over `examples`, each leaf at its best class.
fn all_costs(examples: &[(u8, u8)], width: u16, leaf_cost: f64) -> Vec<f64> {
    let ones = examples.iter().filter(|example| example.1 == 1).count();
    let mut costs = vec![ones.min(examples.len() - ones) as f64 + leaf_cost];
    if width > 16 {
        let (lower, upper): (Vec<_>, Vec<_>) =
            examples.iter().partition(|example| u16::from(example.0) % width < width / 2);
        let [lower, upper] = [lower, upper].map(|half| all_costs(&half, width / 2, leaf_cost));
        costs.extend(lower.iter().flat_map(|a| upper.iter().map(move |b| a + b)));
    }
    costs
}

#[test]
fn the_minimisers_are_exact() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..50 {
        let examples: Vec<(u8, u8)> =
            (0..40).map(|_| (rng.random::<u8>() & !15, rng.random_range(0..2))).collect();
        let (xs, classes): (Vec<u8>, Vec<u8>) = examples.iter().copied().unzip();
        let xs = line(&xs);
        for (learner, leaf_cost) in
            [(Learner::Erm(Some(4)), 0.0), (Learner::Rlm(Some(1.0 / 64.0)), 0.625)]
        {
            let model = fit(learner, &xs, &classes);
            let wrong = examples.iter().filter(|(x, y)| model.predict(&[*x]).unwrap().get() != *y);
            let cost = wrong.count() as f64 + leaf_cost * model.leaves().unwrap() as f64;
            assert_eq!(
                cost,
                all_costs(&examples, 256, leaf_cost).into_iter().fold(f64::MAX, f64::min)
            );
        }
    }
}

/// Flips a share `epsilon` of the labels where it harms most: a bare majority of one cell after another.
fn corrupt(points: &Points, classes: &[u8], epsilon: f64) -> Vec<u8> {
    let (mut flipped, mut budget) = (classes.to_vec(), (epsilon * classes.len() as f64) as usize);
    for cell in 0..16 {
        let cell_of = |row: &usize| points.get(*row)[0] / 64 * 4 + points.get(*row)[1] / 64;
        let rows: Vec<usize> = (0..classes.len()).filter(|row| cell_of(row) == cell).collect();
        for &row in rows.iter().take(budget.min(rows.len() / 2 + 1)) {
            flipped[row] ^= 1;
            budget -= 1;
        }
    }
    flipped
}

#[test]
fn the_minimisers_are_robust_to_the_worst_placed_wrong_labels() {
    // 2^16 hypotheses: by Hoeffding, 5,000 examples are 0.04-representative with chance 0.98.
    let (epsilon, penalty) = (0.04, 0.005);
    for seed in 0..10 {
        let (points, classes) = &sample(5000, seed);
        let flipped = corrupt(points, classes, epsilon);
        let models = |learner| [classes, &flipped].map(|labels| fit(learner, points, labels));

        let [clean, dirty] = models(Learner::Erm(Some(4))).map(|model| error_of(&model));
        assert!(clean < dirty && dirty <= clean + 4.0 * epsilon, "{clean} {dirty}");
        let [clean, dirty] = models(Learner::Rlm(Some(penalty)))
            .map(|model| error_of(&model) + penalty * model.leaves().unwrap() as f64);
        assert!(dirty <= clean + 4.0 * epsilon, "{clean} {dirty}");
    }
}

#[test]
fn lemma_9_is_false_for_a_regularised_minimisers_error_without_its_penalty() {
    // A second leaf costs 0.39 and saves 0.4. Flipping 2% of the labels makes it not worth having.
    let xs: Vec<u8> = (0..10_000).map(|row| if row < 4000 { 0 } else { 255 }).collect();
    let points = &line(&xs);
    let errors = [4000, 3800].map(|ones| {
        let classes: Vec<u8> = (0..10_000).map(|row| u8::from(row < ones)).collect();
        let truth: Vec<Label> = xs.iter().map(|&x| Label::new(u8::from(x == 0))).collect();
        let model = fit(Learner::Rlm(Some(0.39)), points, &classes);
        model.score(points, &truth).unwrap().error()
    });
    assert_eq!(errors, [0.0, 0.4]);
    assert!(errors[1] > errors[0] + 6.0 * 0.02);
}

#[test]
fn learning_from_any_procedures_labels_costs_less_than_epsilon() {
    let (points, classes) = &sample(4000, 1);
    for &procedure in Procedure::ALL {
        let batch = Batch::new(procedure, Epsilon::DEFAULT, Delta::DEFAULT, 1);
        let labeling = batch.label(points, &[], |q| Ok(Some(Label::new(classes[q.row])))).unwrap();
        let learn = |l: Learner| l.fit(Examples::from_labeling(points, &labeling).unwrap(), None);
        for learner in [Learner::Nearest(3), Learner::Erm(None), Learner::Rlm(None)] {
            let from_truth = error_of(&fit(learner, points, classes));
            let error = error_of(&learn(learner).unwrap());
            assert!(from_truth < 0.03 && error < from_truth + 0.05, "{learner} after {procedure}");
        }
        match learn(Learner::NearestInCell) {
            Ok(model) => assert!(error_of(&model) < 0.05, "{procedure}"),
            Err(refusal) => assert_eq!(procedure, Procedure::Kub, "{refusal}"),
        }
    }
}

#[test]
fn statistical_queries_are_answered_within_their_tolerance_or_refused() {
    let (points, classes) = &sample(20_000, 2);
    let labels = corrupt(points, classes, 0.05).into_iter().map(|c| Some(Label::new(c)));
    let examples = Examples::new(points, labels).unwrap();
    let mut oracle = StatisticalOracle::new(examples, Epsilon::DEFAULT, Delta::DEFAULT);
    assert!((oracle.tolerance() - 0.05 - (80f64.ln() / 40_000.0).sqrt()).abs() < 1e-12);
    for threshold in (0..=250).step_by(25) {
        let hypothesis = |point: &[u8]| Label::new(u8::from(point[0] > threshold));
        let tolerance = oracle.tolerance();
        let answer = oracle.query(hypothesis, tolerance).unwrap();
        assert!((answer - true_error(hypothesis)).abs() <= tolerance);
        assert!(oracle.query(hypothesis, tolerance).is_err());
    }
}

#[test]
fn learners_parse_and_bad_arguments_are_refused() {
    for text in ["knn:5", "nn-plal", "erm", "erm:12", "rlm", "rlm:0.001"] {
        assert_eq!(text.parse::<Learner>().unwrap().to_string(), text);
    }
    for text in ["svm", "knn:0", "knn:", "nn-plal:2", "erm:65", "rlm:-1", "rlm:NaN"] {
        assert!(text.parse::<Learner>().is_err(), "{text}");
    }
    let points = &line(&[1, 1]);
    assert!(Examples::new(points, [None, None]).is_err() && Examples::new(points, [None]).is_err());
    let model = fit(Learner::Erm(Some(64)), points, &[0, 1]);
    assert!(model.predict(&[1, 2]).is_err() && model.score(points, &[]).is_err());
}
