//! The parts of the search, each against a plain version of itself.

extern crate std;

use std::{vec, vec::Vec};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use super::{neighbours::MAX_NEIGHBOURS, prefilter::BATCH, *};
use crate::Label;

#[test]
fn the_metric_is_the_weighted_distance_and_cannot_overflow() {
    let mut random = Xoshiro128PlusPlus::seed_from_u64(1);
    for features in [1, 2, 3, 5, 16, 63, 256] {
        let mut memory = vec![0; Metric::bytes(features) / WORD];
        let mut arena = Arena::new(&mut memory, Metric::bytes(features)).unwrap();
        let mut metric = Metric::new(features, &mut arena);
        for least in [u16::MAX, 20_000] {
            let weights: Vec<_> =
                (0..features).map(|_| random.random_range(least..=u16::MAX)).collect();
            metric.set_weights(|axis| weights[axis]);
            metric.set_query(&vec![0; features]);
            let whole = f64::from(metric.distance(&vec![255; features + Store::SLACK]));
            let exact = metric.axes().iter().map(|axis| f64::from(axis.gap(255)).powi(2));
            assert_eq!(whole, exact.sum::<f64>());

            let total: f64 = weights.iter().copied().map(f64::from).sum();
            for (axis, &weight) in weights.iter().enumerate() {
                let mut row = vec![0; features + Store::SLACK];
                row[axis] = 255;
                let ratio = f64::from(metric.distance(&row)) / whole * total / f64::from(weight);
                assert!((0.85..1.15).contains(&ratio), "{features} features: {ratio}");
            }
        }
    }
}

#[test]
fn the_neighbours_are_the_nearest_of_those_offered() {
    let mut random = Xoshiro128PlusPlus::seed_from_u64(2);
    for offered in 0..40 {
        let distances: Vec<u32> = (0..offered).map(|_| random.random_range(0..60)).collect();
        let mut near = Neighbours::zeroed();
        near.clear(50, 3);
        distances.iter().enumerate().for_each(|(index, &distance)| near.offer(distance, index));
        let mut plain: Vec<_> = distances.iter().map(|distance| distance + 3).zip(0..).collect();
        plain.retain(|&(distance, _)| distance < 50);
        plain.sort_unstable();
        plain.truncate(MAX_NEIGHBOURS);
        let found: Vec<_> = near.as_slice().iter().map(|it| (it.distance, it.index)).collect();
        assert_eq!(found, plain);
    }
}

#[test]
fn the_prefilter_keeps_every_point_within_its_radius_and_few_others() {
    const FEATURES: usize = 7;
    let mut settings = Settings::new(FEATURES as u16);
    settings.adapt_weights = false;
    let mut memory = vec![0; settings.words()];
    let mut arena = Arena::new(&mut memory, settings.words() * WORD).unwrap();
    let mut nearest = Nearest::new(&settings, Kernels::NONE, 0, &mut arena).unwrap();
    let mut random = Xoshiro128PlusPlus::seed_from_u64(3);
    let (mut within, mut passed, mut all) = (0, 0, 0);
    // Random labels make points come, move and go, while the cuts move too.
    for _ in 0..3000 {
        let (point, label): ([u8; FEATURES], u8) = (random.random(), random.random_range(0..3));
        let label = Label::new(label);
        nearest.learn(&Lesson {
            point: &point,
            label,
            guess: None,
            age: None,
            joined: 0,
            note: &[],
        });

        nearest.metric.set_query(&[0; FEATURES]);
        let radius = nearest.metric.axes()[0].gap(50);
        nearest.metric.set_query(&random.random::<[u8; FEATURES]>());
        let Nearest { metric, store, prefilter, .. } = &nearest;
        for first in (0..store.len()).step_by(BATCH) {
            let batch = prefilter.candidates(metric.axes(), radius, first);
            for index in first..store.len().min(first + BATCH) {
                let passes = batch[(index - first) / 32] >> (index % 32) & 1 == 1;
                let mut gaps = metric.axes().iter().zip(store.row(index)).map(|(it, &x)| it.gap(x));
                let is_within = gaps.all(|gap| gap.abs() <= radius);
                assert!(passes || !is_within);
                (within, passed) = (within + u32::from(is_within), passed + u32::from(passes));
                all += 1;
            }
        }
    }
    assert_eq!(nearest.store.len(), nearest.store.capacity());
    assert!(within > 100 && passed < all / 10, "{within} within, {passed} of {all} passed");
}

#[test]
fn given_labels_are_stored_while_there_is_room_and_then_only_if_misclassified() {
    let settings = Settings::new(1);
    let mut memory = vec![0; settings.words()];
    let mut arena = Arena::new(&mut memory, settings.words() * WORD).unwrap();
    let mut nearest = Nearest::new(&settings, Kernels::NONE, 0, &mut arena).unwrap();
    let mut give = |x: u8, label: u8| {
        let label = Label::new(label);
        nearest.learn(&Lesson { point: &[x], label, guess: None, age: None, joined: 0, note: &[] });
        nearest.occupancy()
    };
    let (stored, capacity) = (0..2000).map(|n| give(n as u8 % 100, 0)).fold((0, 0), Ord::max);
    assert_eq!(stored, (3 * capacity).div_ceil(4));
    assert_eq!(give(200, 1).0, stored + 1);
    assert_eq!(give(201, 1).0, stored + 1);
}
