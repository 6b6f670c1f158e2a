//! How fast a recording's clock runs, found by reading ahead.

use super::recordings::Boundaries;
use crate::{Result, log::Reader, text::rounded};

/// So many rises of the clock settle its pace, or so many rows if it seldom rises.
const RISES: usize = 1000;
const MOST_ROWS: usize = 100_000;

/// In seconds. All zero while the clock has not been seen to run.
#[derive(Clone, Copy, Default)]
pub(super) struct Pace {
    /// From one row to the next, on average.
    pub(super) step: f64,
    /// What nine in ten of the clock's rises stay within. A coarse clock's is many steps.
    pub(super) tick: f64,
}

impl Pace {
    pub(super) fn of_rate(rate: f64) -> Self {
        Self { step: 1.0 / rate, tick: 1.0 / rate }
    }

    /// `moves` are the clock's, from each row to the next.
    fn of_moves(moves: &[f64]) -> Option<Self> {
        let mut rises: Vec<f64> = moves.iter().copied().filter(|&it| it > 0.0).collect();
        rises.sort_by(f64::total_cmp);
        let pace = Self { step: 0.0, tick: rises[rises.len().checked_sub(1)? * 9 / 10] };
        // A coarse clock shows the rows of a tick only between two rises.
        let rise = |it: &f64| *it > 0.0;
        let (first, last) = (moves.iter().position(rise)?, moves.iter().rposition(rise)?);
        let whole =
            if moves.contains(&0.0) && first < last { &moves[first + 1..=last] } else { moves };
        let usual = || whole.iter().filter(|&&it| !pace.is_pause(it) && !pace.is_restart(it));
        let mean = usual().sum::<f64>() / usual().count() as f64;
        let step = rounded(mean, 5).replace(',', "").parse().ok()?;
        (step > 0.0).then_some(Self { step, ..pace })
    }

    /// Whether a clock that moves so far shows that rows are missing. Rows that come over a radio
    /// in bursts leave shorter gaps.
    pub(super) fn is_pause(self, moved: f64) -> bool {
        moved > (10.0 * self.tick).max(1.0)
    }

    /// Whether it has started again, and not merely stamped two rows out of order.
    pub(super) fn is_restart(self, moved: f64) -> bool {
        moved < -1.5 * self.tick
    }
}

/// A second reader of the log, which runs ahead of the first.
pub(super) struct LookAhead {
    reader: Reader,
    boundaries: Boundaries,
    /// What the clock showed in the latest row.
    shown: Option<f64>,
}

impl LookAhead {
    pub(super) fn new(reader: Reader) -> Self {
        Self { boundaries: Boundaries::new(&reader), reader, shown: None }
    }

    /// The pace of the recording that starts at row `first`. It is the pace from `before` if that
    /// is within 1%, so that a sensor keeps one rate, or if the rows do not show another.
    pub(super) fn pace(&mut self, first: u64, before: Pace) -> Result<Pace> {
        if self.reader.rows() > first {
            return Ok(before);
        }
        let (mut moves, mut rises) = (Vec::new(), 0);
        while rises < RISES && moves.len() < MOST_ROWS {
            let Some(row) = self.reader.next_row()? else { break };
            if row.values().is_none() {
                self.shown = None;
                continue;
            }
            let earlier = std::mem::replace(&mut self.shown, row.seconds());
            match (self.boundaries.is_crossed_by(&row), self.shown.zip(earlier)) {
                _ if row.number() <= first => {}
                (true, _) => break,
                (false, Some((now, earlier))) => {
                    moves.push(now - earlier);
                    rises += usize::from(now > earlier);
                }
                (false, None) => {}
            }
        }
        let is_new = |pace: &Pace| (pace.step - before.step).abs() > pace.step / 100.0;
        Ok(Pace::of_moves(&moves).filter(is_new).unwrap_or(before))
    }
}
