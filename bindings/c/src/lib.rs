//! askless for C and C++. It checks pointers and numbers, and leaves every decision to the core.
//!
//! `include/askless.h` is generated from these files, so public items have their C names, and their
//! comments are written for C programmers.
//!
//! # Safety
//!
//! Every function asks the same of its caller, as the header says: a pointer that is neither null
//! nor misaligned points to as much as its type or length says, and overlaps no other; the lent
//! memory and the profile outlive the labeler; and one thread at a time uses a labeler.

#![cfg_attr(not(test), no_std)]
#![allow(non_camel_case_types, non_upper_case_globals, reason = "these are the names in C")]
#![allow(clippy::missing_safety_doc, reason = "all functions have the one contract above")]

pub mod code;
mod external;
pub mod handle;
pub mod init;
pub mod labeling;
mod pointer;
pub mod profile;
pub mod reports;
pub mod saving;
pub mod settings;
pub mod status;

/// No call reaches this: a test checks that the library, built for speed, has no path to it.
#[cfg(not(test))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
