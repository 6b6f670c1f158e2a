//! Logs through the command. `host/tests/log` has each form; here each way in, and each flag.

#[cfg(unix)]
mod published;

use std::{fs, io::Write};

use flate2::{Compression, write::GzEncoder};

use crate::support::{Scratch, watch};

const REPLAY: &str = "replay --promise average --out out.csv";

/// What `replay` writes for a log.
fn replayed(log: impl AsRef<[u8]>, flags: &str) -> String {
    let scratch = Scratch::new();
    scratch.write("log.csv", log).run(&format!("{REPLAY} log.csv {flags}"));
    scratch.read("out.csv")
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_spreadsheets_export_gives_the_output_of_the_clean_file() {
    let export =
        format!("\u{feff}Wrist sensor\n\n{}", watch(1500).replace(',', ";").replace('.', ","));
    let utf16: Vec<u8> =
        export.replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(replayed(utf16, "") == replayed(watch(1500), ""));
}

#[test]
fn standard_input_gives_the_output_of_a_file() {
    let scratch = Scratch::new();
    for bytes in [watch(1500).into_bytes(), gzip(&watch(1500))] {
        scratch.askless(&format!("{REPLAY} -")).write_stdin(bytes).assert().success();
        assert!(scratch.read("out.csv") == replayed(watch(1500), ""));
    }
}

#[test]
fn the_columns_used_and_left_out_are_told_once() {
    let scratch = Scratch::new();
    let row = |n: usize| format!("\"{n}\",\"2015-02-02 14:{n:02}:00\",{},{}\n", n * n % 7, n / 30);
    scratch.write(
        "r.txt",
        "\"date\",\"Light\",\"Occupancy\"\n".to_owned() + &(1..60).map(row).collect::<String>(),
    );
    assert!(scratch.refusal("replay r.txt").contains("--label \"Occupancy\""));
    let (_, notes) = scratch.run("replay r.txt --label occupancy");
    for note in ["left out row (index), date (time)", "features: Light; labels: Occupancy"] {
        assert_eq!(notes.matches(note).count(), 1, "{notes}");
    }
}

#[test]
fn a_bad_cell_stops_the_run_unless_a_flag_says_what_to_do() {
    let scratch = Scratch::new();
    scratch.write("log.csv", watch(50).replacen("-0.075", "n/a", 1)).write("out.csv", "precious");
    assert!(
        scratch
            .refusal(&format!("{REPLAY} log.csv"))
            .contains("log.csv, line 3, column 2 (ay_mean)")
    );
    assert_eq!(scratch.read("out.csv"), "precious");
    for (flag, samples) in
        [("--missing skip", 49), ("--missing hold", 50), ("--ignore ay_mean", 50)]
    {
        assert_eq!(scratch.json(&format!("{REPLAY} log.csv {flag}"))["samples"], samples);
        assert_eq!(scratch.read("out.csv").lines().count(), 51);
    }
}

#[test]
fn flags_settle_what_is_ambiguous() {
    let log = "410|435|0\n1,500|2,250|1\n3,125|1,750|0\n";
    let out =
        replayed(log, "--separator bar --decimal comma --header-line 1 --label 0 --features 435");
    assert!(out.starts_with("410,435,0,assigned,source\n\"1,500\",2.250,1,1,asked\n"), "{out}");
}

#[test]
fn a_profile_finds_its_features_by_name_and_clipping_is_told() {
    let scratch = Scratch::new();
    let reversed = |line: &str| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n";
    let log: String = watch(3000).split_inclusive('\n').step_by(5).collect();
    scratch
        .write("log.csv", &log)
        .write("reversed.csv", log.lines().map(reversed).collect::<String>());
    scratch.run("tune log.csv --out p.toml");
    let run = |file| {
        let summary = scratch.json(&format!("replay {file} --profile p.toml --promise average"));
        [summary["asked"].clone(), summary["wrong"].clone()]
    };
    assert_eq!(run("reversed.csv"), run("log.csv"));

    scratch.write("renamed.csv", log.replacen("az_std", "other", 1));
    assert!(scratch.refusal("replay renamed.csv --profile p.toml").contains("az_std"));
    assert!(scratch.run("replay log.csv --range 0:0.1").1.contains("clipped"));
    assert!(!scratch.run("replay log.csv").1.contains("clipped"));
}

#[test]
fn a_folder_of_edge_impulse_samples_is_replayed_through_a_window() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("training")).unwrap();
    for (name, swing) in [("idle.1", 1), ("idle.2", 2), ("wave.1", 30)] {
        let rows: String =
            (0..25).map(|n| format!("{},{}.5\n", n * 16, n * n % 5 * swing)).collect();
        scratch.write(&format!("training/{name}.csv"), format!("timestamp,accX\n{rows}"));
    }
    assert_eq!(scratch.json(&format!("{REPLAY} training --window 10 --hop 10"))["samples"], 6);
    let out = scratch.read("out.csv");
    assert_eq!(out.lines().count(), 76);
    assert!(out.contains("80,0.5,training/wave.1.csv,wave,wave,asked\n"), "{out}");
}

/// The system ends the command if it goes over either cap, and the status is then not 0 or 2.
#[cfg(target_os = "linux")]
#[test]
fn hostile_logs_end_within_caps_on_time_and_memory() {
    let row = |cell: &str, count: usize| cell.repeat(count) + "\n";
    let logs = [
        gzip(&"7".repeat(1 << 20)).repeat(300),
        row("\"\n", 1 << 19).into_bytes(),
        row(",", 1 << 21).into_bytes(),
        row("1, ;\t|", 4000).repeat(80).into_bytes(),
        row("a,", 4000).repeat(250).into_bytes(),
        ("x,label\n1,\"".to_owned() + &row("\"\"", 2000).repeat(300)).into_bytes(),
        ("x,task,label\n".to_owned()
            + &(0..70_000).map(|n| format!("1,{n},a\n")).collect::<String>())
            .into_bytes(),
    ];
    let scratch = Scratch::new();
    for (index, log) in logs.into_iter().enumerate() {
        scratch.write("log.csv", log);
        let capped = r#"ulimit -t 10; ulimit -d 131072; exec "$0" replay log.csv"#;
        let mut shell = std::process::Command::new("sh");
        let output = shell
            .args(["-c", capped, crate::support::BINARY])
            .current_dir(scratch.path(""))
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && message.len() < 4000,
            "log {index}: {:?} {message}",
            output.status
        );
    }
}
