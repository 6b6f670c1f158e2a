//! Makes a pipeline. Its optional parts are added by functions that only a [`Code`] names.

use super::{
    AnyWindow, Pipeline, Profile, Scaler, Stopwatch,
    counting::Counting,
    profile::{WARM_WIDTH, WINDOW_WIDTH},
};
use crate::{
    Code, ConfigError, Label, Labeler,
    arena::{Arena, WORD, share},
    code::linked,
};

/// Adds one part of the profile, and takes its words from the front of the memory.
pub(crate) type AddPart =
    for<'m> fn(&mut Pipeline<'m>, &Profile<'m>, &mut &'m mut [u64], u64) -> Result<(), ConfigError>;

impl<'m> Pipeline<'m> {
    /// A pipeline in [`Profile::words`] of memory that has been taught the profile's warm points.
    pub fn new(
        profile: &Profile<'m>,
        memory: &'m mut [u64],
        seed: u64,
    ) -> Result<Self, ConfigError> {
        profile.check()?;
        let (needed, available) = (profile.words().saturating_mul(WORD), size_of_val(memory));
        if available < needed {
            return Err(ConfigError::Memory { needed, available });
        }
        Self::with_code(&Code::ALL, profile, memory, seed)
    }

    /// The same with no more than this `code`. Each part checks itself as it is made, so an error
    /// speaks of that part alone. There must be a range for each feature.
    #[doc(hidden)]
    pub fn with_code(
        code: &Code,
        profile: &Profile<'m>,
        mut memory: &'m mut [u64],
        seed: u64,
    ) -> Result<Self, ConfigError> {
        let words = share(&mut memory, profile.settings.words());
        let labeler = Labeler::with_code(code, &profile.settings, profile.kernels, words, seed);
        Self::assemble(labeler, (code, profile), memory, seed)
    }

    /// A function of its own that takes the labeler still in its `Result`, to keep the stack small:
    /// building the labeler is the deepest call of all, and each move of it leaves a copy.
    #[inline(never)]
    fn assemble(
        labeler: Result<Labeler<'m>, ConfigError>,
        (code, profile): (&Code, &Profile<'m>),
        memory: &'m mut [u64],
        seed: u64,
    ) -> Result<Self, ConfigError> {
        let scaler = Scaler::new(profile.ranges)?;
        let mut made = labeler.map(|labeler| Self {
            window: None,
            scaler,
            point: &mut [],
            labeler,
            counting: None,
            switches: 0,
            scaling: profile.scaling(),
            attended: true,
            stopwatch: Stopwatch::default(),
        });
        if let Ok(pipeline) = &mut made
            && let Err(error) = pipeline.add_parts(code, profile, memory, seed)
        {
            made = Err(error);
        }
        made
    }

    fn add_parts(
        &mut self,
        code: &Code,
        profile: &Profile<'m>,
        mut memory: &'m mut [u64],
        seed: u64,
    ) -> Result<(), ConfigError> {
        let window =
            if profile.window_features.is_some() { code.integer_window } else { code.float_window };
        if profile.counters.is_some() {
            linked(code.counters)?(self, profile, &mut memory, seed)?;
        }
        if profile.window.is_some() {
            linked(window)?(self, profile, &mut memory, seed)?;
        }
        let (features, mut warm) = (profile.ranges.len(), profile.warm);
        self.point = Arena::new(memory, features)?.take(features);
        while let [class, rest @ ..] = warm {
            let (point, rest) = rest.split_at_checked(features).ok_or(WARM_WIDTH)?;
            self.labeler.teach(point, Label::new(*class)).or(Err(WARM_WIDTH))?;
            warm = rest;
        }
        Ok(())
    }

    fn set_window(
        &mut self,
        window: AnyWindow<'m>,
        profile: &Profile<'_>,
    ) -> Result<(), ConfigError> {
        let width = self.window.insert(window).features().len();
        if width == profile.ranges.len() { Ok(()) } else { Err(WINDOW_WIDTH) }
    }
}

pub(crate) const ADD_COUNTERS: AddPart = |pipeline, profile, memory, seed| {
    let Some(settings) = &profile.counters else { return Ok(()) };
    let memory = share(memory, settings.words(profile.kernels.len(), profile.ranges.len()));
    pipeline.counting = Some(Counting::new(settings, profile, pipeline.scaling, memory, seed)?);
    Ok(())
};

pub(crate) const ADD_FLOAT_WINDOW: AddPart = |pipeline, profile, memory, _| {
    let (Some(shape), axes) = (profile.window, profile.axes()) else { return Ok(()) };
    pipeline.set_window(AnyWindow::float(shape, axes, share(memory, shape.words(axes)))?, profile)
};

pub(crate) const ADD_INTEGER_WINDOW: AddPart = |pipeline, profile, memory, _| {
    let Some((shape, features)) = profile.window.zip(profile.window_features) else {
        return Ok(());
    };
    let memory = share(memory, features.words(shape));
    pipeline.set_window(AnyWindow::integer(shape, features, memory)?, profile)
};
