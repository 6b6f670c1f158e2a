//! Kernels against their definitions, and their encoding against damage.

use askless_core::{
    ConfigError,
    kernel::{Family, Kernel, KernelWriter, Kernels, Part},
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const FAMILIES: [Family; 4] =
    [Family::Linear, Family::Projection, Family::Gaussian, Family::Laplacian];

fn encode(features: usize, parts: &[Part<'_>]) -> Result<Vec<u8>, ConfigError> {
    let mut bytes = vec![0; parts.iter().map(Part::size).sum()];
    let mut writer = KernelWriter::new(&mut bytes, features as u16);
    writer.push(parts)?;
    Ok(writer.finish()?.as_bytes().to_vec())
}

fn first(bytes: &[u8], features: usize) -> Kernel<'_> {
    Kernels::from_bytes(bytes, features as u16).unwrap().get(0).unwrap()
}

/// K(x, y) itself, from which the induced distance follows.
fn similarity(family: Family, coefficients: &[f64], x: &[u8], y: &[u8]) -> f64 {
    let weighted = |row: &[f64], f: fn(f64, f64) -> f64| -> f64 {
        let unit = |coordinate: &u8| f64::from(*coordinate) / 256.0;
        row.iter().zip(x).zip(y).map(|((w, x), y)| w * f(unit(x), unit(y))).sum()
    };
    match family {
        Family::Linear => weighted(coefficients, |x, y| x * y),
        Family::Gaussian => (-weighted(coefficients, |x, y| (x - y).powi(2))).exp(),
        Family::Laplacian => (-weighted(coefficients, |x, y| (x - y).abs())).exp(),
        _ => coefficients
            .chunks(x.len())
            .map(|row| weighted(row, |x, _| x) * weighted(row, |_, y| y))
            .sum(),
    }
}

#[test]
fn distances_are_those_that_the_kernels_induce() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..400 {
        let features = rng.random_range(1..20);
        let terms: Vec<(Family, Vec<f64>, f64)> = (0..rng.random_range(1..4))
            .map(|_| {
                let family = FAMILIES[rng.random_range(0..4)];
                let (rows, least) = if family == Family::Projection { (3, -64) } else { (1, 1) };
                let entry = |_| f64::from(rng.random_range(least..=64)) / 64.0;
                (family, (0..rows * features).map(entry).collect(), rng.random_range(0.2..1.0))
            })
            .collect();
        let parts: Vec<_> = terms.iter().map(|(f, c, s)| Part::new(*f, c).share(*s)).collect();
        let bytes = encode(features, &parts).unwrap();
        let kernel = first(&bytes, features);
        let total: f64 = terms.iter().map(|term| term.2).sum();
        let k = |x: &[u8], y: &[u8]| -> f64 {
            terms.iter().map(|(f, c, share)| share / total * similarity(*f, c, x, y)).sum()
        };

        let mut point = || (0..features).map(|_| rng.random()).collect::<Vec<u8>>();
        let (x, mut ranked) = (point(), Vec::new());
        for y in (0..20).map(|_| point()).chain([x.clone()]) {
            let induced = k(&x, &x) - 2.0 * k(&x, &y) + k(&y, &y);
            let found = kernel.squared_distance(&x, &y);
            assert!((found - induced).abs() <= 1e-3 * induced + 1e-9, "{found} {induced}");
            assert!(found <= kernel.squared_diameter());
            assert_eq!(kernel.distance(&x, &y), kernel.distance(&y, &x));
            ranked.push((kernel.distance(&x, &y), found));
        }
        ranked.sort_by(|a, b| a.partial_cmp(b).unwrap());
        assert_eq!(ranked[0], (0, 0.0));
        assert!(ranked.windows(2).all(|pair| pair[0].1 <= pair[1].1 * (1.0 + 1e-4)), "{ranked:?}");
    }
}

