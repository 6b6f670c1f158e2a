//! What every end-to-end test needs.

use std::{
    fs,
    path::{Path, PathBuf},
};

use assert_cmd::Command;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;
use tempfile::TempDir;

/// The binary under test.
pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_askless");

/// A path below the repository's root.
pub(crate) fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The header and the first `rows` rows of the bundled smartwatch recording.
pub(crate) fn watch(rows: usize) -> String {
    let text = fs::read_to_string(in_repository("host/data/watch.csv")).unwrap();
    text.split_inclusive('\n').take(rows.saturating_add(1)).collect()
}

/// A sound whose classes differ only in pitch: `rows` rows of noisy tones of one amplitude, each
/// 128 rows long, in random order. The column `hum` says nothing.
pub(crate) fn tones(rows: usize) -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut text, mut phase, mut tone) = ("sound,hum,label\n".to_owned(), 0.0_f64, 0);
    for row in 0..rows {
        tone = if row % 128 == 0 { random.random_range(0..3) } else { tone };
        // Whole numbers of cycles, so that not even the mean tells them apart.
        let (name, cycles) = [("low", 14.0), ("middle", 22.0), ("high", 34.0)][tone];
        phase += std::f64::consts::TAU * cycles / 128.0;
        let [noise, hum] = [(); 2].map(|()| random.random_range(-0.2..0.2));
        text += &format!("{:.3},{:.3},{name}\n", phase.sin() + noise, 5.0 + hum);
    }
    text
}

/// A temporary folder in which to run the command.
pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The command with `arguments`, which are split at white space.
    pub(crate) fn askless(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
    }

    /// Standard output and standard error of a run that must succeed.
    pub(crate) fn run(&self, arguments: &str) -> (String, String) {
        let output = self.askless(arguments).assert().success().get_output().clone();
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }

    /// What a run that must succeed prints with `--json`.
    pub(crate) fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json")).0).unwrap()
    }

    /// The message of a run that must end with status 2.
    pub(crate) fn refusal(&self, arguments: &str) -> String {
        let output = self.askless(arguments).assert().code(2).get_output().clone();
        String::from_utf8(output.stderr).unwrap()
    }
}
