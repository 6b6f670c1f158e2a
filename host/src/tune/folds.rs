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

/// Whether whole tasks are held out, and the folds, in which each sample is held out once at most.
///
/// With one task, stretches of it are held out: rows picked at random would each have a twin among
/// their neighbours in time.
pub(super) fn split(table: &Table) -> (bool, Vec<Fold>) {
    let mut parts = table.task_indices();
    let by_task = parts.len() > 1;
    if !by_task {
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
    (by_task, (0..folds).map(fold).collect())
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

/// Each feature's range, widened by as much as it moved between the two halves of the log.
///
/// A profile's ranges must serve data that has not been seen. A clipped value is lost, whereas a
/// range twice as wide only costs one bit of eight.
pub(super) fn ranges(table: &Table) -> Vec<Range> {
    let half = table.len() / 2;
    let halves = [table.subset(0..half).ranges(), table.subset(half..table.len()).ranges()];
    let factor: f32 = std::env::var("K_WIDEN").map_or(1.0, |v| v.parse().unwrap());
    let widen = |(feature, all): (usize, Range)| {
        let [early, late] = [halves[0][feature], halves[1][feature]];
        let moved = factor
            * (early.lo - late.lo).abs().max((early.hi - late.hi).abs()).min(all.hi - all.lo);
        let wide = Range::new(all.lo - moved, all.hi + moved);
        if wide.is_valid() && half > 0 { wide } else { all }
    };
    table.ranges().into_iter().enumerate().map(widen).collect()
}