#[test]
fn axis_weights_follow_the_coefficients() {
    let weights = |parts: &[Part<'_>]| {
        let bytes = encode(3, parts).unwrap();
        let kernel = first(&bytes, 3);
        ([0, 1, 2].map(|axis| kernel.axis_weight(axis)), kernel.is_weighted_euclidean())
    };
    let of = |family| Part::new(family, &[0.5, 1.0, 0.0]);
    assert_eq!(weights(&[of(Family::Linear)]), ([32767, 65535, 0], true));
    assert_eq!(weights(&[of(Family::Gaussian)]), ([32767, 65535, 0], true));
    assert_eq!(weights(&[of(Family::Laplacian)]), ([16383, 65535, 0], false));
    assert_eq!(weights(&[of(Family::Projection)]), ([16383, 65535, 0], false));
    let mixture = [of(Family::Linear), Part::new(Family::Linear, &[0.0, 0.0, 4.0])];
    assert_eq!(weights(&mixture), ([8191, 16383, 65535], false));
}

#[test]
fn the_widest_and_heaviest_kernels_do_not_overflow() {
    let (heavy, steep) = (vec![1e7; 256], vec![-1e4; 256 * 32]);
    let part = |f| Part::new(f, if f == Family::Projection { &steep } else { &heavy });
    for parts in FAMILIES.map(|f| vec![part(f)]).into_iter().chain([FAMILIES.map(part).to_vec()]) {
        let bytes = encode(256, &parts).unwrap();
        let kernel = first(&bytes, 256);
        assert!(kernel.distance(&[0; 256], &[255; 256]) > u32::MAX / 4);
        assert_eq!(kernel.squared_distance(&[0; 256], &[255; 256]), kernel.squared_diameter());
        assert_eq!(kernel.axis_weight(255), u16::MAX);
    }
}

#[test]
fn bad_coefficients_are_refused() {
    for weights in [&[1.0][..], &[1.0, -1.0], &[0.0, 0.0], &[f64::NAN, 1.0], &[1e9, 1.0], &[]] {
        assert!(encode(2, &[Part::new(Family::Gaussian, weights)]).is_err(), "{weights:?}");
    }
    let part = Part::new(Family::Linear, &[1.0, 1.0]);
    for share in [0.0, -1.0, f64::NAN, f64::INFINITY, 1e-9] {
        assert!(encode(2, &[part, part.share(share)]).is_err(), "{share}");
    }
    assert!(encode(2, &[]).is_err() && encode(2, &[part; 9]).is_err());
    assert_eq!(
        KernelWriter::new(&mut [0; 8], 2).push(&[part]),
        Err(ConfigError::Memory { needed: 9, available: 8 })
    );
}

#[test]
fn a_list_can_be_a_constant() {
    const BYTES: [u8; 9] = [0, 1, 241, 0, 128, 0, 128, 0, 64];
    const LIST: Result<Kernels<'_>, ConfigError> = Kernels::from_bytes(&BYTES, 2);
    assert_eq!(encode(2, &[Part::new(Family::Linear, &[1.0, 0.5])]).unwrap(), BYTES);
    assert_eq!(LIST.map(|list| list.len()), Ok(1));
    assert!(Kernels::from_bytes(&BYTES, 3).is_err());
}

#[test]
fn damaged_bytes_are_refused_or_harmless() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let sound = encode(2, &FAMILIES.map(|family| Part::new(family, &[1.0, 0.5]))).unwrap();
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut bytes = sound.clone();
        for _ in 0..rng.random_range(1..4) {
            bytes[rng.random_range(0..sound.len())] = rng.random();
        }
        bytes.truncate(rng.random_range(1..4 * sound.len()));
        for kernel in Kernels::from_bytes(&bytes, 2).iter().flat_map(Kernels::iter) {
            let (a, b): ([u8; 2], [u8; 2]) = (rng.random(), rng.random());
            assert!(kernel.squared_distance(&a, &b) <= kernel.squared_diameter());
            assert!(kernel.distance(&a, &a) <= kernel.distance(&a, &b));
            assert_eq!(kernel.axis_weight(0).max(kernel.axis_weight(1)), u16::MAX);
            accepted += 1;
        }
    }
    assert!((1000..19_000).contains(&accepted), "{accepted}");
}
