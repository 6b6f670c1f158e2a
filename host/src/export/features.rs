//! `--to features`: the samples that a labeler would see, with their labels.

use std::{collections::VecDeque, path::Path};

use super::{Summary, nothing_labelled, put, timeline::Timeline};
use crate::{
    Result,
    file::AtomicFile,
    log::Note,
    samples::{Log, Place},
    text::{csv_cell, several},
};

/// The columns around the features. A reader of logs takes none of them for a feature.
const OWN_COLUMNS: [&str; 4] = ["row", "time_s", "task", "label"];

pub(super) fn write(
    log: &mut Log,
    timeline: &mut Timeline,
    out: &Path,
    progress: &dyn Fn(f64),
) -> Result<Summary> {
    let (mut file, name) = (AtomicFile::create(out)?, log.source().name().to_owned());
    let length = log.window().map_or(1, |window| usize::from(window.length));
    let lag = usize::from(log.label_at().lag(log.window()));
    let mut samples = log.samples()?;
    put(&mut file, if timeline.has_times() { "row,time_s" } else { "row" })?;
    for name in samples.feature_names() {
        let is_taken = OWN_COLUMNS.iter().any(|own| name.eq_ignore_ascii_case(own));
        let prefix = if is_taken { "input_" } else { "" };
        put(&mut file, format_args!(",{prefix}{}", csv_cell(name)))?;
    }
    put(&mut file, ",task,label\n")?;

    // The latest rows of the recording, up to a window of them.
    let mut moments = VecDeque::new();
    let (mut written, mut unlabeled, mut spanning) = (0, 0, 0);
    while let Some(sample) = samples.next_seeing(|row, place| {
        if place != Place::Outside {
            let moment = timeline.place(row)?;
            moments.truncate(if moment.starts_recording { 0 } else { length - 1 });
            moments.push_front(moment);
        }
        Ok(())
    })? {
        match (sample.class, moments.len() == length) {
            (None, _) => unlabeled += 1,
            (_, false) => spanning += 1,
            (Some(class), true) => {
                put(&mut file, sample.row.number())?;
                if let Some(seconds) = moments[lag].seconds {
                    put(&mut file, format_args!(",{seconds}"))?;
                }
                sample.features.iter().try_for_each(|it| put(&mut file, format_args!(",{it}")))?;
                let (task, reader) = (sample.task, samples.reader());
                let (task, class) = (&reader.tasks()[task], &reader.classes()[class.index()]);
                put(&mut file, format_args!(",{},{}\n", csv_cell(task), csv_cell(class)))?;
                written += 1;
            }
        }
        samples.report(progress);
    }
    if written == 0 {
        let what = if spanning > 0 { "window within one recording" } else { "sample" };
        return Err(nothing_labelled(&name, what));
    }
    file.commit()?;
    let mut summary = Summary::new(out, (written, "sample"), (unlabeled, "sample"));
    summary.notes = samples.notes();
    if spanning > 0 {
        let windows = several(spanning, "window");
        summary.notes.push(Note::warning(format!("left out {windows} across two recordings")));
    }
    if samples.window().is_none() {
        summary
            .notes
            .push(Note::info("with no --window or --profile, each row is a sample".into()));
    }
    Ok(summary)
}
