//! The `askless` command. Each subcommand has a file that parses, calls the library and prints.

mod completions;
mod curve;
mod demo;
mod device;
mod input;
mod label;
mod labeler;
mod outputs;
mod replay;
mod reproduce;
mod terminal;
mod tune;

use std::{io::ErrorKind, process::ExitCode};

use askless::Error;
use clap::{Parser, Subcommand};

/// Label sensor data with few questions and a promise on wrong labels.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Replay(replay::Args),
    Label(label::Args),
    Curve(curve::Args),
    Tune(tune::Args),
    Device(device::Args),
    Reproduce(reproduce::Args),
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Demo(args) => demo::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Label(args) => label::run(args),
        Command::Curve(args) => curve::run(args),
        Command::Tune(args) => tune::run(args),
        Command::Device(args) => device::run(args),
        Command::Reproduce(args) => reproduce::run(args),
        Command::Completions(args) => completions::run(args),
    };
    match result {
        Ok(status) => status,
        Err(Error::Io { what, source })
            if what == terminal::STDOUT && source.kind() == ErrorKind::BrokenPipe =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            terminal::error(error);
            ExitCode::from(2)
        }
    }
}
