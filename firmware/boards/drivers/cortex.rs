//! What the Cortex-M boards share: sleep without handlers, a clock, and a reset on any fault.

use cortex_m::{
    interrupt::{self, InterruptNumber},
    peripheral::{NVIC, SCB},
};

/// Lets `sources` end a [`sleep`]. They are never taken, so they need no handlers.
pub(crate) fn wake_on(sources: &[impl InterruptNumber]) {
    interrupt::disable();
    for &source in sources {
        // SAFETY: interrupts stay disabled as a whole, so no critical section is broken.
        unsafe { NVIC::unmask(source) };
    }
}

/// Sleeps until one of `sources` is raised; not at all if one still is, or was since last time.
pub(crate) fn sleep(sources: &[impl InterruptNumber]) {
    cortex_m::asm::wfi();
    sources.iter().copied().for_each(NVIC::unpend);
}

/// Milliseconds from a counter that wraps. It must be read more often than that.
pub(crate) struct Millis<const TICKS_PER_MILLI: u32> {
    ticks: u32,
    millis: u64,
}

impl<const TICKS_PER_MILLI: u32> Millis<TICKS_PER_MILLI> {
    pub(crate) fn new(ticks: u32) -> Self {
        Self { ticks, millis: 0 }
    }

    pub(crate) fn at(&mut self, ticks: u32) -> u64 {
        let passed = ticks.wrapping_sub(self.ticks) / TICKS_PER_MILLI;
        self.ticks = self.ticks.wrapping_add(passed * TICKS_PER_MILLI);
        self.millis += u64::from(passed);
        self.millis
    }
}

/// A board in the field does better to come back from its last save than to hang.
pub(crate) fn reset() -> ! {
    SCB::sys_reset()
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    #[cfg(feature = "log")]
    defmt::error!("panic");
    reset()
}

#[cortex_m_rt::exception(trampoline = false)]
unsafe fn HardFault() -> ! {
    reset()
}
