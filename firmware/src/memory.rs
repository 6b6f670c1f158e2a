//! How a board's memory is divided while an image runs.

use askless_core::{
    ConfigError,
    wire::{Abilities, Image, Refusal},
};

/// An image and the buffers that it needs, apart from the pipeline's memory.
pub(crate) struct MemoryMap<'m> {
    pub(crate) image: Image<'m>,
    pub(crate) image_bytes: &'m [u8],
    pub(crate) values: &'m mut [f32],
    pub(crate) spare: &'m mut [u8],
}

impl<'m> MemoryMap<'m> {
    /// Splits `memory`, which starts with an image of `length` bytes. Gives the pipeline's share too.
    #[inline(never)]
    pub(crate) fn split(
        memory: &'m mut [u64],
        length: usize,
        board: &Abilities,
    ) -> Result<(Self, &'m mut [u64]), Refusal<'static>> {
        let available = size_of_val(memory);
        let short = Refusal::from(ConfigError::Memory { needed: length, available });
        let words = |bytes: usize| bytes.div_ceil(size_of::<u64>());

        let (head, rest) = memory.split_at_mut_checked(words(length)).ok_or(short)?;
        let image_bytes = bytemuck::must_cast_slice(head).get(..length).unwrap_or_default();
        let image = Image::parse(image_bytes)?;
        // After this check, all that follows fits.
        image.check(length, board)?;
        let (values, rest) = rest
            .split_at_mut_checked(words(image.widest_sample() * size_of::<f32>()))
            .ok_or(short)?;
        let (pool, spare) = rest.split_at_mut_checked(image.profile.words()).ok_or(short)?;
        let values = bytemuck::must_cast_slice_mut(values);
        Ok((Self { image, image_bytes, values, spare: bytemuck::must_cast_slice_mut(spare) }, pool))
    }
}
