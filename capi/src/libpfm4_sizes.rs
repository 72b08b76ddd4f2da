//! libpfm4's rule for the `size` field of its five structures, which programs rely on.
//!
//! These structures never grow. Our own follow the simpler rule of `sized_output`.

use std::mem::offset_of;
use std::ptr::NonNull;

use crate::abi::types::{pfm_event_attr_info_t, pfm_event_info_t, pfm_pmu_encode_arg_t, pfm_pmu_info_t};
use crate::argument;
use crate::failure::{Failure, Outcome};

/// One of libpfm4's `#[repr(C)]` structures with a `size_t size` field.
pub trait Libpfm4Struct: Sized {
    const SIZE_OFFSET: usize;
    /// Bytes past the end that a caller's `size` may claim without their existing.
    const SLACK: usize = 0;
}

impl Libpfm4Struct for pfm_pmu_info_t {
    const SIZE_OFFSET: usize = offset_of!(Self, size);
}

impl Libpfm4Struct for pfm_event_info_t {
    const SIZE_OFFSET: usize = offset_of!(Self, size);
}

impl Libpfm4Struct for pfm_event_attr_info_t {
    const SIZE_OFFSET: usize = offset_of!(Self, size);
    // libpfm4 reports a size of 72 for these 64 bytes (on LP64), and programs pass that in again.
    const SLACK: usize = align_of::<u64>();
}

impl Libpfm4Struct for pfm_pmu_encode_arg_t {
    const SIZE_OFFSET: usize = offset_of!(Self, size);
}

/// Accepts a structure whose size is 0, ours, or larger with only zeros in what we do not know.
///
/// The result is a pointer, since callers leave most fields uninitialised.
///
/// # Safety
/// `pointer` is null, or points to a `T` and to as many bytes as its `size` says.
#[inline]
pub unsafe fn checked<T: Libpfm4Struct>(pointer: *mut T) -> Outcome<NonNull<T>> {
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
