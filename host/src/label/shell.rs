//! A command line that the user wrote.

use std::process::Command;

/// The system's shell, about to run `line` as if it had been typed.
#[cfg(not(windows))]
pub(crate) fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

/// The system's shell, about to run `line` as if it had been typed.
///
/// `cmd` does not know the escapes with which `arg` would quote it. Under `/S` it takes off one
/// outer pair of quotes and leaves the rest alone. `/D` skips its AutoRun, which might print.
#[cfg(windows)]
pub(crate) fn shell(line: &str) -> Command {
    use std::os::windows::process::CommandExt;

    let mut command = Command::new("cmd.exe");
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{line}\""));
    command
}
