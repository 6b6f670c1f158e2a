//! The time of each row, from the column that keeps it.

use jiff::{Timestamp, civil};

use super::{Note, kind::ColumnStats, record::Record, vocabulary::Words};
use crate::text::{
    excerpt,
    number::{is_absent, value},
};

const DAY: f64 = 86_400.0;
/// Each unit's seconds, and the words for it, of which the first is shown.
const UNITS: [(f64, &str); 7] = [
    (1.0, "seconds s sec secs"),
    (1e-3, "milliseconds ms msec millis"),
    (1e-6, "microseconds us µs μs usec micros"),
    (1e-9, "nanoseconds ns nanos"),
    (60.0, "minutes min"),
    (3600.0, "hours h"),
    (DAY, "days"),
];

#[derive(Clone)]
pub(super) struct Clock {
    pub(super) column: usize,
    /// The column of dates, beside one with times of day.
    date: Option<usize>,
    /// The seconds that a number counts, or `None` for times in writing.
    unit: Option<f64>,
    is_guessed: bool,
    /// The first row's time, and the day that it counts from where that is written in no sure order.
    start: (f64, String),
}

impl Clock {
    /// The finest of the `times` columns that can be read.
    pub(super) fn find(
        times: &[usize],
        names: &[String],
        stats: &[ColumnStats],
        rows: &[Record],
    ) -> Option<Self> {
        let example = |column: usize| {
            let mut cells = rows[rows.len() / 2..].iter().map(|row| row.get(column));
            cells.find(|cell| !is_absent(cell)).unwrap_or(rows[0].get(column))
        };
        let is_date = |&column: &usize| {
            let cell = example(column);
            !cell.contains(':') && value(cell).is_none()
        };
        let date = times.iter().copied().find(is_date);
        let clocks = times.iter().filter_map(|&column| {
            let name = Words::of(&names[column]);
            let is_number = value(example(column)).is_some();
            if is_number && name.is_part_of_date() {
                return None;
            }
            let named = UNITS.iter().find(|(_, words)| name.any(words)).map(|unit| unit.0);
            let known = named.or_else(|| stats[column].unix_unit());
            let unit = is_number.then(|| known.unwrap_or_else(|| guess(&stats[column])));
            let mut clock = Self {
                column,
                date: date.filter(|&date| date != column),
                unit,
                is_guessed: is_number && known.is_none(),
                start: Default::default(),
            };
            clock.start = rows.iter().find_map(|row| clock.read(row))?;
            Some(clock)
        });
        // Of equals the last is the greatest, and the first is wanted.
        clocks.rev().max_by_key(|clock| (stats[clock.column].distinct(), !clock.is_guessed))
    }

    /// The seconds since the first row.
    pub(super) fn seconds(&self, record: &Record) -> Option<f64> {
        let (time, _) = self.read(record).filter(|(_, day)| *day == self.start.1)?;
        let elapsed = time - self.start.0;
        let has_passed_midnight = self.unit.is_none() && time < DAY && elapsed < -DAY / 2.0;
        let elapsed = if has_passed_midnight { elapsed + DAY } else { elapsed };
        // Seconds since 1970 leave a 64-bit float no more than microseconds.
        let steps = if self.start.0.abs() < 1e6 { 1e9 } else { 1e6 };
        Some((elapsed * steps).round() / steps)
    }

    /// Says which unit was guessed, if one was.
    pub(super) fn note(&self, names: &[String]) -> Option<Note> {
        let (_, words) = UNITS.iter().find(|unit| self.is_guessed && Some(unit.0) == self.unit)?;
        let (name, unit) = (excerpt(&names[self.column]), words.split(' ').next()?);
        Some(Note::info(format!(
            "taking {name} to count {unit}; --rate, or a unit in its name, says otherwise"
        )))
    }

