//! Asks the dynamic loader which `libpfm.so.4` a program would get.

use std::fmt;

pub struct Library {
    pub path: String,
    pub is_ours: bool,
}

/// Follows `LD_PRELOAD`, `LD_LIBRARY_PATH` and the loader's cache, as a program without a run path does.
#[cfg(target_os = "linux")]
pub fn find() -> Option<Library> {
    use std::ffi::CStr;

    /// A function that libpfm4 lacks.
    const OWN_FUNCTION: &CStr = c"pfm_get_last_error";

    // SAFETY: the names end in NUL, and zeros are a valid `Dl_info`. The library is never unloaded, so the name
    // that `dladdr` points to stays valid. None of its functions is called.
    unsafe {
        let library = libc::dlopen(c"libpfm.so.4".as_ptr(), libc::RTLD_LAZY | libc::RTLD_LOCAL);
        let mut info = std::mem::zeroed::<libc::Dl_info>();
        if library.is_null() || libc::dladdr(libc::dlsym(library, c"pfm_initialize".as_ptr()), &raw mut info) == 0 {
            return None;
        }
        let is_ours = !libc::dlsym(library, OWN_FUNCTION.as_ptr()).is_null();
        Some(Library { path: CStr::from_ptr(info.dli_fname).to_string_lossy().into_owned(), is_ours })
    }
}

#[cfg(not(target_os = "linux"))]
pub fn find() -> Option<Library> {
    None
}

impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let whose = if self.is_ours { "libpfm-rs" } else { "libpfm4; LD_LIBRARY_PATH or LD_PRELOAD selects libpfm-rs" };
        write!(f, "{} ({whose})", self.path)
    }
}
