//! The README shows what the product does.

#![cfg(unix)]

use std::{env, fs, os::unix::fs::symlink};

use askless::{
    log::{Labels, ReadOptions, Source},
    profile::Profile,
    replay::Plan,
    samples::Log,
};

use crate::{
    pty::Terminal,
    support::{BINARY, Scratch, in_repository, tones, watch},
};

/// The commands that install or test the project, with the script that runs each and its line there.
const SCRIPTED: [(&str, &str, &str); 2] = [
    ("tests/run", ".ci/run", "tests/run"),
    ("cargo install --path host --locked", "tests/install", "--path host"),
];

fn read(path: &str) -> String {
    fs::read_to_string(in_repository(path)).unwrap()
}

/// The lines of the README's code blocks in this language.
fn blocks(language: &str) -> Vec<String> {
    let readme = read("README.md");
    let blocks = readme.split("```").skip(1).step_by(2);
    let chosen = blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
    chosen.flat_map(str::lines).map(String::from).collect()
}

#[test]
fn every_command_runs() {
    let (scratch, commands) = (Scratch::new(), blocks("sh"));
    let labelled: String = watch(3000).split_inclusive('\n').step_by(4).collect();
    let without_label = |row: &str| format!("{}\n", row.rsplit_once(',').unwrap().0);
    scratch.write("new.csv", labelled.lines().take(3).map(without_label).collect::<String>());
    scratch.write("walk.csv", labelled);
    scratch.write("raw.csv", tones(4000));
    symlink(BINARY, scratch.path("askless")).unwrap();

    assert!(commands.len() > SCRIPTED.len());
    for line in &commands {
        // Cargo has just built the binary that `cargo run` would start.
        let command = &line.split(" #").next().unwrap().trim().replace("cargo run --", "askless");
        if let Some((_, script, there)) = SCRIPTED.iter().find(|(it, ..)| *it == command) {
            assert!(read(script).contains(there), "{script} does not run `{command}`");
            continue;
        }
        assert!(command.starts_with("askless "), "nothing runs `{command}`");
        if command.starts_with("askless label") {
            let mut terminal = Terminal::run(&scratch, &format!("./{command}; echo status $?"));
            for row in ["Row 1", "Row 2"] {
                terminal.expect(row);
                terminal.press("walking\r");
            }
            terminal.expect("status 0");
        } else {
            scratch.run(command.trim_start_matches("askless"));
        }
    }
}

#[test]
fn the_demos_output_is_as_shown() {
    let (shown, printed) = (blocks("text"), Scratch::new().run("demo").0);
    assert!(!shown.is_empty());
    for line in shown {
        assert!(printed.lines().any(|printed| printed == line), "{line}\nis not in\n{printed}");
    }
}

/// `ASKLESS_REDRAW=1` draws it anew.
#[test]
fn the_picture_is_of_the_demo() {
    let source = Source::open(&[in_repository("host/data/watch.csv")]).unwrap();
    let mut log = Log::new(source, ReadOptions::new(Labels::Required), None);
    let table = log.samples().unwrap().table().unwrap();
    let plan = Plan::new(Profile::new(table.feature_names().to_vec(), table.ranges()), 1);
    let picture = plan.run(&mut log, None, None, &|_| ()).unwrap().chart().unwrap();
    if env::var_os("ASKLESS_REDRAW").is_some() {
        fs::write(in_repository("docs/demo.svg"), &picture).unwrap();
    }
    assert!(picture == read("docs/demo.svg"), "docs/demo.svg is out of date");
}

#[test]
fn every_page_is_listed() {
    let readme = read("README.md");
    for page in fs::read_dir(in_repository("docs")).unwrap() {
        let link = format!("(docs/{})", page.unwrap().file_name().display());
        assert!(readme.contains(&link), "{link}");
    }
}
