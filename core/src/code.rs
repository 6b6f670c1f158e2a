//! The code that only some profiles need, behind pointers, so that a linker can leave out the rest.
//!
//! Only a [`Code`] names the constructor of an optional part, and only that constructor names the
//! part's methods. Nothing here changes a decision or a saved byte.

use crate::{
    ConfigError,
    auditor::{self, Rules},
    labeler::{self, NewLabeler},
    pipeline::build::{self, AddPart},
    predictor::{Dyadic, Nearest},
};

/// The type of a function that lends a value as a trait object. Stored beside the value, it is the
/// only way to those methods. It works for any lifetime, so its holder stays covariant.
macro_rules! cast {
    ($value:ty => $object:path) => {
        for<'a> fn(&'a mut $value) -> &'a mut dyn $object
    };
}
pub(crate) use cast;

/// How each predictor takes up a kernel.
pub(crate) struct KernelCode {
    pub(crate) nearest: fn(&mut Nearest<'_>, usize) -> Result<(), ConfigError>,
    pub(crate) dyadic: fn(&mut Dyadic<'_>, usize) -> Result<(), ConfigError>,
}

/// Defines [`Code`], with a field and a constant for each part.
macro_rules! parts {
    ($($(#[$doc:meta])* $constant:ident, $field:ident: $type:ty = $value:expr;)*) => {
        /// A set of optional parts, for bindings whose profile is not known when they are compiled.
        #[derive(Clone, Copy)]
        pub struct Code {
            $(pub(crate) $field: Option<$type>,)*
        }

        impl Code {
            /// What a constructor says if a part that it needs is not in the set.
            pub const MISSING: ConfigError =
                ConfigError::Invalid("the profile needs code that it does not list");
            /// No part.
            pub const NONE: Self = Self { $($field: None,)* };
            /// Every part.
            pub const ALL: Self = Self { $($field: Some($value),)* };
            $(
                $(#[$doc])*
                pub const $constant: Self = Self { $field: Some($value), ..Self::NONE };
            )*

            /// Adds the parts of another set.
            #[inline(never)]
pub fn add(&mut self, other: &Self) {
                $(self.$field = other.$field.or(self.$field);)*
            }
        }
    };
}

parts! {
    /// [`Method::Nearest`](crate::Method::Nearest).
    NEAREST, nearest: NewLabeler = labeler::new_nearest;
    /// [`Method::Dyadic`](crate::Method::Dyadic).
    DYADIC, dyadic: NewLabeler = labeler::new_dyadic;
    /// [`Method::Plal`](crate::Method::Plal).
    PLAL, plal: NewLabeler = labeler::new_plal;
    /// A horizon, following, joining, a budget and protected classes.
    EXTRAS, extras: &'static Rules = &auditor::WITH_EXTRAS;
    /// Kernels.
    KERNELS, kernels: &'static KernelCode = &KernelCode {
        nearest: |nearest, index| nearest.use_kernel(index),
        dyadic: |dyadic, index| dyadic.use_kernel(index),
    };
    /// The floating-point [`Window`](crate::pipeline::Window).
    FLOAT_WINDOW, float_window: AddPart = build::ADD_FLOAT_WINDOW;
    /// The [`IntegerWindow`](crate::pipeline::IntegerWindow).
    INTEGER_WINDOW, integer_window: AddPart = build::ADD_INTEGER_WINDOW;
    /// The pair counters.
    COUNTERS, counters: AddPart = build::ADD_COUNTERS;
}

/// A part of a [`Code`], or the error that says that it is missing.
#[inline(always)]
pub(crate) fn linked<T>(part: Option<T>) -> Result<T, ConfigError> {
    part.ok_or(Code::MISSING)
}
