//! The command, on small synthetic logs.

use std::{fs, io::Write, process::Command};

use askless_core::adjustable::COMPILED;
use askless_fit::constants;
use flate2::{Compression, write::GzEncoder};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tempfile::TempDir;

/// A short search from a threshold so low that most samples are asked.
const SPOILT: &str = "logs --set AVERAGE_THRESHOLD=-3,AVERAGE_EPSILON_EXPONENT=1.5 \
    --only AVERAGE_T*,average_epsilon_exponent --modes nearest --window raw=4/2 \
    --generations 4 --population 6 --step 15 --score-seeds 3";

/// A folder `logs` with the streams `a` and `b`, and the gzipped `raw`.
struct Scratch(TempDir);

struct Output {
    succeeded: bool,
    report: String,
    messages: String,
}

/// Two classes that overlap a little, in stretches of `stretch` rows.
fn log(seed: u64, rows: usize, stretch: usize) -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let row = |row: usize| {
        let class = row / stretch % 2;
        let x = class as f64 + random.random_range(0.0..1.02);
        format!("{x:.3},{:.3},c{class}\n", random.random::<f64>())
    };
    "x,y,label\n".to_owned() + &(0..rows).map(row).collect::<String>()
}

impl Scratch {
    fn new() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        fs::create_dir(scratch.0.path().join("logs")).unwrap();
        scratch.write("logs/a.csv", log(1, 1500, 1));
        scratch.write("logs/b.csv", log(2, 1500, 30));
        scratch.write("logs/README.md", "Not a log.");
        let mut raw = GzEncoder::new(Vec::new(), Compression::fast());
        raw.write_all(log(3, 2002, 100).as_bytes()).unwrap();
        scratch.write("logs/raw.csv.gz", raw.finish().unwrap());
        scratch
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(name)).ok()
    }

    fn attempt(&self, args: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_askless-fit"));
        let output = command.args(args.split_whitespace()).current_dir(&self.0).output().unwrap();
        let [report, messages] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Output { succeeded: output.status.success(), report, messages }
    }

    fn run(&self, args: &str) -> Output {
        let output = self.attempt(args);
        assert!(output.succeeded, "{}", output.messages);
        output
    }

    /// The report and the file of a fit from the spoilt start.
    fn fit(&self, flags: &str) -> (Output, String) {
        (self.run(&format!("{SPOILT} --out new.rs {flags}")), self.read("new.rs").unwrap())
    }
}

impl Output {
    /// The loss of the `Fitted` or `Held-out` streams, before and after any search.
    fn losses(&self, group: &str) -> Vec<f64> {
        let (_, rest) = self.report.split_once(&format!("{group} loss: ")).unwrap();
        let figures = rest.split([',', '\n']).next().unwrap().split(" -> ");
        figures.map(|figure| figure.parse().unwrap()).collect()
    }
}

#[test]
fn a_fit_from_spoilt_constants_improves_and_changes_only_those_chosen() {
    let (output, written) = Scratch::new().fit("--hold-out b");
    for group in ["Fitted", "Held-out"] {
        let losses = output.losses(group);
        assert!(losses[1] < losses[0] - 0.1, "{}", output.report);
    }
    let committed = constants::source(&COMPILED);
    let changed = written.lines().zip(committed.lines()).filter(|(new, old)| new != old);
    let changed: Vec<_> = changed.map(|(new, _)| new.split(':').next().unwrap().trim()).collect();
    assert_eq!(changed, ["AVERAGE_THRESHOLD", "AVERAGE_EPSILON_EXPONENT"]);
    assert!(output.messages.contains("raw: 1000 samples, 8 features"), "{}", output.messages);
    assert!(output.messages.contains("generation 4 of 4"), "{}", output.messages);
}

#[test]
fn a_fit_depends_on_its_seed_and_not_on_its_threads() {
    let scratch = Scratch::new();
    let [one, three, other] =
        ["--threads 1", "--threads 3", "--seed 2"].map(|flags| scratch.fit(flags));
    assert_eq!((one.0.report, &one.1), (three.0.report, &three.1));
    assert_ne!(one.1, other.1);
}

#[test]
fn a_fit_on_a_few_replays_at_a_time_improves_too() {
    let (output, _) = Scratch::new().fit("--batch 5");
    let losses = output.losses("Fitted");
    assert!(losses[1] < losses[0] - 0.1, "{}", output.report);
}

