//! Other formats, turned into CSV with a header as they are read. `docs/formats.md` describes them.
//!
//! A decoder decides nothing about columns, and drops no line: one that is no row becomes a comment
//! or a [bad line](csv::Csv::bad), which the reader refuses or counts.

mod arff;
mod csv;
mod edge_impulse;
mod input;
mod json;
mod objects;
mod sniff;
mod wav;

use std::io::{self, ErrorKind};

use input::Input;
use sniff::Format;

use super::{decode::Text, spool::Bytes};

/// The lines of a live pipe that are looked at before any is passed on. The reader waits for more.
const LIVE_HEAD_LINES: usize = 32;

/// The samples of a WAV file.
pub(super) fn sound(bytes: Bytes) -> io::Result<Text> {
    Ok(Text { bytes: wav::open(bytes)?, made_header: Some(0) })
}

/// The text as CSV if it is JSON or ARFF, and otherwise as it is. JSON that is no log is an error of
/// the kind [`ErrorKind::Unsupported`].
pub(super) fn text(bytes: Bytes, is_live: bool) -> io::Result<Text> {
    let (format, bytes) = sniff::format(bytes, is_live)?;
    let (bytes, line) = match format {
        Format::Plain => return Ok(Text { bytes, made_header: None }),
        Format::Arff => arff::open(Input::buffered(bytes))?,
        Format::EdgeImpulse(head) => (edge_impulse::open(Input::buffered(bytes), head)?, 0),
        Format::Objects(layout) => (objects::open(Input::buffered(bytes), layout, is_live)?, 0),
        Format::OtherJson => {
            return Err(io::Error::new(
                ErrorKind::Unsupported,
                "this JSON is neither an object for each row nor a recording in Edge Impulse's \
                 format; save it as CSV or as JSON lines",
            ));
        }
    };
    Ok(Text { bytes, made_header: Some(line) })
}

/// What is wrong with a file, in words that follow its name.
fn refusal(problem: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, problem.into())
}
