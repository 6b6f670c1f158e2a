//! Drawing in SVG, in the pixels of a chart at its natural size.

use plotters::{
    coord::Shift,
    element::DashedPathElement,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use crate::{Error, Result, text::printable};

pub(super) const INK: RGBColor = RGBColor(0x1c, 0x24, 0x30);
pub(super) const MUTED: RGBColor = RGBColor(0x5a, 0x65, 0x73);
pub(super) const GRID: RGBColor = RGBColor(0xe4, 0xe8, 0xee);

/// Okabe and Ito's colours, which stay apart for colour-blind readers, and three more.
const PALETTE: [RGBColor; 10] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x5a, 0x65, 0x73),
    RGBColor(0x6a, 0x3d, 0x9a),
    RGBColor(0x8c, 0x56, 0x2b),
    RGBColor(0x99, 0x99, 0x33),
];

pub(super) fn colour(index: usize) -> RGBColor {
    PALETTE[index % PALETTE.len()]
}

/// Plotters takes whole coordinates, so lines are smooth only if a pixel is several units.
const UNITS: f64 = 8.0;

/// The height of all lettering.
const TEXT: f64 = 12.0;

/// A generous width for `text`, since the reader's font is not known.
pub(super) fn text_width(text: &str) -> f64 {
    text.chars().map(character_width).sum()
}

fn character_width(character: char) -> f64 {
    TEXT * match character {
        ' ' | ',' | '.' | ':' | 'f' | 'i' | 'j' | 'l' | 'r' | 't' => 0.42,
        'M' | 'W' | 'm' | 'w' | '%' | '@' | '\u{2000}'.. => 1.05,
        wide if wide.is_uppercase() || wide == '&' => 0.8,
        _ => 0.65,
    }
}

/// `text` on one line, cut to `width` pixels.
pub(super) fn shortened(text: &str, width: f64) -> String {
    let line = printable(text);
    if text_width(&line) <= width {
        return line.into_owned();
    }
    let mut room = width - character_width('…');
    let fits = |&character: &char| {
        room -= character_width(character);
        room >= 0.0
    };
    line.chars().take_while(fits).chain(['…']).collect()
}

pub(super) type Point = (f64, f64);

pub(super) struct Canvas<'a>(DrawingArea<SVGBackend<'a>, Shift>);

/// An SVG of `size` pixels on a white ground, titled for those who cannot see it.
pub(super) fn svg(
    title: &str,
    size: Point,
    paint: impl FnOnce(&Canvas<'_>) -> Result<()>,
) -> Result<String> {
    let (width, height) = units(size);
    let mut drawn = String::new();
    {
        let backend = SVGBackend::with_string(&mut drawn, (width as u32, height as u32));
        let canvas = Canvas(backend.into_drawing_area());
        canvas.rectangle((0.0, 0.0), size, WHITE.to_rgba())?;
        paint(&canvas)?;
        canvas.0.present().map_err(Error::input)?;
    }
    // The opening tag is replaced, to give the size in pixels and to round the lines' joints.
    let body = drawn.split_once('>').map_or("", |(_, body)| body);
    let title = shortened(title, 2000.0).replace('&', "&amp;").replace('<', "&lt;");
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{:.0}\" height=\"{:.0}\" \
         viewBox=\"0 0 {width} {height}\" stroke-linejoin=\"round\"><title>{title}</title>{body}",
        size.0, size.1
    ))
}

fn units((x, y): Point) -> (i32, i32) {
    ((x * UNITS).round() as i32, (y * UNITS).round() as i32)
}

impl Canvas<'_> {
    pub(super) fn line(&self, points: &[Point], colour: RGBColor, width: f64) -> Result<()> {
        let path: Vec<_> = points.iter().copied().map(units).collect();
        let style = colour.stroke_width((width * UNITS) as u32);
        self.0.draw(&PathElement::new(path, style)).map_err(Error::input)
    }

    pub(super) fn dashes(&self, points: &[Point], colour: RGBColor, width: f64) -> Result<()> {
        let path: Vec<_> = points.iter().copied().map(units).collect();
        let style = colour.stroke_width((width * UNITS) as u32);
        let (dash, gap) = units((6.0, 4.0));
        self.0.draw(&DashedPathElement::new(path, dash, gap, style)).map_err(Error::input)
    }

    pub(super) fn polygon(&self, points: &[Point], colour: RGBAColor) -> Result<()> {
        let path: Vec<_> = points.iter().copied().map(units).collect();
        self.0.draw(&Polygon::new(path, colour.filled())).map_err(Error::input)
    }

    pub(super) fn rectangle(&self, from: Point, to: Point, colour: RGBAColor) -> Result<()> {
        let corners = [units(from), units(to)];
        self.0.draw(&Rectangle::new(corners, colour.filled())).map_err(Error::input)
    }

    pub(super) fn dot(&self, centre: Point, colour: RGBColor) -> Result<()> {
        let radius = (3.0 * UNITS) as i32;
        self.0.draw(&Circle::new(units(centre), radius, colour.filled())).map_err(Error::input)
    }

    /// Writes a line whose middle is level with `at`, and whose `side` is there.
    pub(super) fn text(&self, text: &str, at: Point, side: HPos, colour: RGBColor) -> Result<()> {
        // Plotters divides a font's size by 1.24.
        let font = ("system-ui, sans-serif", TEXT * UNITS * 1.24).into_font();
        let style = font.color(&colour).pos(Pos::new(side, VPos::Center));
        self.0.draw_text(text, &style, units(at)).map_err(Error::input)
    }
}
