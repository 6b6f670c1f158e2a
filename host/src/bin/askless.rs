//! The `askless` command.

use std::{env, process::ExitCode};

fn main() -> ExitCode {
    askless::cli::main(env::args_os()).into()
}
