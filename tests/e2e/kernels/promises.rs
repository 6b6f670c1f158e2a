//! Horizons, following, joining, budgets and protected classes in profiles and in `tune`.

use askless::profile::{Horizon, Profile};

use super::logs::{log, stripes};
use crate::support::Scratch;

const START: &str = "version = 1\nfeatures = ['x']\nranges = [[0, 1]]\nclasses = ['sit']\n\
    warm.points = [{ class = 'sit', at = [9] }]\n[labeler]\n";

#[test]
fn flags_go_into_a_profile_and_come_back() {
    let scratch = Scratch::new();
    let rows = (0..900).map(|n| format!("0.{},{}\n", n / 30 % 10, ["sit", "a:b"][n / 30 % 2]));
    scratch.write("log.csv", "x,label\n".to_owned() + &rows.collect::<String>());
    scratch.write("plain.toml", START).run("tune --profile plain.toml --out p.toml");
    let plain = scratch.read("p.toml");
    assert!(
        ["horizon", "follow", "join", "budget", "protect"].iter().all(|it| !plain.contains(it))
    );

    for flags in
        ["--horizon all --follow --protect a:b:20%@300", "--horizon 500 --join --budget 9/90"]
    {
        scratch.run(&format!("tune --profile plain.toml {flags} --out p.toml"));
        let profile = Profile::load(scratch.path("p.toml")).unwrap();
        assert_eq!(profile.to_toml(), scratch.read("p.toml"));
        assert_eq!((profile.classes[0].as_str(), &profile.warm[..]), ("sit", &[0, 9][..]));
        let replay =
            |rest: &str| scratch.json(&format!("replay log.csv --delay 5 --profile {rest}"));
        assert_eq!(replay("p.toml"), replay(&format!("plain.toml {flags}")));
        assert!(replay("p.toml --horizon none")["horizon"].is_null());
    }
    scratch.run("tune --profile p.toml --horizon none --out q.toml");
    assert!(scratch.read("q.toml").contains("horizon = \"none\""));
}

#[test]
fn a_bad_key_is_refused_at_its_line() {
    let cases = [
        ("horizon = 'most'", "line 7, column 11: a horizon"),
        ("horizon = -1", "line 7, column 11: a horizon"),
        ("budget = '3/2'", "line 7, column 10"),
        ("protect = [{ class = 'a', epsilon = 0.9 }]", "line 7, column 37"),
        ("protect = [{ class = 'a', epsilon = 0.1 }, { class = 'A', epsilon = 0.1 }]", "twice"),
        ("join = true\nfollow = true", "join excludes follow"),
        ("method = 'plal'\nhorizon = 'all'", "no auditor"),
    ];
    for (keys, named) in cases {
        let message = Profile::from_toml(&format!("{START}{keys}"), "p").unwrap_err().to_string();
        assert!(message.contains(named), "{keys}: {message}");
    }
}

#[test]
fn a_headers_names_come_from_its_file() {
    let scratch = Scratch::new();
    scratch.write("p.toml", START);
    for (file, name) in [("Door-Sensor.v2.h", "door_sensor_v2"), ("3axes.h", "labeler_3axes")] {
        scratch.run(&format!("tune --profile p.toml --c {file}"));
        assert!(scratch.read(file).contains(&format!("*{name}_profile(void)")), "{file}");
    }
    assert!(scratch.run("tune --profile p.toml --c -").0.contains("#define LABELER_WORDS"));
    assert!(scratch.refusal("tune --profile p.toml --c askless.h").contains("library's header"));
    assert!(scratch.refusal("tune --profile p.toml --c p.toml").contains("is an input"));
}

#[test]
fn firmware_gets_every_setting_but_needs_a_number_for_the_horizon() {
    let scratch = Scratch::new();
    scratch.write("p.toml", format!("{START}horizon = 'all'"));
    assert!(scratch.refusal("tune --profile p.toml --rust p.rs").contains("firmware has none"));
    assert!(scratch.refusal("tune --profile p.toml --c p.h").contains("firmware has none"));
    assert!(!scratch.path("p.rs").exists() && !scratch.path("p.h").exists());
    let flags = "--horizon 500 --follow --budget 9/90 --protect fall:20%@300";
    scratch.run(&format!("tune --profile p.toml {flags} --rust p.rs --out q.toml"));
    assert_eq!(scratch.read("p.rs"), include_str!("exported.rs.txt"));
    assert_eq!(exported::PROFILE, Profile::load(scratch.path("q.toml")).unwrap().core().unwrap());
}

#[allow(unreachable_pub, reason = "firmware may want to export these")]
mod exported {
    include!("exported.rs.txt");
}

#[test]
fn under_a_budget_tuning_counts_the_unlabeled_samples_too() {
    let scratch = Scratch::new();
    scratch.write("log.csv", log(3, 500, 1, stripes));
    let flags = "--budget 20/200 --horizon all --promise average --warm 0 --rank 0";
    let tuned = scratch.json(&format!("tune log.csv {flags} --out p.toml"));
    let share = |trial: &str, key: &str| tuned[trial][key].as_f64().unwrap();
    let cost = |trial| share(trial, "asked") + share(trial, "unlabeled");
    assert!(share("defaults", "unlabeled") > 0.0, "{tuned}");
    let saved = 1.0 - cost("best") / cost("defaults");
    assert!((tuned["saved"].as_f64().unwrap() - saved).abs() < 1e-9, "{tuned}");
    let profile = Profile::load(scratch.path("p.toml")).unwrap();
    assert!(profile.horizon() == Horizon::All && profile.settings.budget.is_some());
}
