//! `askless label`.

use std::process::ExitCode;

use askless::{Error, Result};

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args) -> Result<ExitCode> {
    Err(Error::input("this version has no `label` command"))
}
