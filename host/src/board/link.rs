//! The host's end of the protocol: a frame is sent until its reply arrives.

use std::{
    convert::Infallible,
    time::{Duration, Instant},
};

use askless_core::wire::{Decoder, Frame, FrameError, VERSION};

use super::Port;
use crate::Result;

/// How long a board may take over one frame, retries and all.
const PATIENCE: Duration = Duration::from_secs(6);
const SHORTEST_WAIT: Duration = Duration::from_millis(50);
const LONGEST_WAIT: Duration = Duration::from_millis(800);

pub(super) struct Link {
    pub(super) port: Port,
    decoder: Decoder<Vec<u8>>,
    number: u32,
    /// A running mean over the exchanges that needed no retry.
    round_trip: Duration,
    pub(super) retries: u64,
}

impl Link {
    pub(super) fn new(port: Port) -> Result<Self> {
        // A random start keeps this conversation's frames apart from an earlier one's.
        let number = getrandom::u32().map_err(|error| port.fault(error))?;
        let decoder = Decoder::new(vec![0; usize::from(u16::MAX)]);
        Ok(Self { port, decoder, number, round_trip: SHORTEST_WAIT, retries: 0 })
    }

    /// Sends a body of requests and returns the body of their replies.
    pub(super) fn exchange(&mut self, body: &[u8]) -> Result<Vec<u8>> {
        self.number = self.number.wrapping_add(1);
        let mut frame = Vec::new();
        let Ok(()) = Frame { number: self.number, body }.encode(|byte| {
            frame.push(byte);
            Ok::<_, Infallible>(())
        });

        let began = Instant::now();
        let mut wait = (4 * self.round_trip).clamp(SHORTEST_WAIT, LONGEST_WAIT);
        let mut heard = 0;
        // Counting the waits, not the clock, allows for a host that was suspended.
        let mut waited = Duration::ZERO;
        while waited < PATIENCE {
            self.port.send(&frame)?;
            let sent = Instant::now();
            if let Some(replies) = self.listen(sent + wait, &mut heard)? {
                if waited.is_zero() {
                    self.round_trip = (7 * self.round_trip + began.elapsed()) / 8;
                }
                return Ok(replies);
            }
            self.retries += 1;
            waited += sent.elapsed().min(wait);
            wait = (2 * wait).min(LONGEST_WAIT);
        }
        // A UART may send one stray byte as it starts.
        Err(self.port.fault(if heard <= 1 {
            format!("no reply in {PATIENCE:?}; check that it is on and runs the askless firmware")
        } else {
            format!("only noise for {PATIENCE:?}; check the baud rate, the cable and the firmware")
        }))
    }

    /// Waits for the reply to the current frame. A sign of damage brings the deadline forward.
    fn listen(&mut self, mut deadline: Instant, heard: &mut usize) -> Result<Option<Vec<u8>>> {
        let mut replies = None;
        while replies.is_none()
            && let Some(timeout) = deadline.checked_duration_since(Instant::now())
        {
            let bytes = self.port.receive(timeout)?;
            *heard += bytes.len();
            for byte in bytes {
                if !self.decoder.feed(byte) {
                    continue;
                }
                match self.decoder.frame() {
                    Err(FrameError::Version(version)) => {
                        return Err(self.port.fault(format!(
                            "its firmware speaks version {version} of the protocol and this \
                             program version {VERSION}; build both from one source"
                        )));
                    }
                    // Not at once: the damage may be to a spare copy, with the reply on its way.
                    Err(_) | Ok(Frame { body: [], .. }) => {
                        deadline = deadline.min(Instant::now() + self.round_trip);
                    }
                    Ok(Frame { number, body }) if number == self.number => {
                        replies = Some(body.to_vec());
                    }
                    Ok(_) => {}
                }
            }
        }
        Ok(replies)
    }
}
