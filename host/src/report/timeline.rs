//! The chart of a run: lanes of classes, questions and mistakes, above their running totals.

use std::cmp::Reverse;

use plotters::{prelude::*, style::text_anchor::HPos};

use super::{
    Axis, Plot, Series,
    canvas::{self, Area, Drawn, GRID, INK, MUTED, PX},
    plot::{RIGHT, WIDE},
    run::name,
};
use crate::{
    Result,
    outcome::{Recorder, Totals, recorder::Stretch},
    text::percent,
};

/// The most lanes for classes. If there are more classes, the rarest share the last lane.
const CLASS_LANES: usize = 12;
const WIDEST_NAME: i32 = 190 * PX;
const TOTALS_HEIGHT: i32 = 150 * PX;

/// Places in the palette. The classes take the colours that these leave.
const ASKED: usize = 0;
const WRONG: usize = 1;
const ALLOWANCE: usize = 6;
const CLASS_COLOURS: [usize; 7] = [2, 4, 7, 5, 3, 8, 9];

struct Lane {
    name: String,
    colour: RGBColor,
    /// The room above it, and its own height, in pixels.
    gap: i32,
    height: i32,
    /// How many samples of each stretch belong to it.
    samples: Vec<u64>,
}

impl Recorder {
    /// The run as an SVG image that stands alone. `classes` has each class's name.
    pub(crate) fn chart(&self, classes: &[String]) -> Result<String> {
        let mut lanes = self.class_lanes(classes);
        lanes.push(self.event_lane("asked", ASKED, |counts| counts.questions()));
        if self.total.joined > 0 {
            lanes.push(self.event_lane("joined", ASKED, |counts| counts.joined));
        }
        if self.total.unlabeled > 0 {
            lanes.push(self.event_lane("unlabeled", ALLOWANCE, Totals::without_label));
        }
        if self.knows_truth() {
            lanes.push(self.event_lane("wrong", WRONG, |counts| counts.wrong));
        } else if !self.guesses.is_empty() {
            lanes.push(self.event_lane("caught", WRONG, |counts| counts.caught));
        }
        let widest =
            lanes.iter().map(|lane| canvas::text_width(&lane.name)).fold(64 * PX, i32::max);
        let (left, totals) = (widest + 14 * PX, self.totals());
        let top = (20 + lanes.iter().map(|lane| lane.gap + lane.height).sum::<i32>()) * PX;
        let size = (WIDE, top + TOTALS_HEIGHT + totals.room_around(left, WIDE));
        canvas::svg(&self.outcome(), size, |area| {
            let mut rest = area.margin(6 * PX, 0, 0, RIGHT);
            for lane in &lanes {
                let (strip, below) = rest.split_vertically((lane.gap + lane.height) * PX);
                self.draw_lane(lane, &strip.margin(lane.gap * PX, 0, 0, 0), left)?;
                rest = below;
            }
            totals.draw(&area.margin(top, 0, 0, 0), left)
        })
    }

    fn class_lanes(&self, names: &[String]) -> Vec<Lane> {
        let mut classes: Vec<u8> = self.classes.keys().copied().collect();
        let mut rare = Vec::new();
        if classes.len() > CLASS_LANES {
            classes.sort_by_key(|class| Reverse(self.classes[class].samples));
            rare = classes.split_off(CLASS_LANES - 1);
            classes.sort_unstable();
        }
        let lane = |name: String, colour: RGBColor, members: &[u8]| {
            let held = |s: &Stretch| members.iter().filter_map(|class| s.classes.get(class)).sum();
            let samples = self.stretches.iter().map(held).collect();
            Lane {
                name: canvas::shortened(&name, WIDEST_NAME),
                colour,
                gap: 3,
                height: 14,
                samples,
            }
        };
        let colours = CLASS_COLOURS.into_iter().cycle().map(canvas::colour);
        let own =
            classes.iter().zip(colours).map(|(&c, colour)| lane(name(names, c), colour, &[c]));
        let shared =
            (!rare.is_empty()).then(|| lane(format!("{} others", rare.len()), MUTED, &rare));
        own.chain(shared).collect()
    }

    fn event_lane(&self, name: &str, colour: usize, events: fn(&Totals) -> u64) -> Lane {
        let samples = self.stretches.iter().map(|stretch| events(&stretch.counts)).collect();
        Lane { name: name.to_owned(), colour: canvas::colour(colour), gap: 10, height: 34, samples }
    }

    fn draw_lane(&self, lane: &Lane, area: &Area<'_>, left: i32) -> Drawn {
        let middle = (left - 8 * PX, lane.height * PX / 2);
        area.draw_text(&lane.name, &canvas::font(INK, HPos::Right), middle)?;
        let (samples, height) = (self.total.samples, lane.height as u64);
        let chart =
            ChartBuilder::on(area).margin_left(left).build_cartesian_2d(0..samples, 0..height)?;
        chart.plotting_area().fill(&GRID.mix(0.5))?;
        let (mut outline, mut start, mut level) = (vec![(0, 0)], 0, 0);
        for (stretch, held) in self.stretches.iter().zip(&lane.samples) {
            // In whole pixels, rounded up so that a single sample shows.
            let next = (held * height).div_ceil(stretch.counts.samples);
            if next != level {
                outline.extend([(start, level), (start, next)]);
            }
            (start, level) = (start + stretch.counts.samples, next);
        }
        outline.extend([(samples, level), (samples, 0)]);
        chart.plotting_area().draw(&Polygon::new(outline, lane.colour))
    }

    fn totals(&self) -> Plot {
        let running = |name: &str, value: &dyn Fn(&Totals, &Stretch) -> f64| {
            let points = self.stretches.iter().scan(Totals::default(), |so_far, stretch| {
                so_far.add(stretch.counts);
                Some((so_far.samples as f64, value(so_far, stretch)))
            });
            Series::new(name, [(0.0, 0.0)].into_iter().chain(points))
        };
        let plot = |y: &str| Plot::new("", Axis::linear("sample").whole(), Axis::linear(y).whole());
        let epsilon = self.allowance.epsilon.get();
        if self.knows_truth() {
            let horizon = if self.has_horizon() { " or of the horizon" } else { "" };
            let allowance = format!("allowance: {} of the labels{horizon}", percent(epsilon));
            return plot("wrong labels so far")
                .series(running("wrong labels", &|c, _| c.wrong as f64).colour(WRONG))
                .series(
                    running(&allowance, &|_, at| epsilon * at.allowance_base as f64)
                        .colour(ALLOWANCE)
                        .dashed(),
                );
        }
        let asked = running("asked", &|c, _| c.questions() as f64).colour(ASKED);
        let plot = plot("questions so far").series(asked);
        if self.guesses.is_empty() {
            return plot;
        }
        plot.series(
            running("caught: the answer differed from the guess", &|c, _| c.caught as f64)
                .colour(WRONG),
        )
    }
}
