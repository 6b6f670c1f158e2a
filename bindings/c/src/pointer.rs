//! Turns the caller's pointers into references, after every check that can be made.
//!
//! The `unsafe` functions here need only the crate's contract. The checks that need no type are kept
//! out of line, and the rest inline, which takes the least flash.

use core::{mem::MaybeUninit, ptr, slice};

use crate::status::*;

pub(crate) fn check<T>(pointer: *const T) -> Result {
    check_address(pointer.addr(), align_of::<T>())
}

#[inline(never)]
fn check_address(address: usize, alignment: usize) -> Result {
    match address {
        0 => Err(ASKLESS_ERROR_NULL),
        _ if address & (alignment - 1) != 0 => Err(ASKLESS_ERROR_ALIGNMENT),
        _ => Ok(()),
    }
}

/// Refuses a length that no array can have, such as a negative number.
#[inline(always)]
pub(crate) fn check_array<T>(start: *const T, length: usize) -> Result {
    check(start)?;
    if length <= isize::MAX as usize / size_of::<T>() { Ok(()) } else { Err(ASKLESS_ERROR_LENGTH) }
}

/// An array that must be there.
#[inline(always)]
pub(crate) unsafe fn array<'a, T>(start: *const T, length: usize) -> Result<&'a [T]> {
    check_array(start, length)?;
    // SAFETY: it is checked, and the caller vouches for the rest.
    Ok(unsafe { slice::from_raw_parts(start, length) })
}

/// A profile's array, which may be null if it is empty.
pub(crate) unsafe fn optional_array<'a, T>(start: *const T, length: u32) -> Result<&'a [T]> {
    // SAFETY: the contract is the same.
    if length == 0 { Ok(&[]) } else { unsafe { array(start, length as usize) } }
}

/// An array to fill. It is zeroed, since C's may be uninitialised and Rust's may not.
pub(crate) unsafe fn buffer<'a, T: bytemuck::Pod>(
    start: *mut T,
    length: usize,
) -> Result<&'a mut [T]> {
    check_array(start, length)?;
    // SAFETY: it is checked, the caller vouches for the rest, and zeros are a valid `T`.
    unsafe {
        start.write_bytes(0, length);
        Ok(slice::from_raw_parts_mut(start, length))
    }
}

/// The place for a result.
#[inline(always)]
pub(crate) unsafe fn place<'a, T>(pointer: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    check(pointer)?;
    // SAFETY: it is checked, and the caller vouches for the rest.
    Ok(unsafe { &mut *pointer.cast() })
}

/// A structure that a later release may lengthen. The caller says which length it knows.
///
/// # Safety
///
/// It starts with its size as a `u32`, and any bytes are a valid value. A field that is added must
/// start at the old end, and its zero must mean what its absence did.
pub(crate) unsafe trait Growable: Copy {
    /// Its size when it was first released. Write that out here before adding a field.
    const FIRST_SIZE: usize = size_of::<Self>();
}

/// The length of the caller's structure. One that is longer than ours is refused, since a setting
/// must not be ignored, and since an unset `size` must not lead beyond the structure.
unsafe fn size_of_callers<T: Growable>(pointer: *const T) -> Result<usize> {
    // SAFETY: the contract is the same.
    unsafe { checked_size(pointer.cast(), align_of::<T>(), T::FIRST_SIZE, size_of::<T>()) }
}

#[inline(never)]
unsafe fn checked_size(
    size: *const u32,
    alignment: usize,
    least: usize,
    most: usize,
) -> Result<usize> {
    check_address(size.addr(), alignment)?;
    // SAFETY: it is checked, and every version starts with its size.
    let size = unsafe { size.read() } as usize;
    if least <= size && size <= most { Ok(size) } else { Err(ASKLESS_ERROR_STRUCT_SIZE) }
}

/// The caller's structure, with zero for the fields that it lacks.
#[inline(always)]
pub(crate) unsafe fn read<T: Growable>(pointer: *const T) -> Result<T> {
    let mut value = MaybeUninit::<T>::zeroed();
    // SAFETY: both have that many bytes, and any bytes are a `T`.
    unsafe {
        let size = size_of_callers(pointer)?;
        ptr::copy_nonoverlapping(pointer.cast::<u8>(), value.as_mut_ptr().cast(), size);
        Ok(value.assume_init())
    }
}

/// A structure to fill in. It is checked before the call does anything.
pub(crate) struct Output<T> {
    pointer: *mut T,
    size: usize,
}

impl<T: Growable> Output<T> {
    #[inline(always)]
    pub(crate) unsafe fn new(pointer: *mut T) -> Result<Self> {
        // SAFETY: the contract is the same.
        Ok(Self { pointer, size: unsafe { size_of_callers(pointer)? } })
    }

    /// Writes the fields that the caller knows, but for its `size`.
    pub(crate) fn write(self, value: &T) {
        const START: usize = size_of::<u32>();
        let (from, to) = (ptr::from_ref(value).cast::<u8>(), self.pointer.cast::<u8>());
        // SAFETY: `new` has found that both have `size` bytes.
        unsafe { ptr::copy_nonoverlapping(from.add(START), to.add(START), self.size - START) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A structure as a later release might have it.
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Longer([u32; 3]);

    // SAFETY: it is all `u32`s, the first of which is the size.
    unsafe impl Growable for Longer {
        const FIRST_SIZE: usize = 8;
    }

    #[test]
    fn a_program_built_for_a_shorter_structure_keeps_working() {
        let mut old_and_its_neighbour = [8_u32, 5, 77];
        let pointer = old_and_its_neighbour.as_mut_ptr().cast::<Longer>();
        // SAFETY: it points to more than 8 bytes.
        unsafe {
            assert_eq!(read(pointer), Ok(Longer([8, 5, 0])));
            Output::new(pointer).unwrap().write(&Longer([12, 6, 7]));
        }
        assert_eq!(old_and_its_neighbour, [8, 6, 77]);
    }
}
