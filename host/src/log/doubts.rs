//! Warnings about columns whose role the head of a file leaves in doubt.

use super::{
    Note,
    kind::{ColumnStats, Kind},
    names::is_unnamed,
    note::list,
    vocabulary::Words,
};
use crate::text::{excerpt, shell_word};

/// Of features that the reader chose: those that may be a clock, a subject or the class.
pub(super) fn about_features(
    names: &[String],
    stats: &[ColumnStats],
    features: &[usize],
    has_labels: bool,
) -> Vec<Note> {
    let is_few = |column: usize| stats[column].may_be_codes();
    let climbs =
        |column: usize| stats[column].climbs(&names[column]) || stats[column].counts_round();
    // What most features do is the way of this sensor.
    let is_rare = |is: &dyn Fn(usize) -> bool| {
        2 * features.iter().filter(|&&column| is(column)).count() <= features.len()
    };
    let (few_are_rare, climbing_is_rare) = (is_rare(&is_few), is_rare(&climbs));
    let doubt = |&column: &usize| {
        let (name, stats) = (excerpt(&names[column]), &stats[column]);
        let varies = is_few(column) && stats.distinct() > 1;
        let may_be_class = !has_labels && varies && features.last() == Some(&column);
        let may_be_group = stats.holds_for_long()
            && (is_unnamed(&name) || varies && features.first() == Some(&column));
        let word = shell_word(&name);
        let (what, flags) = if climbing_is_rare && climbs(column) {
            ("keeps rising, as a clock or a counter does", String::new())
        } else if few_are_rare && is_few(column) && (may_be_class || may_be_group) {
            let flags = format!(", --label {word} or --task {word}");
            ("holds a few whole numbers, as a class or a subject does", flags)
        } else {
            return None;
        };
        Some(Note::warning(format!(
            "the feature {name} {what}. If it is one, give --ignore {word}{flags}; \
             if not, name it in --features"
        )))
    };
    features.iter().filter_map(doubt).take(4).collect()
}

/// Of any features: a first row that holds when the recording began.
pub(super) fn about_first_row(
    stats: &[ColumnStats],
    features: &[usize],
    line: u64,
) -> Option<Note> {
    features.iter().all(|&column| stats[column].starts_with_time()).then(|| {
        Note::warning(format!(
            "line {line} is read as a sample, but looks like the time of the start; remove it and \
             any settings below it, or give the last such line to --header-line"
        ))
    })
}

/// Of any features: those whose changes are finer than 32-bit floats.
pub(super) fn about_precision(
    names: &[String],
    stats: &[ColumnStats],
    features: &[usize],
) -> Option<Note> {
    let blurred = features.iter().filter(|&&column| stats[column].loses_precision());
    let blurred = list(blurred.map(|&column| &names[column]));
    (!blurred.is_empty()).then(|| {
        Note::warning(format!(
            "the variation of {blurred} is partly lost in 32-bit floats, which keep seven digits; \
             subtract a value near the mean first, or use --ignore"
        ))
    })
}

/// Of columns that were left out: those with numbers that follow no one pattern.
pub(super) fn about_text(
    names: &[String],
    stats: &[ColumnStats],
    left_out: &[(usize, Kind)],
) -> Option<Note> {
    let doubtful = left_out.iter().filter(|&&(column, kind)| {
        kind == Kind::Text
            && stats[column].has_varied_digits()
            && !Words::of(&names[column]).names_no_measurement()
    });
    let doubtful = list(doubtful.map(|&(column, _)| &names[column]));
    (!doubtful.is_empty()).then(|| {
        Note::warning(format!(
            "the numbers amid the text of {doubtful} are not read. If they are measurements, give \
             each a column of its own; if not, name the text in --ignore"
        ))
    })
}
