//! The integer window and its bands, from flags and in profiles.

use askless::{
    log::{Labels, ReadOptions, Source},
    profile::Profile,
    replay::Plan,
    samples::Log,
};
use serde_json::{Value, json};

use crate::support::{Scratch, tones};

const PROFILE: &str = r#"version = 1
features = ["sound", "hum"]
ranges = [[0, 1], [0, 1], [-2, 0], [0, 2], [-30, 0], [-30, 0], [-60, 0]]
[window]
length = 128
hop = 128
bands = 2
columns = [
    { range = [-2, 2], without = ["mean"] },
    { range = [4, 6], without = ["mean", "min", "max", "band1"] },
]
"#;

#[allow(unreachable_pub, reason = "firmware may want to export these")]
mod exported {
    include!("windows.rs.txt");
}

fn with_tones(windows: usize) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("tones.csv", tones(128 * windows)).write("p.toml", PROFILE);
    scratch
}

fn share_asked(summary: &Value) -> f64 {
    summary["asked"].as_f64().unwrap() / summary["samples"].as_f64().unwrap()
}

#[test]
fn tones_that_differ_only_in_frequency_are_told_apart_with_bands_and_not_without() {
    let (scratch, all) = (with_tones(600), tones(128 * 800));
    let rows: Vec<&str> = all.split_inclusive('\n').collect();
    scratch.write("test.csv", rows[0].to_owned() + &rows[1 + 128 * 600..].concat());
    let replay = |bands: &str| {
        let flags = format!("--window 128 --promise average --bands {bands} --test test.csv");
        let summary = scratch.json(&format!("replay tones.csv {flags}"));
        (share_asked(&summary), summary["test"]["wrong"].as_f64().unwrap() / 200.0)
    };
    for bands in ["auto", "4"] {
        let (asked, error) = replay(bands);
        assert!(asked < 0.2 && error < 0.01, "{bands}: {asked}, {error}");
    }
    // Guessing is wrong two times in three.
    for bands in ["0", "none"] {
        let (asked, error) = replay(bands);
        assert!(asked > 0.8 && error > 0.55, "{bands}: {asked}, {error}");
    }
}

#[test]
fn tune_finds_the_bands_and_writes_a_profile_that_fits_the_same_memory() {
    let scratch = with_tones(900);
    let tuned = scratch.json(
        "tune tones.csv --window 128 --rate 8000 --promise average --out t.toml --report t.html",
    );
    let trials = tuned["band_trials"].as_array().unwrap();
    assert!(trials[0]["name"] == "0 bands" && trials[0]["asked"].as_f64() > Some(0.8), "{tuned}");
    assert!(tuned["saved"].as_f64() > Some(0.5) && tuned["kept_defaults"] == false, "{tuned}");
    let profile = Profile::load(scratch.path("t.toml")).unwrap();
    let features = profile.window_features.as_ref().unwrap();
    assert!(
        features.bands > 0 && tuned["bands"] == features.bands && features.rate == Some(8000.0)
    );

    scratch.run("tune tones.csv --window 128 --bands 0 --keep-features --out plain.toml");
    let plain = Profile::load(scratch.path("plain.toml")).unwrap();
    assert!(plain.settings.memory == 8192 && profile.settings.memory < 8192);
    // The latest point is a byte longer for each band.
    assert!(profile.core().unwrap().words() <= plain.core().unwrap().words() + 6);
    let summary = scratch.json("replay tones.csv --profile t.toml");
    assert!(share_asked(&summary) < 0.15 && summary["features"] == json!(profile.feature_names()));
    assert!(scratch.read("t.html").contains("Hz"));
}

#[test]
fn tune_tries_as_many_bands_as_fit_and_says_if_that_is_few() {
    let said = with_tones(8).run("tune tones.csv --window 200 --hop 1 --out t.toml").0;
    assert!(said.contains("\n2 bands") && !said.contains("\n3 bands"), "{said}");
    assert!(said.contains("More bands would need a longer hop"), "{said}");
}

/// Faint noise with a knock of one row in each stretch of 256, and one glitch.
fn knocks() -> String {
    let row = |n: usize| {
        let (name, knock) = [("soft", 1.0), ("hard", 5.0), ("none", 0.0)][(n / 256).pow(2) % 7 % 3];
        let noise = (n * 37 % 11) as f64 / 2000.0;
        format!(
            "{},{name}\n",
            if n == 9999 {
                1e9
            } else if n % 256 == 99 {
                knock
            } else {
                noise
            }
        )
    };
    ["x,label\n".into()].into_iter().chain((0..256 * 400).map(row)).collect()
}

#[test]
fn brief_knocks_are_not_clipped_a_glitch_costs_no_precision_and_a_narrow_range_is_reported() {
    let scratch = Scratch::new();
    scratch.write("knocks.csv", knocks());
    let [floats, found, narrow] = ["none", "0", "0 --range -0.1:0.1"].map(|bands| {
        let flags = format!("--window 256 --promise average --horizon all --json --bands {bands}");
        let (summary, notes) = scratch.run(&format!("replay knocks.csv {flags}"));
        (share_asked(&summary.parse().unwrap()), notes)
    });
    assert!(
        found.0 < 1.5 * floats.0 && narrow.0 > 1.5 * found.0,
        "{floats:?} {found:?} {narrow:?}"
    );
    assert!(!found.1.contains("clipped"), "{found:?}");
    assert!(narrow.1.contains("of the windows, x leaves its range of -0.1 to 0.1"), "{narrow:?}");
}

