//! Results in structures of our own, which the caller allocates and which may gain fields at their end.
//!
//! The caller's header may be older or newer than the library. So only the bytes that both know are written, and
//! `size` then says how many those were.

use std::ptr::NonNull;

use crate::argument;
use crate::failure::{Failure, Outcome};

/// A `#[repr(C)]` structure with a `size_t size` field.
pub trait Growable: Sized {
    const SIZE_OFFSET: usize;
    /// Its size in the first release, which is the header's `PFM_*_ABI0`. It never changes.
    const ABI0: usize;
}

/// The header's `PFM_SIZE_BY_MODEL`.
pub const fn size_by_model(lp64: usize, ilp32: usize) -> usize {
    if cfg!(target_pointer_width = "32") { ilp32 } else { lp64 }
}

/// The caller's structure, which may be shorter or longer than `T`.
pub struct SizedOutput<T> {
    place: NonNull<T>,
    /// The smaller of the caller's size and ours.
    shared_size: usize,
}

impl<T: Growable> SizedOutput<T> {
    /// Reads `size` alone, since callers leave the other fields uninitialised.
    ///
    /// # Safety
    /// `pointer` is null, or points to as many writable bytes as its `size` says, and to at least `T::ABI0`.
    /// They stay so while the result exists.
    pub unsafe fn new(pointer: *mut T) -> Outcome<Self> {
        const { assert!(T::SIZE_OFFSET + size_of::<usize>() <= T::ABI0 && T::ABI0 <= size_of::<T>()) };
        let place = argument::required(pointer)?;
        // SAFETY: `size` is inside the first `T::ABI0` bytes.
        let shared_size = match unsafe { place.byte_add(T::SIZE_OFFSET).cast::<usize>().read() } {
            0 => T::ABI0,
            size if size >= T::ABI0 => size.min(size_of::<T>()),
            _ => return Err(Failure::invalid("the structure's size must be 0 or at least its ABI0 size")),
        };
        Ok(Self { place, shared_size })
    }

    /// Writes as much of `value` as the caller has room for, and that length in place of `value.size`.
    pub fn write(self, value: T) {
        // SAFETY: both structures have `shared_size` bytes, and `size` is among them.
        unsafe {
            self.place.cast::<u8>().copy_from_nonoverlapping(NonNull::from(&value).cast(), self.shared_size);
            self.place.byte_add(T::SIZE_OFFSET).cast::<usize>().write(self.shared_size);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::abi::constants::PFM_ERR_INVAL;

    const WORD: usize = size_of::<usize>();
    const GUARD: usize = 0xa5a5_a5a5;

    /// A structure as a later library might have it, with two fields more than in its first release.
    #[repr(C)]
    struct Grown {
        first: usize,
        size: usize,
        last_of_abi0: usize,
        added: [usize; 2],
    }

    impl Growable for Grown {
        const SIZE_OFFSET: usize = std::mem::offset_of!(Self, size);
        const ABI0: usize = 3 * WORD;
    }

    /// The memory of a caller who passes this `size`, after the call.
    fn result_for(size: usize) -> Result<[usize; 7], i32> {
        let mut memory = [GUARD; 7];
        memory[1] = size;
        // SAFETY: no test claims more bytes than `memory` has.
        let output = unsafe { SizedOutput::<Grown>::new(memory.as_mut_ptr().cast()) }.map_err(|failure| failure.0)?;
        output.write(Grown { first: 1, size: size_of::<Grown>(), last_of_abi0: 2, added: [3, 4] });
        Ok(memory)
    }

    #[test]
    fn a_caller_of_the_first_release_is_neither_refused_nor_overrun() {
        for size in [0, Grown::ABI0] {
            assert_eq!(result_for(size), Ok([1, 3 * WORD, 2, GUARD, GUARD, GUARD, GUARD]));
        }
    }

    #[test]
    fn a_later_caller_gets_the_fields_that_it_knows() {
        assert_eq!(result_for(4 * WORD), Ok([1, 4 * WORD, 2, 3, GUARD, GUARD, GUARD]));
        assert_eq!(result_for(5 * WORD), Ok([1, 5 * WORD, 2, 3, 4, GUARD, GUARD]));
    }

    #[test]
    fn a_caller_newer_than_the_library_learns_what_was_written_and_need_not_clear_the_rest() {
        assert_eq!(result_for(7 * WORD), Ok([1, 5 * WORD, 2, 3, 4, GUARD, GUARD]));
    }

    #[test]
    fn a_size_below_abi0_is_refused() {
        for size in [1, Grown::ABI0 - 1] {
            assert_eq!(result_for(size), Err(PFM_ERR_INVAL));
        }
    }
}
