//! The flags that say what a board does around its labeler.

use std::path::Path;

use askless_core::wire::{Oracle, Setup, Source, log::WhenFull};

use crate::{
    Error, Result,
    board::Device,
    cli::{labeler::ModeArgs, terminal},
    output::printable,
    profile::Profile,
};

/// A quarter of an hour: see the write rate in `docs/firmware.md`.
const SAVE_SECONDS: u32 = 900;

const JOINS: &str = "a press labels all the samples since the LED lit, so press nothing if the \
    class has changed; --no-join turns this off";

/// What `--log` takes.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Logging {
    /// Log until the flash is full, and then keep that until it is pulled and erased
    Stop,
    /// Always keep the newest samples
    Overwrite,
    /// Log nothing
    Off,
}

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
    /// Keep the samples and their labels in flash, for `device pull` [default: stop, with --sensor
    /// on a board that has a log]
    #[arg(long, value_enum, value_name = "WHEN_FULL")]
    log: Option<Logging>,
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
        setup.log = self.when_full(device)?;
        let core = profile.core()?;
        if setup.log.is_some() && device.log_scaling()?.is_some_and(|it| it != core.scaling()) {
            return Err(Error::input(
                "the board's log holds samples of another profile; configure with `--log off` so \
                 that no more come, fetch them with `askless device pull --erase`, and try again",
            ));
        }
        device.configure(&core, setup, self.seed)?;
        note.flatten().into_iter().for_each(terminal::note);
        for (number, name) in profile.classes.iter().enumerate().skip(saved.classes.len()) {
            saved.add_class(name, path)?;
            terminal::note(format!("added {} to the profile, as class {number}", printable(name)));
        }
        if self.save_every.is_some_and(|seconds| seconds < SAVE_SECONDS / 10) {
            terminal::warn("saves this frequent can wear the flash out within months");
        }
        if let (Some(period), Some(seconds)) = (self.sensor, self.buttons) {
            let hop = profile.window.map_or(1, |window| window.hop);
            let open = f64::from(profile.settings.patience) * f64::from(hop) * f64::from(period);
            if open < f64::from(seconds * 1000) {
                terminal::warn(format!(
                    "a question expires after {:.1} s; raise the profile's `patience`",
                    open / 1000.0
                ));
            }
        }
        Ok(setup)
    }

    fn when_full(&self, device: &mut Device) -> Result<Option<WhenFull>> {
        let is_wanted = self.sensor.is_some() && !self.no_save;
        Ok(match self.log {
            Some(Logging::Stop) => Some(WhenFull::Stop),
            Some(Logging::Overwrite) => Some(WhenFull::Overwrite),
            None if is_wanted && device.log()?.is_some() => Some(WhenFull::Stop),
            Some(Logging::Off) | None => None,
        })
    }

    /// Turns `join` on if nothing stands against it, and gives what to tell the user.
    fn suit_buttons(&self, device: &mut Device, profile: &mut Profile) -> Result<Option<String>> {
        let (buttons, classes) = (usize::from(device.abilities().buttons), profile.classes.len());
        // Nobody could answer with such a class, so its samples would get other labels or none.
        if let Some(name) = profile.classes.get(buttons).filter(|_| buttons > 0) {
            return Err(Error::input(format!(
                "the profile has {classes} classes and the board has only {buttons} buttons, so \
                 {} would have none; use fewer classes, or answer at the host",
                printable(name)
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
