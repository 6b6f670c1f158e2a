//! Line plots.

use plotters::{element::DashedPathElement, prelude::*, style::text_anchor::HPos};

use super::{
    axis::{Axis, Scale},
    canvas::{self, Area, Drawn, GRID, INK, MUTED, PX, font},
};
use crate::Result;

/// The width of a chart that fills a page.
pub(super) const WIDE: i32 = 940 * PX;
/// The room to the right of a chart, for half of the last tick's text.
pub(super) const RIGHT: i32 = 30 * PX;
/// The room above a chart, for the y axis's label.
const ABOVE: i32 = 30 * PX;
/// The room below a chart, for the ticks' texts and the x axis's label.
const BELOW: i32 = 42 * PX;
const LEGEND_LINE: i32 = 18 * PX;
/// The room before a name in the legend, for a piece of its line.
const LEGEND_KEY: i32 = 22 * PX;

type Point = (f64, f64);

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

    /// Draws `path` in this series' style, in a chart's coordinates or in the image's.
    fn draw<C: CoordTranslate<From: Copy>>(
        &self,
        area: &DrawingArea<SVGBackend<'_>, C>,
        path: Vec<C::From>,
        colour: RGBColor,
    ) -> Drawn {
        let width = |pixels: f64| colour.stroke_width((pixels * f64::from(PX)) as u32);
        match self.stroke {
            Stroke::Solid => area.draw(&PathElement::new(path, width(2.0))),
            Stroke::Dashed => area.draw(&DashedPathElement::new(path, 6 * PX, 4 * PX, width(1.5))),
            Stroke::Dots => path.iter().try_for_each(|&at| area.draw(&dot(at, colour))),
        }
    }
}

fn dot<C>(at: C, colour: RGBColor) -> Circle<C, i32> {
    Circle::new(at, 3 * PX, colour.filled())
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
        let (width, height) = if self.wide { (WIDE, 260 * PX) } else { (452 * PX, 210 * PX) };
        let widest = self.scales().1.texts().map(|text| canvas::text_width(&text)).max();
        let left = (widest.unwrap_or(0) + 16 * PX).max(RIGHT);
        let size = (width, height + self.room_around(left, width));
        canvas::svg(&self.title, size, |area| self.draw(area, left))
    }

    /// The height that the labels and the legend take, in an image of `width`.
    pub(super) fn room_around(&self, left: i32, width: i32) -> i32 {
        let legend = self.legend(left, width).last().map_or(0, |entry| entry.2.1 + LEGEND_LINE / 2);
        ABOVE + BELOW + legend
    }

    /// Fills `area`, with the y axis at `left`.
    pub(super) fn draw(&self, area: &Area<'_>, left: i32) -> Drawn {
        let (width, height) = (area.dim_in_pixel().0 as i32, area.dim_in_pixel().1 as i32);
        let legend_height = self.room_around(left, width) - ABOVE - BELOW;
        let (upper, legend) = area.split_vertically(height - legend_height);
        let ((x, y), inner) = (self.scales(), width - left - RIGHT);
        let [x_label, y_label] =
            [&self.x, &self.y].map(|axis| canvas::shortened(&axis.label, inner));
        let mut chart = ChartBuilder::on(&upper)
            .margin_top(ABOVE)
            .margin_right(RIGHT)
            .x_label_area_size(BELOW)
            .y_label_area_size(left)
            .build_cartesian_2d(x.without_overlaps(inner), y)?;
        // A mesh has one style for both axes, and only the x axis is to have a line.
        for (is_x, line) in [(false, TRANSPARENT), (true, MUTED.into())] {
            let mut mesh = chart.configure_mesh();
            mesh.label_style(font(MUTED, HPos::Left))
                .axis_style(line.stroke_width(PX as u32))
                .bold_line_style(GRID.stroke_width(PX as u32))
                .set_all_tick_mark_size(4 * PX);
            if is_x {
                mesh.disable_mesh().disable_y_axis().x_desc(&x_label).draw()?;
            } else {
                mesh.disable_x_mesh().disable_x_axis().draw()?;
            }
        }
        area.draw_text(&y_label, &font(MUTED, HPos::Left), (left, ABOVE - 16 * PX))?;
        self.draw_series(chart.plotting_area())?;
        for (index, name, (x, y)) in self.legend(left, width) {
            let series = &self.series[index];
            let key: &[i32] = if series.stroke == Stroke::Dots { &[8] } else { &[0, 16] };
            series.draw(
                &legend,
                key.iter().map(|dx| (x + dx * PX, y)).collect(),
                self.colour(index),
            )?;
            legend.draw_text(&name, &font(INK, HPos::Left), (x + LEGEND_KEY, y))?;
        }
        Ok(())
    }

    fn draw_series(&self, area: &DrawingArea<SVGBackend<'_>, Cartesian2d<Scale, Scale>>) -> Drawn {
        for (index, series) in self.series.iter().enumerate() {
            let band = series.band.iter().filter(|b| self.x.can_show(b.0) && b.1 <= b.2);
            let (lows, highs) = (band.clone().map(|b| (b.0, b.1)), band.map(|b| (b.0, b.2)));
            let outline: Vec<Point> = lows.chain(highs.rev()).collect();
            if !outline.is_empty() {
                area.draw(&Polygon::new(outline, self.colour(index).mix(0.14)))?;
            }
        }
        // The first series is the main one, so it goes on top.
        for (index, series) in self.series.iter().enumerate().rev() {
            let path: Vec<Point> = self.shown(series).collect();
            series.draw(area, path.clone(), self.colour(index))?;
            if path.len() <= if series.stroke == Stroke::Solid { 16 } else { 1 } {
                path.iter().try_for_each(|&at| area.draw(&dot(at, self.colour(index))))?;
            }
        }
        Ok(())
    }

    fn scales(&self) -> (Scale<'_>, Scale<'_>) {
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

    /// Each named series' index, text and place, flowing from line to line. Plotters' own legend
    /// is a box within the chart, where it would hide data.
    fn legend(&self, left: i32, width: i32) -> Vec<(usize, String, (i32, i32))> {
        let (mut x, mut y) = (left, LEGEND_LINE / 2 + 4 * PX);
        let mut entries = Vec::new();
        for (index, series) in self.series.iter().enumerate().filter(|s| !s.1.name.is_empty()) {
            let name = canvas::shortened(&series.name, width - left - RIGHT - LEGEND_KEY);
            let length = LEGEND_KEY + canvas::text_width(&name);
            if x > left && x + length > width {
                (x, y) = (left, y + LEGEND_LINE);
            }
            entries.push((index, name, (x, y)));
            x += length + 14 * PX;
        }
        entries
    }
}
