//! The baseline's points, laid out for an exact search with vector instructions.
//!
//! Of the squared distance `|p|² − 2 p·q + |q|²` the last term is the same for every point, which
//! leaves one product for each coordinate. A point's key is `(|p|² − 2 p·q) BLOCKS + block`, so the
//! least key names its own block. With 256 coordinates of 8 bits, keys stay within ±2²⁹.

use multiversion::multiversion;

/// The points whose keys are held in registers together.
const LANES: usize = 64;
const BLOCKS: i32 = 32;

/// One number for each point of a block.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([i32; LANES]);

pub(super) struct NeighbourIndex {
    /// For each block, the keys where `q` is 0, and then the factors of each coordinate of `q`.
    rows: Vec<Lanes>,
}

impl NeighbourIndex {
    /// The number of slots. More would make the baseline slower than all the rest.
    pub(super) const SLOTS: usize = LANES * BLOCKS as usize;

    pub(super) fn new() -> Self {
        Self { rows: Vec::new() }
    }

    pub(super) fn put(&mut self, slot: usize, point: &[u8]) {
        let (block, lane) = (slot / LANES, slot % LANES);
        let first = block * (point.len() + 1);
        while self.rows.len() <= first {
            self.rows.push(Lanes([i32::MAX; LANES]));
            self.rows.resize(self.rows.len() + point.len(), Lanes([0; LANES]));
        }
        let square: i32 = point.iter().map(|&value| i32::from(value).pow(2)).sum();
        self.rows[first].0[lane] = square * BLOCKS + block as i32;
        for (row, &value) in self.rows[first + 1..].iter_mut().zip(point) {
            row.0[lane] = -2 * BLOCKS * i32::from(value);
        }
    }

    /// The slot of the nearest point; of equally near ones, the first.
    pub(super) fn nearest(&self, point: &[u8]) -> usize {
        nearest(&self.rows, point)
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
fn nearest(rows: &[Lanes], point: &[u8]) -> usize {
    let mut lanes = [i32::MAX; LANES];
    for rows in rows.chunks_exact(point.len() + 1) {
        let Lanes(mut keys) = rows[0];
        for (Lanes(factors), &value) in rows[1..].iter().zip(point) {
            for (key, factor) in keys.iter_mut().zip(factors) {
                *key = key.wrapping_add(factor.wrapping_mul(value.into()));
            }
        }
        lanes.iter_mut().zip(keys).for_each(|(least, key)| *least = key.min(*least));
    }
    let least = lanes.iter().copied().fold(i32::MAX, i32::min);
    let lane = lanes.iter().position(|&key| key == least).unwrap_or(0);
    least.rem_euclid(BLOCKS) as usize * LANES + lane
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::log::MAX_FEATURES;

    #[test]
    fn the_search_agrees_with_whole_numbers_in_ties_and_at_the_extremes() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let kinds = [(1, 0..=255), (12, 0..=255), (3, 0..=2), (MAX_FEATURES, 254..=255)];
        for (features, values) in kinds {
            let mut draw = || -> Vec<u8> {
                let mirror = if random.random() { u8::MAX } else { 0 };
                (0..features).map(|_| random.random_range(values.clone()) ^ mirror).collect()
            };
            let (mut index, mut points) = (NeighbourIndex::new(), Vec::new());
            let slots = if features == 1 { NeighbourIndex::SLOTS } else { 150 };
            for slot in (0..slots).chain(0..100) {
                points.resize(points.len().max(slot + 1), Vec::new());
                points[slot] = draw();
                index.put(slot, &points[slot]);
                let query = draw();
                let distance = |&slot: &usize| -> u32 {
                    let gaps = points[slot].iter().zip(&query).map(|(a, &b)| a.abs_diff(b));
                    gaps.map(|gap| u32::from(gap).pow(2)).sum()
                };
                assert_eq!(Some(index.nearest(&query)), (0..points.len()).min_by_key(distance));
            }
        }
    }
}
