//! The flags that say which board to talk to.

use std::path::PathBuf;

use crate::{
    Error, Result,
    board::{Board, Device, Emulator, Port},
    cli::terminal,
    output::printable,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Which board")]
pub(crate) struct BoardArgs {
    /// Build the firmware for this board and run it in an emulator
    #[arg(long, global = true, value_enum, value_name = "NAME")]
    board: Option<Board>,
    /// With --board: take this ELF file and build nothing
    #[arg(long, global = true, value_name = "ELF")]
    firmware: Option<PathBuf>,
    /// The serial port of a running board, such as /dev/ttyACM0
    #[arg(long, global = true, value_name = "DEV")]
    port: Option<String>,
    /// With --port: its speed [default: 115200]
    #[arg(long, global = true, value_name = "RATE", value_parser = clap::value_parser!(u32).range(1..))]
    baud: Option<u32>,
}

impl BoardArgs {
    pub(crate) fn missing() -> Error {
        Error::input(
            "say which board: --port DEV for a running one, or --board NAME to emulate one",
        )
    }

    pub(crate) fn is_emulated(&self) -> bool {
        self.board.is_some()
    }

    /// As [`open`](Self::open), with a warning if the board could not go on from its save.
    pub(crate) fn connect(&self, counts_instructions: bool) -> Result<Option<Device>> {
        let Some(mut device) = self.open(counts_instructions)? else { return Ok(None) };
        if let Some(error) = device.load_error()? {
            terminal::warn(format!("{}: {error}", printable(device.name())));
        }
        Ok(Some(device))
    }

    /// The board that the flags name, if any. An emulator can count instructions or keep real time.
    pub(super) fn open(&self, counts_instructions: bool) -> Result<Option<Device>> {
        // Checked here, since clap does not relate flags on both sides of a subcommand.
        let port = match (self.board, &self.port) {
            (Some(_), Some(_)) => return Err(Error::input("give --board or --port, not both")),
            (None, _) if self.firmware.is_some() => {
                return Err(Error::input("--firmware needs --board, to say what to emulate"));
            }
            (_, None) if self.baud.is_some() => return Err(Error::input("--baud needs --port")),
            (None, None) => return Ok(None),
            (None, Some(path)) => Port::serial(path, self.baud.unwrap_or(Port::BAUD))?,
            (Some(board), None) => {
                // A first build takes a minute: too long to wait for news of a missing emulator.
                if self.firmware.is_none() {
                    board.emulator()?;
                }
                let emulator = Emulator::new(board, self.elf(board)?);
                if counts_instructions { emulator.counting_instructions() } else { emulator }
                    .start()?
            }
        };
        Device::connect(port).map(Some)
    }

    /// The file to write to a physical board of the kind that the flags name.
    pub(super) fn image(&self) -> Result<Vec<u8>> {
        match (self.board, &self.port, self.baud) {
            (Some(board), None, None) => board.image(&self.elf(board)?),
            _ => Err(Error::input("give --board NAME and no port, to say whose firmware to write")),
        }
    }

    fn elf(&self, board: Board) -> Result<PathBuf> {
        let build =
            || terminal::while_showing(format!("building the {board} firmware"), || board.build());
        self.firmware.clone().map_or_else(build, Ok)
    }
}

/// Refuses what would supersede a save that the board could not open.
pub(super) fn keep_unopened_save(device: &mut Device) -> Result<()> {
    let refusal = "only `askless device configure` replaces the board's save";
    device.load_error()?.map_or(Ok(()), |_| Err(Error::input(refusal)))
}
