//! A board under QEMU.

use std::{
    env,
    ffi::OsString,
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

use object::Object;

use super::{Board, Port, build::checkout, port::Transport};
use crate::{Error, Result};

/// With `-icount shift=10` an instruction takes 2¹⁰ emulated nanoseconds, so a timer counts them.
const COUNTING: [&str; 2] = ["-icount", "shift=10"];
const SECONDS_PER_INSTRUCTION: f64 = 1024e-9;

/// A board to start under QEMU.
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

    /// Passes further arguments to QEMU.
    pub fn arguments(mut self, arguments: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// Starts QEMU. It ends when the port is dropped, or this process ends in any way.
    pub fn start(&self) -> Result<Port> {
        let spec = self.board.spec();
        self.check_firmware()?;
        let complaints = tempfile::tempfile().map_err(Error::io("a temporary file"))?;
        let mut command = Command::new(self.board.qemu()?);
        command
            .args(spec.machine)
            .args(["-display", "none", "-monitor", "none", "-nic", "none", "-serial", "stdio"])
            .args(if self.counts_instructions { &COUNTING[..] } else { &[] })
            .args(&self.arguments)
            .arg("-kernel")
            .arg(&self.firmware)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(complaints.try_clone().map_err(Error::io("a temporary file"))?);
        let watchdog = Watchdog::over(&mut command).map_err(Error::io("/bin/sh"))?;
        let mut qemu = command.spawn().map_err(Error::io(spec.qemu))?;

        let output = read_apart(qemu.stdout.take().expect("it was piped"));
        Ok(Port {
            name: format!("the emulated {}", self.board),
            line: Box::new(RunningQemu { qemu, _watchdog: watchdog, output, complaints }),
            ticks_per_instruction: (self.counts_instructions)
                .then_some(spec.ticks_per_second * SECONDS_PER_INSTRUCTION),
        })
    }

    /// QEMU would take any file for raw code, and run it.
    fn check_firmware(&self) -> Result<()> {
        let spec = self.board.spec();
        let bytes = fs::read(&self.firmware).map_err(Error::file(&self.firmware))?;
        if object::File::parse(&*bytes).is_ok_and(|elf| elf.architecture() == spec.architecture) {
            return Ok(());
        }
        Err(Error::input(format!(
            "{}: not an ELF file for {}; build it for {}",
            self.firmware.display(),
            self.board,
            spec.target
        )))
    }
}

impl Board {
    /// The QEMU that emulates it: on `PATH`, or else where the test command unpacks it.
    #[doc(hidden)]
    pub fn qemu(self) -> Result<PathBuf> {
        find_qemu(self.spec().qemu)
    }
}

fn find_qemu(name: &str) -> Result<PathBuf> {
    let file = Path::new(name).with_extension(env::consts::EXE_EXTENSION);
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .chain(checkout().map(|checkout| checkout.join("target/tools/bin")))
        .map(|folder| folder.join(&file))
        .find(|program| program.is_file())
        .ok_or_else(|| {
            Error::input(format!(
                "{name} is not installed; install QEMU (Debian: qemu-system-arm and \
                 qemu-system-misc), or run `tests/setup qemu` in an askless checkout"
            ))
        })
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

struct RunningQemu {
    qemu: Child,
    _watchdog: Watchdog,
    output: Receiver<Vec<u8>>,
    complaints: File,
}

impl RunningQemu {
    fn last_words(&mut self) -> io::Error {
        let mut text = String::new();
        // The error is worth giving even without QEMU's reason.
        let _ = self.complaints.rewind().and_then(|()| self.complaints.read_to_string(&mut text));
        let reason = text.lines().find(|line| !line.is_empty() && !line.contains("warning:"));
        io::Error::other(format!("QEMU has stopped ({})", reason.unwrap_or("it gave no reason")))
    }
}

impl Transport for RunningQemu {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        let input = self.qemu.stdin.as_mut().expect("it was piped");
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

impl Drop for RunningQemu {
    fn drop(&mut self) {
        let _ = self.qemu.kill().and_then(|()| self.qemu.wait());
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_missing_qemu_is_named_with_the_way_to_get_it() {
        let said = super::find_qemu("qemu-system-none").unwrap_err().to_string();
        assert!(said.starts_with("qemu-system-none is not installed; install QEMU"), "{said}");
    }
}
