//! The stored forms of the settings that came after the first release.

use super::{
    Budget, Protection, Protections,
    tagged::{LONGEST_VALUE, Value},
};
use crate::{Epsilon, Label};

/// Writes `words` in little-endian order, and returns their length in bytes.
fn put(words: impl IntoIterator<Item = u32>, buffer: &mut [u8; LONGEST_VALUE]) -> usize {
    let places = buffer.as_chunks_mut().0.iter_mut();
    places.zip(words).map(|(place, word)| *place = word.to_le_bytes()).count() * size_of::<u32>()
}

fn take<const N: usize>(bytes: &[u8]) -> Option<[u32; N]> {
    let (words, []) = bytes.as_chunks() else { return None };
    Some(<[_; N]>::try_from(words).ok()?.map(u32::from_le_bytes))
}

impl Value for bool {
    fn encode(&self, buffer: &mut [u8; LONGEST_VALUE]) -> usize {
        buffer[0] = 1;
        (*self).into()
    }

    fn decode(&mut self, bytes: &[u8]) -> Option<()> {
        (bytes == [1]).then(|| *self = true)
    }
}

impl Value for u32 {
    fn encode(&self, buffer: &mut [u8; LONGEST_VALUE]) -> usize {
        put((*self != 0).then_some(*self), buffer)
    }

    fn decode(&mut self, bytes: &[u8]) -> Option<()> {
        take(bytes).filter(|&[value]| value != 0).map(|[value]| *self = value)
    }
}

impl Value for Option<Budget> {
    fn encode(&self, buffer: &mut [u8; LONGEST_VALUE]) -> usize {
        self.map_or(0, |budget| put(<[u32; 2]>::from(budget), buffer))
    }

    fn decode(&mut self, bytes: &[u8]) -> Option<()> {
        *self = Some(take(bytes)?.try_into().ok()?);
        Some(())
    }
}

impl Value for Protections {
    fn encode(&self, buffer: &mut [u8; LONGEST_VALUE]) -> usize {
        let words = |it: &Protection| [it.class.get().into(), it.epsilon.ppb(), it.horizon];
        put(self.as_slice().iter().flat_map(words), buffer)
    }

    fn decode(&mut self, bytes: &[u8]) -> Option<()> {
        *self = bytes.chunks(size_of::<[u32; 3]>()).try_fold(Self::NONE, |earlier, bytes| {
            let [class, epsilon, horizon] = take(bytes)?;
            let class = Label::new(class.try_into().ok()?);
            earlier
                .with(Protection { class, epsilon: Epsilon::from_ppb(epsilon).ok()?, horizon })
                .ok()
        })?;
        Some(())
    }
}

/// For serde. A format that stores fields by position, such as postcard, keeps the first release's
/// bytes, so only a human-readable one can hold a later setting.
#[cfg(feature = "serde")]
pub(super) mod later {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::Error};

    pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
        *value == T::default()
    }

    pub(crate) fn serialize<S: Serializer>(
        value: &impl Serialize,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() {
            value.serialize(to)
        } else {
            Err(S::Error::custom("this setting needs a human-readable format, or a wire::Image"))
        }
    }

    pub(crate) fn deserialize<'de, T: Default + Deserialize<'de>, D: Deserializer<'de>>(
        from: D,
    ) -> Result<T, D::Error> {
        if from.is_human_readable() { T::deserialize(from) } else { Ok(T::default()) }
    }
}
