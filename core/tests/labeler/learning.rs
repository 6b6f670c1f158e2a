//! Both predictors save questions where there is something to learn, and ask where there is not.

use askless_core::{Auditor, Decision, Label, Method, Promise, kernel::Kernels};
use rand::RngExt;

use crate::support::{AUDITED, METHODS, memory, quarters, random, run, settings, start, trained};

#[test]
fn an_easy_stream_takes_few_questions() {
    for method in METHODS {
        for promise in [Promise::Sure, Promise::Average] {
            let mut settings = settings(method, 2);
            settings.promise = promise;
            let mut random = random(1);
            let score = run(&mut start(&settings, 1), 20_000, || quarters(&mut random));
            assert!(score.asked < 2500 && score.wrong <= 1000, "{settings:?}: {score:?}");
        }
    }
}

#[test]
fn noise_is_nearly_all_asked() {
    for method in METHODS {
        let mut random = random(2);
        let noise = || (vec![random.random(), random.random()], Label::new(random.random()));
        let score = run(&mut start(&settings(method, 2), 2), 5000, noise);
        assert!(score.wrong <= 250, "{method:?}: {score:?}");
    }
}

#[test]
fn sixty_four_features_and_as_many_classes_are_learnt() {
    for method in METHODS {
        let mut settings = settings(method, 64);
        settings.memory = 64 * 1024;
        let mut random = random(3);
        // Each feature shows one bit of the class.
        let mut draw = || {
            let class = random.random_range(0..64u8);
            let bits = (0..64).map(|feature| (class >> (feature % 6)) & 1);
            let point = bits.map(|bit| bit * 160 + random.random_range(32..64)).collect();
            (point, Label::new(4 * class + 3))
        };
        let mut labeler = start(&settings, 3);
        let (early, late) = (run(&mut labeler, 20_000, &mut draw), run(&mut labeler, 5000, draw));
        assert!(late.asked < 1000, "{method:?}: {late:?}");
        assert!(early.wrong + late.wrong <= 1250, "{method:?}: {early:?} {late:?}");
    }
}

#[test]
fn a_class_that_appears_late_is_learnt_though_the_memory_is_full() {
    const NEW: Label = Label::new(255);
    for method in AUDITED {
        let mut settings = settings(method, 2);
        settings.memory = 1600;
        let (mut labeler, mut random) = (start(&settings, 4), random(4));
        run(&mut labeler, 1000, || (quarters(&mut random).0, quarters(&mut random).1));
        let (used, capacity) = labeler.occupancy();
        assert!(used + 1 >= capacity, "{method:?}: {used} of {capacity}");

        let mut draw = || match quarters(&mut random) {
            (point, _) if point[0] >= 192 => (point, NEW),
            old => old,
        };
        run(&mut labeler, 30_000, &mut draw);
        let score = run(&mut labeler, 5000, draw);
        assert!(score.asked < 1500 && score.wrong < 750, "{method:?}: {score:?}");
        let decision = labeler.observe_unattended(&[230, 60]).unwrap();
        assert_eq!(decision, Decision::Unlabeled { guess: Some(NEW) }, "{method:?}");
    }
}

#[test]
fn classes_that_swap_places_are_learnt_again() {
    for method in AUDITED {
        let (mut labeler, mut random) = (trained(&settings(method, 2), 5), random(6));
        let mut swapped = || {
            let (point, label) = quarters(&mut random);
            (point, Label::new(3 - label.get()))
        };
        let early = run(&mut labeler, 10_000, &mut swapped);
        let late = run(&mut labeler, 5000, swapped);
        assert!(early.wrong <= 750 && late.asked < 1500, "{method:?}: {early:?} {late:?}");
    }
}

#[test]
fn the_seed_alone_decides_the_coins() {
    for method in AUDITED {
        let asked = |seed| {
            let (mut labeler, mut random) = (start(&settings(method, 2), seed), random(7));
            [(); 30].map(|()| run(&mut labeler, 100, || quarters(&mut random)).asked)
        };
        assert_eq!(asked(1), asked(1));
        assert_ne!(asked(1), asked(2));
    }
}

#[test]
fn an_auditor_alone_decides_as_the_labeler_does() {
    let [near, tree] = [Method::Nearest, Method::Dyadic].map(|method| settings(method, 2));
    let mut nearest = Auditor::nearest(&near, Kernels::NONE, memory(&near), 8).unwrap();
    let mut dyadic = Auditor::dyadic(&tree, Kernels::NONE, memory(&tree), 8).unwrap();
    let (mut labelers, mut random) = ([start(&near, 8), start(&tree, 8)], random(8));
    for _ in 0..3000 {
        let (point, label) = quarters(&mut random);
        let decisions = [nearest.observe(&point).unwrap(), dyadic.observe(&point).unwrap()];
        for (labeler, decision) in labelers.iter_mut().zip(decisions) {
            assert_eq!(labeler.observe(&point), Ok(decision));
        }
        if let Decision::Ask(ticket) = decisions[0] {
            assert_eq!(nearest.answer(ticket, label), labelers[0].answer(ticket, label));
        }
        if let Decision::Ask(ticket) = decisions[1] {
            assert_eq!(dyadic.answer(ticket, label), labelers[1].answer(ticket, label));
        }
    }
}

/// Two classes that overlap widely, in stretches of 400 samples. The second is the noisier.
fn overlapping_stretches(seed: u64) -> impl FnMut() -> (Vec<u8>, Label) {
    let (mut random, mut sample) = (random(seed), 0);
    move || {
        sample += 1;
        let class = (sample / 400 % 2) as u8;
        let (least, most) = [(90, 150), (80, 190)][usize::from(class)];
        ([(); 3].map(|()| random.random_range(least..most)).to_vec(), Label::new(class))
    }
}

#[test]
fn noise_within_a_long_stretch_is_not_taken_for_a_change_of_class() {
    let mut settings = settings(Method::Nearest, 3);
    (settings.promise, settings.horizon) = (Promise::Average, 8000);
    let asked = |seed| run(&mut start(&settings, seed), 8000, overlapping_stretches(seed)).asked;
    let asked: u32 = (0..8).map(asked).sum();
    // A predictor that doubts every stray sample asks about 2,400.
    assert!(asked < 2000, "{asked}");
}

#[test]
fn no_class_counts_as_the_last_answer_before_there_is_one() {
    let (mut labeler, mut random) = (start(&settings(Method::Nearest, 2), 9), random(9));
    for _ in 0..200 {
        let (point, label) = quarters(&mut random);
        labeler.teach(&point, Label::new(label.get() + 1)).unwrap();
    }
    for _ in 0..500 {
        let decision = labeler.observe_unattended(&quarters(&mut random).0).unwrap();
        assert_ne!(decision, Decision::Unlabeled { guess: Some(Label::new(0)) });
    }
}
