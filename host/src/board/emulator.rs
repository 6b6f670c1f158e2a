//! An emulated board, as a process of its own.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, Read, Seek, Write},
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

use tempfile::NamedTempFile;

use super::{Board, Port, port::Transport};
use crate::{Error, Result, cleanup::Cleanup};

/// A board to emulate: the Pico under rp2040js, and the others under QEMU.
#[derive(Clone, Debug)]
pub struct Emulator {
    board: Board,
    firmware: PathBuf,
    counts_instructions: bool,
    arguments: Vec<OsString>,
}

impl Emulator {
    /// `board`, running the ELF file `firmware` in real time.
    pub fn new(board: Board, firmware: impl Into<PathBuf>) -> Self {
        Self { board, firmware: firmware.into(), counts_instructions: false, arguments: Vec::new() }
    }

    /// Ties the board's clocks to its instructions, so that they can be counted.
    pub fn counting_instructions(self) -> Self {
        Self { counts_instructions: true, ..self }
    }

    /// Passes further arguments to QEMU, or to the Pico's `firmware/emulator/main.js`.
    pub fn arguments(mut self, arguments: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// Starts the board. It ends when the port is dropped, or this process ends in any way.
    pub fn start(&self) -> Result<Port> {
        let (_, ticks_per_instruction) = self.board.spec().emulation.counting();
        Ok(Port {
            name: self.name(),
            line: Box::new(self.spawn()?),
            ticks_per_instruction: self.counts_instructions.then_some(ticks_per_instruction),
        })
    }

    /// Runs a board whose [arguments](Self::arguments) make it stop by itself, and waits for that.
    pub fn run(&self) -> Result<()> {
        let mut running = self.spawn()?;
        // The channel closes when the emulator does. What the board says until then is dropped.
        running.output.iter().for_each(drop);
        match running.process.wait() {
            Ok(status) if status.success() => Ok(()),
            _ => Err(Error::Peer(format!("{}: {}", self.name(), running.last_words()))),
        }
    }

    fn name(&self) -> String {
        format!("the emulated {}", self.board)
    }

    fn spawn(&self) -> Result<Running> {
        let emulation = self.board.spec().emulation;
        let (mut command, image) = self.board.emulating(&self.firmware)?;
        let complaints = tempfile::tempfile().map_err(Error::io("a temporary file"))?;
        command
            .args(if self.counts_instructions { emulation.counting().0 } else { &[] })
            .args(&self.arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(complaints.try_clone().map_err(Error::io("a temporary file"))?);
        let watchdog = Watchdog::over(&mut command).map_err(Error::io("/bin/sh"))?;
        let mut process = command.spawn().map_err(Error::io(command.get_program().display()))?;
        let output = read_apart(process.stdout.take().expect("it was piped"));
        let name = emulation.name();
        Ok(Running { name, process, _watchdog: watchdog, _image: image, output, complaints })
    }
}

/// A shell that kills its process group when its input ends, which not even `kill -9` of this
/// process can prevent. Ctrl-C does not reach that group, so we can finish with the board still running.
struct Watchdog(Option<Child>);

impl Watchdog {
    /// Puts `command` into the group. The watchdog starts first, so no moment is unguarded.
    #[cfg(unix)]
    fn over(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;

        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read -r _; kill -9 0"]).process_group(0);
        let shell =
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        command.process_group(shell.id().cast_signed());
        Ok(Self(Some(shell)))
    }

    /// Elsewhere, Ctrl-C reaches every program of the console.
    #[cfg(not(unix))]
    fn over(_: &mut Command) -> io::Result<Self> {
        Ok(Self(None))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Waiting closes its input.
        let _ = self.0.as_mut().map(Child::wait);
    }
}

/// Reads on another thread, since a pipe has no timeout.
fn read_apart(mut pipe: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::sync_channel(1024);
    thread::spawn(move || {
        let mut bytes = [0; 512];
        while let Ok(count @ 1..) = pipe.read(&mut bytes)
            && sender.send(bytes[..count].to_vec()).is_ok()
        {}
    });
    receiver
}

struct Running {
    name: &'static str,
    process: Child,
    _watchdog: Watchdog,
    _image: Option<Cleanup<NamedTempFile>>,
    output: Receiver<Vec<u8>>,
    complaints: File,
}

impl Running {
    fn last_words(&mut self) -> io::Error {
        let mut text = String::new();
        // The error is worth giving even without the emulator's reason.
        let _ = self.complaints.rewind().and_then(|()| self.complaints.read_to_string(&mut text));
        let reason = text.lines().find(|line| !line.is_empty() && !line.contains("warning:"));
        io::Error::other(format!(
            "{} has stopped ({})",
            self.name,
            reason.unwrap_or("it gave no reason")
        ))
    }
}

impl Transport for Running {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        let input = self.process.stdin.as_mut().expect("it was piped");
        input.write_all(bytes).map_err(|_| self.last_words())
    }

    fn receive(&mut self, timeout: Duration) -> io::Result<Vec<u8>> {
        match self.output.recv_timeout(timeout) {
            Ok(bytes) => Ok(bytes),
            Err(RecvTimeoutError::Timeout) => Ok(Vec::new()),
            Err(RecvTimeoutError::Disconnected) => Err(self.last_words()),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
