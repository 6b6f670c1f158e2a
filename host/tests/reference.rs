//! The batch references against known answers and closed forms.

use askless::reference::{lipschitz, plal};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The midpoints of 1,024 equal steps, in an order that spreads them evenly.
fn spread() -> Vec<f64> {
    (0..1024).map(|i| (f64::from(389 * i % 1024) + 0.5) / 1024.0).collect()
}

/// Rows asked and rows wrong, at ε = 0.1 and the paper's δ = 0.05.
fn plal_on(xs: &[f64], max_depth: usize, truth: impl Fn(usize) -> bool) -> (usize, usize) {
    let points: Vec<_> = xs.iter().map(|&x| vec![x]).collect();
    let mut calls = 0;
    let labels = plal::label(&points, 0.1, 0.1, max_depth, |row| {
        calls += 1;
        truth(row)
    });
    assert_eq!(labels.iter().filter(|(_, asked)| *asked).count(), calls);
    (calls, labels.iter().enumerate().filter(|&(row, &(class, _))| class != truth(row)).count())
}

#[test]
fn quotas_are_the_papers_at_half_delta() {
    assert_eq!([0, 1, 2, 3, 4, 5].map(|k| plal::quota(k, 0.1, 0.1)), [30, 44, 58, 72, 86, 100]);
    assert_eq!([0, 1, 2].map(|k| plal::quota(k, 0.01, 0.1)), [300, 439, 577]);
}

#[test]
fn the_cells_chances_of_failure_total_delta_and_at_the_papers_quotas_do_not() {
    let total = |delta: f64| -> f64 {
        (0..60)
            .map(|k| 2f64.powi(k) * 0.99f64.powi(plal::quota(k as usize, 0.01, delta) as i32))
            .sum()
    };
    assert!(total(0.05) <= 0.05);
    assert!(total(2.0 * 0.05) > 1.9 * 0.05);
}

#[test]
fn plal_gives_the_known_answers() {
    let xs = spread();
    assert_eq!(plal_on(&xs, 64, |_| true), (30, 0));
    assert_eq!(plal_on(&xs, 64, |row| xs[row] >= 0.5), (88, 0));
    assert_eq!(plal_on(&xs, 64, |row| xs[row] >= 1.0 / 3.0), (302, 0));
    assert_eq!(plal_on(&[], 64, |_| true), (0, 0));
}

#[test]
fn plal_fails_on_sorted_rows() {
    let mut xs = spread();
    xs.sort_by(f64::total_cmp);
    assert_eq!(plal_on(&xs, 64, |row| xs[row] >= 0.5), (30, 512));
}

#[test]
fn plal_asks_all_of_a_cell_that_stays_mixed() {
    assert_eq!(plal_on(&[0.3; 200], usize::MAX, |row| row % 2 == 0), (200, 0));
    let xs = spread();
    assert_eq!(plal_on(&xs, 1, |row| xs[row] >= 0.25), (512 + 44, 0));
}

#[test]
fn plal_takes_the_axes_in_turn_and_a_point_on_the_cut_goes_up() {
    let points: Vec<_> = (0..1000).map(|i| vec![0.0, [0.5, 0.499][i % 2]]).collect();
    let labels = plal::label(&points, 0.1, 0.1, 16, |row| row % 2);
    assert_eq!(labels.iter().filter(|(_, asked)| *asked).count(), 2 * 58);
}

fn gap(a: &f64, b: &f64) -> f64 {
    (a - b).abs()
}

const FOUR: [(f64, u8); 4] = [(0.0, 0), (1.0, 1), (2.0, 0), (4.0, 1)];

#[test]
fn pairwise_pl_gives_the_known_answers() {
    let shares = [1.0, 1.5, 2.0, 2.5, 5.0].map(|lambda| lipschitz::pairwise(&FOUR, lambda, gap));
    assert_eq!(shares, [0.0, 1.0 / 3.0, 1.0 / 3.0, 0.5, 2.0 / 3.0].map(Some));
    assert_eq!(lipschitz::pairwise(&FOUR[..1], 1.0, gap), None);
}

#[test]
fn multi_task_pl_weighs_tasks_equally_and_skips_those_without_a_pair() {
    let tasks = [&FOUR[..], &FOUR[..2], &FOUR[..1]];
    assert_eq!(lipschitz::multi_task(&tasks, 1.5, gap), Some(2.0 / 3.0));
    assert_eq!(lipschitz::multi_task(&tasks[2..], 1.5, gap), None);
}

#[test]
fn unary_and_conditional_pl_give_the_known_answers() {
    assert_eq!(
        [1.0, 1.5, 2.5].map(|l| lipschitz::unary(&FOUR, l, gap)),
        [0.0, 0.75, 1.0].map(Some)
    );
    let ratios = [1.0, 1.5, 2.5].map(|lambda| lipschitz::conditional(&FOUR, lambda, gap));
    assert_eq!(ratios, [None, Some(1.0), Some(0.75)]);
}

#[test]
fn a_cover_has_sets_of_diameter_below_the_scale() {
    let points: Vec<f64> = (0..64).map(f64::from).collect();
    let covers = [1.0, 1.5, 8.0, 64.0].map(|lambda| lipschitz::cover_number(&points, lambda, gap));
    assert_eq!(covers, [64, 32, 8, 1]);
}

#[test]
fn samples_of_density_abs_x_approach_the_closed_forms() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut draw = |_| {
        let positive: bool = rng.random();
        (rng.random::<f64>().sqrt() * if positive { 1.0 } else { -1.0 }, positive)
    };
    let task: Vec<_> = (0..6000).map(&mut draw).collect();
    let near = |measured: Option<f64>, exact: f64| (measured.unwrap() / exact - 1.0).abs() < 0.15;
    assert!(near(lipschitz::pairwise(&task, 0.5, gap), 1.0 / 192.0));
    assert!(near(lipschitz::unary(&task, 0.5, gap), 0.25));
    assert!(near(lipschitz::conditional(&task, 0.5, gap), 1.0 / 83.0));
}
