//! Why the last call failed.

use std::ffi::c_char;

use crate::abi::constants::PFM_SUCCESS;
use crate::guard::guard;
use crate::last_error;

/// Returns a sentence on the calling thread's most recent failure: which part of the string is at fault, what was
/// expected, and the nearest names. It works at any time and is never NULL. The wording may change.
///
/// Calls that succeed leave it alone. The text is valid until this thread's next call to the library.
#[unsafe(no_mangle)]
pub extern "C" fn pfm_get_last_error() -> *const c_char {
    let mut sentence = None;
    guard(|| {
        sentence = last_error::sentence();
        Ok(PFM_SUCCESS)
    });
    sentence.unwrap_or(c"no failure is recorded".as_ptr())
}
