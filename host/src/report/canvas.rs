//! The SVG image that a chart is drawn on, with its colours and its lettering.

use plotters::{
    coord::Shift,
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

/// One pixel. Plotters takes whole coordinates, so lines are smooth only if a pixel is several.
pub(super) const PX: i32 = 8;

/// The height of all lettering.
const TEXT: f64 = 12.0 * PX as f64;

/// The lettering of a line whose middle is level with its position, and whose `side` is there.
pub(super) fn font(colour: RGBColor, side: HPos) -> TextStyle<'static> {
    // Plotters divides a font's size by 1.24.
    let font = ("system-ui, sans-serif", TEXT * 1.24).into_font();
    font.color(&colour).pos(Pos::new(side, VPos::Center))
}

/// A generous width for `text`, since the reader's font is not known.
pub(super) fn text_width(text: &str) -> i32 {
    text.chars().map(character_width).sum::<f64>() as i32
}

fn character_width(character: char) -> f64 {
    TEXT * match character {
        ' ' | ',' | '.' | ':' | 'f' | 'i' | 'j' | 'l' | 'r' | 't' => 0.42,
        'M' | 'W' | 'm' | 'w' | '%' | '@' | '\u{2000}'.. => 1.05,
        wide if wide.is_uppercase() || wide == '&' => 0.8,
        _ => 0.65,
    }
}

/// `text` on one line, cut to `width`.
pub(super) fn shortened(text: &str, width: i32) -> String {
    let line = printable(text);
    if text_width(&line) <= width {
        return line.into_owned();
    }
    let mut room = f64::from(width) - character_width('…');
    let fits = |&character: &char| {
        room -= character_width(character);
        room >= 0.0
    };
    line.chars().take_while(fits).chain(['…']).collect()
}

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// An SVG on a white ground, titled for those who cannot see it.
pub(super) fn svg(
    title: &str,
    (width, height): (i32, i32),
    draw: impl FnOnce(&Area<'_>) -> Drawn,
) -> Result<String> {
    let mut drawn = String::new();
    {
        let area =
            SVGBackend::with_string(&mut drawn, (width as u32, height as u32)).into_drawing_area();
        area.fill(&WHITE)
            .and_then(|()| draw(&area))
            .and_then(|()| area.present())
            .map_err(Error::input)?;
    }
    // The opening tag is replaced, to give the size in pixels and to round the lines' joints.
    let body = drawn.split_once('>').map_or("", |(_, body)| body);
    let title = shortened(title, 2000 * PX).replace('&', "&amp;").replace('<', "&lt;");
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{}\" height=\"{}\" \
         viewBox=\"0 0 {width} {height}\" stroke-linejoin=\"round\"><title>{title}</title>{body}",
        width / PX,
        height / PX
    ))
}