#[test]
fn a_sensors_full_scale_as_the_range_still_leaves_the_features_their_own() {
    let scratch = with_tones(600);
    let flags = "--window 128 --promise average --bands 4 --range -64:64 --json";
    let (summary, notes) = scratch.run(&format!("replay tones.csv {flags}"));
    assert!(share_asked(&summary.parse().unwrap()) < 0.15 && !notes.contains("clipped"), "{notes}");
}

#[test]
fn tune_leaves_the_floating_point_window_to_those_who_ask_or_have_it() {
    let scratch = with_tones(40);
    let bands = |flags: &str| scratch.json(&format!("tune tones.csv {flags}"))["bands"].clone();
    assert_eq!(bands("--window 64 --bands none --out float.toml"), Value::Null);
    assert_eq!(bands("--profile float.toml --out t.toml"), Value::Null);
    assert_eq!(bands("--window 64 --kernel linear:1,0,1,0,1,0,1,0 --out t.toml"), 0);
    assert_eq!(bands("--profile p.toml --out t.toml"), 2);
}

#[test]
fn bands_are_named_by_period_or_with_a_rate_in_hertz() {
    let scratch = with_tones(3);
    let names = |flags| {
        scratch.json(&format!("replay tones.csv --profile p.toml {flags}"))["features"].clone()
    };
    let all = ["sound_std", "hum_std", "sound_min", "sound_max"];
    let with = |bands: [&str; 3]| json!([&all[..], &bands].concat());
    assert_eq!(
        names(""),
        with(["sound_period_7.56-64.2", "sound_period_2.37-7.56", "hum_period_2.37-7.56"])
    );
    assert_eq!(
        names("--rate 100"),
        with(["sound_1.56-13.2Hz", "sound_13.2-42.2Hz", "hum_13.2-42.2Hz"])
    );
}

#[test]
fn a_profile_survives_rewriting_and_compiles_to_the_same() {
    let (scratch, profile) = (with_tones(0), Profile::from_toml(PROFILE, "p.toml").unwrap());
    scratch.run("tune --profile p.toml --out again.toml --rust p.rs");
    assert_eq!(Profile::load(scratch.path("again.toml")).unwrap(), profile);
    assert_eq!(scratch.read("p.rs"), include_str!("windows.rs.txt"));
    assert_eq!(exported::PROFILE, profile.core().unwrap());
}

#[test]
fn a_program_that_knows_only_of_a_windows_shape_replays_such_a_profile_rightly() {
    let (scratch, profile) = (with_tones(400), Profile::from_toml(PROFILE, "p.toml").unwrap());
    let source = Source::open(&[scratch.path("tones.csv")]).unwrap();
    let mut log = Log::new(source, ReadOptions::new(Labels::Required), profile.window);
    let summary = Plan::new(profile, 1).run(&mut log, None, None, &|_| ()).unwrap();
    assert_eq!(json!(summary)["asked"], scratch.json("replay tones.csv --profile p.toml")["asked"]);
}

#[test]
fn flags_that_cannot_work_are_refused_with_what_to_do() {
    let scratch = with_tones(2);
    let wide = |first: &str| (0..12).map(|n| format!("{first}{n},")).collect::<String>();
    scratch.write("wide.csv", format!("{}label\n{}a\n", wide("c"), wide("")));
    for (arguments, cause) in [
        ("tones.csv --bands 2", "give --window too"),
        ("tones.csv --window 9 --bands 29", "from 0 to 28, auto or none"),
        ("tones.csv --window 9 --bands -1", "from 0 to 28, auto or none"),
        ("tones.csv --window 9 --rate 50", "--rate only names bands"),
        ("tones.csv --window 9 --bands 2 --rate 0", "a number above 0"),
        ("tones.csv --window 9 --bands 2 --range 0:1e35", "within ±1e30"),
        ("tones.csv --profile p.toml --bands 3", "the profile fixes"),
        ("tones.csv --profile p.toml --bands none", "the profile fixes"),
        ("wide.csv --window 1 --bands 20", "12 columns can have 17 bands each, not 20"),
    ] {
        let said = scratch.refusal(&format!("replay {arguments}"));
        assert!(said.contains(cause), "{arguments}: {said}");
    }
    scratch.run("replay tones.csv --profile p.toml --window 128 --bands 2");
}

#[test]
fn a_mistake_in_the_windows_table_is_named_with_its_line() {
    let scratch = with_tones(2);
    for (from, to, line, cause) in [
        ("bands = 2\n", "", 4, "both `bands`"),
        ("bands = 2", "bands = \"auto\"", 7, "from 0 to 28"),
        ("bands = 2", "bands = 2\nrate = -1", 8, "above 0"),
        ("bands = 2", "bands = 3", 3, "7 ranges for 9 features"),
        ("[\"sound\", \"hum\"]", "[\"sound\"]", 8, "2 columns here, and 1"),
        ("band1", "band3", 10, "is not one of"),
        ("[4, 6]", "[6, 4]", 10, "the lower one first"),
    ] {
        scratch.write("p.toml", PROFILE.replace(from, to));
        let said = scratch.refusal("replay tones.csv --profile p.toml");
        assert!(said.contains(&format!("line {line},")) && said.contains(cause), "{to}: {said}");
    }
}
