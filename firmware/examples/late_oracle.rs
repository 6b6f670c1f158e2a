//! A labeler whose oracle answers many samples later, or never, as one behind a radio does.
//!
//! With `follow`, a sample may take an open question's answer and not be asked itself. The labeler
//! only counts such samples, so [`Waiting`] remembers which they are. The serial port stands in for
//! the sensor, the radio and the store of labels:
//!
//! | in | | out | |
//! |---|---|---|---|
//! | `s`, a point | a sample | `?`, a ticket, a point | a question |
//! | `a`, a ticket, a class | an answer | `=`, a sample's number, a class | a label |
//! | | | `.` | ready for more |
//!
//! Tickets take four bytes and samples' numbers eight, in little-endian order.

#![no_std]
#![no_main]

use askless_core::{Action, Auditor, Label, Settings, Ticket, Verdict, kernel::Kernels};
use embedded_io::{Read, Write};
use nrf51_hal::{
    Clocks, Rng, Uart,
    gpio::{Level, p0},
    pac,
    uart::{Baudrate, Parity, Pins},
};
use static_cell::ConstStaticCell;

const FEATURES: usize = 4;
const PATIENCE: usize = 63;
const SETTINGS: Settings = {
    let mut settings = Settings::new(FEATURES as u16);
    settings.follow = true;
    // Each boot makes a promise of its own, so each must record at least so many labels.
    settings.horizon = 2000;
    settings.tickets = 16;
    settings.patience = PATIENCE as u32;
    settings
};

static MEMORY: ConstStaticCell<[u64; SETTINGS.words()]> = ConstStaticCell::new([0; _]);
static WAITING: ConstStaticCell<Waiting> = ConstStaticCell::new(Waiting([None; _]));

/// For each of the latest samples, the question whose answer is to be its label.
///
/// A question expires `PATIENCE` samples after it was put, and its followers come later than it.
/// So a place is only ever taken from a sample whose question has closed, which drops that sample.
struct Waiting([Option<(u64, Ticket)>; PATIENCE + 1]);

impl Waiting {
    fn keep(&mut self, sample: u64, ticket: Ticket) {
        self.0[sample as usize % (PATIENCE + 1)] = Some((sample, ticket));
    }

    /// Takes out the samples that wait for this question.
    fn take(&mut self, ticket: Ticket) -> impl Iterator<Item = u64> {
        self.0.iter_mut().filter_map(move |place| Some(place.take_if(|it| it.1 == ticket)?.0))
    }
}

fn label_for_ever(port: &mut (impl Read + Write), seed: u64) -> Option<()> {
    let mut labeler = Auditor::nearest(&SETTINGS, Kernels::NONE, MEMORY.try_take()?, seed).ok()?;
    let waiting = WAITING.try_take()?;
    loop {
        if receive(port)? == *b"s" {
            let point: [u8; FEATURES] = receive(port)?;
            let Verdict { sample, action, .. } = labeler.decide(&point).ok()?;
            match action {
                Action::Infer(label) => store(port, sample, label)?,
                Action::Ask(ticket) => {
                    waiting.keep(sample, ticket);
                    send(port, [b"?", &ticket.get().to_le_bytes(), &point])?;
                }
                Action::Follow(ticket) => waiting.keep(sample, ticket),
                // Every ticket is out, so the sample gets no label.
                _ => (),
            }
        } else {
            let ticket = Ticket::new(u32::from_le_bytes(receive(port)?));
            let label = Label::new(u8::from_le_bytes(receive(port)?));
            // An answer that comes too late is refused, and the promise does not cover its followers.
            if labeler.answer(ticket, label).is_ok() {
                waiting.take(ticket).try_for_each(|sample| store(port, sample, label))?;
            }
        }
        port.write_all(b".").ok()?;
    }
}

fn store(port: &mut impl Write, sample: u64, label: Label) -> Option<()> {
    send(port, [b"=", &sample.to_le_bytes(), &[label.get()]])
}

fn send(port: &mut impl Write, parts: [&[u8]; 3]) -> Option<()> {
    parts.iter().try_for_each(|part| port.write_all(part)).ok()
}

fn receive<const N: usize>(port: &mut impl Read) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    port.read_exact(&mut bytes).ok().map(|()| bytes)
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
