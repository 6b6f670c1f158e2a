//! The manners of the command as a whole: help, completions, progress, colour and pipes.

#![cfg(unix)]

use std::process::{Command, Stdio};

use crate::{
    pty::Terminal,
    support::{BINARY, Scratch, watch},
};

/// Commands that take long on a large log, each with the word beside its progress bar.
const LONG_WORK: [(&str, &str); 7] = [
    ("replay long.csv", "reading"),
    ("demo --promise average", "replaying"),
    ("replay short.csv --sweep", "replaying"),
    ("label bare.csv --out out.csv --oracle 'while read -r q; do echo a; done'", "labeling"),
    ("curve short.csv", "counting"),
    ("tune short.csv --out p.toml", "%"),
    ("reproduce --only examples --repeats 2", "experimenting"),
];

fn logs() -> Scratch {
    let scratch = Scratch::new();
    let short: String = watch(4000).split_inclusive('\n').step_by(10).collect();
    scratch.write("long.csv", watch(2100)).write("short.csv", short);
    scratch.write("bare.csv", "x\n1\n5\n2\n");
    scratch
}

/// All that a command shows on a terminal. `"$0"` is askless.
fn screen(scratch: &Scratch, command: &str) -> String {
    Terminal::run(scratch, &format!("{command}; echo THE END")).expect("THE END")
}

fn is_coloured(screen: &str) -> bool {
    let code = |after: &str| {
        after.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m')
    };
    screen.split("\x1b[").skip(1).any(code)
}

/// That each example parses is tested beside the parser.
#[test]
fn help_lists_the_subcommands_and_each_has_examples() {
    let scratch = Scratch::new();
    let help = scratch.run("--help").0;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let names: Vec<_> = names.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(names.len() > 8, "{help}");
    for name in names.into_iter().filter(|&name| name != "help") {
        let help = scratch.run(&format!("{name} --help")).0;
        assert!(help.contains(&format!("\n  askless {name}")), "{help}");
    }
    assert!(scratch.refusal("").contains("Usage"));
    assert!(scratch.refusal("repaly").contains("'replay'"));
}

#[test]
fn bash_completes_subcommands_flags_and_values() {
    let scratch = Scratch::new();
    scratch.write("script", scratch.run("completions bash").0);
    let complete = r#". ./script; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _askless askless "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}""#;
    let cases =
        [("lab", "label\n"), ("label --orac", "--oracle\n"), ("replay --promise av", "average\n")];
    for (typed, expected) in cases {
        let mut bash = assert_cmd::Command::new("bash");
        bash.current_dir(scratch.path("")).args(["-c", complete, "bash", "askless"]);
        bash.args(typed.split(' ')).assert().success().stdout(expected);
    }
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert!(scratch.run(&format!("completions {shell}")).0.contains("keep-answers"), "{shell}");
    }
}

#[test]
fn long_work_shows_progress_on_a_terminal_and_nowhere_else() {
    let scratch = logs();
    for (arguments, word) in LONG_WORK {
        let command = format!(r#"rm -f *.journal; "$0" {arguments} > /dev/null"#);
        let shown = screen(&scratch, &command);
        assert!(shown.contains(word) && shown.contains('░'), "{arguments}: {shown:?}");
        let shown = screen(&scratch, &format!("{command} 2> notes"));
        let notes = scratch.read("notes");
        assert!(
            shown == "THE END" && !notes.contains(['░', '\r', '\x1b']),
            "{arguments}: {notes:?}"
        );
    }
}

#[test]
fn colour_needs_a_terminal_and_yields_to_no_color() {
    let scratch = logs();
    for arguments in ["replay short.csv", "replay absent.csv", "--help", "replay --nonsense"] {
        let command = format!(r#""$0" {arguments}"#);
        assert!(is_coloured(&screen(&scratch, &command)), "{arguments}");
        for plain in [format!("NO_COLOR=1 {command}"), format!("{command} 2>&1 | cat")] {
            let shown = screen(&scratch, &plain);
            assert!(!is_coloured(&shown), "{plain}: {shown:?}");
        }
    }
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let scratch = logs();
    let commands = [
        "--help",
        "completions bash",
        "replay short.csv",
        "replay short.csv --json",
        "replay long.csv --out -",
        "replay long.csv --out /dev/stdout",
        "replay short.csv --report -",
        "label short.csv --out -",
        "curve short.csv --csv",
        "tune short.csv --out -",
    ];
    for arguments in commands {
        // The reading end is closed before the command starts.
        let (_, pipe) = std::io::pipe().unwrap();
        let mut command = Command::new(BINARY);
        command.current_dir(scratch.path("")).args(arguments.split(' ')).stdin(Stdio::null());
        let output = command.stdout(pipe).output().unwrap();
        let notes = String::from_utf8_lossy(&output.stderr);
        let is_quiet = !["error", "panic", "pipe"].iter().any(|word| notes.contains(word));
        assert!(output.status.success() && is_quiet, "{arguments}: {notes}");
    }
}

#[test]
fn a_seed_that_is_not_given_is_one_and_is_told() {
    let scratch = logs();
    for command in ["replay", "curve", "verify"] {
        let command = format!("{command} short.csv");
        assert_eq!(scratch.json(&command)["seed"], 1, "{command}");
        assert!(scratch.run(&command).0.to_lowercase().contains("seed 1"), "{command}");
    }
}

#[test]
fn a_page_shares_standard_output_with_nothing() {
    let (scratch, reproduce) = (logs(), "reproduce --only examples --repeats 2");
    for (command, flag) in [("curve short.csv", "--csv"), (reproduce, "--json")] {
        let message = scratch.refusal(&format!("{command} {flag} --report -"));
        assert!(message.contains(&format!("{flag} needs standard output")), "{message}");
    }
    assert!(scratch.run(&format!("{reproduce} --report -")).0.trim_end().ends_with("</html>"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let scratch = logs();
    assert!(scratch.refusal("replay short.csv --out /dev/full").contains("/dev/full"));
    assert!(
        screen(&scratch, r#""$0" replay short.csv > /dev/full; echo "status $?""#)
            .contains("status 2")
    );
}
