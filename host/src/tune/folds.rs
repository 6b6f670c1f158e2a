//! Cuts a log into parts to learn from and parts to hold out, and finds ranges that allow for drift.

use askless_core::pipeline::Range;

use crate::samples::Table;

const FOLDS: usize = 3;
/// The most samples that a fold learns from. They are spread evenly over its log.
const LEARNT: usize = 30_000;
/// The most held-out samples of a fold that are replayed, and the stretches that they are taken in.
const REPLAYED: usize = 6_000;
const STRETCHES: usize = 6;

pub(super) struct Fold {
    pub(super) training: Table,
    pub(super) held_out: Table,
}

impl Fold {
    /// The held-out samples, whole or by task, with all features or only these `columns`.
    pub(super) fn streams(&self, per_task: bool, columns: Option<&[usize]>) -> Vec<Table> {
        let table =
            columns.map_or_else(|| self.held_out.clone(), |kept| self.held_out.select(kept));
        if per_task { table.tasks() } else { vec![table] }
    }
}

/// Folds in which each task is held out once.
///
/// With one task, stretches of it are held out: rows picked at random would each have a near copy
/// among their neighbours in time.
pub(super) fn split(table: &Table) -> Vec<Fold> {
    let mut parts = table.task_indices();
    if parts.len() == 1 {
        let rows = parts.concat();
        parts = rows.chunks(rows.len().div_ceil(FOLDS)).map(<[usize]>::to_vec).collect();
    }
    let folds = parts.len().min(FOLDS);
    let fold = |fold: usize| {
        let side = |held: bool| {
            let ours = parts.iter().enumerate().filter(|(part, _)| (part % folds == fold) == held);
            let mut indices: Vec<usize> = ours.flat_map(|(_, part)| part).copied().collect();
            indices.sort_unstable();
            indices
        };
        Fold {
            training: thinned(table, side(false)),
            held_out: table.subset(stretches(side(true))),
        }
    };
    (0..folds).map(fold).collect()
}

/// An even spread of these samples, small enough to learn from quickly.
pub(super) fn thinned(table: &Table, indices: Vec<usize>) -> Table {
    // Not every k-th, which could fall in step with a log that cycles through its classes.
    let kept = indices.len().min(LEARNT);
    let step = indices.len() as f64 / kept.max(1) as f64;
    let place = |at: usize| {
        (at as f64 * step + (at as f64 * 0.618_033_988_7).fract() * (step - 1.0)) as usize
    };
    table.subset((0..kept).map(|at| indices[place(at)]))
}

fn stretches(indices: Vec<usize>) -> Vec<usize> {
    if indices.len() <= REPLAYED {
        return indices;
    }
    let parts = indices.chunks(indices.len().div_ceil(STRETCHES));
    parts.flat_map(|part| part.iter().take(REPLAYED / STRETCHES)).copied().collect()
}

/// Each feature's range, each end widened by as much as it moved between the two halves of the log.
///
/// A profile's ranges must serve data that has not been seen. A clipped value is lost, whereas a
/// range twice as wide costs only one bit of eight.
pub(super) fn ranges(table: &Table) -> Vec<Range> {
    let half = table.len() / 2;
    let halves = [table.subset(0..half).ranges(), table.subset(half..table.len()).ranges()];
    let widen = |(feature, all): (usize, Range)| {
        let [early, late] = [halves[0][feature], halves[1][feature]];
        let moved = |early: f32, late: f32| (early - late).abs().min(all.hi - all.lo);
        let wide = rounded(all.lo - moved(early.lo, late.lo), all.hi + moved(early.hi, late.hi));
        if wide.is_valid() && half > 0 { wide } else { all }
    };
    table.ranges().into_iter().enumerate().map(widen).collect()
}

/// The range rounded outwards, by far less than a coordinate's step, to ends that read well.
fn rounded(lo: f32, hi: f32) -> Range {
    let (lo, hi) = (f64::from(lo), f64::from(hi));
    let unit = 10f64.powf(((hi - lo) / 1000.0).log10().floor());
    Range::new(((lo / unit).floor() * unit) as f32, ((hi / unit).ceil() * unit) as f32)
}
