//! What `--bands`, `--rate` and `--range` make of a window, and of a saved profile.

use std::path::Path;

use askless_core::pipeline::{Axis, Range};

use super::InputArgs;
use crate::{
    Error, Result,
    cli::terminal,
    profile::Profile,
    samples::{Bands, FeatureSet, Log},
};

const BANDS_NEED_WINDOW: &str = "--bands splits a window's rows by frequency; give --window too";
const RATE_NEEDS_BANDS: &str = "--rate only names bands, and there are none; leave it out, or give \
    --window and --bands in place of any profile";

impl InputArgs {
    /// The log through the window of the profile, or else that of `--bands`.
    pub(super) fn with_bands(&self, log: Log, profile: Option<&Profile>) -> Result<Log> {
        if self.bands.is_some() && log.window().is_none() {
            return Err(Error::input(BANDS_NEED_WINDOW));
        }
        if let Some(profile) = profile {
            let own = profile.window_features.as_ref().map(|features| features.bands);
            let asked = self.bands.zip(profile.window);
            if asked.is_some_and(|(it, shape)| it.count(shape, profile.features.len()) != own) {
                return Err(Error::input("the profile fixes the bands; leave out --bands"));
            }
            return Ok(log.with_window_features(profile.window_features.clone()));
        }
        let log = match self.bands {
            Some(bands) => {
                terminal::while_showing("reading", || log.with_bands(bands, self.range))?
            }
            None => log,
        };
        let mut features = log.window_features().cloned();
        if self.rate.is_some() && (features.is_some() || !self.rate_tells_time) {
            features.as_mut().ok_or_else(|| Error::input(RATE_NEEDS_BANDS))?.rate = self.rate;
        }
        Ok(log.with_window_features(features))
    }

    /// A saved profile, with `--range` and `--rate` in place of its own.
    pub(crate) fn load_profile(&self, path: &Path) -> Result<Profile> {
        self.adapt(Profile::load(path)?)
    }

    /// The same for one that has been loaded.
    pub(crate) fn adapt(&self, mut profile: Profile) -> Result<Profile> {
        match &mut profile.window_features {
            Some(features) => {
                features.rate = self.rate.or(features.rate);
                features.axes.iter_mut().for_each(|it| it.range = self.range.unwrap_or(it.range));
            }
            None if self.rate.is_some() && !self.rate_tells_time => {
                return Err(Error::input(RATE_NEEDS_BANDS));
            }
            None => profile.ranges.iter_mut().for_each(|it| *it = self.range.unwrap_or(*it)),
        }
        profile.check().map(|()| profile)
    }

    /// The default labeler for a live stream, of whose columns only the `ranges` are known.
    pub(crate) fn profile_of(&self, columns: Vec<String>, ranges: Vec<Range>) -> Result<Profile> {
        let (window, label_at) = (self.shape(), self.label_row(self.shape(), None)?);
        let profile = match window {
            None if self.bands.is_some() => return Err(Error::input(BANDS_NEED_WINDOW)),
            None => Profile::new(columns, ranges),
            Some(shape) => {
                let bands = self.bands.and_then(|it| it.count(shape, columns.len()));
                let axes = ranges.into_iter().map(Axis::new).collect();
                // Without bands, both windows have the same features.
                let features = FeatureSet::new(axes, bands.unwrap_or(0));
                let plain = Profile::new(columns, features.ranges());
                Profile { window, window_features: bands.map(|_| features), label_at, ..plain }
            }
        };
        self.adapt(profile)
    }

    /// The range of each of the log's features, if `--range` settles that. For an integer window it
    /// is the range of the readings, and so does that only where no pass can find better ones.
    pub(crate) fn given_ranges(&self, log: &mut Log) -> Result<Option<Vec<Range>>> {
        let Some(range) = self.range else { return Ok(None) };
        Ok(match log.window_features() {
            Some(features) => log.source().is_stream().then(|| features.ranges()),
            None => Some(vec![range; log.width()?]),
        })
    }

    /// The flags for a new profile, and whether they leave it to `tune` to choose the bands.
    ///
    /// That gets the integer window, unless `--range` without `--bands` is one range for all
    /// features, which only the floating-point window can have.
    pub(crate) fn for_new_profile(&self) -> (Self, bool) {
        match (self.window, self.bands, self.range) {
            (Some(_), None, None) => (Self { bands: Some(Bands::Count(0)), ..self.clone() }, true),
            _ => (self.clone(), self.bands == Some(Bands::Auto)),
        }
    }
}
