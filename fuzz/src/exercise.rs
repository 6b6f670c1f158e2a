//! Small labelers, and work for them: what a decoder accepts must also run.

use askless::profile::Profile;
use askless_core::{
    Action, Label,
    pipeline::{self, Pipeline},
    wire::checksum,
};

/// Memory beyond this is a cost that the user asked for, and not a fault.
const MOST_WORDS: usize = 1 << 14;

const COMMON: &str = r#"version = 1
features = ["x", "y"]
classes = ["low", "high"]
"#;
const PLAIN: &str = "ranges = [[0.0, 16.0], [-1.5, 16.0]]\n";

/// The rest of a profile for each method, and for each part and setting that a pipeline can have.
const VARIANTS: [&str; 8] = [
    "[labeler]\nmemory = 2048\nepsilon = 0.3\ndelta = 0.4\n",
    "[labeler]\nmemory = 2048\nmethod = \"dyadic\"\npromise = \"average\"\nepsilon = 0.2\nanswer_rate = 0.9\n",
    "[labeler]\nmemory = 2048\nmethod = \"plal\"\nepsilon = 0.4\ntickets = 2\npatience = 9\n",
    r#"[labeler]
memory = 2048
promise = "average"
adapt_weights = false
[[kernel]]
name = "across"
family = "linear"
weights = [1.0, 0.25]
[[kernel]]
family = "projection"
rows = [[1.0, -1.0]]
[counters]
points = 8
scales = 4
across_tasks = true
sampling = "reservoir"
[warm]
points = [{ class = "high", at = [200, 7] }]
"#,
    "ranges = [[0, 16], [0, 16], [0, 8], [0, 8], [0, 16], [0, 16], [0, 16], [0, 16]]\n\
     [window]\nlength = 4\nhop = 2\n[labeler]\nmemory = 2560\npromise = \"average\"\n",
    "[labeler]\nmemory = 3072\nepsilon = 0.3\nhorizon = 900\nfollow = true\npatience = 9\n\
     protect = [{ class = \"high\", epsilon = 0.4 }]\n",
    "[labeler]\nmemory = 2048\npromise = \"average\"\njoin = true\npatience = 9\nbudget = \"9/40\"\n",
    "ranges = [[0, 16], [0, 8], [0, 8], [0, 16], [0, 16], [0, 16], [-40, 20], [-40, 20], [-40, 20]]\n\
     [window]\nlength = 9\nhop = 2\nbands = 2\nrate = 50\ncolumns = [{ range = [-99, 99], \
     without = [\"mean\", \"band2\"] }, { range = [0, 16], without = [\"min\"] }]\n\
     [labeler]\nmemory = 2560\n",
];
/// The variant that has pair counters.
pub(super) const COUNTING: usize = 3;

pub(super) fn profile_texts() -> [String; 8] {
    VARIANTS.map(|rest| {
        format!("{COMMON}{}{rest}", if rest.starts_with("ranges") { "" } else { PLAIN })
    })
}

pub(super) fn profiles() -> [Profile; 8] {
    profile_texts().map(|text| Profile::from_toml(&text, "seed").unwrap())
}

/// Lends `work` a new pipeline, unless the core refuses the profile or it is very large.
pub(super) fn with_pipeline<T>(
    profile: &pipeline::Profile,
    work: impl FnOnce(Pipeline) -> T,
) -> Option<T> {
    let mut memory = vec![0; Some(profile.words()).filter(|&words| words <= MOST_WORDS)?];
    Pipeline::new(profile, &mut memory, 1).ok().map(work)
}

/// Streams readings with a few classes and some noise. Some questions are declined, and some left open.
pub(super) fn stream(pipeline: &mut Pipeline, axes: usize, readings: usize) {
    for n in 0..readings {
        let reading: Vec<f32> = (0..axes).map(|axis| (n * (3 + 2 * axis) % 17) as f32).collect();
        // Damaged sums can take a window's features beyond `f32`, which is refused.
        let Ok(Some(verdict)) = pipeline.decide_reading(&reading) else { continue };
        let Action::Ask(ticket) = verdict.action else { continue };
        let label = Label::new(u8::from(reading[0] > 8.0) + 2 * u8::from(n % 23 == 0));
        // A ticket from damaged state, or one without patience, may be stale at once.
        let _ = match n % 31 {
            0 => Ok(()),
            1 => pipeline.decline(ticket),
            _ => pipeline.answer(ticket, label).map(drop),
        };
    }
}

/// The bytes with their last four replaced by the CRC-32 of the others.
pub(super) fn resealed(bytes: &[u8]) -> Vec<u8> {
    let body = &bytes[..bytes.len().saturating_sub(4)];
    [body, &checksum(body).to_le_bytes()].concat()
}
