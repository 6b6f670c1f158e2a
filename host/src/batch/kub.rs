//! The labeler of Kpotufe, Urner and Ben-David, as Pentina and Ben-David reprint it (Algorithm 1).

use std::f64::consts::LN_2;

use askless_core::Label;
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Batch, Metric, partition::Partition, rows::RowOutcomes};
use crate::{Result, samples::Points};

/// Labels the open rows, and gives the partition's growth rate (κ).
pub(super) fn label(
    batch: &Batch<'_>,
    points: &Points,
    metric: Metric<'_>,
    known: &mut RowOutcomes<'_>,
) -> Result<f64> {
    let epsilon = batch.epsilon.get();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(batch.seed);
    let rows = known.open_rows();
    let total = rows.len() as f64;
    let partition = Partition::new(points, metric, &rows);

    // Finished cells are divided further only to count them.
    let (mut active, mut finished) = (vec![rows], Vec::new());
    let mut growth = 1.0f64;
    for level in 0.. {
        let draws = draws(level, active.len(), epsilon, batch.delta.get());
        let mut mixed = Vec::new();
        for cell in active {
            if (cell.len() as f64) < epsilon * total {
                known.ask_all(&cell)?;
            } else if let Some(label) = majority(&cell, draws, epsilon, known, &mut rng)? {
                known.infer(&cell, label);
            } else if partition.is_atom(&cell) {
                known.ask_all(&cell)?;
            }
            let is_done = !cell.iter().any(|&row| known.is_open(row));
            if is_done { finished.push(cell) } else { mixed.push(cell) }
        }

        let next = level + 1;
        let divide = |cells: Vec<Vec<usize>>| -> Vec<Vec<usize>> {
            cells.into_iter().flat_map(|cell| partition.children(cell, next)).collect()
        };
        active = divide(mixed);
        // No level has more cells than there are rows, so from some level on none can raise κ.
        if total.log2() > growth * f64::from(next) {
            finished = divide(finished);
            growth = growth.max(((active.len() + finished.len()) as f64).log2() / f64::from(next));
        } else if active.is_empty() {
            break;
        }
    }
    Ok(growth)
}

/// How many rows are drawn from each of `active` cells at `level` (n_l).
fn draws(level: u32, active: usize, epsilon: f64, delta: f64) -> usize {
    let log_odds = (8.0 * active as f64 / delta).ln() + f64::from(level + 1) * LN_2;
    (9.0 * log_odds / epsilon).ceil() as usize
}

/// The class of all but a share ε/3 of `draws` draws with replacement, if there is one.
///
/// A missing answer counts against every class. Drawing stops once the rest can change nothing.
fn majority(
    cell: &[usize],
    draws: usize,
    epsilon: f64,
    known: &mut RowOutcomes<'_>,
    rng: &mut impl Rng,
) -> Result<Option<Label>> {
    let allowed = (draws as f64 * epsilon / 3.0) as usize;
    let mut open = cell.iter().filter(|&&row| known.is_open(row)).count();
    let (mut votes, mut leader, mut most) = ([0; Label::COUNT], None, 0);
    for drawn in 1..=draws {
        if open == 0 {
            return Ok(None);
        }
        let row = cell[rng.random_range(0..cell.len())];
        open -= usize::from(known.is_open(row));
        if let Some(label) = known.ask(row)? {
            votes[label.index()] += 1;
            if votes[label.index()] > most {
                (leader, most) = (Some(label), most + 1);
            }
        }
        if drawn - most > allowed {
            return Ok(None);
        }
        if draws - most <= allowed {
            break;
        }
    }
    Ok(leader)
}

#[cfg(test)]
mod tests {
    #[test]
    fn draws_give_the_known_answers() {
        let draws = [(0, 1), (1, 2), (2, 4)].map(|(l, active)| super::draws(l, active, 0.1, 0.05));
        assert_eq!(draws, [520, 644, 769]);
    }
}
