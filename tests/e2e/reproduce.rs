//! `reproduce`.

use std::fs;

use serde_json::Value;

use crate::{
    reports::browser,
    support::{Scratch, in_repository},
};

fn list(value: &Value) -> &[Value] {
    value.as_array().filter(|list| !list.is_empty()).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().or(value["mean"].as_f64()).unwrap()
}

/// One run serves all checks, because it takes seconds.
#[test]
fn the_experiments_bear_out_the_papers() {
    let scratch = Scratch::new();
    let results = scratch.json("reproduce --repeats 2 --report papers.html");
    check_appendix(list(&results["appendix"]));
    check_scaling(list(&results["scaling"]));
    check_examples(list(&results["examples"]));
    check_estimation(list(&results["estimation"]));
    check_selection(&results["selection"]);

    let [page] = browser::open([&scratch.read("papers.html")]);
    assert_eq!((page.charts, page.tables.len()), (25, 9));
}

fn check_appendix(sets: &[Value]) {
    // From a separate implementation, in per cent: asked at ε = 0.1 and 0.3, and the k-NN error.
    let expected = [
        [100.0, 96.0, 20.9],
        [99.0, 83.0, 15.7],
        [98.0, 86.0, 16.6],
        [81.0, 48.0, 7.4],
        [51.0, 30.0, 0.9],
        [54.0, 31.0, 0.1],
        [63.0, 32.0, 6.1],
        [47.0, 27.0, 1.0],
        [49.0, 27.0, 0.1],
    ];
    assert_eq!(sets.len(), expected.len());
    let mut misses = [0.0; 3];
    for (set, expected) in sets.iter().zip(expected) {
        let settings = list(&set["settings"]);
        let measured = [&settings[2]["asked"], &settings[6]["asked"], &settings[6]["knn_plal"]];
        for (miss, (measured, expected)) in misses.iter_mut().zip(measured.iter().zip(expected)) {
            *miss += (100.0 * number(measured) - expected).abs() / sets.len() as f64;
        }
        assert!(settings.iter().all(|s| number(&s["most_wrong"]) <= number(&s["epsilon"])));
        assert!(list(&set["unary_pl"]).is_sorted_by_key(number));
    }
    assert!(misses[0] < 6.0 && misses[1] < 6.0 && misses[2] < 1.0, "{misses:?}");
    assert!(sets.iter().map(|set| number(&set["settings"][6]["gain"])).sum::<f64>() > 0.0);
}

fn check_scaling(cases: &[Value]) {
    for case in cases {
        let (fitted, limit) = (number(&case["fitted_exponent"]), number(&case["bound_exponent"]));
        assert!(fitted > 0.0 && fitted < limit + 0.2, "{case}");
        assert!(list(&case["sizes"]).iter().all(|s| number(&s["questions"]) < number(&s["bound"])));
    }
}

fn check_examples(examples: &[Value]) {
    for (example, exponents) in examples.iter().zip([[2.0, 4.0], [1.0, 6.0], [2.0, 6.0]]) {
        let powers =
            ["unary_exponent", "pairwise_exponent"].map(|key| number(&example[key]).round());
        assert_eq!(powers, exponents);
        let checks = ["unary", "pairwise", "close"].map(|key| &example["scales"][0][key]);
        for check in checks.into_iter().filter(|check| !check.is_null()) {
            let miss = (number(&check["measured"]) - number(&check["closed_form"])).abs();
            assert!(miss < 4.0 * number(&check["measured"]["standard_error"]), "{check}");
        }
    }
}

fn check_estimation(splits: &[Value]) {
    for split in splits {
        assert!((number(&split["fitted_exponent"]) + 0.5).abs() < 0.15, "{split}");
        for total in list(&split["totals"]) {
            assert!(number(&total["kl_coverage"]) >= 0.95);
            assert!(["rms_error", "kl_reach", "alpha"].is_sorted_by_key(|key| number(&total[key])));
        }
    }
}

fn check_selection(selection: &Value) {
    for rule in list(&selection["rules"]) {
        let [first, .., last] = list(&rule["chosen"]) else { panic!("{rule}") };
        assert_eq!(last, &selection["best"]);
        for key in ["nearest_error", "kub_asked"] {
            assert!(number(&last[key]) < number(&first[key]), "{rule}");
            assert!(number(&last[key]) < number(&selection["all_features"][key]), "{rule}");
        }
        assert!(list(&rule["chosen"]).iter().all(|outcome| number(&outcome["kub_wrong"]) <= 0.1));
    }
}

#[test]
fn the_seed_alone_fixes_the_results() {
    let scratch = Scratch::new();
    let run = |seed: u64, threads: &str| {
        let mut command = scratch.askless(&format!("reproduce --only examples --seed {seed}"));
        let output = command.env("RAYON_NUM_THREADS", threads).assert().success();
        let text = String::from_utf8(output.get_output().stdout.clone()).unwrap();
        text.split_once('\n').unwrap().1.to_owned()
    };
    let first = run(5, "1");
    assert!(first.contains("pairwise PL") && !first.contains("Gaussian"));
    assert_eq!(first, run(5, "3"));
    assert_ne!(first, run(6, "1"));
}

#[test]
fn bad_settings_are_refused_before_any_work() {
    let scratch = Scratch::new();
    assert!(scratch.refusal("reproduce --repeats 1").contains("from 2 to 1000"));
    assert!(scratch.refusal("reproduce --only all").contains("appendix"));
    assert!(
        scratch.refusal("reproduce --repeats 1000 --report no/such.html").contains("such.html")
    );
}

/// A link from the page to the code has the item's name as its title.
#[test]
fn the_map_of_the_papers_leads_to_code_and_tests_that_exist() {
    let page = fs::read_to_string(in_repository("docs/papers.md")).unwrap();
    let links: Vec<_> = page.split("](../").skip(1).collect();
    assert!(links.len() > 70);
    for link in links {
        let (path, item) = link.split_once("\")").unwrap().0.split_once(" \"").unwrap();
        let source = fs::read_to_string(in_repository(path)).expect(path);
        let mut words = source.split(|c: char| !c.is_alphanumeric() && c != '_');
        assert!(words.any(|word| word == item), "{path} has no {item}");
    }
}
