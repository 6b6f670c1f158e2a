//! Files that askless writes.

use std::{fs, io::Write};

use askless::{
    log::Missing,
    output::{AtomicFile, LabelledWriter, Origin, printable},
    samples::Log,
};
use askless_core::pipeline::WindowShape;

use super::*;

/// The output when each sample is asked and gets the label `s` and its row, `lag` samples late.
fn written(text: &str, need: Labels, window: Option<(u16, u16)>, lag: usize) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    let options = options(|o| (o.labels, o.missing) = (need, Missing::Skip));
    let mut log =
        Log::new(source(text), options, window.map(|(length, hop)| WindowShape { length, hop }));
    let mut samples = log.samples().unwrap();
    let mut out = LabelledWriter::create(&path, &samples).unwrap();
    let mut waiting = Vec::new();
    while let Some(sample) = samples.next_into(Some(&mut out)).unwrap() {
        waiting.push(format!("s{}", sample.row.number()));
        if waiting.len() > lag {
            out.assign(Some(&waiting.remove(0)), Origin::Asked).unwrap();
        }
    }
    waiting.iter().for_each(|label| out.assign(Some(label), Origin::Asked).unwrap());
    out.finish().unwrap();
    fs::read_to_string(path).unwrap()
}

#[test]
fn every_row_comes_out_in_order_as_plain_csv() {
    let log = "when;x;source\n10:00;-1,5;a, b\n10:01;oops;c\n10:02;2;d\n";
    let expected = "when,x,input_source,assigned,source\n\
                    10:00,-1.5,\"a, b\",s1,asked\n10:01,oops,c,,unlabeled\n10:02,2,d,s3,asked\n";
    for lag in [0, 1, 5] {
        assert_eq!(written(log, Labels::Optional, None, lag), expected);
    }
}

#[test]
fn a_reading_takes_the_label_of_the_first_window_that_covers_it() {
    let log = table("x,task", 12, |n| format!("{},{}", if n == 1 { "bad" } else { "1" }, n / 8));
    let verdicts = |window, lag| {
        let text = written(&log, Labels::Optional, Some(window), lag);
        let short = |line: &str| {
            let cells: Vec<_> = line.split(',').collect();
            format!("{}{}", cells[2], &cells[3][..1])
        };
        text.lines().skip(1).map(short).collect::<Vec<_>>().join(" ")
    };
    for lag in [0, 2] {
        assert_eq!(verdicts((3, 2), lag), "s4i u s4i s4a s6i s6a s8i s8a s11i s11i s11a u");
        assert_eq!(verdicts((2, 4), lag), "s3i u s3a u u s7i s7a u s10i s10a u u");
    }
}

#[test]
fn given_labels_are_kept_and_old_verdicts_replaced() {
    let log = "x,label,assigned,source\n1,a,a,given\n5,,b,asked\n2,,b,inferred\n";
    let expected = "x,label,assigned,source\n1,a,a,given\n5,,b,given\n2,,s3,asked\n";
    assert_eq!(written(log, Labels::Given, None, 0), expected);
}

#[test]
fn formulas_become_text_and_are_read_back_as_they_were() {
    let log = "x,=name,label\n-1.5,@SUM(A1),=1+1\n-2e-3,a;=1,-cmd|' /C calc'!A0\n+3,-x,-1\n";
    let out = written(log, Labels::Given, None, 0);
    let expected = "x,'=name,label,assigned,source\n-1.5,'@SUM(A1),'=1+1,'=1+1,given\n\
                    -2e-3,\"a;=1\",'-cmd|' /C calc'!A0,'-cmd|' /C calc'!A0,given\n3,'-x,-1,-1,given\n";
    assert_eq!(out, expected);
    let only_x = |o: &mut ReadOptions| o.features = vec!["x".into()];
    assert_eq!(read_with(out, only_x).labels, read_with(log, only_x).labels);
}

#[test]
fn text_cannot_steer_a_terminal() {
    assert_eq!(printable("a\x1b[2J\r\u{9b}\u{202e}é歩"), "a\\u{1b}[2J\\r\\u{9b}\\u{202e}é歩");
}

#[test]
fn a_file_changes_only_at_commit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    fs::write(&path, "old").unwrap();
    let mut file = AtomicFile::create(&path).unwrap();
    file.write_all(b"new").and_then(|()| file.flush()).unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    file.commit().unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
}

#[test]
fn a_path_that_cannot_be_written_is_refused_at_once() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path().to_owned(), folder.path().join("absent/out.csv")] {
        assert!(AtomicFile::create(&path).is_err());
    }
}

#[cfg(unix)]
#[test]
fn a_link_and_the_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (target, link) = (folder.path().join("target"), folder.path().join("link"));
    fs::write(&target, "old").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, &link).unwrap();
    AtomicFile::save(&link, "new").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&target).unwrap(), "new");
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
}
