//! What the `libc` crate lacks of each system's C library, under Linux's names.

pub use own::*;

#[cfg(target_os = "linux")]
mod own {
    use std::ffi::{c_char, c_int, c_void};

    pub const PTHREAD_CANCEL_DISABLE: c_int = 1;

    unsafe extern "C" {
        pub fn pthread_setcancelstate(state: c_int, old_state: *mut c_int) -> c_int;
        pub fn secure_getenv(name: *const c_char) -> *mut c_char;
        pub fn __cxa_atexit(handler: extern "C" fn(*mut c_void), argument: *mut c_void, owner: *const u8) -> c_int;
        /// Its address stands for the program or library that this code is linked into.
        pub static __dso_handle: u8;
        static mut stdout: *mut libc::FILE;
        static mut stderr: *mut libc::FILE;
    }

    // The unwinder is linked in: libgcc_s would be a dependency that libpfm4 lacks, and takes longer to load than we do.
    #[cfg(target_env = "gnu")]
    #[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
    unsafe extern "C" {}

    pub fn standard_stream(is_output: bool) -> *mut libc::FILE {
        // SAFETY: the standard streams always exist.
        unsafe { if is_output { stdout } else { stderr } }
    }
}

#[cfg(target_os = "macos")]
mod own {
    use std::ffi::{c_char, c_int};

    pub const PTHREAD_CANCEL_DISABLE: c_int = 0;

    unsafe extern "C" {
        pub fn pthread_setcancelstate(state: c_int, old_state: *mut c_int) -> c_int;
        safe fn issetugid() -> c_int;
        static mut __stdoutp: *mut libc::FILE;
        static mut __stderrp: *mut libc::FILE;
    }

    pub unsafe extern "C" fn secure_getenv(name: *const c_char) -> *mut c_char {
        // SAFETY: the caller passes a C string.
        if issetugid() == 0 { unsafe { libc::getenv(name) } } else { std::ptr::null_mut() }
    }

    pub fn standard_stream(is_output: bool) -> *mut libc::FILE {
        // SAFETY: the standard streams always exist.
        unsafe { if is_output { __stdoutp } else { __stderrp } }
    }
}

#[cfg(windows)]
mod own {
    unsafe extern "C" {
        safe fn __acrt_iob_func(number: std::ffi::c_uint) -> *mut libc::FILE;
    }

    pub fn standard_stream(is_output: bool) -> *mut libc::FILE {
        __acrt_iob_func(if is_output { 1 } else { 2 })
    }
}
