//! The `LIBPFM_*` variables.

use std::ffi::OsString;

/// Unlike `std::env`, this takes no lock that a `fork` could leave held.
#[cfg(unix)]
pub fn variable(name: &str) -> Option<OsString> {
    use std::ffi::{CStr, CString, OsStr};
    use std::os::unix::ffi::OsStrExt;

    use crate::c_library::secure_getenv;

    /// These make the library open files, which a set-user-ID program's caller must not be able to choose. Nor may that
    /// caller count with the program's privileges.
    const PRIVILEGED: [&str; 4] = ["LIBPFM_HOST", "LIBPFM_PROC_CPUINFO", "LIBPFM_EVENT_PATH", "LIBPFM_REGION_"];

    let get = if PRIVILEGED.iter().any(|start| name.starts_with(start)) { secure_getenv } else { libc::getenv };
    let name = CString::new(name).ok()?;
    // SAFETY: the result is null or a C string, which is copied at once.
    unsafe {
        let value = get(name.as_ptr());
        (!value.is_null()).then(|| OsStr::from_bytes(CStr::from_ptr(value).to_bytes()).to_owned())
    }
}

#[cfg(windows)]
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name)
}

/// As in libpfm4, only the first character counts.
pub fn is_switched_on(name: &str) -> bool {
    variable(name).is_some_and(|value| matches!(value.as_encoded_bytes(), [b'1'..=b'9', ..]))
}
