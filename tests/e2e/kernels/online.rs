//! `replay --profile` with candidates, among which the counters choose.

use serde_json::json;

use super::logs::{self, asked, candidates, log, number, stripes};
use crate::support::Scratch;

fn with_log(tasks: usize) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.csv", log(tasks, 3000 / tasks, 1, stripes));
    scratch.write("fixed.toml", candidates("")).write("online.toml", candidates("[counters]\n"));
    scratch
}

#[test]
fn both_audited_methods_switch_to_the_good_kernel_report_it_and_ask_less() {
    let scratch = with_log(1);
    for method in ["nearest", "dyadic"] {
        let online = format!("a.csv --method {method} --profile online.toml");
        let run = scratch.json(&format!("replay {online}"));
        let switches = run["switched"].as_array().unwrap();
        let last = switches.last().unwrap();
        assert_eq!((&run["kernel"], &last["kernel"]), (&json!("f"), &json!("f")));
        assert!(run["switches"] == switches.len() && number(&last["sample"]) < 100.0, "{run}");
        assert!(number(&run["wrong"]) <= 150.0);
        let (text, _) = scratch.run(&format!("replay {online}"));
        assert!(text.contains("switches"), "{text}");
        let fixed = asked(&scratch, &format!("a.csv --method {method} --profile fixed.toml"));
        assert!(asked(&scratch, &online) < 0.6 * fixed, "{method}");
    }
}

#[test]
fn plal_and_a_profile_without_counters_stay_with_the_first_kernel() {
    let scratch = with_log(1);
    for arguments in ["online.toml --method plal", "fixed.toml"] {
        let run = scratch.json(&format!("replay a.csv --profile {arguments}"));
        assert_eq!((&run["kernel"], &run["switches"]), (&json!("a"), &json!(0)));
    }
}

#[test]
fn every_kind_of_counters_finds_the_kernel_in_a_log_of_several_tasks() {
    let scratch = with_log(3);
    for keys in ["", "across_tasks = true", "sampling = \"reservoir\"\ngap = 5"] {
        scratch.write("p.toml", candidates(&format!("[counters]\n{keys}\n")));
        assert_eq!(scratch.json("replay a.csv --profile p.toml")["kernel"], "f", "{keys}");
    }
    let fresh = scratch.json("replay a.csv --profile online.toml --per-task --delay 3");
    assert!(fresh["kernel"] == "f" && number(&fresh["switches"]) >= 3.0, "{fresh}");
}

#[test]
fn a_profile_tuned_online_follows_a_task_that_needs_another_kernel() {
    let scratch = with_log(3);
    scratch.write("other.csv", log(1, 1000, 2, |x| format!("stripe {}", (x[2] * 6.0) as u8)));
    let kernels = logs::one_kernel_each();
    scratch.run(&format!(
        "tune a.csv --out p.toml --online --promise average --kernel {}",
        kernels.join(" --kernel ")
    ));
    assert_eq!(scratch.json("replay a.csv --profile p.toml")["switches"], 0);
    assert_eq!(scratch.json("replay other.csv --profile p.toml")["kernel"], kernels[2]);
}
