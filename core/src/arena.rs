//! Cuts the caller's memory into typed pools.

use bytemuck::Pod;

use crate::ConfigError;

/// The bytes in one word of the memory that a caller lends.
pub(crate) const WORD: usize = size_of::<u64>();

/// The bytes that a pool of `count` items takes: pools start on word boundaries.
pub(crate) const fn pool_bytes<T>(count: usize) -> usize {
    count.saturating_mul(size_of::<T>()).saturating_add(WORD - 1) / WORD * WORD
}

/// Memory not yet handed out. Sizes never depend on an address or on the width of a pointer, so
/// the same settings give the same capacities on every target.
pub(crate) struct Arena<'m>(&'m mut [u64]);

impl<'m> Arena<'m> {
    /// An arena of `needed` zeroed bytes, or the error that says how many are missing.
    pub(crate) fn new(memory: &'m mut [u64], needed: usize) -> Result<Self, ConfigError> {
        let available = size_of_val(memory);
        let free = memory.get_mut(..needed.div_ceil(WORD));
        let free = free.ok_or(ConfigError::Memory { needed, available })?;
        free.fill(0);
        Ok(Self(free))
    }

    /// One item.
    pub(crate) fn take_one<T: Pod>(&mut self) -> Result<&'m mut T, ConfigError> {
        self.take(1).first_mut().ok_or(ConfigError::Invalid("a pool is empty"))
    }

    /// A pool of `count` items, which the bytes that were `needed` must have allowed for.
    pub(crate) fn take<T: Pod>(&mut self, count: usize) -> &'m mut [T] {
        let pool = carve(&mut self.0, count);
        debug_assert_eq!(pool.len(), count);
        pool
    }
}

/// The first `words` of `memory`, or all that is left, for a constructor that checks their number.
pub(crate) fn share<'m>(memory: &mut &'m mut [u64], words: usize) -> &'m mut [u64] {
    memory.split_off_mut(..words.min(memory.len())).unwrap_or_default()
}

/// Cuts a pool of `count` items, as they are, off the front of `words`. It is empty if they do not fit.
pub(crate) fn carve<'a, T: Pod>(words: &mut &'a mut [u64], count: usize) -> &'a mut [T] {
    let bytes = carve_bytes(words, count.saturating_mul(size_of::<T>()));
    bytemuck::try_cast_slice_mut(bytes).unwrap_or_default()
}

fn carve_bytes<'a>(words: &mut &'a mut [u64], bytes: usize) -> &'a mut [u8] {
    let words = words.split_off_mut(..bytes.div_ceil(WORD)).unwrap_or_default();
    bytemuck::must_cast_slice_mut(words).get_mut(..bytes).unwrap_or_default()
}
