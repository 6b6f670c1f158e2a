//! A line to a board.

use std::{
    fmt::Display,
    io::{self, ErrorKind, Read, Write},
    time::{Duration, Instant},
};

use serialport::SerialPort;

use crate::{Error, Result};

/// Bytes both ways.
pub(super) trait Transport: Send {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()>;

    /// Whatever arrives first; nothing if `timeout` passes. The end of the line is an error.
    fn receive(&mut self, timeout: Duration) -> io::Result<Vec<u8>>;

    /// How long a byte takes on the wire. `send` may return before any has gone.
    fn byte_time(&self) -> Duration {
        Duration::ZERO
    }

    /// The line's clock, which a model may run faster than the real one.
    fn now(&self) -> Instant {
        Instant::now()
    }
}

/// A line to a board: a serial device, or a running [`Emulator`](super::Emulator).
pub struct Port {
    pub(super) name: String,
    pub(super) line: Box<dyn Transport>,
    /// Known only where an emulator counts instructions.
    pub(super) ticks_per_instruction: Option<f64>,
}

impl Port {
    /// The rate of the stock firmware's UART.
    pub const BAUD: u32 = 115_200;

    /// Opens a serial device, such as `/dev/ttyACM0` or `COM3`, for this program alone.
    pub fn serial(path: &str, baud: u32) -> Result<Self> {
        // Windows leaves DTR low, which a board's USB stack takes to mean that no host is there.
        let port = serialport::new(path, baud).dtr_on_open(true).open().map_err(|error| {
            let advice = match error.kind() {
                serialport::ErrorKind::Io(ErrorKind::PermissionDenied) => {
                    "ask for access to it (on Linux, join the group dialout)"
                }
                _ => "check the name, the cable, and that no other program has it open",
            };
            Error::input(format!("{path}: cannot open it as a serial port ({error}); {advice}"))
        })?;
        Ok(Self {
            name: path.to_owned(),
            line: Box::new(SerialLine { port, baud }),
            ticks_per_instruction: None,
        })
    }

    /// Sends raw bytes.
    pub fn send(&mut self, bytes: &[u8]) -> Result<()> {
        self.line.send(bytes).map_err(|error| self.fault(error))
    }

    /// The raw bytes that arrive first; none if `timeout` passes.
    pub fn receive(&mut self, timeout: Duration) -> Result<Vec<u8>> {
        self.line.receive(timeout).map_err(|error| self.fault(error))
    }

    /// An error that names the board.
    pub(super) fn fault(&self, what: impl Display) -> Error {
        Error::Peer(format!("{}: {what}", self.name))
    }
}

struct SerialLine {
    port: Box<dyn SerialPort>,
    baud: u32,
}

impl Transport for SerialLine {
    /// Eight bits, a start bit and a stop bit.
    fn byte_time(&self) -> Duration {
        Duration::from_secs(10).checked_div(self.baud).unwrap_or_default()
    }

    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.port.set_timeout(Duration::from_secs(1))?;
        match self.port.write_all(bytes) {
            // A frame that did not get out is one more lost frame.
            Err(error) if error.kind() == ErrorKind::TimedOut => Ok(()),
            result => result,
        }
    }

    fn receive(&mut self, timeout: Duration) -> io::Result<Vec<u8>> {
        let mut bytes = [0; 512];
        self.port.set_timeout(timeout)?;
        match self.port.read(&mut bytes) {
            Ok(0) => Err(ErrorKind::UnexpectedEof.into()),
            Ok(count) => Ok(bytes[..count].to_vec()),
            Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {
                Ok(Vec::new())
            }
            Err(error) => Err(error),
        }
    }
}
