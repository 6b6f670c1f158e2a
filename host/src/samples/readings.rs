//! The range of each column's readings, which an integer window needs.

use askless_core::pipeline::{Axis, Range, WindowShape};

use super::RangeFinder;
use crate::{
    Result,
    log::{Note, Reader},
    text::{excerpt, share},
};

/// A column's range is this many times as wide as its windows' extremes, for readings yet to come.
const HEADROOM: f32 = 4.0;

/// Reads the rows through. The ranges follow from the extremes of one window after another, as
/// [`RangeFinder`] trims them: so a knock of one row in many is kept, and a lone glitch is not.
pub(super) fn find_axes(mut reader: Reader, shape: WindowShape) -> Result<Vec<Axis>> {
    let columns = reader.features().len();
    let none = [f32::MAX, f32::MIN].repeat(columns);
    let (mut finder, mut extremes, mut rows) = (RangeFinder::new(none.len()), none.clone(), 0);
    while let Some(row) = reader.next_row()? {
        let Some(reading) = row.values() else { continue };
        for ([lo, hi], &value) in extremes.as_chunks_mut().0.iter_mut().zip(reading) {
            (*lo, *hi) = (lo.min(value), hi.max(value));
        }
        rows += 1;
        if rows == shape.length {
            finder.add(&std::mem::replace(&mut extremes, none.clone()));
            rows = 0;
        }
    }
    if rows > 0 {
        finder.add(&extremes);
    }
    let ranges = finder.ranges();
    Ok(ranges.as_chunks().0.iter().map(|[minima, maxima]| around(minima.lo, maxima.hi)).collect())
}

fn around(lo: f32, hi: f32) -> Axis {
    let width = if hi > lo { hi - lo } else { lo.abs().max(1.0) };
    let margin = width * (HEADROOM - 1.0) / 2.0;
    let [lo, hi] = [lo - margin, hi + margin].map(|end| end.clamp(-Axis::LARGEST, Axis::LARGEST));
    Axis::new(Range::new(lo, hi))
}

/// Counts the windows in which a column leaves its range. The features cannot show that, since
/// their own ranges may have been found from readings that were clipped already.
pub(super) struct OutOfRange {
    length: u16,
    windows: u64,
    columns: Vec<Column>,
}

struct Column {
    range: Range,
    /// The readings for which its latest one out of range is still within a window.
    lasts: u16,
    windows: u64,
}

impl OutOfRange {
    pub(super) fn new(shape: WindowShape, axes: &[Axis]) -> Self {
        let column = |axis: &Axis| Column { range: axis.range, lasts: 0, windows: 0 };
        Self { length: shape.length, windows: 0, columns: axes.iter().map(column).collect() }
    }

    pub(super) fn add(&mut self, reading: &[f32], ends_window: bool) {
        self.windows += u64::from(ends_window);
        for (Column { range, lasts, windows }, value) in self.columns.iter_mut().zip(reading) {
            let is_within = (range.lo..=range.hi).contains(value);
            *lasts = if is_within { lasts.saturating_sub(1) } else { self.length };
            *windows += u64::from(ends_window && *lasts > 0);
        }
    }

    /// A warning about the worst of the columns, if more than a few glitches are out of its range.
    pub(super) fn note(&self, names: &[String]) -> Option<Note> {
        let (worst, name) = self.columns.iter().zip(names).max_by_key(|it| it.0.windows)?;
        (worst.windows > self.windows / 50).then(|| {
            Note::warning(format!(
                "in {} of the windows, {} leaves its range of {} to {} and may be clipped; check \
                 the units, then give a wider --range",
                share(worst.windows, self.windows),
                excerpt(name),
                worst.range.lo,
                worst.range.hi,
            ))
        })
    }
}
