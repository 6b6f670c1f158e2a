//! Building the stock firmware.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::Value;

use super::Board;
use crate::{Error, Result};

/// The askless source tree that this program lies in, or else the one that it was built from.
pub(super) fn checkout() -> Option<PathBuf> {
    let program = env::current_exe().unwrap_or_default();
    let built_from = Path::new(env!("CARGO_MANIFEST_DIR")).parent();
    let is_checkout = |folder: &&Path| folder.join("firmware/boards/microbit.rs").is_file();
    program.ancestors().chain(built_from).find(is_checkout).map(Path::to_owned)
}

impl Board {
    /// Builds the board's firmware with cargo, if it is not up to date, and returns the ELF file.
    pub fn build(self) -> Result<PathBuf> {
        let facts = self.facts();
        let checkout = checkout().ok_or_else(|| {
            Error::input(format!(
                "the firmware's source is not here; run `cargo {self}` in the firmware folder of an \
                 askless checkout, and pass the ELF file that it builds with --firmware"
            ))
        })?;
        let output = Command::new("cargo")
            .current_dir(checkout.join("firmware"))
            .args(["build", "--quiet", "--release", "--message-format=json-render-diagnostics"])
            .args(["--bin", facts.name, "--target", facts.target])
            .args(["--no-default-features", "--features", facts.name])
            // Flags meant for the host would replace those that find the target.
            .env_remove("RUSTFLAGS")
            .env_remove("CARGO_ENCODED_RUSTFLAGS")
            .stdin(Stdio::null())
            .output()
            .map_err(Error::io(
                "cannot run cargo to build the firmware (--firmware takes a built one)",
            ))?;

        let complaints = String::from_utf8_lossy(&output.stderr);
        if complaints.contains("can't find crate for `core`") {
            return Err(Error::input(format!(
                "Rust's {0} target is missing; run `rustup target add {0}`, or `{1} targets`",
                facts.target,
                checkout.join("tests/setup").display(),
            )));
        }
        serde_json::Deserializer::from_slice(&output.stdout)
            .into_iter::<Value>()
            .find_map(|message| Some(PathBuf::from(message.ok()?["executable"].as_str()?)))
            .filter(|_| output.status.success())
            .ok_or_else(|| {
                Error::Peer(format!("the firmware did not build:\n{}", complaints.trim_end()))
            })
    }
}
