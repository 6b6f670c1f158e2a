//! The least that a firmware of your own needs: the nearest-neighbour labeler on a micro:bit.
//!
//! Each 16 bytes on the serial port are a point. The board replies `=` and a class, or `?`, after
//! which it takes one byte for the class. A real program would read a sensor and answer later.

#![no_std]
#![no_main]

use askless_core::{Auditor, Decision, Label, Settings, kernel::Kernels};
use embedded_io::{Read, Write};
use nrf51_hal::{
    Clocks, Rng, Uart,
    gpio::{Level, p0},
    pac,
    uart::{Baudrate, Parity, Pins},
};
use static_cell::ConstStaticCell;

const FEATURES: usize = 16;
const SETTINGS: Settings = Settings::new(FEATURES as u16);

static MEMORY: ConstStaticCell<[u64; SETTINGS.words()]> = ConstStaticCell::new([0; _]);

fn label_for_ever(port: &mut (impl Read + Write), seed: u64) -> Option<()> {
    let mut labeler = Auditor::nearest(&SETTINGS, Kernels::NONE, MEMORY.try_take()?, seed).ok()?;
    loop {
        let mut point = [0; FEATURES];
        port.read_exact(&mut point).ok()?;
        match labeler.observe(&point).ok()? {
            Decision::Infer(label) => port.write_all(&[b'=', label.get()]).ok()?,
            Decision::Ask(ticket) => {
                let mut class = [0];
                port.write_all(b"?").ok()?;
                port.read_exact(&mut class).ok()?;
                labeler.answer(ticket, Label::new(class[0])).ok()?;
            }
            Decision::Unlabeled { .. } => port.write_all(b"-").ok()?,
        }
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    if let Some(chip) = pac::Peripherals::take() {
        Clocks::new(chip.CLOCK).enable_ext_hfosc();
        let pins = p0::Parts::new(chip.GPIO);
        let txd = pins.p0_24.into_push_pull_output(Level::High).degrade();
        let rxd = pins.p0_25.into_floating_input().degrade();
        let pins = Pins { txd, rxd, cts: None, rts: None };
        let mut port = Uart::new(chip.UART0, pins, Parity::EXCLUDED, Baudrate::BAUD115200);
        // SAFETY: the driver is idle. Under QEMU it sends nothing until one byte has gone.
        unsafe { (*pac::UART0::ptr()).txd.write(|w| w.bits(0)) };
        label_for_ever(&mut port, Rng::new(chip.RNG).random_u64());
    }
    cortex_m::peripheral::SCB::sys_reset()
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    cortex_m::peripheral::SCB::sys_reset()
}
