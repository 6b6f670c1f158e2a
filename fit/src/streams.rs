//! Finding the logs, and reading each into memory.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use askless::{
    log::{Labels, ReadOptions, Source},
    profile::Profile,
    samples::{Bands, LabelAt, Log, Table},
};
use askless_core::pipeline::WindowShape;

/// What a file's name ends in, before any `.gz`, for it to be taken from a folder.
const EXTENSIONS: [&str; 2] = [".csv", ".tsv"];

/// The logs, and what is said of each by its name: its file's name up to the first dot.
#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Streams, each named by its file's name up to the first dot")]
pub struct Selection {
    /// Labelled logs, or folders whose .csv and .tsv files, gzipped or not, are each a stream
    #[arg(required = true, value_name = "LOGS")]
    paths: Vec<PathBuf>,
    /// Streams to score before and after the fit, and not to fit to
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    hold_out: Vec<String>,
    /// Streams not to read at all
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    skip: Vec<String>,
    /// Makes a stream's samples from windows of its rows, labelled at the centre; may be repeated
    #[arg(long, value_name = "NAME=LENGTH/HOP", value_delimiter = ',', value_parser = window)]
    window: Vec<(String, WindowShape)>,
    /// The bands of every window, as `askless replay` takes them
    #[arg(long, value_name = "N|auto|none", default_value = "none")]
    bands: Bands,
    /// A stream's weight in the loss, which is otherwise 1; may be repeated
    #[arg(long, value_name = "NAME=WEIGHT", value_delimiter = ',', value_parser = weight)]
    weight: Vec<(String, f64)>,
}

/// A labelled log in memory.
pub struct Stream {
    /// Its file's name up to the first dot.
    pub name: String,
    /// Its weight in the loss, relative to the other streams.
    pub weight: f64,
    /// Its samples, after any window.
    pub table: Table,
    /// The default labeler for those samples.
    pub profile: Profile,
}

impl Selection {
    /// The streams to fit to and those held out, each in the order of their names.
    pub fn load(&self) -> Result<(Vec<Stream>, Vec<Stream>)> {
        let mut files = self.files()?;
        let named = self.hold_out.iter().chain(&self.skip);
        let named = named.chain(self.window.iter().map(|it| &it.0));
        for name in named.chain(self.weight.iter().map(|it| &it.0)) {
            let known = || files.keys().cloned().collect::<Vec<_>>().join(", ");
            ensure!(files.contains_key(name), "no stream is named {name:?}; there are {}", known());
        }
        files.retain(|name, _| !self.skip.contains(name));
        ensure!(!files.is_empty(), "--skip leaves no stream");
        let streams = files.into_iter().map(|(name, path)| self.read(name, &path));
        let streams = streams.collect::<Result<Vec<_>>>()?;
        Ok(streams.into_iter().partition(|stream| !self.hold_out.contains(&stream.name)))
    }

    fn files(&self) -> Result<BTreeMap<String, PathBuf>> {
        let mut files = BTreeMap::new();
        for path in &self.paths {
            let metadata = fs::metadata(path).with_context(|| path.display().to_string())?;
            for file in if metadata.is_dir() { logs_in(path)? } else { vec![path.clone()] } {
                let name = file.file_prefix().unwrap_or_default().display().to_string();
                if let Some(other) = files.insert(name.clone(), file.clone()) {
                    bail!("{} and {} are both named {name:?}", other.display(), file.display());
                }
            }
        }
        Ok(files)
    }

    fn read(&self, name: String, path: &Path) -> Result<Stream> {
        let (window, weight) = (last_for(&self.window, &name), last_for(&self.weight, &name));
        let log = Log::new(Source::open(&[path])?, ReadOptions::new(Labels::Required), window);
        let (table, notes) = read_table(log.with_label_at(LabelAt::Centre), self.bands)
            .with_context(|| {
                format!(
                    "mend {name} or give --skip {name}, since the fitter has no flags for reading"
                )
            })?;
        let (samples, features, classes) = (table.len(), table.width(), table.class_names().len());
        eprintln!("{name}: {samples} samples, {features} features, {classes} classes");
        notes.iter().for_each(|note| eprintln!("  {note}"));
        let profile = Profile::new(table.feature_names().to_vec(), table.ranges());
        Ok(Stream { name, weight: weight.unwrap_or(1.0), table, profile })
    }
}

fn read_table(log: Log, bands: Bands) -> askless::Result<(Table, Vec<askless::log::Note>)> {
    let mut log = log.with_bands(bands, None)?;
    let mut samples = log.samples()?;
    Ok((samples.table()?, samples.notes()))
}

fn logs_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut logs = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let is_log = EXTENSIONS.iter().any(|it| name.trim_end_matches(".gz").ends_with(it));
        if is_log && !name.starts_with('.') {
            logs.push(entry.path());
        }
    }
    let (folder, extensions) = (folder.display(), EXTENSIONS.join(" or "));
    ensure!(!logs.is_empty(), "{folder} has no {extensions} file; name the logs themselves");
    logs.sort();
    Ok(logs)
}

fn last_for<T: Copy>(pairs: &[(String, T)], name: &str) -> Option<T> {
    pairs.iter().rfind(|pair| pair.0 == name).map(|pair| pair.1)
}

fn window(text: &str) -> Result<(String, WindowShape)> {
    let parse = || {
        let (name, shape) = text.rsplit_once('=')?;
        let (length, hop) = shape.split_once('/')?;
        let [length, hop] = [length, hop].map(|rows| rows.parse().ok().filter(|&rows| rows > 0));
        Some((name.into(), WindowShape { length: length?, hop: hop? }))
    };
    parse().context("write it as in walk=128/32, with numbers from 1 to 65535")
}

fn weight(text: &str) -> Result<(String, f64)> {
    let parse = || {
        let (name, weight) = text.rsplit_once('=')?;
        Some((name.into(), weight.parse().ok().filter(|it| (1e-6..=1e6).contains(it))?))
    };
    parse().context("write it as in walk=0.5, with a number from 0.000001 to 1000000")
}
