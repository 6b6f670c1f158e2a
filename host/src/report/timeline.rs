//! The chart of a run: lanes of classes, questions and mistakes, above their running totals.

use std::cmp::Reverse;

use plotters::style::{Color, RGBColor, text_anchor::HPos};

use super::{
    Axis, Plot, Series,
    canvas::{self, Canvas, GRID, INK, MUTED, Point},
    plot::{Frame, RIGHT, WIDE},
    run::name,
};
use crate::{
    Result,
    outcome::{Recorder, Tally, recorder::Stretch},
    text::percent,
};

/// The most lanes for classes. If there are more classes, the rarest share the last lane.
const CLASS_LANES: usize = 12;
const WIDEST_NAME: f64 = 190.0;
const TOTALS_HEIGHT: f64 = 150.0;

/// Places in the palette. The classes take the colours that these leave.
const ASKED: usize = 0;
const WRONG: usize = 1;
const BUDGET: usize = 6;
const CLASS_COLOURS: [usize; 7] = [2, 4, 7, 5, 3, 8, 9];

struct Lane {
    name: String,
    colour: RGBColor,
    /// The room above it, and its own height.
    gap: f64,
    height: f64,
    /// How many samples of each stretch belong to it.
    samples: Vec<u64>,
}

impl Recorder {
    /// The run as an SVG image that stands alone. `classes` has each class's name.
    pub(crate) fn chart(&self, classes: &[String]) -> Result<String> {
        let mut lanes = self.class_lanes(classes);
        lanes.push(self.event_lane("asked", ASKED, |counts| counts.questions()));
        if self.knows_truth() {
            lanes.push(self.event_lane("wrong", WRONG, |counts| counts.wrong));
        } else if !self.guesses.is_empty() {
            lanes.push(self.event_lane("caught", WRONG, |counts| counts.caught));
        }
        let left =
            lanes.iter().map(|lane| canvas::text_width(&lane.name)).fold(64.0, f64::max) + 14.0;
        let top = 6.0 + lanes.iter().map(|lane| lane.gap + lane.height).sum::<f64>() + 44.0;
        let frame = Frame { left, right: WIDE - RIGHT, top, bottom: top + TOTALS_HEIGHT };
        let totals = self.totals();
        canvas::svg(&self.outcome(), (WIDE, frame.bottom + totals.room_below(&frame)), |canvas| {
            let mut bottom = 6.0;
            for lane in &lanes {
                bottom += lane.gap + lane.height;
                self.draw_lane(
                    canvas,
                    lane,
                    &Frame { top: bottom - lane.height, bottom, ..frame },
                )?;
            }
            totals.draw(canvas, &frame)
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
                gap: 3.0,
                height: 14.0,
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

    fn event_lane(&self, name: &str, colour: usize, events: fn(&Tally) -> u64) -> Lane {
        let samples = self.stretches.iter().map(|stretch| events(&stretch.counts)).collect();
        Lane {
            name: name.to_owned(),
            colour: canvas::colour(colour),
            gap: 10.0,
            height: 34.0,
            samples,
        }
    }

    fn draw_lane(&self, canvas: &Canvas<'_>, lane: &Lane, frame: &Frame) -> Result<()> {
        canvas.rectangle(frame.at(0.0, 1.0), frame.at(1.0, 0.0), GRID.mix(0.5))?;
        canvas.text(&lane.name, (frame.left - 7.0, frame.at(0.0, 0.5).1), HPos::Right, INK)?;
        let mut outline: Vec<Point> = vec![frame.at(0.0, 0.0)];
        let (mut start, mut level) = (0, 0.0);
        for (stretch, &samples) in self.stretches.iter().zip(&lane.samples) {
            // In whole pixels, rounded up so that a single sample shows.
            let share = samples as f64 / stretch.counts.samples as f64;
            let next = (share * lane.height).ceil() / lane.height;
            if next != level {
                let x = start as f64 / self.total.samples as f64;
                outline.extend([frame.at(x, level), frame.at(x, next)]);
            }
            (start, level) = (start + stretch.counts.samples, next);
        }
        outline.extend([frame.at(1.0, level), frame.at(1.0, 0.0)]);
        canvas.polygon(&outline, lane.colour.to_rgba())
    }

    fn totals(&self) -> Plot {
        let running = |name: &str, value: &dyn Fn(&Tally) -> f64| {
            let points = self.stretches.iter().scan(Tally::default(), |so_far, stretch| {
                so_far.add(stretch.counts);
                Some((so_far.samples as f64, value(so_far)))
            });
            Series::new(name, [(0.0, 0.0)].into_iter().chain(points))
        };
        let plot = |y: &str| Plot::new("", Axis::linear("sample").whole(), Axis::linear(y).whole());
        let epsilon = self.epsilon.get();
        if self.knows_truth() {
            let budget = format!("budget: {} of the labels", percent(epsilon));
            return plot("wrong labels so far")
                .series(running("wrong labels", &|c| c.wrong as f64).colour(WRONG))
                .series(
                    running(&budget, &|c| epsilon * c.promised() as f64).colour(BUDGET).dashed(),
                );
        }
        let asked = running("asked", &|c| c.questions() as f64).colour(ASKED);
        let plot = plot("questions so far").series(asked);
        if self.guesses.is_empty() {
            return plot;
        }
        plot.series(
            running("caught: the answer differed from the guess", &|c| c.caught as f64)
                .colour(WRONG),
        )
    }
}
