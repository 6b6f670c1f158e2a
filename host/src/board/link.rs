//! The host's end of the protocol: a frame is sent until its reply arrives.
//!
//! A board reads nothing while it sends, and its UART holds only a few bytes. So a frame that meets
//! one of the board's on the line is lost, and draws a reply that can spoil the next. To end that
//! chain, the host follows any trouble by [clearing the line](Link::clear_line).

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
/// The bytes of a board's reply to a damaged frame, and a few more.
const DAMAGE_REPLY_BYTES: u32 = 16;
/// More bytes than any reply has. Noise does not hold off a retry for longer than these take.
const LONGEST_REPLY_BYTES: u32 = 512;

pub(super) struct Link {
    pub(super) port: Port,
    decoder: Decoder<Vec<u8>>,
    number: u32,
    /// A running mean over the exchanges that needed no retry.
    round_trip: Duration,
    /// When the last byte that was sent will have left the wire.
    sent_by: Instant,
    /// The bytes that have come during this exchange.
    heard: usize,
    pub(super) retries: u64,
}

impl Link {
    pub(super) fn new(port: Port) -> Result<Self> {
        // A random start keeps this conversation's frames apart from an earlier one's.
        let number = getrandom::u32().map_err(|error| port.fault(error))?;
        let decoder = Decoder::new(vec![0; usize::from(u16::MAX)]);
        let (round_trip, sent_by) = (SHORTEST_WAIT, port.line.now());
        Ok(Self { port, decoder, number, round_trip, sent_by, heard: 0, retries: 0 })
    }

    /// Sends a body of requests and returns the body of their replies.
    pub(super) fn exchange(&mut self, body: &[u8]) -> Result<Vec<u8>> {
        self.number = self.number.wrapping_add(1);
        let mut frame = Vec::new();
        let Ok(()) = Frame { number: self.number, body }.encode(|byte| {
            frame.push(byte);
            Ok::<_, Infallible>(())
        });

        let mut wait = (4 * self.round_trip).clamp(SHORTEST_WAIT, LONGEST_WAIT);
        self.heard = 0;
        // Counting the waits, not the clock, allows for a host that was suspended.
        let mut waited = Duration::ZERO;
        while waited < PATIENCE {
            let began = self.now();
            self.send(&frame)?;
            let replies = self.listen(wait)?;
            let took = self.now() - began;
            match replies {
                Some(replies) if waited.is_zero() => {
                    self.round_trip = (7 * self.round_trip + took) / 8;
                    return Ok(replies);
                }
                // The board may have a copy of the frame, or a piece of one, still to reply to.
                Some(replies) => return self.clear_line().map(|_| replies),
                None => (),
            }
            if let Some(replies) = self.clear_line()? {
                return Ok(replies);
            }
            self.retries += 1;
            waited += (self.now() - began).min(wait + self.quiet());
            wait = (2 * wait).min(LONGEST_WAIT);
        }
        // A UART may send one stray byte as it starts.
        Err(self.port.fault(if self.heard <= 1 {
            format!("no reply in {PATIENCE:?}; check that it is on and runs the askless firmware")
        } else {
            format!("only noise for {PATIENCE:?}; check the baud rate, the cable and the firmware")
        }))
    }

    fn now(&self) -> Instant {
        self.port.line.now()
    }

    /// A board that has been silent for so long, and is not busy, has no more to say.
    fn quiet(&self) -> Duration {
        self.round_trip.min(LONGEST_WAIT) + DAMAGE_REPLY_BYTES * self.port.line.byte_time()
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        self.sent_by =
            self.sent_by.max(self.now()) + bytes.len() as u32 * self.port.line.byte_time();
        self.port.send(bytes)
    }

    /// Ends any piece of a frame that the board holds, and waits until it has said all that it has
    /// to. Gives the reply to the current frame, if that is among it.
    fn clear_line(&mut self) -> Result<Option<Vec<u8>>> {
        self.send(&[0])?;
        let replies = self.listen(self.quiet())?;
        if replies.is_some() {
            self.listen(self.quiet())?;
        }
        Ok(replies)
    }

    /// Waits for the reply to the current frame, until both sides have been silent for `wait`. A
    /// sign of damage shortens that.
    fn listen(&mut self, mut wait: Duration) -> Result<Option<Vec<u8>>> {
        let mut silent_since = self.sent_by.max(self.now());
        let latest = silent_since + wait + LONGEST_REPLY_BYTES * self.port.line.byte_time();
        let mut replies = None;
        while replies.is_none()
            && let deadline = latest.min(silent_since + wait)
            && deadline > self.now()
        {
            let bytes = self.port.receive(deadline - self.now())?;
            self.heard += bytes.len();
            if !bytes.is_empty() {
                silent_since = silent_since.max(self.now());
            }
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
                    Err(_) | Ok(Frame { body: [], .. }) => wait = wait.min(self.quiet()),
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

#[cfg(test)]
mod tests;
