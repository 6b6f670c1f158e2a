//! The page that each command writes. That of `reproduce` is tested with its experiments.

#![cfg(unix)]

use super::browser;
use crate::support::{Scratch, watch};

#[test]
fn each_commands_page_shows_its_result_and_keeps_the_logs_text_as_text() {
    const CLASS: &str = "<img src=x>";
    const FEATURE: &str = "<b>&amp;";
    let log: String = watch(6000).split_inclusive('\n').step_by(6).collect();
    let first_class = log.lines().nth(1).unwrap().rsplit(',').next().unwrap();
    let log = log.replace(first_class, CLASS).replacen("ax_mean", FEATURE, 1);
    let scratch = Scratch::new();
    scratch.write("log.csv", &log);

    let replayed = scratch.json("replay log.csv --promise average --report replay");
    scratch.write("bare.csv", log.replacen("label", "truth", 1));
    // The oracle reads its answer off the question's last field.
    let oracle = r#"while read -r q; do q=${q%\"*}; echo "${q##*\"}"; done"#;
    let mut label =
        scratch.askless("label bare.csv --out out.csv --promise average --report label");
    label.args(["--oracle", oracle]).assert().success();
    scratch.run("replay log.csv --sweep --report sweep");
    scratch.run("curve log.csv --report curve");
    scratch.run("tune log.csv --out p.toml --report tune");
    let pages = ["replay", "label", "sweep", "curve", "tune"].map(|name| scratch.read(name));
    let [replay, label, sweep, curve, tune] = browser::open(pages.each_ref().map(String::as_str));

    let asked = replayed["asked"].as_f64().unwrap() / 10.0;
    assert!(
        replay.headline.starts_with(&format!("Asked for {asked}% of 1,000")),
        "{}",
        replay.headline
    );
    for page in [&replay, &label] {
        for part in [CLASS, FEATURE, "Confusion", "Feature weights"] {
            assert!(page.text.contains(part), "{part} is not in {}", page.text);
        }
    }
    assert!(replay.text.contains("allowance") && label.text.contains("cannot be known"));
    assert!(sweep.charts == 4 && sweep.text.contains("every k-th"));
    assert!(curve.charts > 0 && tune.text.contains(FEATURE));
}
