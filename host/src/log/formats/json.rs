//! JSON values as flat lists of cells.
//!
//! `serde_json` cannot stop inside an array and go on later. It also rounds numbers, and refuses
//! the `NaN` that Python and `printf` write. It is left only the escapes in strings.

use std::io::{self, BufRead};

use super::{input::Input, refusal};
use crate::log::{MAX_COLUMNS, MAX_LINE_BYTES, decode_line};

const MAX_DEPTH: usize = 32;

/// Each cell's name, such as `acc.x` or `acc.0`, and its text. That of `null` is empty.
pub(super) type Cells = Vec<(String, String)>;

/// Why a value could not be read.
pub(super) enum Stop {
    Io(io::Error),
    /// The input ends inside it.
    End,
    Syntax,
    /// It is too large or too deep for a row.
    TooLarge,
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Also a byte order mark, and what pads a file on a memory card.
pub(super) fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, 0xef | 0xbb | 0xbf | 0 | 0x1a)
}

impl<R: BufRead> Input<R> {
    /// The next byte that is not white space, which stays to be read.
    pub(super) fn token(&mut self) -> io::Result<Option<u8>> {
        while self.take_if(is_space)?.is_some() {}
        self.peek()
    }

    /// Takes the next token if it is this one.
    pub(super) fn accept(&mut self, token: u8) -> io::Result<bool> {
        self.token()?;
        Ok(self.take_if(|byte| byte == token)?.is_some())
    }

    pub(super) fn expect(&mut self, token: u8) -> Result<(), Stop> {
        if self.accept(token)? {
            Ok(())
        } else {
            Err(self.peek()?.map_or(Stop::End, |_| Stop::Syntax))
        }
    }

    /// Moves to the next item of an object or an array, or else past its `closing` bracket.
    pub(super) fn has_item(&mut self, closing: u8, is_first: bool) -> Result<bool, Stop> {
        if self.accept(closing)? {
            return Ok(false);
        } else if !is_first {
            self.expect(b',')?;
        }
        // A loop that prints by hand often leaves a comma after the last item.
        Ok(!self.accept(closing)?)
    }

    pub(super) fn key(&mut self) -> Result<String, Stop> {
        let key = self.string()?;
        self.expect(b':').map(|()| key)
    }

    pub(super) fn value(&mut self) -> Result<Cells, Stop> {
        let mut cells = Cells::new();
        self.flatten(&mut String::new(), 0, &mut cells, &mut 0).map(|()| cells)
    }

    /// The error for a value that stopped here.
    pub(super) fn explain(&self, stop: Stop) -> io::Error {
        let problem = match stop {
            Stop::Io(error) => return error,
            Stop::End => "ends early",
            Stop::Syntax => "is broken",
            Stop::TooLarge => "has a value that is too large or too deep for a row",
        };
        refusal(format!("the JSON {problem}, on line {} of the file", self.endings + 1))
    }

    fn flatten(
        &mut self,
        name: &mut String,
        depth: usize,
        cells: &mut Cells,
        bytes: &mut usize,
    ) -> Result<(), Stop> {
        if depth > MAX_DEPTH || cells.len() >= MAX_COLUMNS || *bytes + name.len() > MAX_LINE_BYTES {
            return Err(Stop::TooLarge);
        }
        let closing = match self.token()?.ok_or(Stop::End)? {
            b'{' => b'}',
            b'[' => b']',
            first => {
                let text = if first == b'"' { self.string()? } else { self.word()? };
                *bytes += name.len() + text.len();
                cells.push((name.clone(), text));
                return Ok(());
            }
        };
        self.take_if(|_| true)?;
        let (length, mut index) = (name.len(), 0_u64);
        while self.has_item(closing, index == 0)? {
            let key = if closing == b'}' { self.key()? } else { index.to_string() };
            name.extend([if depth == 0 { "" } else { "." }, &key]);
            self.flatten(name, depth + 1, cells, bytes)?;
            name.truncate(length);
            index += 1;
        }
        Ok(())
    }

    fn string(&mut self) -> Result<String, Stop> {
        self.expect(b'"')?;
        let (mut bytes, mut is_escaped) = (Vec::new(), false);
        loop {
            match self.take_if(|_| true)?.ok_or(Stop::End)? {
                b'"' if !is_escaped => break,
                b'\n' | b'\r' => return Err(Stop::Syntax),
                _ if bytes.len() > MAX_LINE_BYTES => return Err(Stop::TooLarge),
                byte => {
                    is_escaped = !is_escaped && byte == b'\\';
                    bytes.push(byte);
                }
            }
        }
        let text = decode_line(&bytes);
        match text.contains('\\') {
            true => serde_json::from_str(&format!("\"{text}\"")).or(Err(Stop::Syntax)),
            false => Ok(text.into_owned()),
        }
    }

    /// A number as it is written, `true`, `false` or `null`.
    fn word(&mut self) -> Result<String, Stop> {
        let mut word = String::new();
        let belongs = |byte: u8| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte);
        while let Some(byte) = self.take_if(belongs)? {
            word.push(byte.into());
            if word.len() > MAX_LINE_BYTES {
                return Err(Stop::TooLarge);
            }
        }
        // A number at the very end may have lost digits.
        self.peek()?.ok_or(Stop::End)?;
        match word.as_str() {
            "null" => Ok(String::new()),
            "true" | "false" => Ok(word),
            number if number.parse::<f64>().is_ok() => Ok(word),
            _ => Err(Stop::Syntax),
        }
    }
}
