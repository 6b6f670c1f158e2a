//! The bytes in which counts are saved, and travel between devices.
//! `docs/kernels.md` has the layout.

use bytemuck::{bytes_of, bytes_of_mut, must_cast_slice, must_cast_slice_mut};

use super::{CounterSettings, Counters, MergeError, Sums, Tasks, average::WHOLE};
use crate::{
    kernel::Kernels,
    snapshot::{CRC, Persist},
};

const MAGIC: [u8; 4] = *b"ALPC";
/// The version that is written. Every earlier one must still merge.
const VERSION: u8 = 1;
/// Magic, version, kernels, scales, a zero, identity, tasks, least pairs and points.
const HEADER: usize = 28;

/// A checksum of all that gives counts their meaning. A later setting enters it only when in use.
pub(super) fn identity(settings: &CounterSettings, kernels: Kernels<'_>, scaling: u32) -> u32 {
    let mut digest = CRC.digest();
    digest.update(&scaling.to_le_bytes());
    digest.update(&settings.points.to_le_bytes());
    digest.update(&settings.gap.to_le_bytes());
    digest.update(&[settings.scales, settings.sampling as u8]);
    digest.update(kernels.as_bytes());
    digest.finalize()
}

/// Takes the next `N` bytes.
fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], MergeError> {
    let (first, rest) = bytes.split_first_chunk().ok_or(MergeError::Damaged)?;
    *bytes = rest;
    Ok(*first)
}

impl Counters<'_> {
    /// The length of the encoded counts.
    pub fn encoded_len(&self) -> usize {
        HEADER + self.bins.len() * size_of::<Sums>() + size_of::<u32>()
    }

    /// Copies the encoded counts of all tasks, from `offset` on, into `out`, and gives the number
    /// of bytes copied. They hold no point. Record nothing between the reads of one encoding.
    pub fn encode_at(&self, offset: usize, out: &mut [u8]) -> usize {
        let (mut position, mut digest) = (0usize, CRC.digest());
        let mut copy = |bytes: &[u8]| {
            for &byte in bytes {
                if let Some(slot) = position.checked_sub(offset).and_then(|at| out.get_mut(at)) {
                    *slot = byte;
                }
                position += 1;
            }
        };
        let mut emit = |bytes: &[u8]| {
            digest.update(bytes);
            copy(bytes);
        };
        let tasks = self.all_tasks();
        emit(&MAGIC);
        emit(&[VERSION, self.kernels.len() as u8, self.settings.scales, 0]);
        for word in [self.identity, tasks.count, tasks.least_pairs] {
            emit(&word.to_le_bytes());
        }
        emit(&tasks.points.to_le_bytes());
        for (_, sums) in (0..self.kernels.len()).flat_map(|kernel| self.all_sums(kernel)) {
            emit(&sums.close.to_le_bytes());
            emit(&sums.different.to_le_bytes());
        }
        copy(&digest.finalize().to_le_bytes());
        position.saturating_sub(offset).min(out.len())
    }

    /// As [`merge`](Self::merge), from what [`encode_at`](Self::encode_at) gave.
    pub fn merge_encoded(&mut self, bytes: &[u8]) -> Result<(), MergeError> {
        let (body, checksum) = bytes.split_last_chunk().ok_or(MergeError::Damaged)?;
        let mut rest = body;
        if take(&mut rest)? != MAGIC || CRC.checksum(body) != u32::from_le_bytes(*checksum) {
            return Err(MergeError::Damaged);
        }
        let [version, ..] = take::<4>(&mut rest)?;
        if version != VERSION {
            return Err(MergeError::Version(version));
        }
        if u32::from_le_bytes(take(&mut rest)?) != self.identity {
            return Err(MergeError::OtherProfile);
        }
        let tasks = Tasks {
            count: u32::from_le_bytes(take(&mut rest)?),
            least_pairs: u32::from_le_bytes(take(&mut rest)?),
            points: u64::from_le_bytes(take(&mut rest)?),
        };
        let sums = || {
            let mut rest = rest;
            core::iter::from_fn(move || {
                let close = u64::from_le_bytes(take(&mut rest).ok()?);
                Some(Sums { close, different: u64::from_le_bytes(take(&mut rest).ok()?) })
            })
        };
        let most = u64::from(tasks.count) * WHOLE;
        let sound = sums().all(|sums| sums.different <= sums.close && sums.close <= most);
        if bytes.len() != self.encoded_len() || !sound {
            return Err(MergeError::Damaged);
        }
        self.add(tasks, sums())
    }
}

impl Persist for Counters<'_> {
    fn fingerprint(&self) -> u32 {
        self.identity ^ u32::from(self.settings.across_tasks)
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.state));
        visit(must_cast_slice(self.bins));
        visit(must_cast_slice(self.sums));
        visit(self.store.records);
        visit(must_cast_slice(self.store.times));
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.state));
        visit(must_cast_slice_mut(self.bins));
        visit(must_cast_slice_mut(self.sums));
        visit(self.store.records);
        visit(must_cast_slice_mut(self.store.times));
    }
}
