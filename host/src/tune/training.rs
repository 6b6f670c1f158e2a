//! The labelled points that a kernel is learnt from.

use askless_core::pipeline::Range;
use rand::{
    RngExt, SeedableRng,
    seq::{IndexedRandom, SliceRandom},
};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::{
    Result,
    samples::{Points, Table},
};

/// Scaled points with their classes, in groups within which pairs are formed.
pub(super) struct Training {
    points: Points,
    unit_cube: Vec<f32>,
    classes: Vec<u8>,
    /// Each point's place in its log.
    rows: Vec<u64>,
    /// The tasks that have two classes, or all points together if none has.
    pub(super) groups: Vec<Vec<usize>>,
    /// Pairs fewer than this many rows apart tell nothing of a kernel.
    pub(super) gap: u64,
    seed: u64,
}

impl Training {
    /// Every sample of `table` must have a label.
    pub(super) fn new(table: &Table, ranges: &[Range], gap: u64, seed: u64) -> Result<Self> {
        let points = table.points(ranges)?;
        let class = |index| table.class(index).map_or(0, |class| class.index() as u8);
        let classes: Vec<u8> = (0..table.len()).map(class).collect();
        let mut groups = table.task_indices();
        groups.retain(|task| task.iter().any(|&index| classes[index] != classes[task[0]]));
        if groups.is_empty() {
            groups.push((0..table.len()).collect());
        }
        let rows = (0..table.len()).map(|index| table.row(index)).collect();
        let unit_cube = crate::curve::unit_cube(&points);
        Ok(Self { points, unit_cube, classes, rows, groups, gap, seed })
    }

    pub(super) fn len(&self) -> usize {
        self.classes.len()
    }

    pub(super) fn width(&self) -> usize {
        self.points.width()
    }

    pub(super) fn point(&self, index: usize) -> &[u8] {
        self.points.get(index)
    }

    pub(super) fn class(&self, index: usize) -> u8 {
        self.classes[index]
    }

    pub(super) fn in_unit_cube(&self, index: usize) -> &[f32] {
        &self.unit_cube[index * self.width()..][..self.width()]
    }

    pub(super) fn row(&self, index: usize) -> u64 {
        self.rows[index]
    }

    /// Whether two points make a pair.
    pub(super) fn apart(&self, a: usize, b: usize) -> bool {
        a != b && self.rows[a].abs_diff(self.rows[b]) >= self.gap
    }

    /// A generator of its own for each purpose, so that no result depends on the order of work.
    pub(super) fn random(&self, purpose: u64) -> Random {
        Random::seed_from_u64(self.seed ^ (purpose << 56))
    }

    /// Up to `size` distinct points of a group, in random order.
    pub(super) fn draw(&self, group: usize, size: usize, random: &mut Random) -> Vec<usize> {
        let mut drawn: Vec<usize> = self.groups[group].sample(random, size).copied().collect();
        drawn.shuffle(random);
        drawn
    }

    /// Up to `size` distinct points of all tasks together.
    pub(super) fn draw_across(&self, size: usize, random: &mut Random) -> Vec<usize> {
        rand::seq::index::sample(random, self.len(), size.min(self.len())).into_vec()
    }

    /// A random pair of a random group, so that every task has the same weight.
    pub(super) fn pair(&self, random: &mut Random) -> Option<(usize, usize)> {
        let group = self.groups.choose(random)?;
        let [a, b] = [(); 2].map(|()| group[random.random_range(0..group.len())]);
        self.apart(a, b).then_some((a, b))
    }

    /// Each feature's variance, in squared coordinate steps.
    pub(super) fn variances(&self) -> Vec<f32> {
        let variance = |axis| {
            let values = || self.points.iter().map(move |point| f64::from(point[axis]));
            let mean = values().sum::<f64>() / self.len() as f64;
            (values().map(|value| (value - mean).powi(2)).sum::<f64>() / self.len() as f64) as f32
        };
        (0..self.width()).map(variance).collect()
    }
}
