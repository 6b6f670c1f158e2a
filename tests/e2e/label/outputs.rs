//! No output takes a journal's place.

use std::os::unix::fs::symlink;

use super::*;
use crate::support::BINARY;

#[test]
fn a_first_run_refuses_the_journal_under_any_spelling_before_it_asks() {
    let scratch = recording(&short_watch(10));
    fs::create_dir(scratch.path("sub")).unwrap();
    for (target, link) in [(".", "here"), ("j", "link"), ("../link", "sub/link")] {
        symlink(target, scratch.path(link)).unwrap();
    }
    let before = files(&scratch);
    for name in ["j", "./j", "sub/../j", "here/j", "link", "here/sub/link"] {
        for flags in [
            format!("label log.csv --journal j --out {name}"),
            format!("label log.csv --journal {name} --out j"),
            format!("label log.csv --journal j --out out.csv --report {name}"),
        ] {
            let message = scratch.refusal(&flags);
            assert!(message.contains("two outputs"), "{flags}: {message}");
        }
    }
    let default = scratch.refusal("label log.csv --out out.csv --report here/out.csv.journal");
    assert!(default.contains("two outputs"), "{default}");
    assert_eq!(files(&scratch), before);
}

#[test]
fn no_command_writes_over_another_runs_journal() {
    let scratch = recording(&short_watch(10));
    label(&scratch, "log.csv --out out.csv --journal j").assert().success();
    symlink("j", scratch.path("link")).unwrap();
    let journal = scratch.read("j");
    for command in [
        "label truth.csv --out j",
        "label truth.csv --out other.csv --report link",
        "replay truth.csv --out link",
        "tune truth.csv --out j",
        "curve truth.csv --report j",
    ] {
        let message = scratch.refusal(command);
        assert!(message.contains("is a journal"), "{command}: {message}");
    }
    let mut shell = assert_cmd::Command::new("sh");
    shell.args(["-c", r#""$0" label log.csv --out out.csv --journal j --json >> link"#, BINARY]);
    assert!(stderr(shell.current_dir(scratch.path("")).assert().code(2)).contains("redirect"));
    assert_eq!(scratch.read("j"), journal);
}
