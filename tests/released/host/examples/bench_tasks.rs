//! Pentina and Ben-David's claim: many tasks with few labels each can share the cost of a kernel.
//!
//!     cargo run --release --example bench_tasks
//!
//! The core's counters see 30 labels of each of T tasks and choose a kernel. A nearest neighbour
//! with 30 labels of a new task is then scored under that kernel, and under the best of the list.

mod junk;

use askless::{
    Error, Result,
    profile::{Candidate, Candidates},
    samples::Table,
};
use askless_core::{
    Label,
    kernel::{Family, Kernel, Kernels},
    pairs::{CounterSettings, Counters, Rule},
    pipeline::Range,
};
use clap::Parser;
use rand::{
    RngExt, SeedableRng,
    seq::{IndexedRandom, SliceRandom},
};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rayon::prelude::*;

const LABELS: usize = 30;
/// The points of the new task on which the error is measured.
const TESTS: usize = 200;
/// The generated tasks have this many features, of which the first few matter.
const FEATURES: usize = 12;
const RELEVANT: usize = 3;

type Task = Vec<(Vec<u8>, Label)>;

#[derive(Parser)]
struct Args {
    /// The runs behind each figure
    #[arg(long, default_value_t = 400)]
    runs: u64,
}

fn scaled(table: &Table, ranges: &[Range]) -> Result<Task> {
    let label = |index| Label::new(table.class(index).map_or(0, |class| class.index() as u8));
    Ok(table
        .points(ranges)?
        .iter()
        .enumerate()
        .map(|(at, point)| (point.to_vec(), label(at)))
        .collect())
}

/// Two classes, parted by a plane of the task's own through the middle of the relevant features.
fn generated(points: usize, random: &mut Random) -> Task {
    let normal: [f64; RELEVANT] = [(); RELEVANT].map(|()| random.random_range(-1.0..1.0));
    let draw = |_| {
        let point: [u8; FEATURES] = random.random();
        let side: f64 = normal.iter().zip(point).map(|(n, x)| n * (f64::from(x) - 127.5)).sum();
        (point.to_vec(), Label::new(u8::from(side > 0.0)))
    };
    (0..points).map(draw).collect()
}

/// Sixty-four kernels on random subsets of the features, of which one is the `relevant` first.
fn subsets(features: usize, relevant: usize) -> Result<Candidates> {
    let mut random = Random::seed_from_u64(1);
    let kernel = |index: usize| {
        // The chance that a feature is on the wrong side grows along the list.
        let flip = 0.5 * (index as f64 / 63.0).sqrt();
        let weight = |axis| if (axis < relevant) != random.random_bool(flip) { 1.0 } else { 1e-4 };
        Candidate::new(index.to_string(), Family::Linear, (0..features).map(weight).collect())
    };
    // Ties go to the earlier kernel, so the best comes last.
    Candidates::new((0..Kernels::MAX).rev().map(kernel), features)
}

fn error(kernel: &Kernel<'_>, task: &Task) -> f64 {
    let (known, tests) = task.split_at(LABELS);
    let is_wrong = |(point, label): &&(Vec<u8>, Label)| {
        known
            .iter()
            .min_by_key(|other| kernel.distance(point, &other.0))
            .is_none_or(|near| near.1 != *label)
    };
    100.0 * tests.iter().filter(is_wrong).count() as f64 / tests.len() as f64
}

/// Prints one table. `draw` gives the tasks to count and then a new one.
fn table(
    title: &str,
    kernels: Kernels<'_>,
    counts: &[usize],
    runs: u64,
    draw: impl Fn(&mut Random) -> (Vec<Task>, Task) + Sync,
) -> Result<()> {
    let mut settings = CounterSettings::new();
    (settings.points, settings.scales, settings.across_tasks) = (LABELS as u16, 48, true);
    let run = |seed| {
        let (tasks, new) = draw(&mut Random::seed_from_u64(seed));
        let mut memory = vec![0; settings.words(kernels.len(), kernels.features())];
        let mut counters = Counters::new(&settings, kernels, 0, &mut memory, 0)?;
        let mut chosen = Vec::new();
        for task in &tasks {
            task.iter().try_for_each(|(point, label)| counters.record(point, *label, 0))?;
            counters.end_task().map_err(Error::input)?;
            chosen.push(counters.choose(Rule::EqualShare, None).unwrap_or(0));
        }
        Ok((chosen, kernels.iter().map(|kernel| error(&kernel, &new)).collect()))
    };
    let runs: Vec<(Vec<usize>, Vec<f64>)> =
        (0..runs).into_par_iter().map(run).collect::<Result<_>>()?;

    let total = |kernel: usize| runs.iter().map(|run| run.1[kernel]).sum::<f64>();
    let best = (0..kernels.len()).min_by(|&a, &b| total(a).total_cmp(&total(b))).unwrap_or(0);
    let row = |name: &str, error: &dyn Fn(&[usize], &[f64]) -> f64| {
        let over = |base: f64| -> Vec<f64> {
            runs.iter()
                .map(|(chosen, errors)| error(chosen, errors) - base * errors[best])
                .collect()
        };
        let ((error, spread), (excess, its_spread)) =
            (junk::mean(&over(0.0)), junk::mean(&over(1.0)));
        println!("| {name} | {error:.1} ± {spread:.1} | {excess:.2} ± {its_spread:.2} |");
    };
    println!("\n{title}, {} kernels\n", kernels.len());
    println!(
        "| tasks counted | 1-NN error on a new task, % | above the best kernel |\n|---|---|---|"
    );
    row("0 (any kernel)", &|_, errors| junk::mean(errors).0);
    for &tasks in counts {
        row(&tasks.to_string(), &|chosen, errors| errors[chosen[tasks - 1]]);
    }
    row("the best kernel", &|_, errors| errors[best]);
    Ok(())
}

fn main() -> Result<()> {
    let runs = Args::parse().runs;
    let (_, watch) = junk::watch()?;
    let ranges = watch.ranges();
    let subjects: Vec<Task> =
        watch.tasks().iter().map(|task| scaled(task, &ranges)).collect::<Result<_>>()?;
    let of_watch = |random: &mut Random| {
        let mut order: Vec<&Task> = subjects.iter().collect();
        order.shuffle(random);
        let mut draw = |subject: &Task, points| {
            let mut task: Task = subject.sample(random, points).cloned().collect();
            task.shuffle(random);
            task
        };
        let new = draw(order[0], LABELS + TESTS);
        (order[1..].iter().map(|subject| draw(subject, LABELS)).collect(), new)
    };
    let title = "Smartwatch subjects with 12 junk columns";
    table(title, Candidates::new(junk::candidates(), 24)?.core(), &[1, 2, 4, 9], runs, of_watch)?;
    table(title, subsets(24, 12)?.core(), &[1, 2, 3, 4, 6, 9], runs, of_watch)?;

    let family = |random: &mut Random| {
        ((0..64).map(|_| generated(LABELS, random)).collect(), generated(LABELS + TESTS, random))
    };
    let (title, kernels) = ("Generated tasks on 3 of 12 features", subsets(FEATURES, RELEVANT)?);
    table(title, kernels.core(), &[1, 2, 4, 8, 16, 32, 64], runs, family)
}
