//! Tells threads apart with no system call and no thread-local state, whose first use in a loaded library may abort.

use std::{io, ptr};

/// The id of a thread's CPU-time clock. It comes from the thread's own id, so it also changes in a child of `fork`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThreadId(pub libc::clockid_t);

impl ThreadId {
    /// No thread has it.
    pub const NONE: Self = Self(0);

    pub fn own() -> Self {
        let mut clock = 0;
        // SAFETY: the thread is running, and the pointer is valid.
        unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut clock) };
        Self(clock)
    }

    /// What `gettid` gives. The lowest three bits say what kind of clock it is.
    pub fn number(self) -> u32 {
        !(self.0 >> 3) as u32
    }

    /// Linux knows the clocks of this process's living threads alone.
    pub fn has_ended(self) -> bool {
        // SAFETY: the resolution may be left out.
        let has_failed = unsafe { libc::clock_getres(self.0, ptr::null_mut()) } != 0;
        has_failed && io::Error::last_os_error().raw_os_error() == Some(libc::EINVAL)
    }
}
