//! The MPS2's UART, timers and two-wire port, for which there is no HAL.

use core::{convert::Infallible, ptr};

use embedded_hal::i2c::{self, ErrorKind, I2c, NoAcknowledgeSource, Operation};
use embedded_io::{ErrorType, Read, ReadReady, Write};

/// The clock of the processor and of every peripheral.
pub(crate) const HERTZ: u32 = 25_000_000;

/// A peripheral's block of registers. Only this file makes them, from the AN386 memory map.
#[derive(Clone, Copy)]
struct Registers(usize);

impl Registers {
    fn read(self, offset: usize) -> u32 {
        // SAFETY: the address is that of a register, which no Rust object overlaps.
        unsafe { ptr::with_exposed_provenance::<u32>(self.0 + offset).read_volatile() }
    }

    fn write(self, offset: usize, value: u32) {
        // SAFETY: as in `read`; none of these peripherals can reach memory.
        unsafe { ptr::with_exposed_provenance_mut::<u32>(self.0 + offset).write_volatile(value) }
    }
}

/// UART 0. It raises interrupt 0 while a byte waits.
pub(crate) struct Uart(Registers);

impl Uart {
    const DATA: usize = 0x00;
    const STATE: usize = 0x04;
    const CONTROL: usize = 0x08;
    const CLEAR: usize = 0x0C;
    const DIVIDER: usize = 0x10;
    /// Bits of `STATE`, `CONTROL` and `CLEAR` alike.
    const TX: u32 = 1 << 0;
    const RX: u32 = 1 << 1;
    const RX_INTERRUPT: u32 = 1 << 3;

    pub(crate) fn new(baud: u32) -> Self {
        let uart = Registers(0x4000_4000);
        uart.write(Self::DIVIDER, HERTZ / baud);
        uart.write(Self::CONTROL, Self::TX | Self::RX | Self::RX_INTERRUPT);
        // QEMU offers no byte until the data register has been read once.
        uart.write(Self::CLEAR, Self::RX);
        uart.read(Self::DATA);
        Self(uart)
    }
}

impl ErrorType for Uart {
    type Error = Infallible;
}

impl ReadReady for Uart {
    fn read_ready(&mut self) -> Result<bool, Infallible> {
        Ok(self.0.read(Self::STATE) & Self::RX != 0)
    }
}

impl Read for Uart {
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize, Infallible> {
        let Some(byte) = bytes.first_mut() else { return Ok(0) };
        while !self.read_ready()? {}
        self.0.write(Self::CLEAR, Self::RX);
        *byte = self.0.read(Self::DATA) as u8;
        Ok(1)
    }
}

impl Write for Uart {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        let Some(&byte) = bytes.first() else { return Ok(0) };
        self.flush()?;
        self.0.write(Self::DATA, byte.into());
        Ok(1)
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        while self.0.read(Self::STATE) & Self::TX != 0 {}
        Ok(())
    }
}

/// A 32-bit timer.
#[derive(Clone, Copy)]
pub(crate) struct Timer(Registers);

impl Timer {
    /// Raises interrupt 8.
    pub(crate) const FIRST: Self = Self(Registers(0x4000_0000));
    /// Raises interrupt 9.
    pub(crate) const SECOND: Self = Self(Registers(0x4000_1000));

    const CONTROL: usize = 0x00;
    const VALUE: usize = 0x04;
    const RELOAD: usize = 0x08;
    const CLEAR: usize = 0x0C;
    const RUN_AND_INTERRUPT: u32 = 0b1001;

    /// Starts it from 0, to wrap at 2³².
    pub(crate) fn start(self) {
        self.0.write(Self::RELOAD, u32::MAX);
        self.0.write(Self::VALUE, u32::MAX);
        self.0.write(Self::CONTROL, Self::RUN_AND_INTERRUPT);
    }

    pub(crate) fn ticks(self) -> u32 {
        !self.0.read(Self::VALUE)
    }

    /// Makes a started timer raise its interrupt in `ticks` from now.
    pub(crate) fn alarm(self, ticks: u32) {
        self.0.write(Self::CLEAR, 1);
        self.0.write(Self::VALUE, ticks);
    }
}

/// The I2C bus of shield 1. The hardware only sets and reads the two lines.
pub(crate) struct TwoWire(Registers);

impl TwoWire {
    pub(crate) const SHIELD: Self = Self(Registers(0x4002_A000));

    const RELEASE: usize = 0x00;
    const PULL_LOW: usize = 0x04;
    const CLOCK: u32 = 1 << 0;
    const DATA: u32 = 1 << 1;

    fn set(&mut self, line: u32, high: bool) {
        self.0.write(if high { Self::RELEASE } else { Self::PULL_LOW }, line);
        // 5 µs at each level keeps the bus within 100 kHz.
        cortex_m::asm::delay(HERTZ / 200_000);
    }

    /// Moves the data line while the clock is high: down is a start, up is a stop.
    fn condition(&mut self, rising: bool) {
        self.set(Self::DATA, !rising);
        self.set(Self::CLOCK, true);
        self.set(Self::DATA, rising);
        self.set(Self::CLOCK, rising);
    }

    /// Sends a bit and returns what the line held; sending 1 lets the device speak.
    fn bit(&mut self, bit: bool) -> bool {
        self.set(Self::DATA, bit);
        self.set(Self::CLOCK, true);
        let level = self.0.read(Self::RELEASE) & Self::DATA != 0;
        self.set(Self::CLOCK, false);
        level
    }

    fn byte(&mut self, byte: u8) -> u8 {
        (0..8).rev().fold(0, |read, bit| read << 1 | u8::from(self.bit(byte >> bit & 1 == 1)))
    }

    fn send(&mut self, byte: u8, source: NoAcknowledgeSource) -> Result<(), ErrorKind> {
        self.byte(byte);
        if self.bit(true) { Err(ErrorKind::NoAcknowledge(source)) } else { Ok(()) }
    }

    fn operate(&mut self, address: u8, operations: &mut [Operation<'_>]) -> Result<(), ErrorKind> {
        let is_read = |operation: &Operation<'_>| matches!(operation, Operation::Read(_));
        // Neighbours of one direction share a start, and only their last byte is not acknowledged.
        for run in operations.chunk_by_mut(|a, b| is_read(a) == is_read(b)) {
            self.condition(false);
            self.send(address << 1 | u8::from(is_read(&run[0])), NoAcknowledgeSource::Address)?;
            let mut acknowledge = false;
            for operation in &mut *run {
                match operation {
                    Operation::Write(bytes) => {
                        bytes.iter().try_for_each(|&b| self.send(b, NoAcknowledgeSource::Data))?;
                    }
                    Operation::Read(bytes) => bytes.iter_mut().for_each(|byte| {
                        if acknowledge {
                            self.bit(false);
                        }
                        *byte = self.byte(0xFF);
                        acknowledge = true;
                    }),
                }
            }
            if acknowledge {
                self.bit(true);
            }
        }
        Ok(())
    }
}

impl i2c::ErrorType for TwoWire {
    type Error = ErrorKind;
}

impl I2c for TwoWire {
    fn transaction(&mut self, address: u8, steps: &mut [Operation<'_>]) -> Result<(), ErrorKind> {
        let result = self.operate(address, steps);
        self.condition(true);
        result
    }
}
