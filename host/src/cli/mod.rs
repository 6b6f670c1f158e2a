//! The `askless` command. Each subcommand has a file that parses, calls the library and prints.

mod call;
mod completions;
mod curve;
mod demo;
mod device;
mod export;
mod input;
mod label;
mod labeler;
mod outputs;
mod replay;
mod reproduce;
mod run_args;
mod search;
mod terminal;
mod tune;
mod verify;

use std::{ffi::OsString, io::ErrorKind};

use askless_core::ConfigError;
use clap::{CommandFactory, Parser, Subcommand};

pub use self::{call::Call, terminal::silently};
use crate::{Error, output::STDOUT};

const EXAMPLES: &str = "\
Examples:
  askless demo
  askless label walk.csv --out labelled.csv
  askless tune labelled.csv --out profile.toml
  askless replay labelled.csv --profile profile.toml --report run.html";

/// Label sensor data with few questions and a promise on wrong labels.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Replay(replay::Args),
    Label(label::Args),
    Export(export::Args),
    Curve(curve::Args),
    Tune(tune::Args),
    Verify(verify::Args),
    Device(device::Args),
    Reproduce(reproduce::Args),
    Completions(completions::Args),
}

/// The exit status after an error.
const FAILED: u8 = 2;

/// Runs the command, whose name is the first of `arguments`, and returns its exit status.
///
/// It takes the process for its own: it may end it, and may set handlers for signals.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    terminal::interrupt::watch();
    let result = match Cli::parse_from(arguments).command {
        Command::Demo(args) => demo::run(args).map(|()| 0),
        Command::Replay(args) => replay::run(args).map(|()| 0),
        Command::Label(args) => label::run(args),
        Command::Export(args) => export::run(args).map(|()| 0),
        Command::Curve(args) => curve::run(args).map(|()| 0),
        Command::Tune(args) => tune::run(args).map(|()| 0),
        Command::Verify(args) => verify::run(args),
        Command::Device(args) => device::run(args).map(|()| 0),
        Command::Reproduce(args) => reproduce::run(args).map(|()| 0),
        Command::Completions(args) => completions::run(args, Cli::command()).map(|()| 0),
    };
    match result {
        Ok(status) => status,
        Err(Error::Io { what, source })
            if what == STDOUT && source.kind() == ErrorKind::BrokenPipe =>
        {
            0
        }
        Err(Error::Config(error @ ConfigError::Memory { .. })) => {
            terminal::error(format!(
                "the labeler {error}; raise --memory, or the profile's memory"
            ));
            FAILED
        }
        Err(error) => {
            terminal::error(error);
            FAILED
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The words of each `askless` command in the examples under `command`'s help.
    fn examples(command: &clap::Command) -> Vec<Vec<String>> {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let words = |line: &str| {
            let line = line.split(" > ").next().unwrap_or_default();
            let quoted = |(n, part): (usize, &str)| match n % 2 {
                0 => part.split_whitespace().map(String::from).collect(),
                _ => vec![part.to_owned()],
            };
            line.split('\'').enumerate().flat_map(quoted).collect()
        };
        let lines = help.lines().filter(|line| line.starts_with("  "));
        let stages = lines.flat_map(|line| line.trim().split(" | "));
        stages.filter(|stage| stage.starts_with("askless ")).map(words).collect()
    }

    fn check(command: &clap::Command, path: &[&str]) {
        let mut shown = examples(command);
        for example in &shown {
            if let Err(error) = Cli::try_parse_from(example) {
                panic!("{example:?}: {error}");
            }
        }
        assert!(!shown.is_empty() || path.len() > 1, "{path:?} has no example");
        for inner in command.get_subcommands() {
            let path = [path, &[inner.get_name()]].concat();
            check(inner, &path);
            shown.extend(examples(inner));
            let uses_it =
                |words: &Vec<String>| path.iter().all(|it| words.contains(&it.to_string()));
            assert!(shown.iter().any(uses_it), "no example uses {path:?}");
        }
    }

    #[test]
    fn every_subcommand_has_examples_and_they_parse() {
        Cli::command().debug_assert();
        check(&Cli::command(), &[]);
    }
}
