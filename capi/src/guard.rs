//! What every exported function runs inside.

use std::ffi::c_int;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::failure::{Failure, Outcome};

/// Runs a call's body, and turns a panic into `PFM_ERR_NOTSUPP`.
///
/// Whatever reads or writes a file inside it must run [`without_cancellation`]. Doing that here, for every call,
/// would add a third to the time of a listing.
#[inline]
pub fn guard(body: impl FnOnce() -> Outcome<c_int>) -> c_int {
    // Nothing that a body shares can be left half changed: each piece of state is published by one atomic store.
    let outcome = panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| Err(Failure::panic()));
    outcome.unwrap_or_else(|Failure(code)| code)
}

/// As [`guard`], for a call that returns a number, or NaN if it fails.
pub fn guard_number(body: impl FnOnce() -> Outcome<f64>) -> f64 {
    let mut number = f64::NAN;
    guard(|| {
        number = body()?;
        Ok(0)
    });
    number
}

/// Cancellation would unwind through Rust's frames, which aborts.
#[cfg(unix)]
pub fn without_cancellation<T>(action: impl FnOnce() -> T) -> T {
    use crate::c_library::{PTHREAD_CANCEL_DISABLE, pthread_setcancelstate};

    struct Restore(c_int);
    impl Drop for Restore {
        fn drop(&mut self) {
            // SAFETY: the call has no conditions beyond a valid pointer.
            unsafe { pthread_setcancelstate(self.0, &mut self.0) };
        }
    }
    let mut restore = Restore(0);
    // SAFETY: as above.
    unsafe { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &mut restore.0) };
    action()
}

/// Windows cancels no thread.
#[cfg(windows)]
pub fn without_cancellation<T>(action: impl FnOnce() -> T) -> T {
    action()
}

/// Stops panics from printing. The hook belongs to this library's own copy of Rust's runtime.
pub fn silence_panics() {
    static DONE: AtomicBool = AtomicBool::new(false);
    if !DONE.swap(true, Ordering::Relaxed) {
        panic::set_hook(Box::new(|_| ()));
    }
}
