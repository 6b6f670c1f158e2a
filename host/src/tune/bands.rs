//! Chooses the number of bands of an integer window.

use askless_core::pipeline::{WindowFeatures, WindowShape};

use super::{
    LEAST_SAVING, Options, Trial, Tuned, Tuning,
    cross_validation::{Round, untuned},
    folds, saving, tune,
};
use crate::{
    Error, Result,
    profile::Profile,
    samples::{FeatureSet, Log, Table},
    text::several,
};

/// Chooses the number of bands for `base`, which has an integer window and no kernels, and then
/// [tunes](tune) it on the labelled samples of `log`. The defaults are those without bands.
///
/// The bands' memory is taken from the labeler's, up to half of it. So the pipeline needs about as
/// much as it would with no bands. Ranges that are to be kept follow from those of the readings.
pub fn tune_with_bands(
    log: &Log,
    base: &Profile,
    options: &Options,
    progress: &dyn Fn(f64),
) -> Result<Tuned> {
    let needs = || Error::input("choosing bands needs a profile with an integer window");
    let (shape, features) = base.window.zip(base.window_features.as_ref()).ok_or_else(needs)?;
    let search = BandSearch { log, base, options, shape, features };
    let (counts, bands_are_limited) = search.counts();

    let mut best = search.read(0)?;
    let defaults = best.trial("defaults".into(), options, Round::Defaults)?;
    let (mut least, mut band_trials) = (f64::INFINITY, Vec::new());
    for (done, &bands) in counts.iter().enumerate() {
        let tried = (bands > 0).then(|| search.read(bands)).transpose()?;
        let name = several(bands.into(), "band");
        let trial = tried.as_ref().unwrap_or(&best).trial(name, options, Round::Bands)?;
        // More bands cost a device more instructions, so they must save clearly.
        if trial.cost.mean < least * (1.0 - LEAST_SAVING) {
            (least, best) = (trial.cost.mean, tried.unwrap_or(best));
        }
        band_trials.push(trial);
        progress((done + 1) as f64 / (2 * counts.len()) as f64);
    }

    let mut tuned = tune(&best.table, &best.base, options, &|done| progress(0.5 + done / 2.0))?;
    if let Some(chosen) = tuned.profile.window_features.as_ref().filter(|it| it.bands > 0) {
        // The bands that have been left out since give their memory back.
        tuned.profile.settings.memory = search.memory_beside(chosen);
        if std::mem::take(&mut tuned.kept_defaults) {
            let name = format!("plain distance, {}", several(chosen.bands.into(), "band"));
            tuned.best = Trial { name, ..tuned.defaults.clone() };
        }
        (tuned.saved, tuned.saved_error) = saving(&defaults, &tuned.best);
        tuned.defaults = defaults;
    }
    Ok(Tuned { band_trials, bands_are_limited, ..tuned })
}

struct BandSearch<'a> {
    log: &'a Log,
    base: &'a Profile,
    options: &'a Options,
    shape: WindowShape,
    features: &'a FeatureSet,
}

/// The log's labelled samples with some number of bands, and the untuned profile for them.
struct Banded {
    base: Profile,
    table: Table,
}

impl BandSearch<'_> {
    /// The numbers to try, from 0 up, and whether the memory has kept them below `auto`'s.
    fn counts(&self) -> (Vec<u8>, bool) {
        let auto = WindowFeatures::auto_bands(self.shape, self.features.axes.len());
        let fits = |&bands: &u8| {
            let profile = self.profile(bands);
            profile.settings.memory >= self.base.settings.memory / 2 && profile.check().is_ok()
        };
        let most = (1..=2 * auto).take_while(fits).last().unwrap_or(0);
        let twice = if most == 2 * auto { most } else { auto };
        let mut counts = [0, auto / 4, auto / 2, auto, twice].map(|it| it.min(most)).to_vec();
        // One band is little more than the deviation.
        counts.retain(|&bands| bands != 1);
        counts.dedup();
        (counts, most < auto)
    }

    /// What is left for the labeler when the bands of `features` have their memory.
    fn memory_beside(&self, features: &FeatureSet) -> u32 {
        let with = features.core().words(self.shape);
        let without = WindowFeatures::new(&features.axes, 0).words(self.shape);
        let bytes = (with - without) * size_of::<u64>();
        (self.base.settings.memory as usize).saturating_sub(bytes) as u32
    }

    fn profile(&self, bands: u8) -> Profile {
        let features = FeatureSet { bands, ..self.features.clone() };
        let mut profile = Profile { ranges: features.ranges(), ..self.base.clone() };
        profile.settings.features = profile.ranges.len() as u16;
        profile.settings.memory = self.memory_beside(&features);
        Profile { window_features: Some(features), ..profile }
    }

    fn read(&self, bands: u8) -> Result<Banded> {
        let mut base = self.profile(bands);
        let mut log = self.log.clone().with_window_features(base.window_features.clone());
        let table = log.samples()?.table()?.labelled();
        if !self.options.keep_ranges {
            base.ranges = table.ranges();
        }
        Ok(Banded { base, table })
    }
}

impl Banded {
    fn trial(&self, name: String, options: &Options, round: Round) -> Result<Trial> {
        let tuning = Tuning::new(&self.table, &self.base, options)?;
        untuned(name, &tuning, &folds::split(&self.table), round)
    }
}
