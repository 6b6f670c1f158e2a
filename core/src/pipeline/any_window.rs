//! Whichever of the two windows a profile has.

use core::fmt;

use super::{IntegerWindow, Window, WindowFeatures, WindowShape};
use crate::{ConfigError, InputError, code::cast, snapshot::Persist};

/// The calls that run much of a window's own code, which a [`Code`](crate::Code) may leave out.
trait Windowing {
    fn push(&mut self, reading: &[f32]) -> Result<Option<&[f32]>, InputError>;
    fn push_i16(&mut self, reading: &[i16]) -> Result<Option<&[f32]>, InputError>;
}

macro_rules! windowing {
    ($($window:ident),*) => {$(
        impl Windowing for $window<'_> {
            fn push(&mut self, reading: &[f32]) -> Result<Option<&[f32]>, InputError> {
                self.push(reading)
            }

            fn push_i16(&mut self, reading: &[i16]) -> Result<Option<&[f32]>, InputError> {
                self.push_i16(reading)
            }
        }
    )*};
}
windowing!(Window, IntegerWindow);

/// A [`Window`] or an [`IntegerWindow`].
#[doc(hidden)]
pub struct AnyWindow<'m>(Inner<'m>);

enum Inner<'m> {
    Float(Window<'m>, cast!(Window<'_> => Windowing)),
    Integer(IntegerWindow<'m>, cast!(IntegerWindow<'_> => Windowing)),
}

/// Evaluates one expression for both windows.
macro_rules! each {
    ($inner:expr, $window:ident => $both:expr) => {
        match $inner {
            Inner::Float($window, _) => $both,
            Inner::Integer($window, _) => $both,
        }
    };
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
            Some(features) => Self::integer(shape, features, memory),
            None => Self::float(shape, axes, memory),
        }
    }

    pub(super) fn float(
        shape: WindowShape,
        axes: usize,
        memory: &'m mut [u64],
    ) -> Result<Self, ConfigError> {
        Window::new(shape, axes, memory).map(|it| Self(Inner::Float(it, |it| it)))
    }

    pub(super) fn integer(
        shape: WindowShape,
        features: WindowFeatures<'_>,
        memory: &'m mut [u64],
    ) -> Result<Self, ConfigError> {
        IntegerWindow::new(shape, features, memory).map(|it| Self(Inner::Integer(it, |it| it)))
    }

    pub fn push(&mut self, reading: &[f32]) -> Result<Option<&[f32]>, InputError> {
        self.windowing().push(reading)
    }

    pub fn push_i16(&mut self, reading: &[i16]) -> Result<Option<&[f32]>, InputError> {
        self.windowing().push_i16(reading)
    }

    fn windowing(&mut self) -> &mut dyn Windowing {
        match &mut self.0 {
            Inner::Float(window, cast) => cast(window),
            Inner::Integer(window, cast) => cast(window),
        }
    }

    pub fn reset(&mut self) {
        each!(&mut self.0, window => window.reset());
    }

    /// What the latest window gave.
    pub(super) fn features(&self) -> &[f32] {
        each!(&self.0, window => window.features)
    }

    pub(super) fn state(&self) -> &dyn Persist {
        each!(&self.0, window => window)
    }

    pub(super) fn state_mut(&mut self) -> &mut dyn Persist {
        each!(&mut self.0, window => window)
    }
}

impl fmt::Debug for AnyWindow<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        each!(&self.0, window => window.fmt(f))
    }
}
