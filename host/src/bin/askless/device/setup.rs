//! The flags that say what a board does around its labeler.

use std::path::Path;

use askless::{Error, Result, board::Device, output::printable, profile::Profile};
use askless_core::wire::{Oracle, Setup, Source};

use crate::{labeler::ModeArgs, terminal};

/// A quarter of an hour: see the write rate in `docs/firmware.md`.
const SAVE_SECONDS: u32 = 900;

const JOINS: &str = "a press labels all the samples since the LED lit, so press nothing if the \
    class has changed; --no-join turns this off";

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
    #[command(flatten)]
    modes: ModeArgs,
    /// Let no sample join a question, even with --buttons, which turns that on
    #[arg(long, conflicts_with = "join")]
    no_join: bool,
}

impl SetupArgs {
    /// Starts the `saved` profile under these flags. Only a class that they name first is added to
    /// it, and to its file at `path`: the board knows that class by its number alone.
    pub(super) fn configure(
        &self,
        device: &mut Device,
        saved: &mut Profile,
        path: &Path,
    ) -> Result<Setup> {
        let mut profile = saved.clone();
        self.modes.apply(&mut profile)?;
        profile.settings.join &= !self.no_join;
        profile.check_settings(false)?;
        let note = self.buttons.map(|_| self.suit_buttons(device, &mut profile)).transpose()?;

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
        note.flatten().into_iter().for_each(terminal::note);
        for (number, name) in profile.classes.iter().enumerate().skip(saved.classes.len()) {
            saved.add_class(name, path)?;
            terminal::note(format!("added {} to the profile, as class {number}", printable(name)));
        }
        if self.save_every.is_some_and(|seconds| seconds < SAVE_SECONDS / 10) {
            terminal::warn("saves this frequent can wear the flash out within months");
        }
        Ok(setup)
    }

    /// Turns `join` on if nothing stands against it, and gives what to tell the user.
    fn suit_buttons(&self, device: &mut Device, profile: &mut Profile) -> Result<Option<String>> {
        let buttons = device.abilities().buttons;
        // Such a class would never earn, and so would force every question.
        let unheard = profile.protected().find(|(_, it)| (1..=it.class.get()).contains(&buttons));
        if let Some((name, protection)) = unheard {
            let (name, number) = (printable(name), protection.class.get());
            return Err(Error::input(format!(
                "the protected class {name} is class {number}, and the board has only {buttons} \
                 buttons; put it earlier in the profile's `classes`"
            )));
        }
        if self.no_join {
            return Ok(None);
        }
        let mut joining = profile.core()?;
        joining.settings.join = true;
        let obstacle = match joining.settings.check() {
            Err(error) => error.to_string(),
            Ok(()) if device.missing_settings(&joining)?.contains(&"join") => {
                "the firmware is too old for join".into()
            }
            Ok(()) => {
                profile.settings.join = true;
                return Ok(Some(JOINS.into()));
            }
        };
        Ok(Some(format!("samples stay unlabeled while the LED is lit, since {obstacle}")))
    }
}
