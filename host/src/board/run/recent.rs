//! A sensor's latest readings, from which a question is described.

use std::{collections::VecDeque, iter};

use askless_core::pipeline::AnyWindow;
use serde_json::{Map, Value};

use crate::{
    Result,
    label::{Moment, Neighbour, Plan, RowFields, number},
    profile::Profile,
    samples::FeatureSet,
};

/// The readings that are kept for a person to look at, beyond two windows.
const FLANK: u32 = 24;

pub(in crate::board) struct Recent {
    profile: Profile,
    sends_readings: bool,
    /// The readings in a sample.
    length: u32,
    readings: VecDeque<(u32, Vec<f32>)>,
}

impl Recent {
    pub(in crate::board) fn new(plan: &Plan) -> Self {
        let (profile, sends_readings) = (plan.profile.clone(), plan.sends_readings);
        let length = profile.window.map_or(1, |window| window.length.into());
        Self { profile, sends_readings, length, readings: VecDeque::new() }
    }

    /// The name of each of a row's cells.
    pub(super) fn columns(&self) -> Vec<String> {
        [&["reading".to_owned()], &self.profile.features[..]].concat()
    }

    /// Takes the next reading, and gives its cells.
    pub(in crate::board) fn push(&mut self, index: u32, values: Vec<f32>) -> Vec<String> {
        let cells =
            iter::once(index.to_string()).chain(values.iter().map(f32::to_string)).collect();
        self.readings.push_back((index, values));
        let kept = 2 * self.length + FLANK;
        while self.readings.pop_front_if(|it| index.wrapping_sub(it.0) > kept).is_some() {}
        cells
    }

    /// The sample that the latest reading has completed, and the readings around it, whose cells
    /// are their values.
    pub(in crate::board) fn describe(&self) -> Result<(RowFields, Vec<Neighbour>)> {
        let Profile { window, label_at, ref features, .. } = self.profile;
        let lag = u32::from(label_at.lag(window));
        let (index, values) = self.last(lag + 1).next().expect("a reading has come");
        let values = iter::once(index.to_string().into()).chain(values.iter().copied().map(number));
        let column = |(axis, name): (usize, &String)| {
            let values = self.last(self.length).filter_map(|it| it.1.get(axis).copied());
            (name.clone(), values.map(number).collect())
        };
        let row = RowFields {
            number: u64::from(*index),
            fields: self.columns().into_iter().zip(values).collect(),
            window: self.window()?,
            readings: features
                .iter()
                .enumerate()
                .filter(|_| self.sends_readings)
                .map(column)
                .collect(),
            moment: Moment { rows_before: u64::from(*index), ..Moment::default() },
        };
        let near = self.readings.iter().map(|(index, values)| Neighbour {
            number: u64::from(*index),
            cells: values.iter().map(f32::to_string).collect(),
            values: Some(values.clone()),
        });
        Ok((row, near.collect()))
    }

    /// Those of the board's last `count` readings that were heard.
    fn last(&self, count: u32) -> impl Iterator<Item = &(u32, Vec<f32>)> {
        let latest = self.readings.back().map_or(0, |it| it.0);
        self.readings.iter().filter(move |it| latest.wrapping_sub(it.0) < count)
    }

    /// The features of the latest window, if all of its readings were heard.
    fn window(&self) -> Result<Map<String, Value>> {
        let Some(shape) = self.profile.window else { return Ok(Map::new()) };
        let core = self.profile.window_features.as_ref().map(FeatureSet::core);
        let axes = self.profile.features.len();
        let mut memory = vec![0; AnyWindow::words(shape, core, axes)];
        let mut window = AnyWindow::new(shape, core, axes, &mut memory)?;
        for (_, values) in self.last(self.length) {
            if let Some(features) = window.push(values)? {
                let features = features.iter().copied().map(number);
                return Ok(self.profile.feature_names().into_iter().zip(features).collect());
            }
        }
        Ok(Map::new())
    }
}
