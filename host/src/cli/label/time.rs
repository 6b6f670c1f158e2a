//! When a row was recorded.

use crate::{Result, cli::input, label::Moment, samples::Log};

/// Tells a row's time by the log's clock, or by the rate of its rows.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    rate: Option<f64>,
    trusts_clock: bool,
}

impl Timing {
    /// A `rate` beats a clock only if the unit of that is a guess.
    pub(crate) fn new(log: Option<&Log>, rate: Option<f64>) -> Result<Self> {
        let guess = log.map(Log::reader).transpose()?.and_then(|reader| reader.time_note());
        let trusts_clock = guess.is_none() || rate.is_none();
        input::tell(guess.filter(|_| trusts_clock));
        Ok(Self { rate, trusts_clock })
    }

    /// The seconds since the start of the row's recording.
    pub(super) fn seconds(self, moment: &Moment) -> Option<f64> {
        let counted = || Some(moment.rows_before as f64 / self.rate?);
        moment.seconds.filter(|_| self.trusts_clock).or_else(counted)
    }
}

/// Seconds as a video player shows them: `2:03.50`, or `1:02:03.50`.
pub(super) fn clock_face(seconds: f64) -> String {
    let hundredths = (seconds.abs() * 100.0).round() as u64;
    let (sign, minutes) = (if seconds < 0.0 { "-" } else { "" }, hundredths / 6000);
    let rest = format!("{:02}.{:02}", hundredths / 100 % 60, hundredths % 100);
    match minutes / 60 {
        0 => format!("{sign}{minutes}:{rest}"),
        hours => format!("{sign}{hours}:{:02}:{rest}", minutes % 60),
    }
}

#[test]
fn rounding_carries_into_minutes_and_hours() {
    let shown = [0.02, 59.999, 3599.996, 3723.5, -1.5].map(clock_face);
    assert_eq!(shown, ["0:00.02", "1:00.00", "1:00:00.00", "1:02:03.50", "-0:01.50"]);
}
