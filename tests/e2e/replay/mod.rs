//! `askless replay` and `askless demo`.

mod oracles;
mod promises;
mod refusals;
mod waiting;
mod whole;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

use crate::support::{Scratch, watch};

/// A shuffled log of two features, whose class is the half of the square that a row lies in.
fn halves(rows: usize, seed: u64) -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let row = |_| {
        let (x, y): (f32, f32) = (random.random(), random.random());
        format!("{x:.4},{y:.4},{}\n", if x < 0.5 { "left" } else { "right" })
    };
    ["x,y,label\n".to_owned()].into_iter().chain((0..rows).map(row)).collect()
}

/// A log of one feature, whose two classes lie far apart and take turns.
fn clusters(rows: usize) -> String {
    let row = |n: usize| format!("{},{}\n", n % 2 * 1000 + n * 7 % 31, ["left", "right"][n % 2]);
    ["x,label\n".to_owned()].into_iter().chain((0..rows).map(row)).collect()
}

/// A log in time order of one noisy feature, whose three classes last for 150 rows each.
fn spells(rows: usize) -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
    let row = |n: usize| {
        let class = n / 150 % 3;
        format!("{:.3},{}\n", class as f32 + random.random::<f32>(), ["sit", "walk", "run"][class])
    };
    ["x,label\n".to_owned()].into_iter().chain((0..rows).map(row)).collect()
}

fn count(json: &Value, key: &str) -> u64 {
    json[key].as_u64().unwrap_or_else(|| panic!("no {key} in {json}"))
}

/// The last three cells of each row of an output: `label`, `assigned` and `source`.
fn fates(output: &str) -> Vec<[&str; 3]> {
    let cells = output.lines().skip(1).map(|row| row.split(',').collect::<Vec<_>>());
    cells.map(|cells| *cells.last_chunk().unwrap()).collect()
}

#[test]
fn the_demo_labels_the_smartwatch_recording_within_its_promise() {
    let scratch = Scratch::new();
    let demo = scratch.json("demo");
    assert_eq!((count(&demo, "samples"), count(&demo, "state_bytes")), (23_091, 8192));
    assert_eq!(count(&demo, "asked") + count(&demo, "inferred"), 23_091);
    assert!(count(&demo, "asked") < 1_700 && count(&demo, "wrong") <= 23_091 / 20, "{demo}");
    for baseline in ["every_kth_wrong", "random_nearest_wrong"] {
        assert!(count(&demo["baselines"], baseline) > count(&demo, "wrong"), "{demo}");
    }
    assert_eq!(scratch.write("watch.csv", watch(usize::MAX)).json("replay watch.csv"), demo);
}

#[test]
fn the_summary_says_all_in_words() {
    let (text, notes) = Scratch::new().run("demo --promise average --epsilon 2% --memory 4KiB");
    let expected = [
        "23,091 samples, 12 features, 7 classes",
        "On average over runs, at most 2% of the labels are wrong",
        "nearest, average, seed 1",
        "4 KiB, holding",
        "\npendulum ",
        "repeat the answer",
        "ask at random, nearest neighbour",
    ];
    assert!(expected.iter().all(|part| text.contains(part)), "{text}");
    assert!(notes.contains("Burns et al."), "{notes}");
}

#[test]
fn the_output_holds_the_input_and_agrees_with_the_counts() {
    let (scratch, log) = (Scratch::new(), halves(6000, 1));
    scratch.write("log.csv", &log);
    for method in ["nearest", "dyadic", "plal", "batch-dyadic"] {
        let json = scratch.json(&format!("replay log.csv --method {method} --out out.csv"));
        let output = scratch.read("out.csv");
        assert_eq!(output.lines().count(), log.lines().count());
        assert!(output.lines().zip(log.lines()).all(|(out, row)| out.starts_with(row)));
        let rows =
            |test: fn(&&[&str; 3]) -> bool| fates(&output).iter().filter(test).count() as u64;
        let asked = rows(|[label, assigned, source]| *source == "asked" && label == assigned);
        let wrong = rows(|[label, assigned, _]| label != assigned);
        assert_eq!((asked, wrong), (count(&json, "asked"), count(&json, "wrong")), "{method}");
        assert!(asked < 3000 && wrong <= 300, "{json}");
        let classes = json["classes"].as_array().unwrap();
        assert_eq!(classes.iter().map(|class| count(class, "asked")).sum::<u64>(), asked);
    }
}

