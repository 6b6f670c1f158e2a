//! Runs of rows of one class, handed to a format as they are read.

use std::path::Path;

use super::{
    Summary, nothing_labelled,
    timeline::{Moment, Timeline, to_microseconds},
};
use crate::{
    Result, cancel,
    log::{ClassId, Reader, Row},
    samples::Log,
    text::unguarded,
};

const PROGRESS_ROWS: u64 = 4096;

/// Rows that follow each other in one task and one file, on one run of the clock.
#[derive(Default)]
pub(super) struct Recording {
    /// Its task, and its cell in each boundary column, each after its column's name.
    pub(super) names: Vec<(&'static str, String)>,
    /// The seconds from one row to the next, or 0 if they are unknown.
    pub(super) step: f64,
}

pub(super) struct Segment {
    pub(super) class: ClassId,
    pub(super) first: Moment,
    pub(super) last: Moment,
    /// When the last row's step is over.
    pub(super) end: Option<f64>,
}

/// A format that is made of segments.
pub(super) trait Target {
    /// Whether its rows must be evenly spaced, so that a segment also ends where the clock jumps.
    const ENDS_AT_PAUSES: bool = false;

    /// Takes a complete row, with or without a label, after all segments that end before it.
    fn row(&mut self, recording: &Recording, row: &Row, moment: Moment) -> Result<()>;

    /// Takes a segment after its last row.
    fn segment(&mut self, recording: &Recording, segment: &Segment, class: &str) -> Result<()>;

    /// Puts the output in place.
    fn finish(self, classes: &[String], summary: &mut Summary) -> Result<()>;
}

pub(super) fn write<T: Target>(
    create: fn(&Path, &Reader, &Timeline) -> Result<T>,
    log: &Log,
    timeline: &mut Timeline,
    out: &Path,
    progress: &dyn Fn(f64),
) -> Result<Summary> {
    let (mut reader, size) = (log.reader()?, log.source().size().max(1));
    let mut target = create(out, &reader, timeline)?;
    let (mut recording, mut open) = (Recording::default(), None::<Segment>);
    let (mut segments, mut labelled) = (0, 0);
    while let Some(state) = reader.advance()? {
        cancel::checkpoint();
        let row = reader.row(state);
        if row.number().is_multiple_of(PROGRESS_ROWS) {
            progress(reader.bytes_read() as f64 / size as f64);
        }
        if row.values().is_none() {
            continue;
        }
        let moment = timeline.place(&row)?;
        let adjoins = |it: &Segment| !moment.starts_recording && it.last.row + 1 == moment.row;
        let is_cut = T::ENDS_AT_PAUSES && moment.follows_pause;
        if let Some(mut ended) =
            open.take_if(|it| !adjoins(it) || is_cut || row.class() != Some(it.class))
        {
            if adjoins(&ended) && !moment.follows_pause {
                ended.end = moment.seconds;
            }
            target.segment(&recording, &ended, &reader.classes()[ended.class.index()])?;
        }
        if moment.starts_recording {
            let task = [("task", reader.tasks()[row.task()].as_str())];
            let names = task.into_iter().chain(timeline.boundaries.cells());
            let names = names.map(|(column, cell)| (column, unguarded(cell).to_owned())).collect();
            recording = Recording { names, step: timeline.step() };
        }
        if let Some(class) = row.class() {
            segments += u64::from(open.is_none());
            labelled += 1;
            let first = open.map_or(moment, |it| it.first);
            let end = moment.seconds.map(|seconds| to_microseconds(seconds + recording.step));
            open = Some(Segment { class, first, last: moment, end });
        }
        target.row(&recording, &row, moment)?;
    }
    if let Some(last) = open {
        target.segment(&recording, &last, &reader.classes()[last.class.index()])?;
    } else if segments == 0 {
        return Err(nothing_labelled(log.source().name(), "row"));
    }
    let mut summary = Summary::new(out, (segments, "segment"), (reader.rows() - labelled, "row"));
    summary.notes = reader.notes();
    target.finish(reader.classes(), &mut summary)?;
    Ok(summary)
}
