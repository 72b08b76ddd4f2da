//! Structures that carry their own size, so that they can grow.

use std::ptr::NonNull;

use crate::argument;
use crate::failure::{Failure, Outcome};

/// A `#[repr(C)]` structure with a `size_t size` field.
pub trait Versioned: Sized {
    const SIZE_OFFSET: usize;
    /// Bytes past the end that a caller's `size` may claim without their existing.
    const SLACK: usize = 0;
}

macro_rules! versioned {
    ($type:ty $(, slack = $slack:expr)?) => {
        impl $crate::sized::Versioned for $type {
            const SIZE_OFFSET: usize = std::mem::offset_of!($type, size);
            $(const SLACK: usize = $slack;)?
        }
    };
}
pub(crate) use versioned;

/// Accepts a structure whose size is 0, ours, or larger with only zeros in what we do not know.
///
/// The result is a pointer, since callers leave most fields uninitialised.
///
/// # Safety
/// `pointer` is null, or points to a `T` and to as many bytes as its `size` says.
#[inline]
pub unsafe fn checked<T: Versioned>(pointer: *mut T) -> Outcome<NonNull<T>> {
    let structure = argument::required(pointer)?;
    let bytes = structure.cast::<u8>();
    // SAFETY: `size` is inside the structure.
    let size = unsafe { bytes.add(T::SIZE_OFFSET).cast::<usize>().read() };
    // SAFETY: the caller has `size` bytes.
    let tail_is_zero = || (size_of::<T>() + T::SLACK..size).all(|at| unsafe { bytes.add(at).read() } == 0);
    if size == 0 || size == size_of::<T>() || (size_of::<T>()..isize::MAX as usize).contains(&size) && tail_is_zero() {
        Ok(structure)
    } else {
        Err(Failure::invalid(
            "the structure's size must be 0 or at least its ABI0 size, with zeros in any further bytes",
        ))
    }
}
