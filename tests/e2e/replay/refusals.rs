//! Bad flags and bad logs.

use super::halves;
use crate::support::Scratch;

#[test]
fn bad_flags_are_refused_by_name() {
    let scratch = Scratch::new();
    scratch.write("log.csv", halves(50, 1));
    scratch.run("tune log.csv --out xy.toml");
    let cases = [
        ("--epsilon 0", "--epsilon"),
        ("--epsilon -0.1", "--epsilon"),
        ("--epsilon nan", "--epsilon"),
        ("--delta 1", "--delta"),
        ("--answer-rate 0", "--answer-rate"),
        ("--drop 1.5", "--drop"),
        ("--memory lots", "8KiB"),
        ("--memory 100", "raise --memory"),
        ("--method oracle", "nearest"),
        ("--method plal --promise sure", "--promise"),
        ("--method kub --delay 3", "--delay"),
        ("--horizon 0", "`all` or `none`"),
        ("--horizon -5", "--horizon"),
        ("--horizon 1.5", "whole number"),
        ("--budget 20", "as in 20/2000"),
        ("--budget 0/10", "from one question"),
        ("--budget 11/10", "from one question"),
        ("--protect left", "as in fall:20%"),
        ("--protect :20%", "needs a name"),
        ("--protect left:60%", "to 0.5"),
        ("--protect left:20%@many", "after the @"),
        ("--protect left:20% --protect LEFT:10%", "twice"),
        ("--protect a:1% --protect b:1% --protect c:1% --protect d:1% --protect e:1%", "four"),
        ("--join --follow", "join excludes follow"),
        ("--join --answer-rate 0.9", "join excludes an answer rate"),
        ("--join --tickets 2", "leave out --tickets"),
        ("--method plal --horizon all", "--horizon"),
        ("--method plal --follow", "--follow"),
        ("--method kub --join", "--join"),
        ("--method batch-kd --budget 1/2", "--budget"),
        ("--method batch-dyadic --protect left:20%", "--protect"),
        ("--profile absent.toml", "absent.toml"),
        ("--ignore label", "--ignore leaves out the labels"),
        ("--profile xy.toml --ignore x", "the profile has the feature"),
        ("--out log.csv", "is an input"),
        ("--out same --report same", "two outputs"),
        ("--out - --json", "--json"),
    ];
    for (flags, named) in cases {
        let message = scratch.refusal(&format!("replay log.csv {flags}"));
        assert!(message.contains(named), "{flags}: {message}");
    }
    assert_eq!(scratch.read("log.csv"), halves(50, 1));
}

#[test]
fn a_failed_run_names_line_and_column_and_leaves_its_outputs_alone() {
    let scratch = Scratch::new();
    scratch.write("out.csv", "old rows").write("page.html", "old page");
    for (row, column) in [("0.1,oops,left", "y"), ("inf,0.2,left", "x"), ("0.1,0.2,", "label")] {
        scratch.write("log.csv", format!("{}{row}\n0.3,0.4,left\n", halves(3000, 2)));
        let message =
            scratch.refusal("replay log.csv --range 0:1 --out out.csv --report page.html");
        assert!(message.contains("line 3002") && message.contains(column), "{message}");
        assert_eq!(scratch.read("out.csv") + &scratch.read("page.html"), "old rowsold page");
    }
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 3);
}

#[cfg(target_os = "linux")]
#[test]
fn tasks_need_memory_only_while_they_overlap() {
    let scratch = Scratch::new();
    let log = |task: fn(usize) -> usize| {
        let rows = (0..200).map(|n| format!("{}.5,{},a\n", n % 7, task(n)));
        format!("x,task,label\n{}", rows.collect::<String>())
    };
    scratch.write("apart.csv", log(|n| n / 2)).write("mixed.csv", log(|n| n % 100));
    let replay = |file: &str| {
        // A hundred labelers of 16 MiB, in 1 GiB of addresses.
        let script = "ulimit -v 1048576; exec \"$0\" replay \"$1\" --per-task --memory 16MiB";
        let mut shell = std::process::Command::new("sh");
        shell
            .args(["-c", script, crate::support::BINARY])
            .arg(scratch.path(file))
            .env("RAYON_NUM_THREADS", "1");
        let output = shell.output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(replay("apart.csv").0, Some(0));
    let (status, message) = replay("mixed.csv");
    assert!(status == Some(2) && message.contains("100 labelers of 16 MiB"), "{message}");
}
