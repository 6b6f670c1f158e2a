//! Picks the points that a new device starts with: the centres of clusters within each class.

use askless_core::kernel::{Kernel, Kernels};
use rand::seq::SliceRandom;

use super::training::Training;
use crate::cancel;

/// The points that are clustered, for each centre that is wanted.
const POINTS_PER_CENTRE: usize = 12;
const ROUNDS: usize = 4;

/// At most `wanted` points with their classes, spread under the first of the `kernels`.
pub(super) fn points(
    training: &Training,
    kernels: Kernels<'_>,
    wanted: usize,
) -> Vec<(u8, Vec<u8>)> {
    let Some(kernel) = &kernels.get(0) else { return Vec::new() };
    let mut random = training.random(4);
    let mut order = training.draw_across(training.len(), &mut random);
    order.sort_by_key(|&index| training.class(index));
    let classes: Vec<&[usize]> =
        order.chunk_by(|&a, &b| training.class(a) == training.class(b)).collect();

    // Shares go by the root of a class's size, so that a rare class is not left out.
    let root = |class: &[usize]| (class.len() as f64).sqrt();
    let total: f64 = classes.iter().map(|class| root(class)).sum();
    let (mut records, mut running, mut given) = (Vec::new(), 0.0, 0);
    for class in classes {
        running += root(class);
        let count = ((wanted as f64 * running / total).round() as usize - given).min(class.len());
        given += count;
        let members =
            class.iter().take(count * POINTS_PER_CENTRE).map(|&index| training.point(index));
        for centre in centres(&members.collect::<Vec<_>>(), count, kernel) {
            records.push((training.class(class[0]), centre));
        }
    }
    // A labeler learns from the order too, and a class at a time would mislead it.
    records.shuffle(&mut random);
    records
}

/// Lloyd's algorithm, from the first `count` members.
fn centres(members: &[&[u8]], count: usize, kernel: &Kernel<'_>) -> Vec<Vec<u8>> {
    let mut centres: Vec<Vec<u8>> = members[..count].iter().map(|point| point.to_vec()).collect();
    for _ in 0..ROUNDS {
        let mut clusters = vec![Vec::new(); count];
        for member in members {
            cancel::checkpoint();
            let nearest =
                (0..count).min_by_key(|&centre| kernel.distance(member, &centres[centre]));
            clusters[nearest.unwrap_or(0)].push(member);
        }
        for (centre, cluster) in centres.iter_mut().zip(clusters).filter(|(_, c)| !c.is_empty()) {
            for (axis, coordinate) in centre.iter_mut().enumerate() {
                let sum: usize = cluster.iter().map(|point| usize::from(point[axis])).sum();
                *coordinate = ((sum + cluster.len() / 2) / cluster.len()) as u8;
            }
        }
    }
    centres
}
