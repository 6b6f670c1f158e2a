//! WAV files of whole or floating-point samples.
//!
//! `hound` reads the format and the samples. The chunks are walked here, since it trusts lengths
//! that a recorder which streams or loses power never fills in, and misses the byte that pads a chunk.

use std::io::{self, BufReader, Cursor, Read};

use hound::{Sample, SampleFormat, WavReader, WavSpec};

use super::{
    csv::{Csv, timestamp},
    refusal,
};
use crate::log::{MAX_COLUMNS, spool::Bytes};

const EXTENSIBLE: [u8; 2] = [0xfe, 0xff];
/// What programs add after the samples, at times without counting it in the file's length.
const TRAILERS: [&[u8]; 4] = [b"LIST", b"id3 ", b"ID3", b"TAG"];

pub(super) fn open(bytes: Bytes) -> io::Result<Bytes> {
    let mut bytes = BufReader::new(bytes);
    let (mut left_in_file, mut format) = (chunk(&mut bytes)?.1, None);
    bytes.read_exact(&mut [0; b"WAVE".len()])?;
    let is_finished = is_real(left_in_file);
    let length = loop {
        let (name, length) = chunk(&mut bytes)?;
        let padded = length.next_multiple_of(2);
        left_in_file = left_in_file.saturating_sub(8 + padded);
        if &name == b"data" {
            break length;
        }
        let mut body = bytes.by_ref().take(padded);
        if &name == b"fmt " {
            format = Some(Format::of(take(&mut body, 40)?)?);
        }
        io::copy(&mut body, &mut io::sink())?;
    };
    let format =
        format.ok_or_else(|| refusal("this WAV file does not say what its samples are"))?;
    let channels = format.spec.channels;
    let name = |number| if channels == 1 { "audio".into() } else { format!("audio{number}") };
    let csv = Csv::headed(["timestamp_ms".into()].into_iter().chain((1..=channels).map(name)));
    let mut frames = Frames {
        bytes: Box::new(bytes),
        format,
        rows: 0,
        left: is_real(length).then_some(length),
        padding: length % 2,
        // The file's length also counts the word WAVE.
        has_trailer: is_finished && length > 0 && left_in_file > 4,
    };
    Ok(csv.followed_by(move |csv| frames.write_row(csv)))
}

/// A program that writes to a pipe puts a length near 2 or 4 GiB for one that it does not know.
fn is_real(length: u64) -> bool {
    !matches!(length, 0x7fff_0000..=0x8000_ffff | 0xffff_0000..)
}

/// So many bytes, or as many as there are.
fn take(bytes: &mut impl Read, most: u64) -> io::Result<Vec<u8>> {
    let mut taken = Vec::new();
    bytes.take(most).read_to_end(&mut taken).map(|_| taken)
}

/// A chunk's name and length.
fn chunk(bytes: &mut impl Read) -> io::Result<([u8; 4], u64)> {
    match *take(bytes, 8)?.as_chunks().0 {
        [name, length] => Ok((name, u32::from_le_bytes(length).into())),
        _ => Err(refusal("this WAV file ends before its samples")),
    }
}

struct Format {
    spec: WavSpec,
    sample_bytes: u16,
    /// Those that are read. Fewer valid ones stand at their top.
    sample_bits: u16,
}