#[test]
fn classes_that_the_log_shows_first_keep_its_spelling_and_order_under_a_profile() {
    let profile =
        "version = 1\nfeatures = ['x']\nranges = [[0, 1]]\nclasses = ['sit', 'fall', 'walk']";
    let scratch = Scratch::new();
    scratch
        .write("p.toml", profile)
        .write("log.csv", format!("x,label\n{}", "0,Walk\n1,Sit\n".repeat(500)));
    let json = scratch.json("replay log.csv --profile p.toml --out out.csv");
    let names: Vec<_> = json["classes"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["Walk", "Sit", "fall"]);
    assert!(scratch.read("out.csv").ends_with("0,Walk,Walk,inferred\n1,Sit,Sit,inferred\n"));
}

#[test]
fn labels_that_were_not_asked_change_nothing() {
    let scratch = Scratch::new();
    for method in ["nearest", "dyadic", "plal", "batch-kd", "kub"] {
        let log = if method == "kub" { clusters(8000) } else { halves(4000, 2) };
        scratch
            .write("log.csv", &log)
            .run(&format!("replay log.csv --method {method} --out a.csv"));
        let honest = scratch.read("a.csv");
        let row = |row: &str| match row.split(',').collect::<Vec<_>>()[..] {
            [ref features @ .., _, _, "inferred"] => format!("{},hidden\n", features.join(",")),
            [ref cells @ .., _, _] => format!("{}\n", cells.join(",")),
            _ => unreachable!(),
        };
        scratch.write("hidden.csv", honest.lines().map(row).collect::<String>());
        scratch.run(&format!("replay hidden.csv --method {method} --out b.csv"));
        let hidden = scratch.read("b.csv");
        assert!(hidden.contains("hidden"), "{method}");
        let same = fates(&honest).iter().zip(fates(&hidden)).all(|(a, b)| a[1..] == b[1..]);
        assert!(same, "{method}");
    }
}

#[test]
fn the_seed_governs_the_run() {
    let scratch = Scratch::new();
    scratch.write("log.csv", halves(3000, 3));
    let output = |seed| scratch.run(&format!("replay log.csv --seed {seed} --out -")).0;
    assert_eq!(output(5), output(5));
    assert_ne!(output(5), output(6));
}

#[test]
fn plal_warns_of_a_log_in_time_order_and_of_no_other() {
    let (scratch, log) = (Scratch::new(), halves(3000, 4));
    let mut sorted: Vec<_> = log.split_inclusive('\n').collect();
    sorted[1..].sort_by_key(|row| row.contains("left"));
    scratch.write("shuffled.csv", &log).write("sorted.csv", sorted.concat());
    scratch.write("watch.csv", watch(3000));
    let warnings = |arguments: &str| scratch.run(arguments).1.matches("time-ordered").count();
    assert_eq!(warnings("replay watch.csv --method plal"), 1);
    assert_eq!(warnings("replay sorted.csv --method plal"), 1);
    assert_eq!(warnings("replay shuffled.csv --method plal"), 0);
    assert_eq!(warnings("replay watch.csv"), 0);
}

#[test]
fn each_task_can_have_a_fresh_labeler() {
    let log = halves(4000, 5);
    let tasks = log.lines().skip(1).enumerate().map(|(n, row)| format!("{},{row}\n", n / 2000));
    let scratch = Scratch::new();
    scratch.write("log.csv", "task,x,y,label\n".to_owned() + &tasks.collect::<String>());
    let asked_at_the_change = |flag: &str| {
        let output = scratch.run(&format!("replay log.csv --out - {flag}")).0;
        fates(&output)[2000..2100].iter().filter(|[.., source]| *source == "asked").count()
    };
    assert!(asked_at_the_change("") < 30);
    assert_eq!(asked_at_the_change("--per-task"), 100);
}

#[test]
fn a_sweep_asks_less_as_epsilon_grows() {
    let scratch = Scratch::new();
    let sweep = scratch.write("log.csv", halves(3000, 6)).json("replay log.csv --sweep");
    let column = |table: &str, key: &str| -> Vec<f64> {
        sweep[table].as_array().unwrap().iter().map(|it| it[key].as_f64().unwrap()).collect()
    };
    assert_eq!(column("by_epsilon", "epsilon"), [0.01, 0.02, 0.05, 0.1, 0.2]);
    assert!(column("by_epsilon", "asked").is_sorted_by(|a, b| a > b), "{sweep}");
    assert_eq!(column("by_memory", "memory"), [2048.0, 4096.0, 8192.0, 16384.0, 32768.0]);
}
