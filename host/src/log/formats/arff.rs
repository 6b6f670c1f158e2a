//! Weka's ARFF, with dense or sparse rows.

use std::io::{self, BufRead};

use super::{
    csv::Csv,
    input::{Input, Line},
    refusal,
};
use crate::{
    log::{MAX_COLUMNS, MAX_LINE_BYTES, spool::Bytes},
    text::excerpt,
};

/// Whether a file that starts with this line, after any comments, is ARFF.
pub(super) fn is_declaration(line: &str) -> bool {
    matches!(keyword(line).0.as_str(), "@relation" | "@attribute")
}

/// The rows, and the line of `@data`.
pub(super) fn open(mut input: Input<impl BufRead + Send + 'static>) -> io::Result<(Bytes, u64)> {
    let (mut names, mut zeros, mut bytes) = (Vec::new(), Vec::new(), 0);
    loop {
        let number = input.endings + 1;
        let line = input.line()?.ok_or_else(|| refusal("this ARFF file has no @data line"))?;
        let refuse = |problem: &str| refusal(format!("line {number} {problem}"));
        match keyword(&line.text) {
            (word, rest) if word == "@attribute" => {
                let (name, zero) = attribute(rest).map_err(refuse)?;
                bytes += name.len() + zero.len();
                if names.len() == MAX_COLUMNS || bytes > MAX_LINE_BYTES {
                    let limit =
                        format!("{MAX_COLUMNS} columns, or {MAX_LINE_BYTES} bytes of names");
                    return Err(refuse(&format!("passes the limit of {limit}")));
                }
                names.push(name);
                zeros.push(zero);
            }
            (word, rest) if word == "@data" && is_blank(rest) && !names.is_empty() => {
                let rows = Csv::headed(names).followed_by(move |csv| {
                    input.line()?.map_or(Ok(false), |line| write(&line, &zeros, csv).map(|()| true))
                });
                return Ok((rows, number));
            }
            (word, _) if word.is_empty() || word.starts_with('@') && word != "@data" => {}
            _ => return Err(refuse("is out of place in an ARFF header")),
        }
    }
}

/// The first word in lower case, and the rest.
fn keyword(line: &str) -> (String, &str) {
    let (word, rest) = line.split_at(line.find([' ', '\t', '%']).unwrap_or(line.len()));
    (word.to_ascii_lowercase(), rest)
}

/// Its name, and the value that it has where a sparse row leaves it out.
fn attribute(mut rest: &str) -> Result<(String, String), &'static str> {
    const UNCLOSED: &str = "has a quote that is never closed";
    let name = value(&mut rest, &[' ', '\t', '{']).ok_or(UNCLOSED)?;
    let zero = match (rest.strip_prefix('{'), keyword(rest).0.as_str()) {
        (Some(mut values), _) => value(&mut values, &[',', '}']).ok_or(UNCLOSED)?,
        (_, "relational") => return Err("declares a relational attribute; flatten it first"),
        (_, "string" | "date") => String::new(),
        _ => "0".into(),
    };
    Ok((name, zero))
}

fn write(line: &Line, zeros: &[String], csv: &mut Csv) -> io::Result<()> {
    let (mut rest, width) = (line.text.as_str(), zeros.len());
    if is_blank(rest) {
        csv.pass_over(rest);
        return Ok(());
    }
    let row = if skip(&mut rest, '{') { sparse(&mut rest, zeros) } else { dense(&mut rest, width) };
    let row = row.filter(|row| row.len() == width);
    skip(&mut rest, ',');
    match row {
        Some(_) if rest.starts_with('{') => {
            return Err(refusal("this ARFF file gives its rows weights; remove them"));
        }
        Some(row) if is_blank(rest) => {
            csv.row(row);
            if !line.complete {
                csv.leave_open();
            }
        }
        _ if line.complete => csv.bad(&format!("not {width} values: {}", excerpt(&line.text))),
        _ => csv.cut(),
    }
    Ok(())
}

/// Up to `width` values, between commas or else between spaces.
fn dense(rest: &mut &str, width: usize) -> Option<Vec<String>> {
    let start = *rest;
    let mut row = vec![value(rest, &[','])?];
    while row.len() < width && skip(rest, ',') {
        row.push(value(rest, &[','])?);
    }
    if row.len() < width {
        (*rest, row) = (start, Vec::new());
        while row.len() < width && !is_blank(rest) {
            row.push(value(rest, &[',', ' ', '\t'])?);
            skip(rest, ',');
        }
    }
    Some(row)
}

/// Pairs of a column's number and its value, up to the closing brace.
fn sparse(rest: &mut &str, zeros: &[String]) -> Option<Vec<String>> {
    let (mut row, mut least) = (zeros.to_vec(), 0);
    while !skip(rest, '}') {
        let column = value(rest, &[' ', '\t'])?.parse().ok().filter(|&it: &usize| it >= least)?;
        *row.get_mut(column)? = value(rest, &[',', '}'])?;
        least = column + 1;
        skip(rest, ',');
    }
    Some(row)
}

/// Takes a quoted value, or a bare one up to one of the `stops` or a comment. A bare `?` is empty.
fn value(rest: &mut &str, stops: &[char]) -> Option<String> {
    let text = rest.trim_start();
    let Some(quote) = text.chars().next().filter(|c| matches!(c, '\'' | '"')) else {
        let end = text.find(|c| c == '%' || stops.contains(&c)).unwrap_or(text.len());
        *rest = text[end..].trim_start();
        return Some(Some(text[..end].trim_end()).filter(|it| *it != "?").unwrap_or("").into());
    };
    let (mut chars, mut value) = (text[1..].chars(), String::new());
    loop {
        value.push(match chars.next()? {
            c if c == quote => break,
            '\\' => chars.next().map(|c| if matches!(c, 'n' | 'r' | 't') { ' ' } else { c })?,
            c => c,
        });
    }
    *rest = chars.as_str().trim_start();
    Some(value)
}

fn skip(rest: &mut &str, mark: char) -> bool {
    rest.strip_prefix(mark).map(|after| *rest = after.trim_start()).is_some()
}

fn is_blank(text: &str) -> bool {
    text.trim_start().chars().next().is_none_or(|first| first == '%')
}
