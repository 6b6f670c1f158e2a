//! Several files as one log.

use std::fs;

use super::*;

fn read_folder(files: &[(&str, &str)], need: Labels) -> Result<Read> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    read_source(&Source::open(&[folder.path()])?, &ReadOptions::new(need))
}

const SAMPLE: &str = "timestamp,accX,accY\n0,0.5,9.8\n16,0.25,9.7\n";

#[test]
fn edge_impulse_keeps_the_class_in_the_files_name() {
    let files = [
        ("wave.2.csv", SAMPLE),
        ("idle.1.s3.csv", SAMPLE),
        ("info.labels", "{}"),
        ("._idle.csv", "\0"),
    ];
    let log = read_folder(&files, Labels::Required).unwrap();
    assert_eq!(log.features, ["accX", "accY"]);
    assert_eq!(log.labels, ["idle", "idle", "wave", "wave"].map(|name| Some(name.into())));
    assert_eq!(log.tasks, [0; 4]);
    assert_says(&log.notes, &["timestamp (time)", "each file's name"]);

    let export = [("training/wave.1.csv", SAMPLE), ("testing/idle.1.csv", SAMPLE)];
    assert_eq!(read_folder(&export, Labels::Required).unwrap().labels, log.labels);
    assert_eq!(
        read_folder(&[("wave.csv", SAMPLE)], Labels::Required).unwrap().labels[0],
        log.labels[2]
    );
    assert_eq!(read_folder(&files, Labels::Given).unwrap().labels, [None, None, None, None]);
}

#[test]
fn a_column_that_may_hold_the_labels_keeps_the_name_from_being_taken() {
    let log = table("timestamp,x,moving", 40, |n| format!("{n},{}.5,{}", n % 7, n / 20));
    assert_says(&refusal(&log), &["--label \"moving\"", "--label-from-name"]);
    assert_eq!(read_with(&log, |o| o.label_from_name = true).labels[0].as_deref(), Some("log"));
}

#[test]
fn each_file_is_a_task_and_is_matched_by_name() {
    let files = [
        ("a.csv", "x,y,label\n1,2,up\n"),
        ("b.tsv", "Label;Y;X;z\nUP;3,5;4;0\n"),
        ("c.csv", ""),
        ("d.csv", "5,6,down\n"),
    ];
    let log = read_folder(&files, Labels::Required).unwrap();
    assert_eq!(log.values, [[1.0, 2.0], [4.0, 3.5], [5.0, 6.0]]);
    assert_eq!(log.labels, ["up", "up", "down"].map(|name| Some(name.into())));
    assert_eq!(log.tasks, [0, 1, 2]);
    assert_says(&log.warnings, &["z (numbers)", "c.csv"]);
}

#[test]
fn a_file_that_lacks_a_feature_is_named() {
    let files = [("a.csv", "x,y,label\n1,2,up\n"), ("b.csv", "x,label\n1,up\n")];
    let message = read_folder(&files, Labels::Required).unwrap_err().to_string();
    assert_says(&message, &["b.csv", "no column \"y\""]);
}

#[test]
fn a_folder_without_logs_is_refused() {
    let message = read_folder(&[("photo.png", "")], Labels::Required).unwrap_err().to_string();
    assert_says(&message, &[".csv"]);
}
