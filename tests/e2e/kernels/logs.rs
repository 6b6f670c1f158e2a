//! Generated logs, and what a replay of one asks.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use serde_json::Value;

use crate::support::Scratch;

/// The columns of a generated log, which are named `a` to `h`.
pub(super) const FEATURES: usize = 8;

/// `tasks` tasks of `rows` uniform samples each, labelled by `class`.
pub(super) fn log(
    tasks: usize,
    rows: usize,
    seed: u64,
    class: fn([f32; FEATURES]) -> String,
) -> String {
    let mut random = Random::seed_from_u64(seed);
    let row = |row: usize| {
        let sample: [f32; FEATURES] = random.random();
        let cells = sample.map(|value| format!("{value:.3}")).join(",");
        format!("t{},{cells},{}\n", row / rows, class(sample))
    };
    "task,a,b,c,d,e,f,g,h,label\n".to_owned() + &(0..tasks * rows).map(row).collect::<String>()
}

/// Six stripes across column `f`, so that the other columns are junk.
pub(super) fn stripes(sample: [f32; FEATURES]) -> String {
    format!("stripe {}", (sample[5] * 6.0) as u8)
}

/// A `--kernel` for each column alone.
pub(super) fn one_kernel_each() -> Vec<String> {
    let weights = |own| (0..FEATURES).map(move |axis| if axis == own { "1" } else { "0" });
    (0..FEATURES)
        .map(|own| format!("linear:{}", weights(own).collect::<Vec<_>>().join(",")))
        .collect()
}

/// A profile for generated logs with those kernels, each named after its column, and then `rest`.
pub(super) fn candidates(rest: &str) -> String {
    let kernel = |(name, kernel): (char, String)| {
        let weights = kernel.trim_start_matches("linear:");
        format!("[[kernel]]\nname = \"{name}\"\nfamily = \"linear\"\nweights = [{weights}]\n")
    };
    let kernels: String = ('a'..).zip(one_kernel_each()).map(kernel).collect();
    let features: Vec<String> = ('a'..).take(FEATURES).map(String::from).collect();
    let ranges = [[0, 1]; FEATURES];
    format!(
        "version = 1\nfeatures = {features:?}\nranges = {ranges:?}\n\
         [labeler]\nadapt_weights = false\n{kernels}{rest}"
    )
}

pub(super) fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// The mean questions of `replay` with these arguments, over a few seeds.
pub(super) fn asked(scratch: &Scratch, arguments: &str) -> f64 {
    let asked = |seed| number(&scratch.json(&format!("replay {arguments} --seed {seed}"))["asked"]);
    (1..=4).map(asked).sum::<f64>() / 4.0
}
