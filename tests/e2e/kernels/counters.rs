//! `askless tune` on counters read off devices.

use askless::profile::Profile;
use askless_core::{Label, pipeline::Pipeline};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use serde_json::json;

use super::logs::{FEATURES, candidates};
use crate::support::Scratch;

/// What `askless device counters` saves after so many answers, whose class follows column `f`.
fn counters(profile: &str, answers: usize, seed: u64) -> Vec<u8> {
    let profile = Profile::from_toml(profile, "p.toml").unwrap();
    let (core, mut random) = (profile.core().unwrap(), Random::seed_from_u64(seed));
    let mut memory = vec![0; core.words()];
    let mut pipeline = Pipeline::new(&core, &mut memory, seed).unwrap();
    for _ in 0..answers {
        let sample: [f32; FEATURES] = random.random();
        pipeline.teach(&sample, Label::new((sample[5] * 3.0) as u8)).unwrap();
    }
    let counters = pipeline.counters().unwrap();
    let mut bytes = vec![0; counters.encoded_len()];
    counters.encode_at(0, &mut bytes);
    bytes
}

fn three_devices() -> Scratch {
    let (scratch, profile) = (Scratch::new(), candidates("[counters]\n"));
    for (seed, name) in (1..).zip(["one", "two", "three"]) {
        scratch.write(name, counters(&profile, 20, seed));
    }
    scratch.write("idle", counters(&profile, 0, 0)).write("p.toml", profile);
    scratch
}

#[test]
fn counters_merge_in_any_order_and_put_the_good_kernel_first() {
    let scratch = three_devices();
    let choice = scratch.json("tune one two three --profile p.toml --out new.toml");
    let found = ["chosen", "tasks", "samples"].map(|key| &choice[key]);
    assert_eq!(found, [&json!("f"), &json!(3), &json!(60)]);
    assert_eq!(scratch.json("tune three idle one two --profile p.toml --out again.toml"), choice);
    assert_eq!(scratch.read("again.toml"), scratch.read("new.toml"));
    let profile = Profile::load(scratch.path("new.toml")).unwrap();
    let order: String = profile.kernels.as_slice().iter().map(|kernel| kernel.name()).collect();
    assert_eq!(order, "fabcdegh");

    let (text, _) = scratch.run("tune one two --profile p.toml --out new.toml --report r.html");
    assert!(text.contains("now starts with f") && text.contains("were not measured"), "{text}");
    assert!(scratch.read("r.html").contains("40 answers in 2 tasks"));
}

#[test]
fn counters_that_do_not_belong_are_refused() {
    let scratch = three_devices();
    let sound = std::fs::read(scratch.path("one")).unwrap();
    scratch.write("copy", &sound).write("cut", &sound[..100]).write("a.csv", "a,label\n1,x\n");
    scratch.write("foreign", counters(&candidates("[counters]\ngap = 2\n"), 20, 1));
    scratch.write("plain.toml", candidates(""));
    for (arguments, cause) in [
        ("one two", "need the --profile"),
        ("one --profile plain.toml", "no `[counters]`"),
        ("one foreign --profile p.toml", "foreign: the counters were made with another profile"),
        ("one cut --profile p.toml", "cut: these are not pair counters, or they are damaged"),
        ("one two copy --profile p.toml", "copy has the same counts as one"),
        ("idle --profile p.toml", "no pair yet"),
        ("one a.csv --profile p.toml", "either logs or counters"),
        ("one twoo --profile p.toml", "twoo"),
        ("one --profile p.toml --rust one", "is an input"),
    ] {
        let message = scratch.refusal(&format!("tune {arguments} --out new.toml"));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    assert!(!scratch.path("new.toml").exists());
}
