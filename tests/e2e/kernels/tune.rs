//! `askless tune` on logs.

use askless::profile::Profile;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use serde_json::json;

use super::logs::{self, asked, log, number, stripes};
use crate::{
    reports::browser,
    support::{Scratch, watch},
};

/// Three tasks to tune on, and a new one.
fn seen_and_new(class: fn([f32; logs::FEATURES]) -> String) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("seen.csv", log(3, 700, 1, class)).write("new.csv", log(1, 1500, 2, class));
    scratch
}

fn load(scratch: &Scratch) -> Profile {
    Profile::load(scratch.path("p.toml")).unwrap()
}

#[test]
fn learnt_weights_find_the_column_that_matters_and_save_questions_on_a_new_task() {
    let scratch = seen_and_new(stripes);
    let tuned =
        scratch.json("tune seen.csv --out p.toml --promise average --warm 0 --report r.html");
    assert_eq!((&tuned["tasks"], &tuned["held_out_tasks"]), (&json!(3), &json!(true)));
    assert_eq!((&tuned["kept_defaults"], &tuned["warm_points"]), (&json!(false), &json!(0)));
    for (column, weight) in tuned["weights"].as_object().unwrap() {
        assert_eq!(number(weight) > 0.1, column == "f", "{}", tuned["weights"]);
    }
    let saved = 1.0 - number(&tuned["best"]["asked"]) / number(&tuned["defaults"]["asked"]);
    assert!(saved > 0.1 && (saved - number(&tuned["saved"])).abs() < 1e-9, "{tuned}");
    let untuned = asked(&scratch, "new.csv --promise average");
    assert!(asked(&scratch, "new.csv --profile p.toml") < 0.9 * untuned);

    let tried = |ending: &str| {
        tuned["trials"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["name"].as_str().unwrap().ends_with(ending))
    };
    assert!(tried("plain distance") && tried("plain distance, adapting"), "{tuned}");
    assert_eq!(tuned["adapt_weights"], load(&scratch).settings.adapt_weights);
    assert!(scratch.read("p.toml").starts_with("# On held-out tasks tuning asked"));
    let [page] = browser::open([&scratch.read("r.html")]);
    assert!(page.headline.contains("fewer questions") && page.text.contains("[[kernel]]"));
}

#[test]
fn a_projection_is_learnt_where_no_weights_can_part_the_classes() {
    let scratch = seen_and_new(|x| format!("band {}", ((x[0] - x[1] + x[2] - x[3]) * 2.5).floor()));
    let options = "--promise average --warm 0 --keep-features";
    assert_eq!(
        scratch.json(&format!("tune seen.csv --out p.toml {options}"))["kernel"],
        "projection"
    );
    scratch.run(&format!("tune seen.csv --out weights.toml --rank 0 {options}"));
    assert!(!scratch.read("weights.toml").contains("projection"));
    let weights = asked(&scratch, "new.csv --profile weights.toml");
    assert!(asked(&scratch, "new.csv --profile p.toml") < 0.7 * weights);

    scratch.run(&format!("tune seen.csv --out p.toml --rank 1 {options}"));
    let profile = load(&scratch);
    let term = profile.kernels.core().get(0).unwrap().terms().next().unwrap();
    let row: Vec<f64> = term.coefficients().collect();
    let direction: Vec<f64> = row.iter().map(|entry| (entry / row[0]).round()).collect();
    assert_eq!(direction, [1.0, -1.0, 1.0, -1.0, 0.0, 0.0, 0.0, 0.0], "{row:?}");
}

#[test]
fn the_defaults_are_kept_and_said_to_be_when_nothing_is_gained() {
    // The last digits of a column are noise to any kernel.
    let scratch = seen_and_new(|x| format!("class {}", x[0].to_bits() / 256 % 3));
    let (text, _) = scratch.run("tune seen.csv --out p.toml");
    assert!(text.contains("The defaults were kept"), "{text}");
    assert!(scratch.read("p.toml").starts_with("# The defaults were kept"));
    let profile = load(&scratch);
    let mut defaults = Profile::new(profile.features.clone(), profile.ranges.clone());
    defaults.classes.clone_from(&profile.classes);
    assert_eq!((profile.features.len(), &profile), (logs::FEATURES, &defaults));
}

