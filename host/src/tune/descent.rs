//! Learns weights or a projection by gradient descent on how often a point's neighbours disagree.
//!
//! This is Goldberger, Roweis, Hinton and Salakhutdinov's *Neighbourhood Components Analysis*, with
//! votes that fall as a power of the distance. Stretching then gains nothing, and classes that are
//! already apart are still pushed further.

use multiversion::multiversion;
use rand::RngExt;

use super::training::Training;
use crate::{
    cancel,
    vectors::{add_multiple, inner, principal_direction},
};

/// The points in a batch, about as many as a labeler holds of the classes at hand.
const BATCH: usize = 192;
/// The points of a batch whose neighbours are looked at.
const ANCHORS: usize = 64;
const STEPS: usize = 300;
/// The rows of a projection unless another number is asked for. With fewer, descent is soon stuck,
/// so a narrower one is cut from this.
pub(super) const ROWS: usize = 6;
/// Limits the gradient of a point whose neighbours all disagree, as its label may be wrong.
const LABEL_NOISE: f32 = 0.1;
/// The squared step that rounding to a coordinate hides along each axis.
const ROUNDING: f32 = 0.5;

type Column = [f32; BATCH];

/// Whether batches stay within one task, as in the paper, or mix them, as a device's memory does
/// when it goes from task to task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pairing {
    WithinTasks,
    AcrossTasks,
}

struct Minibatch {
    /// For each feature, each point's coordinate.
    columns: Vec<Column>,
    /// For each anchor: 1 for each point that it is paired with, and 1 for those of its class.
    partners: Vec<[Column; 2]>,
}

fn batches(training: &Training, pairing: Pairing) -> impl Iterator<Item = Minibatch> {
    let mut random = training.random(2);
    (0..STEPS).map(move |_| {
        cancel::checkpoint();
        let drawn = match pairing {
            Pairing::AcrossTasks => training.draw_across(BATCH, &mut random),
            Pairing::WithinTasks => {
                training.draw(random.random_range(0..training.groups.len()), BATCH, &mut random)
            }
        };
        let column = |of: &dyn Fn(usize) -> u8| {
            let mut column = [0.0; BATCH];
            column.iter_mut().zip(&drawn).for_each(|(slot, &index)| *slot = of(index).into());
            column
        };
        let partners = |&anchor: &usize| {
            let alike = |other| (training.class(other) == training.class(anchor)).into();
            [column(&|other| training.apart(anchor, other).into()), column(&alike)]
        };
        Minibatch {
            columns: (0..training.width())
                .map(|axis| column(&|i| training.point(i)[axis]))
                .collect(),
            partners: drawn.iter().take(ANCHORS).map(partners).collect(),
        }
    })
}

