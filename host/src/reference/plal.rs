//! Batch PLAL on a dyadic tree.
//!
//! This is Algorithm 1 of Urner, Wulff and Ben-David, *PLAL: Cluster-based Active Learning*. It
//! takes the rows in the order given, so its error bound needs that order to be random.

use std::f64::consts::LN_2;

/// How many agreeing answers close a cell at `level` (q_k), the root being level 0.
///
/// This is the paper's number at δ/2, which makes the cells' chances of failure total δ.
pub fn quota(level: usize, epsilon: f64, delta: f64) -> usize {
    (((2 * level + 1) as f64 * LN_2 - delta.ln()) / epsilon).ceil() as usize
}

/// Labels `points` of the unit cube, and gives each row's class and whether it was asked.
///
/// Level k halves axis k mod d, and a point on the cut goes up. Every row of a mixed cell at level
/// `max_depth` is asked. `oracle` is given a row's index, and is called at most once for each row.
///
/// ```
/// use askless::reference::plal;
///
/// let points: Vec<_> = (0..1024).map(|i| vec![f64::from(389 * i % 1024) / 1024.0]).collect();
/// let labels = plal::label(&points, 0.1, 0.1, 8, |row| points[row][0] >= 0.5);
/// assert_eq!(labels.iter().filter(|(_, asked)| *asked).count(), 88);
/// ```
///
/// # Panics
///
/// If the points differ in length.
pub fn label<C: Copy + PartialEq>(
    points: &[Vec<f64>],
    epsilon: f64,
    delta: f64,
    max_depth: usize,
    mut oracle: impl FnMut(usize) -> C,
) -> Vec<(C, bool)> {
    let Some(dimensions) = points.first().map(Vec::len) else { return Vec::new() };
    assert!(points.iter().all(|point| point.len() == dimensions), "points differ in length");

    let mut labels: Vec<Option<(C, bool)>> = vec![None; points.len()];
    let root =
        DyadicCell { rows: (0..points.len()).collect(), sides: vec![(0.0, 1.0); dimensions] };
    let mut active = vec![root];
    let mut level = 0;
    while !active.is_empty() {
        let mut next = Vec::new();
        for cell in active {
            let mut ask = |&row: &usize| labels[row].get_or_insert_with(|| (oracle(row), true)).0;
            let seen: Vec<C> =
                cell.rows.iter().take(quota(level, epsilon, delta)).map(&mut ask).collect();
            if seen.iter().all(|&class| class == seen[0]) {
                for &row in &cell.rows {
                    labels[row].get_or_insert((seen[0], false));
                }
            } else if level == max_depth || dimensions == 0 {
                for row in &cell.rows {
                    ask(row);
                }
            } else if seen.len() < cell.rows.len() {
                let halves = cell.halves(points, level % dimensions);
                next.extend(halves.into_iter().filter(|half| !half.rows.is_empty()));
            }
        }
        active = next;
        level += 1;
    }
    labels.into_iter().map(|label| label.expect("no cell is left active")).collect()
}

/// A box, and the rows inside it in their order.
struct DyadicCell {
    rows: Vec<usize>,
    sides: Vec<(f64, f64)>,
}

impl DyadicCell {
    fn halves(self, points: &[Vec<f64>], axis: usize) -> [Self; 2] {
        let cut = self.sides[axis].0.midpoint(self.sides[axis].1);
        let (below, above) = self.rows.iter().partition(|&&row| points[row][axis] < cut);
        let mut lower = Self { rows: below, sides: self.sides.clone() };
        let mut upper = Self { rows: above, sides: self.sides };
        lower.sides[axis].1 = cut;
        upper.sides[axis].0 = cut;
        [lower, upper]
    }
}
