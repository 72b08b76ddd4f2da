//! The library as a whole: starting, stopping, its version and its error texts.

use std::ffi::{CStr, c_char, c_int};

use crate::abi::constants::*;
use crate::guard::guard;
use crate::{session, start};

/// Reads the `LIBPFM_*` variables and detects the host's PMUs. Further calls do nothing until `pfm_terminate`.
///
/// Fails with `PFM_ERR_INVAL` if `LIBPFM_HOST` names a file that cannot be used.
#[unsafe(no_mangle)]
pub extern "C" fn pfm_initialize() -> pfm_err_t {
    guard(|| start::initialise().map(|()| PFM_SUCCESS))
}

/// Undoes every `pfm_initialize`. Strings that the library has returned stay valid.
#[unsafe(no_mangle)]
pub extern "C" fn pfm_terminate() {
    session::end();
}

/// Returns `LIBPFM_VERSION`, at any time.
#[unsafe(no_mangle)]
pub extern "C" fn pfm_get_version() -> c_int {
    LIBPFM_VERSION
}

/// Returns a fixed text for an error code, at any time.
#[unsafe(no_mangle)]
pub extern "C" fn pfm_strerror(code: c_int) -> *const c_char {
    error_text(code).as_ptr()
}

pub(crate) fn error_text(code: pfm_err_t) -> &'static CStr {
    match code {
        PFM_SUCCESS => c"success",
        PFM_ERR_NOTSUPP => c"not supported",
        PFM_ERR_INVAL => c"invalid parameters",
        PFM_ERR_NOINIT => c"pfmlib not initialized",
        PFM_ERR_NOTFOUND => c"event not found",
        PFM_ERR_FEATCOMB => c"invalid combination of model specific features",
        PFM_ERR_UMASK => c"invalid or missing unit mask",
        PFM_ERR_NOMEM => c"out of memory",
        PFM_ERR_ATTR => c"invalid event attribute",
        PFM_ERR_ATTR_VAL => c"invalid event attribute value",
        PFM_ERR_ATTR_SET => c"attribute value already set",
        PFM_ERR_TOOMANY => c"too many parameters",
        PFM_ERR_TOOSMALL => c"parameter is too small",
        _ => c"unknown error code",
    }
}
