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
pub(crate) struct Arena<'m> {
    free: &'m mut [u64],
    used: usize,
}

impl<'m> Arena<'m> {
    /// An arena of `needed` bytes, or the error that says how many are missing.
    pub(crate) fn new(memory: &'m mut [u64], needed: usize) -> Result<Self, ConfigError> {
        let available = size_of_val(memory);
        match memory.get_mut(..needed.div_ceil(WORD)) {
            Some(free) => Ok(Self { free, used: 0 }),
            None => Err(ConfigError::Memory { needed, available }),
        }
    }

    /// One zeroed item.
    pub(crate) fn take_one<T: Pod>(&mut self) -> Result<&'m mut T, ConfigError> {
        self.take(1)?.first_mut().ok_or(ConfigError::Invalid("a pool of one item is empty"))
    }

    /// A zeroed pool of `count` items.
    pub(crate) fn take<T: Pod>(&mut self, count: usize) -> Result<&'m mut [T], ConfigError> {
        let bytes = pool_bytes::<T>(count);
        let error = ConfigError::Memory {
            needed: self.used.saturating_add(bytes),
            available: self.used + size_of_val(self.free),
        };
        self.free.get_mut(..bytes / WORD).ok_or(error)?.fill(0);
        self.used += bytes;
        Ok(carve(&mut self.free, count))
    }
}

/// Cuts a pool of `count` items, as they are, off the front of `words`. It is empty if they do not fit.
pub(crate) fn carve<'a, T: Pod>(words: &mut &'a mut [u64], count: usize) -> &'a mut [T] {
    let words = words.split_off_mut(..pool_bytes::<T>(count) / WORD).unwrap_or_default();
    bytemuck::must_cast_slice_mut::<u64, u8>(words)
        .get_mut(..count.wrapping_mul(size_of::<T>()))
        .and_then(|bytes| bytemuck::try_cast_slice_mut(bytes).ok())
        .unwrap_or_default()
}
