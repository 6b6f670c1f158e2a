//! Inner products, and power iteration.

use std::iter::Sum;

use num_traits::Float;

/// Turns `direction` towards the one along which `count` vectors spread most, and gives it length 1.
/// If they do not spread at all, it stays as it is. `fill` writes out the vector of an index.
pub(crate) fn principal_direction<F: Float + Sum>(
    mut direction: Vec<F>,
    iterations: usize,
    count: usize,
    fill: impl Fn(usize, &mut [F]),
) -> Vec<F> {
    let mut vector = direction.clone();
    for _ in 0..iterations {
        let mut next = vec![F::zero(); direction.len()];
        for index in 0..count {
            fill(index, &mut vector);
            add_multiple(&mut next, inner(&vector, &direction), &vector);
        }
        let length = inner(&next, &next).sqrt();
        if length.is_normal() {
            direction = next.iter().map(|&part| part / length).collect();
        }
    }
    direction
}

pub(crate) fn inner<F: Float + Sum>(a: &[F], b: &[F]) -> F {
    a.iter().zip(b).map(|(&a, &b)| a * b).sum()
}

pub(crate) fn add_multiple<F: Float>(sum: &mut [F], factor: F, terms: &[F]) {
    sum.iter_mut().zip(terms).for_each(|(sum, &term)| *sum = *sum + factor * term);
}
