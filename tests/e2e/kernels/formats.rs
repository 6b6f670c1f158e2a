//! The stored forms of profiles and counters: frozen samples, and seeded fuzzing.

use std::fs;

use askless::profile::{Candidate, Candidates, Profile};
use askless_core::{
    AnswerRate, Decision, Epsilon, Label, Method, Promise,
    pairs::{CounterSettings, Rule, Sampling},
    pipeline::{self, Pipeline, Range, WindowShape},
    wire::{Image, Setup},
};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::support::{Scratch, in_repository};

const TOML: &str = include_str!("../../fixtures/profile/v1.toml");

#[allow(unreachable_pub, reason = "firmware may want to export these")]
mod exported {
    include!("../../fixtures/profile/v1.rs");
}

fn sample() -> Profile {
    Profile::from_toml(TOML, "v1.toml").unwrap()
}

/// The fixture's bytes, which must be what is written `today`.
fn frozen(name: &str, today: &[u8]) -> Vec<u8> {
    let frozen = fs::read(in_repository("tests/fixtures").join(name)).unwrap();
    assert!(frozen == today, "the format of {name} has changed, which needs a new version");
    frozen
}

fn image(profile: &Profile) -> Vec<u8> {
    let image = Image { profile: profile.core().unwrap(), setup: Setup::TETHERED };
    let mut bytes = vec![0; image.size()];
    image.write(&mut bytes).unwrap();
    bytes
}

#[test]
fn the_frozen_toml_means_what_it_did_and_survives_rewriting() {
    let ranges =
        [(-1.5, 1.5), (0.0, 0.5), (-2.0, 1.0), (0.1, 2.0)].map(|(lo, hi)| Range::new(lo, hi));
    let mut expected = Profile::new(vec!["tilt".into()], ranges.into());
    expected.classes = vec!["shut".into(), "open \"wide\"".into()];
    expected.window = Some(WindowShape { length: 8, hop: 2 });
    expected.warm = vec![1, 200, 10, 180, 220, 0, 20, 5, 0, 255];
    let settings = &mut expected.settings;
    (settings.method, settings.promise) = (Method::Dyadic, Promise::Average);
    settings.epsilon = Epsilon::new(0.02).unwrap();
    settings.delta = askless_core::Delta::new(0.1).unwrap();
    settings.answer_rate = Some(AnswerRate::new(0.75).unwrap());
    (settings.memory, settings.tickets, settings.patience) = (4096, 3, 50);
    settings.adapt_weights = false;
    let counters = expected.counters.insert(CounterSettings::new());
    (counters.points, counters.scales, counters.gap) = (16, 12, 4);
    (counters.sampling, counters.across_tasks) = (Sampling::Reservoir, true);
    let epsilon = Epsilon::new(0.1).unwrap();
    counters.rule = Rule::KnownExponent { epsilon, growth: 2, exponent: 7 };
    let kernels =
        ["linear:1,0.5,0,0.25", "projection:1,-1,0,0;0,0,0.5,1", "0.25*gaussian:4+0.75*laplacian"];
    expected.kernels =
        Candidates::new(kernels.map(|it| it.parse::<Candidate>().unwrap()), 4).unwrap();

    let read = sample();
    assert_eq!(read.core().unwrap(), expected.core().unwrap());
    assert_eq!((&read.features, &read.classes), (&expected.features, &expected.classes));
    let names: Vec<&str> = read.kernels.as_slice().iter().map(Candidate::name).collect();
    assert_eq!(names, ["weights", "kernel 2", "mixture"]);
    assert_eq!(Profile::from_toml(&read.to_toml(), "again").unwrap(), read);
}

#[test]
fn the_documented_examples_are_sound() {
    let blocks = include_str!("../../../docs/profile.md").split("```toml").skip(1);
    let text: String = blocks.map(|block| block.split_once("```").unwrap().0).collect();
    assert_eq!(Profile::from_toml(&text, "profile.md").unwrap().kernels.as_slice().len(), 3);
}

#[test]
fn the_exported_const_compiles_to_the_same_profile() {
    let (scratch, profile) = (Scratch::new(), sample());
    scratch.write("p.toml", TOML).run("tune --profile p.toml --rust p.rs");
    let code = |text: &str| -> String {
        text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect()
    };
    assert_eq!(code(&scratch.read("p.rs")), code(include_str!("../../fixtures/profile/v1.rs")));
    assert_eq!(exported::PROFILE, profile.core().unwrap());
    assert!(profile.features == exported::FEATURES && profile.classes == exported::CLASSES);
    assert!(Pipeline::new(&exported::PROFILE, &mut [0; exported::PROFILE.words()], 0).is_ok());
}

#[test]
fn the_frozen_image_holds_all_but_the_warm_points() {
    let mut profile = sample();
    let frozen = frozen("profile/v1.bin", &image(&profile));
    profile.warm.clear();
    assert_eq!(Image::parse(&frozen).unwrap().profile, profile.core().unwrap());
}

