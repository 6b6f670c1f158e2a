//! Scaling and window features against plain floating-point arithmetic.

use askless_core::{
    ConfigError, InputError,
    pipeline::{Range, Scaler, Window, WindowShape},
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn scale(lo: f32, hi: f32, value: f32) -> (u8, u64) {
    let ranges = [Range::new(lo, hi)];
    let (mut scaler, mut point) = (Scaler::new(&ranges).unwrap(), [0]);
    scaler.scale(&[value], &mut point).unwrap();
    (point[0], scaler.clipped())
}

#[test]
fn scaling_is_the_floor_of_the_place_in_the_range() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for round in 0..200_000 {
        // Ends of any size, then ends of one size, then ends a few steps apart.
        let a = f32::from_bits(rng.random());
        let b = match round % 3 {
            0 => f32::from_bits(rng.random()),
            1 => a * rng.random_range(-2.0..2.0),
            _ => f32::from_bits(a.to_bits().wrapping_add(rng.random_range(1..2000))),
        };
        if !a.is_finite() || !b.is_finite() || a == b {
            continue;
        }
        let (lo, hi) = (f64::from(a.min(b)), f64::from(a.max(b)));
        let value = (lo + (hi - lo) * rng.random::<f64>()) as f32;
        let place = 256.0 * (f64::from(value) - lo) / (hi - lo);
        let (found, clipped) = scale(lo as f32, hi as f32, value);
        let allowed = (place - 1e-5) as u8..=(place + 1e-5) as u8;
        assert!(allowed.contains(&found) && clipped == 0, "{lo} {hi} {value}: {found}");
    }
}

#[test]
fn ends_cuts_and_constant_features_scale_exactly() {
    for coordinate in 0..=255u8 {
        assert_eq!(scale(0.0, 1.0, f32::from(coordinate) / 256.0), (coordinate, 0));
    }
    assert_eq!(
        [-1.5, -1.0, -0.0, 1.0, 1.5].map(|value| scale(-1.0, 1.0, value)),
        [(0, 1), (0, 0), (128, 0), (255, 0), (255, 1)]
    );
    assert_eq!([6.0, 7.0, 8.0].map(|value| scale(7.0, 7.0, value)), [(0, 1), (128, 0), (255, 1)]);
    assert_eq!(scale(0.0, -0.0, 0.0), (128, 0));
    assert_eq!(scale(f32::MIN, f32::MAX, 0.0), (128, 0));
}

#[test]
fn bad_samples_and_ranges_are_refused_and_change_nothing() {
    let ranges = [Range::new(0.0, 1.0); 2];
    let (mut scaler, mut point) = (Scaler::new(&ranges).unwrap(), [7; 2]);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_eq!(scaler.scale(&[9.0, bad], &mut point), Err(InputError::NotFinite { index: 1 }));
        assert!(Scaler::new(&[Range::new(0.0, bad)]).is_err());
    }
    assert_eq!(scaler.scale(&[9.0], &mut point), Err(InputError::Width { expected: 2, found: 1 }));
    assert_eq!((point, scaler.clipped()), ([7; 2], 0));
    assert!(Scaler::new(&[Range::new(1.0, 0.0)]).is_err() && Scaler::new(&[]).is_err());
}

fn statistics(values: impl Iterator<Item = f32>) -> [f64; 4] {
    let values: Vec<f64> = values.map(f64::from).collect();
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let variance = values.iter().map(|v| (v - mean).powi(2)).sum::<f64>() / values.len() as f64;
    let ends = |pick| values.iter().copied().reduce(pick).unwrap();
    [mean, variance.sqrt(), ends(f64::min as fn(f64, f64) -> f64), ends(f64::max)]
}

#[test]
fn windows_of_every_shape_match_the_plain_statistics() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    // The second axis is a barometer: a small signal on a large offset.
    let mut reading = |_| [rng.random_range(-1.0..1.0), 101_325.0 + rng.random_range(-50.0..50.0)];
    let readings: Vec<[f32; 2]> = (0..300).map(&mut reading).collect();
    for (length, hop) in (1..14).flat_map(|l| (1..16).map(move |h| (l, h))).chain([(100, 10)]) {
        let shape = WindowShape { length: length as u16, hop: hop as u16 };
        let mut memory = vec![u64::MAX; shape.words(2)];
        let mut window = Window::new(shape, 2, &mut memory).unwrap();
        assert!(readings[..17].iter().all(|reading| window.push(reading).is_ok()));
        window.reset();
        for (end, reading) in (1usize..).zip(&readings) {
            assert!(window.push(&[0.0, f32::NAN]).is_err() && window.push(&[0.0]).is_err());
            let features = window.push(reading).unwrap();
            assert_eq!(features.is_some(), end >= length && (end - length) % hop == 0);
            for (index, &found) in features.unwrap_or_default().iter().enumerate() {
                let values = readings[end - length..end].iter().map(|reading| reading[index % 2]);
                let error = (f64::from(found) - statistics(values)[index / 2]).abs();
                assert!(error < [1e-5, 0.05][index % 2], "{shape:?} {index}: {error}");
            }
        }
    }
}

#[test]
fn extreme_readings_give_finite_features() {
    let shape = WindowShape { length: u16::MAX, hop: 30_000 };
    let mut memory = vec![0; shape.words(1)];
    let mut window = Window::new(shape, 1, &mut memory).unwrap();
    for reading in [f32::MAX, f32::MIN].into_iter().cycle().take(65_534) {
        assert_eq!(window.push(&[reading]), Ok(None));
    }
    assert!(window.push(&[0.0]).unwrap().unwrap().iter().all(|feature| feature.is_finite()));
}

#[test]
fn a_window_says_what_memory_it_needs() {
    let shape = WindowShape { length: 100, hop: 10 };
    let refusal = Window::new(shape, 6, &mut [0; 4]).map(drop);
    assert_eq!(refusal, Err(ConfigError::Memory { needed: 1056, available: 32 }));
    assert!(Window::new(WindowShape { hop: 0, ..shape }, 6, &mut [0; 200]).is_err());
}
