//! `askless export`.

mod edge_impulse;
mod features;
mod label_studio;
mod refusals;
mod segments;

use std::fs;

use crate::support::Scratch;

/// As `label` writes it: two tasks, whose clocks both start at 5 s, and a row without a label.
const WALK: &str = "\
time_ms,ax,ay,task,assigned,source
5000,0.5,1.5,ann,sit,asked
5020,0.25,1.25,ann,sit,inferred
5040,0.75,-1.5,ann,walk,asked
5060,1.5,2.5,ann,walk,inferred
5080,0.5,3.5,ann,,unlabeled
5100,2.5,0.5,ann,walk,asked
5120,1.25,0.25,ann,walk,joined
5000,3.5,4.5,bob,walk,given
5020,0.125,5.5,bob,walk,inferred
";

/// A folder that has `text` as `log.csv`.
fn log(text: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("log.csv", text);
    scratch
}

/// A log at 100 Hz with two rows for each class.
fn classes(names: &[&str]) -> Scratch {
    let cells = names.iter().flat_map(|name| [name; 2]).map(|name| name.replace('"', "\"\""));
    let rows =
        cells.enumerate().map(|(n, name)| format!("{},{}.5,\"{name}\"\n", n * 10, n * 7 % 5));
    log("time_ms,x,label\n".to_owned() + &rows.collect::<String>())
}

/// The cells under `name`, in CSV without quotes.
fn column<'a>(table: &'a str, name: &str) -> Vec<&'a str> {
    let place = table.lines().next().unwrap().split(',').position(|own| own == name).unwrap();
    table.lines().skip(1).map(|line| line.split(',').nth(place).unwrap()).collect()
}

/// The names in a folder, hidden ones too, in order.
fn listing(scratch: &Scratch, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(scratch.path(folder)).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
