//! `askless label`, with a shell script or a pseudo-terminal for its oracle.

#![cfg(unix)]

mod centre;
mod forecast;
mod frozen;
mod interrupt;
mod outputs;
mod program;
mod prompt;
mod readings;
mod resume;
mod settings;
mod show;
mod step;

use std::fs;

use serde_json::Value;

use crate::support::{Scratch, watch};

/// Answers from `truth.csv`, where the label is last, and lists in `asked` the rows that it was asked about.
const TRUTHFUL: &str = r#"
while IFS= read -r question; do
    row=${question#*:}; row=${row%%,*}
    echo "$row" >> asked
    [ -f hook ] && . ./hook
    eval "printf '%s\n' \"\$truth_$row\""
done
"#;

/// A folder with `truth.csv`, the same without labels as `log.csv`, and the script `oracle`.
fn recording(truth: &str) -> Scratch {
    let lines = || truth.lines().map(|line| line.rsplit_once(',').unwrap());
    let log: String = lines().map(|(row, _)| format!("{row}\n")).collect();
    let table: String =
        lines().enumerate().map(|(row, (_, label))| format!("truth_{row}='{label}'\n")).collect();
    let scratch = Scratch::new();
    scratch.write("truth.csv", truth).write("log.csv", log).write("oracle", table + TRUTHFUL);
    scratch
}

/// Every fourth row of the start of the smartwatch recording, for several classes in few rows.
fn short_watch(rows: usize) -> String {
    watch(4 * rows).split_inclusive('\n').step_by(4).collect()
}

/// `askless label` with the script `oracle` answering.
fn label(scratch: &Scratch, arguments: &str) -> assert_cmd::Command {
    let mut command = scratch.askless(&format!("label {arguments}"));
    command.args(["--oracle", "exec sh oracle"]);
    command
}

/// The rows that the script was asked about, in order.
fn asked(scratch: &Scratch) -> Vec<usize> {
    scratch.read("asked").lines().map(|row| row.parse().unwrap()).collect()
}

/// The rows of the journal's whole lines.
fn journalled(scratch: &Scratch) -> Vec<usize> {
    let text = fs::read_to_string(scratch.path("out.csv.journal")).unwrap_or_default();
    let whole = text.split_inclusive('\n').skip(1).filter(|line| line.ends_with('\n'));
    whole.map(|line| line.parse::<Value>().unwrap()["row"].as_u64().unwrap() as usize).collect()
}

/// The names in the folder, in order.
fn files(scratch: &Scratch) -> Vec<String> {
    let entries = fs::read_dir(scratch.path("")).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().display().to_string()).collect();
    names.sort();
    names
}

/// The `assigned` and `source` of each row.
fn verdicts(output: &str) -> Vec<(String, String)> {
    let verdict = |line: &str| {
        let mut cells = line.rsplit(',').map(String::from);
        let source = cells.next().unwrap();
        (cells.next().unwrap(), source)
    };
    output.lines().skip(1).map(verdict).collect()
}

fn rows_from(output: &str, source: &str) -> Vec<usize> {
    (1..)
        .zip(verdicts(output))
        .filter(|(_, verdict)| verdict.1 == source)
        .map(|(row, _)| row)
        .collect()
}

fn stderr(assert: assert_cmd::assert::Assert) -> String {
    String::from_utf8_lossy(&assert.get_output().stderr).into_owned()
}
