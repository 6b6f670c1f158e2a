//! A plot's axes: their ranges, ticks and units.

use std::ops::Range;

use plotters::coord::{
    combinators::{IntoLogRange, LogCoord},
    ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter},
    types::{RangedCoordf64, RangedCoordi64},
};

use super::canvas::{PX, text_width};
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

    /// The range that shows `values`. If `to_ticks`, it is widened to begin and end at a tick.
    pub(super) fn fit(&self, values: impl Iterator<Item = f64>, to_ticks: bool) -> Scale<'_> {
        let mut ticks: Vec<f64> =
            self.ticks.iter().copied().filter(|&t| self.can_show(t)).collect();
        let shown = values.filter(|&value| self.can_show(value)).chain(ticks.iter().copied());
        let (lo, hi) = shown.fold((f64::MAX, f64::MIN), |(lo, hi), v| (lo.min(v), hi.max(v)));
        let (mut lo, mut hi) = match (self.log, lo <= hi) {
            (true, false) => (1.0, 10.0),
            (true, true) if hi < 1.01 * lo => (lo / 2.0, hi * 2.0),
            (true, true) => (lo, hi),
            (false, _) if lo.min(0.0) > hi.max(0.0) - 1e-100 => (0.0, 1.0),
            (false, _) => (lo.min(0.0), hi.max(0.0)),
        };
        if ticks.is_empty() {
            ticks = self.ticks_around(lo, hi);
            let slack = |value: f64| 1e-9 * if self.log { value } else { hi - lo };
            let first = ticks.iter().rposition(|&tick| tick <= lo + slack(lo)).unwrap_or(0);
            let last = ticks.iter().position(|&tick| tick >= hi - slack(hi)).unwrap_or(first);
            let mut inside = lo - slack(lo)..=hi + slack(hi);
            if to_ticks || last - first < 3 {
                (lo, hi) = (ticks[first], ticks[last]);
                inside = lo..=hi;
            }
            ticks.retain(|tick| inside.contains(tick));
        }
        Scale { axis: self, range: lo..hi, ticks }
    }

    /// Plotters' own logarithmic ticks leave a short axis nearly bare, so it chooses the exponents.
    fn ticks_around(&self, lo: f64, hi: f64) -> Vec<f64> {
        if !self.log {
            return round_values(lo, hi, matches!(self.unit, Unit::Count));
        }
        let leads: &[f64] = if hi > 300.0 * lo { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let exponents = round_values(lo.log10().floor(), hi.log10().ceil(), true);
        exponents.iter().flat_map(|&e| leads.iter().map(move |m| m * 10f64.powf(e))).collect()
    }

    fn text(&self, value: f64) -> String {
        match self.unit {
            Unit::Plain | Unit::Count => text::rounded(value, 4),
            Unit::Percent => format!("{}%", text::rounded(100.0 * value, 3)),
            Unit::Bytes => text::bytes(value),
        }
    }
}

/// Round values, at most seven of them from `lo` to `hi`, and as many again on either side.
fn round_values(lo: f64, hi: f64, whole: bool) -> Vec<f64> {
    // As multiples of a power of ten, since plotters' ticks for floats can miss zero.
    let (span, least) = (hi - lo, if whole { 1.0 } else { 0.0 });
    let unit = 10f64.powf(span.log10().floor() - 1.0).max(least);
    let range = ((lo - span) / unit).round() as i64..((hi + span) / unit).round() as i64;
    RangedCoordi64::from(range).key_points(19).into_iter().map(|n| n as f64 * unit).collect()
}

/// An axis fitted to its data. As a coordinate of plotters, it is linear or logarithmic at run time.
pub(super) struct Scale<'a> {
    axis: &'a Axis,
    range: Range<f64>,
    ticks: Vec<f64>,
}

impl Scale<'_> {
    pub(super) fn texts(&self) -> impl Iterator<Item = String> {
        self.ticks.iter().map(|&tick| self.axis.text(tick))
    }

    /// Drops each tick whose text would touch the one before, on a level axis of `width`.
    pub(super) fn without_overlaps(self, width: i32) -> Self {
        let mut free_from = i32::MIN;
        let fits = |tick: &f64| {
            let (middle, half) =
                (self.map(tick, (0, width)), text_width(&self.axis.text(*tick)) / 2);
            let fits = middle - half >= free_from;
            if fits {
                free_from = middle + half + 4 * PX;
            }
            fits
        };
        Self { ticks: self.ticks.iter().copied().filter(fits).collect(), ..self }
    }
}

impl Ranged for Scale<'_> {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        let value = value.clamp(self.range.start, self.range.end);
        if self.axis.log {
            LogCoord::from(self.range().log_scale()).map(&value, limit)
        } else {
            RangedCoordf64::from(self.range()).map(&value, limit)
        }
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks.clone() }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Scale<'_> {
    fn format_ext(&self, value: &f64) -> String {
        self.axis.text(*value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(axis: Axis, values: &[f64]) -> Vec<String> {
        axis.fit(values.iter().copied(), true).texts().collect()
    }

    #[test]
    fn ticks_are_round_and_enclose_the_data() {
        assert_eq!(ticks(Axis::linear("").percent(), &[0.14, 0.17])[3..], ["15%", "20%"]);
        assert_eq!(ticks(Axis::linear("").whole(), &[2.0]), ["0", "1", "2"]);
        assert_eq!(ticks(Axis::linear(""), &[-0.3, 0.1]), ["-0.3", "-0.2", "-0.1", "0", "0.1"]);
        assert_eq!(ticks(Axis::linear(""), &[-1e-18, 3.0])[0], "0");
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
                assert!(
                    !scale.range.is_empty() && (2..12).contains(&scale.ticks.len()),
                    "{values:?}"
                );
            }
        }
    }
}
