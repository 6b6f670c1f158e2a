//! Whichever of the two windows a profile has.

use super::{IntegerWindow, Window, WindowFeatures, WindowShape};
use crate::{ConfigError, InputError, snapshot::Persist};

/// A [`Window`] or an [`IntegerWindow`].
#[doc(hidden)]
#[derive(Debug)]
pub enum AnyWindow<'m> {
    Float(Window<'m>),
    Integer(IntegerWindow<'m>),
}

impl<'m> AnyWindow<'m> {
    pub const fn words(
        shape: WindowShape,
        features: Option<WindowFeatures<'_>>,
        axes: usize,
    ) -> usize {
        match features {
            Some(features) => features.words(shape),
            None => shape.words(axes),
        }
    }

    /// The integer window, if it is given its `features`.
    pub fn new(
        shape: WindowShape,
        features: Option<WindowFeatures<'_>>,
        axes: usize,
        memory: &'m mut [u64],
    ) -> Result<Self, ConfigError> {
        match features {
            Some(features) => IntegerWindow::new(shape, features, memory).map(Self::Integer),
            None => Window::new(shape, axes, memory).map(Self::Float),
        }
    }

    pub fn push(&mut self, reading: &[f32]) -> Result<Option<&[f32]>, InputError> {
        match self {
            Self::Float(window) => window.push(reading),
            Self::Integer(window) => window.push(reading),
        }
    }

    pub fn push_i16(&mut self, reading: &[i16]) -> Result<Option<&[f32]>, InputError> {
        match self {
            Self::Float(window) => window.push_i16(reading),
            Self::Integer(window) => window.push_i16(reading),
        }
    }

    pub fn reset(&mut self) {
        match self {
            Self::Float(window) => window.reset(),
            Self::Integer(window) => window.reset(),
        }
    }

    pub(super) fn state(&self) -> &dyn Persist {
        match self {
            Self::Float(window) => window,
            Self::Integer(window) => window,
        }
    }

    pub(super) fn state_mut(&mut self) -> &mut dyn Persist {
        match self {
            Self::Float(window) => window,
            Self::Integer(window) => window,
        }
    }
}
