//! The statistics, against plain sums in `f64`.

use askless_core::{
    ConfigError, InputError,
    pipeline::{Axis, Feature, IntegerWindow, Range, Window, WindowFeatures, WindowShape},
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::{features_of, shape, slices, window};

const PLAIN: WindowFeatures<'_> = WindowFeatures::new(&[Axis::I16], 0);

fn reference(values: &[f32]) -> [f64; 4] {
    let (all, length) = (|| values.iter().map(|&value| f64::from(value)), values.len() as f64);
    let mean = all().sum::<f64>() / length;
    let variance = all().map(|value| (value - mean).powi(2)).sum::<f64>() / length;
    [mean, variance.sqrt(), all().fold(f64::MAX, f64::min), all().fold(f64::MIN, f64::max)]
}

/// The extremes must be exact, and the others right to their last bits.
fn assert_matches(shape: WindowShape, found: &[Vec<f32>], values: &[f32]) {
    assert_eq!(found.len(), slices(shape, values).count(), "{shape:?}");
    for (found, values) in found.iter().zip(slices(shape, values)) {
        let expected = reference(values);
        let rounding = 0.005 + 1.0 / f64::from(shape.length);
        let allowed = [0.005, rounding + expected[1] / 8192.0, 0.0, 0.0];
        for ((&found, expected), allowed) in found.iter().zip(expected).zip(allowed) {
            assert!(
                (f64::from(found) - expected).abs() <= allowed,
                "{shape:?}: {found}, {expected}"
            );
        }
    }
}

#[test]
fn every_small_shape_matches_before_and_after_a_reset() {
    let mut random = Random::seed_from_u64(1);
    for shape in (1..=24).flat_map(|length| (1..=26).map(move |hop| shape(length, hop))) {
        let mut window = window(shape, PLAIN);
        for readings in [random.random_range(0..90), 150] {
            let values: Vec<f32> = (0..readings).map(|_| random.random::<i16>().into()).collect();
            let push = |&value| window.push(&[value]).unwrap().map(<[f32]>::to_vec);
            assert_matches(shape, &Vec::from_iter(values.iter().filter_map(push)), &values);
            window.reset();
        }
    }
}

#[test]
fn the_longest_window_holds_full_scale_while_its_sums_wrap() {
    let shape = shape(u16::MAX, 20_000);
    let signals: [fn(usize) -> i16; 4] =
        [|_| i16::MIN, |_| i16::MAX, |n| [i16::MIN, i16::MAX][n % 2], |n| 32_000 + (n % 3) as i16];
    for signal in signals {
        let values: Vec<f32> = (0..200_000).map(|n| signal(n).into()).collect();
        assert_matches(shape, &features_of(shape, PLAIN, &values), &values);
    }
}

#[test]
fn floats_of_any_size_and_offset_give_what_the_floating_point_window_gives() {
    let (shape, mut random) = (shape(50, 7), Random::seed_from_u64(2));
    for (lo, hi) in [(-2.0, 2.0), (101_000.0, 101_500.0), (-3e-6, 1e-6), (-1e14, 0.0)] {
        let (axes, count) = ([Axis::new(Range::new(lo, hi)); 2], (hi - lo) / 32_768.0);
        let values: Vec<f32> = (0..600).map(|_| random.random_range(lo..=hi)).collect();
        let mut memory = vec![0; shape.words(2)];
        let mut floats = Window::new(shape, 2, &mut memory).unwrap();
        let expected =
            values.chunks(2).filter_map(|it| floats.push(it).unwrap().map(<[_]>::to_vec));
        let found = features_of(shape, WindowFeatures::new(&axes, 0), &values);
        for (found, expected) in found.concat().into_iter().zip(expected.flatten()) {
            assert!((found - expected).abs() <= 2.0 * count, "{lo}..{hi}: {found}, {expected}");
        }
        assert_eq!(found.len(), 36);
    }
}

#[test]
fn a_converter_of_24_bits_loses_none_at_mid_scale_and_one_at_the_top() {
    for (base, step) in [(8_388_608.0, 1.0), (-8_388_610.0, 1.0), (16_777_210.0, 2.0)] {
        let axes = [Axis::new(Range::new(base - 4.0, base + 4.0))];
        let found = features_of(shape(2, 2), WindowFeatures::new(&axes, 0), &[base, base + step]);
        assert_eq!(found[0][1..], [step / 2.0, base, base + step]);
    }
}

#[test]
fn a_reading_far_beyond_its_range_is_clipped_to_that_side() {
    for (lo, hi) in [(-1.0, 1.0), (5e5, 6e5), (0.0, 0.0), (-1e30, 1e30), (1e-40, 2e-40)] {
        let axes = [Axis::new(Range::new(lo, hi))];
        let found = features_of(shape(2, 2), WindowFeatures::new(&axes, 1), &[f32::MIN, f32::MAX]);
        let (min, max) = (found[0][2], found[0][3]);
        assert!(min <= lo && max >= hi && found[0].iter().all(|it| it.is_finite()), "{found:?}");
    }
}

#[test]
fn integers_give_the_bits_that_floats_give_under_any_range() {
    let mut random = Random::seed_from_u64(3);
    let ranges = [(-32_768.0, 32_767.0), (0.0, 1023.0), (-1e6, 1e6), (-1.0, 1.0), (0.0, 1e-12)];
    let axes = ranges.map(|(lo, hi)| Axis::new(Range::new(lo, hi)));
    let [mut integers, mut floats] =
        [(); 2].map(|()| window(shape(9, 2), WindowFeatures::new(&axes, 3)));
    for _ in 0..2000 {
        let reading = [(); 5].map(|()| random.random::<i16>() >> random.random_range(0..16));
        assert_eq!(integers.push_i16(&reading), floats.push(&reading.map(f32::from)));
    }
}

#[test]
fn leaving_features_out_changes_none_of_the_others_and_frees_memory() {
    let (shape, mut random) = (shape(20, 3), Random::seed_from_u64(4));
    let values: Vec<f32> = (0..300).map(|_| random.random::<i16>().into()).collect();
    let all = WindowFeatures::new(&[Axis::I16; 3], 4);
    let axes = [
        Axis::I16.without(Feature::Mean).without(Feature::Band(1)),
        Feature::all(4).fold(Axis::I16, Axis::without),
        Axis::I16.without(Feature::Min),
    ];
    let some = WindowFeatures::new(&axes, 4);
    let place = |kept| all.iter().position(|it| it == kept).unwrap();
    let pick = |whole: Vec<f32>| some.iter().map(|kept| whole[place(kept)]).collect::<Vec<_>>();
    let expected: Vec<_> = features_of(shape, all, &values).into_iter().map(pick).collect();
    assert_eq!(features_of(shape, some, &values), expected);
    assert!(some.count() == 13 && some.words(shape) < all.words(shape));
}

#[test]
fn what_cannot_work_is_refused_and_a_bad_reading_changes_nothing() {
    let none = [Feature::all(0).fold(Axis::I16, Axis::without)];
    let [backwards, huge] =
        [(1.0, 0.0), (0.0, 1e31)].map(|(lo, hi)| [Axis::new(Range::new(lo, hi))]);
    for (axes, bands, cause) in [
        (&[][..], 0, "1 to 64 values"),
        (&[Axis::I16], 29, "28 bands"),
        (&[Axis::I16; 9], 28, "256 features"),
        (&none, 0, "256 features"),
        (&backwards, 0, "range"),
        (&huge, 0, "range"),
    ] {
        let made =
            IntegerWindow::new(shape(8, 8), WindowFeatures::new(axes, bands), &mut []).map(drop);
        assert!(made.unwrap_err().to_string().contains(cause), "{cause}");
    }
    let made = |shape| IntegerWindow::new(shape, PLAIN, &mut []).map(drop);
    assert!(matches!(made(shape(8, 0)), Err(ConfigError::Invalid(_))));
    assert!(matches!(made(shape(8, 8)), Err(ConfigError::Memory { .. })));

    let mut window = window(shape(2, 2), PLAIN);
    assert_eq!(window.push(&[1.0]), Ok(None));
    assert_eq!(window.push(&[f32::NAN]), Err(InputError::NotFinite { index: 0 }));
    assert_eq!(window.push_i16(&[1, 2]), Err(InputError::Width { expected: 1, found: 2 }));
    assert_eq!(window.push_i16(&[5]), Ok(Some(&[3.0, 2.0, 1.0, 5.0][..])));
}
