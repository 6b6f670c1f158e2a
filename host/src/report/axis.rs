//! A plot's axes, and where their ticks go.

use crate::text;

/// One axis of a [`Plot`](super::Plot). Its range follows the data.
#[derive(Clone, Debug)]
#[must_use]
pub(crate) struct Axis {
    pub(super) label: String,
    log: bool,
    unit: Unit,
    ticks: Vec<f64>,
}

#[derive(Clone, Copy, Debug)]
enum Unit {
    Plain,
    Count,
    Percent,
    Bytes,
}

impl Axis {
    /// An evenly spaced axis that includes zero.
    pub(crate) fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), log: false, unit: Unit::Plain, ticks: Vec::new() }
    }

    /// A logarithmic axis. Points at or below zero are left out, and a band there is cut off.
    pub(crate) fn log(label: impl Into<String>) -> Self {
        Self { log: true, ..Self::linear(label) }
    }

    /// Puts ticks at whole numbers only.
    pub(crate) fn whole(self) -> Self {
        Self { unit: Unit::Count, ..self }
    }

    /// Shows shares in per cent.
    pub(crate) fn percent(self) -> Self {
        Self { unit: Unit::Percent, ..self }
    }

    /// Shows bytes in KiB or MiB.
    pub(crate) fn bytes(self) -> Self {
        Self { unit: Unit::Bytes, ..self }
    }

    /// Puts the ticks at these values, and not at round ones.
    pub(crate) fn ticks(self, ticks: impl IntoIterator<Item = f64>) -> Self {
        let mut ticks: Vec<f64> = ticks.into_iter().collect();
        ticks.sort_by(f64::total_cmp);
        Self { ticks, ..self }
    }

    pub(super) fn can_show(&self, value: f64) -> bool {
        value.abs() < 1e100 && (!self.log || value > 1e-100)
    }

    /// The range that shows `values`. If `roomy`, it goes on to the next tick.
    pub(super) fn fit(&self, values: impl Iterator<Item = f64>, roomy: bool) -> Scale {
        let chosen: Vec<f64> = self.ticks.iter().copied().filter(|&t| self.can_show(t)).collect();
        let shown = values.filter(|&value| self.can_show(value)).chain(chosen.iter().copied());
        let (lo, hi) = shown.fold((f64::MAX, f64::MIN), |(lo, hi), v| (lo.min(v), hi.max(v)));
        let (mut lo, mut hi) = match (self.log, lo <= hi) {
            (true, false) => (1.0, 10.0),
            (true, true) if hi < 1.01 * lo => (lo / 2.0, hi * 2.0),
            (true, true) => (lo, hi),
            (false, _) if lo.min(0.0) > hi.max(0.0) - 1e-100 => (0.0, 1.0),
            (false, _) => (lo.min(0.0), hi.max(0.0)),
        };
        let mut ticks = chosen;
        if ticks.is_empty() {
            ticks = if self.log { log_ticks(lo, hi) } else { self.linear_ticks(lo, hi) };
            let inside = ticks.iter().filter(|tick| (lo..=hi).contains(tick)).count();
            if roomy || inside < 2 {
                (lo, hi) = (lo.min(ticks[0]), hi.max(ticks[ticks.len() - 1]));
            }
        }
        let mut scale = Scale { lo, hi, log: self.log, ticks: Vec::new() };
        scale.ticks = ticks
            .into_iter()
            .map(|tick| (scale.place(tick), self.text(tick)))
            .filter(|(place, _)| (-1e-9..=1.0 + 1e-9).contains(place))
            .collect();
        scale
    }

    /// Round values from at or below `lo` to at or above `hi`.
    fn linear_ticks(&self, lo: f64, hi: f64) -> Vec<f64> {
        let least = if matches!(self.unit, Unit::Count) { 1.0 } else { 0.0 };
        let rough = ((hi - lo) / 6.0).max(least);
        let power = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|m| m * power >= rough).unwrap_or(10.0) * power;
        let (first, last) = ((lo / step + 1e-9).floor(), (hi / step - 1e-9).ceil());
        (first as i64..=last as i64).map(|i| i as f64 * step).collect()
    }

    fn text(&self, value: f64) -> String {
        match self.unit {
            Unit::Plain | Unit::Count => text::rounded(value, 4),
            Unit::Percent => format!("{}%", text::rounded(100.0 * value, 3)),
            Unit::Bytes => text::bytes(value),
        }
    }
}

/// Round values from at or below `lo` to at or above `hi`, thinner the more decades there are.
fn log_ticks(lo: f64, hi: f64) -> Vec<f64> {
    let decades = (hi / lo).log10();
    let leads: &[f64] = if decades > 2.5 { &[1.0] } else { &[1.0, 2.0, 5.0] };
    let stride = (decades / 7.0).ceil().max(1.0) as i32;
    let exponents = (lo.log10().floor() as i32 - 1) / stride - 1..=hi.log10() as i32 / stride + 2;
    let all: Vec<f64> =
        exponents.flat_map(|e| leads.iter().map(move |m| m * 10f64.powi(e * stride))).collect();
    let first = all.iter().rposition(|&tick| tick <= lo * (1.0 + 1e-9)).unwrap_or(0);
    let last = all.iter().position(|&tick| tick >= hi * (1.0 - 1e-9)).unwrap_or(all.len() - 1);
    all[first..=last].to_vec()
}

/// An axis fitted to its data.
pub(super) struct Scale {
    lo: f64,
    hi: f64,
    log: bool,
    /// Each tick's place and text.
    pub(super) ticks: Vec<(f64, String)>,
}

impl Scale {
    /// Where `value` lies, the ends of the axis being 0 and 1.
    pub(super) fn place(&self, value: f64) -> f64 {
        if self.log {
            (value.max(f64::MIN_POSITIVE) / self.lo).ln() / (self.hi / self.lo).ln()
        } else {
            (value - self.lo) / (self.hi - self.lo)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(axis: Axis, values: &[f64]) -> Vec<String> {
        axis.fit(values.iter().copied(), true).ticks.into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn ticks_are_round_and_enclose_the_data() {
        assert_eq!(ticks(Axis::linear("").percent(), &[0.14, 0.17])[3..], ["15%", "20%"]);
        assert_eq!(ticks(Axis::linear("").whole(), &[2.0]), ["0", "1", "2"]);
        assert_eq!(ticks(Axis::log(""), &[0.0, 3.0, 20.0]), ["2", "5", "10", "20"]);
        assert_eq!(ticks(Axis::log(""), &[2e-3, 7.0]), ["0.001", "0.01", "0.1", "1", "10"]);
    }

    #[test]
    fn any_data_gives_a_usable_scale() {
        let cases: [&[f64]; 6] =
            [&[], &[0.0], &[5.0], &[f64::NAN, f64::INFINITY], &[1e-99, 1e99], &[-3.0, 1e-320]];
        for values in cases {
            for axis in [Axis::linear(""), Axis::log("")] {
                let scale = axis.fit(values.iter().copied(), false);
                assert!(scale.lo < scale.hi && (2..12).contains(&scale.ticks.len()), "{values:?}");
            }
        }
    }
}
