//! `--to segments`: a line for each.

use std::path::Path;

use super::{
    Summary, put,
    segments::{Recording, Segment, Target},
    timeline::{Moment, Timeline},
};
use crate::{
    Result,
    file::AtomicFile,
    log::{Note, Reader, Row},
    text::csv_cell,
};

pub(super) struct SegmentTable {
    file: AtomicFile,
    has_times: bool,
    /// If the log has a clock: its cells in the first and the latest row of the open segment.
    clock: Option<(Option<String>, String)>,
}

impl SegmentTable {
    pub(super) fn create(path: &Path, reader: &Reader, timeline: &Timeline) -> Result<Self> {
        let (mut file, has_times) = (AtomicFile::create(path)?, timeline.has_times());
        let clock = reader.time_column().map(|_| Default::default());
        let mut columns = vec!["label", "first_row", "last_row"];
        columns.extend(has_times.then_some("start_s,end_s"));
        columns.extend(clock.as_ref().map(|_| "first_time,last_time"));
        columns.push("task");
        columns.extend(timeline.boundaries.cells().map(|(name, _)| name));
        put(&mut file, columns.join(",") + "\n")?;
        Ok(Self { file, has_times, clock })
    }
}

impl Target for SegmentTable {
    fn row(&mut self, _: &Recording, row: &Row, _: Moment) -> Result<()> {
        if let (Some((first, last)), Some(_)) = (&mut self.clock, row.class()) {
            row.time_text().unwrap_or_default().clone_into(last);
            first.get_or_insert_with(|| last.clone());
        }
        Ok(())
    }

    fn segment(&mut self, recording: &Recording, segment: &Segment, class: &str) -> Result<()> {
        let Segment { first, last, end, .. } = segment;
        let mut cells = vec![class.to_owned(), first.row.to_string(), last.row.to_string()];
        cells.extend(first.seconds.iter().chain(end).map(f64::to_string));
        if let Some((first, last)) = &mut self.clock {
            cells.extend([first.take().unwrap_or_default(), last.clone()]);
        }
        cells.extend(recording.names.iter().map(|(_, name)| name.clone()));
        let cells: Vec<_> = cells.iter().map(|cell| csv_cell(cell)).collect();
        put(&mut self.file, cells.join(",") + "\n")
    }

    fn finish(self, _: &[String], summary: &mut Summary) -> Result<()> {
        if !self.has_times {
            let text = "the log has no clock, so segments have only rows; --rate would give times";
            summary.notes.push(Note::info(text.into()));
        }
        self.file.commit()
    }
}