/// A sum in a fixed order that a vector unit can follow, so every processor learns the same kernel.
#[inline(always)]
fn dot(a: &Column, b: &Column) -> f32 {
    let mut sums = [0.0; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        (0..16).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum()
}

/// The loss's gradient in each coordinate of the `mapped` points, and in the `rounding` that is added
/// to every squared distance.
#[multiversion(targets("x86_64+avx2"))]
fn gradient(mapped: &[Column], rounding: f32, partners: &[[Column; 2]]) -> (Vec<Column>, f32) {
    let (mut slopes, mut rounding_slope) = (vec![[0.0; BATCH]; mapped.len()], 0.0);
    for (anchor, [paired, alike]) in partners.iter().enumerate() {
        let mut squared = [rounding; BATCH];
        for column in mapped {
            (0..BATCH).for_each(|at| squared[at] += (column[anchor] - column[at]).powi(2));
        }
        // A vote is the eighth power of nearness, in a unit that keeps it within range.
        let nearness: Column = std::array::from_fn(|at| paired[at] / squared[at]);
        let unit = 1.0 / dot(&nearness, paired).max(f32::MIN_POSITIVE);
        let votes = nearness.map(|nearness| (nearness * unit + 1e-6).powi(4));
        let agree = dot(&votes, alike) / dot(&votes, &[1.0; BATCH]);
        let scale = 1.0 / ((agree + LABEL_NOISE) * dot(&votes, &[1.0; BATCH]));
        let pull: Column =
            std::array::from_fn(|at| scale * votes[at] * nearness[at] * (alike[at] - agree));
        rounding_slope += dot(&pull, &[1.0; BATCH]);
        for (column, slopes) in mapped.iter().zip(&mut slopes) {
            let steps = column.map(|at| 2.0 * (at - column[anchor]));
            (0..BATCH).for_each(|at| slopes[at] += pull[at] * steps[at]);
            slopes[anchor] -= dot(&pull, &steps);
        }
    }
    (slopes, rounding_slope)
}

/// Kingma and Ba's Adam, with a learning rate that falls to zero.
struct Adam {
    moments: Vec<[f32; 2]>,
    learning_rate: f32,
    step: i32,
}

impl Adam {
    fn new(parameters: usize, learning_rate: f32) -> Self {
        Self { moments: vec![[0.0; 2]; parameters], learning_rate, step: 0 }
    }

    /// What to add to each parameter.
    fn moves(&mut self, slopes: impl Iterator<Item = f32>) -> Vec<f32> {
        self.step += 1;
        let left = 1.0 - self.step as f32 / STEPS as f32;
        let learning_rate = self.learning_rate * left * (1.0 - 0.98f32.powi(self.step)).sqrt()
            / (1.0 - 0.9f32.powi(self.step));
        let update = |([mean, square], slope): (&mut [f32; 2], f32)| {
            (*mean, *square) = (0.9 * *mean + 0.1 * slope, 0.98 * *square + 0.02 * slope * slope);
            -learning_rate * *mean / (square.sqrt() + 1e-6)
        };
        self.moments.iter_mut().zip(slopes).map(update).collect()
    }
}

/// A weight for each feature.
pub(super) fn weights(training: &Training, pairing: Pairing) -> Vec<f32> {
    let mut roots = vec![1.0f32; training.width()];
    let mut adam = Adam::new(roots.len(), 0.08);
    for batch in batches(training, pairing) {
        let stretch = |(column, root): (&Column, &f32)| column.map(|at| at * root);
        let mapped: Vec<Column> = batch.columns.iter().zip(&roots).map(stretch).collect();
        let rounding = ROUNDING * roots.iter().map(|root| root * root).sum::<f32>();
        let (slopes, rounding_slope) = gradient(&mapped, rounding, &batch.partners);
        // Steps are taken in the logarithm, as good weights span orders of magnitude.
        let slope = |axis: usize| {
            dot(&slopes[axis], &mapped[axis])
                + rounding_slope * 2.0 * ROUNDING * roots[axis].powi(2)
        };
        let moves = adam.moves((0..roots.len()).map(slope));
        roots.iter_mut().zip(moves).for_each(|(root, step)| *root *= 1.0 + step.clamp(-0.5, 0.5));
        let largest = roots.iter().copied().fold(0.0, f32::max);
        roots.iter_mut().for_each(|root| *root = (*root / largest).max(1e-3));
    }
    roots.iter().map(|root| root * root).collect()
}

/// The `rank` rows of a projection, starting from the features that count most under `weights`.
pub(super) fn projection(training: &Training, weights: &[f32], rank: usize) -> Vec<f32> {
    let (width, variances) = (training.width(), training.variances());
    let mut axes: Vec<usize> = (0..width).filter(|&axis| weights[axis] > 0.0).collect();
    axes.sort_by(|&a, &b| (weights[b] * variances[b]).total_cmp(&(weights[a] * variances[a])));
    axes.truncate(rank.max(ROWS));
    // Each feature's entries move in its own unit, so that one without weight stays out.
    let units: Vec<f32> = weights.iter().map(|weight| weight.sqrt()).collect();
    let mut entries = vec![0.0; axes.len() * width];
    for (row, &axis) in entries.chunks_mut(width).zip(&axes) {
        row[axis] = units[axis];
    }
    let entries = descend(training, entries, &units);
    if axes.len() <= rank {
        return entries;
    }
    descend(training, widest_directions(training, entries, rank), &units)
}

/// The `rank` mixes of a projection's rows along which the points spread most.
fn widest_directions(training: &Training, entries: Vec<f32>, rank: usize) -> Vec<f32> {
    const ITERATIONS: usize = 50;
    let drawn = training.draw_across(4 * BATCH, &mut training.random(5));
    let step = |pair: &[usize]| -> Vec<f32> {
        let (a, b) = (training.in_unit_cube(pair[0]), training.in_unit_cube(pair[1]));
        entries.chunks(training.width()).map(|row| inner(row, a) - inner(row, b)).collect()
    };
    let (mut steps, mut directions): (Vec<_>, _) = (drawn.windows(2).map(step).collect(), vec![]);
    for _ in 0..rank {
        let fill = |index: usize, vector: &mut [f32]| vector.copy_from_slice(&steps[index]);
        let mix = principal_direction(vec![1.0; steps[0].len()], ITERATIONS, steps.len(), fill);
        for step in &mut steps {
            let along = inner(step, &mix);
            add_multiple(step, -along, &mix);
        }
        let mut direction = vec![0.0; training.width()];
        entries
            .chunks(training.width())
            .zip(mix)
            .for_each(|(row, part)| add_multiple(&mut direction, part, row));
        directions.append(&mut direction);
    }
    directions
}

/// Improves a projection's `entries`.
fn descend(training: &Training, mut entries: Vec<f32>, units: &[f32]) -> Vec<f32> {
    let width = training.width();
    let mut adam = Adam::new(entries.len(), 0.04);
    for batch in batches(training, Pairing::AcrossTasks) {
        let project = |row: &[f32]| {
            let mut mapped = [0.0; BATCH];
            for (entry, column) in row.iter().zip(&batch.columns) {
                (0..BATCH).for_each(|at| mapped[at] += entry * column[at]);
            }
            mapped
        };
        let mapped: Vec<Column> = entries.chunks(width).map(project).collect();
        let rounding = ROUNDING * entries.iter().map(|entry| entry * entry).sum::<f32>();
        let (slopes, rounding_slope) = gradient(&mapped, rounding, &batch.partners);
        let slope = |at: usize| {
            dot(&slopes[at / width], &batch.columns[at % width])
                + rounding_slope * 2.0 * ROUNDING * entries[at]
        };
        let moves = adam.moves((0..entries.len()).map(slope));
        for ((entry, step), unit) in entries.iter_mut().zip(moves).zip(units.iter().cycle()) {
            *entry += step * unit;
        }
    }
    entries
}
