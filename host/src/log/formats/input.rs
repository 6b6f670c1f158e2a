//! Text by the byte or by the line, read no further than is asked for.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use super::refusal;
use crate::log::{MAX_LINE_BYTES, decode_line};

pub(super) struct Input<R> {
    bytes: R,
    /// How many line endings have gone by.
    pub(super) endings: u64,
    after_return: bool,
}

pub(super) struct Line {
    /// Without white space at its ends.
    pub(super) text: String,
    /// False if the input ended before the line did.
    pub(super) complete: bool,
}

impl<R: Read> Input<BufReader<R>> {
    pub(super) fn buffered(bytes: R) -> Self {
        Self::new(BufReader::new(bytes))
    }
}

impl<R: BufRead> Input<R> {
    pub(super) fn new(bytes: R) -> Self {
        Self { bytes, endings: 0, after_return: false }
    }

    pub(super) fn peek(&mut self) -> io::Result<Option<u8>> {
        loop {
            match self.bytes.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => return result.map(|bytes| bytes.first().copied()),
            }
        }
    }

    /// Takes the next byte if it is `wanted`.
    pub(super) fn take_if(&mut self, wanted: impl FnOnce(u8) -> bool) -> io::Result<Option<u8>> {
        let Some(byte) = self.peek()?.filter(|&byte| wanted(byte)) else { return Ok(None) };
        self.bytes.consume(1);
        self.endings += u64::from(byte == b'\r' || byte == b'\n' && !self.after_return);
        self.after_return = byte == b'\r';
        Ok(Some(byte))
    }

    /// The rest of the line, which LF, CR LF or CR ends.
    pub(super) fn line(&mut self) -> io::Result<Option<Line>> {
        if self.after_return {
            self.take_if(|byte| byte == b'\n')?;
        }
        let (mut bytes, mut complete) = (Vec::new(), false);
        while !complete && self.peek()?.is_some() {
            let waiting = self.bytes.fill_buf()?;
            let length = memchr::memchr2(b'\n', b'\r', waiting).unwrap_or(waiting.len());
            complete = length < waiting.len();
            bytes.extend(&waiting[..length]);
            self.bytes.consume(length);
            if bytes.len() > MAX_LINE_BYTES {
                let limit = format!("a line is longer than the limit of {MAX_LINE_BYTES} bytes");
                return Err(refusal(limit));
            }
        }
        self.after_return = false;
        self.take_if(|_| complete)?;
        let text = decode_line(&bytes).trim().to_owned();
        Ok((complete || !text.is_empty()).then_some(Line { text, complete }))
    }
}
