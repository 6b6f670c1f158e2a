//! The whole-file procedures, and learning from a replay.

use super::{clusters, count, halves};
use crate::support::Scratch;

#[test]
fn each_procedure_keeps_its_bound_on_a_sorted_log() {
    let (scratch, log) = (Scratch::new(), clusters(20_000));
    let mut sorted: Vec<_> = log.split_inclusive('\n').collect();
    sorted[1..].sort_unstable();
    scratch.write("log.csv", sorted.concat());
    for method in ["batch-dyadic", "batch-kd", "batch-rp", "batch-pca", "kub"] {
        let json = scratch.json(&format!("replay log.csv --method {method} --epsilon 0.2"));
        assert!(count(&json, "asked") < 15_000 && count(&json, "wrong") <= 4000, "{json}");
        assert_eq!(json["growth_rate"].is_number(), method == "kub");
    }
}

#[test]
fn a_learnt_model_is_scored_on_a_second_log_whose_classes_go_by_name() {
    let scratch = Scratch::new();
    scratch.write("train.csv", halves(3000, 2));
    scratch.write("test.csv", halves(500, 3) + &"0.5,0.5,unseen\n".repeat(100));
    let runs = ["knn:3", "erm", "rlm", "nn-plal --method batch-dyadic", "knn --method batch-kd"];
    for learner in runs {
        let json = scratch.json(&format!("replay train.csv --test test.csv --learn {learner}"));
        assert_eq!(count(&json["test"], "samples"), 600);
        assert!((100..130).contains(&count(&json["test"], "wrong")), "{learner}: {json}");
    }
    assert!(scratch.refusal("replay train.csv --test test.csv --learn nn-plal").contains("batch"));
}
