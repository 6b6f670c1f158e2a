//! The flags that say what a board does around its labeler.

use askless::{Result, board::Device, profile::Profile};
use askless_core::wire::{Oracle, Setup, Source};

use crate::terminal;

/// A quarter of an hour: see the write rate in `docs/firmware.md`.
const SAVE_SECONDS: u32 = 900;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "What the board does")]
pub(super) struct SetupArgs {
    /// Read the board's sensor every MS milliseconds [default: samples come from the host]
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u32).range(1..))]
    pub(super) sensor: Option<u32>,
    /// Ask with the LED and the buttons, and wait so many seconds [default: ask the host]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..=86_400))]
    pub(super) buttons: Option<u32>,
    /// Save to flash at most this often [default: 900, on a board with flash]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    save_every: Option<u32>,
    /// Keep the labeler in RAM only, and leave the flash as it is
    #[arg(long, conflicts_with = "save_every")]
    no_save: bool,
    /// Seed the labeler's coin [default: a fresh seed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl SetupArgs {
    pub(super) fn configure(&self, device: &mut Device, profile: &Profile) -> Result<Setup> {
        let mut setup = Setup::TETHERED;
        if let Some(period_millis) = self.sensor {
            setup.source = Source::Sensor { period_millis };
        }
        if let Some(seconds) = self.buttons {
            setup.oracle = Oracle::Buttons { timeout_millis: seconds * 1000 };
        }
        let can_save = device.abilities().flash && !self.no_save;
        setup.save_seconds = self.save_every.or(can_save.then_some(SAVE_SECONDS));
        device.configure(&profile.core()?, setup, self.seed)?;
        if self.save_every.is_some_and(|seconds| seconds < SAVE_SECONDS / 10) {
            terminal::warn("saves this frequent can wear the flash out within months");
        }
        Ok(setup)
    }
}
