//! The two emulators: where each is installed, and how it is started.

use std::{
    env,
    io::Write,
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::NamedTempFile;

use super::{Board, checkout::Checkout};
use crate::{Error, Result, cleanup::Cleanup};

/// With `-icount shift=10` an instruction takes 2¹⁰ emulated nanoseconds, so a timer counts them.
const QEMU_COUNTING: [&str; 2] = ["-icount", "shift=10"];
const QEMU_SECONDS_PER_INSTRUCTION: f64 = 1024e-9;

/// What emulates a board.
#[derive(Clone, Copy)]
pub(super) enum Emulation {
    Qemu {
        program: &'static str,
        machine: &'static [&'static str],
        /// How fast the firmware's stopwatch runs.
        ticks_per_second: f64,
    },
    /// The script in `firmware/emulator`, under Node.js.
    Rp2040js,
}

impl Emulation {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Qemu { .. } => "QEMU",
            Self::Rp2040js => "rp2040js",
        }
    }

    /// The argument with which `tests/setup` installs it.
    pub(super) fn setup_part(self) -> &'static str {
        match self {
            Self::Qemu { .. } => "qemu",
            Self::Rp2040js => "pico",
        }
    }

    /// The arguments that make it count instructions, and the stopwatch's ticks for each.
    pub(super) fn counting(self) -> (&'static [&'static str], f64) {
        match self {
            Self::Qemu { ticks_per_second, .. } => {
                (&QEMU_COUNTING, ticks_per_second * QEMU_SECONDS_PER_INSTRUCTION)
            }
            Self::Rp2040js => (&["--count-instructions"], 1.0),
        }
    }
}

impl Board {
    /// The command that starts its emulator, or else how to install that.
    #[doc(hidden)]
    pub fn emulator(self) -> Result<Command> {
        let checkout = Checkout::find(self);
        match self.spec().emulation {
            Emulation::Qemu { program, machine, .. } => {
                let mut qemu = Command::new(find_qemu(program, checkout)?);
                qemu.args(machine).args(["-display", "none", "-monitor", "none", "-nic", "none"]);
                qemu.args(["-serial", "stdio"]);
                Ok(qemu)
            }
            Emulation::Rp2040js => {
                let checkout = checkout?;
                let missing = |what| {
                    Error::input(format!("{what} is not installed; run {}", checkout.setup("pico")))
                };
                let mut node = Command::new(find("node", None).ok_or_else(|| missing("Node.js"))?);
                if !checkout.path("target/tools/pico/node_modules/rp2040js").is_dir() {
                    return Err(missing("rp2040js"));
                }
                node.arg(checkout.path("firmware/emulator/main.js"));
                Ok(node)
            }
        }
    }

    /// The command that emulates it running an ELF file, and a file that must outlast the command.
    pub(super) fn emulating(
        self,
        firmware: &Path,
    ) -> Result<(Command, Option<Cleanup<NamedTempFile>>)> {
        // This also checks the file. QEMU would take any for raw code, and run it.
        let image = self.image(firmware)?;
        let mut command = self.emulator()?;
        if let Emulation::Qemu { .. } = self.spec().emulation {
            command.arg("-kernel").arg(firmware);
            return Ok((command, None));
        }
        let uf2 = Cleanup::new(|| NamedTempFile::with_suffix(".uf2"))
            .and_then(|uf2| uf2.with(|file| file.write_all(&image)).map(|()| uf2))
            .map_err(Error::io("a temporary file"))?;
        command.arg(uf2.with(|file| file.path().to_owned()));
        Ok((command, Some(uf2)))
    }
}

/// A program on `PATH`, or else in `folder`.
fn find(name: &str, folder: Option<PathBuf>) -> Option<PathBuf> {
    let file = Path::new(name).with_extension(env::consts::EXE_EXTENSION);
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .chain(folder)
        .map(|folder| folder.join(&file))
        .find(|program| program.is_file())
}

/// With a built firmware and QEMU on `PATH`, no checkout is needed.
fn find_qemu(name: &str, checkout: Result<Checkout>) -> Result<PathBuf> {
    let tools = checkout.as_ref().ok().map(|checkout| checkout.path("target/tools/bin"));
    find(name, tools).ok_or_else(|| {
        let missing = format!("{name} is not installed");
        Error::input(match checkout {
            Ok(checkout) => format!(
                "{missing}; install QEMU (Debian: qemu-system-arm and qemu-system-misc), or run {}",
                checkout.setup("qemu")
            ),
            Err(no_checkout) => format!("{missing}, and {no_checkout}"),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_qemu_is_named_with_the_way_to_get_it() {
        let checkout = Checkout::find(Board::Mps2);
        let said = find_qemu("qemu-system-none", checkout).unwrap_err().to_string();
        assert!(said.starts_with("qemu-system-none is not installed; install QEMU"), "{said}");
        assert!(said.ends_with("/tests/setup qemu`"), "{said}");
    }
}
