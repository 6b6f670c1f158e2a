//! The ways in which each stream is replayed.

use askless::{
    replay::{Plan, Score},
    samples::Table,
};
use askless_core::{Method, Promise};

/// One way to use the labeler. It is replayed under each of the [`PROMISES`].
#[derive(Debug)]
pub struct Mode {
    /// Its name in `--modes` and in the report.
    pub name: &'static str,
    /// Its weight in the loss, relative to the other modes.
    pub weight: f64,
    /// Changes the default replay of a stream into this mode's.
    pub configure: fn(&mut Plan, &Table),
    /// The share to minimise. It must be above zero, since the loss takes its logarithm.
    pub cost: fn(&Score) -> f64,
}

/// Every mode. To fit to another, add it here.
pub const MODES: &[Mode] = &[
    Mode {
        name: "nearest",
        weight: 1.0,
        configure: |plan, _| plan.profile.settings.method = Method::Nearest,
        cost: Score::share_asked,
    },
    // It shares the policy's constants with the default method, which should decide them.
    Mode {
        name: "dyadic",
        weight: 0.25,
        configure: |plan, _| plan.profile.settings.method = Method::Dyadic,
        cost: Score::share_asked,
    },
];

/// The promises and their ε, with their titles in the report. They have equal weights.
pub const PROMISES: [(&str, Promise, f64); 4] = [
    ("sure 0.05", Promise::Sure, 0.05),
    ("average 0.05", Promise::Average, 0.05),
    ("sure 0.01", Promise::Sure, 0.01),
    ("average 0.01", Promise::Average, 0.01),
];
