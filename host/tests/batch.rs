//! The whole-file procedures: their bound, and what `label` relies on to resume.

use askless::{
    Error,
    batch::{Batch, Labeling, Outcome, Procedure},
    reference,
    samples::Points,
};
use askless_core::{
    Delta, Epsilon, Label,
    kernel::{Family, KernelWriter, Part},
};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const EPSILON: f64 = 0.1;
const DELTA: f64 = 0.1;

fn batch(procedure: Procedure, seed: u64) -> Batch<'static> {
    Batch::new(procedure, Epsilon::new(EPSILON).unwrap(), Delta::new(DELTA).unwrap(), seed)
}

/// A labelled file, sorted by class.
struct File {
    coordinates: Vec<u8>,
    features: usize,
    truth: Vec<Label>,
}

impl File {
    /// Uniform points, with the class that `class` gives to each from its index and its place.
    fn uniform(rows: usize, features: usize, class: impl Fn(usize, &[u8]) -> u8) -> Self {
        let mut coordinates = vec![0; rows * features];
        Xoshiro256PlusPlus::seed_from_u64(7).fill_bytes(&mut coordinates);
        let mut rows: Vec<_> =
            coordinates.chunks(features).enumerate().map(|(i, p)| (class(i, p), p)).collect();
        rows.sort_by_key(|row| row.0);
        let truth = rows.iter().map(|row| Label::new(row.0)).collect();
        Self { coordinates: rows.iter().flat_map(|row| row.1).copied().collect(), features, truth }
    }

    /// Three classes in slanted bands.
    fn bands(rows: usize) -> Self {
        Self::uniform(rows, 2, |_, p| ((4 * u32::from(p[0]) + u32::from(p[1])) / 500) as u8)
    }

    /// Three classes of unequal size, each in a small square.
    fn clusters(rows: usize) -> Self {
        let mut file = Self::bands(rows);
        for (point, class) in file.coordinates.chunks_mut(2).zip(&file.truth) {
            let corner = [[10, 10], [110, 200], [220, 60]][class.index()];
            point.iter_mut().zip(corner).for_each(|(x, corner)| *x = corner + *x % 32);
        }
        file
    }

    /// A minority just over ε that no cut can isolate: the hardest case for the bound.
    fn speckled(rows: usize) -> Self {
        Self::uniform(rows, 2, |i, _| if i % 1000 < 105 { 1 + (i % 3) as u8 } else { 0 })
    }

    fn points(&self) -> Points {
        Points::new(self.coordinates.clone(), self.features).unwrap()
    }

    /// The result, and the rows asked in their order. The oracle answers only those it `knows`.
    fn run(
        &self,
        batch: Batch<'_>,
        given: &[Option<Label>],
        knows: impl Fn(usize) -> bool,
    ) -> (Labeling, Vec<usize>) {
        let mut asked = Vec::new();
        let labeling = batch.label(&self.points(), given, |question| {
            asked.push(question.row);
            Ok(knows(question.row).then(|| self.truth[question.row]))
        });
        (labeling.unwrap(), asked)
    }

    fn label(&self, batch: Batch<'_>) -> Labeling {
        self.run(batch, &[], |_| true).0
    }

    fn breaks_the_bound(&self, labeling: &Labeling) -> bool {
        let rows = labeling.outcomes().iter().zip(&self.truth);
        let assigned = rows.filter(|row| matches!(row.0, Outcome::Asked(_) | Outcome::Inferred(_)));
        let wrong = assigned.clone().filter(|(outcome, truth)| outcome.label() != Some(**truth));
        wrong.count() as f64 > EPSILON * assigned.count() as f64
    }
}

#[test]
fn every_procedure_saves_questions_and_keeps_its_bound_on_class_sorted_rows() {
    let (file, bands) = (File::clusters(20_000), File::bands(20_000));
    for &procedure in Procedure::ALL {
        for seed in 0..5 {
            let labeling = file.label(batch(procedure, seed));
            assert!(!file.breaks_the_bound(&labeling), "{procedure}");
            assert!(!bands.breaks_the_bound(&bands.label(batch(procedure, seed))), "{procedure}");
            assert!(labeling.asked() < 5000, "{procedure} asked {}", labeling.asked());
        }
    }
}

#[test]
fn every_procedure_keeps_its_bound_when_the_minority_is_just_over_epsilon() {
    let file = File::speckled(1000);
    let silent_minority = |row: usize| file.truth[row] == Label::new(0);
    for &procedure in Procedure::ALL {
        for knows in [&(|_| true) as &dyn Fn(usize) -> bool, &silent_minority] {
            let run = |seed| file.run(batch(procedure, seed), &[], knows).0;
            let failures = (0..200).filter(|&seed| file.breaks_the_bound(&run(seed))).count();
            assert!(failures as f64 <= DELTA * 200.0, "{procedure} failed {failures} times");
        }
    }
}

#[test]
fn the_dyadic_procedure_is_the_reference_on_a_shuffled_file() {
    let file = File::uniform(5000, 3, |_, p| u8::from(p[0] > 80) + u8::from(p[2] > 200));
    // Where no answer ever comes, the root asks in the order of the shuffle. Equal points stay in it.
    let flat = File { coordinates: vec![0; 5000], features: 1, truth: file.truth.clone() };
    let (_, order) = flat.run(batch(Procedure::Dyadic, 3), &[], |_| false);
    let point = |&row: &usize| {
        file.coordinates[3 * row..][..3].iter().map(|&x| f64::from(x) / 256.0).collect()
    };
    let points: Vec<Vec<f64>> = order.iter().map(point).collect();
    let expected = reference::plal::label(&points, EPSILON, DELTA, 24, |i| file.truth[order[i]]);

    let labeling = file.label(batch(Procedure::Dyadic, 3));
    assert_eq!(expected.len(), 5000);
    for (&row, (class, asked)) in order.iter().zip(expected) {
        let outcome = if asked { Outcome::Asked(class) } else { Outcome::Inferred(class) };
        assert_eq!(labeling.outcomes()[row], outcome);
    }
}

