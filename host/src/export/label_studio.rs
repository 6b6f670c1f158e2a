//! `--to label-studio`: a task for each recording, with its readings and an annotation.

use std::{
    io::{self, BufWriter, Seek, Write},
    path::{Path, PathBuf},
};

use serde_json::json;
use tempfile::SpooledTempFile;

use super::{
    Summary,
    names::SafeNames,
    put,
    segments::{Recording, Segment, Target},
    timeline::{Moment, Timeline},
};
use crate::{
    Error, Result,
    file::AtomicFile,
    log::{Note, Reader, Row},
    text::printable,
};

/// A task lists its readings column by column. So much of each waits in memory, the rest in a file.
const COLUMN_BYTES: usize = 1 << 18;
const SPOOL: &str = "a temporary file";

pub(super) fn config_path(tasks: &Path) -> PathBuf {
    tasks.with_added_extension("xml")
}

pub(super) struct LabelStudio {
    file: AtomicFile,
    /// A pipe has no place beside it for this.
    config: Option<AtomicFile>,
    features: Vec<String>,
    /// The axis and then the features: each one's key, and the open task's values, as text.
    columns: Vec<(String, BufWriter<SpooledTempFile>)>,
    /// The open task's [names](Recording::names), as members of a JSON object, and its regions.
    task: Option<(String, u64)>,
}

impl LabelStudio {
    pub(super) fn create(path: &Path, reader: &Reader, timeline: &Timeline) -> Result<Self> {
        let mut file = AtomicFile::create(path)?;
        let config = (!file.is_direct()).then(|| AtomicFile::create(&config_path(path)));
        let axis = if timeline.has_times() { "time" } else { "row" };
        // The editor looks each column up in lower case.
        let mut names = SafeNames::avoiding(&[axis]);
        let keys = reader.features().iter().map(|name| names.add(&name.to_lowercase()));
        let column = |key| (key, BufWriter::new(SpooledTempFile::new(COLUMN_BYTES)));
        let columns = [axis.to_owned()].into_iter().chain(keys).map(column).collect();
        put(&mut file, "[")?;
        let features = reader.features().to_vec();
        Ok(Self { file, config: config.transpose()?, features, columns, task: None })
    }

    /// Ends the open task's annotation, which has been written as it came, and adds its data.
    fn close_task(&mut self, then: &str) -> Result<()> {
        let Some((names, regions)) = self.task.take() else { return Ok(()) };
        let end = if regions > 0 { "]}]," } else { "" };
        put(&mut self.file, format_args!("{end}\n\"data\":{{{names}\"ts\":{{"))?;
        for (place, (key, values)) in self.columns.iter_mut().enumerate() {
            let comma = if place > 0 { "," } else { "" };
            put(&mut self.file, format_args!("{comma}\n\"{key}\":["))?;
            values.rewind().map_err(Error::io(SPOOL))?;
            io::copy(values.get_mut(), &mut self.file).map_err(Error::io(self.file.name()))?;
            *values.get_mut() = SpooledTempFile::new(COLUMN_BYTES);
            put(&mut self.file, "]")?;
        }
        put(&mut self.file, format_args!("}}}}}}{then}"))
    }

    fn config(&self, classes: &[String]) -> String {
        let mut xml = "<View>\n  <TimeSeriesLabels name=\"label\" toName=\"ts\">\n".to_owned();
        for class in classes {
            let name = attribute(class);
            // In a value, `$word` stands for a task's data. An alias is what a region holds.
            xml += &match name.replace('$', "＄") {
                value if value == name => format!("    <Label value=\"{name}\"/>\n"),
                value => format!("    <Label value=\"{value}\" alias=\"{name}\"/>\n"),
            };
        }
        xml += &format!(
            "  </TimeSeriesLabels>\n  <TimeSeries name=\"ts\" value=\"$ts\" valueType=\"json\" \
             timeColumn=\"{}\" durationDisplayFormat=\".4\">\n",
            self.columns[0].0
        );
        for ((key, _), name) in self.columns[1..].iter().zip(&self.features) {
            let name = attribute(name);
            xml += &format!(
                "    <Channel column=\"{key}\" legend=\"{name}\" displayFormat=\".4\"/>\n"
            );
        }
        xml + "  </TimeSeries>\n</View>\n"
    }
}

impl Target for LabelStudio {
    fn row(&mut self, recording: &Recording, row: &Row, moment: Moment) -> Result<()> {
        if moment.starts_recording {
            self.close_task(",")?;
            let member = |(key, name): &(&str, String)| format!("\"{key}\":{},", json!(name));
            self.task = Some((recording.names.iter().map(member).collect(), 0));
            put(&mut self.file, "\n{")?;
        }
        let comma = if moment.starts_recording { "" } else { "," };
        write!(self.columns[0].1, "{comma}{}", on_axis(moment)).map_err(Error::io(SPOOL))?;
        let mut values = self.columns[1..].iter_mut().zip(row.values().unwrap_or_default());
        // `Debug` gives a huge value an exponent. As a whole number it would overflow the importer.
        let written =
            values.try_for_each(|((_, column), value)| write!(column, "{comma}{value:?}"));
        written.map_err(Error::io(SPOOL))
    }

    fn segment(&mut self, _: &Recording, segment: &Segment, class: &str) -> Result<()> {
        let (_, regions) = self.task.as_mut().expect("a segment has a row");
        let before = if *regions == 0 { r#""annotations":[{"result":["# } else { "," };
        *regions += 1;
        let (start, end) = (on_axis(segment.first), on_axis(segment.last));
        let region = json!({
            "id": format!("row{}", segment.first.row),
            "from_name": "label",
            "to_name": "ts",
            "type": "timeserieslabels",
            "value": {"start": start, "end": end, "instant": start == end, "timeserieslabels": [legal(class)]},
        });
        put(&mut self.file, format_args!("{before}\n{region}"))
    }

    fn finish(mut self, classes: &[String], summary: &mut Summary) -> Result<()> {
        self.close_task("\n]\n")?;
        let xml = self.config(classes);
        let Some(mut config) = self.config else {
            let text = format!("the project's labeling configuration is:\n{}", xml.trim_end());
            summary.notes.push(Note::info(text));
            return self.file.commit();
        };
        let name = config.name();
        summary.advise(format!(
            "Give a project the labeling configuration in {name}, then import them."
        ));
        put(&mut config, xml)?;
        self.file.commit().and_then(|()| config.commit())
    }
}

/// The time, or without one the row's number.
fn on_axis(moment: Moment) -> f64 {
    moment.seconds.unwrap_or(moment.row as f64)
}

/// The text with an escape for each character that XML cannot hold, or would turn into a space.
fn legal(text: &str) -> String {
    printable(text).replace('\u{fffe}', "\\u{fffe}").replace('\u{ffff}', "\\u{ffff}")
}

fn attribute(text: &str) -> String {
    legal(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
