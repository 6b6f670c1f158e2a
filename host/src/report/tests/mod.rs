//! Pages at their extremes, in a real browser.

mod browser;

use askless_core::Epsilon;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::{
    log::ClassId,
    outcome::{Outcome, Overview, Recorder},
    profile::Profile,
    replay::Plan,
    samples,
};

const MARKUP: &str = "</svg></td><script>1</script><img src=x>&amp;\"";

/// A run in which classes, questions and mistakes fall at random: the least compressible kind.
fn noisy_run(samples: u64, last_class: u8, knows_truth: bool) -> Recorder {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut recorder = Recorder::new(Epsilon::DEFAULT);
    for _ in 0..samples {
        let [truth, other] = [(); 2].map(|()| ClassId::new(rng.random_range(0..=last_class)));
        let guess = if rng.random_bool(0.1) { other } else { truth };
        let outcome = match rng.random_range(0..100) {
            0 => Outcome::Unanswered,
            1 => Outcome::Given(truth),
            2..20 => Outcome::Answered { class: truth, guess: Some(guess) },
            _ => Outcome::Inferred(guess),
        };
        recorder.record(outcome, knows_truth.then_some(truth));
    }
    recorder
}

fn html(recorder: &Recorder, names: &[String]) -> String {
    let overview = Overview {
        ledgers: Vec::new(),
        method: "nearest",
        promise: None,
        sentence: "A promise.".into(),
        facts: vec![("method", "nearest".into())],
        rows: None,
        recorder: recorder.clone(),
        classes: names.to_vec(),
        weights: names.iter().cloned().zip((0..).step_by(255)).collect(),
    };
    overview.page("a run", &[]).unwrap().html().unwrap()
}

#[test]
fn run_pages_are_sound_from_no_row_to_a_million() {
    let long_names: Vec<_> =
        (0..256).map(|i| format!("{i} {}", "a long name & ".repeat(999))).collect();
    let million = html(&noisy_run(1_000_000, 255, true), &long_names);
    assert!(million.len() < 1_000_000, "{} bytes", million.len());

    let names =
        ["WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW", "歩く、とても長い名前のクラスです", "\x1b[31m"]
            .map(String::from);
    let [empty, one, unscored] = [(0, true), (1, true), (5000, false)]
        .map(|(samples, knows_truth)| html(&noisy_run(samples, 3, knows_truth), &names));
    let [million, empty, one, unscored] = browser::open([&million, &empty, &one, &unscored]);

    assert!(million.headline.contains("of 1,000,000 samples"), "{}", million.headline);
    assert!(million.text.contains("245 others") && million.text.contains("more wrong labels than"));
    assert_eq!(million.tables.iter().map(Vec::len).collect::<Vec<_>>(), [1 + 256, 1 + 20, 1]);
    assert_eq!((empty.headline.as_str(), empty.charts), ("There was nothing to label.", 0));
    assert_eq!(one.charts, 1);
    assert!(unscored.text.contains("cannot be known") && !unscored.text.contains("share wrong"));
    assert_eq!(unscored.tables[1][0][1..], [&names[0], &names[1], "\\u{1b}[31m", "class 3"]);
}

#[test]
fn markup_stays_text_and_any_numbers_can_be_plotted() {
    let plot = |x: Axis, points: &[(f64, f64)]| {
        let band = points.iter().map(|&(x, y)| (x, -y, y));
        let series = Series::new(MARKUP, points.to_vec()).band(band);
        Plot::new(MARKUP, x, Axis::log(MARKUP)).series(series.clone()).series(series.dashed())
    };
    let page = Page::new(MARKUP, MARKUP)
        .figure(MARKUP, MARKUP)
        .section(MARKUP)
        .text(MARKUP)
        .warning(MARKUP)
        .code(MARKUP)
        .table(Table::new([MARKUP]).row([MARKUP]))
        .bars(Bars::new(MARKUP).bar(MARKUP, f64::NAN, MARKUP).bar("none", 0.0, ""))
        .plot(plot(Axis::linear(MARKUP), &[]))
        .plot(plot(Axis::linear("x"), &[(1.0, 1.0), (1.0, 1.0)]))
        .plot(plot(
            Axis::log("x"),
            &[(0.0, 0.0), (f64::NAN, 1.0), (1e-30, 1e30), (1e9, f64::INFINITY)],
        ));
    let table = samples::Table::from_samples([([0.0], 0)]).unwrap();
    let plan = Plan::new(Profile::new(vec![MARKUP.into()], table.ranges()), 1);
    let sweep = plan.sweep(&table, &|_| ()).unwrap().page(MARKUP);

    let [page, sweep] = browser::open([&page.html().unwrap(), &sweep.html().unwrap()]);
    assert_eq!((page.headline.as_str(), page.charts, sweep.charts), (MARKUP, 3, 4));
    assert_eq!(page.tables, [[[MARKUP], [MARKUP]]]);
}

#[test]
fn the_chart_of_a_run_stands_alone() {
    let chart = noisy_run(20_000, 6, true).chart(&[MARKUP.to_owned()]).unwrap();
    assert!(chart.starts_with("<svg xmlns=") && chart.trim_end().ends_with("</svg>"));
    assert!(!chart.contains("<script") && !chart.contains("class="));
}
