//! Profiles that between them use every part of the C library, each with its header and its script.

use std::{fs, path::PathBuf, sync::LazyLock};

use askless::profile::Profile;
use askless_core::Label;

use super::script::{Habits, Script};
use crate::support::{Scratch, in_repository, watch};

pub(super) struct Case {
    pub(super) name: &'static str,
    pub(super) header: String,
    pub(super) script: Script,
}

pub(super) static CASES: LazyLock<Vec<Case>> = LazyLock::new(cases);

/// The folder that holds a folder for each case.
pub(super) fn folder() -> PathBuf {
    LazyLock::force(&CASES);
    place()
}

fn place() -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("c-profiles")
}

const WEIGHTS: &str =
    "[[kernel]]\nfamily = 'linear'\nweights = [9, 1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2]\n";
const COUNTERS: &str = "[[kernel]]\nfamily = 'laplacian'\n[counters]\npoints = 24\n";
/// It has a floating-point window, warm points, a mixture of kernels and a rule of the paper's.
const RELEASED: &str = include_str!("../../../fixtures/profile/v1.toml");

fn cases() -> Vec<Case> {
    let tuned = case("watch", &watch(usize::MAX), Source::Log(""), Habits::default());
    let (toml, part) = (fs::read_to_string(place().join("watch/p.toml")).unwrap(), watch(4000));
    let late = Habits { delay: 5, is_erratic: true, has_integers: false };
    let changed = |name, more: &str, flags| {
        case(name, &part, Source::Profile(&(toml.clone() + more), flags), late)
    };

    let raw = fs::read_to_string(in_repository("tests/data/exercises.csv")).unwrap();
    let raw: String = raw.split_inclusive('\n').take(16_000).collect();
    let window = |bands| format!("--window 50 --hop 10 --bands {bands} --memory 4096 --warm 0");
    let integers = Habits { has_integers: true, ..late };
    vec![
        tuned,
        changed("horizon", "", "--horizon 4000"),
        changed("extras", "", "--follow --budget 300/1000 --protect abduction:20%@50"),
        changed("join", "", "--join --promise average"),
        changed("dyadic", "", "--method dyadic"),
        changed("plal", "", "--method plal"),
        changed("weights", WEIGHTS, ""),
        changed("counters", &format!("{WEIGHTS}{COUNTERS}"), "--memory 4096"),
        case("window", &in_thousandths(&raw), Source::Log(&window(0)), integers),
        case("bands", &raw, Source::Log(&window(3)), late),
        case("released", &raw.replacen("ax", "tilt", 1), Source::Profile(RELEASED, ""), late),
    ]
}

/// What `tune` starts from, with its flags.
enum Source<'a> {
    Log(&'a str),
    Profile(&'a str, &'a str),
}

fn case(name: &'static str, log: &str, source: Source<'_>, habits: Habits) -> Case {
    let (scratch, folder) = (Scratch::new(), place().join(name));
    let (input, text, flags) = match source {
        Source::Log(flags) => ("input", log, flags),
        Source::Profile(toml, flags) => ("--profile input", toml, flags),
    };
    scratch.write("input", text).run(&format!("tune {input} {flags} --out p.toml --c tested.h"));
    fs::create_dir_all(&folder).unwrap();
    for file in ["p.toml", "tested.h"] {
        fs::copy(scratch.path(file), folder.join(file)).unwrap();
    }
    let (profile, header) =
        (Profile::load(scratch.path("p.toml")).unwrap(), scratch.read("tested.h"));
    Case {
        name,
        header,
        script: Script::new(&profile.core().unwrap(), &rows(log, &profile), habits),
    }
}

/// The profile's columns of each row, and its class.
fn rows(log: &str, profile: &Profile) -> Vec<(Vec<f32>, Label)> {
    let mut lines = log.lines().map(|line| Vec::from_iter(line.split(',')));
    let (header, mut classes) = (lines.next().unwrap(), profile.classes.clone());
    let column = |name: &str| header.iter().position(|it| *it == name).unwrap();
    let row = |cells: Vec<&str>| {
        let class = cells[column("label")];
        let number = classes.iter().position(|it| it == class).unwrap_or_else(|| {
            classes.push(class.into());
            classes.len() - 1
        });
        let values = profile.features.iter().map(|name| cells[column(name)].parse().unwrap());
        (values.collect(), Label::new(number as u8))
    };
    lines.map(row).collect()
}

fn in_thousandths(log: &str) -> String {
    let cell = |cell: &str| cell.parse().map_or(cell.into(), |it: f64| format!("{:.0}", it * 1e3));
    log.lines().map(|line| Vec::from_iter(line.split(',').map(cell)).join(",") + "\n").collect()
}
