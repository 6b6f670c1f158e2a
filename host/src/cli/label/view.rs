//! A row in its context, as lines of text.

use askless_core::pipeline::{
    Axis,
    Feature::{Max, Min},
    Range, WindowFeatures,
};
use console::{Alignment, measure_text_width, pad_str, style, truncate_str};

use super::plot::Plot;
use crate::{
    label::Neighbour,
    output::{excerpt, printable},
    profile::Profile,
    text::rounded,
};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// A trend has so many bars on each side of the sample, and at most so many for the sample itself.
const FLANK: u64 = 12;
const NUMBER_WIDTH: usize = 10;
const NAME_WIDTH: usize = 16;
/// The lines of one feature's plot.
const LEAST_LANE: usize = 3;
const MOST_LANE: usize = 8;
/// The rows on each side of the question that a plot has: at first, unless the window needs more,
/// and at the closest zoom.
const USUAL_ZOOM: u64 = 64;
const CLOSEST_ZOOM: u64 = 4;
/// Zooming out ends before so many cells of the log are in memory.
const MOST_CELLS: u64 = 1 << 20;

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
    /// The rows on each side of the question that are plotted.
    zoom: u64,
    /// The first feature that is plotted, and how many were last time.
    first_plotted: usize,
    plotted: usize,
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
            zoom: USUAL_ZOOM.max(length * 3 / 2),
            first_plotted: 0,
            plotted: 0,
        }
    }

    /// The rows on each side that a drawing takes in.
    pub(super) fn reach(&self) -> u64 {
        self.zoom.max(2 * FLANK * self.step)
    }

    pub(super) fn zoom_in(&mut self) {
        self.zoom = CLOSEST_ZOOM.max(self.zoom / 2);
    }

    pub(super) fn zoom_out(&mut self) {
        if 4 * self.zoom * (self.others.len() + self.features.len()) as u64 <= MOST_CELLS {
            self.zoom *= 2;
        }
    }

    /// Goes on to the features that had no room in the plot, and then back to the first.
    pub(super) fn next_features(&mut self) {
        let next = self.first_plotted + self.plotted;
        self.first_plotted = if next < self.features.len() { next } else { 0 };
    }

    /// At most `height` lines about row `number`, which is among the `near` ones.
    pub(super) fn draw(
        &mut self,
        number: u64,
        near: &[Neighbour],
        (height, width): (usize, usize),
    ) -> Vec<String> {
        // The table leaves room for two features' plots, where that is at most half of the height.
        let kept = (LEAST_LANE * self.features.len().min(2) + 1).min(height / 2);
        let mut lines = self.table(number, near, (height - kept, width));
        lines.extend(self.plot(number, near, (height.saturating_sub(lines.len()), width)));
        lines
    }

    /// As many features as have room, one below the other, above a line that marks the sample.
    fn plot(
        &mut self,
        number: u64,
        near: &[Neighbour],
        (height, width): (usize, usize),
    ) -> Vec<String> {
        let room = height.saturating_sub(1);
        self.plotted = (room / LEAST_LANE).min(self.features.len() - self.first_plotted);
        let near: Vec<_> =
            near.iter().filter(|row| row.number.abs_diff(number) <= self.zoom).collect();
        let (Some(first), Some(last), 1..) = (near.first(), near.last(), self.plotted) else {
            return Vec::new();
        };
        let (first, last, lane) = (first.number, last.number, MOST_LANE.min(room / self.plotted));
        let margin = self.name_width().max(NUMBER_WIDTH - 2).min(width / 2);
        let plot = Plot { rows: first..=last, width: width - margin - 3 };
        let end = number + self.lag;
        let sample = plot.column((end + 1).saturating_sub(self.length))..plot.column(end) + 1;
        let line = |name: &str, edge: char, cells: &[char]| {
            let [before, own, after] = [0..sample.start, sample.clone(), sample.end..plot.width]
                .map(|part| String::from_iter(&cells[part]));
            let name = pad_str(name, margin, Alignment::Right, Some("…"));
            format!("{name} {edge}{before}{}{after}", style(own).cyan().for_stderr())
        };

        let mut lines = Vec::new();
        for axis in self.first_plotted..self.first_plotted + self.plotted {
            let point = |row: &&Neighbour| Some((row.number, *row.values.as_ref()?.get(axis)?));
            let (points, feature): (Vec<_>, _) =
                (near.iter().filter_map(point).collect(), &self.features[axis]);
            // The whole log's scale, so that stillness looks still, but no peak is cut off.
            let ends = feature.range.into_iter().flat_map(|range| [range.lo, range.hi]);
            let values = points.iter().map(|point| point.1).chain(ends);
            let end = |pick: fn(f32, f32) -> f32| values.clone().reduce(pick).unwrap_or(0.0);
            let range = Range::new(end(f32::min), end(f32::max));
            let tick = |value: f32| style(rounded(value.into(), 3)).dim().for_stderr().to_string();
            for (at, cells) in plot.draw(&points, range, lane).iter().enumerate() {
                lines.push(match at {
                    0 => line(&tick(range.hi), '┐', cells),
                    _ if at + 1 == lane => line(&tick(range.lo), '┘', cells),
                    _ if at == lane / 2 => line(&feature.name, '│', cells),
                    _ => line("", '│', cells),
                });
            }
        }
        let mut axis = vec!['─'; plot.width];
        axis[sample.clone()].fill('━');
        axis[plot.column(number)] = '▲';
        let more = if self.plotted < self.features.len() { ", Tab for more " } else { " " };
        let legend: Vec<char> = format!(" rows {first} to {last}{more}").chars().collect();
        // It goes at whichever end leaves the sample's mark in view.
        let mark = plot.column(number);
        let right = plot.width.checked_sub(legend.len()).filter(|&start| start > mark);
        if let Some(start) = right.or((legend.len() <= mark).then_some(0)) {
            axis[start..start + legend.len()].copy_from_slice(&legend);
        }
        lines.push(line("", ' ', &axis));
        lines
    }

    fn name_width(&self) -> usize {
        let widths = self.features.iter().map(|feature| measure_text_width(&feature.name));
        widths.max().unwrap_or(0).clamp(3, NAME_WIDTH)
    }

    /// The row's cells, with each feature's neighbours and trend if there is room.
    fn table(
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

        let name_width = self.name_width();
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
