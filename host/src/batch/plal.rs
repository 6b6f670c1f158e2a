//! PLAL over a seeded shuffle (Urner, Wulff and Ben-David, Algorithm 1).

use std::f64::consts::LN_2;

use askless_core::Label;
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{
    Batch,
    rows::RowOutcomes,
    tree::{Cells, Cutter},
};
use crate::{Result, cancel};

/// A cell that has yet to be examined.
struct OpenCell {
    /// In the order of the shuffle.
    rows: Vec<usize>,
    level: usize,
    /// Depends on the cell's place alone: the tree must be fixed before any label is seen.
    seed: u64,
    /// The cell whose upper half this is, if it is one.
    above_cut_of: Option<usize>,
}

pub(super) fn label(
    batch: &Batch<'_>,
    cutter: &Cutter<'_>,
    known: &mut RowOutcomes<'_>,
) -> Result<Cells> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(batch.seed);
    let seed = rng.next_u64();
    let mut rows = known.open_rows();
    rows.shuffle(&mut rng);

    let mut cells = Cells::default();
    let mut stack = vec![OpenCell { rows, level: 0, seed, above_cut_of: None }];
    while let Some(OpenCell { rows, level, seed, above_cut_of }) = stack.pop() {
        cancel::checkpoint();
        let cell = cells.push(above_cut_of);
        let test = PurityTest::new(level, batch.epsilon.get(), batch.delta.get());
        if rows.len() <= test.quota {
            known.ask_all(&rows)?;
        } else if let Some(label) = test.run(&rows, known)? {
            known.infer(&rows, label);
        } else {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
            let Some(cut) = cutter.cut(&rows, level, &mut rng) else {
                known.ask_all(&rows)?;
                continue;
            };
            let (upper, lower) = cutter.halves(&cut, &rows);
            for (rows, above_cut_of) in [(upper, Some(cell)), (lower, None)] {
                stack.push(OpenCell { rows, level: level + 1, seed: rng.next_u64(), above_cut_of });
            }
            cells.cut(cell, cut);
        }
    }
    Ok(cells)
}

/// Decides whether all but a share ε of a cell are of one class.
///
/// Level k has at most 2^k cells, so each may be closed wrongly with chance δ / (2 · 4^k).
struct PurityTest {
    epsilon: f64,
    /// The agreeing answers that close a cell when none is missing (q_k).
    quota: usize,
    /// The logarithm of the part of the cell's chance that closing at the quota leaves unused.
    log_spare: f64,
}

impl PurityTest {
    fn new(level: usize, epsilon: f64, delta: f64) -> Self {
        let log_chance = delta.ln() - (2 * level + 1) as f64 * LN_2;
        let quota = (-log_chance / epsilon).ceil();
        // However many classes there are, q answers agree wrongly with chance (1-ε)^q + ε^q at most.
        let used: f64 =
            [1.0 - epsilon, epsilon].map(|p| (quota * p.ln() - log_chance).exp()).iter().sum();
        Self { epsilon, quota: quota as usize, log_spare: log_chance + (1.0 - used).max(0.0).ln() }
    }

    /// Asks `rows` in order until they show the cell's class, or that it had better be split.
    fn run(&self, rows: &[usize], known: &mut RowOutcomes<'_>) -> Result<Option<Label>> {
        let (mut class, mut missing) = (None, 0);
        for (asked, &row) in (1..).zip(rows) {
            match known.ask(row)? {
                Some(answer) if *class.get_or_insert(answer) != answer => return Ok(None),
                Some(_) => {}
                None => missing += 1,
            }
            if asked >= self.quota {
                if missing == 0 || self.closes_despite(missing, asked) {
                    return Ok(class);
                }
                // Closing would take long or for ever. Perhaps only one half is hard to answer.
                if missing as f64 > self.epsilon / 2.0 * asked as f64 {
                    return Ok(None);
                }
            }
        }
        Ok(None)
    }

    /// Whether the cell may close even if every missing answer would have disagreed.
    ///
    /// s missing answers get the share 1/(s(s+1)) of the spare chance. The classes that would be
    /// wrong fit into three groups of at most 1 - ε each, and Chernoff's bound holds for each.
    fn closes_despite(&self, missing: usize, asked: usize) -> bool {
        let (s, n) = (missing as f64, asked as f64);
        let surprise = s * (s / (n * self.epsilon)).ln()
            + (n - s) * ((1.0 - s / n) / (1.0 - self.epsilon)).ln();
        s < n * self.epsilon && surprise >= (3.0 * s * (s + 1.0)).ln() - self.log_spare
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The exact chance of closing a cell in which the rows of another class, a share ε, are silent.
    fn chance_of_closing(test: &PurityTest) -> f64 {
        let (mut open, mut closed) = (vec![1.0], 0.0);
        for asked in 1..=20 * test.quota {
            open.push(0.0);
            for missing in (0..open.len()).rev() {
                let one_more = if missing > 0 { open[missing - 1] * test.epsilon } else { 0.0 };
                open[missing] = open[missing] * (1.0 - test.epsilon) + one_more;
                if asked >= test.quota && (missing == 0 || test.closes_despite(missing, asked)) {
                    closed += std::mem::take(&mut open[missing]);
                }
            }
        }
        closed
    }

    #[test]
    fn missing_answers_keep_a_cell_within_its_chance_of_failure() {
        for (level, epsilon, delta) in
            [(0, 0.05, 0.05), (2, 0.1, 0.2), (0, 0.3, 0.5), (9, 0.5, 0.01)]
        {
            let allowed = delta / 2.0 / 4f64.powi(level as i32);
            let chance = chance_of_closing(&PurityTest::new(level, epsilon, delta));
            assert!(chance > 0.0 && chance <= allowed, "{chance} > {allowed}");
        }
    }
}