impl Format {
    fn of(mut body: Vec<u8>) -> io::Result<Self> {
        let damaged = || refusal("the header of this WAV file is damaged");
        let length = if body.starts_with(&EXTENSIBLE) { 40_u32 } else { 16 };
        let body = body.get_mut(..length as usize).ok_or_else(damaged)?;
        let field = |at: usize| u16::from_le_bytes([body[at], body[at + 1]]);
        let (channels, frame_bytes) = (field(2), field(12));
        let sample_bits = field(14).min(32).next_multiple_of(8);
        let sample_bytes = frame_bytes.checked_div(channels).ok_or_else(damaged)?;
        // `hound` would refuse 12 or 64 bits, and a wrong number of bytes a second.
        let rate = u32::from(field(4)) | u32::from(field(6)) << 16;
        body[8..12].copy_from_slice(&rate.wrapping_mul(frame_bytes.into()).to_le_bytes());
        body[14..16].copy_from_slice(&sample_bits.to_le_bytes());
        let header = [b"RIFF\0\0\0\0WAVEfmt ", &length.to_le_bytes()[..], body, b"data\0\0\0\0"];
        match WavReader::new(&header.concat()[..]).map(|reader| reader.spec()) {
            Err(hound::Error::Unsupported) => {
                Err(refusal("this WAV file is compressed; save it with PCM or float samples"))
            }
            _ if usize::from(channels) >= MAX_COLUMNS => {
                Err(refusal(format!("{channels} channels pass the limit of {MAX_COLUMNS} columns")))
            }
            Ok(spec) if rate > 0 && sample_bytes * channels == frame_bytes => {
                Ok(Self { spec, sample_bytes, sample_bits })
            }
            _ => Err(damaged()),
        }
    }

    fn sample(&self, mut bytes: &[u8]) -> io::Result<String> {
        let Self { spec: WavSpec { sample_format: kind, .. }, sample_bytes, sample_bits } = *self;
        let text = match (kind, bytes.try_into()) {
            (SampleFormat::Float, Ok(double)) => Ok(format!("{:?}", f64::from_le_bytes(double))),
            (SampleFormat::Float, _) => {
                f32::read(&mut bytes, kind, sample_bytes, sample_bits).map(|it| format!("{it:?}"))
            }
            _ => i32::read(&mut bytes, kind, sample_bytes, sample_bits).map(|it| it.to_string()),
        };
        text.map_err(|_| {
            refusal(format!(
                "WAV samples of {sample_bytes} bytes cannot be read; save them as float"
            ))
        })
    }
}

struct Frames {
    bytes: Bytes,
    format: Format,
    rows: u64,
    /// The bytes of samples that the header still promises, if it is believed.
    left: Option<u64>,
    padding: u64,
    /// Whether the header says that more chunks follow them.
    has_trailer: bool,
}

impl Frames {
    fn write_row(&mut self, csv: &mut Csv) -> io::Result<bool> {
        if self.left == Some(0) && !self.has_uncounted_samples()? {
            return Ok(false);
        }
        let Format { spec, sample_bytes, .. } = self.format;
        let size = u64::from(sample_bytes * spec.channels);
        let frame = take(&mut self.bytes, self.left.map_or(size, |left| left.min(size)))?;
        if (frame.len() as u64) < size {
            if self.left.is_some() || !frame.is_empty() {
                csv.cut();
            }
            return Ok(false);
        }
        let time = timestamp(self.rows, 1000.0 / f64::from(spec.sample_rate));
        let samples = frame.chunks(sample_bytes.into()).map(|bytes| self.format.sample(bytes));
        csv.row([Ok(time)].into_iter().chain(samples).collect::<io::Result<Vec<_>>>()?);
        (self.rows, self.left) = (self.rows + 1, self.left.map(|left| left - size));
        Ok(true)
    }

    /// Whether the recorder went on after it last wrote the header. Then the file is read to its end.
    fn has_uncounted_samples(&mut self) -> io::Result<bool> {
        let next = take(&mut self.bytes, self.padding + 4)?;
        let name = next.get(self.padding as usize..).unwrap_or_default();
        if name == b"RIFF" {
            return Err(refusal("another WAV file follows the first; give each its own file"));
        } else if name.is_empty()
            || self.has_trailer
            || TRAILERS.iter().any(|it| name.starts_with(it))
        {
            return Ok(false);
        }
        let rest = std::mem::replace(&mut self.bytes, Box::new(io::empty()));
        (self.bytes, self.left) = (Box::new(Cursor::new(next).chain(rest)), None);
        Ok(true)
    }
}
