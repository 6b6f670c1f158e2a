//! `askless curve`.

use serde_json::{Value, json};

use super::logs::{self, number};
use crate::{
    reports::browser,
    support::{Scratch, watch},
};

const LINE: &str = "x,label\n0,a\n1,b\n2,a\n4,b\n";

fn assert_near(found: &Value, expected: &[f64]) {
    let found: Vec<f64> = found.as_array().unwrap().iter().map(number).collect();
    let is_near = |(found, expected): (&f64, &f64)| (found - expected).abs() < 1e-12;
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_near), "{found:?}");
}

#[test]
fn four_points_give_the_known_answers_and_a_pair_at_the_scale_is_not_close() {
    let scratch = Scratch::new();
    let curves = scratch.write("a.csv", LINE).json("curve a.csv --raw --lambda 1,1.5,2,2.5,5");
    assert_near(&curves["lambda"], &[1.0, 1.5, 2.0, 2.5, 5.0]);
    assert_near(&curves["pairwise"], &[0.0, 1.0 / 3.0, 1.0 / 3.0, 0.5, 2.0 / 3.0]);
    let curve = &curves["kernels"][0];
    assert_near(&curve["close"], &[0.0, 1.0 / 3.0, 1.0 / 3.0, 2.0 / 3.0, 1.0]);
    assert_near(&curve["unary"], &[0.0, 0.75, 0.75, 1.0, 1.0]);
    assert_eq!((&curve["conditional"][0], &curve["conditional"][3]), (&Value::Null, &json!(0.75)));
    assert_eq!((&curves["pairs"], &curve["nearest_bound_vacuous"]), (&json!(6), &json!(true)));
}

#[test]
fn tasks_weigh_the_same_whether_they_are_files_or_a_column() {
    let scratch = Scratch::new();
    scratch.write("a.csv", LINE).write("b.csv", "x,label\n0,a\n1,b\n");
    scratch.write("both.csv", "who,x,label\nA,0,a\nB,0,a\nA,1,b\nA,2,a\nB,1,b\nA,4,b\nC,9,a\n");
    for input in ["a.csv b.csv", "both.csv --task who"] {
        let curves = scratch.json(&format!("curve {input} --raw --lambda 1.5"));
        assert_near(&curves["pairwise"], &[2.0 / 3.0]);
        assert_eq!((&curves["tasks"], &curves["pairs"]), (&json!(2), &json!(7)));
    }
}

#[test]
fn rows_without_a_label_and_pairs_within_the_gap_are_left_out() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "x,label\n0,a\n1,b\n1.5,\n2,a\n4,b\n");
    assert_near(&scratch.json("curve a.csv --raw --lambda 2.5")["pairwise"], &[0.5]);
    // Of the four pairs that remain, only (1, 2) is close and mixed.
    assert_near(&scratch.json("curve a.csv --raw --lambda 2.5 --gap 2")["pairwise"], &[0.25]);
}

#[test]
fn table_csv_json_and_report_agree_for_each_kernel() {
    let scratch = Scratch::new();
    scratch.write("a.csv", logs::log(2, 200, 1, logs::stripes));
    let kernels = ["linear", "linear:0,0,0,0,0,1,0,0", "0.5*gaussian:2+0.5*laplacian"];
    let command = format!("curve a.csv --kernel {}", kernels.join(" --kernel "));
    let curves = scratch.json(&command);
    let (text, _) = scratch.run(&format!("{command} --report r.html"));
    let (csv, _) = scratch.run(&format!("{command} --csv"));
    assert!(csv.starts_with("kernel,lambda,pairwise,low,high,close,conditional,unary,cover\n"));
    // From the right, since a kernel's name may hold commas.
    let mut rows = csv.lines().skip(1).map(|line| line.rsplitn(9, ',').collect::<Vec<_>>());
    for (curve, name) in curves["kernels"].as_array().unwrap().iter().zip(kernels) {
        assert!(text.contains(&format!("\n{name}\n")), "{text}");
        for at in 0..18 {
            let row = rows.next().unwrap();
            let values = ["lambda", "pairwise", "low", "high"].map(|key| number(&curve[key][at]));
            assert_eq!(
                (row[8].trim_matches('"'), [7, 6, 5, 4].map(|cell| row[cell].parse().unwrap())),
                (name, values)
            );
            assert!(values[2] <= values[1] && values[1] <= values[3]);
        }
        assert_eq!(curve["close"][17], 1.0);
    }
    assert!(rows.next().is_none() && text.contains("is vacuous"));
    // Under the column that makes the labels, the closest pairs nearly all agree.
    assert!(number(&curves["kernels"][1]["conditional"][0]) < 0.05);

    let [page] = browser::open([&scratch.read("r.html")]);
    assert_eq!((page.charts, page.tables.len()), (2, 3));
    assert!(page.headline.starts_with("Of the closest") && page.text.contains("39,800 pairs"));
}

#[test]
fn a_profile_gives_the_kernels_and_a_sample_stands_for_a_long_task() {
    let scratch = Scratch::new();
    scratch
        .write("a.csv", logs::log(1, 900, 2, logs::stripes))
        .write("p.toml", logs::candidates(""));
    let all = scratch.json("curve a.csv --profile p.toml --lambda 0.5");
    let some = scratch.json("curve a.csv --kernels p.toml --range 0:1 --lambda 0.5 --sample 200");
    assert_eq!((&all["counted"], &some["counted"]), (&json!(900), &json!(200)));
    let (whole, part) = (&all["kernels"][5], &some["kernels"][5]);
    assert_eq!((&whole["name"], &part["name"]), (&json!("f"), &json!("f")));
    assert!(
        (number(&part["low"][0])..number(&part["high"][0]))
            .contains(&number(&whole["pairwise"][0]))
    );
}

#[test]
fn only_a_time_ordered_log_is_warned_of() {
    let scratch = Scratch::new();
    scratch
        .write("ordered.csv", watch(1000))
        .write("random.csv", logs::log(1, 1000, 3, logs::stripes));
    assert!(scratch.run("curve ordered.csv").1.contains("not independent"));
    assert!(!scratch.run("curve random.csv").1.contains("warning"));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    scratch.write("a.csv", LINE).write("one.csv", "x,label\n1,a\n").write("k.toml", "[[kernel]]\n");
    scratch.write("blank.csv", "x,label\n1,\n2,\n");
    for (arguments, cause) in [
        ("missing.csv", "missing.csv"),
        ("blank.csv", "no row has a label"),
        ("one.csv", "no task has two labelled samples"),
        ("a.csv --gap 9", "as far apart as the gap"),
        ("a.csv --lambda -1", "cannot be -1"),
        ("a.csv --lambda NaN", "cannot be NaN"),
        ("a.csv --delta 2", "--delta"),
        ("a.csv --kernel cubic", "use linear, projection, gaussian or laplacian"),
        ("a.csv --kernel linear:1,2", "one weight for each feature"),
        ("a.csv --kernel linear:-1", "not negative"),
        ("a.csv --kernel linear:x", "not a number"),
        ("a.csv --kernels k.toml", "k.toml, line 1, column 1: give a `family`"),
        ("a.csv --report a.csv", "is an input"),
        ("a.csv --report no/such/folder.html", "folder.html"),
    ] {
        let message = scratch.refusal(&format!("curve {arguments}"));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    assert_eq!(scratch.read("a.csv"), LINE);
}
