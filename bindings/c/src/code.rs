//! The optional parts of the library, as symbols. The linker keeps those that a profile lists.

use askless_core::{Code, pipeline::Profile};

use crate::{
    profile::{self, askless_profile},
    settings::{self, askless_settings},
    status::Refusal,
};

/// Reads what a part takes of the caller's profile.
type Reader =
    unsafe fn(&askless_profile, &askless_settings, &mut Profile<'_>) -> Result<(), Refusal>;

/// A part of the library that is linked only if a profile lists it.
pub struct askless_code {
    pub(crate) code: Code,
    pub(crate) read: Reader,
}

const NOTHING: Reader = |_, _, _| Ok(());

/// The method `nearest`.
#[unsafe(no_mangle)]
pub static askless_code_nearest: askless_code = askless_code { code: Code::NEAREST, read: NOTHING };
/// The method `dyadic`.
#[unsafe(no_mangle)]
pub static askless_code_dyadic: askless_code = askless_code { code: Code::DYADIC, read: NOTHING };
/// The method `plal`.
#[unsafe(no_mangle)]
pub static askless_code_plal: askless_code = askless_code { code: Code::PLAL, read: NOTHING };
/// A horizon, following, joining, a budget and protected classes.
#[unsafe(no_mangle)]
pub static askless_code_extras: askless_code = askless_code {
    code: Code::EXTRAS,
    // SAFETY: a reader's contract is the same.
    read: |_, from, to| unsafe { settings::read_extras(from, &mut to.settings) },
};
/// Kernels.
#[unsafe(no_mangle)]
pub static askless_code_kernels: askless_code = askless_code {
    code: Code::KERNELS,
    // SAFETY: a reader's contract is the same.
    read: |from, _, to| unsafe { profile::read_kernels(from, to) },
};
/// The window of a profile that has `axes`.
#[unsafe(no_mangle)]
pub static askless_code_integer_window: askless_code = askless_code {
    code: Code::INTEGER_WINDOW,
    // SAFETY: a reader's contract is the same.
    read: |from, _, to| unsafe { profile::read_axes(from, to) },
};
/// The window of a profile that has none.
#[unsafe(no_mangle)]
pub static askless_code_float_window: askless_code =
    askless_code { code: Code::FLOAT_WINDOW, read: NOTHING };
/// The pair counters.
#[unsafe(no_mangle)]
pub static askless_code_counters: askless_code = askless_code {
    code: Code::COUNTERS,
    // SAFETY: a reader's contract is the same.
    read: |from, _, to| unsafe { profile::read_counters(from, to) },
};
