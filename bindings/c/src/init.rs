//! Making a labeler in the caller's memory: first the handle, then the core's words.

use core::{ffi::c_void, mem::MaybeUninit, ptr};

use askless_core::{
    Auditor, Code, ConfigError, Settings,
    pipeline::{Pipeline, Profile},
};

use crate::{
    external::External,
    handle::{Kind, askless_labeler},
    pointer,
    profile::{self, askless_profile},
    settings::{self, askless_settings},
    status::*,
};

/// The 64-bit words that a labeler takes before those of its profile, where pointers have 32 bits.
pub const ASKLESS_HEADER_WORDS_32: usize = 88;
/// The same where they have 64.
pub const ASKLESS_HEADER_WORDS_64: usize = 128;

const WORD: usize = size_of::<u64>();
const HEADER_WORDS: usize =
    if usize::BITS == 32 { ASKLESS_HEADER_WORDS_32 } else { ASKLESS_HEADER_WORDS_64 };

/// What stands before the core's words.
#[repr(C)]
struct Header<T> {
    handle: askless_labeler,
    value: Made<T>,
}

/// It is stored as the core returns it, which saves a copy on the stack and the code for one.
type Made<T> = core::result::Result<T, ConfigError>;

/// Clears the memory, and with it any labeler that was there. `make` is given the place for its value
/// and the words after the header.
unsafe fn start<T: 'static>(
    (labeler, memory, size): (*mut *mut askless_labeler, *mut c_void, usize),
    make: impl FnOnce(
        &'static mut MaybeUninit<Made<T>>,
        &'static mut [u64],
    ) -> core::result::Result<Kind, Refusal>,
) -> askless_status {
    const { assert!(size_of::<Header<T>>() <= HEADER_WORDS * WORD) };
    const { assert!(align_of::<Header<T>>() <= align_of::<u64>()) };
    // SAFETY: the contract is the same. The handle, the value and the words do not overlap.
    call(|| unsafe {
        let labeler = pointer::place(labeler)?.write(ptr::null_mut());
        let all = pointer::buffer(memory.cast::<u64>(), size / WORD)?;
        let words = all.get_mut(HEADER_WORDS..).ok_or(ASKLESS_ERROR_MEMORY)?;
        let (header, handle) = (memory.cast::<Header<T>>(), memory.cast::<askless_labeler>());
        match make(&mut *(&raw mut (*header).value).cast(), words) {
            Ok(kind) => handle.write(askless_labeler::new(handle, kind)),
            Err(Refusal::Status(status)) => return Err(status),
            Err(Refusal::Invalid(reason)) => {
                let length = reason.len().min(HEADER_WORDS * WORD - 1);
                ptr::copy_nonoverlapping(reason.as_ptr(), memory.cast(), length);
                memory.cast::<u8>().add(length).write(0);
                return Err(ASKLESS_ERROR_PROFILE);
            }
        }
        *labeler = handle;
        Ok(())
    })
}

/// Makes a labeler in `size` bytes of `memory`, which is aligned as a `uint64_t` is. The profile's
/// header says how much it needs. The memory, and the profile's ranges and kernels, must outlive it.
///
/// `seed` governs the audits. The promise needs a fresh random one for each task and each boot.
///
/// It clears the memory first. If it fails, `*labeler` is null. After
/// `ASKLESS_ERROR_PROFILE`, the memory holds a string that says what is invalid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_init(
    labeler: *mut *mut askless_labeler,
    profile: *const askless_profile,
    memory: *mut c_void,
    size: usize,
    seed: u64,
) -> askless_status {
    // SAFETY: the contract is the same.
    unsafe {
        start((labeler, memory, size), |place, words| {
            let (mut read, mut code) = (const { Profile::new(Settings::new(0), &[]) }, Code::NONE);
            profile::read(profile, &mut read, &mut code)?;
            let made = place.write(Pipeline::with_code(&code, &read, words, seed));
            Ok(Kind::Pipeline(made.as_mut().map_err(|error| *error)?))
        })
    }
}

/// Makes an auditor for your own classifier, as `askless_init` makes a labeler. Give it samples with
/// `askless_audit`. `ASKLESS_AUDITOR_WORDS` says how much memory is enough.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_init_auditor(
    labeler: *mut *mut askless_labeler,
    settings: *const askless_settings,
    memory: *mut c_void,
    size: usize,
    seed: u64,
) -> askless_status {
    // SAFETY: the contract is the same.
    unsafe {
        start((labeler, memory, size), |place, words| {
            let from = pointer::read(settings)?;
            let mut settings = Settings::new(External::POINT.len() as u16);
            settings::read(&from, &mut settings)?;
            settings::read_extras(&from, &mut settings)?;
            let made = place.write(Auditor::new(External::default(), &settings, words, seed));
            Ok(Kind::Auditor(made.as_mut().map_err(|error| *error)?, |auditor, ticket, answer| {
                Ok(match answer {
                    Some(label) => auditor.answer(ticket, label).map(drop),
                    None => auditor.decline(ticket),
                }?)
            }))
        })
    }
}
