//! Line plots.

use plotters::style::{Color, RGBColor, text_anchor::HPos};

use super::{
    axis::{Axis, Scale},
    canvas::{self, Canvas, GRID, INK, MUTED, Point},
};
use crate::Result;

/// The width of a chart that fills a page.
pub(super) const WIDE: f64 = 940.0;
/// The room to the right of a chart, for half of the last tick's text.
pub(super) const RIGHT: f64 = 30.0;
/// The room below a chart, for the ticks' texts and the axis's label.
pub(super) const BELOW: f64 = 44.0;
const LEGEND_LINE: f64 = 18.0;

/// One named line of a [`Plot`].
#[derive(Clone, Debug)]
#[must_use]
pub(crate) struct Series {
    name: String,
    points: Vec<Point>,
    band: Vec<(f64, f64, f64)>,
    stroke: Stroke,
    colour: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stroke {
    Solid,
    Dashed,
    Dots,
}

impl Series {
    /// A line through `points`, in their order. One with an empty name stays out of the legend.
    pub(crate) fn new(
        name: impl Into<String>,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let points = points.into_iter().collect();
        Self { name: name.into(), points, band: Vec::new(), stroke: Stroke::Solid, colour: None }
    }

    /// Shades an interval around the line, given as (x, low, high).
    pub(crate) fn band(self, band: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        Self { band: band.into_iter().collect(), ..self }
    }

    /// Dashes the line, as suits a bound or a baseline.
    pub(crate) fn dashed(self) -> Self {
        Self { stroke: Stroke::Dashed, ..self }
    }

    /// Marks the points and does not join them.
    pub(crate) fn dots(self) -> Self {
        Self { stroke: Stroke::Dots, ..self }
    }

    /// Takes the colour that the series at `index` has by default, to show that two go together.
    pub(crate) fn colour(self, index: usize) -> Self {
        Self { colour: Some(index), ..self }
    }

