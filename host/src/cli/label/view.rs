//! A row in its context, as lines of text.

use askless_core::pipeline::{
    Axis,
    Feature::{Max, Min},
    Range, WindowFeatures, WindowShape,
};
use console::{Alignment, measure_text_width, pad_str, style, truncate_str};

use crate::{
    label::Neighbour,
    output::{excerpt, printable},
    profile::Profile,
};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// A trend has so many bars on each side of the sample, and at most so many for the sample itself.
const FLANK: u64 = 12;
const NUMBER_WIDTH: usize = 10;
const NAME_WIDTH: usize = 16;

/// How the rows of one log are drawn.
pub(super) struct View {
    /// The columns that are not features, each with its name.
    others: Vec<(usize, String)>,
    features: Vec<Feature>,
    /// The rows in a sample, and in one bar.
    length: u64,
    step: u64,
    /// The rows of a sample that come after the one in question.
    lag: u64,
}

struct Feature {
    column: usize,
    name: String,
    /// That of the whole log, if the profile tells it.
    range: Option<Range>,
}

impl View {
    /// `axes` are those of the `columns` that are features.
    pub(super) fn new(columns: &[String], axes: &[String], profile: &Profile) -> Self {
        let &Profile { window, label_at, ref ranges, ref window_features, .. } = profile;
        // The floating-point window has the features of an integer one without bands.
        let plain = vec![Axis::I16; axes.len()];
        let all = window_features.as_ref().map_or(WindowFeatures::new(&plain, 0), |it| it.core());
        let range = |axis: usize| {
            let of = |feature| Some(ranges[all.iter().position(|it| it == (axis, feature))?]);
            match window {
                Some(_) => Some(Range::new(of(Min)?.lo, of(Max)?.hi)),
                None => Some(ranges[axis]),
            }
        };
        let feature = |(axis, name): (usize, &String)| {
            let column = columns.iter().position(|column| column == name)?;
            Some(Feature { column, name: excerpt(name), range: range(axis) })
        };
        let others = columns.iter().enumerate().filter(|(_, name)| !axes.contains(name));
        let length = window.map_or(1, |window| u64::from(window.length));
        Self {
            others: others.map(|(column, name)| (column, excerpt(name))).collect(),
            features: axes.iter().enumerate().filter_map(feature).collect(),
            length,
            step: length.div_ceil(FLANK),
            lag: label_at.lag(window).into(),
        }
    }

    /// The rows on each side that a drawing takes in.
    pub(super) fn reach(window: Option<WindowShape>) -> u64 {
        2 * FLANK * window.map_or(1, |window| u64::from(window.length).div_ceil(FLANK))
    }

    /// At most `height` lines about row `number`, which is among the `near` ones.
    pub(super) fn draw(
        &self,
        number: u64,
        near: &[Neighbour],
        (height, width): (usize, usize),
    ) -> Vec<String> {
        let row =
            |number: u64| Some(&near[near.binary_search_by_key(&number, |row| row.number).ok()?]);
        let cell = |number, column: usize| {
            printable(row(number).and_then(|row| row.cells.get(column)).map_or("", String::as_str))
        };
        let labelled = |name: &str, column| {
            format!("{} {}", style(name).dim().for_stderr(), cell(number, column))
        };
        let others = self.others.iter().filter(|(column, _)| !cell(number, *column).is_empty());
        let mut lines =
            flow(others.map(|(column, name)| labelled(name, *column)), width, (height / 3).max(1));
        let height = height.saturating_sub(lines.len()).max(1);
        if self.features.len() >= height {
            let features =
                self.features.iter().map(|feature| labelled(&feature.name, feature.column));
            lines.extend(flow(features, width, height));
            return lines;
        }

        let name_width =
            self.features.iter().map(|feature| measure_text_width(&feature.name)).max();
        let name_width = name_width.unwrap_or(0).clamp(3, NAME_WIDTH);
        let line = |name: &str, cells: [&str; 3], trend: &str| {
            let [before, own, after] =
                cells.map(|cell| pad_str(cell, NUMBER_WIDTH, Alignment::Right, Some("…")));
            let name = pad_str(name, name_width, Alignment::Left, Some("…"));
            let [before, after] = [before, after].map(|cell| style(cell).dim().for_stderr());
            let own = style(own).bold().for_stderr();
            // The trend says more than the neighbours' numbers, where there is no room for both.
            if name_width + 3 * (NUMBER_WIDTH + 1) + 2 + self.bars() < width {
                format!("{name} {before} {own} {after}  {trend}")
            } else {
                format!("{name} {own}  {trend}")
            }
        };
        let trio = [number.wrapping_sub(1), number, number + 1];
        let numbers =
            trio.map(|number| row(number).map_or(String::new(), |row| row.number.to_string()));
        let span = match self.length {
            1 => String::new(),
            length => format!("[the window of {length} rows]"),
        };
        lines.push(line(
            "row",
            numbers.each_ref().map(String::as_str),
            &format!("{:1$}{span}", "", FLANK as usize),
        ));
        for (axis, feature) in self.features.iter().enumerate() {
            let value = |number| row(number)?.values.as_ref()?.get(axis).copied();
            let range = feature.range.unwrap_or_else(|| {
                let values = near.iter().filter_map(|row| value(row.number));
                Range::new(values.clone().fold(f32::MAX, f32::min), values.fold(f32::MIN, f32::max))
            });
            let cells = trio.map(|number| cell(number, feature.column));
            lines.push(line(
                &feature.name,
                cells.each_ref().map(AsRef::as_ref),
                &self.trend(number + self.lag, range, value),
            ));
        }
        lines
    }

    /// The width of a trend.
    fn bars(&self) -> usize {
        (2 * FLANK + self.length.div_ceil(self.step) + 2) as usize
    }

    /// Bars on the scale of the whole log, so that stillness looks still, with the sample in brackets.
    /// `last` is its last row.
    fn trend(&self, last: u64, range: Range, value: impl Fn(u64) -> Option<f32>) -> String {
        let own = self.length.div_ceil(self.step);
        let bars = |bars: std::ops::Range<u64>| -> String {
            let row =
                |bar: u64| (last + (bar + 1) * self.step).checked_sub((FLANK + own) * self.step);
            let level = |value: f32| ((value - range.lo) / (range.hi - range.lo) * 8.0) as usize;
            bars.map(|bar| row(bar).and_then(&value).map_or(' ', |value| BARS[level(value).min(7)]))
                .collect()
        };
        let sample = style(format!("[{}]", bars(FLANK..FLANK + own))).cyan().for_stderr();
        format!("{}{sample}{}", bars(0..FLANK), bars(FLANK + own..2 * FLANK + own))
    }
}

/// Items side by side, on at most `height` lines. The last says how many found no room.
pub(super) fn flow(
    items: impl Iterator<Item = String>,
    width: usize,
    height: usize,
) -> Vec<String> {
    let mut lines: Vec<(String, usize)> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some((line, count))
                if measure_text_width(line) + 3 + measure_text_width(&item) < width =>
            {
                *line += &format!("   {item}");
                *count += 1;
            }
            _ => lines.push((truncate_str(&item, width.saturating_sub(1), "…").into_owned(), 1)),
        }
    }
    if lines.len() > height.max(2) {
        let hidden: usize = lines.drain(height.max(2) - 1..).map(|(_, count)| count).sum();
        lines.push((format!("and {hidden} more"), 0));
    }
    lines.into_iter().map(|(line, _)| line).collect()
}