#[test]
fn the_default_rule_prefers_the_real_column_to_noise_scaled_by_ten_and_the_papers_do_not() {
    let scratch = seen_and_new(stripes);
    let (real, noise) = ("linear:0,0,0,0,0,1,0,0", "linear:100,100,100,100,100,0,100,100");
    let command =
        format!("tune seen.csv --out p.toml --warm 0 --adapt no --kernel {noise} --kernel {real}");
    let tuned = scratch.json(&format!("{command} --promise average"));
    assert_eq!((&tuned["chosen"], &tuned["kernel"]), (&json!(real), &json!(real)));
    for score in ["equal_share", "neighbours"] {
        assert!(
            number(&tuned["kernels"][0][score]) > 0.7 && number(&tuned["kernels"][1][score]) < 0.1
        );
    }
    for rule in ["18", "24", "27"] {
        let tuned = scratch.json(&format!("{command} --rule {rule}"));
        assert_eq!((&tuned["chosen"], &tuned["kernel"]), (&json!(noise), &json!(noise)), "{rule}");
    }
}

#[test]
fn warm_points_save_a_new_device_its_first_questions_whatever_the_order_of_its_classes() {
    let scratch = seen_and_new(|x| format!("cell {} {}", (x[0] * 4.0) as u8, (x[1] * 4.0) as u8));
    let command = "tune seen.csv --promise average --epsilon 0.1 --rank 0";
    assert_eq!(scratch.json(&format!("{command} --out p.toml --warm 200"))["warm_points"], 200);
    let profile = load(&scratch);
    let mut cold = profile.clone();
    cold.warm.clear();
    scratch.write("cold.toml", cold.to_toml());
    let cold = asked(&scratch, "new.csv --profile cold.toml");
    assert!(asked(&scratch, "new.csv --profile p.toml") < 0.9 * cold);

    // Tuning again keeps the classes' numbers, which a device's buttons may stand for.
    scratch.run("tune new.csv --profile p.toml --out again.toml --warm 200 --rank 0");
    let again = Profile::load(scratch.path("again.toml")).unwrap();
    assert_eq!((&again.classes, &again.ranges), (&profile.classes, &profile.ranges));
    assert!(asked(&scratch, "new.csv --profile again.toml") < 0.9 * cold);
}

#[test]
fn a_task_per_file_equals_a_column_of_tasks_and_the_seed_fixes_the_profile() {
    let (scratch, text) = (Scratch::new(), log(2, 150, 3, stripes));
    let lines: Vec<String> =
        text.lines().map(|line| format!("{}\n", line.split_once(',').unwrap().1)).collect();
    scratch.write("all.csv", text.replacen("task", "who", 1));
    scratch
        .write("a.csv", lines[..=150].concat())
        .write("b.csv", lines[0].clone() + &lines[151..].concat());
    let (by_file, summary) = scratch.run("tune a.csv b.csv --out - --warm 9");
    assert!(by_file.contains("[warm]") && summary.contains("300 labelled samples in 2 tasks"));
    let one_thread = scratch
        .askless("tune all.csv --task who --out - --warm 9")
        .env("RAYON_NUM_THREADS", "1")
        .assert();
    one_thread.success().stdout(by_file.clone());
    assert_ne!(scratch.run("tune a.csv b.csv --out - --warm 9 --seed 7").0, by_file);
}

#[test]
fn the_window_and_the_labelers_flags_go_into_the_profile() {
    let scratch = Scratch::new();
    scratch.write("raw.csv", watch(3000));
    let flags =
        "--features ax_mean,ay_mean --window 6 --hop 3 --method dyadic --epsilon 10% --memory 4KiB";
    let tuned = scratch.json(&format!("tune raw.csv --out p.toml --range -3:3 --online {flags}"));
    let profile = load(&scratch);
    assert!(profile.ranges.iter().all(|range| (range.lo, range.hi) == (-3.0, 3.0)));
    assert!(profile.counters.unwrap().gap >= 2 && profile.kernels.as_slice().len() >= 3);
    let run = scratch.json("replay raw.csv --profile p.toml");
    let found = ["method", "epsilon", "state_bytes", "samples"].map(|key| &run[key]);
    assert_eq!(found, [&json!("dyadic"), &json!(0.1), &json!(4096), &tuned["samples"]]);
    assert_eq!(run["features"].as_array().unwrap().len(), 8);
}

