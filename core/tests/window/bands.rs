//! The bands, against textbook filters in `f64`.

use std::f64::consts::{PI, TAU};

use askless_core::pipeline::{Axis, Range, WindowFeatures, WindowShape};

use crate::{features_of, shape, slices};

const STATISTICS: usize = 4;
/// The shapes and numbers of bands: usual ones, the widest bands, and the narrowest and lowest.
const CASES: [(u16, u16, u8); 6] =
    [(512, 64, 24), (100, 10, 2), (64, 48, 6), (4096, 1000, 1), (8192, 4096, 28), (8, 3, 4)];

fn of_integers(bands: u8) -> WindowFeatures<'static> {
    WindowFeatures::new(&[Axis::I16], bands)
}

/// A second-order Butterworth band-pass in direct form, at rest on the first value.
fn filtered(edges: [f32; 2], values: &[f32]) -> Vec<f64> {
    let [lo, hi] = edges.map(|edge| (PI * f64::from(edge)).tan());
    let (width, centre) = (hi - lo, hi * lo);
    let a = [1.0 + width + centre, 2.0 * (centre - 1.0), 1.0 - width + centre];
    let (mut inputs, mut outputs) = ([f64::from(values[0]); 2], [0.0; 2]);
    let step = |&value: &f32| {
        let input = f64::from(value);
        let output = (width * (input - inputs[1]) - a[1] * outputs[0] - a[2] * outputs[1]) / a[0];
        (inputs, outputs) = ([input, inputs[0]], [output, outputs[0]]);
        output
    };
    values.iter().map(step).collect()
}

/// Each band's amplitude must be within `share` of the reference's, and 1.5 counts for the floor.
fn assert_matches(shape: WindowShape, bands: u8, values: &[f32], share: f64) {
    let found = features_of(shape, of_integers(bands), values);
    assert!(found.len() > 1);
    for band in 0..bands {
        let outputs = filtered(of_integers(bands).band_edges(shape, band), values);
        for (found, outputs) in found.iter().zip(slices(shape, &outputs)) {
            let energy = outputs.iter().map(|it| it * it).sum::<f64>() / outputs.len() as f64;
            let found = 10_f64.powf(f64::from(found[STATISTICS + usize::from(band)]) / 20.0);
            let (expected, case) = (energy.sqrt(), (shape, bands, band));
            assert!(
                (found - expected).abs() <= share * expected + 1.5,
                "{case:?}: {found}, {expected}"
            );
        }
    }
}

/// Four windows of a signal, rounded to what a sensor gives.
fn signal(shape: WindowShape, at: impl Fn(f64) -> f64) -> Vec<f32> {
    (0..4 * u32::from(shape.length)).map(|n| (at(n.into()).round() as i16).into()).collect()
}

#[test]
fn tones_loud_and_quiet_match_the_reference() {
    for (length, hop, bands) in CASES {
        for (frequency, amplitude) in [(0.003, 2e4), (0.04, 30.0), (0.11, 9e3), (0.47, 500.0)] {
            let tone = |n: f64| 12_000.0 + amplitude * (TAU * frequency * n).sin();
            assert_matches(shape(length, hop), bands, &signal(shape(length, hop), tone), 0.02);
        }
    }
}

#[test]
fn a_full_scale_chirp_matches_the_reference() {
    for (length, hop, bands) in CASES {
        let chirp = |n: f64| 32_767.0 * (PI * n * n / (8.0 * f64::from(length))).cos();
        assert_matches(shape(length, hop), bands, &signal(shape(length, hop), chirp), 0.03);
    }
}

/// A square wave overshoots, and the wider the band the more of that is cut off.
#[test]
fn full_scale_square_waves_overflow_nothing() {
    for (length, hop, bands) in CASES {
        for period in [2.0, 4.0, 14.0, 90.0, 1500.0] {
            let square = |n: f64| if n % period < period / 2.0 { -32_768.0 } else { 32_767.0 };
            assert_matches(shape(length, hop), bands, &signal(shape(length, hop), square), 0.2);
        }
    }
}

#[test]
fn silence_is_the_floor_at_any_offset_and_after_any_noise() {
    for (length, hop, bands) in CASES {
        let shape = shape(length, hop);
        let levels = |values: &[f32]| features_of(shape, of_integers(bands), values);
        let floor = levels(&signal(shape, |_| 0.0))[0][STATISTICS];
        assert!((0.0..=3.02).contains(&floor), "{floor}");
        for offset in [0.0, -32_768.0, 32_767.0, 1234.0] {
            for found in levels(&signal(shape, |_| offset)) {
                assert!(found[STATISTICS..].iter().all(|&level| level == floor), "{found:?}");
            }
        }
        let mut fading = signal(shape, |n| 3e4 * (n * n).sin());
        fading.extend([77.0].repeat(20 * usize::from(length) + 500));
        assert!(levels(&fading).pop().unwrap()[STATISTICS..].iter().all(|&level| level == floor));
    }
}

#[test]
fn a_band_passes_a_tone_whole_at_its_centre_and_half_at_its_edges_in_the_readings_unit() {
    let (shape, axes) = (shape(2048, 2048), [Axis::new(Range::new(-0.02, 0.02))]);
    let (features, amplitude) = (WindowFeatures::new(&axes, 8), 0.01_f64);
    for band in 2..8 {
        let [lo, hi] = features.band_edges(shape, band).map(f64::from);
        let centre = ((PI * lo).tan() * (PI * hi).tan()).sqrt().atan() / PI;
        for (frequency, share) in [(lo, 0.5), (centre, 1.0), (hi, 0.5)] {
            let tone =
                (0..4096).map(|n| (amplitude * (TAU * frequency * f64::from(n)).sin()) as f32);
            let found = features_of(shape, features, &Vec::from_iter(tone));
            let expected = 10.0 * (share * amplitude.powi(2) / 2.0).log10();
            let found = f64::from(found[1][STATISTICS + usize::from(band)]);
            assert!((found - expected).abs() < 0.2, "band {band}: {found}, {expected}");
        }
    }
}

#[test]
fn bands_rise_without_gaps_and_auto_always_fits() {
    for length in [1, 7, 8, 100, 5000, u16::MAX] {
        let shape = shape(length, length);
        for bands in 1..=WindowFeatures::MOST_BANDS {
            let edges =
                Vec::from_iter((0..bands).map(|it| of_integers(bands).band_edges(shape, it)));
            assert!(edges.iter().all(|&[lo, hi]| 0.0 < lo && lo < hi && hi < 0.5));
            assert!(edges.windows(2).all(|pair| pair[0][1] == pair[1][0]));
        }
        for axes in (1..=WindowFeatures::MOST_AXES).map(|axes| vec![Axis::I16; axes]) {
            let bands = WindowFeatures::auto_bands(shape, axes.len());
            assert_eq!(WindowFeatures::new(&axes, bands).check(), Ok(()));
        }
    }
}
