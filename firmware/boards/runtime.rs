//! What every board file shares: the logger, and the measure of flash, RAM and stack.

use askless_core::wire::Footprint;
#[cfg(feature = "log-rtt")]
use defmt_rtt as _;
#[cfg(feature = "log-semihosting")]
use defmt_semihosting as _;

const PAINT: u32 = 0xCCCC_CCCC;

// From memory/memory.x. The last two are sizes, given as addresses.
unsafe extern "C" {
    static mut _stack_end: u32;
    static _stack_start: u32;
    static _flash_used: u8;
    static _statics_used: u8;
}

/// The stack's words, from the deepest up to the address `top`.
fn stack_words(top: usize) -> impl Iterator<Item = *mut u32> {
    ((&raw mut _stack_end).addr()..top).step_by(4).map(core::ptr::with_exposed_provenance_mut)
}

/// Paints the unused stack, so that [`footprint`] can see how deep it has been.
#[inline(never)]
pub(crate) fn paint_stack() {
    const OWN_FRAME: usize = 64;
    let here = 0_u32;
    for word in stack_words((&raw const here).addr() - OWN_FRAME) {
        // SAFETY: the word lies in the stack below this leaf's frame, and no interrupt is taken.
        unsafe { word.write_volatile(PAINT) };
    }
}

pub(crate) fn footprint() -> Footprint {
    let top = (&raw const _stack_start).addr();
    // SAFETY: the word lies in the stack, and the search ends at the first that was ever in use.
    let deepest = stack_words(top).find(|word| unsafe { word.read_volatile() } != PAINT);
    Footprint {
        flash: (&raw const _flash_used).addr() as u32,
        statics: (&raw const _statics_used).addr() as u32,
        stack: deepest.map_or(0, |word| top - word.addr()) as u32,
    }
}
