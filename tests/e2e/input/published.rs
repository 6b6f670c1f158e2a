//! The logs of `tests/data/logs`, each in the shape of one that somebody published.

use std::fs;

use serde_json::Value;

use crate::support::{Scratch, in_repository};

/// Answers every question alike.
const ORACLE: &str = "while read -r question; do echo rest; done";

#[test]
fn each_is_read_rightly_or_its_fault_is_named() {
    let table = fs::read_to_string(in_repository("tests/data/logs/expected.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len(), 29);
    for row in rows {
        let [file, flags, samples, features, or_says, _] = row[..] else { panic!("{row:?}") };
        let scratch = Scratch::new();
        fs::copy(in_repository(&format!("tests/data/logs/{file}")), scratch.path(file)).unwrap();
        let flags = if flags == "-" { "" } else { flags };
        let mut command = scratch.askless(&format!("label {file} {flags} --out out.csv --json"));
        let output = command.args(["--oracle", ORACLE]).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();

        let is_right = serde_json::from_slice(&output.stdout).is_ok_and(|summary: Value| {
            let roles = said.lines().find_map(|line| line.split_once("features: ")).unwrap().1;
            let names: Vec<&str> = roles.split(';').next().unwrap().split(", ").collect();
            summary["samples"] == samples.parse::<u64>().unwrap()
                && [names.join(","), names.len().to_string()].contains(&features.to_owned())
        });
        let cause = if or_says == "*" { "header" } else { or_says };
        let is_told = said.lines().any(|line| !line.starts_with("note") && line.contains(cause));
        assert!(is_right || or_says != "-" && is_told, "{file}: {said}");
    }
}