#[test]
fn five_subjects_teach_the_other_five_to_ignore_twelve_junk_columns() {
    let (clean, mut random) = (watch(usize::MAX), Random::seed_from_u64(1));
    let mut widen = |(number, line): (usize, &str)| {
        let cell = |column| {
            if number == 0 {
                format!(",junk{column}")
            } else {
                format!(",{:.3}", random.random::<f32>())
            }
        };
        format!("{line}{}\n", (0..12).map(cell).collect::<String>())
    };
    let junk: Vec<String> = clean.lines().enumerate().map(&mut widen).collect();
    let column = junk[0].split(',').position(|name| name == "task").unwrap();
    let task = |line: &String| line.split(',').nth(column).map(str::to_owned);
    let split =
        1 + junk[1..].chunk_by(|a, b| task(a) == task(b)).take(5).map(<[_]>::len).sum::<usize>();
    let scratch = Scratch::new();
    scratch
        .write("seen.csv", junk[..split].concat())
        .write("new.csv", junk[0].clone() + &junk[split..].concat());

    let tuned = scratch.json("tune seen.csv --out p.toml");
    assert_eq!(tuned["tasks"], 5);
    let junk: Vec<String> = (0..12).map(|column| format!("junk{column}")).collect();
    let on_clean = asked(&scratch, &format!("new.csv --ignore {}", junk.join(",")));
    let on_junk = asked(&scratch, "new.csv --profile p.toml");
    assert!(on_junk < 1.2 * on_clean, "{on_junk} against {on_clean}: {tuned}");
}

#[test]
fn odd_logs_give_a_profile_that_replays() {
    let rows = |count: usize, row: fn(usize) -> String| {
        "task,x,y,label\n".to_owned() + &(0..count).map(|n| row(n) + "\n").collect::<String>()
    };
    let logs = [
        rows(12, |n| format!("1,{},{},{}", n * 7 % 12, n % 5, n % 2)),
        rows(60, |n| format!("1,5,5,{}", n % 3)),
        rows(60, |n| format!("{n},{},1e30,{}", n * 7 % 11, n % 2)),
        rows(60, |n| format!("{0},{1}e-30,{2}e37,{0}", n / 20, n * 7 % 11, n as i32 % 7 * 9 - 27)),
        rows(60, |n| format!("{},{},0,{}", n / 59, n * 7 % 11, n / 59)),
    ];
    let scratch = Scratch::new();
    for log in logs {
        for flags in ["", "--rank 2 --warm 99", "--online --per-task --gap 1000", "--method plal"] {
            let tuned =
                scratch.write("a.csv", &log).json(&format!("tune a.csv --out p.toml {flags}"));
            assert_eq!(scratch.json("replay a.csv --profile p.toml")["samples"], tuned["samples"]);
        }
    }
}

#[test]
fn bad_input_is_refused_and_no_file_is_touched() {
    let (scratch, text) = (Scratch::new(), log(1, 40, 4, stripes));
    scratch.write("a.csv", &text).write("p.toml", "precious").write("k.toml", logs::candidates(""));
    scratch
        .write("short.csv", log(1, 11, 4, stripes))
        .write("same.csv", log(1, 40, 4, |_| "a".into()));
    scratch.write("torn.csv", text.clone() + "t0,1,2,x,4,5,6,7,8,stripe 0\n");
    for (arguments, cause) in [
        ("a.csv", "--out"),
        ("--out p.toml", "FILE"),
        ("missing.csv --out p.toml", "missing.csv"),
        ("short.csv --out p.toml", "at least 12 labelled samples"),
        ("same.csv --out p.toml", "the same label"),
        ("torn.csv --out p.toml", "line 42"),
        ("a.csv --out ./a.csv", "is an input"),
        ("a.csv --kernels k.toml --out k.toml", "is an input"),
        ("a.csv --out p.toml --rust ./p.toml", "two outputs"),
        ("a.csv --out p.toml --report no/folder.html", "folder.html"),
        ("a.csv --out - --json", "standard output"),
        ("a.csv --out p.toml --rule 18", "--kernel"),
        ("a.csv --out p.toml --kernels k.toml --rule 24 --exponent 1", "exponent above"),
        ("a.csv --out p.toml --kernels k.toml --gap 99", "no kernel passes"),
        ("a.csv --out p.toml --kernel linear --rank 2", "either give kernels"),
        ("a.csv --out p.toml --rank 33", "--rank"),
        ("a.csv --out p.toml --method kub", "nearest, dyadic or plal"),
        ("a.csv --out p.toml --method plal --warm 5", "no warm points"),
        ("a.csv --out p.toml --memory 100", "needs"),
        ("--profile k.toml --out p.toml --warm 5", "need a labelled log"),
        ("--profile k.toml --out p.toml --window 5", "for reading a log"),
    ] {
        let message = scratch.refusal(&format!("tune {arguments}"));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    assert_eq!((scratch.read("a.csv"), scratch.read("p.toml")), (text, "precious".into()));
}
