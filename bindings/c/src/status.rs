//! What every call returns.

use core::ffi::{CStr, c_char};

use askless_core::{ConfigError, InputError, StaleTicket, snapshot::SnapshotError};

pub(crate) use self::askless_status::*;

/// The result of a call. Unless the call says otherwise, an error changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum askless_status {
    /// It worked. Every other status is nonzero.
    ASKLESS_OK = 0,
    /// A pointer is null.
    ASKLESS_ERROR_NULL = 1,
    /// A pointer, or the lent memory, is misaligned.
    ASKLESS_ERROR_ALIGNMENT = 2,
    /// A structure's `size` is not set, or is that of a later release than the library.
    ASKLESS_ERROR_STRUCT_SIZE = 3,
    /// The lent memory, the setting `memory` or a buffer is too small.
    ASKLESS_ERROR_MEMORY = 4,
    /// The profile or the settings are invalid.
    ASKLESS_ERROR_PROFILE = 5,
    /// This is no labeler, or its memory has been moved or overwritten.
    ASKLESS_ERROR_HANDLE = 6,
    /// The number of values is not the profile's.
    ASKLESS_ERROR_LENGTH = 7,
    /// A value is NaN or infinite.
    ASKLESS_ERROR_NOT_FINITE = 8,
    /// A label is not from 0 to 255, a risk is not from 0 to 1, or an offset is out of place.
    ASKLESS_ERROR_RANGE = 9,
    /// No open question has this ticket: it was answered or declined, or has expired.
    ASKLESS_ERROR_STALE_TICKET = 10,
    /// This labeler has no such thing, as an auditor has no window and PLAL no ledger.
    ASKLESS_ERROR_UNSUPPORTED = 11,
    /// A restore is unfinished or has failed, a save was interrupted, or no window has ended yet.
    ASKLESS_ERROR_STATE = 12,
    /// The saved bytes are cut, too long, changed, or something else altogether.
    ASKLESS_ERROR_DAMAGED = 13,
    /// They were saved with another profile or other settings.
    ASKLESS_ERROR_OTHER_PROFILE = 14,
    /// They were saved by a later release.
    ASKLESS_ERROR_VERSION = 15,
}

/// By the number of the status.
static MESSAGES: [&CStr; ASKLESS_ERROR_VERSION as usize + 1] = [
    c"ok",
    c"a pointer is null",
    c"a pointer is misaligned",
    c"a structure's size is unset or too new",
    c"the memory is too small",
    c"the profile is invalid",
    c"this is no labeler",
    c"the number of values is wrong",
    c"a value is not finite",
    c"a label, risk or offset is out of range",
    c"no open question has this ticket",
    c"this labeler has no such thing",
    c"the call is out of order",
    c"the saved state is damaged",
    c"the state was saved with other settings",
    c"the saved state is too new",
];

/// An `askless_status` in a few words. The text is constant, and never null.
#[unsafe(no_mangle)]
pub extern "C" fn askless_message(status: u32) -> *const c_char {
    MESSAGES.get(status as usize).unwrap_or(&c"unknown status").as_ptr()
}

pub(crate) type Result<T = ()> = core::result::Result<T, askless_status>;

/// Runs the body of a call, which may then use `?`.
pub(crate) fn call(body: impl FnOnce() -> Result) -> askless_status {
    body().err().unwrap_or(ASKLESS_OK)
}

impl From<InputError> for askless_status {
    fn from(error: InputError) -> Self {
        match error {
            InputError::NotFinite { .. } => ASKLESS_ERROR_NOT_FINITE,
            _ => ASKLESS_ERROR_LENGTH,
        }
    }
}

impl From<StaleTicket> for askless_status {
    fn from(_: StaleTicket) -> Self {
        ASKLESS_ERROR_STALE_TICKET
    }
}

impl From<SnapshotError> for askless_status {
    fn from(error: SnapshotError) -> Self {
        match error {
            SnapshotError::Settings => ASKLESS_ERROR_OTHER_PROFILE,
            SnapshotError::Version(_) => ASKLESS_ERROR_VERSION,
            _ => ASKLESS_ERROR_DAMAGED,
        }
    }
}

/// Why no labeler was made.
pub(crate) enum Refusal {
    Status(askless_status),
    /// [`ASKLESS_ERROR_PROFILE`], with the reason.
    Invalid(&'static str),
}

impl From<askless_status> for Refusal {
    fn from(status: askless_status) -> Self {
        Self::Status(status)
    }
}

impl From<ConfigError> for Refusal {
    fn from(error: ConfigError) -> Self {
        match error {
            ConfigError::Invalid(reason) => Self::Invalid(reason),
            _ => Self::Status(ASKLESS_ERROR_MEMORY),
        }
    }
}
