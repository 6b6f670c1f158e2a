//! Settings that came after the first release. Each is stored as a record, and only while it is not
//! at its default: a tag, a length and a value. `docs/wire.md` says how to add one.

use crate::{ConfigError, snapshot::CRC};

/// The most bytes in a value.
pub const LONGEST_VALUE: usize = 64;

pub(crate) const UNSOUND: ConfigError = ConfigError::Invalid("the profile is cut short or unsound");

/// The value of a tagged setting. Once released, its bytes never change their meaning.
pub trait Value {
    /// Writes it at the start of `buffer` and returns its length, which is 0 for the default.
    fn encode(&self, buffer: &mut [u8; LONGEST_VALUE]) -> usize;

    /// Becomes what `bytes` encode, if they are valid.
    fn decode(&mut self, bytes: &[u8]) -> Option<()>;
}

/// Something that has tagged settings. Their one list serves to write, read, digest and name them.
pub trait Tagged: Copy {
    /// Lends each setting, with its tag, which is below 64 and never used again, and its name.
    fn tagged(&mut self, visit: &mut impl FnMut(u8, &'static str, &mut dyn Value));

    /// Shows the tag, the name and the value of each setting that is not at its default.
    fn in_use(mut self, mut visit: impl FnMut(u8, &'static str, &[u8])) {
        self.tagged(&mut |tag, name, value| {
            let mut buffer = [0; LONGEST_VALUE];
            let length = value.encode(&mut buffer);
            if let Some(bytes @ [_, ..]) = buffer.get(..length) {
                visit(tag, name, bytes);
            }
        });
    }

    /// Hands `emit` the records, a few bytes at a time.
    fn write_records(self, mut emit: impl FnMut(&[u8])) {
        self.in_use(|tag, _, value| {
            emit(&[tag, value.len() as u8]);
            emit(value);
        });
    }

    /// Sets what `records` hold. An unknown tag is refused: to ignore it could break a promise.
    fn read_records(&mut self, mut records: &[u8]) -> Result<(), ConfigError> {
        while !records.is_empty() {
            let (&[tag, length], rest) = records.split_first_chunk().ok_or(UNSOUND)?;
            let split = rest.split_at_checked(length.into()).filter(|_| length > 0);
            let (bytes, rest) = split.ok_or(UNSOUND)?;
            let mut outcome = Err(ConfigError::UnknownSetting(tag));
            self.tagged(&mut |known, _, value| {
                if known == tag {
                    outcome = value.decode(bytes).ok_or(UNSOUND);
                }
            });
            outcome?;
            records = rest;
        }
        Ok(())
    }

    /// `fingerprint`, changed by each setting that is not at its default.
    fn extend_fingerprint(self, mut fingerprint: u32) -> u32 {
        self.write_records(|bytes| {
            let mut digest = CRC.digest();
            digest.update(&fingerprint.to_le_bytes());
            digest.update(bytes);
            fingerprint = digest.finalize();
        });
        fingerprint
    }
}
