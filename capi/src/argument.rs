//! Checking the strings and integers that callers pass.

use std::ffi::{CString, c_char, c_int};
use std::ptr::NonNull;
use std::slice;

use libpfm::{Layer, Levels};

use crate::failure::{Failure, Outcome};
use crate::fields::RawOs;
use crate::limits::LONGEST_STRING;

/// An event string's bytes.
///
/// # Safety
/// As for [`string_of_at_most`].
#[inline]
pub unsafe fn string<'a>(pointer: *const c_char) -> Outcome<&'a [u8]> {
    // SAFETY: as required above.
    unsafe { string_of_at_most(LONGEST_STRING, pointer) }
}

/// The name of a umask or a metric, which has the limit of an event string.
///
/// # Safety
/// As for [`string_of_at_most`].
pub unsafe fn name<'a>(pointer: *const c_char) -> Outcome<&'a [u8]> {
    // SAFETY: as required above.
    let name = Some(unsafe { string(pointer) }?).filter(|name| name.len() <= LONGEST_STRING);
    name.ok_or_else(|| Failure::invalid("a name may have at most 4096 bytes"))
}

/// Of a string that is longer than `limit`, this reads just enough for the core to refuse it.
///
/// # Safety
/// `pointer` is null, or a C string that outlives `'a`.
#[inline]
pub unsafe fn string_of_at_most<'a>(limit: usize, pointer: *const c_char) -> Outcome<&'a [u8]> {
    required(pointer)?;
    // SAFETY: `strnlen` stops at the NUL.
    Ok(unsafe { slice::from_raw_parts(pointer.cast(), libc::strnlen(pointer, limit + 1)) })
}

/// A list that may be left out.
///
/// # Safety
/// `text` is null, or a C string that outlives `'a`.
pub unsafe fn optional<'a>(text: *const c_char, limit: usize, too_long: &str) -> Outcome<Option<&'a [u8]>> {
    if text.is_null() {
        return Ok(None);
    }
    // SAFETY: as required above.
    let bytes = unsafe { string_of_at_most(limit, text) }?;
    if bytes.len() > limit { Err(Failure::invalid(too_long)) } else { Ok(Some(bytes)) }
}

/// For a text that C borrows.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

#[inline]
pub fn levels(plm: c_int) -> Outcome<Levels> {
    let levels = u8::try_from(plm).ok().and_then(Levels::from_bits);
    levels.ok_or_else(|| Failure::invalid("the privilege mask may hold only PFM_PLM0 to PFM_PLM3 and PFM_PLMH"))
}

/// libpfm4's functions differ in the `code` that they give for an unknown layer.
#[inline]
pub fn layer(os: RawOs, code: c_int) -> Outcome<Layer> {
    // In the order of `pfm_os_t`.
    let layer = [Layer::Raw, Layer::PerfEvent, Layer::PerfEventExt].get(os as usize).copied();
    layer.ok_or_else(|| Failure::new(code, "the layer must be PFM_OS_NONE, PFM_OS_PERF_EVENT or PFM_OS_PERF_EVENT_EXT"))
}

#[inline]
pub fn required<T>(pointer: *const T) -> Outcome<NonNull<T>> {
    NonNull::new(pointer.cast_mut()).ok_or_else(|| Failure::invalid("a required pointer is NULL"))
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
