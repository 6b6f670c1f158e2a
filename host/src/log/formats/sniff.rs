//! Telling a text's format from its start.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, Take, Write};

use tempfile::SpooledTempFile;

use super::{
    LIVE_HEAD_LINES, arff,
    edge_impulse::Head,
    input::Input,
    json::Stop,
    objects::{Layout, Object, is_comment},
};
use crate::{
    log::{MAX_LINE_BYTES, spool::Bytes},
    text::number::is_number,
};

/// The lines of a file among which JSON must show itself.
const HEAD_LINES: usize = 200;
/// The most that is looked at, other than for a recording whose values come before their names.
const HEAD_BYTES: u64 = 4 * MAX_LINE_BYTES as u64;
const RECORDING_BYTES: u64 = 1 << 30;

pub(super) enum Format {
    Plain,
    Arff,
    EdgeImpulse(Head),
    Objects(Layout),
    OtherJson,
}

/// The format, and all of the bytes.
pub(super) fn format(rest: Bytes, is_live: bool) -> io::Result<(Format, Bytes)> {
    let mut text = Rewindable { seen: SpooledTempFile::new(MAX_LINE_BYTES), rest };
    let format = recognise(&mut text, if is_live { LIVE_HEAD_LINES } else { HEAD_LINES })?;
    text.seen.rewind()?;
    Ok((format, Box::new(text.seen.chain(text.rest))))
}

fn recognise(text: &mut Rewindable, lines: usize) -> io::Result<Format> {
    match Head::find(&mut text.input(RECORDING_BYTES)?) {
        Ok(Some(head)) => return Ok(Format::EdgeImpulse(head)),
        Err(Stop::Io(error)) => return Err(error),
        _ => {}
    }
    let mut input = text.input(HEAD_BYTES)?;
    let is_json = input.accept(b'{')? && input.token()? == Some(b'"');
    let mut input = text.input(HEAD_BYTES)?;
    if input.accept(b'[')? && input.token()? == Some(b'{') {
        return Ok(Format::Objects(Layout::Free));
    }
    let mut input = text.input(HEAD_BYTES)?;
    let first = matches!(input.token()?, Some(b'{' | b'[')).then(|| input.value());
    match first {
        Some(Err(Stop::Io(error))) => return Err(error),
        Some(Err(Stop::TooLarge)) => return Ok(Format::OtherJson),
        Some(Ok(_)) if input.token()?.is_none() => return Ok(Format::OtherJson),
        _ => {}
    }
    Ok(if is_arff(&mut text.input(HEAD_BYTES)?)? {
        Format::Arff
    } else if has_free_objects(&mut text.input(HEAD_BYTES)?, lines)? {
        Format::Objects(Layout::Free)
    } else if has_object_lines(&mut text.input(HEAD_BYTES)?, lines)? {
        Format::Objects(Layout::Lines)
    } else if is_json && matches!(first, Some(Err(_))) {
        Format::OtherJson
    } else {
        Format::Plain
    })
}

fn is_arff(input: &mut Input<impl BufRead>) -> io::Result<bool> {
    while let Some(line) = next_line(input)? {
        if !line.starts_with('%') {
            return Ok(arff::is_declaration(&line));
        }
    }
    Ok(false)
}

/// Whether the first object, of two or more, spans lines or shares its line with the second.
fn has_free_objects(input: &mut Input<impl BufRead>, lines: usize) -> io::Result<bool> {
    if !seek_object(input, lines)? {
        return Ok(false);
    }
    let start = input.endings;
    match input.value() {
        Err(Stop::Io(error)) => Err(error),
        Err(_) => Ok(false),
        Ok(_) if input.endings > start => {
            input.accept(b',').and_then(|_| seek_object(input, lines))
        }
        Ok(_) => {
            input.accept(b',')?;
            Ok(input.token()? == Some(b'{') && input.endings == start)
        }
    }
}

/// Moves to a line that starts with a brace, unless a table comes first.
fn seek_object(input: &mut Input<impl BufRead>, lines: usize) -> io::Result<bool> {
    for _ in 0..lines {
        if input.token()? == Some(b'{') {
            return Ok(true);
        } else if next_line(input)?.is_none_or(|line| is_like_a_row(&line)) {
            break;
        }
    }
    Ok(false)
}

/// A table may have a line of JSON for its settings, and JSON lines may have many messages.
fn has_object_lines(input: &mut Input<impl BufRead>, lines: usize) -> io::Result<bool> {
    let (mut objects, mut others) = (0, Vec::new());
    for _ in 0..lines {
        match next_line(input)? {
            None => break,
            Some(line) if Object::on(&line).is_some() => objects += 1,
            Some(line) if is_comment(&line) => {}
            Some(line) => others.push(line),
        }
    }
    let rows = || others.iter().filter(|line| is_like_a_row(line)).count();
    Ok(objects > 0 && objects * 10 >= others.len() && objects > rows())
}

fn is_like_a_row(line: &str) -> bool {
    let line = line.rsplit("-> ").next().unwrap_or(line);
    let mut cells = line.split([',', ';', '\t', '|']).chain(line.split(' ').take(1));
    !line.contains(['{', '}']) && cells.any(|cell| is_number(cell.trim()))
}

/// The next line that is not empty. One that is too long ends the search, and is met again later.
fn next_line(input: &mut Input<impl BufRead>) -> io::Result<Option<String>> {
    loop {
        match input.line() {
            Ok(Some(line)) if line.text.is_empty() => {}
            Err(error) if error.kind() == ErrorKind::InvalidData => return Ok(None),
            result => return Ok(result?.map(|line| line.text)),
        }
    }
}

/// Bytes whose start can be read again, in bounded memory.
struct Rewindable {
    seen: SpooledTempFile,
    rest: Bytes,
}

impl Rewindable {
    fn input(&mut self, most: u64) -> io::Result<Input<BufReader<Take<&mut Self>>>> {
        self.seen.rewind()?;
        Ok(Input::buffered(self.take(most)))
    }
}

impl Read for Rewindable {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut length = self.seen.read(buffer)?;
        if length == 0 {
            length = self.rest.read(buffer)?;
            self.seen.write_all(&buffer[..length])?;
        }
        Ok(length)
    }
}
