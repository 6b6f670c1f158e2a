//! Each row's recording, and its time within that.

use super::{
    pace::{LookAhead, Pace},
    recordings::Boundaries,
};
use crate::{
    Result,
    log::{Note, Row},
    samples::Log,
    text::{count, several},
};

/// Where a row falls.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) row: u64,
    /// Since the recording's first row. It never falls, and is `None` for all rows or for none.
    pub(super) seconds: Option<f64>,
    pub(super) starts_recording: bool,
    pub(super) follows_pause: bool,
}

pub(super) struct Timeline {
    pub(super) boundaries: Boundaries,
    /// Only where the log's clock is used.
    ahead: Option<LookAhead>,
    pace: Pace,
    /// The latest row, and its time.
    latest: Option<(u64, f64)>,
    /// What the clock showed when the recording started, and the most that it has shown since.
    origin: Option<f64>,
    shown: Option<f64>,
    /// The rows whose clock could not be read, and the first of them.
    unread: (u64, u64),
    unit_note: Option<Note>,
}

impl Timeline {
    pub(super) fn new(log: &Log, rate: Option<f64>) -> Result<Self> {
        let reader = log.reader()?;
        let uses_clock = rate.is_none() && reader.time_column().is_some();
        Ok(Self {
            boundaries: Boundaries::new(&reader),
            unit_note: reader.time_note().filter(|_| uses_clock),
            ahead: uses_clock.then(|| LookAhead::new(reader)),
            pace: rate.map(Pace::of_rate).unwrap_or_default(),
            latest: None,
            origin: Some(0.0),
            shown: None,
            unread: (0, 0),
        })
    }

    pub(super) fn has_times(&self) -> bool {
        self.ahead.is_some() || self.pace.step > 0.0
    }

    /// The seconds from one row of the latest recording to the next, or 0 if nothing shows them.
    pub(super) fn step(&self) -> f64 {
        self.pace.step
    }

    /// Takes the next complete row.
    pub(super) fn place(&mut self, row: &Row) -> Result<Moment> {
        let (number, shown) = (row.number(), self.ahead.as_ref().and_then(|_| row.seconds()));
        let moved = shown.zip(self.shown).map_or(0.0, |(now, before)| now - before);
        let starts_recording = self.boundaries.is_crossed_by(row) || self.pace.is_restart(moved);
        if starts_recording {
            if let Some(ahead) = &mut self.ahead {
                self.pace = ahead.pace(number, self.pace)?;
            }
            if self.latest.is_some() {
                (self.latest, self.origin, self.shown) = (Some((number, 0.0)), None, None);
            }
        }
        let (earlier, before) = self.latest.unwrap_or((1, 0.0));
        let expected = before + (number - earlier) as f64 * self.pace.step;
        let seconds = shown.map_or(expected, |shown| self.by_clock(shown, expected)).max(before);
        if shown.is_none() && self.ahead.is_some() {
            self.unread =
                (self.unread.0 + 1, if self.unread.0 == 0 { number } else { self.unread.1 });
        }
        // A rate counts from the recording's first row, so that no rounding adds up.
        if self.ahead.is_some() || self.latest.is_none() {
            self.latest = Some((number, seconds));
        }
        Ok(Moment {
            row: number,
            seconds: self.has_times().then(|| to_microseconds(seconds)),
            starts_recording,
            follows_pause: !starts_recording && self.pace.is_pause(moved),
        })
    }

    fn by_clock(&mut self, shown: f64, expected: f64) -> f64 {
        let origin = *self.origin.get_or_insert(shown - expected);
        match self.shown {
            // The rows of one tick of a coarse clock are spread over that tick.
            Some(most) if shown <= most => expected.min(most - origin + self.pace.tick),
            _ => *self.shown.insert(shown) - origin,
        }
    }

    pub(super) fn notes(self) -> impl Iterator<Item = Note> {
        let (rows, first) = self.unread;
        let unread = (rows > 0).then(|| {
            Note::warning(format!(
                "found no time in {} (first: row {}), and went on at the clock's usual step; \
                 --rate overrules the clock",
                several(rows, "row"),
                count(first)
            ))
        });
        self.unit_note.into_iter().chain(unread)
    }
}

pub(super) fn to_microseconds(seconds: f64) -> f64 {
    (seconds * 1e6).round() / 1e6
}
