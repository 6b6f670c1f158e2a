//! The log reader, the samples and the output, through the library's public interface.

mod amid_text;
mod columns;
mod flaws;
mod folders;
mod formats;
mod forms;
mod fuzz;
mod lines;
mod long_form;
mod output;
mod samples;

use askless::{
    Result,
    log::{Labels, ReadOptions, Reader, Source},
};

/// What a column holds in each row.
type Cell<T> = fn(usize) -> T;

/// All that a pass over a log gives.
#[derive(Debug, Default)]
struct Read {
    features: Vec<String>,
    /// The rows that were not skipped.
    values: Vec<Vec<f32>>,
    labels: Vec<Option<String>>,
    tasks: Vec<usize>,
    notes: String,
    warnings: String,
}

fn read_source(source: &Source, options: &ReadOptions) -> Result<Read> {
    let mut reader = Reader::open(source, options)?;
    let mut read = Read { features: reader.features().to_vec(), ..Read::default() };
    while let Some(row) = reader.next_row()? {
        if let Some(values) = row.values() {
            read.values.push(values.to_vec());
            read.labels.push(row.class_name().map(String::from));
            read.tasks.push(row.task());
        }
    }
    for note in reader.notes() {
        *(if note.is_warning() { &mut read.warnings } else { &mut read.notes }) +=
            &format!("{note}\n");
    }
    Ok(read)
}

fn source(bytes: impl AsRef<[u8]>) -> Source {
    Source::bytes("log.csv", bytes.as_ref().to_vec())
}

fn options(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::new(Labels::Required);
    change(&mut options);
    options
}

#[track_caller]
fn read_with(bytes: impl AsRef<[u8]>, change: impl FnOnce(&mut ReadOptions)) -> Read {
    read_source(&source(bytes), &options(change)).unwrap()
}

#[track_caller]
fn read(bytes: impl AsRef<[u8]>) -> Read {
    read_with(bytes, |_| {})
}

#[track_caller]
fn read_unlabelled(bytes: impl AsRef<[u8]>) -> Read {
    read_with(bytes, |options| options.labels = Labels::Optional)
}

#[track_caller]
fn refusal_with(bytes: impl AsRef<[u8]>, change: impl FnOnce(&mut ReadOptions)) -> String {
    read_source(&source(bytes), &options(change)).unwrap_err().to_string()
}

#[track_caller]
fn refusal(bytes: impl AsRef<[u8]>) -> String {
    refusal_with(bytes, |_| {})
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text:?}");
    }
}

/// The clean log that the other forms are made from. Row `n`, from 0, is on line `n + 2`.
fn clean(rows: usize) -> String {
    table("ax,ay,az,label", rows, clean_row)
}

fn clean_row(n: usize) -> String {
    let wave = |step: usize| ((n * step + 13) % 101) as f32 / 8.0 - 6.0;
    format!(
        "{:.2},{:.3},{:.1},{}",
        wave(37),
        wave(59),
        wave(71),
        ["walk", "café", "sit"][n / 7 % 3]
    )
}

fn table(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, n| text + &row(n) + "\n")
}

/// The text with each line, numbered from 1, rewritten.
fn edit(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    text.lines().zip(1..).map(|(line, number)| change(number, line) + "\n").collect()
}

fn with_line(text: &str, at: usize, new: &str) -> String {
    edit(text, |number, line| if number == at { new } else { line }.into())
}
