//! A hierarchical partition of a sample under any metric (Pentina and Ben-David, Definition 8).

use super::Metric;
use crate::{cancel, samples::Points};

/// Makes cells whose diameter at level l is at most 2^-l units.
pub(super) struct Partition<'a> {
    points: &'a Points,
    metric: Metric<'a>,
    /// A bound on the sample's diameter.
    unit: f64,
}

impl<'a> Partition<'a> {
    /// The partition whose level 0 is the one cell `rows`.
    pub(super) fn new(points: &'a Points, metric: Metric<'a>, rows: &[usize]) -> Self {
        let mut partition = Self { points, metric, unit: 0.0 };
        let centre = partition.centre(rows);
        let reach = rows.iter().map(|&row| metric.distance(&centre, points.get(row)));
        partition.unit = 2.0 * reach.fold(0.0, f64::max);
        partition
    }

    /// Whether the metric cannot tell `rows` apart, so that no level ever parts them.
    pub(super) fn is_atom(&self, rows: &[usize]) -> bool {
        let point = |row: &usize| self.points.get(*row);
        rows.iter().all(|row| self.metric.distance(point(&rows[0]), point(row)) == 0.0)
    }

    /// The cells at `level` within a cell of the level above.
    ///
    /// Each lies in a ball of half its diameter. Only a large cell can save questions, so a ball
    /// that holds most of the rows is taken whole, and outliers do not break up a cluster.
    pub(super) fn children(&self, rows: Vec<usize>, level: u32) -> Vec<Vec<usize>> {
        let radius = self.unit * (-f64::from(level + 1)).exp2();
        let (mut cells, mut pending) = (Vec::new(), vec![rows]);
        while let Some(rows) = pending.pop() {
            cancel::checkpoint();
            let centre = self.centre(&rows);
            let is_inside =
                |row: &&usize| self.metric.distance(&centre, self.points.get(**row)) <= radius;
            let (inside, outside): (Vec<usize>, Vec<usize>) = rows.iter().partition(is_inside);
            if inside.len() > outside.len() {
                cells.push(inside);
                pending.extend((!outside.is_empty()).then_some(outside));
            } else {
                pending.extend(self.halves(rows, &centre));
            }
        }
        cells
    }

    /// The median of each coordinate. A lone row is its own centre, which ends every descent.
    fn centre(&self, rows: &[usize]) -> Vec<u8> {
        let median = |axis: usize| {
            let mut values: Vec<u8> = rows.iter().map(|&row| self.points.get(row)[axis]).collect();
            if rows.is_empty() { 0 } else { *values.select_nth_unstable(rows.len() / 2).1 }
        };
        (0..self.points.width()).map(median).collect()
    }

    /// Parts two or more rows by which of two far-apart poles is nearer, into two non-empty sets.
    fn halves(&self, mut rows: Vec<usize>, centre: &[u8]) -> [Vec<usize>; 2] {
        let rank = |from: &[u8], row: usize| self.metric.rank(from, self.points.get(row));
        let farthest = |from: &[u8]| {
            self.points.get(rows.iter().copied().max_by_key(|&row| rank(from, row)).unwrap_or(0))
        };
        let north = farthest(centre);
        let south = farthest(north);
        let (near, far): (Vec<usize>, Vec<usize>) =
            rows.iter().partition(|&&row| rank(north, row) < rank(south, row));
        // The ranks are rounded, and may fail to tell very close points apart.
        if near.is_empty() { [rows.split_off(rows.len() / 2), rows] } else { [near, far] }
    }
}

#[cfg(test)]
mod tests {
    use askless_core::kernel::{Family, KernelWriter, Part};
    use rand::{Rng, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn levels_are_nested_partitions_of_halving_diameter_under_every_kernel() {
        let mut coordinates = vec![0; 3 * 400];
        Xoshiro256PlusPlus::seed_from_u64(1).fill_bytes(&mut coordinates);
        let points = &Points::new(coordinates, 3).unwrap();

        let weights = [4.0, 1.0, 0.0];
        let parts = [Family::Linear, Family::Projection, Family::Gaussian, Family::Laplacian]
            .map(|family| Part::new(family, &weights));
        let mut buffer = [0; 512];
        let mut writer = KernelWriter::new(&mut buffer, 3);
        parts.chunks(1).chain([&parts[..]]).for_each(|mixture| writer.push(mixture).unwrap());

        for kernel in writer.finish().unwrap().iter().map(Some).chain([None]) {
            let metric = Metric::new(kernel, 3).unwrap();
            let mut cells = vec![(0..400).collect::<Vec<usize>>()];
            let partition = Partition::new(points, metric, &cells[0]);
            for level in 0..8 {
                let mut all = cells.concat();
                all.sort_unstable();
                assert!(all.into_iter().eq(0..400));
                let pairs =
                    cells.iter().flat_map(|c| c.iter().flat_map(|a| c.iter().map(move |b| (a, b))));
                let distances = pairs.map(|(&a, &b)| metric.distance(points.get(a), points.get(b)));
                let diameter = distances.fold(0.0, f64::max) / partition.unit;
                assert!(diameter <= 1.000_001 / f64::from(1 << level), "{kernel:?} at {level}");
                cells = cells.into_iter().flat_map(|c| partition.children(c, level + 1)).collect();
            }
        }
    }
}
