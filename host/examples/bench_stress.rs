//! The audited methods under stress: a burst of noise after a long easy past, and a soak.
//!
//!     cargo run --example bench_stress -- burst [SEEDS]
//!     cargo run --example bench_stress -- soak [SAMPLES]
//!
//! Leave out `--release`: the default profile optimises the core too, and panics on any overflow.

use std::{collections::VecDeque, env};

use askless::{Error, Result, output::Table};
use askless_core::{
    Decision, Label, Labeler, Method, Promise, Settings,
    kernel::Kernels,
    snapshot::{Restore, Snapshot},
};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rayon::prelude::*;

const LABELERS: [(Method, Promise); 4] = [
    (Method::Dyadic, Promise::Sure),
    (Method::Dyadic, Promise::Average),
    (Method::Nearest, Promise::Sure),
    (Method::Nearest, Promise::Average),
];
const NOISE_CLASSES: [u8; 2] = [2, 16];
const EASY_SAMPLES: u32 = 300_000;
const NOISY_SAMPLES: u32 = 10_000;
/// The soak changes its boundary, its noise and its delay after each stretch of this many samples.
const STRETCH: u64 = 1_000_000;

fn main() -> Result<()> {
    let usage = || Error::input("usage: burst [SEEDS] | soak [SAMPLES]");
    let count = env::args().nth(2).map(|text| text.parse().ok().filter(|&count| count > 0));
    let count = count.map(|count| count.ok_or_else(usage)).transpose()?;
    let table = match env::args().nth(1).as_deref() {
        Some("burst") => bursts(count.unwrap_or(200)),
        Some("soak") => soaks(count.unwrap_or(1_000_000_000)),
        _ => return Err(usage()),
    };
    println!("{table}");
    Ok(())
}

fn settings((method, promise): (Method, Promise)) -> Settings {
    let mut settings = Settings::new(2);
    (settings.method, settings.promise) = (method, promise);
    settings
}

fn name(settings: &Settings) -> String {
    format!("{:?}, {:?}", settings.method, settings.promise).to_lowercase()
}

fn bursts(seeds: u64) -> Table {
    let mut table = Table::new(["labeler", "classes of noise", "mean wrong", "most wrong"]);
    for settings in LABELERS.map(settings) {
        let runs: Vec<_> = (0..seeds).into_par_iter().map(|seed| burst(&settings, seed)).collect();
        for (index, classes) in NOISE_CLASSES.iter().enumerate() {
            let wrong = runs.iter().map(|run| run[index]);
            table = table.row([
                name(&settings),
                classes.to_string(),
                format!("{:.0}", wrong.clone().sum::<u64>() as f64 / seeds as f64),
                wrong.max().unwrap_or(0).to_string(),
            ]);
        }
    }
    table
}

/// The wrong labels in each kind of noise, all after the same easy past.
fn burst(settings: &Settings, seed: u64) -> [u64; NOISE_CLASSES.len()] {
    let (mut memory, mut random) = (vec![0; settings.words()], Random::seed_from_u64(!seed));
    let mut labeler = Labeler::new(settings, Kernels::NONE, &mut memory, seed).expect("it fits");
    label_clusters(&mut labeler, EASY_SAMPLES, None, &mut random);
    let snapshot = Snapshot::new(&labeler);
    let mut past = vec![0; snapshot.size()];
    snapshot.read_at(0, &mut past);
    NOISE_CLASSES.map(|classes| {
        let mut restore = Restore::new(&mut labeler);
        let labeler = restore.write(&past).and_then(|()| restore.finish()).expect("it is whole");
        label_clusters(labeler, NOISY_SAMPLES, Some(classes), &mut random)
    })
}

/// Counts the wrong labels on two clusters far apart, each of one class or of `noise` at random.
fn label_clusters(
    labeler: &mut Labeler<'_>,
    samples: u32,
    noise: Option<u8>,
    random: &mut Random,
) -> u64 {
    let mut wrong = 0;
    for _ in 0..samples {
        let [x, y, cluster, dice] = random.next_u32().to_le_bytes();
        let truth = Label::new(noise.map_or(cluster % 2, |classes| dice % classes));
        match labeler.observe(&[cluster % 2 * 192 + x / 4, y / 4]).expect("it has two features") {
            Decision::Infer(label) => wrong += u64::from(label != truth),
            Decision::Ask(ticket) => _ = labeler.answer(ticket, truth).expect("it is open"),
            Decision::Unlabeled { .. } => unreachable!("no question is left open"),
        }
    }
    wrong
}

fn soaks(samples: u64) -> Table {
    let header = ["labeler", "samples", "asked", "wrong", "worst moment"];
    // The first three cover each predictor and each ledger, in half the time.
    let rows: Vec<_> = LABELERS[..3].par_iter().map(|&it| soak(settings(it), samples)).collect();
    rows.into_iter().fold(Table::new(header), Table::row)
}

/// Stretches with a moving boundary and from none to all of their labels random, in little memory.
/// Answers come up to three samples late, and one in 256 never does.
fn soak(mut settings: Settings, samples: u64) -> [String; 5] {
    (settings.memory, settings.tickets, settings.patience) = (1280, 8, 4);
    let (mut memory, mut random) = (vec![0; settings.words()], Random::seed_from_u64(1));
    let mut labeler = Labeler::new(&settings, Kernels::NONE, &mut memory, 2).expect("it fits");
    let mut due = VecDeque::new();
    let (mut wrong, mut labels, mut worst) = (0u64, 0u64, 0f64);
    for time in 0..samples {
        let stretch = time / STRETCH;
        let (cut, delay) = (64 + (stretch * 37 % 128) as u8, stretch % 4);
        let noise = [0, 0, 5, 0, 20, 0, 0, 40, 0, 10, 256][(stretch % 11) as usize];
        let [x, y, dice, class, lost, ..] = random.next_u64().to_le_bytes();
        let truth = Label::new(if u32::from(dice) < noise { class % 2 } else { (x >= cut).into() });
        match labeler.observe(&[x, y]).expect("it has two features") {
            Decision::Infer(label) if label == truth => labels += 1,
            Decision::Infer(_) => {
                (wrong, labels) = (wrong + 1, labels + 1);
                worst = worst.max(wrong as f64 / labels as f64);
            }
            Decision::Ask(ticket) if lost > 0 => due.push_back((time + delay, ticket, truth)),
            Decision::Ask(_) => (),
            Decision::Unlabeled { .. } => unreachable!("there are tickets enough"),
        }
        while let Some((_, ticket, label)) = due.pop_front_if(|(when, ..)| *when <= time) {
            labeler.answer(ticket, label).expect("it is open");
            labels += 1;
        }
    }
    let tally = labeler.tally();
    assert_eq!((tally.samples, tally.inferred + tally.answered), (samples, labels));
    let percent = |share: f64| format!("{:.3}%", 100.0 * share);
    [
        name(&settings),
        samples.to_string(),
        percent(tally.asked as f64 / samples as f64),
        percent(wrong as f64 / labels as f64),
        percent(worst),
    ]
}
