//! From the samples' labels to the rows'.

use std::collections::VecDeque;

use askless_core::pipeline::WindowShape;

use crate::{
    Error, Result,
    log::Origin,
    samples::{LabelAt, Place},
};

/// A sample's readings, by their positions in the stream.
#[derive(Clone, Copy)]
struct Span {
    first: i64,
    /// The reading that has the sample's label.
    own: i64,
    last: i64,
}

/// Where a row's label comes from.
pub(super) enum Share<'a, L> {
    /// It is the sample's own row.
    Own(&'a L),
    /// It is another of the sample's rows.
    Near(&'a L),
    /// No sample covers it.
    Nothing,
}

impl<'a, L> Share<'a, (L, Origin)> {
    /// The row's label and its source. One that the log has `given` it stays.
    pub(super) fn label(self, given: Option<&'a L>) -> (Option<&'a L>, Origin) {
        match (given, self) {
            (Some(_), _) => (given, Origin::Given),
            (_, Self::Own((label, origin))) => (Some(label), *origin),
            (_, Self::Nothing | Self::Near((_, Origin::Unlabeled))) => (None, Origin::Unlabeled),
            (_, Self::Near((label, _))) => (Some(label), Origin::Inferred),
        }
    }
}

/// Holds rows `R` until it is certain which sample's label `L` each takes, and gives them in order.
///
/// Of the samples that cover a row, it takes the one whose own row is nearest, or the later of two.
/// Where labels are at the end, that is the first to cover it. No row waits for more than a window's
/// length of readings, other than for a label.
pub(super) struct Spread<R, L> {
    length: i64,
    hop: i64,
    lag: i64,
    /// Each with its position, unless it is no reading.
    rows: VecDeque<(R, Option<i64>)>,
    /// The samples that may still get rows, and the labels of the first of them.
    spans: VecDeque<Span>,
    labels: VecDeque<L>,
    /// The position of the next reading, and of the oldest that can still be a sample's own.
    next: i64,
    free: i64,
}

impl<R, L> Spread<R, L> {
    pub(super) fn new(window: Option<WindowShape>, label_at: LabelAt) -> Self {
        let [length, hop] = window.map_or([1, 1], |it| [it.length, it.hop]).map(i64::from);
        let (lag, (rows, spans, labels)) = (label_at.lag(window).into(), Default::default());
        Self { length, hop, lag, rows, spans, labels, next: 0, free: 0 }
    }

    /// Ends a task or a file: leaves a gap that no window can bridge.
    pub(super) fn cut(&mut self) {
        self.next += self.length;
    }

    pub(super) fn push(&mut self, row: R, place: Place) {
        let position = (place != Place::Outside).then_some(self.next);
        if place == Place::Ends {
            // A board's recording may start within a window, or lose readings, the middle one too.
            let span = self.ending_at(self.next);
            let own = span.own.max(self.free);
            self.spans.push_back(Span { own, ..span });
            self.free = own + 1;
        }
        self.next += i64::from(position.is_some());
        self.rows.push_back((row, position));
    }

    /// Whether a sample waits for its label.
    pub(super) fn is_waiting(&self) -> bool {
        self.labels.len() < self.spans.len()
    }

    /// Labels the oldest sample that waits.
    pub(super) fn assign(&mut self, label: L) -> Result<()> {
        if !self.is_waiting() {
            return Err(Error::input("a label was assigned while no sample was waiting for one"));
        }
        self.labels.push_back(label);
        Ok(())
    }

    /// The oldest row, if its label is settled.
    pub(super) fn pop(&mut self) -> Option<(R, Share<'_, L>)> {
        let Some(at) = self.rows.front()?.1 else {
            return Some((self.rows.pop_front()?.0, Share::Nothing));
        };
        let beats = |later: Span, span: Span| later.first <= at && later.own - at <= at - span.own;
        while let Some(&span) = self.spans.front()
            && (span.last < at || self.spans.get(1).is_some_and(|&later| beats(later, span)))
        {
            self.spans.pop_front();
            self.labels.pop_front();
        }
        let share = match self.spans.front() {
            None if self.ending_at(self.next).first <= at => return None,
            Some(&span) if span.first <= at => {
                let soonest = self.ending_at(self.next.max(span.last + self.hop));
                if self.spans.len() == 1 && beats(soonest, span) {
                    return None;
                }
                let label = self.labels.front()?;
                if span.own == at { Share::Own(label) } else { Share::Near(label) }
            }
            _ => Share::Nothing,
        };
        self.free = self.free.max(at + 1);
        Some((self.rows.pop_front()?.0, share))
    }

    fn ending_at(&self, last: i64) -> Span {
        Span { first: last + 1 - self.length, own: last - self.lag, last }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each row, the number of its sample and whether it is that sample's own.
    type Shares = Vec<Option<(usize, bool)>>;

    /// Labels come `delay` samples late. Also gives the most rows that were held.
    fn spread(
        mut spread: Spread<(), usize>,
        stretches: &[Vec<Place>],
        delay: usize,
    ) -> (Shares, usize) {
        let (mut shares, mut held, mut samples, mut labels) = (vec![], 0, 0, 0);
        let mut drain = |spread: &mut Spread<(), usize>, until: usize| {
            (labels..until).for_each(|label| spread.assign(label).unwrap());
            labels = until;
            while let Some(((), share)) = spread.pop() {
                shares.push(match share {
                    Share::Own(&sample) => Some((sample, true)),
                    Share::Near(&sample) => Some((sample, false)),
                    Share::Nothing => None,
                });
            }
            held = spread.rows.len().max(held);
        };
        for stretch in stretches {
            for &place in stretch {
                spread.push((), place);
                samples += usize::from(place == Place::Ends);
                drain(&mut spread, samples.saturating_sub(delay));
            }
            spread.cut();
        }
        drain(&mut spread, samples);
        (shares, held)
    }

    #[test]
    fn each_row_goes_to_the_nearest_sample_that_covers_it_and_few_rows_wait() {
        let shapes = (1..9).flat_map(|length| (1..11).map(move |hop| WindowShape { length, hop }));
        for (shape, label_at) in shapes.flat_map(|it| [(it, LabelAt::Centre), (it, LabelAt::End)]) {
            let [length, hop, lag] =
                [shape.length, shape.hop, label_at.lag(Some(shape))].map(usize::from);
            let (mut stretches, mut expected, mut before) = (vec![], vec![], 0);
            for rows in [41, 3, 8, 20] {
                // Every fourth window gives no sample, as when its label is missing.
                let ends: Vec<_> =
                    (length - 1..rows).step_by(hop).filter(|end| end / hop % 4 != 3).collect();
                let place = |row| if ends.contains(&row) { Place::Ends } else { Place::Open };
                stretches.push((0..rows).map(place).collect());
                expected.extend((0..rows).map(|row| {
                    let covering =
                        (0..ends.len()).filter(|&it| (row..row + length).contains(&ends[it]));
                    let nearest = covering.rev().min_by_key(|&it| row.abs_diff(ends[it] - lag))?;
                    Some((before + nearest, ends[nearest] - lag == row))
                }));
                before += ends.len();
            }
            for delay in [0, 3] {
                let (shares, held) = spread(Spread::new(Some(shape), label_at), &stretches, delay);
                assert_eq!(shares, expected, "{shape:?} {label_at:?} {delay}");
                assert!(delay > 0 || held < length, "{shape:?} {label_at:?} {held}");
            }
        }
    }

    #[test]
    fn every_sample_of_a_recording_that_lost_readings_has_a_row_of_its_own() {
        let places = [0, 1, 1, 0, 0, 1, 1].map(|it| [Place::Open, Place::Ends][it]).to_vec();
        let window = Some(WindowShape { length: 9, hop: 9 });
        let (shares, _) = spread(Spread::new(window, LabelAt::Centre), &[places], 0);
        let own: Vec<_> = shares.iter().flatten().filter(|it| it.1).map(|it| it.0).collect();
        assert_eq!((shares.len(), own), (7, vec![0, 1, 2, 3]));
    }
}
