//! `--to edge-impulse`: a CSV file for each segment, and the list of their labels.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use serde_json::{Map, Value, json};

use super::{
    Summary,
    folder::AtomicFolder,
    names::SafeNames,
    segments::{Recording, Segment, Target},
    timeline::{Moment, Timeline},
};
use crate::{
    Error, Result,
    log::{Note, Reader, Row, list},
    text::{csv_cell, excerpt, path_name, several, shell_word},
};

const INFO: &str = "info.labels";

pub(super) struct EdgeImpulse {
    header: String,
    info: BufWriter<File>,
    /// The open segment's file, its name, and its rows so far.
    open: Option<(BufWriter<File>, String, u64)>,
    /// What each class's files start with.
    stems: Vec<String>,
    names: SafeNames,
    files: u64,
    single_rows: u64,
    info_path: String,
    /// Last, so that its files are closed before it is dropped.
    folder: AtomicFolder,
}

impl EdgeImpulse {
    pub(super) fn create(path: &Path, reader: &Reader, timeline: &Timeline) -> Result<Self> {
        if !timeline.has_times() {
            return Err(needs_rate("the log has no clock"));
        }
        let mut header = "timestamp".to_owned();
        for name in reader.features() {
            let prefix = if name.eq_ignore_ascii_case("timestamp") { "input_" } else { "" };
            header += &format!(",{prefix}{}", csv_cell(name));
        }
        let folder = AtomicFolder::create(path)?;
        let mut info = folder.file(INFO).map_err(Error::io(&folder.name))?;
        write!(info, r#"{{"version":1,"files":["#).map_err(Error::io(&folder.name))?;
        Ok(Self {
            header,
            info,
            open: None,
            stems: Vec::new(),
            names: SafeNames::avoiding(&[]),
            files: 0,
            single_rows: 0,
            info_path: path_name(&path.join(INFO)),
            folder,
        })
    }

    /// The importer takes one interval for a whole file, so the rows are stamped in even steps.
    fn write_row(&mut self, class: usize, step: f64, values: &[f32]) -> io::Result<()> {
        let (file, _, rows) = match &mut self.open {
            Some(open) => open,
            None => {
                self.files += 1;
                let name = format!("{}.{:05}.csv", self.stems[class], self.files);
                let mut file = self.folder.file(&name)?;
                writeln!(file, "{}", self.header)?;
                self.open.insert((file, name, 0))
            }
        };
        write!(file, "{}", (*rows as f64 * step * 1e9).round() / 1e6)?;
        *rows += 1;
        values.iter().try_for_each(|value| write!(file, ",{value}"))?;
        writeln!(file)
    }
}

impl Target for EdgeImpulse {
    const ENDS_AT_PAUSES: bool = true;

    fn row(&mut self, recording: &Recording, row: &Row, _: Moment) -> Result<()> {
        let Some((class, name)) = row.class().zip(row.class_name()) else { return Ok(()) };
        if recording.step == 0.0 {
            return Err(needs_rate("the log's clock does not show how fast rows come"));
        }
        if class.index() == self.stems.len() {
            self.stems.push(self.names.add(name));
        }
        let written =
            self.write_row(class.index(), recording.step, row.values().unwrap_or_default());
        written.map_err(|error| Error::io(&self.folder.name)(error))
    }

    fn segment(&mut self, recording: &Recording, segment: &Segment, class: &str) -> Result<()> {
        let (mut file, path, rows) = self.open.take().expect("a segment has a row");
        self.single_rows += u64::from(rows == 1);
        let start = segment.first.seconds.unwrap_or_default().to_string();
        let place = [("first_row", segment.first.row.to_string()), ("start_s", start)];
        let metadata = recording.names.iter().cloned().chain(place);
        let entry = json!({
            "path": path,
            "category": "training",
            "label": {"type": "label", "label": class},
            "metadata": metadata.map(|(key, text)| (key.into(), Value::from(text))).collect::<Map<_, _>>(),
        });
        let comma = if self.files > 1 { "," } else { "" };
        let written = file.flush().and_then(|()| write!(self.info, "{comma}\n{entry}"));
        written.map_err(Error::io(&self.folder.name))
    }

    fn finish(mut self, classes: &[String], summary: &mut Summary) -> Result<()> {
        let renamed = classes.iter().zip(&self.stems).filter(|(class, stem)| class != stem);
        let renamed =
            list(renamed.map(|(class, stem)| format!("\"{}\" as {stem}", excerpt(class))));
        if !renamed.is_empty() {
            let text = format!("the files' names have {renamed}; {INFO} has the true names");
            summary.notes.push(Note::info(text));
        }
        if self.single_rows > 0 {
            summary.notes.push(Note::warning(format!(
                "wrote {} of one row, from which Edge Impulse cannot tell the rate",
                several(self.single_rows, "file")
            )));
        }
        let info = shell_word(&self.info_path);
        summary.advise(format!("Upload them with: edge-impulse-uploader --info-file {info}"));
        let written = writeln!(self.info, "\n]}}").and_then(|()| self.info.flush());
        written.map_err(Error::io(&self.folder.name))?;
        drop(self.info);
        self.folder.commit()
    }
}

fn needs_rate(reason: &str) -> Error {
    Error::input(format!(
        "Edge Impulse needs each row's time, and {reason}; give the rows in a second in --rate"
    ))
}
