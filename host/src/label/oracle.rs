//! Whoever answers the questions.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Neighbour, Progress, readings::Readings};
use crate::{
    Result,
    samples::{Sample, Samples},
};

/// A person or a program that can say what class a row is.
pub trait Oracle {
    /// Puts one question, and waits for the reply.
    fn ask(&mut self, question: &Question) -> Result<Reply>;

    /// Hears how far the run is, now and then between questions.
    fn hear(&mut self, _progress: &Progress) {}

    /// After the last question, however the run ends. An error may make earlier replies suspect.
    #[doc(hidden)]
    fn dismiss(&mut self) -> Result<()> {
        Ok(())
    }
}

/// What the oracle is asked. The labeler's guess is not part of it, since that would bias the audit.
#[non_exhaustive]
pub struct Question<'a> {
    /// The row in question.
    pub row: &'a RowFields,
    /// The classes known so far. New ones come at the end.
    pub classes: &'a [String],
    /// How far the run is.
    pub progress: Progress,
    /// Whether [`Reply::Back`] is possible.
    pub can_go_back: bool,
    /// The reply that this question had, if it has just been taken back.
    pub withdrawn: Option<Reply>,
    /// What there is to add if the row is a reading that a board has just taken.
    #[doc(hidden)]
    pub live: Option<Live<'a>>,
    /// The class of the latest answer that gave one.
    #[doc(hidden)]
    pub last_answer: Option<&'a str>,
}

impl<'a> Question<'a> {
    /// One that comes after no other.
    pub(crate) fn new(row: &'a RowFields, classes: &'a [String], progress: Progress) -> Self {
        let (withdrawn, live, last_answer) = (None, None, None);
        Self { row, classes, progress, can_go_back: false, withdrawn, live, last_answer }
    }
}

/// The circumstances of a question about a sensor.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Live<'a> {
    /// The latest readings, that in question among them.
    pub near: &'a [Neighbour],
    /// Whether the answer is also for every sample until it is given.
    pub joins: bool,
}

/// What the oracle says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reply {
    /// The row is of this class, which may be new.
    Label(String),
    /// No answer. The row stays unlabeled.
    Skip,
    /// Takes back the reply before, whose question then comes again.
    Back,
    /// Stops the run, to resume it later.
    Quit,
}

/// A row as a program gets it, which is this in JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RowFields {
    /// The row's number; the first row of data is 1.
    #[serde(rename = "row")]
    pub number: u64,
    /// Each column's cell: a number for a feature, and otherwise a string.
    pub fields: Map<String, Value>,
    /// The features of the window whose label the row has, if there is a window.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub window: Map<String, Value>,
    /// Each feature column's values in that window, the oldest first, if the
    /// [plan](super::Plan::sends_readings) says to send them.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub readings: Map<String, Value>,
    /// When the row was recorded.
    #[doc(hidden)]
    #[serde(skip)]
    pub moment: Moment,
}

/// What a log tells of a row's time.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Moment {
    /// The seconds since the first row of its file, if there is a clock.
    pub seconds: Option<f64>,
    /// The clock's cell.
    pub text: Option<String>,
    /// The rows since its file or its task began.
    pub rows_before: u64,
}

/// What it takes to name the parts of a sample.
pub(crate) struct Legend {
    /// Each column, and its place among the features.
    columns: Vec<(String, Option<usize>)>,
    window: Vec<String>,
}

impl Legend {
    pub(crate) fn of(samples: &Samples) -> Self {
        let reader = samples.reader();
        let place = |name| reader.features().iter().position(|feature| feature == name);
        Self {
            columns: reader.columns().iter().map(|name| (name.clone(), place(name))).collect(),
            window: samples.window().map_or(vec![], |_| samples.feature_names().to_vec()),
        }
    }

    pub(crate) fn describe(&self, sample: &Sample, seen: &Readings) -> RowFields {
        let values = sample.row.values().unwrap_or_default();
        let fields = self.columns.iter().zip(sample.row.cells()).map(|((name, place), cell)| {
            // The cell has all of the digits; the value is there even if the cell is missing.
            let written = || cell.parse().ok().map(Value::Number);
            let value = place.map(|place| written().unwrap_or_else(|| number(values[place])));
            (name.clone(), value.unwrap_or_else(|| cell.into()))
        });
        let window = self.window.iter().cloned().zip(sample.features.iter().copied().map(number));
        RowFields {
            number: sample.row.number(),
            fields: fields.collect(),
            window: window.collect(),
            readings: Map::new(),
            moment: Moment {
                seconds: sample.row.seconds(),
                text: sample.row.time_text().map(String::from),
                rows_before: sample.row.number().saturating_sub(seen.stretch_start()),
            },
        }
    }
}

/// By way of text, or 0.1 would become 0.10000000149011612.
pub(crate) fn number(value: f32) -> Value {
    value.to_string().parse().map_or(Value::Null, Value::Number)
}