#[test]
fn the_frozen_counters_still_merge() {
    let profile = sample();
    let core = profile.core().unwrap();
    let mut memory = vec![0; core.words()];
    let mut pipeline = Pipeline::new(&core, &mut memory, 1).unwrap();
    for step in 0..24u8 {
        let at = |prime: u8| f32::from(step.wrapping_mul(prime)) / 256.0;
        pipeline
            .teach(&[at(101), at(59), at(23), at(7)], Label::new(u8::from(at(101) > 0.5)))
            .unwrap();
        // Unattended samples move time on, beyond the gap, whatever the labeler would ask.
        pipeline.set_attended(false);
        (0..4).for_each(|_| assert!(pipeline.observe(&[0.0; 4]).is_ok()));
        if step == 11 {
            pipeline.end_task().unwrap();
        }
    }
    let counters = pipeline.counters().unwrap();
    let mut today = vec![0; counters.encoded_len()];
    counters.encode_at(0, &mut today);

    let scratch = Scratch::new();
    scratch.write("p.toml", TOML).write("v1.bin", frozen("counters/v1.bin", &today));
    let choice = scratch.json("tune v1.bin --profile p.toml --out new.toml --rule equal-share");
    assert!(choice["tasks"] == 2 && choice["samples"] == 24, "{choice}");
    assert_eq!(choice["kernels"][0]["equal_share"], counters.disagreement(0).unwrap());
}

/// Streams a few readings through a profile, unless it is refused or too large to try.
fn runs(profile: &pipeline::Profile<'_>, random: &mut Random) -> bool {
    let mut memory = vec![0; profile.words().min(1 << 14)];
    let Ok(mut pipeline) = Pipeline::new(profile, &mut memory, 0) else { return false };
    for _ in 0..40 {
        let reading: Vec<f32> =
            (0..profile.axes()).map(|_| random.random_range(-2.0..2.0)).collect();
        if let Some(Decision::Ask(ticket)) = pipeline.push(&reading).unwrap() {
            pipeline.answer(ticket, Label::new(random.random_range(0..3))).unwrap();
        }
    }
    true
}

#[test]
fn mangled_toml_is_refused_at_a_line_or_else_runs_and_survives_rewriting() {
    const WORDS: [&str; 22] = [
        "",
        "0",
        "1",
        "-1",
        "3",
        "255",
        "65535",
        "4294967295",
        "1e-320",
        "1e39",
        "nan",
        "-inf",
        "[]",
        "[1]",
        "{}",
        "true",
        "\"\"",
        "\"18\"",
        "\"plal\"",
        "\"nearest\"",
        "\"\\u001b\u{202e}é\"",
        "\n",
    ];
    let is_border = |c: char| " ,[]{}\n".contains(c);
    let (mut random, mut ran) = (Random::seed_from_u64(1), 0);
    for _ in 0..4_000 {
        let mut lines: Vec<String> = TOML.lines().skip(1).map(str::to_owned).collect();
        for _ in 0..random.random_range(1..3) {
            let (line, other) =
                (random.random_range(0..lines.len()), lines.choose(&mut random).cloned());
            let words: Vec<&str> =
                lines[line].split(is_border).filter(|it| !it.is_empty()).collect();
            lines[line] = match (random.random_range(0..8), words.choose(&mut random)) {
                (0, _) => other.unwrap(),
                (1, _) | (_, None) => String::new(),
                (_, Some(word)) => {
                    lines[line].replacen(word, WORDS.choose(&mut random).unwrap(), 1)
                }
            };
        }
        let text = lines.join("\n");
        match Profile::from_toml(&text, "p") {
            Ok(profile) => {
                assert_eq!(Profile::from_toml(&profile.to_toml(), "p").unwrap(), profile, "{text}");
                ran += usize::from(runs(&profile.core().unwrap(), &mut random));
            }
            Err(error) => {
                let message = error.to_string();
                assert!(
                    message.starts_with("p, line ") && !message.contains(char::is_control),
                    "{message}"
                );
            }
        }
    }
    assert!(ran > 300, "{ran}");
}

#[test]
fn a_mangled_image_is_refused_or_runs() {
    let (sound, mut random, mut ran) = (image(&sample()), Random::seed_from_u64(2), 0);
    for _ in 0..6_000 {
        let mut bytes = sound.clone();
        for _ in 0..random.random_range(1..4) {
            let (at, byte) = (
                random.random_range(0..bytes.len()),
                random.random::<u8>() >> random.random_range(0..8),
            );
            match random.random_range(0..8) {
                0 => bytes.insert(at, byte),
                1 => drop(bytes.remove(at)),
                _ => bytes[at] = byte,
            }
        }
        ran +=
            usize::from(Image::parse(&bytes).is_ok_and(|image| runs(&image.profile, &mut random)));
    }
    assert!(ran > 500, "{ran}");
}
