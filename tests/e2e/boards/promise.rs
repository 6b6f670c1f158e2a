//! The later settings in `askless device configure`, and what a board says of its promise.

use askless::{board::Board, profile::Profile};
use askless_core::{Budget, Settings};
use serde_json::{Value, json};

use super::lab::{Lab, thermometer};

fn status(lab: &Lab) -> Value {
    lab.scratch.json(&lab.on("device status"))
}

#[test]
fn the_promise_is_the_boards_own_and_loses_its_horizons_at_an_unclean_stop() {
    let lab = Lab::new(Board::Microbit);
    lab.scratch.write("p.toml", thermometer().to_toml()).write("log.csv", "celsius\n3\n");
    let flags = "--horizon 4000 --follow --budget 20/2000 --protect frost:20%@300";
    let (said, _) = lab.scratch.run(&lab.on(&format!("device configure --profile p.toml {flags}")));
    assert!(said.contains("4,000") && said.contains("cases of frost: at most 0"), "{said}");
    let mut saved = thermometer();
    saved.classes.push("frost".into());
    assert_eq!(Profile::load(lab.scratch.path("p.toml")).unwrap(), saved);

    let fresh = status(&lab);
    assert_eq!(fresh["wrong_labels"], json!({"bound": 0, "estimate": 0, "horizon": 4000}));
    assert_eq!(
        fresh["protected"],
        json!([{"class": 0, "bound": 0, "estimate": 0, "horizon": 300}])
    );
    // JSON holds the settings that postcard has no place for.
    let settings: Settings = serde_json::from_value(fresh["settings"].clone()).unwrap();
    assert_eq!(Some(settings), lab.device().settings().unwrap());
    assert_eq!((settings.follow, settings.budget), (true, Budget::new(20, 2000).ok()));

    let _ = lab.device().decide(&[3.0]).unwrap();
    // The run saves, so the second reset is a clean one.
    for origin in ["reopened", "resumed"] {
        lab.qmp("system_reset", json!({}));
        let now = status(&lab);
        assert!(
            now["labeler"]["origin"] == origin && now["settings"] == fresh["settings"],
            "{now}"
        );
        let ram = ["statics", "stack"].map(|part| now["footprint"][part].as_u64().unwrap());
        assert!(ram[0] + ram[1] <= 15 * 1024, "{ram:?}");
        let run = lab.scratch.json(&lab.on("device run log.csv --profile p.toml --out out.csv"));
        for promise in [&now, &run].map(|it| it["promise"].as_str().unwrap()) {
            assert!(promise.contains("unclean stop") && !promise.contains("until"), "{promise}");
        }
    }
}

#[test]
fn buttons_turn_join_on_unless_something_stands_against_it() {
    let lab = Lab::new(Board::Microbit);
    let mut profile = thermometer();
    profile.classes = ["cold", "warm"].map(String::from).into();
    lab.scratch.write("p.toml", profile.to_toml());
    let configure =
        |flags| lab.on(&format!("device configure --profile p.toml --buttons 9 {flags}"));
    for (flags, joins, note) in [
        ("", true, "press nothing if the class has changed"),
        ("--follow", false, "since join excludes follow"),
        ("--no-join", false, ""),
    ] {
        let (_, noted) = lab.scratch.run(&configure(flags));
        assert!(noted.contains(note) && noted.is_empty() == note.is_empty(), "{noted}");
        assert_eq!(status(&lab)["settings"]["join"] == true, joins, "{flags}");
    }
    for (flags, why) in [("--protect hot:20%", "only 2 buttons"), ("--horizon all", "a log")] {
        let said = lab.scratch.refusal(&configure(flags));
        assert!(said.contains(why), "{said}");
    }
    assert_eq!(lab.scratch.read("p.toml"), profile.to_toml());
}
