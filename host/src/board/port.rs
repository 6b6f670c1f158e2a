//! A line to a board.

use std::{
    fmt::Display,
    io::{self, ErrorKind, Read, Write},
    time::Duration,
};

use serialport::SerialPort;

use crate::{Error, Result};

/// Bytes both ways.
pub(super) trait Transport: Send {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()>;

    /// Whatever arrives first; nothing if `timeout` passes. The end of the line is an error.
    fn receive(&mut self, timeout: Duration) -> io::Result<Vec<u8>>;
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
        let port = serialport::new(path, baud).open().map_err(|error| {
            let advice = match error.kind() {
                serialport::ErrorKind::Io(ErrorKind::PermissionDenied) => {
                    "ask for access to it (on Linux, join the group dialout)"
                }
                _ => "check the name, the cable, and that no other program has it open",
            };
            Error::input(format!("{path}: cannot open it as a serial port ({error}); {advice}"))
        })?;
        Ok(Self { name: path.to_owned(), line: Box::new(port), ticks_per_instruction: None })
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

impl Transport for Box<dyn SerialPort> {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.set_timeout(Duration::from_secs(1))?;
        match self.write_all(bytes) {
            // A frame that did not get out is one more lost frame.
            Err(error) if error.kind() == ErrorKind::TimedOut => Ok(()),
            result => result,
        }
    }

    fn receive(&mut self, timeout: Duration) -> io::Result<Vec<u8>> {
        let mut bytes = [0; 512];
        self.set_timeout(timeout)?;
        match self.read(&mut bytes) {
            Ok(0) => Err(ErrorKind::UnexpectedEof.into()),
            Ok(count) => Ok(bytes[..count].to_vec()),
            Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {
                Ok(Vec::new())
            }
            Err(error) => Err(error),
        }
    }
}
