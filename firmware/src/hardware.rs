//! All of a board but its line to the host.

use askless_core::wire::{Abilities, KnownSettings, LoadError, Reply, Request};

use crate::{
    board::{Board, Sensor, Serial, System},
    link::LONGEST_BODY,
    panel::Controls,
    store::RecordStore,
};

/// The most axes of a sensor: a reading must fit a reply.
const MOST_AXES: u8 = 32;

pub(crate) struct Hardware<'a> {
    pub(crate) name: &'static str,
    pub(crate) abilities: Abilities,
    pub(crate) system: &'a mut dyn System,
    pub(crate) stopwatch: fn() -> u32,
    pub(crate) store: Option<RecordStore<'a>>,
    pub(crate) sensor: Option<&'a mut dyn Sensor>,
    pub(crate) controls: Option<&'a mut dyn Controls>,
    /// Why the save in flash did not start, until another save supersedes it.
    pub(crate) load_error: Option<LoadError<'static>>,
}

impl<'a> Hardware<'a> {
    /// Splits a board that has `memory` bytes for a profile from its serial line.
    pub(crate) fn split(board: Board<'a>, memory: usize) -> (Self, &'a mut dyn Serial) {
        let Board { name, system, serial, stopwatch, flash, sensor, controls } = board;
        let abilities = Abilities {
            memory: memory as u32,
            longest_body: LONGEST_BODY as u16,
            sensor_axes: sensor
                .as_ref()
                .map(|sensor| sensor.axes())
                .filter(|&axes| axes <= MOST_AXES)
                .unwrap_or(0),
            buttons: controls.as_ref().map_or(0, |controls| controls.buttons()),
            flash: flash.is_some(),
            random: system.seed().is_some(),
        };
        let (store, load_error) = (flash.map(RecordStore::open), None);
        (Self { name, abilities, system, stopwatch, store, sensor, controls, load_error }, serial)
    }

    /// Replies to the requests that concern no labeler.
    pub(crate) fn describe(&self, request: Request<'_>) -> Option<Reply<'static>> {
        match request {
            Request::Hello => Some(Reply::Identity { name: self.name, abilities: self.abilities }),
            Request::Footprint => Some(Reply::Footprint(self.system.footprint())),
            Request::KnownSettings => Some(Reply::KnownSettings(KnownSettings::built_in())),
            Request::LoadError => Some(Reply::LoadError(self.load_error)),
            _ => None,
        }
    }
}