    fn stroke(&self, canvas: &Canvas<'_>, path: &[Point], colour: RGBColor) -> Result<()> {
        match self.stroke {
            Stroke::Solid => canvas.line(path, colour, 2.0),
            Stroke::Dashed => canvas.dashes(path, colour, 1.5),
            Stroke::Dots => Ok(()),
        }
    }
}

/// Lines over two axes, with a legend.
#[derive(Clone, Debug)]
#[must_use]
pub(crate) struct Plot {
    pub(super) title: String,
    pub(super) wide: bool,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
}

/// Where a plot's data go on the canvas.
pub(super) struct Frame {
    pub(super) left: f64,
    pub(super) right: f64,
    pub(super) top: f64,
    pub(super) bottom: f64,
}

impl Frame {
    /// The point at shares `x` of the width and `y` of the height, from the lower left.
    pub(super) fn at(&self, x: f64, y: f64) -> Point {
        (
            self.left + x.clamp(0.0, 1.0) * (self.right - self.left),
            self.bottom - y.clamp(0.0, 1.0) * (self.bottom - self.top),
        )
    }
}

impl Plot {
    /// An empty plot that takes half of a page's width.
    pub(crate) fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), wide: false, x, y, series: Vec::new() }
    }

    /// Adds a line.
    pub(crate) fn series(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// Takes the page's whole width.
    pub(crate) fn wide(self) -> Self {
        Self { wide: true, ..self }
    }

    /// The plot as an SVG image.
    pub(crate) fn svg(&self) -> Result<String> {
        let (width, height) = if self.wide { (WIDE, 260.0) } else { (452.0, 210.0) };
        let widest =
            self.scales().1.ticks.iter().map(|t| canvas::text_width(&t.1)).fold(0.0, f64::max);
        let left = (widest + 16.0).max(RIGHT);
        let frame = Frame { left, right: width - RIGHT, top: 30.0, bottom: 30.0 + height };
        let size = (width, frame.bottom + self.room_below(&frame));
        canvas::svg(&self.title, size, |canvas| self.draw(canvas, &frame))
    }

    /// The height that the x axis and the legend take below `frame`.
    pub(super) fn room_below(&self, frame: &Frame) -> f64 {
        let last = self.legend(frame).last().map(|entry| entry.2.1 - frame.bottom);
        last.map_or(BELOW, |y| y + LEGEND_LINE / 2.0)
    }

    pub(super) fn draw(&self, canvas: &Canvas<'_>, frame: &Frame) -> Result<()> {
        let (x, y) = self.scales();
        self.draw_axes(canvas, frame, &x, &y)?;
        let place = |(a, b): Point| frame.at(x.place(a), y.place(b));
        for (index, series) in self.series.iter().enumerate() {
            let band = series.band.iter().filter(|b| self.x.can_show(b.0) && b.1 <= b.2);
            let (lows, highs) = (band.clone().map(|b| (b.0, b.1)), band.map(|b| (b.0, b.2)));
            let outline: Vec<Point> = lows.chain(highs.rev()).map(place).collect();
            if !outline.is_empty() {
                canvas.polygon(&outline, self.colour(index).mix(0.14))?;
            }
        }
        // The first series is the main one, so it goes on top.
        for (index, series) in self.series.iter().enumerate().rev() {
            let path: Vec<Point> = self.shown(series).map(place).collect();
            series.stroke(canvas, &path, self.colour(index))?;
            let few = if series.stroke == Stroke::Solid { 16 } else { 1 };
            if series.stroke == Stroke::Dots || path.len() <= few {
                path.iter().try_for_each(|&point| canvas.dot(point, self.colour(index)))?;
            }
        }
        for (index, name, (x, y)) in self.legend(frame) {
            let series = &self.series[index];
            series.stroke(canvas, &[(x, y), (x + 16.0, y)], self.colour(index))?;
            if series.stroke == Stroke::Dots {
                canvas.dot((x + 8.0, y), self.colour(index))?;
            }
            canvas.text(&name, (x + 22.0, y), HPos::Left, INK)?;
        }
        Ok(())
    }

    fn draw_axes(&self, canvas: &Canvas<'_>, frame: &Frame, x: &Scale, y: &Scale) -> Result<()> {
        for (place, text) in &y.ticks {
            let (start, end) = (frame.at(0.0, *place), frame.at(1.0, *place));
            canvas.line(&[start, end], GRID, 1.0)?;
            canvas.text(text, (start.0 - 7.0, start.1), HPos::Right, MUTED)?;
        }
        let mut free_from = f64::MIN;
        for (place, text) in &x.ticks {
            let (foot, half) = (frame.at(*place, 0.0), canvas::text_width(text) / 2.0);
            canvas.line(&[foot, (foot.0, foot.1 + 4.0)], MUTED, 1.0)?;
            if foot.0 - half >= free_from {
                canvas.text(text, (foot.0, foot.1 + 15.0), HPos::Center, MUTED)?;
                free_from = foot.0 + half + 4.0;
            }
        }
        canvas.line(&[frame.at(0.0, 0.0), frame.at(1.0, 0.0)], MUTED, 1.0)?;
        let middle = (frame.at(0.5, 0.0).0, frame.bottom + 33.0);
        let [x_label, y_label] =
            [&self.x, &self.y].map(|axis| canvas::shortened(&axis.label, frame.right - frame.left));
        canvas.text(&x_label, middle, HPos::Center, MUTED)?;
        canvas.text(&y_label, (frame.left, frame.top - 16.0), HPos::Left, MUTED)
    }

    fn scales(&self) -> (Scale, Scale) {
        let points = || self.series.iter().flat_map(|series| self.shown(series));
        let bands = || self.series.iter().flat_map(|series| &series.band);
        // An interval's lower end can be as good as zero, which would flatten a logarithmic axis.
        let lows = bands().map(|band| band.1).filter(|&low| low < 0.0);
        let ys = points().map(|point| point.1).chain(bands().map(|band| band.2)).chain(lows);
        let xs = points().map(|point| point.0).chain(bands().map(|band| band.0));
        (self.x.fit(xs, false), self.y.fit(ys, true))
    }

    fn shown<'a>(&'a self, series: &'a Series) -> impl Iterator<Item = Point> + 'a {
        series.points.iter().copied().filter(|&(x, y)| self.x.can_show(x) && self.y.can_show(y))
    }

    fn colour(&self, index: usize) -> RGBColor {
        canvas::colour(self.series[index].colour.unwrap_or(index))
    }

    /// Each named series' index, text and place, flowing from line to line.
    fn legend(&self, frame: &Frame) -> Vec<(usize, String, Point)> {
        let (mut x, mut y) = (frame.left, frame.bottom + BELOW + LEGEND_LINE / 2.0 + 2.0);
        let mut entries = Vec::new();
        for (index, series) in self.series.iter().enumerate().filter(|s| !s.1.name.is_empty()) {
            let name = canvas::shortened(&series.name, frame.right - frame.left - 22.0);
            let width = 22.0 + canvas::text_width(&name);
            if x > frame.left && x + width > frame.right + RIGHT {
                (x, y) = (frame.left, y + LEGEND_LINE);
            }
            entries.push((index, name, (x, y)));
            x += width + 14.0;
        }
        entries
    }
}
