//! The core as the fitter builds it.

use std::process::Command;

use askless_core::adjustable::{COMPILED, CONSTANTS, Values, with_values};
use askless_workload::decisions;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

fn decisions_with(values: &Values) -> Vec<u8> {
    with_values(values, decisions).0
}

#[test]
fn at_the_committed_values_it_decides_as_a_normal_build_does() {
    let normal = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--package", "askless-workload"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env_remove("RUSTFLAGS")
        .output()
        .unwrap();
    assert!(normal.status.success(), "{}", String::from_utf8_lossy(&normal.stderr));
    assert!(normal.stdout == decisions_with(&COMPILED));
    assert!(normal.stdout == decisions());
}

/// This shows that the test above would notice any constant that differed between the builds.
#[test]
fn every_constant_changes_a_decision() {
    let committed = decisions();
    let has_no_effect = |&index: &usize| {
        [CONSTANTS[index].least, CONSTANTS[index].most].into_iter().all(|value| {
            let mut values = COMPILED;
            values[index] = value;
            decisions_with(&values) == committed
        })
    };
    let idle = (0..CONSTANTS.len()).into_par_iter().filter(has_no_effect);
    let idle: Vec<_> = idle.map(|index| CONSTANTS[index].name).collect();
    assert!(idle.is_empty(), "the workload does not depend on {idle:?}");
}

#[test]
fn no_corner_of_the_ranges_overflows() {
    let overflows = std::panic::catch_unwind(|| std::hint::black_box(u8::MAX) + 1).is_err();
    assert!(overflows, "this build does not check for overflow");
    let expected = decisions().len();
    (0..64).into_par_iter().for_each(|seed| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        // The first is the corner of all least values, and the last that of all greatest.
        let values = std::array::from_fn(|index| {
            let is_most = random.random_ratio(seed as u32, 63);
            if is_most { CONSTANTS[index].most } else { CONSTANTS[index].least }
        });
        assert_eq!(decisions_with(&values).len(), expected);
    });
}
