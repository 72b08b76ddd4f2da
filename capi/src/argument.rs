//! Checking the strings and integers that callers pass.

use std::ffi::{c_char, c_int};
use std::slice;

use libpfm::{Layer, Levels};

use crate::classic::pfm_os_t;
use crate::failure::{Failure, Outcome};
use crate::fields::RawOs;

pub const LONGEST_STRING: usize = 4096;

/// A string's bytes. Of one that is too long, it reads just enough for the core to refuse it.
///
/// # Safety
/// `pointer` is null, or a C string that outlives `'a`.
#[inline]
pub unsafe fn string<'a>(pointer: *const c_char) -> Outcome<&'a [u8]> {
    if pointer.is_null() {
        return Err(Failure::null());
    }
    // SAFETY: `strnlen` stops at the NUL.
    Ok(unsafe { slice::from_raw_parts(pointer.cast(), libc::strnlen(pointer, LONGEST_STRING + 1)) })
}

#[inline]
pub fn levels(plm: c_int) -> Outcome<Levels> {
    let levels = u8::try_from(plm).ok().and_then(Levels::from_bits);
    levels.ok_or_else(|| Failure::invalid("the privilege mask may hold only PFM_PLM0 to PFM_PLM3 and PFM_PLMH"))
}

/// libpfm4's functions differ in the `code` that they give for an unknown layer.
#[inline]
pub fn layer(os: RawOs, code: c_int) -> Outcome<Layer> {
    match os {
        _ if os == pfm_os_t::PFM_OS_NONE as RawOs => Ok(Layer::Raw),
        _ if os == pfm_os_t::PFM_OS_PERF_EVENT as RawOs => Ok(Layer::PerfEvent),
        _ if os == pfm_os_t::PFM_OS_PERF_EVENT_EXT as RawOs => Ok(Layer::PerfEventExt),
        _ => Err(Failure::new(code, "the layer must be PFM_OS_NONE, PFM_OS_PERF_EVENT or PFM_OS_PERF_EVENT_EXT")),
    }
}

/// Stores a result that the caller may not have asked for.
///
/// # Safety
/// `place` is null or writable.
#[inline]
pub unsafe fn store_if_wanted<T>(place: *mut T, value: T) {
    if !place.is_null() {
        // SAFETY: as required above.
        unsafe { place.write(value) };
    }
}