#[test]
fn a_stream_that_is_held_out_has_no_effect_on_the_fit() {
    let scratch = Scratch::new();
    // From good values, so that each stream's noise decides how the candidates rank.
    let fit = |flags| {
        let search = "--modes nearest --only AVERAGE_* --generations 2 --population 6";
        scratch.run(&format!("logs {search} --score-seeds 2 --force --out new.rs {flags}"));
        scratch.read("new.rs").unwrap()
    };
    let [held_out, skipped, fitted] = ["--hold-out b", "--skip b", ""].map(fit);
    assert_eq!(held_out, skipped);
    assert_ne!(held_out, fitted);
}

#[test]
fn the_loss_is_the_weighted_mean_of_the_streams_and_rises_with_the_price_of_work() {
    let scratch = Scratch::new();
    let loss = |args: &str| {
        scratch.run(&format!("{args} --generations 0 --score-seeds 2")).losses("Fitted")[0]
    };
    let (a, b) = (loss("logs/a.csv"), loss("logs/b.csv"));
    assert!((a - b).abs() > 0.01, "{a} {b}");
    assert!((loss("logs --skip raw --weight a=3") - (3.0 * a + b) / 4.0).abs() < 2e-4);
    assert!(loss("logs/a.csv --work-price 0") < a - 0.005);
}

#[test]
fn values_that_score_worse_are_written_only_by_force() {
    // One huge step in every direction, from the committed values.
    let args =
        "logs --generations 1 --population 4 --step 50 --score-seeds 2 --hold-out b --out new.rs";
    let scratch = Scratch::new();
    // Only noise fills the store, so that points are evicted.
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    let row = |_| {
        let [x, y, class]: [u8; 3] = random.random();
        format!("{x},{y},c{}\n", class % 4)
    };
    scratch.write(
        "logs/noise.csv",
        "x,y,label\n".to_owned() + &(0..1500).map(row).collect::<String>(),
    );
    let refused = scratch.attempt(args);
    assert!(!refused.succeeded && refused.messages.contains("nothing is written"));
    // So some mode reads each of the others.
    let unread = "no replay reads them: STORE_FILL_TAUGHT\n";
    assert!(refused.messages.contains(unread), "{}", refused.messages);
    assert_eq!(scratch.read("new.rs"), None);

    let forced = scratch.run(&format!("{args} --force")).messages;
    assert!(forced.contains("warning: the fitted values score worse"), "{forced}");
    assert!(forced.contains("warning: on the held-out streams"), "{forced}");
    assert!(scratch.read("new.rs").is_some());
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    scratch.write("unlabelled.csv", "x,y\n1,2\n3,4\n");
    scratch.write("broken.csv", log(4, 50, 5) + "oops,1,c0\n");
    scratch.write("a.tsv", "");
    fs::create_dir(scratch.0.path().join("empty")).unwrap();
    for (args, cause) in [
        ("logs", "give --out"),
        ("logs --out logs/a.csv", "ends in .rs"),
        ("logs --out nowhere/new.rs", "folder of nowhere/new.rs"),
        ("nowhere --out new.rs", "nowhere: "),
        ("empty --out new.rs", "empty has no .csv or .tsv file"),
        ("logs a.tsv --out new.rs", "are both named \"a\""),
        ("unlabelled.csv --out new.rs", "label"),
        ("broken.csv --out new.rs", "line 52"),
        ("logs --out new.rs --hold-out c", "no stream is named \"c\"; there are a, b, raw"),
        ("logs --out new.rs --hold-out a,b,raw", "no stream to fit to"),
        ("logs --out new.rs --skip a,b,raw", "leaves no stream"),
        ("logs --out new.rs --window raw=4", "walk=128/32"),
        ("logs --out new.rs --window raw=9000/1", "--skip raw"),
        ("logs --out new.rs --weight a=0", "walk=0.5"),
        ("logs --out new.rs --work-price NaN", "from 0 to 10"),
        ("logs --out new.rs --modes plal", "possible values: nearest"),
        ("logs --out new.rs --only CREDIT_CAP", "no constant is named CREDIT_CAP"),
        ("logs --out new.rs --set STORE_FILL", "needs =VALUE"),
        ("logs --out new.rs --set STORE_FILL=NaN", "needs a number"),
        ("logs --out new.rs --set STORE_FILL=2", "from 0.0 to 1.0"),
        ("logs --out new.rs --set DYADIC_PRIOR_HITS=1.5", "whole number"),
        (
            "logs --out new.rs --only DYADIC_* --modes nearest --score-seeds 2",
            "no constant is left",
        ),
    ] {
        let output = scratch.attempt(args);
        assert!(
            !output.succeeded && output.messages.contains(cause),
            "{args}: {}",
            output.messages
        );
    }
    assert_eq!(scratch.read("new.rs"), None);
}
