//! A program's process and its two pipes, neither of which can block the caller.

use std::{
    io::{self, PipeReader, Read, Write},
    process::{Child, ExitStatus},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
        mpsc::{self, Sender},
    },
    thread,
    time::Duration,
};

use crate::{label::shell, log::MAX_LINE_BYTES};

const CHUNK_BYTES: usize = 8192;

pub(super) struct Process {
    child: Child,
    /// To the thread that writes, until the input is closed.
    input: Option<Sender<Vec<u8>>>,
    /// The bytes that this thread has yet to write.
    unwritten: Arc<AtomicUsize>,
    /// The program's own end of its input, which tells how much it has yet to read.
    their_input: PipeReader,
    output: Output,
    /// What has been read, and is no whole line yet or has not been taken.
    received: Vec<u8>,
    is_output_closed: bool,
}

impl Process {
    pub(super) fn start(command: &str) -> io::Result<Self> {
        let ((their_input, mut pipe), (output, their_output)) = (io::pipe()?, io::pipe()?);
        let child = shell(command).stdin(their_input.try_clone()?).stdout(their_output).spawn()?;
        let ((input, to_write), unwritten) = (mpsc::channel(), Arc::new(AtomicUsize::new(0)));
        let count = Arc::clone(&unwritten);
        thread::spawn(move || {
            to_write.iter().try_for_each(|bytes: Vec<u8>| {
                pipe.write_all(&bytes).map(|()| _ = count.fetch_sub(bytes.len(), Ordering::SeqCst))
            })
        });
        let (input, output, received) = (Some(input), Output::new(output), Vec::new());
        Ok(Self { child, input, unwritten, their_input, output, received, is_output_closed: false })
    }

    pub(super) fn send(&self, bytes: &[u8]) {
        self.unwritten.fetch_add(bytes.len(), Ordering::SeqCst);
        // A program that has gone is noticed by its output.
        let _ = self.input.as_ref().map(|input| input.send(bytes.into()));
    }

    pub(super) fn close_input(&mut self) {
        self.input = None;
    }

    /// Whether the program has read all that was sent, as far as the system tells.
    pub(super) fn has_read_all(&self) -> bool {
        self.unwritten.load(Ordering::SeqCst) == 0 && unread(&self.their_input) == 0
    }

    /// Whether the program has not begun to read the last so many bytes, as far as the system tells.
    pub(super) fn has_left_unread(&self, bytes: usize) -> bool {
        /// Every pipe holds so many.
        const ROOM: u64 = 512;
        loop {
            let is_written = self.unwritten.load(Ordering::SeqCst) == 0;
            let waiting = unread(&self.their_input);
            if is_written || waiting >= ROOM || cfg!(not(unix)) {
                return waiting >= ROOM.min(bytes as u64);
            }
            thread::yield_now();
        }
    }

    /// The next line, unless the program is silent for `wait`. One that is too long is cut.
    pub(super) fn line(&mut self, wait: Duration) -> Option<Vec<u8>> {
        let mut searched = 0;
        loop {
            let end = memchr::memchr(b'\n', &self.received[searched..]).map(|at| searched + at + 1);
            searched = self.received.len();
            if let Some(end) = end.or((searched > MAX_LINE_BYTES).then_some(searched)) {
                return Some(self.received.drain(..end).collect());
            } else if self.is_output_closed {
                return None;
            }
            let bytes = self.output.read(wait)?;
            self.is_output_closed = bytes.is_empty();
            self.received.extend(bytes);
        }
    }

    pub(super) fn is_output_closed(&self) -> bool {
        self.is_output_closed
    }

    /// Takes what the program wrote after its last line break, unless that is blank.
    pub(super) fn rest(&mut self) -> Option<Vec<u8>> {
        Some(std::mem::take(&mut self.received)).filter(|rest| !rest.trim_ascii().is_empty())
    }

    /// How it ended, if it has.
    pub(super) fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The next bytes, which are none at the pipe's end.
fn chunk(mut pipe: &PipeReader) -> Vec<u8> {
    let mut bytes = [0; CHUNK_BYTES];
    loop {
        match pipe.read(&mut bytes) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            length => return bytes[..length.unwrap_or(0)].into(),
        }
    }
}

#[cfg(unix)]
fn unread(pipe: &PipeReader) -> u64 {
    rustix::io::ioctl_fionread(pipe).unwrap_or(0)
}

#[cfg(not(unix))]
fn unread(_: &PipeReader) -> u64 {
    0
}

/// No thread stands between, so a read sees all that was written before it.
#[cfg(unix)]
struct Output(PipeReader);

#[cfg(unix)]
impl Output {
    fn new(pipe: PipeReader) -> Self {
        Self(pipe)
    }

    /// The next [`chunk`], if it comes within `wait`.
    fn read(&self, wait: Duration) -> Option<Vec<u8>> {
        use rustix::event::{PollFd, PollFlags, poll};

        let wait = wait.try_into().ok()?;
        let ready = || poll(&mut [PollFd::new(&self.0, PollFlags::IN)], Some(&wait));
        (rustix::io::retry_on_intr(ready).ok()? > 0).then(|| chunk(&self.0))
    }
}

/// Here a pipe has no timeout, so a thread reads it.
#[cfg(not(unix))]
struct Output(mpsc::Receiver<Vec<u8>>);

#[cfg(not(unix))]
impl Output {
    fn new(pipe: PipeReader) -> Self {
        let (sender, chunks) = mpsc::sync_channel(1);
        thread::spawn(move || while sender.send(chunk(&pipe)).is_ok() {});
        Self(chunks)
    }

    /// The next [`chunk`], if it comes within `wait`.
    fn read(&self, wait: Duration) -> Option<Vec<u8>> {
        self.0.recv_timeout(wait).ok()
    }
}