    fn read(&self, record: &Record) -> Option<(f64, String)> {
        let cell = record.get(self.column);
        if let Some(unit) = self.unit {
            return Some((value(cell)? * unit, String::new()));
        }
        let written = format!("{} {cell}", self.date.map_or("", |date| record.get(date)));
        let written = written.trim().replace('/', "-");
        let moment = written.parse::<Timestamp>().ok().map(Timestamp::as_duration).or_else(|| {
            let local: civil::DateTime = written.parse().ok()?;
            Some(local.duration_since(civil::date(1970, 1, 1).into()))
        });
        if let Some(moment) = moment {
            return Some((moment.as_secs_f64(), String::new()));
        }
        let time = written.split(' ').find(|part| part.contains(':'))?;
        let (hours, rest) = time.split_once(':')?;
        let hours = match (value(hours)?, written.ends_with("AM"), written.ends_with("PM")) {
            (hours, false, false) => hours,
            (hours, _, is_late) => hours % 12.0 + 12.0 * f64::from(is_late),
        };
        // 1:30 is a time of day, but 1:30.5 that of a stopwatch.
        let padding = (!rest.contains([':', '.'])).then_some("0");
        let mut parts = rest.split(':').chain(padding).map(|part| value(&part.replace(',', ".")));
        let seconds = parts.try_fold(hours, |sum, part| Some(60.0 * sum + part?))?;
        Some((seconds, written.trim_end_matches(['A', 'P', 'M']).replace(time, "").trim().into()))
    }
}

/// The unit under which the usual step is that of a sensor.
fn guess(stats: &ColumnStats) -> f64 {
    match stats.usual_step() {
        // A spreadsheet counts days from 1900.
        ..1e-3 if stats.lies_within(36_526.0..73_051.0) => DAY,
        ..=1.0 => 1.0,
        ..=5e3 => 1e-3,
        ..=5e5 => 1e-6,
        _ => 1e-9,
    }
}

#[cfg(test)]
mod tests {
    use crate::log::{ReadOptions, Reader, Source};

    /// The second row's time, and whether its unit was guessed.
    fn second_row(header: &str, times: [&str; 3]) -> (Option<f64>, bool) {
        let rows = times.iter().zip([5, 1, 7]).map(|(time, x)| format!("{time},{x}.5\n"));
        let text = format!("{header},x\n{}", rows.collect::<String>());
        let source = Source::bytes("log.csv", text.into_bytes());
        let mut reader = Reader::open(&source, &ReadOptions::default()).unwrap();
        reader.next_row().unwrap();
        (reader.next_row().unwrap().unwrap().seconds(), reader.time_note().is_some())
    }

    #[test]
    fn every_form_of_a_clock_gives_seconds() {
        for (header, times, is_guessed) in [
            ("Time (s)", ["7", "9.5", "12"], false),
            ("millis", ["100", "2600", "5100"], false),
            ("timestamp", ["100", "2600", "5100"], true),
            ("rtc", ["1930000000000", "1930000002500", "1930000005000"], false),
            ("when", ["23:59:59.0", "00:00:01.5", "00:00:04.0"], false),
            ("when", ["0:59.0", "1:01.5", "1:04.0"], false),
            (
                "when",
                ["2031-03-04T23:59:59Z", "2031-03-05T01:00:01.5+01:00", "2031-03-05T00:00:04Z"],
                false,
            ),
            (
                "date,time",
                ["2031/03/04,23:59:59", "2031/03/05,00:00:01.5", "2031/03/05,00:00:04"],
                false,
            ),
            (
                "when",
                ["04.03.2031 10:00:00", "04.03.2031 10:00:02.5", "04.03.2031 10:00:05"],
                false,
            ),
        ] {
            assert_eq!(second_row(header, times), (Some(2.5), is_guessed), "{times:?}");
        }
    }

    #[test]
    fn a_date_in_no_sure_order_gives_no_time_on_another_day() {
        let times = ["03/04/2031 23:00", "04/04/2031 01:00", "04/04/2031 03:00"];
        assert_eq!(second_row("when", times).0, None);
    }
}
