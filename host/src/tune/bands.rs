//! Chooses the number of bands of an integer window.

use askless_core::pipeline::{WindowFeatures, WindowShape};

use super::{
    LEAST_SAVING, Options, Trial, Tuning,
    cross_validation::{Round, untuned},
    folds,
};
use crate::{
    Error, Result,
    profile::Profile,
    samples::{FeatureSet, Log, Table},
    text::several,
};

/// One number of bands, and how the untuned labeler did with it.
pub(super) struct Tried {
    pub(super) base: Profile,
    pub(super) table: Table,
    trial: Trial,
}

/// The number that asks least on held-out data, and every trial. More bands cost a device more
/// instructions, so they must save clearly.
pub(super) fn choose(
    log: &Log,
    base: &Profile,
    options: &Options,
    progress: &dyn Fn(f64),
) -> Result<(Tried, Vec<Trial>)> {
    let needs = || Error::input("choosing bands needs a profile with an integer window");
    let (shape, features) = base.window.zip(base.window_features.as_ref()).ok_or_else(needs)?;
    let attempt = |mut base: Profile, bands: u8| -> Result<Tried> {
        let table =
            log.clone().with_features(base.window_features.clone()).samples()?.table()?.labelled();
        if !options.keep_ranges {
            base.ranges = table.ranges();
        }
        let (tuning, folds) = (Tuning::new(&table, &base, options)?, folds::split(&table));
        let trial = untuned(several(bands.into(), "band"), &tuning, &folds, Round::Bands)?;
        Ok(Tried { base, table, trial })
    };
    let mut best = attempt(with_bands(base, shape, features, 0), 0)?;
    let mut trials = vec![best.trial.clone()];
    let counts = counts(shape, features.axes.len());
    for (done, &bands) in counts.iter().enumerate() {
        progress((done + 1) as f64 / (counts.len() + 1) as f64);
        let profile = with_bands(base, shape, features, bands);
        if profile.settings.memory < base.settings.memory / 2 || profile.check().is_err() {
            break;
        }
        let tried = attempt(profile, bands)?;
        trials.push(tried.trial.clone());
        if tried.trial.cost.mean < best.trial.cost.mean * (1.0 - LEAST_SAVING) {
            best = tried;
        }
    }
    Ok((best, trials))
}

/// The numbers above 0 that are worth trying, in rising order.
fn counts(shape: WindowShape, axes: usize) -> Vec<u8> {
    let auto = WindowFeatures::auto_bands(shape, axes);
    let mut counts = vec![auto / 4, auto / 2, auto, 2 * auto];
    counts.retain(|bands| (2..=WindowFeatures::MOST_BANDS).contains(bands));
    counts
}

/// The profile with so many bands, whose memory is taken from the labeler's.
fn with_bands(base: &Profile, shape: WindowShape, features: &FeatureSet, bands: u8) -> Profile {
    let [without, features] = [0, bands].map(|bands| FeatureSet { bands, ..features.clone() });
    let bytes = (features.core().words(shape) - without.core().words(shape)) * size_of::<u64>();
    let mut profile = Profile { ranges: features.ranges(), ..base.clone() };
    profile.settings.features = profile.ranges.len() as u16;
    profile.settings.memory = (base.settings.memory as usize).saturating_sub(bytes) as u32;
    Profile { window_features: Some(features), ..profile }
}
