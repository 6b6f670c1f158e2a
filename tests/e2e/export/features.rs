//! `--to features`.

use std::fs;

use askless::{
    log::{Labels, ReadOptions, Source},
    samples::{Bands, LabelAt, Log},
};
use askless_core::pipeline::WindowShape;

use super::{WALK, column, log};
use crate::support::{Scratch, tones};

const EXPORT: &str = "export log.csv --to features --out -";

/// Each sample's features, and its class.
fn samples(mut log: Log) -> Vec<(Vec<f32>, String)> {
    let (mut samples, mut all) = (log.samples().unwrap(), Vec::new());
    while let Some(sample) = samples.next_sample().unwrap() {
        all.push((sample.features.to_vec(), sample.row.class_name().unwrap().to_owned()));
    }
    all
}

#[test]
fn a_window_has_the_label_row_and_time_of_its_middle_or_of_its_end() {
    let scratch = log(WALK);
    let (table, notes) = scratch.run(&format!("{EXPORT} --features ax --window 2 --hop 1"));
    let expected = "\
row,time_s,ax_mean,ax_std,ax_min,ax_max,task,label
2,0.02,0.375,0.125,0.25,0.5,ann,sit
3,0.04,0.5,0.25,0.25,0.75,ann,walk
4,0.06,1.125,0.375,0.75,1.5,ann,walk
6,0.1,1.5,1,0.5,2.5,ann,walk
7,0.12,1.875,0.625,1.25,2.5,ann,walk
9,0.02,1.8125,1.6875,0.125,3.5,bob,walk
";
    assert_eq!(table, expected);
    assert!(notes.contains("1 sample had no label"), "{notes}");
    for (at, row, time, label) in [("centre", "2", "0.1", "sit"), ("end", "3", "0.2", "walk")] {
        let table = scratch.run(&format!("{EXPORT} --window 3 --rate 10 --label-at {at}")).0;
        assert_eq!(["row", "time_s", "label"].map(|it| column(&table, it)[0]), [row, time, label]);
    }
}

#[test]
fn read_again_the_table_has_exactly_the_labelers_samples() {
    let scratch = log(tones(2000));
    let open = |name, window| {
        let source = Source::open(&[scratch.path(name)]).unwrap();
        Log::new(source, ReadOptions::new(Labels::Required), window).with_label_at(LabelAt::Centre)
    };
    for (flag, bands) in [("none", Bands::None), ("4", Bands::Count(4))] {
        let flags = format!("--window 64 --hop 16 --bands {flag} --rate 1000");
        scratch.run(&format!("export log.csv --to features --out table.csv {flags}"));
        let raw = open("log.csv", Some(WindowShape { length: 64, hop: 16 }));
        assert!(samples(open("table.csv", None)) == samples(raw.with_bands(bands, None).unwrap()));
        assert_eq!(scratch.read("table.csv").contains("Hz,"), bands != Bands::None);
    }
}

#[test]
fn a_profile_gives_its_own_features() {
    let scratch = log(tones(2000));
    scratch.run("tune log.csv --window 64 --hop 32 --out p.toml");
    let names = askless::profile::Profile::load(scratch.path("p.toml")).unwrap().feature_names();
    let table = scratch.run(&format!("{EXPORT} --profile p.toml")).0;
    assert_eq!(table.lines().next().unwrap(), format!("row,{},task,label", names.join(",")));
    assert_eq!(table.lines().count(), 1 + 61);
    assert!(
        scratch
            .refusal("export log.csv --to features --profile p.toml --out p.toml")
            .contains("input")
    );
}

#[test]
fn windows_start_anew_in_each_file_of_an_output() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("in")).unwrap();
    scratch.write("in/a.1.csv", "timestamp,x\n0,1.5\n10,0.5\n20,7.5\n");
    scratch.write("in/b.1.csv", "timestamp,x\n0,2.5\n10,0.5\n");
    scratch.run("replay in --window 2 --out log.csv");
    let table = scratch.run(&format!("{EXPORT} --window 2")).0;
    assert_eq!([column(&table, "x_mean"), column(&table, "label")], [["1", "1.5"], ["a", "b"]]);
}

#[test]
fn a_window_across_a_restart_of_the_clock_is_left_out() {
    let scratch = log("time_ms,x,label\n0,1.5,a\n10,0.5,a\n20,7.5,a\n0,2.5,a\n10,0.5,a\n");
    let (table, notes) = scratch.run(&format!("{EXPORT} --window 2 --hop 1"));
    assert_eq!(column(&table, "row"), ["2", "3", "5"]);
    assert!(notes.contains("left out 1 window"), "{notes}");
}

#[test]
fn without_a_window_each_row_is_a_sample_and_no_name_clashes() {
    let table = log("row,x,label\n0.5,1.5,=a\n0.25,2.5,007\n").run(EXPORT).0;
    assert_eq!(
        table,
        "row,input_row,x,task,label\n1,0.5,1.5,log.csv,'=a\n2,0.25,2.5,log.csv,007\n"
    );
}
