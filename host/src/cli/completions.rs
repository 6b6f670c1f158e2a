//! `askless completions`.

use clap_complete::Shell;

use super::terminal;
use crate::Result;

const EXAMPLES: &str = "\
Examples:
  askless completions bash > ~/.local/share/bash-completion/completions/askless
  askless completions fish > ~/.config/fish/completions/askless.fish";

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shell
    shell: Shell,
}

pub(crate) fn run(args: Args, mut command: clap::Command) -> Result<()> {
    // The generator panics if a write fails, so it never meets a pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "askless", &mut script);
    terminal::print(String::from_utf8_lossy(&script).trim_end())?;
    Ok(())
}