#[test]
fn a_run_is_fixed_by_its_seed_and_asks_no_row_twice() {
    let file = File::bands(4000);
    for &procedure in Procedure::ALL {
        let run = |seed| file.run(batch(procedure, seed), &[], |row| row % 97 != 0);
        let ((first, mut asked), (second, again)) = (run(1), run(1));
        assert_eq!((first.outcomes(), &asked), (second.outcomes(), &again));
        assert_ne!(asked, run(2).1);
        asked.sort_unstable();
        asked.dedup();
        assert_eq!((asked.len(), again.len()), (first.asked(), first.asked()));
    }
}

#[test]
fn the_oracles_error_ends_the_run_at_once() {
    let file = File::bands(4000);
    for &procedure in Procedure::ALL {
        let mut calls = 0;
        let result = batch(procedure, 1).label(&file.points(), &[], |question| {
            assert_eq!(question.settled, calls);
            calls += 1;
            if calls == 10 { Err(Error::input("gone")) } else { Ok(Some(Label::new(0))) }
        });
        assert_eq!((result.unwrap_err().to_string().as_str(), calls), ("gone", 10));
    }
}

#[test]
fn given_labels_are_kept_and_save_no_question() {
    let file = File::uniform(5000, 2, |_, _| 0);
    let given: Vec<_> =
        (0..5000).map(|row| (row % 2 == 0).then_some(Label::new(row as u8))).collect();
    for &procedure in Procedure::ALL {
        let (labeling, asked) = file.run(batch(procedure, 1), &given, |_| true);
        assert!(asked.iter().all(|row| row % 2 == 1));
        assert!(procedure == Procedure::Kub || asked.len() == 30);
        for (outcome, given) in labeling.outcomes().iter().zip(&given) {
            assert_eq!(matches!(outcome, Outcome::Given(_)), given.is_some());
            assert_eq!(outcome.label(), given.or(Some(Label::new(0))));
        }
    }
}

#[test]
fn a_few_missing_answers_cost_questions_but_not_the_whole_file() {
    let file = File::clusters(20_000);
    for &procedure in Procedure::ALL {
        let (labeling, asked) = file.run(batch(procedure, 1), &[], |row| row % 100 != 0);
        assert!(asked.len() < 8000, "{procedure} asked {}", asked.len());
        for &row in &asked {
            assert_eq!(labeling.outcomes()[row] == Outcome::Unlabeled, row % 100 == 0);
        }
    }
}

#[test]
fn degenerate_files_end() {
    let conflicting =
        File { coordinates: vec![9; 4000], ..File::uniform(2000, 2, |i, _| i as u8 % 2) };
    for &procedure in Procedure::ALL {
        assert_eq!(conflicting.label(batch(procedure, 1)).asked(), 2000);
        assert_eq!(File::bands(2000).run(batch(procedure, 1), &[], |_| false).0.asked(), 2000);
        assert_eq!(File::bands(1).label(batch(procedure, 1)).asked(), 1);
        assert!(File::bands(0).label(batch(procedure, 1)).outcomes().is_empty());
    }
}

#[test]
fn kub_bears_noise_that_makes_plal_ask_far_more() {
    let file = File::uniform(50_000, 2, |i, _| u8::from(i % 50 == 0));
    let asked = |procedure| (0..10).map(|seed| file.label(batch(procedure, seed)).asked()).max();
    assert!(asked(Procedure::Kub) < Some(2000));
    assert!(asked(Procedure::Dyadic) > Some(4000));
}

#[test]
fn a_kernel_that_ignores_junk_saves_questions_and_slows_the_partitions_growth() {
    let file = File::uniform(20_000, 6, |_, p| u8::from(p[5] > 90));
    let mut buffer = [0; 64];
    let mut writer = KernelWriter::new(&mut buffer, 6);
    writer.push(&[Part::new(Family::Gaussian, &[0.0, 0.0, 0.0, 0.0, 0.0, 1.0])]).unwrap();
    let kernel = writer.finish().unwrap().get(0);
    for &procedure in Procedure::ALL {
        let plain = file.label(batch(procedure, 1));
        let tuned = file.label(batch(procedure, 1).kernel(kernel));
        assert!(tuned.asked() < plain.asked() && !file.breaks_the_bound(&tuned), "{procedure}");
        if procedure == Procedure::Kub {
            let rates = (tuned.growth_rate().unwrap(), plain.growth_rate().unwrap());
            assert!((1.0..3.0).contains(&rates.0) && rates.1 > 6.0, "{rates:?}");
        }
    }
    let narrow = File::bands(10);
    let refusal =
        batch(Procedure::Kub, 1).kernel(kernel).label(&narrow.points(), &[], |_| Ok(None));
    assert!(refusal.unwrap_err().to_string().contains("for 6 features"));
}

#[test]
fn bad_arguments_are_refused() {
    let file = File::bands(10);
    assert!(batch(Procedure::Pca, 1).label(&file.points(), &[None], |_| Ok(None)).is_err());
    for &procedure in Procedure::ALL {
        assert_eq!(procedure.name().parse::<Procedure>().unwrap(), procedure);
    }
    assert!("batch".parse::<Procedure>().unwrap_err().to_string().contains("batch-kd"));
}
